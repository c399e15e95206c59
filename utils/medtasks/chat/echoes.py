"""Telling whether a service's error quotes the prompt, which may be a patient's record."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_SHORTEST_ECHO = 16  # bytes of letters and digits: three words, or six Japanese characters
_LONGEST_ERROR = 1000  # no more of one is ever shown
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
_QUOTED = re.compile(r"""['"`“「]([^'"`“”「」]{3,})(?=['"`”」])""")


def echoes(words: str, messages: Sequence[Mapping[str, Any]]) -> bool:
    words = _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else " ", words)[:_LONGEST_ERROR]
    prompt = " ".join(_text(message["content"]) for message in messages)
    said, sent = _bare(words), _bare(prompt)
    runs = (said[at : at + _SHORTEST_ECHO] for at in range(len(said) - _SHORTEST_ECHO + 1))
    return any(run in sent for run in runs) or any(
        quoted in prompt for quoted in _QUOTED.findall(words) if _bare(quoted)
    )


def _text(content: Any) -> str:
    return content if isinstance(content, str) else " ".join(p.get("text", "") for p in content)


def _bare(text: str) -> bytes:
    return re.sub(r"[\W_]+", "", text).lower().encode()
