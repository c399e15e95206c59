"""Every kind of loss is counted by item, marked and kept off cards alike. An answer is no loss."""

import json
from collections import Counter

import pytest
from sqlitedict import SqliteDict

from medtasks import MedtasksError
from medtasks.base.error_texts import is_error_text
from tests.support import services
from tests.support.harness import record, replies, run
from tests.support.saved_runs import edited_copy, results_of, saved_run
from tests.support.server import Raw, chat_response
from tests.support.services import TASK, at_first, but_for, case, error, questions, right
from tests.support.shared import jmedbench_root

REPORTS, ENTITIES = "asclepius_report", "jmedbench_nrner"
ERROR = "Error: the model is overloaded. Please try again later."
UNLISTED_ERROR = "Der Dienst steht derzeit leider nicht bereit."
NORMAL = "Both lungs are clear. The heart is normal."


@pytest.fixture
def concurrency():
    return 4


@pytest.fixture(scope="module")
def fifty(tmp_path_factory):
    return questions(tmp_path_factory.mktemp("fifty"), 50)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return services.reports(tmp_path_factory.mktemp("reports"), 12)


@pytest.fixture
def passages(tmp_path):
    rows = [
        {"text": f"Case {n}. 頭痛あり。", "labels": ["頭痛"] * (n % 2), "entity_type": "疾患"}
        for n in range(12)
    ]
    jmedbench_root(tmp_path / "ner", "nrner", rows)
    return tmp_path / "ner"


def alias(results, task=TASK):
    return results["results"][task].get("alias", "")


def asked(server):
    return Counter(map(case, server.requests))


def named(model, answer=right):
    return lambda request: chat_response(content=answer(request)) | {"model": model}


@pytest.mark.parametrize(
    ("fault", "key", "label", "cause"),
    [
        (services.PASSING["500"], "failed", "requests failed", "failed at every attempt"),
        ("", "empty", "empty responses", "to empty responses"),
        (ERROR, "error_texts", "error text", "to a server's error"),
        (chat_response("model_length", content="It"), "cut_off_items", "cut off", "token cap"),
        (chat_response("eaten", content="b"), "unknown_finish", "unknown finish reason", "(eaten)"),
        (chat_response(content="b") | {"model": "v2"}, "other_model", "model changed", "(v1, v2)"),
    ],
    ids=lambda value: value if str(value).isidentifier() else "",
)
def test_one_in_fifty_is_counted_and_two_are_marked_and_refused(
    fifty, medtasks, tmp_path, waits, caplog, fault, key, label, cause
):
    for lost in (1, 2):
        answer = but_for(range(7, 7 + lost), fault, named("v1"))
        saved = saved_run(tmp_path / str(lost), TASK, answer, data=fifty)
        results = results_of(saved)
        assert record(results, TASK)[key] == len(record(results, TASK)["lost_items"]) == lost
        status, _, errors = medtasks("card", saved, "--readme", tmp_path / "README.md")
        assert (label in alias(results), status) == ((True, 2) if lost == 2 else (False, 0))
    assert "lost 2 of 50 items" in errors
    assert cause in errors
    assert medtasks("card", saved, "--readme", tmp_path / "README.md", "--force")[0] == 0
    assert label in (tmp_path / "README.md").read_text()


def test_prompts_cut_from_the_left_are_refused_too(fifty, medtasks, tmp_path):
    saved = saved_run(tmp_path / "new", TASK, right, data=fifty)
    cut = edited_copy(saved, tmp_path / "cut", lambda doc: record(doc, TASK).update(prompts_cut=2))
    assert "prompts cut" in medtasks("summary", cut)[1]
    errors = medtasks("card", cut, "--readme", tmp_path / "README.md")[2]
    assert "lost 2 of 50 items to prompts that were cut" in errors


def test_a_released_run_gets_the_counts_that_it_lacks(fifty, medtasks, tmp_path):
    def as_released(document):
        for key in ("empty", "failed", "error_texts", "other_model", "cut_off_items", "lost_items"):
            del record(document, TASK)[key]

    old = edited_copy(
        saved_run(tmp_path / "new", TASK, "", data=fifty), tmp_path / "old", as_released
    )
    errors = medtasks("card", old, "--readme", tmp_path / "README.md")[2]
    assert "lost 50 of 50 items to empty responses" in errors


def test_an_item_with_many_requests_is_one_loss(ask, server):
    server.answer = but_for({0, 1, 2, 3, 4, 5}, services.BAD_IMAGE, but_for({6}, ""))
    said = record(ask(f"{TASK}_rotated", limit=8), f"{TASK}_rotated")
    assert (said["rejected"], said["empty"], said["items_scored"]) == (6, 1, 8)


@pytest.mark.parametrize("fault", ["", " \n", chat_response(content=None), ERROR])
def test_an_empty_response_or_an_errors_text_is_asked_again(ask, server, fault):
    server.answer = at_first(fault, times=2)
    results = ask(limit=5)
    assert (results["results"][TASK]["acc,none"], len(server.requests)) == (1, 15)


@pytest.mark.parametrize("fault", ["", ERROR])
def test_a_fault_as_every_response_is_marked_and_never_cached(ask, server, tmp_path, fault):
    server.answer = lambda request: fault
    assert len(record(ask(use_cache=str(tmp_path / "cache")), TASK)["lost_items"]) == 40
    assert len(server.requests) < 3 * 40  # it gives up asking again
    with SqliteDict(str(tmp_path / "cache_rank0.db")) as cache:
        assert len(cache) == 0


def test_the_faults_that_a_released_cache_holds_are_asked_again(ask, server, tmp_path):
    ask(use_cache=str(tmp_path / "cache"), limit=6)
    stub = {"text": "The", "finish_reason": "length", "usage": {"completion_tokens": 1}}
    faults = ["", {"text": ""}, {"text": ERROR}, {"text": "d", "finish_reason": "sensitive"}, stub]
    with SqliteDict(str(tmp_path / "cache_rank0.db"), autocommit=True) as cache:
        cache.update(zip(list(cache), faults, strict=False))
    results = ask(use_cache=str(tmp_path / "cache"), limit=6)
    assert (results["results"][TASK]["acc,none"], len(server.requests)) == (1, 6 + 5)


@pytest.mark.parametrize(
    ("task", "text", "is_lost"),
    [
        (TASK, "A", False),
        (TASK, "No", False),
        (TASK, "Given these findings, the best answer must be (a).", False),
        (TASK, "I'm sorry, but I cannot provide medical advice.", False),
        (TASK, UNLISTED_ERROR, True),
        (REPORTS, NORMAL, False),
        (REPORTS, UNLISTED_ERROR, True),
        (REPORTS, ERROR, True),
        (ENTITIES, "なし", False),
        (ENTITIES, "[]", False),
        (ENTITIES, ERROR, True),
        (ENTITIES, "", True),
    ],
)
def test_one_text_for_every_item(ask, server, forty, reports, passages, task, text, is_lost):
    server.answer = lambda request: text
    data = {TASK: forty, REPORTS: reports, ENTITIES: passages}[task]
    assert len(record(ask(task, data=data, limit=12), task).get("lost_items", ())) == 12 * is_lost


def test_an_empty_entity_list_is_an_answer(ask, server, passages):
    server.answer = lambda request: "頭痛" * (case(request) % 2)
    results = ask(ENTITIES, data=passages)
    assert (results["results"][ENTITIES]["f1,none"], record(results, ENTITIES)["empty"]) == (1, 0)


@pytest.mark.parametrize(
    "text",
    [
        "Refractive error",
        "An inborn error of metabolism.",
        "The rate-limiting enzyme.",
        "The patient is volume overloaded, with upstream dilatation.",
        "Errors in dosing are common.",
    ],
)
def test_medicines_own_words_are_no_error(text):
    assert not is_error_text(text)


def test_finish_reasons_are_cut_off_retried_or_filtered(ask, server):
    reasons = ["model_length", "repetition", "sensitive", "guardrail_intervened", "refusal"]
    flaky = at_first(chat_response("network_error", content="d"))
    server.answer = lambda request: (
        chat_response(reasons[case(request)], content="It") if case(request) < 5 else flaky(request)
    )
    results = ask(limit=6)
    said = record(results, TASK)
    assert (said["cut_off"], said["rejected_items"]) == (2, dict.fromkeys("234", "filtered"))
    assert (results["results"][TASK]["acc,none"], said["unknown_finish"]) == (1 / 6, 0)


@pytest.mark.parametrize(
    "fault",
    [
        error(403, "Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_BIO"),
        Raw(403, b"<html>Request blocked</html>"),
    ],
)
def test_a_403_to_one_prompt_is_its_filter(ask, server, fault):
    server.answer = but_for({3}, fault)
    assert record(ask(limit=5), TASK)["rejected_items"] == {"3": "filtered"}


def test_a_403_to_all_is_the_key(ask, server):
    server.answer = lambda request: error(403, "Key 0f3a***-key is blocked")
    with pytest.raises(MedtasksError, match="status 403: the key is missing"):
        ask()


@pytest.mark.parametrize("greets", [True, False])
def test_an_outage_stops_the_run_and_loses_no_item(launch, server, tmp_path, greets):
    down = {*range(10, 40), *([] if greets else [None])}
    server.answer = but_for(down, services.PASSING["500"])
    assert launch()[0] == 2
    server.answer, server.requests = right, []
    assert launch()[0] == 0
    assert set(asked(server)) == set(range(10, 40))


def test_failures_that_are_all_that_is_left_to_ask_do_not_stop_a_run(ask, server, tmp_path):
    server.answer = but_for(range(0, 40, 3), services.PASSING["500"])
    for _ in range(2):
        said = record(ask(use_cache=str(tmp_path / "cache"), model_args={"max_retries": 1}), TASK)
        assert (said["failed"], said["rejected"], said["usage"]["requests"]) == (14, 0, 26)


@pytest.mark.parametrize("concurrent", [1, 4])
def test_a_completions_api_goes_on_past_a_lost_prompt_too(server, forty, monkeypatch, concurrent):
    monkeypatch.setattr("lm_eval.models.api_models.wait_exponential", lambda **_: lambda _: 0)
    server.answer = but_for({1}, services.PASSING["500"], but_for({2}, services.TOO_LONG))
    task = f"{TASK}_blind"
    results = run(task, data=forty, limit=5, **server.completions(num_concurrent=concurrent))
    assert record(results, task)["lost_items"] == {"1": "failed", "2": "rejected"}
    assert (results["results"][task]["acc,none"], asked(server)[1]) == (3 / 5, 3)


def test_a_resume_on_another_served_model_is_marked_across_tasks(launch, server, tmp_path):
    def first(request):
        return named("v1")(request) if request.images else services.NO_CREDIT

    tasks = f"{TASK},{TASK}_blind"
    server.answer = first
    launch("--limit", "3", tasks=tasks, num_concurrent=1)
    server.answer = named("v2")
    assert launch("--limit", "3", tasks=tasks)[0] == 0
    assert "model changed" in json.dumps(results_of(tmp_path / "out")["results"])


@pytest.mark.parametrize("ending", ["length", "stop"])
def test_hidden_reasoning_is_no_answer_to_the_authors_metrics(ask, server, reports, ending):
    server.answer = lambda request: chat_response(ending, content=None, reasoning=NORMAL)
    results = ask(REPORTS, data=reports, limit=2)
    assert results["results"][REPORTS]["rougeL_authors,none"] == 0
    assert set(replies(results, REPORTS).values()) == {""}
    assert ("cut off" if ending == "length" else "empty responses") in alias(results, REPORTS)


def test_nor_is_the_reasoning_that_a_released_cache_holds_as_text(ask, server, reports, tmp_path):
    options = {"data": reports, "limit": 1, "use_cache": str(tmp_path / "cache")}
    options["metadata"] = {"reasoning_tokens": 0}
    ask(REPORTS, **options)
    with SqliteDict(str(tmp_path / "cache_rank0.db"), autocommit=True) as cache:
        stored = {"text": f"<think>{NORMAL}", "reasoning": NORMAL, "finish_reason": "length"}
        cache.update(dict.fromkeys(list(cache), stored))
    assert ask(REPORTS, **options)["results"][REPORTS]["rougeL_authors,none"] == 0
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        (services.GEMINI_LIMIT, 40),
        (error(429, "Slow down", {"Retry-After": "7.5"}), 7.5),
        (error(429, "Slow down", {"retry-after-ms": "6500", "Retry-After": "7"}), 6.5),
    ],
)
def test_the_wait_is_read_wherever_it_stands(ask, server, waits, fault, seconds):
    server.answer = at_first(fault)
    ask(limit=1)
    assert waits == [seconds]


@pytest.mark.parametrize(
    "flags",
    [("--num_fewshot", "0"), ("--metadata", '{"subset": 40}'), ("--data-dir", "copy")],
    ids=lambda flags: flags[0],
)
def test_another_command_reuses_what_was_paid_for(launch, server, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    questions(tmp_path / "copy")
    server.answer = but_for({30}, services.NO_CREDIT)
    launch(num_concurrent=1)
    server.answer, server.requests = right, []
    status, _, errors = launch(*flags)
    assert (status, len(server.requests), "with the 30 answer(s)" in errors) == (0, 10, True)
    assert not (tmp_path / "out" / ".unfinished").exists()


def test_a_run_that_is_marked_for_failures_is_completed_by_the_next(launch, server, tmp_path):
    server.answer = but_for({3}, services.PASSING["500"])
    assert launch("--limit", "5")[0] == 0
    server.answer, server.requests = right, []
    assert (launch("--limit", "5")[0], asked(server)) == (0, {3: 1})
    assert not (tmp_path / "out" / ".unfinished").exists()


def test_plain_lm_eval_keeps_what_it_paid_for(ask, launch, server, tmp_path, caplog):
    server.answer = but_for({30}, services.NO_CREDIT)
    with pytest.raises(MedtasksError, match="no credit"):
        ask(output=tmp_path / "out", model_args={"num_concurrent": 1})
    assert "`medtasks run`, with the same flags, resumes" in caplog.text
    server.answer, server.requests = right, []
    assert (launch()[0], len(server.requests)) == (0, 10)
    ask(output=tmp_path / "out", limit=2)
    assert not (tmp_path / "out" / ".unfinished").exists()


def test_a_released_runs_stub_of_a_report_is_cut_off(reports, medtasks, tmp_path):
    """Gemini's thoughts were in none of the counts that it saved."""
    stub = chat_response("length", content="The heart") | {"usage": {"completion_tokens": 2}}
    new = saved_run(tmp_path / "new", REPORTS, lambda request: stub, data=reports)

    def as_released(document):
        record(document, REPORTS).update(cut_off=0, at_cap=12)
        for key in ("empty", "cut_off_items", "lost_items"):
            del record(document, REPORTS)[key]

    old = edited_copy(new, tmp_path / "old", as_released)
    (samples,) = old.rglob("samples_*")
    samples.write_text(samples.read_text().replace('"lowered_cap": 2', '"lowered_cap": null'))
    assert "cut off" in medtasks("summary", old)[1]


def test_a_kept_answer_serves_each_command_once(launch, server):
    """Or an abandoned run would answer for every later checkpoint of that name."""

    def requests_of(*flags, answer=right):
        server.answer, server.requests = answer, []
        launch(*flags, num_concurrent=1)
        return len(server.requests)

    assert requests_of(answer=but_for({39}, services.NO_CREDIT)) == 40
    subset = ("--metadata", '{"subset": 5}', "--limit", "4")
    assert [requests_of(*subset), requests_of(*subset)] == [0, 4]
    assert requests_of("--limit", "3", "--fresh") == 3
    assert requests_of() == 1
