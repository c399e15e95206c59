"""Which metrics the tables show, and what they say of responses that the rule left undecided."""

import csv
import html
import io
import json
import re
import shutil

import pytest
from huggingface_hub import ModelCard

from tests.support.saved_runs import edited_copy, own_data, saved_run, strict_json

COLOUR = "The colour that a ripe tomato has"  # right, but only a judge can tell
REMEDY = "A judge would decide those: `medtasks score --judge"
# By a phrase of the sample's prompts. Each model has 4 of the 6 closed questions right.
CLOSED = {"Which part": "b", "Which cells": "C", "broken": "Yes", "mild or": "mild"}
OPEN = {
    "wordy": {"How many": "3", "Which colour": COLOUR},
    "bare": {"How many": "3", "Which colour": "Red"},
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leading")
    data = own_data(folder / "data")
    for name, own in OPEN.items():

        def answer(request, said=CLOSED | own):
            return next((said[phrase] for phrase in said if phrase in request.text), "Normal.")

        saved_run(folder / name, "asclepius", answer, name=name, data=data)
    return folder


@pytest.fixture
def printed(medtasks):
    def output(*arguments):
        status, text, errors = medtasks(*arguments)
        assert status == 0, errors
        return strict_json(text) if "--json" in arguments else text

    return output


@pytest.fixture
def judged(runs, judge, no_exam, printed, tmp_path):
    def graded(name):
        printed("score", runs / name, "--judge", "-o", tmp_path / name)
        return tmp_path / name

    return graded


@pytest.fixture
def page(printed, tmp_path):
    def overview(*paths):
        printed("report", *paths, "--no-items", "-o", tmp_path / "page.html")
        text = (tmp_path / "page.html").read_text(encoding="utf-8")
        text = text.replace("<wbr>", "")
        return html.unescape(text.partition('<section id="scores">')[2].partition("</section>")[0])

    return overview


def metrics_of(document, task):
    return [row["metric"] for row in document["rows"] if row["task"] == task]


def test_every_table_says_once_what_the_rule_left_undecided(runs, printed, page):
    wordy, bare = runs / "wordy", runs / "bare"
    scorecard = printed("summary", wordy).partition("by specialty")[0]
    assert (scorecard.count(REMEDY), scorecard.count("(asclepius: 12.5%)")) == (1, 1)  # 1 of 8
    assert "(asclepius: 12.5%; asclepius_open: 50.0%)" in printed("score", wordy)
    assert REMEDY not in printed("summary", bare) + printed("score", bare)

    both = "(asclepius: 12.5% for wordy, 0.0% for bare)"
    forms = [printed("compare", wordy, bare, "--format", f) for f in ("text", "markdown", "latex")]
    for text in (*forms, page(wordy, bare)):
        assert (text.replace("\\%", "%").count(both), "A judge would decide those" in text) == (
            1,
            True,
        )
    assert "(asclepius: 0.0% to 12.5%)" in printed(
        "compare", *(f"{n}={wordy}" for n in "abc"), bare
    )
    assert REMEDY not in printed("compare", wordy, bare, "--metric", "acc_strict")

    lines = csv.DictReader(io.StringIO(printed("compare", wordy, bare, "--format", "csv")))
    shares = [line["undecided_rate"] for line in lines if line["task"] == "asclepius"]
    assert shares == ["0.125", "0.0"]
    row = printed("summary", wordy, "--json")["scorecard"][0]
    assert (row["undecided_rate"], row["marks"]) == (0.125, "custom data")


def test_a_card_takes_the_score_with_that_note(runs, printed, tmp_path):
    card = printed("card", runs / "wordy", "--readme", tmp_path / "README.md", "--dry-run")
    noted = {
        (each.dataset_config, each.metric_type): each.metric_name.split(", ")[-2]
        for each in ModelCard(card).data.eval_results
        if "a judge would decide" in each.metric_name
    }
    assert noted == {
        ("asclepius", "acc"): "12.5% undecided by rule",
        ("asclepius_open", "acc"): "50.0% undecided by rule",
    }


def test_the_judge_leads_where_every_run_has_its_grades(judged, printed, page):
    wordy, bare = judged("wordy"), judged("bare")
    row = printed("summary", wordy, "--json")["scorecard"][0]
    assert (row["task"], row["metric"], row["value"]) == ("asclepius", "acc_paper", 6 / 8)
    for models in ((wordy, bare), (wordy, bare, f"again={bare}")):
        document = printed("compare", *models, "--json")
        for task in ("asclepius", "asclepius_mc", "asclepius_open"):
            assert metrics_of(document, task) == ["acc_paper"]
        assert not document["notes"]
    assert "<small>acc_paper" in (overview := page(wordy, bare))
    assert "<small>acc " not in overview

    asked = printed("compare", wordy, bare, "--metric", "acc", "--json")
    assert [asked["comparisons"][0][side] for side in "ab"] == [5 / 8, 6 / 8]
    assert "`acc_paper` has a judge's grades" in asked["notes"][0]


def test_all_stay_on_the_rule_where_only_some_have_grades(runs, judged, printed, page):
    wordy, bare = judged("wordy"), runs / "bare"
    for models in ((wordy, bare), (bare, wordy), (wordy, f"again={wordy}", bare)):
        document = printed("compare", *models, "--json")
        assert metrics_of(document, "asclepius") == ["acc"]
        scores = document["rows"][0]["scores"]
        assert (scores["wordy"]["value"], scores["wordy"]["rank"]) == (5 / 8, 1)
        assert REMEDY in document["notes"][0]
    overview = page(wordy, bare)
    assert "<small>acc_paper" not in overview
    assert "not ranked" not in overview


def test_a_judge_that_fails_its_exam_is_marked_and_kept_off_cards(
    runs, judge, medtasks, printed, tmp_path
):
    printed("score", runs / "wordy", "--judge", "-o", tmp_path)  # it calls everything right
    assert "judge unreliable" in printed("summary", tmp_path, "--json")["scorecard"][0]["marks"]
    status, _, errors = medtasks("card", tmp_path, "--readme", tmp_path / "README.md", "--force")
    assert (status, "Set a more capable judge" in errors) == (2, True)


def test_two_judges_are_refused_unless_the_metric_is_by_rule(judged, medtasks, monkeypatch):
    wordy = judged("wordy")
    monkeypatch.setenv("MEDTASKS_JUDGE_MODEL", "other")
    bare = judged("bare")
    for models in ((wordy, bare), (wordy, f"again={wordy}", bare)):
        status, _, errors = medtasks("compare", *models)
        assert (status, "the judge differs (" in errors) == (2, True)
        assert medtasks("compare", *models, "--force")[0] == 0
        status, _, errors = medtasks("compare", *models, "--metric", "acc")
        assert (status, "judge" in errors) == (0, False)


@pytest.fixture
def older(runs, tmp_path):
    """As version 2 of the tasks saved it, had its rule called every response wrong."""

    def as_before(row):
        for key in list(row):
            if key.startswith(("acc_strict", "undecided_rate", "findings_")):
                del row[key]
        return row | {key: 0.0 for key in ("acc", "acc,none") if key in row}

    def change(document):
        document["results"] = {name: as_before(row) for name, row in document["results"].items()}
        for config in document["configs"].values():
            config["metadata"]["version"] = 2

    folder = edited_copy(runs / "wordy", tmp_path / "older", change)
    for path in folder.rglob("samples_*"):
        rows = [as_before(json.loads(line)) for line in path.read_bytes().splitlines()]
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return folder


def test_an_older_run_is_ranked_by_the_installed_rules(runs, older, medtasks, printed, tmp_path):
    document = printed("compare", older, runs / "bare", "--json")
    score = document["rows"][0]["scores"]["wordy"]
    assert (score["value"], score["undecided_rate"], score["marks"]) == (
        5 / 8,
        1 / 8,
        ["custom data"],
    )
    assert "the task's version differs" in document["warnings"][0]

    card = "--readme", tmp_path / "README.md", "--dry-run"
    _, text, errors = medtasks("card", older, *card)
    assert "scored by another version" in text
    assert "`medtasks score RUN -o FOLDER` brings them up to date" in errors
    assert "scored by another version" in medtasks("export", older, "-o", tmp_path / "out")[2]
    printed("score", older, "-o", tmp_path / "renewed")
    _, text, errors = medtasks("card", tmp_path / "renewed", *card)
    assert "another version" not in text + errors
    values = {
        (r.dataset_config, r.metric_type): r.metric_value for r in ModelCard(text).data.eval_results
    }
    assert (values["asclepius", "acc"], values["asclepius", "undecided_rate"]) == (5 / 8, 1 / 8)


def test_without_samples_it_is_marked_and_not_ranked(runs, older, printed, page, tmp_path):
    unlogged = shutil.copytree(
        older, tmp_path / "unlogged", ignore=shutil.ignore_patterns("samples_*")
    )
    models = f"old={unlogged}", runs / "wordy", runs / "bare"
    score = printed("compare", *models, "--json")["rows"][0]["scores"]["old"]
    assert (score["value"], score["rank"]) == (0, None)
    assert "scored by another version" in score["marks"]
    for text in (printed("summary", unlogged), page(unlogged, runs / "bare")):
        assert "scored by another version" in text
        assert "undefined" not in text


@pytest.fixture(scope="module")
def reporters(runs):
    """One has the words of the sample's abnormal report, and the other its finding."""
    reports = {
        "alike": "The heart is not enlarged in both views. Both lungs are clear. Pneumothorax.",
        "right": "Cardiomegaly.",
    }
    tasks = "asclepius_report,clinicbench_generation"
    return [
        saved_run(runs / name, tasks, report, name=name, data=runs / "data")
        for name, report in reports.items()
    ]


def test_findings_stand_beside_rouge_in_the_scorecard(reporters, printed):
    rows = {row["task"]: row for row in printed("summary", reporters[1], "--json")["scorecard"]}
    assert {row["metric"] for row in rows.values()} == {"rougeL"}
    (findings,) = rows["asclepius_report"]["beside"]
    # One finding found, and invented for the normal report: 2 / (2 + 1).
    assert (findings["metric"], findings["value"]) == ("findings_f1", pytest.approx(2 / 3))
    assert findings["low"] <= findings["value"] <= findings["high"]
    assert findings["majority"] == pytest.approx(2 / 3)
    # Their group has only ROUGE-L.
    assert rows["clinicbench_iu_xray"]["beside"][0]["metric"] == "findings_f1"
    assert re.search(
        r"asclepius_report +findings_f1 \(%\) +66\.67", printed("summary", reporters[1])
    )


def test_models_are_ranked_by_findings_too(reporters, printed, page):
    document = printed("compare", *reporters, "--json")
    leads = {
        row["metric"]: row["difference"] > 0
        for row in document["comparisons"]
        if row["task"] == "asclepius_report"
    }
    assert leads == {"rougeL": False, "findings_f1": True}
    assert metrics_of(document, "clinicbench_iu_xray") == ["rougeL", "findings_f1"]
    assert "of the 7 scores" in document["verdict"]  # of a group and three tasks
    asked = printed("compare", *reporters, "--metric", "rougeL", "--json")
    assert metrics_of(asked, "asclepius_report") == ["rougeL"]
    links = re.findall(r'href="#(score-asclepius[^"]*)"', page(*reporters))
    assert links == ["score-asclepius_report", "score-asclepius_report-findings_f1"]


def test_tables_by_facet_follow_the_scorecard(runs, judged, printed):
    for table in printed("summary", runs / "wordy", "--json")["tables"]:
        assert list(table["rows"][0])[2] == "acc"
        assert sum("(asclepius: 12.5%)" in note and REMEDY in note for note in table["notes"]) == 1
    document = printed("summary", judged("wordy"), "--json")
    assert [list(table["rows"][0])[2] for table in document["tables"]] == ["acc_paper"] * 2
    questions, reports = document["scorecard"]
    assert questions["chance"] == (2 / 4 + 4 / 2) / 8
    assert reports["beside"][0]["majority"] == pytest.approx(2 / 3)


def test_a_graded_run_stays_in_its_own_plot(runs, judged, page, tmp_path):
    wordy = judged("wordy")
    for other, metric in ((runs / "bare", "acc"), (judged("bare"), "acc_paper")):
        page(wordy, other)
        text = (tmp_path / "page.html").read_text(encoding="utf-8")
        assert f"{metric} over asclepius_mc" in text
        assert "asclepius_judged: accuracy by specialty" not in text
