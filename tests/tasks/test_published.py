"""The published figures, which runs stand among them, and the tables' scale."""

import re
from types import SimpleNamespace

import pytest

from medtasks import tasks_path
from medtasks.base.record import Record
from medtasks.harness.catalogue import Catalogue
from medtasks.plots import plots_of
from medtasks.published import published_tables, references
from medtasks.task_spec import import_from
from tests.support.shared import shared_json

TASKS = Catalogue().tasks
MARKS = [
    {"data": "sample"},
    {"data": "partial"},
    {"data": "custom"},
    {"total": 101},
    {"rejected": 3},
    {"judge_failures": 3},
    {"cut_off": 3},
]


def result(name, scored=(), total=100, **record):
    spec = TASKS[name]
    record = {"data": "official", "checksum": "c", "items": 100, "replies": 100} | record
    values = dict.fromkeys(spec.metrics, 0.4321)
    blank = {name: (0, 0) if m.aggregation == "pooled" else 0 for name, m in spec.metrics.items()}
    scored = [(item, blank | scores) for item, scores in scored]
    sizes = {"shots": 0, "items": 100, "total": total}
    return SimpleNamespace(
        spec=spec,
        values=values,
        record=Record(**record),
        scored_items=lambda: list(scored),
        **sizes,
    )


def tables(*results):
    summary = import_from(results[0].spec.folder, "summary")
    return {table.title: table for table in summary.tables(results, "0-shot")}


def question(number, image, right):
    item = {"id": number, "images": [image], "specialty": "Urology", "capacity": None}
    return item, {"acc": float(right)}


def asclepius(**mark):
    return [
        result(f"asclepius_{kind}", [question(kind, kind, True)], **mark if kind == "mc" else {})
        for kind in ("mc", "yesno", "severity", "open")
    ]


@pytest.mark.parametrize(
    ("benchmark", "table", "source", "wanted"),
    [
        ("asclepius", "models", "acl_table_7", {"setting": "zero-shot", "metric": "accuracy"}),
        ("asclepius", "doctors", "acl_table_7", {"setting": "human", "metric": "accuracy"}),
        ("asclepius", "reports", "acl_table_3", {"metric": "ROUGE-L"}),
        ("medsyn", "en", "v1_table_2", {"slice": "English"}),
        ("medsyn", "zh", "v1_table_2", {"slice": "Chinese"}),
        ("medsyn", "medthinkvqa", "medthinkvqa", {}),
        ("mediconfusion", "leaderboard", "leaderboard", {}),
    ],
)
def test_the_figures_are_the_published_ones(benchmark, table, source, wanted):
    theirs = [
        row["value"] / row["scale"]
        for row in shared_json(f"../published/{benchmark}.json")["rows"]
        if row.items() >= (wanted | {"source": source}).items()
        if row["model"] != "Random Guessing"
    ]
    ours = published_tables(tasks_path() / benchmark)[table]
    figures = [ours.column(column)[who] for who in ours.rows for column in ours.columns]
    assert figures == pytest.approx(theirs, abs=5e-5)


def test_a_whole_run_is_ranked_on_medthinkvqas_leaderboard_as_other_prompts():
    title = "medsyn_medthinkvqa_fdx beside MedThinkVQA's leaderboard (other prompts)"
    rows = tables(result("medsyn_medthinkvqa_fdx"))[title].for_people()
    assert [row["fdx_acc"] for row in rows[15:18]] == ["44.17", "43.21", "43.19"]
    assert rows[16]["model"].startswith("this run")
    best, *_ = references(TASKS["medsyn_medthinkvqa_fdx"], "medsyn_medthinkvqa_fdx")
    assert best[:3] == ("claude-4.6-opus, other prompts", "fdx_acc", 0.5722)


@pytest.mark.parametrize("mark", [{}, *MARKS])
def test_a_marked_run_is_never_among_published_figures(mark):
    confusion = result("mediconfusion_mc", **mark)
    report = ({"images": ["i"], "specialty": None, "capacity": None}, {"rougeL": 0.5})
    for results in (
        [confusion],
        [result("medsyn_medthinkvqa_fdx", **mark)],
        [result("asclepius_report", [report], **mark)],
        asclepius(**mark),
    ):
        rows = [row for table in tables(*results).values() for row in table.rows]
        assert ("this run" in str(rows)) == (not mark)
    runs = {"it": [confusion], "whole": [result("mediconfusion_mc")]}
    with_models, *others = plots_of(confusion.spec.folder, runs)
    assert any(point.name == "RadFM" for point in with_models.points)
    assert any(point.run == "it" for point in with_models.points) == (not mark)
    assert [[point.run for point in plot.points] for plot in others] == [[None, "it"]] * bool(mark)


def test_asclepius_is_set_beside_the_paper_only_by_acc_paper():
    table = tables(*asclepius())["asclepius beside the paper's models"]
    assert {row["this run"] for row in table.rows} == {None}
    assert "--judge" in table.notes[0]
    assert not any("beside" in title for title in tables(*asclepius()[1:]))
    spec = TASKS["asclepius_mc"]
    assert not references(spec, "asclepius")
    figures = references(spec.with_judge(), "asclepius")
    assert ("GPT-4V", "acc_paper", 0.543) in [figure[:3] for figure in figures]


def test_questions_on_one_image_are_one_unit_in_the_standard_error():
    scored = [question(n, f"image {n // 2}", right=n < 2) for n in range(4)]
    table = tables(result("asclepius_mc", scored))["asclepius by specialty, 1 of its 5 tasks"]
    assert table.rows[0]["acc_stderr"] == pytest.approx(0.5)  # of the two means, 1 and 0


@pytest.mark.parametrize(
    ("task", "column", "shown"),
    [
        ("mediconfusion_mc", "set_acc", "43.21"),
        ("medsyn_en_fdx", "fdx_acc", "43.21"),
        ("jmedbench_crade", "best", "43.21"),
        ("jmedbench_nrner", "best", "43.21"),
        ("jmedbench_jcsts", "best", "0.4321"),
        ("jmedbench_ejmmt_en_ja", "best", "0.4321"),
        ("clinicbench_iu_xray", "score", "43.21"),
        ("asclepius_report", "rougeL_authors", "43.21"),
    ],
)
def test_tables_and_the_scorecard_agree_on_the_scale(task, column, shown):
    report = ({"images": ["i"], "specialty": None, "capacity": None}, {})
    constant = {"rougeL": {"reply": "Normal.", "value": 0.1}}
    run = result(task, [report] * task.startswith("asclepius"), best_constant=constant)
    cells = [row.get(column) for table in tables(run).values() for row in table.for_people()]
    assert shown in cells
    scale = run.spec.scale(next(iter(run.spec.metrics)))
    assert 0.4321 * scale == pytest.approx(float(shown))


def test_clinicbenchs_status_has_the_marks():
    constant = {"acc": {"reply": "A", "value": 0.2}}
    (table,) = tables(result("clinicbench_medqa", cut_off=9, best_constant=constant)).values()
    assert table.rows[0]["status"] == "official; cut off"


def test_medsyn_gives_the_papers_findings_as_a_note_to_a_users_own_cases():
    (table,) = tables(result("medsyn_en_fdx", data="custom")).values()
    assert re.search("Table 2.*Senior physicians 77.13 and 72.11", table.notes[-1])
