"""Reading which option a reply chooses. An ambiguous reply gives None, never a guess."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set

from medtasks.replies.announcements import labels_in
from medtasks.replies.answer import answer_of
from medtasks.replies.answer_fields import answer_fields
from medtasks.replies.declaration import (
    Declaration,
    declarations,
    is_firm,
    repeated,
    standing,
)
from medtasks.replies.echoes import own_parts, split_at_loop, without_listing
from medtasks.replies.free_text import comparable
from medtasks.replies.inference import inferred
from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import plain_text
from medtasks.replies.mentions import Mention, find_mentions
from medtasks.replies.quantities import is_per_unasked_size, plain_numbers, without_false_quotation
from medtasks.replies.question import Question
from medtasks.replies.statements import stated_polarity, with_english_polarity
from medtasks.replies.structure import lines_of
from medtasks.replies.walk import walk_entries

_BOLD_LETTER = re.compile(r"\*\*([A-Za-z])\*\*")
_READ_AT_EACH_END = 16_000  # an answer of twice that is a loop, and each mention takes time
_LETTERED = re.compile(r"\(?[A-Za-z][).:] ")


def read_choice(reply: str, options: Mapping[str, str], question: str = "") -> str | None:
    """The chosen option's letter. `options` maps capital letters to texts, which may be empty.

    An option whose key is no single letter is chosen by its text or, if it has none, by its key.
    `question` is the stem, which tells a restatement from an answer, and whether the wrong
    option is asked for.
    """
    return _only(_chosen(answer_of(reply), options, question))


def read_word(reply: str, words: Iterable[str], question: str = "") -> str | None:
    """Which of some words, such as "mild" and "severe", the reply chooses."""
    return read_choice(reply, {word: word for word in words}, question)


def read_polarity(reply: str, question: str = "", *, or_maybe: bool = False) -> str | None:
    """Whether the reply says "yes" or "no", or else "maybe" where that is an answer."""
    answer = answer_of(reply)
    words = ("yes", "no", "maybe") if or_maybe else ("yes", "no")
    chosen = _chosen(with_english_polarity(answer), {word: word for word in words}, question)
    return _only(chosen) if chosen else stated_polarity(answer, Question(question))


def _only(options: Set[str]) -> str | None:
    return next(iter(options)) if len(options) == 1 else None


def _chosen(answer: str, options: Mapping[str, str], stem: str) -> Set[str]:
    if len(answer) == 1 and answer.upper() in options:
        return {answer.upper()}
    options = {key: " ".join(_plain(text).split()).rstrip(".。") for key, text in options.items()}
    if quoted := _quoted_whole(_plain(answer), options):
        return quoted
    lines = lines_of(_BOLD_LETTER.sub(r"(\1)", without_false_quotation(answer)))
    question = Question(_plain(stem))
    values = list(map(plain_numbers, answer_fields(lines)))
    for value in values:
        if chosen := _quoted_whole(value, options) or _in_prose(
            f"Answer: {value}", options, question
        ):
            return chosen
    # What an answer field fails to say is not guessed from the explanation beside it.
    return _in_prose(plain_numbers(_as_prose(lines)), options, question, may_infer=not values)


def _plain(text: str) -> str:
    return plain_numbers(plain_text(without_false_quotation(text)))


def _quoted_whole(answer: str, options: Mapping[str, str]) -> Set[str]:
    """The options that the answer equals, with or without their letter."""
    answer = re.sub(r"(?i)^(?:final )?answer: ?", "", answer)
    whole = comparable(answer)
    if len(whole) == 1 and whole.upper() in options:
        return {whole.upper()}
    same = [
        key
        for key, text in options.items()
        if text
        and comparable(text) in (whole, re.sub(rf"^\(?{re.escape(key.lower())}[).:]", "", whole))
    ]
    # Options may differ in case alone, as genotypes do.
    return set([key for key in same if options[key] == answer.rstrip(".。")] or same)


def _as_prose(lines: Sequence[Line]) -> str:
    texts = [line.text or line.marker for line in lines]
    for position, line in enumerate(lines):
        if line.kind is Kind.FIELD and len(line.lead) == 1:  # only a letter is kept of the keys
            texts[position] = f"{line.lead}: {line.text}"
    listed = [n for n, line in enumerate(lines) if _LETTERED.match(line.text)]
    bold = [n for n in listed if lines[n].lead == lines[n].text]
    if len(bold) == 1 and len(listed) > 2 and listed[-1] - listed[0] == len(listed) - 1:
        texts[bold[0]] += " is the answer"  # the one option in bold, in a list of them
    return "\n".join(texts)


def _in_prose(
    text: str, options: Mapping[str, str], question: Question, *, may_infer: bool = True
) -> Set[str]:
    for part, is_last in own_parts(text, options, question):
        part = without_listing(question.removed_from(part), options)
        part, loop = split_at_loop("\n".join(filter(None, map(str.strip, part.split("\n")))))
        if len(part) > 2 * _READ_AT_EACH_END:
            part = f"{part[:_READ_AT_EACH_END]}…\n…{part[-_READ_AT_EACH_END:]}"
        declared, mentions, walk = _read(part, options, question)
        if declared and (is_last or is_firm(declared)):
            return standing(declared)
        if loop and is_last:
            return repeated(_read(loop[:_READ_AT_EACH_END].strip(), options, question)[0])
    return inferred(part, mentions, walk, options, question) if may_infer else set()


def _read(
    text: str, options: Mapping[str, str], question: Question
) -> tuple[list[Declaration], list[Mention], set[Mention]]:
    labels = labels_in(text)
    mentions = [
        each
        for each in find_mentions(text, options, labels)
        if each.by_letter or not is_per_unasked_size(text, each.start, each.end, question.text)
    ]
    walk = walk_entries(text, mentions, list(options), labels)
    return list(declarations(text, mentions, labels, walk, question)), mentions, walk
