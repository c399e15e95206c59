"""Timing a call or a command, and the form of a result."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")

# A child's peak memory starts from its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
started = time.time()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(started, time.time() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class Ratio(NamedTuple):
    work: str
    ours: float
    against: float
    unit: str = "s"
    note: str = ""

    def cells(self) -> tuple[str, ...]:
        less = self.ours < self.against
        ratio = f"1/{self.against / self.ours:.2f}" if less else f"{self.ours / self.against:.2f}"
        sides = (f"{side:.3g} {self.unit}" for side in (self.ours, self.against))
        return self.work, *sides, ratio, self.note


class Usage(NamedTuple):
    started: float  # by time.time()
    seconds: float
    peak_gib: float


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run_module(arguments: Sequence[object], data: Path, source: Path | None = None) -> Usage:
    """`python -m …`, in a process of its own. `source` holds another version of the package."""
    command = [sys.executable, "-m", *map(str, arguments)]
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *command],
        env=os.environ
        | {"MEDTASKS_DATA": str(data), "PYTHONDONTWRITEBYTECODE": ""}  # compiled, as when installed
        | ({"PYTHONPATH": str(source)} if source else {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    started, seconds, peak_kib = map(float, done.stdout.split())
    return Usage(started, seconds, peak_kib / 2**20)
