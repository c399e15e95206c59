"""What each release stored still opens, and what a program could rely on is still there."""

import json
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest

import medtasks
from medtasks.judge.endpoint import Endpoint
from tests.released import usage
from tests.support.harness import record, run
from tests.support.hosts import Hosts
from tests.support.shared import REPOSITORY

HERE = Path(__file__).parent
only_the_second = pytest.mark.parametrize("commit", [usage.SECOND])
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


@pytest.fixture(params=[usage.FIRST, usage.SECOND])
def commit(request):
    return request.param


@pytest.fixture
def released(commit):
    return json.loads((HERE / commit / "interface.json").read_bytes())


@pytest.fixture
def services(monkeypatch, no_exam):
    """The model and the judge. The exam's questions are new, and no release has paid for them."""
    for name, value in usage.JUDGE.items():
        monkeypatch.setenv(name, value)
    with usage.model_and_judge() as (model, judge):
        model.answer = lambda request: "Asked again."
        yield model, judge


@pytest.fixture
def stored(commit, tmp_path, monkeypatch):
    with zipfile.ZipFile(HERE / commit / "stored.zip") as archive:
        archive.extractall(tmp_path / "stored")
    monkeypatch.chdir(tmp_path / "stored")
    return tmp_path / "stored"


def test_tasks_groups_and_tags_keep_their_names_and_metrics(released):
    assert not lost(released["metrics"], usage.metrics_by_name())


def test_commands_keep_their_flags(released):
    assert not lost(released["flags"], usage.flags_by_command())


def test_documented_variables_are_still_read(released):
    files = Path(medtasks.__file__).parent.rglob("*.py")
    quoted = re.findall(r'"(MEDTASKS_\w+)"', "".join(f.read_text(encoding="utf-8") for f in files))
    of_the_judge = [f"MEDTASKS_JUDGE_{name.upper()}" for name in Endpoint.model_fields]
    assert not lost(released["variables"], {"documented": quoted + of_the_judge})


@pytest.mark.parametrize("path", SHOWN)
def test_the_names_that_the_docs_showed_are_at_their_paths(path):
    home = pkgutil.resolve_name(path)
    assert not [name for name in SHOWN[path].split() if not hasattr(home, name)]


@pytest.mark.parametrize("command", usage.COMMANDS)
def test_a_command_opens_what_was_stored_and_prints_the_same_keys(stored, released, command):
    printed = usage.key_paths(usage.as_json(command))
    assert not set(released["printed"][command]) - printed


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


def test_stored_replies_and_verdicts_are_not_paid_for_again(stored, released, services):
    model, judge = services
    printed = usage.run_chat_model("again")
    before, after = (
        {task: [row["resps"] for row in rows] for task, rows in usage.samples_in(folder).items()}
        for folder in ("chat", "again")
    )
    assert after == before
    assert not model.requests + judge.graded
    assert not set(released["printed"]["run"]) - usage.key_paths(printed)
    assert not set(released["stored"]["chat"]) - usage.stored_keys("again")
    old, new = usage.results_in("chat"), usage.results_in("again")
    for task in usage.TASKS:
        for key in ("checksum", "image_checksum", "items"):
            assert record(new, task).get(key) == record(old, task).get(key), (task, key)


@only_the_second
def test_the_verdicts_of_score_judge_are_not_paid_for_again(stored, services):
    again = usage.as_json("score chat --judge")["results"]
    assert not services[1].graded
    reported = usage.results_in("judged")["results"]["asclepius_mc"]["acc_paper,none"]
    assert again["asclepius_mc"]["acc_paper,none"] == reported
    assert usage.as_json("score judged")["results"]["asclepius_mc"]["acc_paper,none"] == reported
    shutil.rmtree("verdicts")
    usage.as_json("score chat --judge")
    assert services[1].graded


@only_the_second
def test_an_interrupted_run_asks_only_what_is_left(stored, services):
    (journal,) = Path("interrupted/.unfinished").iterdir()
    kept = journal.read_text().count(usage.KEPT)
    usage.as_json(usage.chat_command("interrupted"))
    rows = (row for rows in usage.samples_in("interrupted").values() for row in rows)
    responses = Counter(response for row in rows for each in row["resps"] for response in each)
    assert responses == {usage.KEPT: kept, "Asked again.": 3}
    assert len(services[0].requests) == 3


@only_the_second
def test_the_guides_example_runs_unchanged(stored, server):
    for folder in ("utils", "tasks", "sample"):
        shutil.copytree(REPOSITORY / folder, folder)
    page = Path("adding-a-benchmark.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"(?ms)^`((?:tasks|sample)/triage/[\w.]+)`.*?^```\w+\n(.*?)^```", page))
    assert len(files) == 3
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    answers = {"chest": "Yes, it is.", "wart": "No.", "speak": "I cannot help with that."}
    server.answer = lambda request: next(answers[word] for word in answers if word in request.text)
    model_args = ",".join(f"{key}={value}" for key, value in server.chat()["model_args"].items())
    commands = [
        "data check triage",
        f"run --tasks triage --model local-chat-completions --model_args {model_args} "
        "--apply_chat_template --output_path out",
        *("score out", "compare out out", "report out -o out.html", "export out -o export"),
    ]
    code = (
        "import sys, medtasks.cli.main as m; sys.exit(max(m.main(c.split()) for c in sys.argv[1:]))"
    )
    variables = os.environ | {"PYTHONPATH": "utils", "MEDTASKS_DATA": "sample"}
    subprocess.run([sys.executable, "-c", code, *commands], env=variables, check=True)
    scores = usage.results_in("out")["results"]["triage"]
    assert [scores[f"{name},none"] for name in ("acc", "invalid_rate", "refusal_rate")] == (
        pytest.approx([2 / 3, 1 / 3, 1 / 3])
    )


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
