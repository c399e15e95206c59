"""The parts of an English sentence that gives an answer: lead-in, answer and explanation."""

import re
from collections.abc import Iterator, Sequence

from medtasks.replies.markup import pattern
from medtasks.replies.meaning.asked import Asked
from medtasks.replies.meaning.terms import NOT, OR

LONGEST_SENTENCE = 1000
_MOST_WORDS_IN_A_NAME, _MOST_TERMS_IN_A_FINDING = 8, 3
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Za-z]\.)(?<!\bvs\.)(?<!approx\.)(?<=[.!?])\s+|(?<=[A-Z]\.)\s+(?=[A-Z])|\n|(?<=。)"
)
_VERB = pattern(
    r"""\b(?:is|are|was|were|be|has|have|can|could|may|might|should|would|will|does|do|it|they|this
    |these|there|I|you|we|please|let|shows?|depicts?|displays?|demonstrates?|reveals?|appears?
    |suggests?|indicates?|represents?|contains?|includes?|requires?)\b"""
)
_LINKING_VERB = pattern(
    r"""\b(?:is|are|was|were|be|shows?|depicts?|displays?|demonstrates?|reveals?
    |represents?)\b:?\ """
)
_CONCLUDES = pattern(
    r"""(?P<aside>,\ (?:which\ (?:is|are)\ |findings\ )?(?:most\ |highly\ )?)?
    \b(?:(?:consistent|compatible|in\ keeping)\ with|(?:suggestive|indicative|diagnostic|typical
    |characteristic)\ of|(?:suggest|indicat)(?:e|e?s|ing)|points?\ to|representing)\ """
)
_OPENING = pattern(r"^(?:based\ on|given|considering|looking\ at|from|judging|in|on|yes)\b[^,]*,\ ")
_NARROWS = pattern(r",\ (?:more\ )?(?:specifically|namely),?\ ")
_INSTEAD = pattern(r"(?:not|n't)\b[^,;]{1,200},?\ but\ (?:rather\ |instead\ )?")
_SOMETHING_ELSE = pattern(
    r"""\b(?:less|least|(?:an)?other|alternatives?|differentials?|if|unless
    |whether|options?|possibilit\w+|possibl[ey]|maybe|perhaps|might|may|doubt\w*|exclud\w+|ruled?
    |mistaken|mimic\w*|but|than|unlike)\b"""
)
_EXPLAINS = r"""(?:which|where|because|since|given|based\ on|due\ to|owing\ to|unlike|rather\ than
    |as\ (?:it|the|there|they|this|seen|shown|\w+ed)|(?:characterized|indicated|evidenced)\ by
    |also\ (?:known|called|referred)|i\.e\.|e\.g\.|such\ as|so\ that|than|compared)"""
_EXPLANATION = pattern(
    rf"""\ [-–]+\ (?!\d)|—|:(?!\d)|;(?=\ (?:it|they|this|these|the|there|however)\b)
    |,?\ (?:(?:most\ )?(?:likely|probably|possibly)\ )?{_EXPLAINS}\ |\ that\ (?=\w)
    |,\ (?:an?|the|this|these|it|they|its|their)\ (?=(?:[^\s,;]+\ ){{2}}|type|form)
    |,\ (?:not|but|although|though|with|as|specifically|especially|particularly|namely|consistent
        |suggestive|indicative|typical|characteristic|often|usually|commonly|seen|used|found|located
        |more\ specifically|(?:most\ )?(?:likely|probably)|\w+er\ than|\w+\ between
        |\w{{3,}}(?:ed|able)\ (?:by|from|with|as|in|to)
        |\w{{3,}}ing\ (?:an?|the|it|to|that|from|on))\b"""
)
_ATTACHMENT = pattern(
    r"""\ (?:with|in(?!\ situ)|on|at|within|throughout|involving|affecting|causing|leading\ to
    |caused\ by|secondary\ to|associated\ with|found|located|seen|showing)[ ]
    |(?:(?<=ray|mri|\ ct)|(?<=scan|view)|(?<=image|graph|sound))\ of\ """
)
_OPENS_AN_EXPLANATION = pattern(rf"\(|{_EXPLAINS}\b|(?:not|no\ \w+)\b")
_REMARK = pattern(r"(?:explanation|reason\w*|rationale|justification|notes?|(?:key\ )?features)\b")


def sentences_of(text: str) -> Iterator[str]:
    return filter(None, (part.strip()[:LONGEST_SENTENCE] for part in _SENTENCE_END.split(text)))


def is_bare(text: str) -> bool:
    """Whether it is a name, and no sentence."""
    outside = _outside_brackets(text)
    return not _VERB.search(outside) and len(outside.split(",")[0].split()) <= _MOST_WORDS_IN_A_NAME


def is_explanation(sentence: str) -> bool:
    return bool(_OPENS_AN_EXPLANATION.match(sentence))


def is_remark(sentence: str) -> bool:
    return bool(_REMARK.match(sentence))


def explanations_in(text: str) -> list[int]:
    """Where an explanation may start."""
    return [mark.start() for mark in _EXPLANATION.finditer(_outside_brackets(text)) if mark.start()]


def attachments_in(text: str) -> list[int]:
    """Where words that only add to a name may start: "a cyst in the liver"."""
    return [mark.start() for mark in _ATTACHMENT.finditer(_outside_brackets(text))]


def named_part(sentence: str) -> str:
    return sentence[: next(iter(explanations_in(sentence)), None)].strip(" .")


def start_of_complement(sentence: str, asked: Asked, bold: Sequence[str] = ()) -> int:
    """Where the answer starts: at a name in bold, or after "is", "shows" or "consistent with"."""
    outside = _outside_brackets(sentence)
    turn = _INSTEAD.search(outside)
    if (
        turn
        and turn.start() < len(named_part(outside))
        and not _INSTEAD.search(outside, turn.end())
    ):
        return turn.end() + start_of_complement(sentence[turn.end() :], asked, bold)
    opening = _OPENING.match(outside)
    start = opening.end() if opening and _VERB.search(outside, opening.end()) else 0
    label, colon, _ = outside[start:].partition(": ")
    if colon and not asked.news_in(label):
        start += len(label + colon)
    clause = outside[start : start + len(named_part(outside[start:]))]
    verbs = list(_LINKING_VERB.finditer(clause))
    # A subject that says something new may be the answer itself: "The liver is the largest".
    if verbs and asked.news_in(clause[verbs[0].end() :]):
        subject = clause[: verbs[0].start()]
        if asked.is_about(subject):
            start += verbs[0].end()
    if concludes := _CONCLUDES.search(outside, start):
        finding = asked.news_in(outside[start : concludes.start()])
        if not concludes["aside"] or len(finding) > _MOST_TERMS_IN_A_FINDING:
            start = concludes.end() if start + len(clause) >= concludes.start() else start
    if narrows := _NARROWS.search(outside, start):
        wide, narrow = outside[start : narrows.start()], named_part(outside[narrows.end() :])
        start = narrows.end() if set(asked.news_in(wide)) < set(asked.news_in(narrow)) else start
    stressed = [sentence.find(name) for name in bold if name in sentence]
    if len(stressed) == 1 and _CONCLUDES.search(outside, start, stressed[0]):
        start = stressed[0]
    return 0 if withholds(outside[:start], asked) else start


def withholds(lead_in: str, asked: Asked) -> bool:
    """Whether these words deny or doubt what follows them, or make it one guess of several."""
    is_denied = any(term[0] == NOT or term == OR for term in asked.news_in(lead_in))
    return is_denied or bool(_SOMETHING_ELSE.search(lead_in))


def _outside_brackets(text: str) -> str:
    """With blanks for all in brackets, so that positions stay."""
    return re.sub(r"\((?:[^()]|\([^()]*\))*\)?", lambda inside: "\0" * len(inside[0]), text)
