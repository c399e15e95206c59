"""The stock `lm_eval` command itself, in a process of its own."""

import json
import os
import subprocess
import sys

import pytest

from medtasks import tasks_path
from tests.support.harness import SAMPLE
from tests.support.shared import REPOSITORY


def test_the_headline_command_and_scoring_it_again(server, tmp_path, medtasks):
    server.answer = lambda request: "b" if request.images else "頭痛、発熱"
    url = server.chat()["model_args"]["base_url"]
    command = [
        *(sys.executable, "-m", "lm_eval", "--tasks", "asclepius,jmedbench_ner"),
        *("--include_path", "tasks", "--model", "local-chat-completions"),
        *("--model_args", f"model=loopback,base_url={url}", "--apply_chat_template"),
        *("--log_samples", "--output_path", tmp_path),
    ]
    environment = os.environ | {"MEDTASKS_DATA": str(SAMPLE), "OPENAI_API_KEY": "sk-secret"}
    done = subprocess.run(command, cwd=REPOSITORY, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert sum(len(request.images) for request in server.requests) == 13
    assert "asclepius (sample, not the benchmark)" in done.stdout
    assert done.stderr.count("own wording") == 2  # once a benchmark
    saved = [path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.json*")]
    assert not any("sk-secret" in text for text in [*saved, done.stdout, done.stderr])

    (results,) = tmp_path.rglob("results_*.json")
    first = json.loads(results.read_text(encoding="utf-8"))["results"]
    again = json.loads(medtasks("score", tmp_path, "--json")[1])["results"]
    assert first["asclepius"]["acc,none"] == 1 / 8
    assert first["jmedbench_nrner"]["f1,none"] == pytest.approx(2 / 7)
    assert first.keys() == again.keys()
    for name, scores in again.items():
        metrics = {key: value for key, value in scores.items() if key.endswith(",none")}
        defined = {key: first[name][key] for key in metrics}
        assert metrics == pytest.approx({k: v if v == v else None for k, v in defined.items()})


def test_without_pip_install_the_task_says_so():
    script = (
        "import sys; sys.modules['medtasks'] = None\n"
        "from lm_eval.tasks import TaskManager\n"
        "TaskManager(include_path=sys.argv[1], include_defaults=False).load('asclepius')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, tasks_path()], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "medtasks" in done.stderr.splitlines()[-1]
    assert "Run `pip install .`" in done.stderr.splitlines()[-1]
