"""Output folders for the commands that work after a run."""

import json
import shutil
from unittest.mock import patch

from tests.support.harness import SAMPLE, run
from tests.support.server import Server

KEY = "sk-model-secret"


def saved_run(folder, tasks, answer, *, name="org/model", model_args=None, **options):
    """Through the real harness, then as version 0.1.0 saved it: with the key among the arguments.

    Each has a server of its own, so all get one address, or they would be different models.
    """
    with Server() as server, patch("lm_eval.evaluator.add_env_info", lambda results: None):
        server.answer = answer if callable(answer) else lambda request: answer
        chat = server.chat()  # one request at a time, as Playwright holds the event loop
        chat["model_args"] |= {"model": name, "api_key": KEY} | (model_args or {})
        run(tasks, output=folder, **chat, **options)
    document = results_of(folder)
    document["config"]["model_args"] = chat["model_args"] | {"base_url": "http://127.0.0.1:1/v1"}
    results_path(folder).write_text(json.dumps(document), encoding="utf-8")
    return folder


def own_data(folder):
    """The sample with other checksums, so that it counts as a user's own data."""
    shutil.copytree(SAMPLE, folder)
    for path in [*folder.rglob("*.json"), *folder.rglob("*.jsonl")]:
        path.write_bytes(path.read_bytes() + b"\n")
    return folder


def results_path(folder):
    return max(folder.rglob("results_*.json"))


def results_of(folder):
    return json.loads(results_path(folder).read_text(encoding="utf-8"))


def edited_copy(folder, target, change):
    """`change` edits the results file's document in place."""
    shutil.copytree(folder, target)
    document = results_of(target)
    change(document)
    results_path(target).write_text(json.dumps(document), encoding="utf-8")
    return target


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)
