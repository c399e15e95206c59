"""`score` of a folder of models."""

import shutil

from tests.support.saved_runs import saved_run, strict_json


def test_the_judge_grades_every_model_and_no_run_is_lost(medtasks, judge, no_exam, tmp_path):
    runs, judged = tmp_path / "runs", tmp_path / "judged"
    saved_run(runs / "a", "asclepius_open", "Superseded", name="one")
    saved_run(runs / "a", "asclepius_open", "Like a tomato", name="one")
    unjudged = saved_run(tmp_path / "ner", "jmedbench_nrner", "なし", name="one")
    shutil.copytree(unjudged, runs / "a", dirs_exist_ok=True)
    saved_run(runs / "b", "asclepius_open", "Like the sky", name="one")
    judge.grade = lambda request: str(int("tomato" in request.text))

    status, output, errors = medtasks("score", runs, "--judge", "-o", judged, "--json")
    assert status == 0, errors
    assert [each["model"] for each in strict_json(output)["runs"]] == [
        *("one (a/one)", "one (a/one)", "one (b/one)")
    ]
    assert not any("Superseded" in request.text for request in judge.graded)
    rows = strict_json(medtasks("compare", judged, "--json")[1])["rows"]
    assert {(r["task"], r["metric"]): [s["value"] for s in r["scores"].values()] for r in rows} == {
        ("asclepius_open", "acc_paper"): [1, 0],
        ("jmedbench_nrner", "f1"): [0],
    }
    assert medtasks("score", runs)[1].count("Scores of one") == 3
    assert medtasks("score", runs, "-o", judged, "--name", "x")[0] == 2
