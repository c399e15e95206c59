"""The part of a reply that is its answer. Every metric but the authors' own starts here."""

import re

from medtasks.replies.reasoning import without_reasoning

# What joins two answers, so that the later is no correction of the earlier.
LINK = (
    r"(?:(?:\b(?:and/or|and|or|plus|also|as\ well\ as)\b|\\?&|[+/とか和或・]|または|および)"
    r"(?:\ (?:also|alternatively|maybe|perhaps|possibly)){0,2})"
)
# These have other uses ("I go with C"), and so join two only where nothing else stands between.
BARE_LINK = (
    r"(?i:\ (?:(?:combined\ |in\ combination\ )?with|followed\ by|and\ then|versus|vs\.?)\ "
    r"|\.\s{1,2}and\ "
    r"|(?:です)?[.。,]?\s{0,2}(?:(?:or|also|alternatively|additionally|in\ addition),?\ "
    r"|または|あるいは)(?:(?:the\ )?answer(?:\ is|:)\ )?)"
)
_LINKED_MARKS = re.compile(
    rf"(?:</answer>|<\|end_of_box\|>)([ ,]{{0,3}}{LINK} ?|, ?|{BARE_LINK})"
    r"(?:<answer>|<\|begin_of_box\|>)"
)
# Outermost first: GLM-V puts its box inside the tags. A closing mark may be lost to a stop string.
_ANSWER_MARKS = [
    re.compile(rf"{opens}((?:(?!{opens}|{closes}).)*)", re.IGNORECASE | re.DOTALL)
    for opens, closes in (
        (r"<\|begin_of_solution\|>", r"<\|end_of_solution\|>"),
        (r"<(?:final_)?answer>", r"</(?:final_)?answer>"),
        (r"<\|begin_of_box\|>", r"<\|end_of_box\|>"),
    )
]
_SPECIAL_TOKEN = re.compile(
    r"<[|｜][\w▁]{1,30}[|｜]>|<(?:/?s|eos|pad|end_of_\w{1,20}|turn\||seed:eos|/?answer|eo[ae])>"
)


def answer_of(reply: str) -> str:
    """The reply less its reasoning and special tokens; where it marks an answer, the last one."""
    answer = _LINKED_MARKS.sub(r"\1", without_reasoning(reply))
    for mark in _ANSWER_MARKS:
        if marked := [text for text in mark.findall(answer) if text.strip()]:
            answer = marked[-1]
    return _SPECIAL_TOKEN.sub("", answer).strip()
