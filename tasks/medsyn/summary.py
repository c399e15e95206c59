"""The paper's tables: DDx beside FDx, the ablations, and sensitivity by type of evidence."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from medtasks.errors import MedtasksError
from medtasks.facets import UNCLASSIFIED, by_facet
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.intervals import SHARE
from medtasks.metrics.resampling import Interval
from medtasks.plots import Point, Scatter
from medtasks.published import is_comparable, left_out_note, published_tables
from medtasks.summaries import Cell, Table, TaskResult, items_in, titled

from .evidence import TYPES, VISUAL
from .views import ABLATIONS

_NOT_THE_PAPERS = "These are not the MEDSYN authors' cases, so none of their figures compares."
_PAIRED = "Differences are over the cases in both tasks, with a paired 95% bootstrap interval."
_PAPERS_LANGUAGES = ("en", "zh")
_MEDTHINKVQA = "medthinkvqa"
_SHARES = (
    *("ddx", "ddx_coverage", "ddx_coverage_judged", "fdx_acc"),
    *("gap", "change", "low", "high", "image < text"),
)

_ByCase = Mapping[tuple[str, str], float]  # by checksum and id


def tables(results: Sequence[TaskResult], setting: str) -> Iterator[Table]:
    variants: dict[str, dict[str, TaskResult]] = defaultdict(dict)
    for result in results:
        suffix = "_blind" if result.spec.options.get("blind") else ""
        variants[suffix][result.spec.name.removeprefix("medsyn_").removesuffix(suffix)] = result
    for suffix, by_name in sorted(variants.items()):
        collections = sorted({result.spec.hooks.dataset_name for result in by_name.values()})
        yield from _diagnosis(by_name, collections, f"medsyn{suffix}, DDx and FDx, {setting}")
        for collection in collections:
            yield from _specialties(by_name, collection, f"medsyn_{collection}{suffix}")
            yield from _ablations(by_name, collection, f"medsyn_{collection}_ablations{suffix}")
        for name, result in sorted(by_name.items()):
            if "sensitivity" in name:
                yield _sensitivity(result)
    public = variants[""].get(f"{_MEDTHINKVQA}_fdx")
    if public and is_comparable([public]):
        yield _leaderboard(public)


def _leaderboard(result: TaskResult) -> Table:
    theirs = published_tables(result.spec.folder)[_MEDTHINKVQA]
    ours = {"this run, under MEDSYN's protocol": {"fdx_acc": result.values["fdx_acc"]}}
    title = f"{result.spec.name} beside MedThinkVQA's leaderboard (other prompts)"
    return Table(title, theirs.ranked(ours), [theirs.beside.note, theirs.credit], _SHARES)


def _table(
    title: str,
    tasks: Sequence[TaskResult],
    rows: Sequence[Mapping[str, Cell]],
    notes: Sequence[str] = (),
) -> Table:
    collections = {task.spec.hooks.dataset_name for task in tasks}
    extensions = [
        f"medsyn_{language} is our extension: the paper has English and Chinese cases only."
        for language in sorted(collections - {*_PAPERS_LANGUAGES, _MEDTHINKVQA})
    ]
    return Table(titled(title, tasks), rows, [*dict.fromkeys(notes), *extensions], _SHARES)


def _diagnosis(
    results: Mapping[str, TaskResult], collections: Sequence[str], title: str
) -> Iterator[Table]:
    rows: list[dict[str, Cell]] = []
    used, notes = [], [_PAIRED, _NOT_THE_PAPERS]
    public = results.get(f"{_MEDTHINKVQA}_fdx")
    if public and public.spec.has_images and not is_comparable([public]):
        notes.append(left_out_note(titled(public.spec.name, [public])))
    # The paper's overall figure is over its own two languages.
    pooled = [_PAPERS_LANGUAGES] if set(_PAPERS_LANGUAGES) <= set(collections) else []
    for members in [*((name,) for name in collections), *pooled]:
        fdx = [results[f"{name}_fdx"] for name in members if f"{name}_fdx" in results]
        lists = {
            m: _with_metric(results, members, m) for m in ("ddx_coverage", "ddx_coverage_judged")
        }
        lists = {metric: ddx for metric, ddx in lists.items() if len(ddx) == len(members)}
        fdx = fdx if len(fdx) == len(members) else []
        for metric, ddx in lists.items() or ([("not run", [])] if fdx else []):
            used += ddx + fdx
            rows.append(
                {
                    "cases": " and ".join(members),
                    "ddx by": metric,
                    "ddx": _pooled(ddx, metric),
                    "fdx_acc": _pooled(fdx, "fdx_acc"),
                    **_paired(_by_case(ddx, metric, notes), _by_case(fdx, "fdx_acc", notes), "gap"),
                }
            )
    if rows:
        yield _table(title, used, rows, [*notes, *_on_the_authors_cases(used)])


def _on_the_authors_cases(tasks: Sequence[TaskResult]) -> Iterator[str]:
    """What the paper found, as background to runs on a user's cases."""
    own = {task.spec.hooks.dataset_name for task in tasks if task.record.data == "custom"}
    for language in (language for language in _PAPERS_LANGUAGES if language in own):
        theirs = published_tables(tasks[0].spec.folder)[language]
        figures = "; ".join(
            "{} {:.2f} and {:.2f}".format(who, *theirs.rows[who]) for who in theirs.highlighted
        )
        yield f"Judged DDx and FDx on their {language} cases ({theirs.source}): {figures}."


def _with_metric(
    results: Mapping[str, TaskResult], collections: Sequence[str], metric: str
) -> list[TaskResult]:
    found = []
    for name in collections:
        tasks = [results[key] for key in (f"{name}_ddx", f"{name}_ddx_judged") if key in results]
        found += [task for task in tasks if metric in task.values][:1]
    return found


def _specialties(results: Mapping[str, TaskResult], collection: str, title: str) -> Iterator[Table]:
    tasks = {
        m: _with_metric(results, [collection], m) for m in ("ddx_coverage", "ddx_coverage_judged")
    }
    tasks["fdx_acc"] = [results[key] for key in [f"{collection}_fdx"] if key in results]
    try:
        slices = {m: by_facet(found, "specialty")[0] for m, found in tasks.items() if found}
    except MedtasksError:
        return  # the first table says that the samples are missing
    labels = {label for own in slices.values() for label in own}
    rows: list[dict[str, Cell]] = [
        {
            "specialty": "none given" if label == UNCLASSIFIED else label,
            "cases": max(len(own[label].places) for own in slices.values() if label in own),
            **{m: own[label].value(m) if label in own else None for m, own in slices.items()},
        }
        for label in sorted(labels, key=lambda label: (label != UNCLASSIFIED, label))
    ]
    if labels - {UNCLASSIFIED}:
        used = [task for found in tasks.values() for task in found]
        yield _table(f"{title} by specialty", used, rows)


def _ablations(results: Mapping[str, TaskResult], collection: str, title: str) -> Iterator[Table]:
    keys = {name: f"{collection}_ablation_{name}" for name in ABLATIONS}
    tasks = {name: results[key] for name, key in keys.items() if key in results}
    whole = [results[key] for key in (keys["full"], f"{collection}_fdx") if key in results][:1]
    notes = [_PAIRED, _NOT_THE_PAPERS]
    rows: list[dict[str, Cell]] = [
        {
            "evidence": name,
            "fdx_acc": task.values["fdx_acc"],
            **_paired(
                _by_case([task], "fdx_acc", notes), _by_case(whole, "fdx_acc", notes), "change"
            ),
        }
        for name, task in tasks.items()
    ]
    if rows:
        yield _table(title, list(tasks.values()), rows, notes)


def _sensitivity(result: TaskResult) -> Table:
    notes = ["Jensen-Shannon divergences, in bits. `nmse` of all is the mean over six types."]
    if "sampling_noise" in result.values:
        noise = result.values["sampling_noise"]
        notes.append(f"Sampling overstates them: the same prompt, asked again, gave {noise:.4f}.")
    try:
        scored = [scores for _, scores in result.scored_items()]
    except MedtasksError as error:
        scored = []
        notes.append(f"`image < text` is missing: {error}")
    rows: list[dict[str, Cell]] = []
    for name in TYPES:
        both = [each for each in scored if each.get(f"expert_jsd_{name}", (0, 0))[1]]
        lower = [each[f"jsd_{name}"][0] < each[f"expert_jsd_{name}"][0] for each in both]
        rows.append(
            {
                "evidence": name,
                "cases": int(result.values[f"cases_{name}"] or 0),
                "jsd": result.values[f"jsd_{name}"],
                "as expert text": result.values.get(f"expert_jsd_{name}"),
                "image < text": statistics.fmean(lower) if lower else None,
                "nmse": result.values.get(f"nmse_{name}"),
            }
        )
    overall: dict[str, Cell] = {
        "evidence": "all",
        "cases": result.items,
        "nmse": result.values["nmse"],
    }
    rows = [row for row in rows if row["cases"]] + [{key: overall.get(key) for key in rows[0]}]
    return _table(result.spec.name, [result], rows, [*notes, _NOT_THE_PAPERS])


def _pooled(tasks: Sequence[TaskResult], metric: str) -> float | None:
    cases = sum(task.items for task in tasks)
    return sum((t.values[metric] or 0) * t.items for t in tasks) / cases if cases else None


def _by_case(tasks: Sequence[TaskResult], metric: str, notes: list[str]) -> _ByCase:
    """Cases are told apart by their file too, so that runs on other data are never paired."""
    try:
        return {
            (task.record.checksum, item["id"]): float(np.mean(scores[metric]))  # of its repeats
            for task in tasks
            for item, scores in task.scored_items()
        }
    except MedtasksError as error:
        notes.append(f"Differences need each case's score: {error}")
        return {}


def _paired(first: _ByCase, second: _ByCase, column: str) -> dict[str, Cell]:
    """The first less the second."""
    cases, mean = [case for case in first if case in second], AGGREGATIONS["mean"]
    value, low, high = Interval(None)
    if cases:
        one, two = (mean.sampled(mean.rows([s[c] for c in cases]), SHARE) for s in (first, second))
        value, low, high = one.less(two).interval
    return {column: value, "low": low, "high": high, "pairs": len(cases)}


def plots(runs: Mapping[str, Sequence[TaskResult]]) -> Iterator[Scatter]:
    results = [(run, result) for run, each in runs.items() for result in each]
    for name in dict.fromkeys(r.spec.name for _, r in results if "nmse" in r.values):
        own = [(run, result) for run, result in results if result.spec.name == name]
        points = [
            Point(scores[f"expert_jsd_{kind}"][0], scores[f"jsd_{kind}"][0], run, TYPES[kind].en)
            for run, result in own
            for _, scores in result.scored_items()
            for kind in VISUAL
            if scores[f"expert_jsd_{kind}"][1]
        ]
        if points and own[0][1].spec.has_images:
            yield Scatter(
                titled(f"{name}: images against expert text", [result for _, result in own]),
                "sensitivity to the expert's text (bits)",
                "sensitivity to the images (bits)",
                points,
                diagonal=True,
                note="A point is one type of evidence in one case. Below the line, the images "
                "moved the answer less than the expert's reading of them did. "
                f"Each run is over {items_in(result.items for _, result in own)}.",
            )
