"""Reading mentions from words that are tagged B, I or O."""

import re
from collections.abc import Iterable

from medtasks.replies.answer import answer_of
from medtasks.replies.name_lists import says_none


def mentions_of(tagged: Iterable[tuple[str, str]]) -> list[str]:
    """B opens a mention, I extends or opens one, and any other tag closes it."""
    mentions: list[list[str]] = []
    inside = False
    for word, tag in tagged:
        if tag == "I" and inside:
            mentions[-1].append(word)
        elif tag in ("B", "I"):
            mentions.append([word])
        inside = tag in ("B", "I")
    return [" ".join(words) for words in mentions]


def read_tagged_mentions(reply: str, entity_type: str) -> list[str] | None:
    """From lines of a word and its tag, as `B` or `B-<entity_type>`; None without such a line."""
    tags = {"o": "O", "b": "B", "i": "I"}
    tags |= {f"{tag}-{entity_type}".lower(): tag for tag in "BI"}
    tagged = []
    for line in answer_of(reply).split("\n"):
        word, tag = _word_and_tag(line.strip())
        tagged.append((word, tags.get(tag.strip("*` ").lower(), "")))
    if not any(tag for _, tag in tagged):
        return [] if says_none(reply) else None
    return mentions_of(tagged)


def _word_and_tag(line: str) -> tuple[str, str]:
    """Chat models also write the tab as spaces, as `\\t`, or as the bar of a Markdown table."""
    cells = re.split(r"\t|\\t", line)
    if len(cells) == 1:
        cells = line.strip("|").split("|") if "|" in line else line.split()
        if len(cells) != 2:
            return "", ""
    return " ".join(cells[:-1]).strip(), cells[-1]
