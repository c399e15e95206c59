"""What a user does, and what a program can see. It runs under the released versions and today's."""

import io
import json
import tempfile
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import click
from filelock import FileLock
from lm_eval.tasks import TaskManager

from medtasks import tasks_path
from medtasks.cli.main import cli, main
from tests.support.server import JudgeServer, Server

FIRST, SECOND = "a3ab310", "57626ce"  # the first kept no journal
KEPT = "Answered before the interruption."
TASKS = [
    "asclepius_mc",
    "asclepius_judged_blind",
    "clinicbench_gad",
    "clinicbench_iu_xray",
    "jmedbench_crade_gen",
    "jmedbench_ejmmt_en_ja",
    "jmedbench_nrner",
    "mediconfusion_mc",
    "medsyn_en_fdx",
]
# Both caches are keyed by the address, so it cannot be left to the system.
_MODEL_PORT, _JUDGE_PORT = 23817, 23818
JUDGE = {
    "MEDTASKS_JUDGE_MODEL": "the-judge",
    "MEDTASKS_JUDGE_URL": f"http://127.0.0.1:{_JUDGE_PORT}/v1",
    "MEDTASKS_JUDGE_CACHE": "verdicts",
}
# These are run in the folder that holds the two data roots, and the three runs.
COMMANDS = [
    "path",
    "list --data-dir data",
    "data check asclepius --data-dir data",
    "data fetch asclepius --data-dir downloads",
    "score chat",
    "score local",
    "summary chat",
    "summary local",
    "compare chat chat",
    "report chat -o report.html",
    "card whole --readme README.md",
    "export chat -o exported",
]


def as_json(command):
    with redirect_stdout(io.StringIO()) as output:
        main([*command.split(), "--json"])
    assert output.getvalue(), f"`medtasks {command}` failed"
    return json.loads(output.getvalue())


def run_chat_model(output):
    return as_json(f"{chat_command(output)} --use_cache replies")


def chat_command(output):
    url = f"http://127.0.0.1:{_MODEL_PORT}/v1/chat/completions"
    return (
        f"run --tasks {','.join(TASKS)} --model local-chat-completions --apply_chat_template "
        f"--model_args model=loopback,base_url={url} --data-dir data --output_path {output}"
    )


def _at(port, kind):
    class AtThatPort(kind):
        def server_bind(self):
            self.server_address = ("127.0.0.1", port)
            super().server_bind()

    return AtThatPort()


@contextmanager
def model_and_judge():
    with (
        FileLock(Path(tempfile.gettempdir(), "medtasks-test-ports.lock")),
        _at(_MODEL_PORT, Server) as model,
        _at(_JUDGE_PORT, JudgeServer) as judge,
    ):
        yield model, judge


def results_in(folder):
    (path,) = Path(folder).rglob("results_*.json")
    return json.loads(path.read_bytes())


def samples_in(folder):
    return {
        path.name.removeprefix("samples_").rpartition("_")[0]: [*map(json.loads, path.open("rb"))]
        for path in Path(folder).rglob("samples_*.jsonl")
    }


def stored_keys(folder):
    """Those of a saved run that are the pack's, and not the harness's."""
    results = results_in(folder)
    records = {task: results["configs"][task]["metadata"]["medtasks"] for task in TASKS}
    samples = {
        task: [{**dict.fromkeys(row), "doc": row["doc"]} for row in rows]
        for task, rows in samples_in(folder).items()
    }
    return key_paths({"results": results["results"], "record": records, "samples": samples})


def key_paths(document):
    """Every key, with the keys that lead to it."""
    if isinstance(document, list):
        return set().union(*map(key_paths, document))
    if not isinstance(document, dict):
        return set()
    below = {f"{key}/{path}" for key, value in document.items() for path in key_paths(value)}
    return below | set(document)


def metrics_by_name():
    """For each task, group and tag, as the harness finds them."""
    index = TaskManager(include_path=[tasks_path()], include_defaults=False).task_index
    return {
        f"{entry.kind.name.lower().removeprefix('py_')} {name}": [
            metric["metric"]
            for key in ("metric_list", "aggregate_metric_list")
            for metric in (entry.cfg or {}).get(key, ())
        ]
        for name, entry in index.items()
    }


def flags_by_command(command=cli, name="medtasks"):
    flags = {
        name: [
            f"{flag} {choice}".strip()
            for option in command.params
            if isinstance(option, click.Option)
            for flag in option.opts
            for choice in ("", *getattr(option.type, "choices", ()))
        ]
    }
    for word, inner in getattr(command, "commands", {}).items():
        flags |= flags_by_command(inner, f"{name} {word}")
    return flags
