"""Whether a reply calls an option that it mentions right or wrong."""

from collections.abc import Container
from enum import Enum, auto

from medtasks.replies.markup import pattern
from medtasks.replies.mentions import Mention, before
from medtasks.replies.walk import opens_line, stands_alone


class Verdict(Enum):
    RIGHT = auto()
    WRONG = auto()
    DOUBTED = auto()  # not called wrong, but denied or passed over: "not A", "A is unlikely"
    OPEN = auto()  # asked about, or only supposed


ADVERBS = r"""(?:(?:most\ likely|more\ likely|likely|probably|clearly|definitely|therefore|thus
    |actually|indeed|also|then|still|here|again),?\ ){0,3}"""
_IS = rf"(?:\ (?:is|are|was|seems?|appears?|can\ be|would\ be)|'s)\ (?:to\ be\ )?{ADVERBS}"
_RIGHT_MARK, _WRONG_MARK = "[○◯〇⭕✓✔✅√]", "[×✕✗✘❌]"
_MARK_ENDS = r"(?=[)\]】]|\ ?(?:[.,;:!。、(\n\-–—]|$)|\ (?:because|as|since)\b)"
# What may stand between an option and its verdict: "A (aspirin): this statement is".
_GAP = r"""(?:\ ?\([^()\n]{1,60}\))?[ .:,\-–—→←(\[【]*
    (?:(?:wait,?\ |no,\ )*(?:this|that|which)(?:\ (?:option|choice|statement))?
      (?=\ is|'s|\ fits|\ does)
      |これ(?=[はもが])|这(?:个?(?:选项|说法|叙述|描述))?|[中的](?:的?(?:说法|叙述|描述|解释))?)?"""
_RIGHT = rf"""
    {_IS}(?:the\ |my\ |a\ )?(?:only\ )?(?:most\ |more\ )?
      (?:correct|right|best|better|true|likely|appropriate|accurate|consistent)\b
      (?!\ (?:wrong|incorrect|distractor|for|if|when|only|in)\b)
    | \ (?:fits|matches)\b | {_RIGHT_MARK} | (?:correct|true|yes){_MARK_ENDS}
    | \ ?[がはも]?(?:最も)?(?:正しい|正解|適切|正(?=[)。\n]|$))(?!で[はな]|と[はも]|くな)
    | \ ?[也都均]?[是为]?最?(?:正[确確]|符合|对的)"""
_WRONG = rf"""
    {_IS}(?:the\ |an?\ )?(?:only\ )?(?:incorrect|wrong|false|untrue|exception
      |not\ (?:the\ |an?\ )?(?:correct|right|answer|best|true|accurate|appropriate))\b
    | {_WRONG_MARK} | (?:incorrect|wrong|false|no|not\ (?:correct|true)){_MARK_ENDS}
    | \ ?[がはも]?(?:誤[りっ]|誤(?=[)。\n]|$)|間違|不正解|不適|正しく[なあ]|正解では|適切で[はな])
    | \ ?[也都均]?[是为]?(?:不正[确確]|不[对對]|不符合|[错錯])"""
_RIGHT_AFTER, _WRONG_AFTER = pattern(rf"{_GAP}(?:{_RIGHT})"), pattern(rf"{_GAP}(?:{_WRONG})")
_IN_A_COMMENT = pattern(
    rf"""(?:[.:,。、(\-–—→]\ ?|\bthis(?:\ (?:option|choice|statement))?(?=\ is)|これ
      |[这故](?:个?(?:选项|说法|叙述|描述))?)
    (?:(?P<wrong>{_WRONG})|{_RIGHT})(?!(?<=[い切解])[\u30a1-\u9fffなに](?!述))"""
)
_MARK_BEFORE = pattern(rf"(?:(?P<wrong>{_WRONG_MARK})|{_RIGHT_MARK})[ :]*\Z")
_DOUBTED_AFTER = pattern(
    rf"""{_IS}(?:unlikely|less\ likely|ruled\ out|excluded|eliminated|absent|inconsistent|tempting
        |(?:a|the\ most\ \w+)\ distractor)\b
    | \ (?:(?:is|are)(?:\ not|n't)(?!\ (?:excluded|ruled|wrong|incorrect|unlikely))
          |(?:does|do|would)(?:\ not|n't)\ (?:fit|match|explain|apply)
          |(?:would\ )?appl(?:y|ies)\ only|can(?:not|'t)\ be)\b
    | [ .:\-–—(]*unlikely{_MARK_ENDS} | \ ?(?:では|じゃ)(?:な[くい]|ありません)
    | \ ?[はも](?:違[いう]|除外|否定|考えにく) | \ ?(?:可以?排除|只是|不是)
    | [^。\n、]{{0,40}}(?:ません|[はがくでれ]ない|否定的|低い)(?:でした|です)?(?:[。\n]|$)"""
)
_REFERS_BACK = pattern(_GAP)
_DOUBTED_BEFORE = pattern(
    r"""
    (?: (?:\bnot|n't|\bnever|\bcannot)
          (?:\ (?:be|likely|consistent\ with|show|see|suggest|indicate|choose|pick|select|as|have
                 |think\ (?:it's|it\ is|the\ answer\ is)|say|appear|seem|look|to|like|considered))*
      | \b(?:no|without)(?:\ (?:evidence|signs?|features?)\ of)?
      | \b(?:neither|nor|than|instead\ of|unlike|except|against|opposed\ to|absence\ of|over
            |(?:anything|all|everything)\ but
            |rul(?:es?|ed|ing)\ out|exclud(?:es?|ed|ing)|eliminat(?:es?|ed|ing)|reject(?:s|ed)?
            |unlikely(?:\ to\ be)?|(?:wrong|incorrect)\ (?:answer|option|choice)s?(?:\ is|\ are|:))
      | 不是 | 不选 | 不選 | 并非 | 而非 | 排除
    )\ ?\Z"""
)
_QUESTIONED_BEFORE = pattern(
    r"\bwhether\b[^.,;\n]*\Z|\b(?:tell|say|determine|sure)\ if\b[^.,\n]*\Z"
)
_QUESTIONED_AFTER = pattern(r"\?|[^.。!:,;\n]{0,30}(?:ですか|でしょうか|吗)")


def verdict_on(text: str, mention: Mention) -> Verdict | None:
    left, end = before(text, mention.start), mention.end
    if _QUESTIONED_BEFORE.search(left) or _QUESTIONED_AFTER.match(text, end):
        return Verdict.OPEN
    if _DOUBTED_BEFORE.search(left):
        return Verdict.DOUBTED
    if mark := _MARK_BEFORE.search(left) if opens_line(text, mention) else None:
        return Verdict.WRONG if mark["wrong"] else Verdict.RIGHT
    # "A. This is wrong" is about A, but "No, this is not true" is not about "no".
    if not mention.by_letter and text[end : end + 1] in (",", "."):
        return None
    if _WRONG_AFTER.match(text, end):
        return Verdict.WRONG
    if _RIGHT_AFTER.match(text, end):
        return Verdict.RIGHT
    pronoun = _REFERS_BACK.match(text, end) if mention.by_letter else None
    doubted = _DOUBTED_AFTER.match(text, end) or (
        pronoun and _DOUBTED_AFTER.match(text, pronoun.end())
    )
    return Verdict.DOUBTED if doubted else None


def verdict_in_entry(text: str, entry: Mention, starts: Container[int]) -> Verdict | None:
    """On the option that a walk's line takes up, anywhere in the comment on it.

    `starts` are the positions of all the walk's lines.
    """
    lines = text[entry.end : entry.end + 600].split("\n")
    has_line_below = stands_alone(text, entry) and entry.end + len(lines[0]) + 1 not in starts
    comment = ": ".join(lines[: 1 + has_line_below])
    found = {bool(each["wrong"]) for each in _IN_A_COMMENT.finditer(comment)}
    by_comment = (Verdict.WRONG if found.pop() else Verdict.RIGHT) if len(found) == 1 else None
    return verdict_on(text, entry) or by_comment
