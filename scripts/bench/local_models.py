"""Log-likelihoods of real small models, with prefixes reused and without."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from medtasks import tasks_path

from . import workloads
from .measure import Ratio, timed

TEXT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VISION_MODEL = str(tasks_path().parent / "build" / "SmolVLM-256M-Instruct")
# Both load on "cuda:0", for which the harness takes the CPU where there is no GPU.
_BATCH_SIZES = (1, 4, 16)


def multiple_choice(_folder: Path) -> Iterator[Ratio]:
    from lm_eval.models.huggingface import HFLM

    model = HFLM(TEXT_MODEL, dtype="float32", device="cuda:0")

    def seconds(size: int, reuse: bool, items: int) -> tuple[float, list[list[float]]]:
        model.batch_size_per_gpu = size
        settings = {"reuse_prefixes": reuse, "subset": items}
        return _run(
            model, "jmedbench_jmmlu_medical", workloads.real_root(), settings, num_fewshot=3
        )

    best = min(_BATCH_SIZES, key=lambda size: seconds(size, False, 4)[0])
    work = f"JMedBench JMMLU, 3-shot, 40 items, batch size {best}"
    yield _compared(work, seconds(best, True, 40), seconds(best, False, 40))


def prefix_scores(folder: Path) -> Iterator[Ratio]:
    root = workloads.mediconfusion(folder, 1, side=512)
    yield _with_images("MediConfusion PS, 24 images", "mediconfusion_ps", root, subset=24)


def sensitivity(folder: Path) -> Iterator[Ratio]:
    root = workloads.medsyn(folder, cases=2, side=512)
    yield _with_images("MEDSYN sensitivity, 2 cases of 8 images", "medsyn_en_sensitivity", root)


def _with_images(work: str, task: str, root: Path, **settings: Any) -> Ratio:
    from lm_eval.models.hf_vlms import HFMultimodalLM

    model = HFMultimodalLM(VISION_MODEL, dtype="float32", device="cuda:0")
    _run(model, task, root, {"subset": 1}, apply_chat_template=True)  # the first pass is slow
    ours, plain = (
        _run(model, task, root, settings | {"reuse_prefixes": reuse}, apply_chat_template=True)
        for reuse in (True, False)
    )
    return _compared(work, ours, plain)


def _run(
    model: Any, task: str, root: Path, settings: dict[str, Any], **options: Any
) -> tuple[float, list[list[float]]]:
    """The time from building the requests to the scores, and each item's log-likelihoods."""
    import lm_eval
    from lm_eval.tasks import TaskManager

    manager = TaskManager(
        include_path=tasks_path(), include_defaults=False, metadata=settings | {"data_dir": root}
    )
    loaded = manager.load(task)
    loaded["tasks"][task].set_config("num_fewshot", options.pop("num_fewshot", 0))
    seconds, results = timed(lambda: lm_eval.evaluator.evaluate(model, loaded, **options))
    samples = results["samples"][task]
    return seconds, [[value for value, _ in sample["filtered_resps"]] for sample in samples]


def _compared(
    work: str, ours: tuple[float, list[list[float]]], plain: tuple[float, list[list[float]]]
) -> Ratio:
    pairs = list(zip(ours[1], plain[1], strict=True))
    gap = max(np.abs(np.subtract(first, second)).max() for first, second in pairs)
    changed = sum(np.argmax(first) != np.argmax(second) for first, second in pairs)
    note = f"log-likelihoods within {gap:.0e}; {changed} choices differ"
    return Ratio(work, ours[0], plain[0], note=note)
