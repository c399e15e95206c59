"""What a reply holds beside its own answer: the options again, a next question, a loop."""

import re
from collections.abc import Iterator, Mapping

from medtasks.replies.markup import NEXT_ITEM
from medtasks.replies.question import Question, terms

_LETTERED = re.compile(r"(?<![A-Za-z0-9])\(?([A-Za-z])(?:[).:、]{1,2}\s{0,3}|\s{1,3})")
_BETWEEN_OPTIONS = re.compile(r"[\s.,;、。]{0,12}")
_NEXT_ITEM = re.compile(rf"^{NEXT_ITEM}\s*(.*)", re.MULTILINE)
_MAY_ASK = re.compile(r"^(?:(?:Human|User|Instruction):|(?:What|Which) .*\?$)", re.MULTILINE)
_LISTING = re.compile(
    r"^\(?A[).:] ?(.+)\n\(?B[).:] ?(.+)\n\(?C[).:] ?(.+)", re.MULTILINE | re.IGNORECASE
)
_REVIEWING = re.compile(r"\b(?:this|it|not|(?:in)?correct|wrong|true|false)\b|[:。○×]", re.I)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[\n。]")
_LOOP_PROBE, _FEWEST_TURNS = 30, 3


def without_listing(text: str, options: Mapping[str, str]) -> str:
    """Less the options as the prompt lists them: all, or as many as the reply had room for."""
    kept, position = [], 0
    first = next(iter(options), "")
    for letter in _LETTERED.finditer(text):
        may_start = letter.start() >= position and letter[1].upper() == first
        if may_start and (end := _listing_end(text, letter.start(), options)):
            kept.append(text[position : letter.start()])
            position = end
    return "\n".join([*kept, text[position:]])


def _listing_end(text: str, position: int, options: Mapping[str, str]) -> int | None:
    for listed, (key, option) in enumerate(options.items()):
        letter = _LETTERED.match(text, position)
        if not letter or letter[1].upper() != key or not option:
            return (
                len(text) if listed and text[position : position + 4].strip("(.") == key else None
            )
        said = text[letter.end() : letter.end() + len(option)]
        if said.lower() != option.lower():
            cut_off = listed and option.lower().startswith(said.lower())
            return len(text) if cut_off else None
        position = letter.end() + len(option)
        if gap := _BETWEEN_OPTIONS.match(text, position):
            position = gap.end()
    return position


def own_parts(
    text: str, options: Mapping[str, str], question: Question
) -> Iterator[tuple[str, bool]]:
    """The text up to each place where a next question may start, and whether it is the last part.

    Where the reply restates the question that it was asked, its answer is still to come.
    """
    places = [(m.start(), not question.may_be(m[1])) for m in _NEXT_ITEM.finditer(text)][:3]
    places += [(m.start(), False) for m in _MAY_ASK.finditer(text) if m.start()][:1]
    for listing in _LISTING.finditer(text):
        if _lists_other_options(listing, options):
            start = text.rfind("\n", 0, max(listing.start() - 1, 0)) + 1
            above = text[start : listing.start()].strip()
            asks = above.endswith(("?", "か。"))
            places.append((start if asks else listing.start(), asks and not question.may_be(above)))
            break
    for place, is_another_question in sorted(places):
        yield text[:place], is_another_question
        if is_another_question:
            return
    yield text, True


def _lists_other_options(listing: re.Match[str], options: Mapping[str, str]) -> bool:
    pairs = zip(listing.groups(), options.values(), strict=False)
    return any(options.values()) and not any(
        _REVIEWING.search(said) or option.lower() in said.lower() or _alike(said, option)
        for said, option in pairs
    )


def _alike(said: str, option: str) -> bool:
    return 2 * len(terms(said) & terms(option)) > len(terms(option))


def split_at_loop(text: str) -> tuple[str, str]:
    """What comes before a stretch that repeats to the end, and two turns of it."""
    last = text.rfind(text[-_LOOP_PROBE:], 0, len(text) - 1)
    period = len(text) - _LOOP_PROBE - last
    if last < 0 or period <= 0:
        return text, ""
    start = last
    while start and text[start - 1] == text[start - 1 + period]:
        start -= 1
    if len(text) - start < _FEWEST_TURNS * period:
        return text, ""
    if start and (end := _SENTENCE_END.search(text, start - 1, start + period)):
        start = end.end()
    return text[:start], text[start : start + 2 * period]
