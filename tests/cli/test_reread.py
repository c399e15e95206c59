"""What invalid replies cost: the run's warning, and `medtasks score --reread`."""

import json

import pytest

from tests.support.harness import SAMPLE, run
from tests.support.saved_runs import saved_run
from tests.support.services import TASK, but_for, questions
from tests.support.shared import write_jsonl

VAGUE = "That is where the ribs are."


@pytest.mark.parametrize(("invalid", "is_said"), [(2, False), (3, True), (9, True)])
def test_over_two_percent_invalid_is_said_with_three_replies(
    server, tmp_path, caplog, invalid, is_said
):
    server.answer = but_for(range(invalid), f"\x1b[2J{VAGUE}")
    run(TASK, data=questions(tmp_path, 100), **server.chat(num_concurrent=4))
    assert (f"{invalid}.0% of the responses are invalid" in caplog.text) == is_said
    assert caplog.text.count(VAGUE) == 3 * is_said
    assert "\x1b[2J" not in caplog.text


def reread(medtasks, *arguments):
    status, output, errors = medtasks("score", *arguments, "--reread", "--json")
    assert status == 0, errors
    return json.loads(output)


def test_the_judge_reads_only_invalid_replies_and_never_sees_the_key(medtasks, judge, tmp_path):
    data = questions(tmp_path / "data", 6)  # the keys are a, b, c, a, b, c
    folder = saved_run(
        tmp_path / "run", TASK, but_for(range(4), f"<think>secret</think>{VAGUE}"), data=data
    )
    verdicts = {"Case 0": "1", "Case 1": "Number 1", "Case 2": "NONE", "Case 3": "1 or 2"}
    judge.grade = lambda request: next(v for k, v in verdicts.items() if k in request.text)
    document = reread(medtasks, folder)

    scores = document["results"][TASK]
    assert (scores["acc,none"], scores["acc_reread,none"]) == pytest.approx((2 / 6, 3 / 6))
    assert scores["invalid_rate,none"] == pytest.approx(4 / 6)
    said = document["configs"][TASK]["metadata"]["medtasks"]["reread"]
    assert said == {"judge": "the-judge", "asked": 4, "read": 2, "failures": 1}
    # Items with different keys get the same words, but for their own number.
    shown = {request.text for request in judge.graded}
    assert len(shown) == 4
    assert len({"".join(c for c in text if not c.isdigit()) for text in shown}) == 1
    assert not any("secret" in text for text in shown)


@pytest.mark.parametrize(
    ("task", "metric"),
    [
        ("asclepius", "acc"),
        ("asclepius_yesno", "acc"),
        ("asclepius_mc_rotated", "acc"),
        ("jmedbench_crade_gen_minimal", "acc"),
        ("jmedbench_pubmedqa_jp_gen", "acc"),
        ("mediconfusion_mc", "set_acc"),
        ("medsyn_en_fdx", "fdx_acc"),
        ("clinicbench_medqa", "acc"),
        ("clinicbench_ddi", "f1"),
    ],
)
def test_every_kind_of_choice_is_reread(medtasks, judge, tmp_path, task, metric):
    """Each item's key is one of the answers, so some constant verdict earns something."""
    folder, earned = saved_run(tmp_path / "run", task, "Hard to put into words."), []
    for verdict in "123":
        judge.grade = lambda request, verdict=verdict: verdict
        for kept in (tmp_path / "verdicts").glob("*"):
            kept.rename(tmp_path / f"{kept.name}-{verdict}")
        scores = reread(medtasks, folder)["results"][task]
        assert not scores[f"{metric},none"]
        earned.append(scores[f"{metric}_reread,none"])
    assert earned == [0, 0, 0] if metric == "set_acc" else any(earned)  # a pair has both keys


def test_predictions_are_reread_too(medtasks, judge, tmp_path):
    path = write_jsonl(tmp_path / "p.jsonl", [{"id": 1, "reply": VAGUE}, {"id": 2, "reply": "C"}])
    judge.grade = lambda request: "2"
    document = reread(medtasks, "--task", TASK, "--predictions", path, "--data-dir", SAMPLE)
    scores = document["results"][TASK]
    assert (scores["acc,none"], scores["acc_reread,none"]) == (0.5, 1)


def test_a_run_without_choices_is_refused(medtasks, tmp_path):
    status, _, errors = medtasks("score", saved_run(tmp_path, "jmedbench_nrner", "x"), "--reread")
    assert status
    assert "Drop --reread" in errors
