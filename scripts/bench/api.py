"""The pack's own cost in time and memory, against a server that costs next to nothing."""

import asyncio
import json
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from medtasks import sample_path, tasks_path

from . import workloads
from .loopback import Loopback, loopback, send_all
from .measure import Ratio, Usage, run_module

_SIDE, _SMALL_SIDE = 1024, 64
_ROUNDS = 3
# Each benchmark's task, and its data at so many times the benchmark's size.
_SIZED: dict[str, Callable[[Path, int], Path]] = {
    "asclepius": lambda root, times: workloads.asclepius(root, times, _SMALL_SIDE),
    "jmedbench_jmmlu_medical_gen": workloads.jmedbench,
    "mediconfusion": lambda root, times: workloads.mediconfusion(root, times, _SMALL_SIDE),
    "medsyn_en": lambda root, times: workloads.medsyn(root, 452 * times, _SMALL_SIDE),
    "clinicbench_treatment_recommendation": workloads.clinicbench,
}


def requests(folder: Path) -> Iterator[Ratio]:
    root, saved = workloads.asclepius(folder / "data", 1, _SIDE), folder / "bodies"
    saved.mkdir()
    with loopback(keep_bodies_in=saved) as server:
        _lm_eval(server, "asclepius", root)
    encoded = [path.read_bytes() for path in saved.iterdir()]
    clients = {
        "as JSON": [{"json": json.loads(body)} for body in encoded],
        "already serialised": [{"data": body} for body in encoded],
    }
    ours, bare = [], {name: list[float]() for name in clients}
    with loopback() as server:
        for _ in range(_ROUNDS):
            _lm_eval(server, "asclepius", root)
            ours.append(_first_to_last(server))
            for name, bodies in clients.items():
                asyncio.run(send_all(server.url, bodies))
                bare[name].append(_first_to_last(server))
    size = f"{len(encoded):,} requests of {statistics.fmean(map(len, encoded)) / 1000:.0f} kB"
    for name, seconds in bare.items():
        work = f"Asclepius against a client that holds the bodies {name}"
        yield Ratio(work, statistics.median(ours), statistics.median(seconds), note=size)


def memory(folder: Path) -> Iterator[Ratio]:
    with loopback() as server:
        whole, tenth = (
            _lm_eval(server, "asclepius", workloads.asclepius(folder / str(share), share, _SIDE))
            for share in (1, 0.1)
        )
    yield Ratio("Peak memory of Asclepius, against a tenth", whole.peak_gib, tenth.peak_gib, "GiB")


def growth(folder: Path) -> Iterator[Ratio]:
    """Less the cost of a run on the sample, which would hide growth. Linear growth gives 2.

    At the benchmark's own size, what is left is too little to measure against.
    """
    with loopback() as server:
        for task, data in _SIZED.items():
            flags = ["medtasks", "run", *server.flags(task, folder / "out"), "--num_fewshot", 3]
            fixed = min(
                (run_module(flags, sample_path()) for _ in range(_ROUNDS)), key=lambda u: u.seconds
            )
            runs = [run_module(flags, data(folder / f"{task}{n}", n)) for n in (10, 5)]
            for measure, unit in (("seconds", "s"), ("peak_gib", "GiB")):
                ten, five = (getattr(each, measure) - getattr(fixed, measure) for each in runs)
                note = f"beyond {getattr(fixed, measure):.2g} {unit}"
                yield Ratio(f"{task} at 10 times its size, against 5", ten, five, unit, note)


def _lm_eval(server: Loopback, tasks: str, root: Path) -> Usage:
    flags = server.flags(tasks, root.parent / "out")
    return run_module(["lm_eval", "--include_path", tasks_path(), *flags], root)


def _first_to_last(server: Loopback) -> float:
    arrivals = server.arrivals()
    return arrivals[-1] - arrivals[0]
