"""A model that reasons behind an API gets the score of one that does not, with no flag."""

import json
from collections import Counter

import pytest
from huggingface_hub import ModelCard

from medtasks import MedtasksError
from tests.support.harness import record, run
from tests.support.reasoners import PROMPT_TOKENS, cap_of, reasoner
from tests.support.saved_runs import edited_copy, own_data, results_of, saved_run
from tests.support.services import TASK, case, error, questions, right

WHOLE = 256 + 16_384
NOTICE = "This model reasons before it answers"


@pytest.fixture(scope="module")
def forty(tmp_path_factory):
    return questions(tmp_path_factory.mktemp("forty"))


def accuracy(results):
    return results["results"][TASK]["acc,none"]


def caps(server):
    return Counter(map(cap_of, server.requests))


@pytest.mark.parametrize("concurrent", [1, 8])
@pytest.mark.parametrize("shows", ["tags", "field", "count", "bare word", "gemini", "claude"])
def test_only_the_first_few_are_cut_and_asked_again(server, forty, caplog, shows, concurrent):
    server.answer = reasoner(right, shows=shows)
    results = run(TASK, data=forty, **server.chat(num_concurrent=concurrent))
    assert accuracy(results) == 1
    assert caps(server) == {256: concurrent, WHOLE: 40}
    assert caplog.text.count(NOTICE) == 1
    said = record(results, TASK)
    assert (said["cut_off"], said["thinking"]) == (0, True)
    assert said["caps"] == {"max_gen_toks": 256, "reasoning_tokens": 16_384}


def test_medtasks_run_does_the_same(server, forty, medtasks, tmp_path):
    server.answer = reasoner(right)
    arguments = ",".join(f"{k}={v}" for k, v in server.chat()["model_args"].items())
    status, *_ = medtasks(
        *("run", "--tasks", TASK, "--data-dir", forty, "--output_path", tmp_path),
        *("--model", "local-chat-completions", "--model_args", arguments, "--apply_chat_template"),
    )
    assert (status, accuracy(results_of(tmp_path))) == (0, 1)


@pytest.mark.parametrize("empty_block", ["", "<think>\n\n</think>\n\n"])
def test_a_model_that_does_not_reason_is_asked_as_ever(server, forty, caplog, empty_block):
    server.answer = lambda request: empty_block + right(request)
    said = record(run(TASK, data=forty, **server.chat()), TASK)
    assert caps(server) == {256: 40}
    assert {tuple(request.body) for request in server.requests} == {
        ("messages", "model", "max_tokens", "temperature", "seed")
    }
    assert (said["thinking"], said["caps"]["reasoning_tokens"]) == (False, 0)
    assert NOTICE not in caplog.text


@pytest.mark.parametrize(
    ("options", "sent", "cut_off"),
    [
        ({"gen_kwargs": {"max_gen_toks": 1000}}, {1000: 40}, 40),
        ({"gen_kwargs": {"max_tokens": 2000}}, {2000: 40}, 0),
        ({"metadata": {"reasoning_tokens": 1000}}, {256: 1, 1256: 40}, 40),
        ({"metadata": {"reasoning_tokens": 0}}, {256: 40}, 40),
    ],
)
def test_the_users_budget_is_obeyed(server, forty, options, sent, cut_off):
    server.answer = reasoner(right)
    results = run(TASK, data=forty, **server.chat(), **options)
    assert (caps(server), record(results, TASK)["cut_off"]) == (sent, cut_off)
    assert accuracy(results) == 1 - cut_off / 40


def test_the_allowance_is_a_number(server):
    with pytest.raises(MedtasksError, match="reasoning_tokens"):
        run(TASK, metadata={"reasoning_tokens": True}, **server.chat())


def test_it_stays_within_the_servers_window(server, forty):
    server.answer = reasoner(right, window=2048)
    results = run(TASK, data=forty, **server.chat(num_concurrent=8))
    assert (accuracy(results), record(results, TASK)["rejected"]) == (1, 0)
    assert record(results, TASK)["caps"]["lowered_to"] == 2048 - PROMPT_TOKENS


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens is too large: 16640. This model supports at most 8192 completion tokens.",
        "max_tokens: 16640 > 8192, which is the maximum allowed number of output tokens",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "The request exceeds the available context size.",
        "Bad request.",
    ],
)
def test_it_stays_within_what_the_service_will_write(server, forty, words):
    thinks = reasoner(right)
    server.answer = lambda request: error(400, words) if cap_of(request) > 8192 else thinks(request)
    assert accuracy(run(TASK, data=forty, limit=4, **server.chat())) == 1


def test_scores_depend_on_neither_order_nor_cache(server, tmp_path):
    """It reasons on one task alone. Its report is longer than the report's own cap."""
    server.answer = reasoner(
        lambda request: "b" if "Which" in request.text else "word " * 3000 + "lungs are clear",
        lambda request: 1500 * ("Which" in request.text),
    )

    def scores(tasks, **options):
        results = run(tasks, **server.chat(), **options)["results"]
        return results[TASK]["acc,none"], results["asclepius_report"]["rougeL,none"]

    cache = str(tmp_path / "cache")
    first = scores(f"asclepius_report,{TASK}", use_cache=cache)
    assert first[0] == 0.5
    assert first[1] > 0
    assert scores(f"{TASK},asclepius_report") == first
    server.requests.clear()
    assert scores(f"{TASK},asclepius_report", use_cache=cache) == first
    assert scores(f"asclepius_report,{TASK}", use_cache=cache) == first
    assert not server.requests


def test_replies_that_ended_within_the_cap_are_not_paid_for_again(server, forty):
    server.answer = reasoner(right, lambda request: 1500 * (case(request) == 30))
    assert accuracy(run(TASK, data=forty, **server.chat())) == 1
    assert caps(server) == {256: 31, WHOLE: 10}  # case 30 alone is asked twice


def test_all_samples_are_drawn_again_so_that_short_reasoning_is_not_favoured(server):
    server.answer = reasoner(lambda request: "A", lambda request: 1500 * (request.body["seed"] % 2))
    task = "medsyn_en_sensitivity_sampled"
    said = record(run(task, metadata={"draws": 2}, **server.chat()), task)
    assert (caps(server)[WHOLE], said["cut_off"]) == (said["replies"], 0)


@pytest.mark.parametrize(("lost", "is_marked"), [(1, False), (2, True)])
def test_over_two_percent_cut_off_is_marked_and_kept_off_cards(medtasks, tmp_path, lost, is_marked):
    endless = reasoner(right, lambda request: 10**5 if case(request) < lost else 0)
    folder = saved_run(tmp_path / "run", TASK, endless, data=questions(tmp_path / "data", 50))
    results, readme = results_of(folder), tmp_path / "README.md"
    assert record(results, TASK)["cut_off"] == lost
    assert ("cut off" in results["results"][TASK]["alias"]) == is_marked
    assert ("cut off" in medtasks("summary", folder)[1]) == is_marked
    status, _, errors = medtasks("card", folder, "--readme", readme)
    assert (bool(status), "2 of 50 items" in errors) == (is_marked, is_marked)
    assert medtasks("card", folder, "--readme", readme, "--force")[0] == 0
    assert ("cut off" in readme.read_text()) == is_marked


def test_a_released_run_that_was_cut_off_is_kept_off_cards_too(medtasks, tmp_path):
    def as_released(document):
        for key in ("cut_off", "at_cap", "replies", "caps", "thinking", "empty", "cut_off_items"):
            del record(document, TASK)[key]

    data, cap = own_data(tmp_path / "data"), {"max_gen_toks": 256}
    folder = saved_run(tmp_path / "new", TASK, reasoner(right), data=data, gen_kwargs=cap)
    old = edited_copy(folder, tmp_path / "old", as_released)
    status, _, errors = medtasks("card", old, "--readme", tmp_path / "README.md")
    assert (bool(status), "2 of 2 items" in errors) == (True, True)
    medtasks("card", old, "--readme", tmp_path / "README.md", "--force")
    assert "thinking" in (tmp_path / "README.md").read_text()


def test_a_long_report_is_counted_apart_but_a_choice_that_never_came_is_cut_off(server):
    server.answer = reasoner(lambda request: "word " * 3000, needs=0)
    results = run(f"asclepius_report,{TASK}", **server.chat())
    report, choice = (record(results, task) for task in ("asclepius_report", TASK))
    assert (report["at_cap"], report["cut_off"], choice["cut_off"]) == (2, 0, 2)
    assert "cut off" not in results["results"]["asclepius_report"]["alias"]


@pytest.mark.parametrize(
    ("model_args", "gen_kwargs"),
    [
        ({"enable_thinking": False}, None),
        ({"chat_template_args": {"enable_thinking": False}}, None),
        ({}, {"chat_template_kwargs": {"enable_thinking": False}}),
    ],
)
def test_template_arguments_reach_the_server_and_the_record(server, model_args, gen_kwargs):
    results = run(TASK, gen_kwargs=gen_kwargs, **server.chat(**model_args))
    sent = [request.body["chat_template_kwargs"] for request in server.requests]
    assert sent == [{"enable_thinking": False}] * 2
    assert record(results, TASK)["chat_template_args"] == {"enable_thinking": False}


def test_a_server_that_thinks_though_told_not_to_is_named(server, caplog):
    server.answer = reasoner(right)
    run(TASK, **server.chat(enable_thinking=False))
    assert "reasoned although enable_thinking is false" in caplog.text


def test_a_completions_api_refuses_template_arguments(server):
    with pytest.raises(MedtasksError, match="local-chat-completions"):
        run("jmedbench_nrner", **server.completions(enable_thinking=False))
    assert not server.requests


def test_compare_and_card_tell_thinking_from_not(forty, medtasks, tmp_path):
    plain = saved_run(tmp_path / "plain", TASK, right, data=forty)
    thinking = saved_run(tmp_path / "thinking", TASK, reasoner(right), data=forty)
    compared = json.loads(medtasks("compare", plain, thinking, "--json")[1])
    assert compared["b"] == compared["a"].replace("(no thinking)", "(thinking)") != compared["a"]
    assert any("reasoning differs" in warning for warning in compared["warnings"])

    readme = tmp_path / "README.md"
    for folder in (plain, thinking):
        medtasks("card", folder, "--readme", readme, "--metric", "acc")
    configs = [each.metric_config for each in ModelCard.load(readme).data.eval_results]
    assert sorted("thinking" in config for config in configs) == [False, True]
