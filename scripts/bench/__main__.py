"""`make bench`: each ratio of docs/speed.md, with its two sides measured in one run."""

import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from tabulate import tabulate

from . import after_run, api, generation, local_models, long_replies, scoring, slow_api, start
from .measure import Ratio

BENCHMARKS: dict[str, Callable[[Path], Iterable[Ratio]]] = {
    "generation": generation.text,
    "multimodal": generation.multimodal,
    "images": generation.images,
    "mcqa": local_models.multiple_choice,
    "ps": local_models.prefix_scores,
    "sensitivity": local_models.sensitivity,
    "start": start.first_request,
    "include": start.include_path,
    "requests": api.requests,
    "queue": slow_api.one_queue,
    "judge": slow_api.judge_beside_model,
    "default": slow_api.default_concurrency,
    "memory": api.memory,
    "growth": api.growth,
    "scoring": scoring.with_standard_errors,
    "summary": after_run.summary,
    "models": after_run.many_models,
    "replies": long_replies.growth,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {min(unknown)}. Name some of {', '.join(BENCHMARKS)}.")
    ratios = []
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            for ratio in BENCHMARKS[name](Path(folder)):
                print(*ratio.cells(), sep=" | ", file=sys.stderr)
                ratios.append(ratio.cells())
    print(tabulate(ratios, ("Work", "Ours", "Against", "Ratio", "Note"), "github"))


if __name__ == "__main__":
    main(sys.argv[1:])
