"""Unicode normalisation in linear time."""

import re
import unicodedata

# Combining marks are no word characters, but for the half-width voicing marks.
_MANY_MARKS = re.compile(r"(?:[^\w\s\0-\x7f]|[\uff9e\uff9f]){64}")
_GRAPHEME_JOINER = "\u034f"


def nfkc(text: str) -> str:
    """NFKC. Python sorts a run of marks in quadratic time, so a long run is broken up.

    As in Unicode's stream-safe format, a joiner keeps it so for whoever normalises it again.
    """
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _MANY_MARKS.sub(_broken_off, text))


def _broken_off(run: re.Match[str]) -> str:
    ends_in_mark = unicodedata.combining(unicodedata.normalize("NFKD", run[0][-1])[-1])
    return run[0] + _GRAPHEME_JOINER if ends_in_mark else run[0]
