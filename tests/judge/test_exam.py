"""The judge's exam, in a run and after one."""

import json
import random
import re
from math import comb

import pytest

from medtasks.benchmark import Judging
from medtasks.data.folder import DataFolder
from medtasks.harness.catalogue import Catalogue
from medtasks.judge.exam import made_cases, passes
from tests.support.harness import SAMPLE, record, run
from tests.support.judges import sound
from tests.support.saved_runs import own_data, results_of, saved_run
from tests.support.services import but_for, case, questions, right
from tests.support.shared import shared

JUDGED, MARK = "asclepius_judged", "judge unreliable"
TASKS = Catalogue().tasks
# By task, a verdict for the first answer and one for the second.
VERDICTS = {
    JUDGED: ("1", "0"),
    "mediconfusion_ff": ("A: 9\nB: 1", "A: 1\nB: 9"),
    "medsyn_ja_ddx_judged": ("Score: 5", "Score: 0"),
    "clinicbench_opencompass": ("A", "B"),
}


@pytest.fixture(scope="module")
def sixty(tmp_path_factory):
    return questions(tmp_path_factory.mktemp("sixty"), 60)


@pytest.mark.parametrize("kind", ["sound", "first", "second", "random"])
def test_only_a_sound_judge_passes_on_any_scale(server, judge, kind, caplog):
    def grade(request):
        signs = {"[Answer A]": 1, "[Differential]": 2, "[Key]": 3}
        scale = list(VERDICTS.values())[sum(n for s, n in signs.items() if s in request.text)]
        drawn = random.Random(request.text).choice(scale)
        return {"sound": sound(request), "first": scale[0], "second": scale[1]}.get(kind, drawn)

    judge.grade = grade
    results = run(list(VERDICTS), **server.chat())
    for task in VERDICTS:
        exam = record(results, task)["judge_exam"]
        assert (exam["passed"], exam["agreement"] == 1) == (kind == "sound",) * 2, task
        assert min(exam["right"]["cases"], exam["wrong"]["cases"]) >= 20
        assert (MARK in results["results"][task]["alias"]) == (kind != "sound")
        assert len(results["samples"][task]) == record(results, task)["items"]
    assert ("failed its exam" in caplog.text) == (kind != "sound")


@pytest.mark.parametrize(
    ("wrong", "verdict", "sides"),
    [
        (0, "1", {"right": (60, 0, 60), "wrong": (20, 20, 0)}),
        (60, "0", {"right": (20, 20, 0), "wrong": (60, 0, 60)}),
        (39, "1", {"right": (21, 0, 21), "wrong": (39, 0, 0)}),
    ],
)
def test_closed_questions_serve_and_a_thin_side_is_made_up(
    server, judge, sixty, wrong, verdict, sides
):
    """In the first two, the constant judge agrees with every one of the run's responses."""
    server.answer, judge.grade = but_for(range(wrong), "d"), lambda request: verdict
    exam = record(run(JUDGED, data=sixty, **server.chat()), JUDGED)["judge_exam"]
    assert {side: tuple(exam[side].values()) for side in sides} == sides
    assert (exam["passed"], exam["agreement"]) == (False, 0.5)
    assert len(judge.graded) == 60 + sum(made for _, made, _ in sides.values())


def test_a_judge_that_slips_now_and_then_passes(server, judge, sixty):
    server.answer = but_for(range(30), "d")
    judge.grade = lambda r: str(int(sound(r)) ^ (case(r) % 10 == 0))
    exam = record(run(JUDGED, data=sixty, **server.chat()), JUDGED)["judge_exam"]
    assert (exam["passed"], exam["agreement"]) == (True, 0.9)


@pytest.mark.parametrize("cases", [20, 21, 30, 39, 100, 1000])
def test_the_pass_mark_tells_noise_from_chance(cases):
    def passing(rate):
        agreed = (n for n in range(cases + 1) if passes(n, cases))
        return sum(comb(cases, n) * rate**n * (1 - rate) ** (cases - n) for n in agreed)

    assert passing(0.95) ** 2 > 0.998
    assert passing(0.5) ** 2 < 0.0005


def test_the_mark_stays_with_the_run_until_a_sound_judge_grades_it(
    judge, medtasks, sixty, tmp_path, monkeypatch
):
    folder, card = saved_run(tmp_path / "run", JUDGED, right, data=sixty), tmp_path / "README.md"
    monkeypatch.setenv("MEDTASKS_JUDGE_CACHE", str(tmp_path / "other verdicts"))
    judge.requests.clear()
    for command in ("score", "summary"):
        assert MARK in medtasks(command, folder)[1]
    for flags in ((), ("--force",)):
        status, _, errors = medtasks("card", folder, "--readme", card, *flags)
        assert (status, "rejected 0 of 20 wrong ones" in errors) == (2, True)
    assert not judge.requests
    assert not card.exists()

    judge.grade = sound
    flags = ("--judge", "--data-dir", sixty, "-o", tmp_path / "again")
    assert MARK not in medtasks("score", folder, *flags)[1]
    assert medtasks("card", tmp_path / "again", "--readme", card)[0] == 0


def test_each_task_of_a_finished_run_examines_the_judge_once(judge, medtasks, tmp_path):
    """This judge is sound but on the open questions."""
    data = own_data(tmp_path / "data")
    folder = saved_run(tmp_path / "run", "asclepius", "b", data=data)
    judge.grade = lambda r: "1" if re.search("How many|Which colour", r.text) else sound(r)
    flags = ("--judge", "--data-dir", data, "-o", tmp_path / "judged")
    assert medtasks("score", folder, *flags)[0] == 0
    results = results_of(tmp_path / "judged")["results"]
    marked = {name for name, row in results.items() if MARK in row["alias"]}
    assert marked == {"asclepius", "asclepius_open"}
    assert results["asclepius_open"]["sample_len"] == 2

    calls = len(judge.requests)
    again = json.loads(medtasks("score", folder, *flags[:3], "--json")[1])["results"]
    assert (again, len(judge.requests)) == (results, calls)


def test_judging_that_knows_no_answers_is_not_examined(server, judge, monkeypatch):
    class Plain(Judging):
        def messages(self, item, answer, wording):
            return [{"role": "user", "content": f"{item['id']}: {answer}"}]

        def read(self, verdict):
            return verdict

        def score(self, item, grade, by_rule):
            return by_rule

    task = "mediconfusion_ff"
    monkeypatch.setattr(type(TASKS[task].hooks), "judging", Plain())
    results = run(task, **server.chat())
    assert (record(results, task)["judge_exam"], len(judge.graded)) == (None, 6)
    assert MARK not in results["results"][task]["alias"]


@pytest.mark.parametrize("kind", ["mc", "yesno", "severity", "open", "report"])
def test_made_cases_of_the_real_items_are_certain_and_follow_no_order(kind):
    spec = TASKS[f"asclepius_{kind}"]
    hooks, wording = spec.hooks, spec.wording(DataFolder(SAMPLE, "asclepius"))
    items = list(
        filter(hooks.includes, hooks.read(shared("asclepius/bench_data/Asclepius_bench.json")))
    )
    cases = made_cases(hooks, wording, items)
    assert cases == made_cases(hooks, wording, items[::-1])
    assert len({each.item["id"] for each in cases}) == 20
    for item, (message,), is_right in cases:
        response = re.search(r"\nResponse: (.*)\nGrade", message["content"], re.DOTALL)[1]
        scores = hooks.score(item, response)
        assert (scores.get("acc", scores.get("rougeL")) == 1) == is_right, response
