"""The judge, through the same client."""

import hashlib
import json
import re
from itertools import count

import pytest

from medtasks import MedtasksError
from tests.support import services
from tests.support.harness import record
from tests.support.server import chat_response
from tests.support.services import at_first, but_for, case, error

JUDGED = "asclepius_judged"
pytestmark = pytest.mark.usefixtures("no_exam")


@pytest.fixture(autouse=True)
def as_concurrent_as_the_model(judge, concurrency, monkeypatch):
    monkeypatch.setenv("MEDTASKS_JUDGE_CONCURRENCY", str(concurrency))


def row(results):
    return results["results"][JUDGED]


@pytest.mark.parametrize(
    "fault",
    [
        services.NO_CREDIT,
        error(400, "You have reached your specified API usage limits."),
        services.PASSING["finish error"],
    ],
)
def test_a_judge_that_gives_out_stops_the_run_and_keeps_all_that_was_paid_for(
    ask, server, judge, medtasks, tmp_path, fault
):
    numbers = count()
    judge.answer = lambda request: "1" if next(numbers) < 12 else fault  # a greeting, then 11
    with pytest.raises(MedtasksError, match=r"The judge .* responses are saved") as stopped:
        ask(JUDGED, output=tmp_path / "out")
    assert not list(tmp_path.rglob("results_*"))

    judge.answer, judge.requests = lambda request: "1", []
    saved = re.search(r"`medtasks score (.*)`", str(stopped.value))[1]
    assert row(json.loads(medtasks("score", saved, "--json")[1]))["acc,none"] == 1
    assert (len(server.requests), len(judge.graded)) == (40, 29)


@pytest.mark.parametrize(
    "grade",
    [
        lambda: at_first(services.PASSING["finish error"], lambda request: "1", times=4),
        lambda: lambda request: chat_response(content=[{"type": "text", "text": "1"}]),
    ],
    ids=["errors", "parts"],
)
def test_errors_are_asked_again_and_parts_are_read(ask, judge, grade):
    judge.grade = grade()
    results = ask(JUDGED)
    assert (row(results)["acc,none"], record(results, JUDGED)["judge_failures"]) == (1, 0)
    assert {sample["doc"]["verdict"] for sample in results["samples"][JUDGED]} == {"1"}


def test_losses_to_the_service_and_to_the_judge_are_counted_apart(ask, server, judge):
    server.answer = but_for({3}, services.FILTERED)
    judge.grade = but_for({5, 6}, services.FILTERED, lambda request: "1")
    results = ask(JUDGED)
    assert (row(results)["acc,none"], row(results)["judge_failure_rate,none"]) == (37 / 40, 2 / 40)
    assert {"rejected": 1, "judge_failures": 2}.items() <= record(results, JUDGED).items()
    assert row(results)["alias"].endswith("prompts rejected; judge failures)")
    assert 3 not in map(case, judge.graded)


def test_a_field_that_the_judge_refuses_is_recorded_also_from_its_cache(ask, judge):
    judge.answer = services.claude(lambda request: "1")
    for _ in range(2):
        results = ask(JUDGED, limit=3)
        assert row(results)["acc,none"] == 1
        assert record(results, JUDGED)["judge_changed_fields"] == {"temperature": None}
    assert len(judge.graded) == 3


def test_a_judge_that_rejects_every_prompt_gives_no_score(ask, judge):
    judge.grade = lambda request: services.FILTERED
    with pytest.raises(MedtasksError, match=r"rejects every prompt.* responses are saved"):
        ask(JUDGED, limit=3)


@pytest.mark.parametrize(
    "fault",
    ["", "Error 1: upstream error", chat_response("length", content="Hm"), services.PASSING["500"]],
)
def test_a_verdict_that_never_comes_loses_its_item_and_is_not_cached(ask, judge, fault):
    judge.grade = but_for({1}, fault, lambda request: "1")
    assert record(ask(JUDGED, limit=3), JUDGED)["judge_failures"] == 1
    judge.grade, judge.requests = lambda request: "1", []
    assert (row(ask(JUDGED, limit=3))["acc,none"], len(judge.graded)) == (1, 1)


def test_a_judge_that_fails_every_prompt_but_a_greeting_stops_early(ask, judge):
    judge.grade = lambda request: services.PASSING["500"]
    with pytest.raises(MedtasksError, match=r"fails every prompt.* responses are saved"):
        ask(JUDGED)
    assert len(set(map(case, judge.graded))) < 40


def test_a_key_that_may_not_list_models_works_every_time(ask, judge):
    judge.listing = 403
    for _ in range(2):
        assert row(ask(JUDGED, limit=1))["acc,none"] == 1
    judge.answer = lambda request: error(401, "Incorrect API key")
    with pytest.raises(MedtasksError, match="status 401"):
        ask(JUDGED, limit=1)


def test_released_verdicts_are_used_but_for_those_that_were_faults(ask, judge, tmp_path):
    ask(JUDGED, limit=4)
    url = f"http://127.0.0.1:{judge.server_port}/v1"
    by_case = {case(request): request.body["messages"] for request in judge.graded}
    first_release = [{"verdict": text} for text in ("0", "", "[{'type': 'text', 'text': '1'}]")]
    for number, stored in enumerate([*first_release, {"format": 2, "verdict": ""}]):
        identity = [url, "the-judge", {"temperature": 0}, by_case[number]]
        name = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
        path = tmp_path / "verdicts" / name[:2] / f"{name}.json"
        path.write_text(json.dumps(stored))
    judge.requests.clear()
    assert row(ask(JUDGED, limit=4))["acc,none"] == 3 / 4
    assert sorted(map(case, judge.graded)) == [1, 2, 3]
