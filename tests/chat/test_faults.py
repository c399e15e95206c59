"""Forty questions, answered rightly but for one kind of fault."""

import asyncio
import gc
import logging
import random
import shutil
import threading
import traceback
from collections import Counter
from functools import partial
from itertools import count

import pytest
from anyio.from_thread import start_blocking_portal
from tqdm.asyncio import tqdm_asyncio

from medtasks import MedtasksError
from medtasks.chat.outcomes import PassingFaultError, Response, outcome_of
from medtasks.chat.retries import Retries
from tests.support import services
from tests.support.harness import local_gsm8k, record, run
from tests.support.server import Raw, Server, chat_response
from tests.support.services import TASK, at_first, but_for, case, error, right

KEY = "0f3a9c-model-key"


def score(results, metric="acc", task=TASK):
    return results["results"][task][f"{metric},none"]


def asked(server):
    return Counter(case(request) for request in server.requests)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (services.FILTERED, "filtered"),
        (chat_response("content_filter", content="The answer is b, as"), "filtered"),
        (services.TOO_LONG, "too long"),
        (
            error(400, "'max_tokens' is too large: 256. The maximum context length is 300"),
            "too long",
        ),
        (Raw(413, b"<html>413</html>"), "too long"),
        (services.BAD_IMAGE, "invalid"),
        (
            error(400, "Cannot parse: 'His temperature rose, so we stop the seed therapy'"),
            "invalid",
        ),
    ],
)
def test_one_rejected_prompt_is_wrong_named_and_counted(ask, server, caplog, fault, reason):
    server.answer = but_for({7}, fault)
    results = ask()
    assert score(results) == 39 / 40
    assert score(results, "refusal_rate") == (1 / 40 if reason == "filtered" else 0)
    assert record(results, TASK)["rejected"] == 1
    assert record(results, TASK)["rejected_items"] == {"7": reason}
    assert f"lost 1 of 40 items to prompts that the service rejected ({reason}): 7." in caplog.text
    assert "empty responses" not in caplog.text
    assert asked(server)[7] == (2 if reason == "invalid" else 1)
    assert all(request.body["temperature"] == 0 for request in server.requests)


@pytest.mark.parametrize("fault", services.PASSING)
def test_a_passing_fault_is_asked_again(ask, server, fault):
    flaky = at_first(services.PASSING[fault])
    server.answer = lambda request: flaky(request) if case(request) == 7 else right(request)
    assert score(ask(limit=10)) == 1
    assert asked(server) - Counter([None]) == Counter([*range(10), 7])


def test_it_waits_as_long_as_the_service_asks(ask, server, waits):
    limited = error(429, "Rate limit reached", {"Retry-After": "8"})
    server.answer = lambda request: limited if sum(waits) < 8 else right(request)
    assert score(ask()) == 1
    assert set(waits) == {8}


def test_losing_its_turn_to_others_under_a_rate_limit_is_no_failure(waits):
    """Without a server, which could not fix the order of the turns."""

    async def attempts_until_it_gives_up():
        retries, attempts = Retries(3, lambda fault: None), count()

        async def limited():
            if next(attempts) < 20:
                await retries.call(partial(asyncio.sleep, 0))
            outcome_of(Response(429, "{}"))

        with pytest.raises(PassingFaultError, match=r"after 3 attempt\(s\), status 429"):
            await retries.call(limited)
        return next(attempts)

    with start_blocking_portal() as portal:
        assert portal.call(attempts_until_it_gives_up) == 20 + 3


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("finish error", "its response ended with error"),
        ("finish abort", "its response ended with abort"),
        ("cut JSON", "its answer is cut short"),
        ("500", "status 500: The server had an error"),
    ],
)
def test_a_fault_that_stays_loses_its_item_and_is_not_cached(
    ask, server, tmp_path, caplog, fault, cause
):
    options = {"use_cache": str(tmp_path / "cache"), "limit": 10}
    server.answer = but_for({7}, services.PASSING[fault])
    results = ask(**options)
    assert (score(results), record(results, TASK)["lost_items"]) == (0.9, {"7": "failed"})
    assert f"It said: after 8 attempt(s), {cause}" in caplog.text

    server.answer, server.requests = right, []
    assert score(ask(**options)) == 1
    assert asked(server) == Counter([7])


def test_a_time_out_is_tried_again_and_then_named(launch, server):
    over = threading.Event()
    server.answer = lambda request: over.wait(30) and None if case(request) == 0 else right(request)
    status, printed, errors = launch("--limit", "2", timeout=1, max_retries=1)
    over.set()
    assert (status, asked(server)[0], "requests failed" in printed) == (0, 2, True)
    assert "no answer within the time-out of 1 s" in errors


@pytest.mark.parametrize(
    "shape",
    [
        lambda text: chat_response(content=[{"type": "text", "text": t} for t in ("(", text, ")")]),
        lambda text: {"choices": [{"message": {"content": text}}], "usage": "none"},
    ],
    ids=["parts", "no index"],
)
def test_every_shape_of_a_reply_is_read(ask, server, shape):
    server.answer = lambda request: shape(right(request))
    assert score(ask()) == 1


@pytest.mark.parametrize(
    ("service", "changed"),
    [
        (
            services.openai_reasoning,
            {"max_tokens": "max_completion_tokens", "temperature": None, "stop": None},
        ),
        (services.claude, {"temperature": None, "stop": None}),
        (services.gemini, {"seed": None}),
        (services.mistral, {"seed": "random_seed"}),
    ],
)
def test_a_refused_field_is_renamed_or_dropped(ask, server, caplog, service, changed):
    server.answer = service(lambda request: f"{right(request)}\n\nNo, the answer is (d).")
    results = ask(gen_kwargs={"until": ["\n\n"]})
    assert score(results) == 1
    assert record(results, TASK)["changed_fields"] == changed
    cap = 256 + 16_384 * (service is services.mistral)  # its replies hold reasoning
    wanted = {"max_tokens": cap, "temperature": 0, "stop": ["\n\n"], "seed": 1234}
    last = server.requests[-1]
    assert len(last.images) == 1
    assert {n: value for n, value in last.body.items() if n not in ("messages", "model")} == {
        changed.get(name, name): value for name, value in wanted.items() if changed.get(name, name)
    }
    assert caplog.text.count("The model loopback at") == len(changed)


def test_openais_name_for_the_cap_gives_way_too(ask, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.answer = services.mistral(right)
    assert score(ask(model="openai-chat-completions")) == 1
    assert server.requests[-1].body["max_tokens"] == 256 + 16_384


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (services.NO_CREDIT, "no credit left"),
        (services.NO_QUOTA, "no credit left"),
        (error(400, "You have reached your specified API usage limits."), "even a greeting"),
        (
            error(400, "max_tokens is too large: 256.", param="max_tokens"),
            "max_tokens is too large",
        ),
        (error(401, "Incorrect API key provided: 0f3a***-key"), "status 401: the key is missing"),
        (error(429, "Daily limit", {"Retry-After": "7200"}), "a wait of 7,200 s"),
    ],
)
def test_a_refused_service_stops_the_run_at_once(ask, server, waits, concurrency, fault, cause):
    numbers = count()
    server.answer = lambda request: right(request) if next(numbers) < 11 else fault
    with pytest.raises(MedtasksError, match=f"{cause}.*`medtasks run`, or --use_cache") as stopped:
        ask()
    assert not waits
    assert len(server.requests) <= 11 + 2 * concurrency
    assert "0f3a" not in str(stopped.value)


@pytest.mark.parametrize(
    ("fault", "limit", "most"),
    [
        (services.BAD_IMAGE, 40, 2 * (20 + 8)),
        (services.FILTERED, 40, 40),
        (services.TOO_LONG, 2, 2),
    ],
)
def test_a_service_that_rejects_every_prompt_gives_no_score(ask, server, fault, limit, most):
    server.answer = lambda request: fault if request.images else "OK"
    with pytest.raises(MedtasksError, match=r"rejected every prompt .*\(status 400: "):
        ask(limit=limit)
    assert sum(bool(request.images) for request in server.requests) <= most


def test_rejections_that_are_all_that_is_left_to_ask_do_not_stop_a_run(ask, server, tmp_path):
    server.answer = but_for(set(range(10, 40)), services.BAD_IMAGE)
    for _ in range(2):
        assert score(ask(use_cache=str(tmp_path / "cache"))) == 10 / 40
    assert (asked(server)[0], asked(server)[39]) == (1, 2 * 2)


def test_one_request_in_ten_failing_gives_the_clean_runs_scores(ask, server, forty, data):
    tasks = f"{TASK},{TASK}_rotated,jmedbench_ner,mediconfusion,medsyn_en,clinicbench"
    shutil.rmtree(data / "asclepius")
    shutil.copytree(forty / "asclepius", data / "asclepius")
    server.answer = answer = lambda request: "ABCD"[len(request.text) % 4]
    clean = ask(tasks, data=data)
    faults = [name for name in services.PASSING if name != "400 once"]  # twice is a rejection
    met, tries, lock = [], Counter(), threading.Lock()

    def failing(request):
        with lock:
            tries[body := str(request.body)] += 1
            if random.Random(f"14 {tries[body]} {body}").random() >= 0.1:
                return answer(request)
            met.append(faults[len(met) % len(faults)])
            return services.PASSING[met[-1]]

    server.answer = failing
    faulty = ask(tasks, data=data)
    assert set(met) == set(faults)
    assert repr(faulty["results"]) == repr(clean["results"])  # NaN is among them
    assert repr(faulty["samples"]) == repr(clean["samples"])


@pytest.mark.parametrize("recovers", [True, False])
@pytest.mark.parametrize("way", ["chat", "header", "query", "completions", "other task"])
def test_no_key_is_logged_raised_or_saved(
    server, waits, concurrency, tmp_path, monkeypatch, caplog, way, recovers
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("lm_eval.models.api_models.wait_exponential", lambda **_: lambda _: 0)
    make = server.completions if way == "completions" else server.chat
    options = make(num_concurrent=concurrency, max_retries=2)
    if way == "header":
        options["model_args"]["header"] = {"X-Gateway-Pass": KEY}
    if way == "query":
        options["model_args"]["base_url"] += f"?key={KEY}"
    tasks = "sums,jmedbench_nrner" if way == "other task" else "jmedbench_nrner"
    echo = error(500, f"No upstream for {KEY}")
    server.answer = at_first(echo, lambda request: "#### 2", times=1 if recovers else 99)
    caplog.set_level(logging.WARNING)
    failure = ""
    try:
        run(tasks, include=[local_gsm8k(tmp_path)], output=tmp_path / "out", **options)
    except MedtasksError as stopped:
        failure = "".join(traceback.format_exception(stopped))
    gc.collect()  # asyncio logs an abandoned request's error when it is collected
    saved = [path.read_text(encoding="utf-8") for path in tmp_path.glob("out/*/*")]
    assert ("status 500" in failure, bool(saved)) == (not recovers, recovers)
    assert "No upstream for (hidden)" in caplog.text
    assert KEY not in "".join([caplog.text, failure, *saved])


def test_requests_that_fail_together_show_no_key_after_the_run(server, monkeypatch, caplog):
    gather = tqdm_asyncio.gather

    async def all_at_once(*tasks, **options):
        await asyncio.wait(tasks)
        return await gather(*tasks, **options)

    monkeypatch.setattr(tqdm_asyncio, "gather", all_at_once)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.answer = lambda request: error(500, "No upstream")
    with pytest.raises(MedtasksError, match="status 500"):
        run("jmedbench_nrner", **server.completions(num_concurrent=8, max_retries=1))
    logging.getLogger("asyncio").error("Another program's error", exc_info=ValueError())
    gc.collect()
    assert "Another program's error" in caplog.text
    assert KEY not in caplog.text


def test_a_completions_api_that_aborts_is_asked_again(server, concurrency, monkeypatch):
    monkeypatch.setattr("lm_eval.models.api_models.wait_exponential", lambda **_: lambda _: 0)
    aborted = {"choices": [{"index": 0, "text": "", "finish_reason": "abort"}]}
    server.answer = at_first(aborted, lambda request: "頭痛")
    results = run("jmedbench_nrner", **server.completions(num_concurrent=concurrency))
    assert [each["filtered_resps"] for each in results["samples"]["jmedbench_nrner"]] == 2 * [
        ["頭痛"]
    ]


def test_a_redirect_is_named_and_not_followed(server):
    with Server() as elsewhere:
        target = elsewhere.chat()["model_args"]["base_url"]
        server.answer = lambda request: (307, {"Location": target})
        with pytest.raises(MedtasksError, match=f"status 307: it redirects to {target}"):
            run(TASK, **server.chat())
    assert not elsewhere.requests
