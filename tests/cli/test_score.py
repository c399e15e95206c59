import json
import shutil

import pytest

from tests.support.harness import SAMPLE, local_gsm8k, run
from tests.support.saved_runs import KEY, own_data, results_path, saved_run
from tests.support.shared import NER_SETS, asclepius_rows, jmedbench_rows, shared, write_jsonl


@pytest.fixture
def score(medtasks, tmp_path):
    def score_rows(task, rows, *flags, data=SAMPLE):
        path = write_jsonl(tmp_path / "replies.jsonl", rows)
        return medtasks("score", "--task", task, "--predictions", path, "--data-dir", data, *flags)

    return score_rows


def failure(outcome):
    status, output, errors = outcome
    assert (status, output, errors.count("\n")) == (2, "", 1)
    return errors


def test_real_predictions_need_no_images(score):
    rows = [{"id": row["question_id"], "reply": row["answer"]} for row in asclepius_rows()]
    status, output, _ = score("asclepius", rows, "--json", data=shared())
    results = json.loads(output)["results"]
    assert status == 0
    assert results["asclepius"]["acc,none"] == pytest.approx(3031 / 3032)
    assert results["asclepius_open"]["exact_match,none"] == 1
    assert results["asclepius_report"]["rougeL,none"] == 1


def test_a_group_whose_tasks_share_ids_needs_a_task_column(score):
    rows = [
        {"task": f"jmedbench_{name}", "id": row["sample_id"], "reply": "、".join(row["labels"])}
        for name in NER_SETS
        for row in jmedbench_rows(name)
    ]
    _, output, _ = score("jmedbench_ner", rows, "--json", data=shared())
    assert json.loads(output)["results"]["jmedbench_ner"]["f1,none"] == 1
    outcome = score("jmedbench_ner", [{"id": "test_0", "reply": ""}], data=shared())
    assert "Add a `task` column" in failure(outcome)


def test_a_missing_id_is_an_error_unless_allowed(score, data):
    questions = data / "asclepius" / "Asclepius_bench.json"
    questions.write_text(questions.read_text() + "\n")  # so that it is not the sample
    rows = [{"id": 1, "reply": "b"}, {"id": 3, "reply": "no"}, {"id": 4, "reply": "no"}]
    errors = failure(score("asclepius", rows, data=data))
    assert "no response for 7 item(s): 2 (asclepius_mc)" in errors
    assert "--allow-missing" in errors

    document = json.loads(score("asclepius", rows, "--allow-missing", "--json", data=data)[1])
    assert document["results"]["asclepius"]["acc,none"] == pytest.approx(2 / 3)
    assert document["results"]["asclepius"]["alias"] == "asclepius (partial)"
    assert document["configs"]["asclepius_mc"]["metadata"]["medtasks"]["data"] == "partial"
    assert document["undefined"]["asclepius_open"]["acc,none"] == "no item has a response"


def test_unknown_ids_are_reported(score):
    rows = [{"id": number, "reply": "b"} for number in (1, 2, 99)]
    status, output, errors = score("asclepius_mc", rows)
    assert status == 0
    assert "asclepius_mc (sample, not the benchmark)" in output
    assert "1 row(s) belong to no item of these tasks, and are not scored: 99" in errors
    assert score("asclepius_mc", rows[2:], "--allow-missing")[0] == 2


def test_an_undefined_score_is_null_with_its_reason(score):
    rows = [{"id": f"nrner_test_{number}", "reply": "なし"} for number in (0, 1)]
    document = json.loads(score("jmedbench_nrner", rows, "--json")[1])
    assert document["results"]["jmedbench_nrner"]["precision,none"] is None
    assert document["undefined"] == {
        "jmedbench_nrner": {"precision,none": "the responses hold no entity"}
    }
    assert "undefined: the responses hold no entity" in score("jmedbench_nrner", rows)[1]


def test_wrong_calls_get_one_line(score, medtasks, tmp_path):
    assert "There is no task 'nope'" in failure(score("nope", []))
    assert "no results file" in failure(medtasks("score", tmp_path / "absent"))
    assert "either RUN alone" in failure(medtasks("score", "--task", "asclepius"))
    assert "not a results file" in failure(
        medtasks("score", SAMPLE / "asclepius/Asclepius_bench.json")
    )


def test_a_predict_only_run_is_scored_without_its_data(server, medtasks, tmp_path):
    server.answer = lambda request: "b"
    output = tmp_path / "out"
    options = {"include": [local_gsm8k(tmp_path)], "output": output, **server.chat()}
    run("asclepius,sums", predict_only=True, **options)
    status, printed, errors = medtasks("score", output, "--json")
    assert status == 0
    assert json.loads(printed)["results"]["asclepius"]["acc,none"] == 1 / 8
    assert "not medtasks' tasks: sums" in errors


def test_a_folder_of_runs_gives_the_newest_and_says_so(server, medtasks, tmp_path):
    for reply in ("a", "b"):
        server.answer = lambda request, reply=reply: reply
        run("asclepius_mc", output=tmp_path, **server.chat())
    _, printed, errors = medtasks("score", tmp_path, "--json")
    assert json.loads(printed)["results"]["asclepius_mc"]["acc,none"] == 0.5
    assert "holds 2 runs; this is the newest" in errors
    oldest = min(tmp_path.rglob("results_*.json"))
    assert (
        json.loads(medtasks("score", oldest, "--json")[1])["results"]["asclepius_mc"]["acc,none"]
        == 0
    )

    run("asclepius_mc", output=tmp_path / "other", **server.chat())
    assert len(json.loads(medtasks("score", tmp_path, "--json")[1])["runs"]) > 1


def test_lost_samples_are_an_error(server, medtasks, tmp_path):
    run("asclepius_mc", output=tmp_path, **server.chat())
    (samples,) = tmp_path.rglob("samples_*")
    samples.write_text(samples.read_text().split("\n")[0])
    assert "has 1 responses where the run had 2" in failure(medtasks("score", tmp_path))
    samples.unlink()
    assert "--log_samples" in failure(medtasks("score", tmp_path))


def test_saved_predictions_reach_tables_and_cards(score, medtasks, tmp_path):
    data = own_data(tmp_path / "data")
    rows = [{"id": number, "reply": "b"} for number in [*range(1, 10), 2710]]
    flags = ("-o", tmp_path / "out", "--name", "org/model", "--json")
    _, output, errors = score("asclepius", rows, *flags, data=data)
    assert "results_file" in output, errors
    card, *_ = json.loads(medtasks("summary", tmp_path / "out", "--json")[1])["scorecard"]
    assert (card["task"], card["value"], card["items"]) == ("asclepius", 1 / 8, 8)
    readme = tmp_path / "README.md"
    assert medtasks("card", tmp_path / "out", "--readme", readme, "--metric", "acc")[0] == 0
    assert "acc (replies made elsewhere" in readme.read_text()
    assert "name: org/model" in readme.read_text()
    assert "wording" not in readme.read_text()  # their prompts are not known
    for command in (("report", "-o", tmp_path / "page.html"), ("export", "-o", tmp_path / "files")):
        assert medtasks(*command, tmp_path / "out", "--data-dir", data)[0] == 0


@pytest.mark.usefixtures("no_exam")
def test_a_predict_only_run_and_a_later_judges_grades_are_saved_once(medtasks, judge, tmp_path):
    data = own_data(tmp_path / "data")
    saved_run(tmp_path / "out", "asclepius", "b", data=data, predict_only=True)
    judge.answer = lambda request: "1"
    flags = ("--judge", "--data-dir", data, "-o", tmp_path / "out")
    assert medtasks("score", tmp_path / "out", *flags)[0] == 0
    assert len(list(tmp_path.glob("out/*"))) == 1
    assert KEY not in results_path(tmp_path / "out").read_text()

    judge.requests.clear()
    shutil.rmtree(tmp_path / "verdicts")
    _, output, _ = medtasks("compare", tmp_path / "out", "--metric", "acc_judged", "--json")
    assert json.loads(output)["rows"][0]["scores"]["org/model"]["value"] == 1
    card = medtasks("card", tmp_path / "out", "--readme", tmp_path / "card.md", "--dry-run")[1]
    assert "acc_judged (0-shot, chat" in card
    assert "judge the-judge" in card
    assert not judge.requests
