import threading
import time
from collections import Counter

import pytest

from medtasks import MedtasksError
from medtasks.judge.client import Judge
from medtasks.judge.endpoint import Endpoint
from tests.support.server import Server, chat_response
from tests.support.services import openai_reasoning


def ask(*questions):
    prompts = [[{"role": "user", "content": question}] for question in questions]
    return Judge(Endpoint.from_environment()).verdicts(prompts, str.isdigit)


def in_turn(*answers):
    """Gives each answer once, then the last for good."""
    remaining = list(answers)
    return lambda request: remaining.pop(0) if len(remaining) > 1 else remaining[0]


def test_it_waits_as_long_as_a_429_says(judge):
    times = []
    answer = in_turn((429, {"Retry-After": "1"}), "1")
    judge.grade = lambda request: times.append(time.monotonic()) or answer(request)
    assert ask("q") == ["1"]
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("fault", [(500, {}), (503, {}), "", chat_response(content=None), "Hmm."])
def test_it_survives_a_passing_fault(judge, waits, fault):
    judge.grade = in_turn(fault, fault, "1")
    assert ask("q") == ["1"]


def test_it_survives_a_time_out(judge, waits, monkeypatch):
    monkeypatch.setenv("MEDTASKS_JUDGE_TIMEOUT", "0.3")
    retried = threading.Event()

    def hang_until_retried(request):
        if len(judge.requests) == 1:
            retried.wait(10)
            return "0"
        retried.set()
        return "1"

    judge.grade = hang_until_retried
    assert ask("q") == ["1"]


def test_it_asks_concurrently_once_for_each_prompt_and_keeps_the_order(judge):
    together = threading.Barrier(4, timeout=10)
    judge.grade = lambda request: (together.wait(), request.text)[1]
    assert ask(*"12341234") == list("12341234")
    assert len(judge.requests) == 4
    assert {request.authorization for request in judge.requests} == {"Bearer sk-judge-secret"}


def test_verdicts_are_cached_by_judge_and_prompt_even_unreadable_ones(judge, monkeypatch, tmp_path):
    judge.grade = lambda request: request.text
    for _ in range(2):
        assert ask("1", "junk") == ["1", "junk"]
        assert Counter(request.text for request in judge.requests) == {"1": 1, "junk": 3}
    monkeypatch.setenv("MEDTASKS_JUDGE_MODEL", "another")
    ask("1")
    assert len(judge.requests) == 5

    for path in (tmp_path / "verdicts").rglob("*.json"):
        path.write_text('{"verd')
    assert ask("1") == ["1"]


def test_one_rejected_prompt_is_a_failure_of_that_item_alone(judge):
    judge.grade = lambda request: (400, {}) if request.text == "filtered" else "1"
    assert ask("filtered", "fine") == ["", "1"]


def test_a_judge_that_takes_no_temperature(judge):
    judge.answer = openai_reasoning(lambda request: "1")
    assert ask("a", "b") == ["1", "1"]


@pytest.mark.parametrize("fault", [(500, {}), (401, {}), (404, {}), {"error": "sk-judge-secret"}])
def test_a_judge_that_stays_down_is_an_error_without_the_key(
    judge, waits, monkeypatch, caplog, fault
):
    monkeypatch.setenv("MEDTASKS_JUDGE_RETRIES", "1")
    judge.answer = lambda request: fault
    with pytest.raises(MedtasksError, match=r"The judge the-judge at .* does not work") as error:
        ask("q")
    assert "secret" not in str(error.value) + caplog.text


def test_a_redirect_is_not_followed(judge):
    with Server() as elsewhere:
        judge.grade = lambda _: (307, {"Location": elsewhere.chat()["model_args"]["base_url"]})
        with pytest.raises(MedtasksError, match="status 307"):
            ask("q")
    assert not elsewhere.requests


def test_a_later_check_costs_no_completion_but_still_sees_an_outage(judge, monkeypatch):
    monkeypatch.setenv("MEDTASKS_JUDGE_RETRIES", "0")
    for _ in range(2):
        Judge(Endpoint.from_environment()).check()
    assert len(judge.requests) == 1
    judge.__exit__()
    with pytest.raises(MedtasksError, match="the connection failed"):
        Judge(Endpoint.from_environment()).check()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("URL", "", "This needs a judge. Set MEDTASKS_JUDGE_MODEL"),
        ("URL", "localhost:8000", "MEDTASKS_JUDGE_URL: it should look like"),
        ("URL", "http://me:secret@127.0.0.1/v1", "any key in MEDTASKS_JUDGE_KEY"),
        ("CONCURRENCY", "0", "MEDTASKS_JUDGE_CONCURRENCY: Input should be greater"),
    ],
)
def test_bad_settings(judge, monkeypatch, name, value, message):
    monkeypatch.setenv(f"MEDTASKS_JUDGE_{name}", value)
    with pytest.raises(MedtasksError, match=message) as error:
        Endpoint.from_environment()
    assert "secret" not in str(error.value)
