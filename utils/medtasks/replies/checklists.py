"""Whether a reply ticks or crosses out a label that it names: "Ageing: no", "[x] Ageing"."""

import re

from medtasks.replies.markup import pattern

_TICK = r"[✓✔✅☑☒●⭕○]|\[[x✓✔]\]|\(\+\)"
_CROSS = r"[✗✘✕✖❌×☐⬜🚫]|\[[\ -]?\]|\(-\)|~~"
_HEDGES = (
    r"(?:(?!only\b)\w+ly\ |be\ |been\ |to\ be\ |an?\ |the\ |any\ |main\ |direct\ |clear\ ){0,3}"
)
# Words about the text and its evidence. "The cells do not die" denies no label.
_DENIES = rf"""
    (?:\b(?:not|never|neither|nor|cannot)|n't)\ {_HEDGES}
      (?:mention|discuss|address|support|eviden|appl[iy]|present|relevant|indicat|describ|report
        |shown?\b|demonstrat|provid|stud[iy]|investigat|examin|assess|cover|focus|impl[iy]|suggest
        |found|observed|stated?\b|identified|explor|refer|include|seen|met\b|give|selected|touch)
    | \b(?:no|without|insufficient|lacks?(?:\ of)?|not\ enough|little)\ (?:\w+,?\ ){{0,3}}?
      (?:evidence|mention|indication|support|data|information|discussion|reference|signs?)\b
    | \bnothing\ (?:in|on|about|here|suggests|indicates)\b | \bnot\ (?:one\ of|among)\b
    | \b(?:is|are)\ (?:absent|irrelevant|unsupported|excluded)\b"""
_VERDICT = pattern(
    rf"""(?P<yes>{_TICK}
      | \b(?:yes|y|true|present|applies|applicable|supported|1)\b
        (?=\ ?(?:$|[^\w\s]))(?![:?]\ ?(?:no|false|0|none)\b))
    | {_CROSS} | (?<![^:(\[|>=→\s–—-])(?:no|n|false|absent|none|n/a|unsupported|unlikely|unclear
        |uncertain|irrelevant|negative|excluded|0|not(?!\ only)(?:\ \w+){{0,3}})
        (?=\ ?(?:$|[^\w\s-]|-\s))
    """
)
_CELL = re.compile(r"(?:[:(|=→>–—?]|\s-|^-?)[\s(\"']{0,3}(?:\[(?=\w\w))?")
_DENIAL = pattern(_DENIES)
_TURN = pattern(r"\b(?:but|however|although|though|while|whereas|yet)\b|[.;!?](?:\s|$)")
_DENIES_WHAT_FOLLOWS = pattern(
    r"\b(?:no|not(?!\ only)|neither|nor|without|rather\ than|instead\ of|except|unlike)\b|n't\b"
)
_IS_DENIED = pattern(rf"\ (?:(?:is|are|was|were|do|does)\ ?)?(?:{_DENIES}|(?:not|n't)\W*$)")
_OWN_CLAUSE = pattern(r"(?<=,)(?=\ and\ (?:there|the|it|no)\b)")
_LONE_DASH = re.compile(r" ?[:|] ?[-–—] ?")
_OPENS_OR_ENDS_IN_NO = pattern(
    r"""^\W{1,4}no\ (?:the|this|it|there|(?:\w+\ )?evidence)\b
    | [.,]\s{1,3}\W{0,2}(?:no|not\ (?:applicable|supported|present))\W*$"""
)
_CONCEDES = pattern(r"\b(?:but|however)\b")
_OPENING_CONCESSION = pattern(r"^\W*(?:although|though|while)\b[^,]*,")
_LONGEST_COMMENT = 400


def mark_on(opening: str, comment: str) -> bool | None:
    """By what stands before and after an entry's name. None where that neither says yes nor no."""
    comment = comment[:_LONGEST_COMMENT]
    for text in (comment, opening):
        for cell in _CELL.finditer(text):
            is_first = not re.search(r"\w", text[: cell.start()])
            if not is_first and not re.match(r"[:|?–—→]|\s-", cell[0]):
                continue  # a bracket within the comment
            if verdict := _VERDICT.match(text, cell.end()):
                return bool(verdict["yes"])
    if _LONE_DASH.fullmatch(comment) or _OPENS_OR_ENDS_IN_NO.search(comment):
        return False
    # "Not stated, but implied" keeps the label. "It is about growth, but not shown" does not.
    comment = _OPENING_CONCESSION.sub("", comment)
    clauses = [clause for clause in _TURN.split(comment) if re.search(r"\w", clause)] or [""]
    is_denied = bool(_DENIAL.search(clauses[0])) and not _CONCEDES.search(comment)
    return False if is_denied or _DENIAL.search(clauses[-1]) else None


def denies(title: str) -> bool:
    """Whether a title, such as "Not supported", stands over labels that do not apply."""
    return bool(_DENIAL.search(title) or mark_on("", title.strip(": ")) is False)


def clauses_of(text: str) -> list[str]:
    return [clause for part in _TURN.split(text) for clause in _OWN_CLAUSE.split(part)]


def denied_from(clause: str, first_name: int) -> int:
    """The position from which a clause denies the labels that it names."""
    denial = _DENIES_WHAT_FOLLOWS.search(clause)
    predicate = _IS_DENIED.search(clause, first_name)
    if predicate and re.match(r" (?:is|are|was|were|do|does)", predicate[0]):
        return 0
    return denial.start() if denial else len(clause)
