"""`medtasks.evaluate`: what `medtasks run` does, for a program."""

import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from medtasks.api.run import Run
from medtasks.base.random_state import keeping_random_state
from medtasks.errors import MedtasksError
from medtasks.harness import launch
from medtasks.harness.bridge.in_memory import borrowed
from medtasks.log import forget_warnings, grouping_warnings

_SET_BY_THE_HARNESS = "TOKENIZERS_PARALLELISM"


def evaluate(
    model: Any,
    tasks: str | Sequence[str],
    *,
    tokenizer: Any = None,
    processor: Any = None,
    name: str | None = None,
    subset: int | None = None,
    repeats: int | None = None,
    data_dir: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    **options: Any,
) -> Run | None:
    """Score a model, and leave it and the random state as they were.

    `model` is a transformers model with its `tokenizer` or `processor`, a model of the harness, or
    a back end's name. `options` are the flags of `medtasks run`, such as `model_args`, `batch_size`
    and `apply_chat_template`. Of several processes, all but the first get None.
    """
    if name is not None and not name.strip(". "):
        raise MedtasksError(f"{name!r} cannot name a model's folder. Give another `name`.")
    tokenizer = tokenizer if processor is None else processor
    options = launch.as_parsed(options | {"tasks": [tasks] if isinstance(tasks, str) else [*tasks]})
    scratch = None if options.get("output_path") else Path(tempfile.mkdtemp(prefix="medtasks-"))
    options["output_path"] = str(scratch or options["output_path"])
    try:
        with _leaving_no_trace(), ExitStack() as loan:
            lm = None
            if not isinstance(model, str):
                lm, options = loan.enter_context(borrowed(model, tokenizer, name, options))
            elif tokenizer is None:
                options["model"] = model
            else:
                raise MedtasksError("A back end loads its own tokenizer. Name it in `model_args`.")
            settings = {"subset": subset, "repeats": repeats, "data_dir": data_dir}
            order = launch.configured((), settings, options)._replace(
                lm=lm,
                name=name,
                only_ours=True,
                journal_folder=scratch and user_cache_path("medtasks"),
            )
            finished = launch.launch(order, fresh=fresh)
    finally:
        if scratch:
            with suppress(OSError):  # it stays if it holds anything, as after a judge's failure
                scratch.rmdir()
    if finished.results_file is None:
        return None
    run = Run(finished.results_file.absolute(), data_dir, finished.benchmarks)
    if scratch:
        weakref.finalize(run, _remove, scratch, os.getpid())
    return run


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    before = os.environ.get(_SET_BY_THE_HARNESS)
    forget_warnings()
    try:
        with keeping_random_state(), grouping_warnings(), redirect_stdout(io.StringIO()):
            yield
    finally:
        os.environ.pop(_SET_BY_THE_HARNESS, None)
        if before is not None:
            os.environ[_SET_BY_THE_HARNESS] = before


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # not in a data loader's worker, which has a copy of the run
        shutil.rmtree(folder, ignore_errors=True)
