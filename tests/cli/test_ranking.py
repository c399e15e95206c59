"""`compare` of any number of models."""

import csv
import io
import shutil
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt
from scipy.stats import binomtest

from tests.support.saved_runs import edited_copy, strict_json
from tests.support.simulated import questions, simulated_run, with_accuracy

LARGE, SMALL = "jmedbench_medqa_jp_gen", "jmedbench_jmmlu_medical_gen"
# The order of the names is no help.
ACCURACIES = {f"m{5 * n % 12}": 0.06 + 0.08 * n for n in range(12)}


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    """Each solves the questions that the one before it does, and 16 more."""
    root = tmp_path_factory.mktemp("twelve")
    data = questions(root / "data", {"medqa_jp": 200, "jmmlu_medical": 20})
    for name, accuracy in ACCURACIES.items():
        right = [n < round(200 * accuracy) for n in range(200)]
        simulated_run(root / "runs", data, name, LARGE, right)
    for name in ("m0", "m5"):
        simulated_run(root / "runs", data, name, SMALL, with_accuracy(0.5, 20, name))
    return SimpleNamespace(runs=root / "runs", data=data)


@pytest.fixture
def ranked(medtasks):
    def document(*arguments):
        status, output, errors = medtasks("compare", *arguments, "--json")
        assert status == 0, errors
        return strict_json(output)

    return document


def scores(document, task):
    return next(row["scores"] for row in document["rows"] if row["task"] == task)


def labels(document):
    return [model["label"] for model in document["models"]]


def test_twelve_models_of_known_order_are_ranked_rightly(twelve, ranked):
    document = ranked(twelve.runs)
    best_first = list(ACCURACIES)[::-1]
    found = scores(document, LARGE)
    assert [found[name]["rank"] for name in best_first] == list(range(1, 13))
    assert {name: found[name]["value"] for name in found} == pytest.approx(ACCURACIES)
    expected = binomtest(92, 200).proportion_ci()
    assert (found["m1"]["low"], found["m1"]["high"]) == pytest.approx(expected)
    assert {name: each["rank"] for name, each in scores(document, SMALL).items()} == {
        "m0": 1,
        "m5": 1,
    }


@pytest.mark.parametrize(("gained", "is_clear"), [(6, False), (7, True)])
def test_two_models_get_one_verdict_alone_and_among_others(ranked, tmp_path, gained, is_clear):
    """Over two tasks a lead needs p < 0.025: 2 / 2**7 has it, and 2 / 2**6 does not."""
    data = questions(tmp_path / "data", {"medqa_jp": 20, "jmmlu_medical": 20})
    for name, right in {"old": 5, "new": 5 + gained, "third": 8, "fourth": 9}.items():
        simulated_run(tmp_path / "runs", data, name, LARGE, [n < right for n in range(20)])
        simulated_run(tmp_path / "runs", data, name, SMALL, [n < 10 for n in range(20)])
    for runs in ([tmp_path / "runs"], [tmp_path / "runs" / name for name in ("old", "new")]):
        assert scores(ranked(*runs), LARGE)["old"]["rank"] == 1 + is_clear


def test_every_format_leaves_a_lacking_task_empty(twelve, medtasks):
    runs = [twelve.runs / name for name in ("m0", "m5", "m7")]

    def printed(form):
        return medtasks("compare", *runs, "--format", form)[1]

    rows = {(r["task"], r["model"]): r for r in csv.DictReader(io.StringIO(printed("csv")))}
    assert (rows[SMALL, "m7"]["value"], rows[LARGE, "m7"]["value"]) == ("", "0.94")
    (line,) = [line for line in printed("markdown").splitlines() if line.startswith("| m7")]
    cells = [cell.strip() for cell in line.split("|")[2:-1]]
    assert [cell[:8] for cell in sorted(cells)] == ["**94.0**", "-"]
    assert "#3 6.00" in printed("text")


def test_the_verdict_comes_first(twelve, medtasks):
    def verdict(*names):
        return medtasks("compare", *(twelve.runs / name for name in names))[1].splitlines()[0]

    assert verdict("m7", "m2", "m9") == f"{LARGE}: m7 is clearly ahead of all 2 others."
    assert verdict("m0", "m5") == (
        "m5 is clearly ahead of every other model on 1 of the 2 tasks, and clearly behind on none."
    )
    assert verdict("m0", "m5", "m7") == (
        "No model is clearly best on all 2 tasks. Clearly ahead of every other: m7 on 1. "
        "Missing from some of them: m7."
    )
    assert verdict("m7", "m7", "m2") == f"{LARGE}: m7 (run 1), m7 (run 2) tie for the top score."
    assert verdict("m7").startswith("No task has two models")


def test_two_models_keep_their_keys_and_ranks_follow_the_paired_test(twelve, ranked):
    document = ranked(f"old={twelve.runs / 'm0'}", f"new={twelve.runs / 'm5'}")
    assert (document["a"], document["b"]) == ("old", "new")
    assert {row["task"]: row["better"] for row in document["comparisons"]} == {
        LARGE: "B",
        SMALL: None,
    }
    assert [each["rank"] for each in scores(document, LARGE).values()] == [2, 1]


def test_a_run_on_other_items_is_shown_but_not_ranked(twelve, ranked, tmp_path):
    pilot = simulated_run(tmp_path, twelve.data, "pilot", LARGE, [True] * 12)
    document = ranked(pilot, twelve.runs / "m7", twelve.runs / "m2")
    found = scores(document, LARGE)
    assert {name: each["rank"] for name, each in found.items()} == {"pilot": None, "m7": 1, "m2": 2}
    assert found["pilot"]["marks"] == ["partial"]
    assert document["warnings"] == [f"{LARGE}: not ranked, as the items differ: pilot."]


def test_checkpoints_sort_by_step_and_get_the_shortest_labels(twelve, ranked, medtasks, tmp_path):
    for trial, step in (("a", 1000), ("a", 200), ("a", 30), ("b", 200)):
        name = f"/home/someone/sweep/{trial}/out/checkpoint-{step}"
        simulated_run(tmp_path, twelve.data, name, SMALL, [n < step // 100 for n in range(20)])
    document = ranked(tmp_path)
    assert labels(document) == [
        *("checkpoint-30", "a/checkpoint-200", "checkpoint-1000", "b/checkpoint-200")
    ]
    output = medtasks("compare", tmp_path)[1]
    assert "Over the steps 30, 200, 1000" in output
    assert "▁▂█" in output
    assert "Against step 200, the last checkpoint, checkpoint-1000, is clearly better" in output
    assert "someone" not in output


def test_revisions_in_one_folder_are_models_of_their_own(twelve, ranked, tmp_path):
    for step in (500, 90, 7):
        copy = edited_copy(
            twelve.runs / "m7",
            tmp_path / str(step),
            lambda document, step=step: document["config"]["model_args"].update(
                revision=f"step{step}"
            ),
        )
        (tmp_path / "all").mkdir(exist_ok=True)
        for file in copy.iterdir():
            shutil.copy(file, tmp_path / "all" / f"{file.stem}{step}{file.suffix}")
    assert labels(ranked(tmp_path / "all")) == [f"m7 (revision=step{n})" for n in (7, 90, 500)]


def test_one_label_for_two_runs_is_refused(twelve, medtasks):
    status, _, errors = medtasks("compare", f"x={twelve.runs / 'm7'}", f"x={twelve.runs / 'm2'}")
    assert (status, "Two runs have the label 'x'" in errors) == (2, True)


HOSTILE = r"[a_b] 50% & $x^2$ #1 {~} \input{nowhere} <b>|*i* --"


def test_a_label_stays_text_in_markdown_and_csv(twelve, medtasks):
    runs = f"{HOSTILE}={twelve.runs / 'm7'}", f"+1={twelve.runs / 'm2'}"
    markdown = medtasks("compare", *runs, "--format", "markdown")[1]
    tokens = MarkdownIt().enable("table").parse(markdown)
    assert HOSTILE in ["".join(c.content for c in token.children or ()) for token in tokens]
    assert ",'+1," in medtasks("compare", *runs, "--format", "csv")[1]
