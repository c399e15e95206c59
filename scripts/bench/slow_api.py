"""How well a run fills its slots, against a server whose replies take uneven times."""

import asyncio
import json
import math
import os
import random
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from . import workloads
from .loopback import Loopback, loopback, send_all
from .measure import Ratio, run_module

_MEDIAN, _SIGMA, _LONGEST = 0.45, 1.0, 6.0
_SLOTS = 64


def one_queue(folder: Path) -> Iterator[Ratio]:
    (saved := folder / "bodies").mkdir()
    with loopback(keep_bodies_in=saved, delay=_log_normal) as server:
        flags = server.flags("jmedbench_ner", folder / "out", at_a_time=_SLOTS)
        whole = run_module(["medtasks", "run", *flags], workloads.real_root()).seconds
        ours = _busy_time(server)
        paths = sorted(saved.iterdir(), key=lambda path: int(path.name))
        asyncio.run(send_all(server.url, [{"data": p.read_bytes()} for p in paths], _SLOTS))
        note = f"{len(paths):,} requests; the whole command took {whole:.0f} s"
        work = "`jmedbench_ner`, against a client with no idle slot"
        yield Ratio(work, ours, _busy_time(server), note=note)


def judge_beside_model(folder: Path) -> Iterator[Ratio]:
    with (
        loopback(delay=_log_normal) as model,
        loopback(answer=_always_right, delay=_log_normal) as judge,
    ):

        def medtasks(*arguments: object) -> None:
            variables = {"MODEL": "judge", "URL": f"{judge.url}v1", "CONCURRENCY": str(_SLOTS)}
            variables["CACHE"] = str(folder / f"verdicts of {arguments[0]}")
            with patch.dict(os.environ, {f"MEDTASKS_JUDGE_{n}": v for n, v in variables.items()}):
                run_module(["medtasks", *arguments], workloads.real_root())

        task = "asclepius_judged_blind"
        medtasks("run", *model.flags(task, folder / "beside", at_a_time=_SLOTS))
        together = max(end for _, end in judge.spans()) - model.arrivals()[0]
        medtasks("run", *model.flags(task, folder / "after", at_a_time=_SLOTS), "--predict_only")
        medtasks("score", folder / "after", "-o", folder / "scored")
        in_turn = _busy_time(model) + _busy_time(judge)
        scores = [_scores(folder / name, task) for name in ("beside", "scored")]
        note = f"acc {scores[0]:.4f} and {scores[1]:.4f}"
        yield Ratio(f"`{task}`, against the judge after the model", together, in_turn, note=note)


def default_concurrency(folder: Path) -> Iterator[Ratio]:
    seconds = []
    with loopback(delay=_log_normal) as server:
        for at_a_time in (None, 1):
            flags = server.flags("jmedbench_ner", folder / str(at_a_time), at_a_time=at_a_time)
            subset = ("--metadata", '{"subset": 25}')
            run_module(["medtasks", "run", *flags, *subset], workloads.real_root())
            seconds.append(_busy_time(server))
    yield Ratio("`medtasks run` with no num_concurrent, against 1", seconds[0], seconds[1])


def _log_normal(body: bytes) -> float:
    """The same for the same request, whichever client sends it."""
    return min(random.Random(body).lognormvariate(math.log(_MEDIAN), _SIGMA), _LONGEST)


def _always_right(_body: bytes) -> str:
    return "1"


def _busy_time(server: Loopback) -> float:
    spans = server.spans()
    return max(end for _, end in spans) - spans[0][0]


def _scores(run: Path, task: str) -> float:
    (path,) = run.rglob("results_*.json")
    return float(json.loads(path.read_bytes())["results"][task]["acc,none"])
