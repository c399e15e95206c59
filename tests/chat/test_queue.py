"""No slot waits for a task to end, nor the judge for the model; and the pace under a rate limit."""

import asyncio
import json
from threading import Event, Lock

import pytest

from medtasks import MedtasksError
from medtasks.chat.outcomes import PassingFaultError
from medtasks.chat.pace import Pace
from tests.support.harness import SAMPLE, record, run
from tests.support.reasoners import reasoner
from tests.support.saved_runs import results_of
from tests.support.services import PASSING, TASK, right

PATIENCE = 20  # seconds, which only a failing test waits


class Crowd:
    """Holds the first requests until `size` are there, and counts how many are there at a time."""

    def __init__(self, size, answer=right):
        self.size, self.answer, self.inside, self.most = size, answer, 0, 0
        self.is_full, self._lock = Event(), Lock()

    def __call__(self, request):
        with self._lock:
            self.inside += 1
            self.most = max(self.most, self.inside)
            if self.inside == self.size:
                self.is_full.set()
        self.is_full.wait(PATIENCE)
        reply = self.answer(request)
        with self._lock:
            self.inside -= 1
        return reply


@pytest.fixture
def command(medtasks, forty, tmp_path):
    def accuracy(options):
        chat = ["--apply_chat_template"] * options.get("apply_chat_template", False)
        status, _, errors = medtasks(
            *("run", "--tasks", f"{TASK}_blind", "--data-dir", forty, "--output_path", tmp_path),
            *("--model", options["model"], "--model_args", json.dumps(options["model_args"])),
            *chat,
        )
        assert status == 0, errors
        return results_of(tmp_path)["results"][f"{TASK}_blind"]["acc,none"]

    return accuracy


def test_one_slow_reply_holds_up_no_task(server):
    tasks = "asclepius,jmedbench_nrner"
    expected = run(tasks, **server.chat())["results"]
    total, rest_is_asked, waited = len(server.requests), Event(), []
    server.requests.clear()

    def answer(request):
        if request is server.requests[0]:
            waited.append(rest_is_asked.wait(PATIENCE))
        elif len(server.requests) == total:
            rest_is_asked.set()
        return "A"

    server.answer = answer
    assert repr(run(tasks, **server.chat(num_concurrent=2))["results"]) == repr(expected)  # NaN
    assert waited == [True]


def test_the_judge_works_while_the_model_does(server, judge):
    has_graded, waited = Event(), []

    def answer(request):
        if len(server.requests) == 10:  # the last
            waited.append(has_graded.wait(PATIENCE))
        return "A"

    server.answer, judge.grade = answer, lambda request: has_graded.set() or "1"
    results = run("asclepius_judged", **server.chat())
    assert waited == [True]
    assert results["results"]["asclepius_judged"]["acc,none"] == 1
    assert len(judge.graded) == len({request.text for request in judge.graded})


@pytest.mark.usefixtures("no_exam")
def test_an_unwritable_cache_does_not_double_the_judges_calls(server, judge, monkeypatch):
    monkeypatch.setenv("MEDTASKS_JUDGE_CACHE", str(SAMPLE / "README.md"))
    run("asclepius_judged", **server.chat())
    assert len(judge.graded) == len({request.text for request in judge.graded}) == 10


@pytest.mark.usefixtures("no_exam")
def test_the_judge_is_not_paid_for_replies_that_are_asked_again(server, judge):
    server.answer = reasoner(lambda request: "A")
    results = run("asclepius_judged", **server.chat(num_concurrent=4))
    assert record(results, "asclepius_judged")["thinking"]
    assert len(judge.graded) == 10


def test_a_failing_model_is_reported_and_not_the_judge(server, judge, waits):
    server.answer = lambda request: "A" if len(server.requests) < 5 else (500, {})
    with pytest.raises(MedtasksError, match="The model loopback"):
        run("asclepius_judged", **server.chat())


@pytest.mark.parametrize("kind", ["chat", "completions"])
@pytest.mark.parametrize(("given", "expected"), [({}, 8), ({"num_concurrent": 1}, 1)])
def test_medtasks_run_starts_at_eight_unless_told(server, command, kind, given, expected):
    server.answer = crowd = Crowd(expected)
    assert command(getattr(server, kind)(**given)) == 1
    assert crowd.most == expected


def test_plain_lm_eval_keeps_the_harness_default(server, forty):
    server.answer = crowd = Crowd(1)
    run(TASK, data=forty, **server.chat())
    assert crowd.most == 1


@pytest.mark.parametrize("kind", ["chat", "completions"])
def test_a_rate_limit_lowers_the_pace_and_loses_nothing(server, command, waits, kind):
    """The service takes two requests at a time, each for a moment, and turns away any more."""
    inside, lock = set(), Lock()

    def limited(request):
        with lock:
            if len(inside) == 2:
                return PASSING["429"]
            inside.add(id(request))
        Event().wait(0.03)
        with lock:
            inside.remove(id(request))
        return right(request)

    server.answer = limited
    assert command(getattr(server, kind)(max_retries=1000)) == 1
    # With no waits and eight at a time, hundreds would be turned away.
    assert 40 < len(server.requests) < 100


def test_the_pace_halves_once_for_each_overload_and_climbs_back():
    async def scenario():
        pace, inside, most = Pace(8), 0, []

        async def request(fault):
            nonlocal inside
            async with pace.turn():
                inside += 1
                most[-1] = max(most[-1], inside)
                await asyncio.sleep(0)
                inside -= 1
                if fault:
                    raise fault

        async def wave(count, fault=None):
            most.append(0)
            await asyncio.gather(*(request(fault) for _ in range(count)), return_exceptions=True)

        await wave(8, PassingFaultError("500"))
        await wave(8, PassingFaultError("429", is_busy=True))
        await wave(8)
        await wave(4, PassingFaultError("time-out", is_late=True))
        await wave(6)
        await wave(200)
        return most

    assert asyncio.run(scenario()) == [8, 8, 4, 4, 2, 8]
