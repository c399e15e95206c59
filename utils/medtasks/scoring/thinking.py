"""Whether a model reasoned before a response, in sight or out of it."""

import re

from medtasks.base.completion import details_of
from medtasks.replies.reasoning import holds_reasoning

# No tokenizer in use spends more than a token on each of these, over a text.
_PIECE = re.compile(rb" ?[A-Za-z]{1,2}|.", re.DOTALL)
# For marks and stop strings, which are counted but not returned.
_SPARE_TOKENS, _SPARE_TOKENS_IF_CUT = 64, 8


def has_reasoned(reply: str) -> bool:
    details = details_of(reply)
    if (details.reasoning or "").strip() or details.usage.reasoning_tokens:
        return True
    is_cut = details.finish == "cut"
    if (is_cut and not reply) or holds_reasoning(reply):
        return True
    # Claude's thinking shows only as more tokens than its words could have taken.
    written = details.usage.completion_tokens or 0
    spare = _SPARE_TOKENS_IF_CUT if is_cut else _SPARE_TOKENS
    return written > spare and written > spare + len(_PIECE.findall(reply.encode()))
