"""Sentences that answer the question as it was put: "The incorrect one is C"."""

from medtasks.replies.markup import pattern
from medtasks.replies.mentions import Mention, before
from medtasks.replies.question import Question
from medtasks.replies.verdicts import ADVERBS, Verdict
from medtasks.replies.walk import COPULA

_LONGEST_SENTENCE = 300
_MOST_IN_OTHER_WORDS = 6  # only the question's own words outweigh a letter that opens the reply
_SENTENCE_START = pattern(r"[.!?]\s|。|(?<![:は])\n(?!$)")
_CLAUSE_START = pattern(r"[,;]\s|\bbut\b|但是?")
_CLAUSE_END = pattern(
    rf"""\ ?(?:\([^()\n]{{1,60}}\)\ ?)?{COPULA}\ ?
    (?:$|[\n.,;:!。、(–—]|-\s|(?:because|since|as|given|due|which|based)\b)"""
)
_SUMS_UP = pattern(
    r"""^\W{0,3}(?:therefore|thus|hence|so|overall|finally|ultimately|consequently|conclusion
        |in\ (?:summary|conclusion)|to\ summari[sz]e
        |(?:based\ on|given|considering|among|of)\ (?:all\ )?(?:the|this|these))\b
    | ^(?:したがって|従って|よって|以上|ゆえに|これら|結論|因此|所以|综上|故|综合)"""
)
_LEADS_TO = pattern(
    rf"""(?:\b(?:is|are|be|as|was|it's|that's|leaves|leaving|I(?:'d|\ would)?\ (?:say|think|guess)
        |(?:falls|fits)\ under|corresponds\ to|so|therefore|thus|hence)
        (?:\ (?:to|that))? | [は是为] | なく | がって | よって | 以上より
      | (?P<colon>(?<=\w)(?=:)) | (?P<but>\bbut\b))
    [\s,:、]{{0,4}}{ADVERBS}(?:either\ )?$"""
)
_THE_BEST = r"""\b(?:most\ (?!common\b|frequent\b)\w+|best|correct|final|next|closest|diagnosis)\b
    |最も|もっとも|考えられ|可能性が高|最適|正しい|適切|診断|最(?:可能|合适|佳)|正确的|诊断"""
_THE_WRONG = r"""\b(?:not|incorrect|wrong|false|untrue|least|unlikely|exception|inappropriate)\b
    |n't\b|誤[っり]|間違|不適|ない|にくい|[错錯][误誤]|不[正属符包能会合]"""
_ANOTHER = pattern(
    r"""\b(?:another|other|second|less|alternatives?|distractors?|differential|also|such)\b
    |他[のに]|次[にい]|鑑別|其他|其次|另"""
)
_NAMES_THE_BEST, _NAMES_THE_WRONG = pattern(_THE_BEST), pattern(_THE_WRONG)
_PREDICATE = pattern(
    rf"""(?:\ ?\([^()\n]{{1,60}}\))?
    (?:,?\ (?:is|would\ be|seems|appears|remains)\ (?:to\ be\ )?{ADVERBS}the\ [^.,;\n]{{1,80}}
    | \ ?(?:が|の(?=可能性))[^。、\n]{{1,40}} | \ ?[是为]最[^。,\n]{{1,30}})"""
)
_SUPPOSED = pattern(
    r"""\b(?:if|unless|initially|at\ first)\b(?:(?!\bbut\b)[^.;:\n])*\Z
    | \b(?:some\ \w+\ (?:say|think|choose)|(?:might|may|could)(?:\ \w+){0,5}|tempt\w+(?:\ \w+){0,5}
      |(?:initial|previous|my\ first)\ (?:answer|thought|guess|choice)\ \w+)\ \Z
    | ^had\ (?:the|it)\b
    | ^(?:for|in)\ (?!summary|conclusion|short|light|th[eia]|my)[^,]+,.*\bwould\b
    | (?:ちなみに|(?<!こ)の場合[のは]|もし(?!く)|仮に|なら(?![なびず])|であれば
      |如果|假如|若(?![い年干]))[^。\n]*\Z"""
)


def ends_clause(text: str, mention: Mention) -> bool:
    return bool(_CLAUSE_END.match(text, mention.end))


def is_supposed(text: str, mention: Mention) -> bool:
    return bool(_SUPPOSED.search(_sentence_before(text, mention)))


def is_in_summing_up(text: str, mention: Mention) -> bool:
    return bool(_SUMS_UP.match(_sentence_before(text, mention)))


def _sentence_before(text: str, mention: Mention) -> str:
    return _SENTENCE_START.split(before(text, mention.start, _LONGEST_SENTENCE))[-1]


def weight_as_conclusion(
    text: str, mention: Mention, verdict: Verdict | None, question: Question
) -> tuple[int, bool]:
    """From 0, for no conclusion, to 8; and whether its sentence sums up.

    It weighs more for giving a letter, for naming what was asked, and for summing up.
    """
    sentence = _sentence_before(text, mention)
    sums_up = bool(_SUMS_UP.match(sentence))
    link = _LEADS_TO.search(sentence, max(len(sentence) - 60, 0))
    complete = ends_clause(text, mention) or (mention.by_letter and mention.by_text)
    predicate = _PREDICATE.match(text, mention.end)
    if predicate:
        role = predicate[0]
    elif link and complete and not verdict:
        subject = "" if link["but"] else sentence[: link.start()].rstrip(", ")
        role = subject if question.is_taken_up_by(subject) else _CLAUSE_START.split(subject)[-1]
    else:
        return 0, False
    taken_up, wrong = question.is_taken_up_by(role), bool(_NAMES_THE_WRONG.search(role))
    best = bool(_NAMES_THE_BEST.search(role)) and not wrong
    if question.wants_the_wrong_one:
        as_put, contrary = wrong, best and not taken_up
    else:
        as_put, contrary = best or taken_up, wrong and not taken_up
    if contrary or (_ANOTHER.search(role) and not taken_up):
        return 0, False
    if not as_put and (predicate or (link and link["colon"] is not None)):
        return 0, False
    closes = bool(link and link["but"]) and len(text) - mention.end < 2
    weight = 4 * mention.by_letter + 2 * as_put + 2 * sums_up
    return max(weight if taken_up else min(weight, _MOST_IN_OTHER_WORDS), closes), sums_up
