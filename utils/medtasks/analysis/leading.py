"""The metrics that a table shows of each task, unless the user names others."""

from collections.abc import Iterable, Sequence

from medtasks.errors import MedtasksError, first_few
from medtasks.runs.results import Result


def judge_leads(results: Iterable[Result]) -> bool:
    """Only where all have its grades, so that no table mixes a judge's scores with a rule's."""
    return all(result.with_judge in result.metrics for result in results if result.with_judge)


def leading_metrics(result: Result, *, by_judge: bool) -> list[str]:
    first = (by_judge and result.with_judge) or result.metrics[0]
    return [first, *result.second_metrics]


def chosen_metrics(
    rivals: Sequence[Iterable[Result]], wanted: Sequence[str], *, by_judge: bool
) -> list[list[str]]:
    """For each task's results the leading metrics, unless `wanted` names others, or holds "all"."""
    known = {metric for results in rivals for result in results for metric in result.metrics}
    if unknown := [metric for metric in wanted if metric not in {*known, "all"}]:
        raise MedtasksError(
            f"No task of these runs has the metric {unknown[0]!r}. "
            f"Name one of {first_few(sorted(known), most=20)}."
        )

    def chosen(result: Result) -> list[str]:
        if not wanted:
            return leading_metrics(result, by_judge=by_judge)
        return [metric for metric in result.metrics if metric in wanted or "all" in wanted]

    return [list(dict.fromkeys(m for each in results for m in chosen(each))) for results in rivals]
