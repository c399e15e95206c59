"""The benchmark of docs/adding-a-benchmark.md, added to a copy of the pack."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.shared import REPOSITORY

_IN_ONE_PROCESS = """
import json, sys
from medtasks.cli.main import main
sys.exit(max([main(arguments) for arguments in json.loads(sys.argv[1])]))
"""


def test_a_sixth_benchmark_is_one_folder_and_its_sample(tmp_path, server):
    for folder in ("utils", "tasks", "sample"):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    page = (REPOSITORY / "docs" / "adding-a-benchmark.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"(?ms)^`((?:tasks|sample)/triage/[\w.]+)`.*?^```\w+\n(.*?)^```", page))
    assert len(files) == 3
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    shutil.copytree(tmp_path / "sample" / "triage", tmp_path / "own" / "triage")
    with (tmp_path / "own" / "triage" / "complaints.csv").open("a") as own:
        own.write("4,Dandruff.,no\n")

    server.answer = lambda request: "Yes, it is." if "chest" in request.text else "No."
    model_args = ",".join(f"{key}={value}" for key, value in server.chat()["model_args"].items())
    model = f"--model local-chat-completions --model_args {model_args}"
    commands = [
        "data check triage",
        "list",
        f"run --tasks triage {model} --apply_chat_template --output_path out",
        f"contamination --tasks triage {model}",
        "score out",
        "summary out",
        "compare out out",
        "report out -o report.html",
        "card out --readme README.md",
        "export out -o export",
    ]
    done = subprocess.run(
        [sys.executable, "-c", _IN_ONE_PROCESS, json.dumps([c.split() for c in commands])],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "utils"), "MEDTASKS_DATA": "own"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    (results,) = tmp_path.glob("out/*/results_*.json")
    scores = json.loads(results.read_text())["results"]["triage"]
    assert (scores["acc,none"], scores["acc_stderr,none"]) == pytest.approx((0.75, 0.25))
    assert server.requests[0].body["messages"][0]["content"] == "You are a triage nurse."
    assert re.search(r"(?m)^triage +500 +- +here *$", done.stdout)
    assert "Dandruff." in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "value: 0.75" in (tmp_path / "README.md").read_text(encoding="utf-8")
    exported = (tmp_path / "export" / "items" / "triage.csv").read_text(encoding="utf-8")
    assert '"Yes, it is.","Yes, it is.","yes"' in exported  # the response, its reading, the key
