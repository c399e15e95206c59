"""The commands that work on saved runs."""

import io
import json
import random
import shutil
import statistics
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path

from medtasks import tasks_path

from . import workloads
from .loopback import loopback
from .measure import Ratio, run_module

_RELEASE = "57626ce"  # version 0.2.0
_ROUNDS = 5
_TASKS = (
    "asclepius,mediconfusion_blind,jmedbench_ner,jmedbench_mt,jmedbench_jcsts_gen,"
    "jmedbench_jmmlu_medical_gen"
)
_SHORT_REPLIES = ("A", "The answer is B.", "(c)", "Yes", "No.", "Severe", "2", "4")


def summary(folder: Path) -> Iterator[Ratio]:
    """Each version gets a run of its own, since it would score the other's again."""
    sources = (None, _released_source(folder / "release"))
    made = [(*make_runs(folder / str(n), 1, source), source) for n, source in enumerate(sources)]
    # In turn, so that a machine whose speed drifts treats both alike.
    rounds = [
        [
            run_module(["medtasks", "summary", *runs], data, each).seconds
            for data, runs, each in made
        ]
        for _ in range(_ROUNDS)
    ]
    ours, released = map(statistics.median, zip(*rounds, strict=True))
    yield Ratio("`summary`, against the last release", ours, released)


def many_models(folder: Path) -> Iterator[Ratio]:
    """Linear growth gives 2."""
    data, runs = make_runs(folder, 20)
    for command in (("compare",), ("report", "-o", folder / "page.html")):
        twenty, ten = (run_module(["medtasks", *command, *runs[:n]], data) for n in (20, 10))
        note = f"{twenty.peak_gib:.1f} GiB against {ten.peak_gib:.1f}"
        yield Ratio(
            f"`{command[0]}` of 20 runs, against 10", twenty.seconds, ten.seconds, note=note
        )


def make_runs(folder: Path, count: int, source: Path | None = None) -> tuple[Path, list[Path]]:
    """Each of some 10,000 real items, answered at random."""
    data = workloads.asclepius(folder / "data", 1, side=256)
    for name in ("jmedbench", "mediconfusion"):
        shutil.copytree(workloads.real_root() / name, data / name)
    runs = [folder / f"run{number}" for number in range(count)]
    with loopback(answer=_at_random) as server:
        for run in runs:
            run_module(
                ["medtasks", "run", *server.flags(_TASKS, run, model=run.name)], data, source
            )
    return data, runs


def _at_random(body: bytes) -> str:
    """A short answer, or words from the prompt, so that entities and ROUGE vary too."""
    chance, content = random.Random(body), json.loads(body)["messages"][-1]["content"]
    text = content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
    start = chance.randrange(len(text))
    echo = text[start : start + chance.randrange(3, 60)]
    return chance.choice([*_SHORT_REPLIES, echo, echo])


def _released_source(folder: Path) -> Path:
    command = ["git", "archive", _RELEASE]
    archive = subprocess.run(command, cwd=tasks_path().parent, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder / "utils"
