"""A task that lost over 2% of its items says so wherever its score is."""

import json
import re

import pytest
from huggingface_hub import ModelCard

from tests.support import services
from tests.support.saved_runs import edited_copy, results_of, saved_run
from tests.support.services import TASK, but_for, questions, right

MARKED = f"{TASK} (custom data; prompts rejected)"


@pytest.fixture(scope="module")
def fifty(tmp_path_factory):
    return questions(tmp_path_factory.mktemp("fifty"), 50)


@pytest.fixture(scope="module")
def runs(tmp_path_factory, fifty):
    """By how many of 50 prompts were filtered."""
    return {
        lost: saved_run(
            tmp_path_factory.mktemp("run"),
            TASK,
            but_for(range(lost), services.FILTERED),
            data=fifty,
        )
        for lost in (1, 2)
    }


@pytest.mark.parametrize("lost", [1, 2])
def test_every_table_and_export_has_the_mark(runs, fifty, medtasks, tmp_path, lost):
    run, data = runs[lost], ("--data-dir", fifty)
    medtasks("report", run, "-o", tmp_path / "report.html", *data)
    medtasks("export", run, "-o", tmp_path, *data)
    (board,) = tmp_path.glob("leaderboard/*/*/*.json")
    shown = {
        "lm_eval": results_of(run)["results"][TASK]["alias"],
        "score": medtasks("score", run)[1],
        "summary": medtasks("summary", run)[1],
        "compare": medtasks("compare", runs[1], run)[1],
        "report": (tmp_path / "report.html").read_text(encoding="utf-8"),
        "items": (tmp_path / "items" / f"{TASK}.csv").read_text(encoding="utf-8"),
        "leaderboard": str(list(json.loads(board.read_text())["results"])),
    }
    assert all(TASK in text for text in shown.values())
    assert {name for name, text in shown.items() if re.search(r'prompts rejected[)";]', text)} == (
        set(shown) if lost == 2 else set()
    )


def test_scoring_again_keeps_the_refusals(runs, medtasks):
    row = json.loads(medtasks("score", runs[2], "--json")[1])["results"][TASK]
    assert (row["alias"], row["acc,none"], row["refusal_rate,none"]) == (MARKED, 0.96, 0.04)


def test_card_needs_force_and_a_sound_run_replaces_the_labelled_score(runs, medtasks, tmp_path):
    readme = tmp_path / "README.md"

    def card(run, *flags):
        return medtasks("card", run, "--readme", readme, "--metric", "acc", *flags)

    status, _, errors = card(runs[2])
    assert (status, readme.exists()) == (2, False)
    assert f"{TASK} lost 2 of 50 items to prompts that the service rejected" in errors
    assert "--force" in errors

    assert card(runs[2], "--force")[0] == 0
    (entry,) = ModelCard.load(readme).data.eval_results
    assert (entry.metric_value, entry.metric_args["rejected"]) == (0.96, 2)
    assert entry.metric_name.endswith("prompts rejected)")

    assert card(runs[1])[0] == 0
    (entry,) = ModelCard.load(readme).data.eval_results
    assert (entry.metric_value, "rejected" in entry.metric_name) == (0.98, False)


def test_force_does_not_publish_a_part_of_the_benchmark(fifty, medtasks, tmp_path):
    run = saved_run(tmp_path / "run", TASK, right, data=fifty, limit=5)
    status, _, errors = medtasks("card", run, "--readme", tmp_path / "README.md", "--force")
    assert (status, "was limited" in errors) == (2, True)


def test_a_group_bears_its_tasks_mark_and_pairs_count_refusals(data, tmp_path):
    (rows,) = (data / "mediconfusion").glob("*.json")
    rows.write_bytes(rows.read_bytes() + b"\n")
    answers = iter([services.FILTERED])
    run = saved_run(tmp_path / "run", "mediconfusion", lambda _: next(answers, "A"), data=data)
    results = results_of(run)["results"]
    assert results["mediconfusion"]["alias"].endswith("prompts rejected)")
    assert results["mediconfusion_mc"]["refusal_rate,none"] == pytest.approx(1 / 6)


@pytest.mark.usefixtures("no_exam")
def test_a_released_run_that_lost_its_verdicts_is_marked_too(fifty, judge, medtasks, tmp_path):
    task = "asclepius_judged"
    judge.grade = but_for(range(5), "No idea.", lambda request: "1")

    def as_released(document):
        for key in ("judge_failures", "items_scored", "rejected", "usage", "served_model"):
            del document["configs"][task]["metadata"]["medtasks"][key]

    new = saved_run(tmp_path / "new", task, right, data=fifty)
    old = edited_copy(new, tmp_path / "old", as_released)
    status, _, errors = medtasks("card", old, "--readme", tmp_path / "README.md")
    assert (status, "lost 5 of 50 items to the judge" in errors) == (2, True)

    judge.grade = lambda request: "1"
    for path in (tmp_path / "verdicts").rglob("*.json"):
        path.unlink()
    assert "judge failures" in medtasks("score", old)[1]
    assert "judge failures" not in medtasks("score", old, "--judge", "--data-dir", fifty)[1]
