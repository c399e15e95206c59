"""`--use_cache` after a kill, and with another model."""

import shutil
import subprocess
import sys
import threading
from itertools import count

import pytest
import torch
from lm_eval.models.huggingface import HFLM

from medtasks import MedtasksError
from medtasks.harness.bridge.keeping.journal import Journal
from tests.support.harness import SAMPLE, local_gsm8k, record, replies, run
from tests.support.saved_runs import results_of
from tests.support.shared import REPOSITORY
from tests.support.tiny_models import chat_template

TASKS = "asclepius,jmedbench_nrner,mediconfusion,medsyn_en,clinicbench"


def by_question(request):
    return "ABCD"[len(request.text) % 4]


def test_a_killed_run_asks_only_for_what_is_missing(server, tmp_path):
    server.answer = by_question
    whole = run(TASKS, **server.chat())
    total, server.requests = len(server.requests), []
    options = {"use_cache": str(tmp_path / "cache"), **server.chat(num_concurrent=2)}
    numbers, stalled, killed = count(1), threading.Event(), threading.Event()

    def until_the_twentieth(request):
        if next(numbers) > 20:
            stalled.set()
            killed.wait()
        return by_question(request)

    server.answer = until_the_twentieth
    program = f"from tests.support.harness import run; run({TASKS!r}, **{options!r})"
    with subprocess.Popen([sys.executable, "-c", program], cwd=REPOSITORY) as process:
        assert stalled.wait(120)
        killed.wait(1)  # the harness writes its cache from a thread
        process.kill()
    killed.set()

    server.answer, server.requests = by_question, []
    assert repr(run(TASKS, **options)["results"]) == repr(whole["results"])  # NaN is among them
    assert len(server.requests) == total - 20


@pytest.mark.parametrize("task", ["mediconfusion_ps_blind", "jmedbench_nrner"])
@pytest.mark.parametrize("reuse", [False, True])
def test_a_local_model_resumes_with_the_same_answers(llama, tmp_path, task, reuse):
    model = HFLM(str(llama), device="cpu")
    model.tokenizer.chat_template = chat_template(last="<think>")
    options = {
        "model": model,
        "apply_chat_template": True,
        "gen_kwargs": {"max_gen_toks": 3},
        "metadata": {"reuse_prefixes": reuse},
    }
    calls, stop_at = [], [None]

    def count_and_stop(*_):
        calls.append(1)
        if len(calls) == stop_at[0]:
            raise KeyboardInterrupt

    model.model.register_forward_hook(count_and_stop)
    whole = run(task, **options)["samples"][task]
    stop_at[0], calls[:] = len(calls), []
    with pytest.raises(KeyboardInterrupt):
        run(task, use_cache=str(tmp_path / "cache"), **options)
    needed, stop_at[0], calls[:] = stop_at[0], None, []
    resumed = run(task, use_cache=str(tmp_path / "cache"), **options)["samples"][task]
    assert 0 < len(calls) <= needed / 2
    for before, after in zip(whole, resumed, strict=True):
        assert after["filtered_resps"] == [
            each if isinstance(each, str) else pytest.approx(each, abs=1e-4)
            for each in before["filtered_resps"]
        ]


def test_another_api_model_is_asked_afresh_but_other_tasks_keep_their_keys(server, tmp_path):
    server.answer = lambda request: request.body["model"]
    options = {"use_cache": str(tmp_path / "cache"), "include": [local_gsm8k(tmp_path)]}
    for name, new_requests in (("first", 6 + 2), ("second", 6), ("first", 0)):
        server.requests.clear()
        chat = server.chat()
        chat["model_args"]["model"] = name
        results = run("mediconfusion,sums", **options, **chat)
        assert set(replies(results, "mediconfusion_mc").values()) == {name}
        assert len(server.requests) == new_requests


def test_a_checkpoint_that_was_trained_in_place_is_another_model(llama, tmp_path):
    folder, task = shutil.copytree(llama, tmp_path / "checkpoint"), "mediconfusion_gd_blind"
    model = HFLM(str(folder), device="cpu")

    def answers():
        results = run(task, model=model, use_cache=str(tmp_path / "cache"))
        return results["samples"][task][0]["filtered_resps"]

    before = answers()
    with torch.no_grad():
        model.model.lm_head.weight[40] += 1
    assert answers() != before


@pytest.mark.parametrize(
    ("task", "flags"),
    [
        ("mediconfusion_ps", ()),
        ("asclepius_mc", ("--gen_kwargs", "max_gen_toks=2")),
        ("jmedbench_nrner", ("--gen_kwargs", "max_gen_toks=2,do_sample=true,temperature=1.0")),
    ],
)
def test_medtasks_run_resumes_a_local_model(llava, medtasks, tmp_path, monkeypatch, task, flags):
    command = (
        *("run", "--tasks", task, "--data-dir", SAMPLE, "--output_path", tmp_path, *flags),
        *("--model", "hf-multimodal", "--model_args", f"pretrained={llava},max_length=4096"),
        *("--device", "cpu", "--apply_chat_template"),
    )
    kept, stock = [], Journal.add

    def add_then_interrupt_once(journal, model, key, answer):
        stock(journal, model, key, answer)
        kept.append(key)
        if len(kept) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Journal, "add", add_then_interrupt_once)
    assert medtasks(*command)[0] == 2
    status, _, errors = medtasks(*command)
    assert (status, "Resuming an unfinished run, with the 1 answer(s)" in errors) == (0, True)
    assert kept.count(kept[0]) == 1
    assert len(kept) == record(results_of(tmp_path), task)["usage"]["requests"]


def test_a_back_end_that_reports_no_reply_until_the_end_keeps_each_too(server, tmp_path):
    address = f"http://127.0.0.1:{server.server_port}"
    options = {"model": "gguf", "model_args": {"base_url": address}}
    answers = iter(["頭痛", {"choices": []}, "発熱"])
    server.answer = lambda request: next(answers)
    with pytest.raises(MedtasksError, match="GGUFLM gave no response"):
        run("jmedbench_nrner", use_cache=str(tmp_path / "cache"), **options)
    results = run("jmedbench_nrner", use_cache=str(tmp_path / "cache"), **options)
    assert list(replies(results, "jmedbench_nrner").values()) == ["頭痛", "発熱"]
