"""The chest findings that a radiology report affirms."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from re import Pattern

from medtasks.replies.finding_scope import Clause, clauses_of
from medtasks.replies.finding_terms import FINDINGS, IMPLIED, SIGNS
from medtasks.replies.markup import pattern
from medtasks.replies.report_sections import statements_of

_SAYS_NO = pattern(
    r"""\W{0,3}(?:no|false|nil|n/?a|neg(?:ative)?|absent|resolved|0(?:\.0+)?|unknown|indeterminate
      |no(?:t|ne)(?:\ \w+){0,2})\W{0,3}$ | [-–❌✗✘]$"""
)
_SAYS_NORMAL = pattern(r"\b(?:normal|unremarkable|clear|sharp|intact)\b")
# Such a label is a finding, and no line of a checklist.
_PARTICULAR = pattern(r"\b(?:left|right|bilateral|small|mild|moderate|severe|large|lobe)\b")
_SAYS_YES = pattern(r"\W{0,3}(?:yes|true|present|positive)\b")


@lru_cache(maxsize=4096)  # a reference is read for each run, its baseline and its page
def findings_of(report: str) -> frozenset[str]:
    """One affirmation is enough: "no left effusion" does not take back a right one."""
    clauses = [
        clause
        for statement in dict.fromkeys(statements_of(report))
        for clause in _clauses(*statement)
    ]
    named = _mentions(clauses, FINDINGS)
    found = {name for name, asserted in (_mentions(clauses, SIGNS) | named).items() if asserted}
    return frozenset(found | {IMPLIED[name] for name in found & IMPLIED.keys()})


def _mentions(clauses: Iterable[Clause], vocabulary: Mapping[str, Pattern[str]]) -> dict[str, bool]:
    """Each finding that is mentioned, and whether any mention asserts it."""
    mentions: dict[str, bool] = {}
    for clause in clauses:
        for name, terms in vocabulary.items():
            for term in terms.finditer(clause.text):
                mentions[name] = mentions.get(name) or clause.asserts(term.end())
    return mentions


def _clauses(label: str, text: str) -> list[Clause]:
    """A label stands unless the words after it deny it. "Heart: enlarged" needs both."""
    said, labels = list(clauses_of(text)), list(clauses_of(label))
    if not (said and labels) or _SAYS_YES.match(said[0].text):
        return labels + said
    opening, denied_label = said[0], Clause(label, [(0, len(label))])
    if _SAYS_NO.match(opening.text):
        return [denied_label, *said]
    if not (opening.denied or _SAYS_NORMAL.search(opening.text)):
        return [*clauses_of(f"{label} {opening.text}"), *said]
    others = _mentions([opening], FINDINGS).keys()
    is_of_another = others and others.isdisjoint(_mentions(labels, FINDINGS))
    return [*labels, *said] if is_of_another or _PARTICULAR.search(label) else [denied_label, *said]
