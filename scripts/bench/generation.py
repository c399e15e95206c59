"""Generation by real small models, against the plain path at its best batch size."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from medtasks import tasks_path

from . import workloads
from .local_models import TEXT_MODEL, VISION_MODEL
from .measure import Ratio, timed

_OURS = {"continuous_batching": "auto"}
_PLAIN = {"continuous_batching": False, "reuse_prefixes": False}


class _Work(NamedTuple):
    task: str
    items: int
    cap: int
    batch_sizes: tuple[int, ...]  # of the plain path; ours runs at the default, 1


_OPEN = _Work("asclepius_open_blind", 96, 256, (16, 32))
_SENTENCES = _Work("jmedbench_bc5chem_jp", 32, 512, (16, 32))
_RECORDS = _Work("jmedbench_nrner", 24, 128, (8, 24))
_IMAGES = _Work("asclepius_open", 8, 32, (1, 4))
_REPEATS = _Work("asclepius_open", 4, 32, (1, 4))


def text(_folder: Path) -> Iterator[Ratio]:
    from lm_eval.models.huggingface import HFLM

    model = HFLM(TEXT_MODEL, dtype="float32", device="cuda:0")
    for work in (_OPEN, _SENTENCES, _RECORDS):
        yield _compared("hf", model, work, workloads.real_root())


def multimodal(_folder: Path) -> Iterator[Ratio]:
    from lm_eval.models.hf_vlms import HFMultimodalLM

    model = HFMultimodalLM(VISION_MODEL, dtype="float32", device="cuda:0")
    yield _compared("hf-multimodal", model, _SENTENCES, workloads.real_root())


def images(folder: Path) -> Iterator[Ratio]:
    from lm_eval.models.hf_vlms import HFMultimodalLM

    model = HFMultimodalLM(VISION_MODEL, dtype="float32", device="cuda:0")
    root = workloads.asclepius_with_real_images(folder)
    yield _compared("hf-multimodal", model, _IMAGES, root, allow_missing=True)
    yield _compared("hf-multimodal", model, _REPEATS, root, repeats=4, allow_missing=True)


def _compared(backend: str, model: Any, work: _Work, root: Path, **settings: Any) -> Ratio:
    settings |= {"data_dir": root, "subset": work.items}
    _run(model, work._replace(cap=2), 1, settings | {"subset": 1})  # the first pass is slow
    seconds, responses = _run(model, work, 1, settings | _OURS)
    plain = {size: _run(model, work, size, settings | _PLAIN) for size in work.batch_sizes}
    best, expected = min(plain.values())
    changed = sum(ours != theirs for ours, theirs in zip(responses, expected, strict=True))
    times = ", ".join(f"{taken:.0f} s at {size}" for size, (taken, _) in plain.items())
    name = f"{work.task} on {backend}, {len(responses)} responses of up to {work.cap} tokens"
    return Ratio(name, seconds, best, note=f"{changed} responses differ; plain: {times}")


def _run(model: Any, work: _Work, size: int, settings: dict[str, Any]) -> tuple[float, list[str]]:
    """The time from loading the task to the scores, and the responses."""
    import lm_eval
    from lm_eval.tasks import TaskManager

    model.batch_size_per_gpu = size
    manager = TaskManager(include_path=tasks_path(), include_defaults=False, metadata=settings)
    decoding = {"max_gen_toks": work.cap} | ({"temperature": 0.6} if "repeats" in settings else {})
    seconds, results = timed(
        lambda: lm_eval.simple_evaluate(
            model,
            tasks=[work.task],
            task_manager=manager,
            apply_chat_template=True,
            gen_kwargs=decoding,
        )
    )
    samples = [sample for task in results["samples"].values() for sample in task]
    return seconds, [text for sample in samples for texts in sample["resps"] for text in texts]
