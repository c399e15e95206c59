"""The paper's tables: each data set's best template, with all four beside it."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from medtasks.errors import first_few
from medtasks.facets import by_facet
from medtasks.metrics.resampling import Interval
from medtasks.plots import DotPlot
from medtasks.summaries import Cell, Table, TaskResult, titled

from .sets import DATA_SETS, FAMILIES, TEMPLATES, members

_METRICS = {
    "mcqa": ("acc",),
    "ner": ("f1", "f1_authors"),
    "mt": ("bleu", "bleu_authors"),
    "dc": ("acc",),
    "sts": ("pearson",),
}
_AVERAGED = (*TEMPLATES, "best", "mean")
_FLATTERS = (
    "The paper reports `best`, which is chosen on the test items and so flatters. "
    "`mean` is over the templates, and `spread` is the best less the worst."
)


def tables(results: Sequence[TaskResult], setting: str) -> Iterator[Table]:
    by_kind: dict[tuple[int, bool], list[TaskResult]] = defaultdict(list)
    for result in results:
        family = DATA_SETS[result.spec.hooks.dataset_name].family
        is_generated = "invalid_rate" in result.values
        by_kind[FAMILIES.index(family), is_generated].append(result)
    for (position, is_generated), tasks in sorted(by_kind.items()):
        family = FAMILIES[position]
        name = f"jmedbench_{family}" + ("_gen" if is_generated else "")
        for metric in _METRICS[family]:
            yield _table(titled(f"{name}, {metric}, {setting}", tasks), family, metric, tasks)


def _table(title: str, family: str, metric: str, tasks: Sequence[TaskResult]) -> Table:
    rows, notes, in_our_words = [], [_FLATTERS], []
    for data_set in members(family):
        results = [task for task in tasks if task.spec.hooks.dataset_name == data_set.name]
        if not results:
            continue
        alike = [result for result in results if _basis(result) == _basis(results[0])]
        notes += [
            f"{result.spec.name} is left out: its items differ from the newest run's."
            for result in results
            if result not in alike
        ]
        notes += [
            f"{result.spec.name} is undefined, as {result.spec.metrics[metric].undefined_when}."
            for result in alike
            if result.values[metric] is None
        ]
        notes += [
            f"{result.spec.name}: {cut:,} prompt(s) were cut to fit the model's window."
            for result in alike
            if (cut := result.record.prompts_cut)
        ]
        rows.append(_row(data_set.name, metric, alike))
        in_our_words += [r.spec.name for r in alike if r.record.wording == "medtasks"]
    if in_our_words:
        notes.append(f"With medtasks' sentences, not the authors': {first_few(in_our_words)}.")
    count = len(members(family))
    if count > 1:
        part = "" if len(rows) == count else f" ({len(rows)} of {count} data sets)"
        rows += [
            _mean_row(f"plain mean{part}", rows, weighted=False),
            _mean_row(f"size-weighted mean{part}", rows, weighted=True),
        ]
    is_a_share = tasks[0].spec.metrics[metric].is_a_share
    return Table(title, rows, notes, (*_AVERAGED, "spread") if is_a_share else ())


def _basis(result: TaskResult) -> object:
    """What must be the same for two templates' scores to be compared."""
    record = result.record
    return result.items, record.checksum, record.subset


def _row(name: str, metric: str, results: Sequence[TaskResult]) -> dict[str, Cell]:
    by_template = {result.spec.options["template"]: result.values[metric] for result in results}
    scores = {name: score for name in TEMPLATES if (score := by_template.get(name)) is not None}
    winner = max(scores, key=scores.__getitem__, default=None)
    several = len(scores) > 1
    return {
        "data_set": name,
        "items": results[0].items,
        "shots": results[0].shots,
        **{template: scores.get(template) for template in TEMPLATES},
        "best": scores[winner] if winner else None,
        "best_template": winner,
        "templates": len(scores),
        "mean": statistics.fmean(scores.values()) if several else None,
        "spread": max(scores.values()) - min(scores.values()) if several else None,
    }


def _mean_row(name: str, rows: Sequence[Mapping[str, Cell]], *, weighted: bool) -> dict[str, Cell]:
    """A column has a mean only where every data set has a value."""
    sizes = [int(row["items"] or 0) for row in rows]
    weights = sizes if weighted else [1] * len(rows)
    mean: dict[str, Cell] = {**dict.fromkeys(rows[0]), "data_set": name, "items": sum(sizes)}
    for column in _AVERAGED:
        values = [value for row in rows if isinstance(value := row[column], float)]
        if len(values) == len(rows):
            mean[column] = sum(v * w for v, w in zip(values, weights, strict=True)) / sum(weights)
    return mean


def plots(runs: Mapping[str, Sequence[TaskResult]]) -> Iterator[DotPlot]:
    """One for each data set that was run with several templates."""
    by_task: dict[str, list[tuple[str, str, TaskResult]]] = defaultdict(list)
    for run, results in runs.items():
        for result in results:
            template = result.spec.options["template"]
            by_task[result.spec.name.removesuffix(f"_{template}")].append((template, run, result))
    for name, entries in by_task.items():
        metric = next(iter(entries[0][2].spec.metrics))
        if len({template for template, _, _ in entries}) > 1:
            rows: dict[str, dict[str, Interval]] = defaultdict(dict)
            for template, run, result in sorted(entries, key=lambda e: TEMPLATES.index(e[0])):
                rows[template][run] = by_facet([result])[1].interval(metric)
            title = titled(f"{name}: {metric} by template", [result for *_, result in entries])
            items = {
                template: max(result.items for own, _, result in entries if own == template)
                for template in rows
            }
            yield DotPlot(title, rows, scale=entries[0][2].spec.scale(metric), items=items)
