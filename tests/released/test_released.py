"""What version 0.1.0 stored still opens, and what a program could rely on is still there."""

import json
import pkgutil
import re
import shutil
import zipfile
from pathlib import Path

import pytest

import medtasks
from medtasks.judge.endpoint import Endpoint
from tests.released import usage
from tests.support.harness import record, run
from tests.support.hosts import Hosts

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "interface.json").read_bytes())
# By the released guides. CHANGELOG.md has the step for `review.py` and `choices.py`.
SHOWN = {
    "medtasks": "tasks_path sample_path MedtasksError __version__",
    "medtasks.benchmark": "Hooks ItemScores Prompt",
    "medtasks.benchmark:Hooks": "source read prompt score choices score_likelihoods ties "
    "demonstrations judging unit prompts words stem has_our_prompt",
    "medtasks.data.fields": "Identifier Text",
    "medtasks.data.rows": "Row read_rows",
    "medtasks.data.rows:Row": "identity",
    "medtasks.data.source": "Item Source",
    "medtasks.data.source:Source": "from_manifest",
    "medtasks.data.wording": "Wording",
    "medtasks.harness.build": "Task",
    "medtasks.replies.choice": "read_polarity",
    "medtasks.replies.refusal": "is_refusal",
}


def lost(released, today):
    gone = {
        name: sorted(set(released[name]) - set(today[name])) for name in released if name in today
    }
    return {name: "all of it" for name in released if name not in today} | {
        name: parts for name, parts in gone.items() if parts
    }


@pytest.fixture
def stored(tmp_path, monkeypatch):
    with zipfile.ZipFile(HERE / "stored.zip") as archive:
        archive.extractall(tmp_path / "stored")
    monkeypatch.chdir(tmp_path / "stored")
    return tmp_path / "stored"


def test_tasks_groups_and_tags_keep_their_names_and_metrics():
    assert not lost(RELEASED["metrics"], usage.metrics_by_name())


def test_commands_keep_their_flags():
    assert not lost(RELEASED["flags"], usage.flags_by_command())


def test_documented_variables_are_still_read():
    files = Path(medtasks.__file__).parent.rglob("*.py")
    quoted = re.findall(r'"(MEDTASKS_\w+)"', "".join(f.read_text(encoding="utf-8") for f in files))
    of_the_judge = [f"MEDTASKS_JUDGE_{name.upper()}" for name in Endpoint.model_fields]
    assert not lost(RELEASED["variables"], {"documented": quoted + of_the_judge})


@pytest.mark.parametrize("path", SHOWN)
def test_the_names_that_the_docs_showed_are_at_their_paths(path):
    home = pkgutil.resolve_name(path)
    assert not [name for name in SHOWN[path].split() if not hasattr(home, name)]


@pytest.mark.parametrize("command", usage.COMMANDS)
def test_a_command_opens_what_was_stored_and_prints_the_same_keys(stored, command):
    printed = usage.key_paths(usage.as_json(command))
    assert not set(RELEASED["printed"][command]) - printed


@pytest.mark.parametrize("folder", ["chat", "local"])
def test_a_stored_run_gets_the_scores_that_it_reported(stored, folder):
    again = usage.as_json(f"score {folder}")["results"]
    for task, reported in usage.results_in(folder)["results"].items():
        for key, value in reported.items():
            if key.endswith(",none") and "stderr" not in key and value == value:
                assert again[task][key] == pytest.approx(value), (task, key)


def test_scoring_a_stored_run_brings_it_up_to_date(stored):
    usage.as_json("score chat -o renewed")
    before, after = usage.results_in("chat"), usage.results_in("renewed")
    for task, key in (("asclepius_mc", "acc_strict"), ("clinicbench_iu_xray", "findings_f1")):
        assert f"{key},none" in after["results"][task].keys() - before["results"][task].keys()
    assert after["versions"]["asclepius_mc"] > before["versions"]["asclepius_mc"]
    compared = usage.as_json("compare chat renewed")["comparisons"]
    assert "findings_f1" in {row["metric"] for row in compared}
    assert not any(row["difference"] for row in compared)


@pytest.mark.usefixtures("no_exam")
def test_stored_replies_and_verdicts_are_not_paid_for_again(stored, monkeypatch):
    for name, value in usage.JUDGE.items():
        monkeypatch.setenv(name, value)
    with usage.model_and_judge() as (model, judge):
        model.answer = lambda request: "Asked again."
        printed = usage.run_chat_model("again")
    before, after = (
        {task: [row["resps"] for row in rows] for task, rows in usage.samples_in(folder).items()}
        for folder in ("chat", "again")
    )
    assert after == before
    assert not judge.graded
    assert not set(RELEASED["printed"]["run"]) - usage.key_paths(printed)
    assert not set(RELEASED["stored"]["chat"]) - usage.stored_keys("again")
    old, new = usage.results_in("chat"), usage.results_in("again")
    for task in usage.TASKS:
        for key in ("checksum", "image_checksum", "items"):
            assert record(new, task).get(key) == record(old, task).get(key), (task, key)


def test_downloads_stay_official_and_are_not_fetched_again(stored, server, monkeypatch):
    monkeypatch.delenv("MEDTASKS_DATA")
    monkeypatch.setattr("medtasks.data.folder.user_cache_path", lambda name: stored / "downloads")
    with Hosts() as hosts:
        hosts.stand_in(monkeypatch)
        results = run("jmedbench_nrner,asclepius_mc", data=None, limit=1, **server.chat())
        assert record(results, "jmedbench_nrner")["data"] == "official"
        assert not hosts.requests_for("test.jsonl") + hosts.requests_for("images.zip")

        # Only a file with a receipt is known to be damaged, and is asked for again.
        first, second, *_ = sorted(Path("downloads/asclepius/images").iterdir())
        shutil.copy(second, first)
        assert "images.zip" in usage.as_json("data fetch asclepius")["asclepius"]["errors"][-1]
