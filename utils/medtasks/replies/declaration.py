"""The answer that a reply declares. A later declaration replaces it, and an explanation never."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from medtasks.replies.announcements import Label
from medtasks.replies.conclusions import ends_clause, is_supposed, weight_as_conclusion
from medtasks.replies.markup import pattern
from medtasks.replies.mentions import Mention, before
from medtasks.replies.question import Question
from medtasks.replies.verdicts import ADVERBS, Verdict, verdict_on
from medtasks.replies.walk import stands_alone

# On the scale of `weight_as_conclusion`, which gives 1 to 8.
_SUPPOSED, _AMID_TEXT, _TEXT_ALONE, _LETTER_ALONE, _LABELLED = 1, 3, 5, 7, 9

_CALLED_THE_ANSWER = pattern(
    rf"""(?:,?\ (?:is|would\ be|must\ be|should\ be|as)\ {ADVERBS}|\ )(?:the|my)
      \ (?:(?:most|only|correct|right|best|final|likely|appropriate|accurate)\ ){{0,3}}answer\b
      (?!\ (?:for|if|when|only|in)\b)
    | \ ?(?:が(?:正解|正答|答え)(?!で[はな]|と[はも])|を選(?:び|択し)ます
      |[是为](?:正确|最佳)答案)"""
)
_TURN = r"""(?:wait|actually|on\ (?:second\ thoughts?|reflection|closer\ \w+)|correction|sorry|oops
    |scratch\ that|or\ rather|訂正(?:します)?|やはり|やっぱり|いや|等等|更正|不对)"""
_RETRACTS = pattern(
    rf"""(?:^|[.!?。\n])\ ?(?:(?:but|hmm|no|oh),?\ ){{0,2}}(?:{_TURN}|(?P<plain>no(?=,)))
    (?:[\s,.:!、。\-–—]|{_TURN}|no|I\ (?:think|meant?)|it's|it\ is|it\ should\ be
      |应该?是){{0,12}}\Z"""
)
_EXPLAINS = pattern(
    r"""\ (?:is|are|was|would|does|has|can|could|might|and|or|requires|needs|refers|means|implies
        |applies\ (?:only|when|if|to))(?:n't)?\b | \ ?[はもがとや是不错和]"""
)
_NO_OPTION = pattern(r"(?:n/a|none|unknown|not\ (?:listed|among|provided))\b|.{0,6}[都均]不")


class Declaration(NamedTuple):
    options: frozenset[str]  # one, unless it hedges or names no option
    weight: int
    is_final: bool = False  # it replaces an earlier one of its weight, and does not just rival it


def declarations(
    text: str,
    mentions: Sequence[Mention],
    labels: Mapping[int, Label],
    walk: Collection[Mention],
    question: Question,
) -> Iterator[Declaration]:
    chosen: frozenset[str] = frozenset()
    for position in labels.keys() - {mention.start for mention in mentions}:
        if labels[position] is Label.ANSWER and _NO_OPTION.match(text, position):
            yield Declaration(frozenset(), _AMID_TEXT)
    for mention in mentions:
        if mention in walk:
            if mention.by_letter and _CALLED_THE_ANSWER.match(text, mention.end):
                yield Declaration(mention.options, _LETTER_ALONE)
            continue
        verdict = verdict_on(text, mention)
        rejected = verdict is Verdict.WRONG and not question.wants_the_wrong_one
        if mention.options == chosen and _denies_it(text, mention, labels):
            yield Declaration(frozenset(), _LABELLED, is_final=True)
        if turn := _RETRACTS.search(before(text, mention.start)):
            if rejected and mention.options == chosen:
                yield Declaration(frozenset(), _LABELLED, is_final=True)
            settles = verdict is Verdict.RIGHT or (not verdict and ends_clause(text, mention))
            if settles and chosen and (mention.by_letter or not turn["plain"]):
                yield Declaration(chosen := mention.options, _LABELLED, is_final=True)
                continue
        if verdict is Verdict.OPEN or (rejected and not mention.by_text):
            continue
        if found := _declaration(text, mention, labels.get(mention.start), verdict, question):
            chosen = found.options
            if not is_supposed(text, mention):
                yield found
            elif found.weight > _TEXT_ALONE:
                yield Declaration(chosen, _SUPPOSED)


def _denies_it(text: str, mention: Mention, labels: Mapping[int, Label]) -> bool:
    """As in "The answer is not A"."""
    position = mention.start - len("not ")
    return labels.get(position) is Label.ANSWER and text.startswith("not ", position)


def _declaration(
    text: str, mention: Mention, label: Label | None, verdict: Verdict | None, question: Question
) -> Declaration | None:
    options, complete = mention.options, ends_clause(text, mention)
    # "The correct ones are A and C" may explain the answer to a question with "not".
    if label is Label.ASIDE or (label is Label.CHOICE and len(options) > 1):
        return (
            Declaration(options, _AMID_TEXT, is_final=True)
            if mention.by_letter or complete
            else None
        )
    if label and (mention.by_letter or (label is Label.ANSWER and complete)):
        return Declaration(options, _LABELLED, is_final=True)
    if _CALLED_THE_ANSWER.match(text, mention.end):
        return Declaration(options, _LABELLED if mention.by_letter else _TEXT_ALONE, is_final=True)
    if label and complete:
        return Declaration(options, _TEXT_ALONE, is_final=True)
    weight, is_final = weight_as_conclusion(text, mention, verdict, question)
    alone = stands_alone(text, mention)
    # After a colon, a last line may be all that is left of a list of the other options.
    closes = (
        alone and text.find("\n", mention.end) < 0 and not text.endswith(":\n", 0, mention.start)
    )
    if closes or _opens_reply(text, mention, verdict, question):
        weight = max(weight, _LETTER_ALONE if mention.by_letter else _TEXT_ALONE)
    elif alone and mention.by_letter:
        weight = max(weight, _AMID_TEXT if mention.by_text else _LETTER_ALONE)
    return Declaration(options, weight, is_final) if weight else None


def _opens_reply(text: str, mention: Mention, verdict: Verdict | None, question: Question) -> bool:
    """As in "B. Heparin, since…" or "B because…", but not "B is a drug that…"."""
    if mention.start or (verdict is Verdict.WRONG and not question.wants_the_wrong_one):
        return False
    if not mention.by_letter:  # a comma may go on to list other things
        is_word = mention.options <= {text[: mention.end].lower()}
        return ends_clause(text, mention) and (
            is_word or text[mention.end : mention.end + 1] not in (",", "、")
        )
    return mention.by_text or not (verdict is Verdict.DOUBTED or _EXPLAINS.match(text, mention.end))


def standing(found: Sequence[Declaration]) -> frozenset[str]:
    """The options of the weightiest. Equal ones must agree, unless the later is final."""
    weight = max(each.weight for each in found)
    options: frozenset[str] = frozenset()
    for each in found:
        if each.weight == weight:
            options = each.options if each.is_final else options | each.options
    return options


def is_firm(found: Sequence[Declaration]) -> bool:
    """Whether the reply has plainly answered, so that another question after it is not ours."""
    return any(each.weight >= _LETTER_ALONE for each in found)


def repeated(found: Sequence[Declaration]) -> frozenset[str]:
    """What a loop declares. Its last turn is no later than its first, so all must agree."""
    firm = [each.options for each in found if each.weight >= _LETTER_ALONE]
    return frozenset().union(*firm)
