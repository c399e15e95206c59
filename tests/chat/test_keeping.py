"""No paid reply is lost, and none goes to another model."""

import errno
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path

import pytest
from lm_eval.api.model import hash_args
from sqlitedict import SqliteDict

from medtasks import MedtasksError
from tests.support import services
from tests.support.harness import record, replies
from tests.support.saved_runs import results_of
from tests.support.server import Server, chat_response
from tests.support.services import TASK, but_for, case, right


def accuracy(results):
    return results["results"][TASK]["acc,none"]


def saved_samples(folder):
    (path,) = folder.rglob("samples_*.jsonl")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def reasoned(request):
    return chat_response(content=right(request), reasoning=f"About {case(request)}.") | {
        "model": "loopback-2026-01",
        "usage": {
            "prompt_tokens": 100,
            "completion_tokens": 30,
            "completion_tokens_details": {"reasoning_tokens": 28},
        },
    }


def test_the_record_and_each_sample_are_the_same_from_a_cache(ask, server, tmp_path, caplog):
    server.answer = but_for({7}, services.FILTERED, reasoned)
    for folder in (tmp_path / "new", tmp_path / "cached"):
        results = ask(use_cache=str(tmp_path / "cache"), output=folder)
        assert record(results, TASK)["served_model"] == "loopback-2026-01"
        assert record(results, TASK)["usage"] == {
            "requests": 39,
            "prompt_tokens": 3900,
            "completion_tokens": 1170,
            "reasoning_tokens": 1092,
        }
        details = [sample["reply_details"][0] for sample in saved_samples(folder)]
        assert [(each["finish_reason"], each["reasoning"]) for each in details[6:8]] == [
            ("stop", "About 6."),
            ("content_filter", None),
        ]
    assert len(server.requests) == 41  # the rejected prompt gets another chance
    assert "served model" not in caplog.text


def test_a_change_of_the_served_model_is_told(ask, server, caplog):
    server.answer = lambda request: reasoned(request) | {"model": f"v{case(request) // 20}"}
    assert record(ask(), TASK)["served_model"] == "v0, v1"
    assert "lost 20 of 40 items to a change of the served model (v0, v1)" in caplog.text


def test_half_a_surrogate_pair_cuts_no_file(ask, server, tmp_path):
    server.answer = but_for({7}, chat_response(content="b \ud83d", reasoning="\ud83d"))
    ask(output=tmp_path)
    samples = saved_samples(tmp_path)
    assert (len(samples), samples[7]["filtered_resps"]) == (40, ["b \ufffd"])


@pytest.fixture
def disk_is_full(monkeypatch):
    """The harness's samples file takes ten lines."""
    lines = count()

    def opened(path, *args, **kwargs):
        file = path.open(*args, **kwargs)
        stock = file.write

        def write(line):
            if next(lines) == 10:
                stock(line[:20])
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            stock(line)

        file.write = write
        return file

    monkeypatch.setattr("lm_eval.loggers.evaluation_tracker.open", opened, raising=False)


def test_lm_eval_fails_on_a_full_disk_and_saves_the_replies_elsewhere(
    ask, disk_is_full, medtasks, tmp_path
):
    with pytest.raises(MedtasksError, match=r"samples_.* could not be saved") as stopped:
        ask(output=tmp_path / "out")
    saved = re.search(r"`medtasks score (.*)`", str(stopped.value))[1]
    assert accuracy(json.loads(medtasks("score", saved, "--json")[1])) == 1


def test_medtasks_run_fails_on_a_full_disk_and_resumes(launch, server, disk_is_full, tmp_path):
    status, _, errors = launch()
    assert (status, "could not be saved" in errors.splitlines()[-1]) == (2, True)
    assert launch()[0] == 0
    assert (len(saved_samples(tmp_path / "out")), len(server.requests)) == (40, 40)


def test_a_results_file_that_is_cut_short_is_a_failure_and_is_removed(ask, tmp_path, monkeypatch):
    stock = Path.write_text

    def write_text(path, text, **options):
        if not path.name.startswith("results_"):
            return stock(path, text, **options)
        stock(path, text[:100], **options)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_text", write_text)
    with pytest.raises(MedtasksError, match=r"results_.* could not be saved.*responses are saved"):
        ask(output=tmp_path / "out", limit=2)
    assert not list(tmp_path.rglob("results_*"))


def test_no_more_is_paid_for_once_replies_cannot_be_kept(launch, server, concurrency, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / ".unfinished").touch()
    status, _, errors = launch()
    assert (status, "Responses cannot be kept in" in errors.splitlines()[-1]) == (2, True)
    assert len(server.requests) <= concurrency


def test_ctrl_c_loses_no_reply(launch, chat, server, forty, concurrency, tmp_path):
    numbers, stalled, over = count(1), threading.Event(), threading.Event()

    def until_the_twentieth(request):
        number = next(numbers)
        if number == 20 + concurrency:  # so each worker has kept its last reply
            stalled.set()
        return right(request) if number <= 20 or over.wait(120) else None

    server.answer = until_the_twentieth
    command = [
        *(sys.executable, "-m", "medtasks", "run", "--tasks", TASK, "--data-dir", forty),
        *("--model", chat["model"], "--model_args", json.dumps(chat["model_args"])),
        *("--apply_chat_template", "--output_path", tmp_path / "out"),
    ]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job has none
    ) as process:
        assert stalled.wait(120)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    over.set()
    assert (process.returncode, errors.splitlines()[-1]) == (2, "error: interrupted.")
    assert "The same command resumes." in errors
    assert "Traceback" not in errors

    server.answer, server.requests = right, []
    status, _, errors = launch()
    assert "Resuming an unfinished run, with the 20 answer(s)" in errors
    assert (status, accuracy(results_of(tmp_path / "out")), len(server.requests)) == (0, 1, 20)


def test_only_the_same_model_is_resumed(launch, server, tmp_path):
    def requests_of(*flags, answer=right, **model_args):
        server.answer, server.requests = answer, []
        launch(*flags, **model_args)
        return len(server.requests)

    def breaking_at_the_end():
        return requests_of(answer=but_for({39}, services.NO_CREDIT))

    assert breaking_at_the_end() == 40
    (journal,) = (tmp_path / "out" / ".unfinished").iterdir()
    journal.write_bytes(journal.read_bytes()[:-9])  # as after a kill
    assert requests_of(model="another") == 40
    assert requests_of(timeout=99, num_concurrent=3) == 2
    assert not journal.parent.exists()
    assert breaking_at_the_end() == 40
    assert requests_of("--fresh") == 40


def test_a_header_or_an_address_makes_another_model_but_a_key_does_not(
    ask, server, medtasks, tmp_path
):
    def says(header=None, **model_args):
        results = ask(
            model_args={"header": header, **model_args},
            use_cache=str(tmp_path / "cache"),
            limit=2,
        )
        return set(replies(results, TASK).values())

    server.answer = lambda request: request.headers.get("X-Model", "none")
    assert says({"X-Model": "a", "api-key": "first"}) == {"a"}
    assert says({"X-Model": "b", "api-key": "first"}) == {"b"}
    assert says() == {"none"}
    assert says({"X-Model": "a", "api-key": "second"}) == {"a"}
    assert len(server.requests) == 6
    with Server() as other:
        other.answer = lambda request: "elsewhere"
        assert says(base_url=other.chat()["model_args"]["base_url"]) == {"elsewhere"}


@pytest.mark.parametrize("difference", ["header", "address", "query", "key"])
def test_summary_joins_only_one_models_runs(launch, chat, medtasks, tmp_path, difference):
    url = chat["model_args"]["base_url"]
    second = {
        "header": {"header": {"X-Model": "b"}},
        "address": {"base_url": url.replace("/v1/", "/other/v1/")},
        "query": {"base_url": f"{url}?deployment=b"},
        "key": {"header": {"X-Model": "a", "Authorization": "Bearer new"}, "max_retries": 2},
    }[difference]
    launch("--limit", "2", header={"X-Model": "a"})
    launch("--limit", "2", tasks=f"{TASK}_blind", **{"header": {"X-Model": "a"}} | second)
    errors = medtasks("summary", tmp_path / "out")[2]
    assert ("its model differs" in errors) == (difference != "key")


def released_cache(path, chat, samples):
    """As version 0.1.0 wrote it: bare text, under a digest of the model's plain settings."""
    settings = {
        "model": "loopback",
        "base_url": chat["model_args"]["base_url"],
        "_truncate": False,
        "_max_gen_toks": 256,
        "_seed": 1234,
        "max_length": 2047,
        "add_bos_token": False,
        "tokenized_requests": False,
        "max_images": 1,
    }
    identity = {"back end": "LocalChatCompletion", "settings": settings, "files": []}
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:32]
    with SqliteDict(f"{path}_rank0.db", autocommit=True) as database:
        for sample in samples:
            database[f"medtasks-{digest}-{hash_args('generate_until', sample['arguments'][0])}"] = (
                "old"
            )


@pytest.mark.parametrize("header", [None, {"X-Model": "a"}])
def test_a_released_cache_serves_one_model(ask, chat, server, tmp_path, caplog, header):
    released_cache(tmp_path / "cache", chat, ask(limit=2)["samples"][TASK])
    options = {"use_cache": str(tmp_path / "cache"), "limit": 3}
    for _ in range(2):
        results = ask(model_args={"header": header}, **options)
        assert list(replies(results, TASK).values()) == ["old", "old", "c"]
    assert ("did not note their `header`" in caplog.text) == bool(header)
    results = ask(model_args={"header": {"X-Model": "b"}}, **options)
    assert list(replies(results, TASK).values()) == ["a", "b", "c"]
