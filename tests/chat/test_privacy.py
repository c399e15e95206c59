"""A confidential task's text is for its owner alone, on disk and in logs."""

import json
import os
import re
import stat

import pytest

from medtasks import MedtasksError
from tests.support import services
from tests.support.cases import hospital
from tests.support.harness import run
from tests.support.services import TASK, but_for, error

CASES, NAME = "medsyn_ja_fdx_blind", "Yamada"


@pytest.fixture
def concurrency():
    return 1


@pytest.fixture(autouse=True)
def files_are_shared_by_default():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def patients(tmp_path):
    rows = [{"病歴": f"Case {n}. {NAME}、頭痛。", "鑑別": "片頭痛、脳出血"} for n in range(3)]
    return hospital(tmp_path / "cases", rows, confidential=True).parent


def modes(folder, pattern):
    return {stat.S_IMODE(path.stat().st_mode) for path in folder.rglob(pattern)}


def test_lm_evals_samples_and_cache_are_closed_before_they_hold_text(
    ask, server, patients, medtasks, tmp_path, monkeypatch
):
    seen = set()

    def opened(path, *args, **kwargs):
        seen.add(stat.S_IMODE(path.stat().st_mode))
        return path.open(*args, **kwargs)

    monkeypatch.setattr("lm_eval.loggers.evaluation_tracker.open", opened, raising=False)
    server.answer = lambda request: seen.update(modes(tmp_path, "cache_*.db")) or "B"
    ask(CASES, data=patients, output=tmp_path / "out", use_cache=str(tmp_path / "cache"))
    assert seen == modes(tmp_path / "out", "samples_*") == {0o600}
    assert medtasks("score", tmp_path / "out", "-o", tmp_path / "again")[0] == 0
    assert modes(tmp_path / "again", "samples_*") == {0o600}


def test_a_public_tasks_files_are_shared_as_ever(ask, tmp_path):
    ask(limit=1, output=tmp_path / "out", use_cache=str(tmp_path / "cache"))
    assert modes(tmp_path, "samples_*") == modes(tmp_path, "cache_*.db") == {0o644}


def test_the_journal_is_closed(launch, server, patients, tmp_path):
    server.answer = but_for({2}, services.NO_CREDIT)
    launch("--data-dir", patients, tasks=CASES)
    assert modes(tmp_path / "out" / ".unfinished", "*") == {0o600}


def test_a_rescued_run_and_the_judges_cache_are_closed(ask, server, judge, patients, tmp_path):
    server.answer = lambda request: "1. 脳出血\n2. 片頭痛"
    judge.grade = lambda request: services.NO_CREDIT
    with pytest.raises(MedtasksError, match="responses are saved"):
        ask("medsyn_ja_ddx_judged_blind", data=patients, output=tmp_path / "out")
    assert modes(tmp_path / "out", "samples_*") == modes(tmp_path / "verdicts", "*.json") == {0o600}


@pytest.mark.parametrize("status", [400, 404, 500])
def test_no_word_of_an_error_about_a_patient_is_logged_or_saved(
    ask, server, patients, caplog, status
):
    server.answer = but_for({1}, error(status, f"Cannot parse near {NAME}"))
    try:
        told = json.dumps([s["reply_details"] for s in ask(CASES, data=patients)["samples"][CASES]])
    except MedtasksError as stopped:
        told = str(stopped)
    assert f"status {status}" in told
    assert NAME not in told + caplog.text


def test_an_error_that_is_about_no_patient_is_shown(ask, server, patients):
    server.answer = lambda request: error(404, "There is no such model")
    with pytest.raises(MedtasksError, match="no such model"):
        ask(CASES, data=patients)


@pytest.mark.parametrize("concurrent", [1, 2])
def test_nor_does_the_harness_client_log_one(server, patients, caplog, monkeypatch, concurrent):
    monkeypatch.setattr("lm_eval.models.api_models.wait_exponential", lambda **_: lambda _: 0)
    server.answer = services.at_first(error(500, f"Cannot parse near {NAME}"))
    run(CASES, data=patients, **server.completions(num_concurrent=concurrent))
    assert "API request failed" in caplog.text
    assert NAME not in caplog.text


@pytest.mark.parametrize("echo", [str, json.dumps, lambda text: f"'{text[:7]}'"])
def test_an_echo_is_left_out_of_any_tasks_log(ask, server, caplog, echo):
    def echoing(request):
        return error(400, f"Bad input: {echo(re.search('Case.*', request.text, re.DOTALL)[0])}")

    server.answer = lambda request: (echoing if "Case 1." in request.text else str)(request)
    details = ask(limit=2)["samples"][TASK][1]["reply_details"][0]
    assert details["error"].startswith("status 400")
    assert "Case 1" not in details["error"] + caplog.text
