"""One screen on one model: a line for each task or group that was asked for."""

import statistics
from collections import defaultdict
from collections.abc import Sequence

from medtasks.analysis.leading import judge_leads, leading_metrics
from medtasks.analysis.measures import baselines, repeat_scores, score_interval
from medtasks.runs.aspects import WORDING
from medtasks.runs.model_runs import Cost, ModelRuns
from medtasks.runs.results import Result
from medtasks.runs.setting import Setting
from medtasks.summaries import Cell, Scorecard, ShownScore, shown, undecided_notes

_MINUTE, _HOUR = 60, 3600


def scorecard(model: ModelRuns) -> Scorecard:
    model.require_scores()
    results, by_judge = model.headlines, judge_leads(model.results)
    scores = [(each, m) for each in results for m in leading_metrics(each, by_judge=by_judge)]
    rows = [score_row(*score) for score in scores]
    settings = list(dict.fromkeys(result.setting for result in results))
    lines = [
        _for_people(row, result, with_setting=len(settings) > 1)
        for row, (result, _) in zip(rows, scores, strict=True)
    ]
    undecided = undecided_notes(ShownScore(each.name, m, each.parts) for each, m in scores)
    filled = [column for column in lines[0] if any(line[column] for line in lines)]
    return Scorecard(
        f"Scorecard of {model.label}" + (f", {settings[0]}" if len(settings) == 1 else ""),
        rows,
        list(filter(None, [*_wording_notes(results), *undecided, spent(model.cost)])),
        shown_as=[{column: line[column] for column in filled} for line in lines],
    )


def _wording_notes(results: Sequence[Result]) -> list[str]:
    """Unlike the rest of a setting, it can come of a failed download and not of a choice."""
    tasks: dict[str, dict[str, None]] = defaultdict(dict)
    for result in results:
        for words in Setting({WORDING: result.made_in.aspects.get(WORDING, {})}).description:
            tasks[words][result.name] = None
    return [f"Prompted with {words}: {', '.join(names)}." for words, names in tasks.items()]


def spent(cost: Cost) -> str:
    counts = {
        "requests": cost.requests,
        "prompt tokens": cost.prompt_tokens,
        "generated tokens": cost.completion_tokens,
    }
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    parts += [duration(cost.seconds)] if cost.seconds else []
    return f"It took {', '.join(parts)}." if parts else ""


def duration(seconds: float) -> str:
    if seconds < 2 * _MINUTE:
        return f"{seconds:.0f} s"
    return f"{seconds / _MINUTE:.0f} min" if seconds < 2 * _HOUR else f"{seconds / _HOUR:.1f} h"


def score_row(result: Result, metric: str) -> dict[str, Cell]:
    known, repeats = baselines(result, metric), repeat_scores(result, metric)
    return {
        "task": result.name,
        "setting": result.setting,
        "metric": metric,
        **score_interval(result, metric)._asdict(),
        **{name: known.get(name) for name in ("chance", "majority")},
        "items": sum(part.items for part in result.having(metric)),
        "marks": "; ".join(result.cautions),
        "undecided_rate": ShownScore(result.name, metric, result.parts).undecided,
        "repeats": len(repeats) or 1,
        "repeat_sd": statistics.stdev(repeats) if repeats else None,
    }


def _for_people(row: dict[str, Cell], result: Result, *, with_setting: bool) -> dict[str, str]:
    metric = str(row["metric"])

    def scaled(column: str) -> str:
        return "" if row[column] is None else shown(row[column], result.scale(metric))

    return {
        "Task": result.name,
        "Setting": result.setting if with_setting else "",
        "Metric": metric + (" (%)" if result.scale(metric) == 100 else ""),
        "Score": scaled("value") or "undefined",
        "95% interval": scaled("low") and f"{scaled('low')} to {scaled('high')}",
        "Repeats": scaled("repeat_sd") and f"{row['repeats']}, SD {scaled('repeat_sd')}",
        "Chance": scaled("chance"),
        "Majority": scaled("majority"),
        "Items": f"{row['items']:,}",
        "Marks": str(row["marks"]),
    }
