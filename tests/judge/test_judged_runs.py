"""The judge in a run, and after one."""

import json
import re

import pytest

from medtasks import MedtasksError
from tests.support.harness import SAMPLE, record, run
from tests.support.shared import asclepius_rows, shared, shared_json, write_jsonl


def lenient(request):
    """Right where the reply holds the key, and unreadable for one of the sample's questions."""
    key, reply = re.search(r"\nAnswer: (.*)\nResponse: (.*)\n", request.text).groups()
    return "No idea." if "How many" in request.text else f"**{int(key.lower() in reply.lower())}**"


@pytest.fixture
def verbose_model(server):
    """By rule, right on items 1 and 3 and 6. A lenient judge also accepts 8, but not 3."""
    script = {
        "Which part": "b",
        "broken": "True",
        "vital signs": "severe",
        "colour": "They are ruby red",
    }
    server.answer = lambda request: next((v for k, v in script.items() if k in request.text), "?")
    return server.chat()


def values(row, *metrics):
    return [row[f"{metric},none"] for metric in metrics]


@pytest.mark.usefixtures("no_exam")
def test_asclepius_judged_sends_the_authors_messages(server, judge):
    authors, rows = shared_json("asclepius/prompts.json"), asclepius_rows()
    chosen = [0, 1242, 2054, 2709]  # a question, each kind of report, and the item with no key
    server.answer = lambda request: "<think>hm</think> {reply}"
    task = "asclepius_judged_blind"
    results = run(task, data=shared(), samples={task: chosen}, **server.chat())

    asked = [authors["question_template"].format(question=rows[i]["question"]) for i in chosen[:3]]
    assert [request.body["messages"] for request in server.requests] == [
        [{"role": "user", "content": text}] for text in [*asked, authors["report_prompt"]]
    ]
    assert {request.text for request in judge.graded} == {
        authors["judge_template"].format(
            question=rows[i]["question"], answer=rows[i]["answer"], response="{reply}"
        )
        for i in (0, 1242, 2709)
    }
    assert values(results["results"][task], "acc", "judge_failure_rate") == [3 / 4, 0]
    assert results["n-samples"][task]["original"] == 3232
    assert {"judge": "the-judge", "wording": "authors"}.items() <= record(results, task).items()


def test_grades_disagreement_and_failures_by_hand(verbose_model, judge, tmp_path, caplog):
    judge.grade = lambda request: lenient(request) + f"\n{request.authorization}"
    scores = run("asclepius_judged", output=tmp_path / "out", **verbose_model)["results"]
    metrics = ("acc", "judge_disagreement", "judge_failure_rate")
    assert values(scores["asclepius_judged"], *metrics) == [3 / 10, 2 / 7, 1 / 10]
    assert "1 of 10 verdicts stayed unreadable" in caplog.text

    calls = len(judge.requests)
    assert run("asclepius_judged", **verbose_model)["results"] == scores
    assert len(judge.requests) == calls
    written = [path.read_text() for path in tmp_path.rglob("*.json*")]
    assert len(written) > 10
    assert not any("sk-judge-secret" in text for text in [*written, caplog.text])


def test_the_judge_grades_a_finished_run_without_the_model(
    server, verbose_model, judge, tmp_path, medtasks
):
    judge.grade = lenient
    run("asclepius,jmedbench_nrner", output=tmp_path / "out", **verbose_model)
    asked = len(server.requests)
    assert not judge.requests
    status, output, _ = medtasks("score", tmp_path / "out", "--judge", "--json")
    document = json.loads(output)

    assert (status, len(server.requests)) == (0, asked)
    metrics = ("acc", "acc_judged", "judge_disagreement", "judge_failure_rate")
    assert values(document["results"]["asclepius"], *metrics) == [3 / 8, 3 / 10, 2 / 7, 1 / 10]
    assert values(document["results"]["asclepius_open"], *metrics) == [0, 0.5, 1, 0.5]
    assert document["configs"]["asclepius_mc"]["metadata"]["medtasks"]["judge"] == "the-judge"
    assert "acc_judged,none" not in document["results"]["jmedbench_nrner"]


def test_judge_with_nothing_to_judge_is_an_error(judge, medtasks, tmp_path):
    path = write_jsonl(tmp_path / "r.jsonl", [{"id": f"nrner_test_{n}", "reply": ""} for n in "01"])
    arguments = ("--task", "jmedbench_nrner", "--predictions", path, "--data-dir", SAMPLE)
    status, _, errors = medtasks("score", *arguments, "--judge")
    assert (status, "Drop --judge" in errors) == (2, True)


@pytest.mark.parametrize("state", ["unset", "down", "wrong model"])
def test_the_judge_is_checked_before_the_first_model_request(server, judge, monkeypatch, state):
    monkeypatch.setenv("MEDTASKS_JUDGE_RETRIES", "0")
    if state == "unset":
        monkeypatch.delenv("MEDTASKS_JUDGE_URL")
    judge.answer = lambda request: (400 if state == "wrong model" else 500, {})
    with pytest.raises(MedtasksError, match="MEDTASKS_JUDGE_"):
        run("jmedbench_nrner,mediconfusion_ff", **server.chat())
    assert not server.requests


@pytest.mark.parametrize("has_output_path", [True, False])
def test_a_judge_that_goes_down_leaves_replies_for_score_to_finish(
    server, verbose_model, judge, tmp_path, medtasks, monkeypatch, has_output_path
):
    monkeypatch.setenv("MEDTASKS_JUDGE_RETRIES", "0")
    output = tmp_path / "out" if has_output_path else None
    judge.grade = lambda request: (503, {})
    with pytest.raises(MedtasksError, match="responses are saved") as error:
        run("asclepius_judged,asclepius", output=output, **verbose_model)
    saved = output or re.search(r"`medtasks score (.*)`", str(error.value))[1]
    assert not list(tmp_path.rglob("results_*"))
    assert medtasks("score", saved)[0] == 2

    asked = len(server.requests)
    judge.grade = lenient
    results = json.loads(medtasks("score", saved, "--json")[1])["results"]
    assert (results["asclepius_judged"]["acc,none"], results["asclepius"]["acc,none"]) == (
        0.3,
        3 / 8,
    )
    assert len(server.requests) == asked


def test_predict_only_needs_no_judge_until_it_is_scored(verbose_model, tmp_path, medtasks):
    run("mediconfusion_ff", predict_only=True, output=tmp_path, **verbose_model)
    status, _, errors = medtasks("score", tmp_path)
    assert (status, "This needs a judge" in errors) == (2, True)
