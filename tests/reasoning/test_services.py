"""Services that hide a model's thinking, or object to the cap that it needs."""

import aiohttp
import pytest

from medtasks import MedtasksError
from tests.support import services
from tests.support.harness import record, run
from tests.support.reasoners import PROMPT_TOKENS, cap_of, reasoner
from tests.support.server import chat_response
from tests.support.services import TASK, error, right

REPORTS = "asclepius_report"
REPORT = "The heart is enlarged in both views. Both lungs are clear. No fluid is seen."


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    return services.questions(tmp_path_factory.mktemp("four"), 4)


def accuracy(results):
    return results["results"][TASK]["acc,none"]


def leaving_a_stub(shows):
    """Its thoughts leave three words of the task's cap, whatever that is."""
    first = []

    def thought(request):
        first.append(cap_of(request))
        return first[0] - 3

    return reasoner(lambda request: REPORT, thought, shows=shows)


@pytest.mark.parametrize("service", ["gemini", "claude"])
def test_hidden_thinking_gets_the_allowance_and_is_in_the_usage(server, service):
    server.answer = leaving_a_stub(service)
    results = run(REPORTS, **server.chat())
    said, thought = record(results, REPORTS), cap_of(server.requests[0]) - 3
    assert [each["filtered_resps"] for each in results["samples"][REPORTS]] == [[REPORT]] * 2
    assert (said["thinking"], said["cut_off"], said["at_cap"]) == (True, 0, 0)
    assert said["usage"]["completion_tokens"] == 2 * (thought + len(REPORT.split()))


@pytest.mark.parametrize("service", ["gemini", "claude"])
def test_without_the_allowance_a_stub_of_a_report_is_cut_off(server, service):
    server.answer = leaving_a_stub(service)
    results = run(REPORTS, metadata={"reasoning_tokens": 0}, **server.chat())
    assert "cut off" in results["results"][REPORTS]["alias"]


@pytest.mark.parametrize(("text", "each"), [("cardiomegaly ", 4), ("心拡大。", 6), ("12.5 ", 5)])
def test_a_long_report_is_not_taken_for_thinking(server, text, each):
    def rambling(request):
        usage = {"completion_tokens": cap_of(request)}
        return chat_response("length", content=text * (cap_of(request) // each)) | {"usage": usage}

    server.answer = rambling
    said = record(run(REPORTS, **server.chat()), REPORTS)
    assert (said["thinking"], said["at_cap"], len(server.requests)) == (False, 2, 2)


def test_gpt_5s_400_raises_the_cap(server, four):
    server.answer = lambda r: services.NOTHING_FITTED if cap_of(r) < 1500 else right(r)
    results = run(TASK, data=four, **server.chat())
    assert (accuracy(results), record(results, TASK).get("changed_fields")) == (1, None)


@pytest.mark.parametrize("service", services.OVER_THE_LIMIT)
def test_a_cap_over_the_accounts_limit_is_lowered(server, four, waits, service):
    thinks, refusal = reasoner(right), services.OVER_THE_LIMIT[service]

    def limited(request):
        wanted = PROMPT_TOKENS + cap_of(request)
        return refusal(8000, wanted) if wanted > 8000 else thinks(request)

    server.answer = limited
    results = run(TASK, data=four, **server.chat())
    assert (accuracy(results), waits) == (1, [])
    assert record(results, TASK)["caps"]["lowered_to"] == 8000 - PROMPT_TOKENS


def test_credit_that_affords_no_answer_stops_the_run(server):
    server.answer = lambda request: services.OVER_THE_LIMIT["openrouter"](70, 316)
    with pytest.raises(MedtasksError, match="too little credit"):
        run(TASK, **server.chat())


def test_an_ordinary_limit_on_tokens_is_waited_out(server, four, waits):
    words = "Rate limit reached on tokens per min (TPM): Limit 8000, Used 7900, Requested 316."
    server.answer = services.at_first(error(429, words))
    assert accuracy(run(TASK, data=four, **server.chat(max_retries=2))) == 1
    assert set(map(cap_of, server.requests)) == {256}


def test_a_cap_that_the_server_lowers_in_silence_is_named_and_not_cached(server, tmp_path, caplog):
    cut = chat_response("length", content="The heart is") | {"usage": {"completion_tokens": 3}}
    server.answer = lambda request: cut
    for _ in range(2):
        results = run(REPORTS, use_cache=str(tmp_path / "cache"), **server.chat())
    assert (record(results, REPORTS)["cut_off"], len(server.requests)) == (2, 4)
    assert "window, or the service's limit, left 3 tokens" in caplog.text


@pytest.mark.parametrize(("given", "seconds"), [({}, [325, 1964]), ({"timeout": 300}, [300, 300])])
def test_the_time_out_grows_with_the_cap_unless_it_is_given(server, monkeypatch, given, seconds):
    stock, used = aiohttp.ClientTimeout, []
    monkeypatch.setattr(aiohttp, "ClientTimeout", lambda total: used.append(total) or stock(total))
    server.answer = reasoner(lambda request: "b")
    run(TASK, limit=1, **server.chat(**given))
    assert used == seconds
