"""`--tasks all`: each benchmark's main tasks, as far as the back end and the data allow."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from medtasks import rotation
from medtasks.base.settings import Settings
from medtasks.errors import MedtasksError, MissingDataError
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.catalogue import Catalogue
from medtasks.harness.fitting import CONTROL, fewest_names, form_for, sees_images
from medtasks.harness.ranks import is_first_rank
from medtasks.scoring.task_data import TaskData
from medtasks.task_spec import TaskSpec

ALL = "all"

_IN_THIS_PROCESS = {"HFLM", "VLLM"}  # the harness's classes that send no prompt anywhere
_NO_IMAGES = "the model takes no images: {}."
_NO_LIKELIHOODS = "the back end gives no log-likelihoods: {}."
_JUDGED = "a judge is asked only for a task that you name: {}."
_PRIVATE = "private data is sent out only for a task that you name: {}."
_MISSING = "data is missing: {}. Name one in --tasks to see what it lacks."


def main_tasks(
    backend: Backend, settings: Settings, beside: Sequence[str], folders: Sequence[Path]
) -> list[str]:
    """It also says what they are. It leaves their tasks to the other names in --tasks, `beside`."""
    catalogue = Catalogue(also=folders)
    named = {leaf.name for name in beside if name in catalogue for leaf in catalogue.leaves(name)}
    chosen: list[TaskSpec] = []
    left_out: dict[str, list[str]] = defaultdict(list)
    of_data: dict[object, str | None] = {}  # tasks share their data
    for main in _candidates(catalogue):
        form = form_for(backend, main)
        if named & {main.name, form}:
            continue
        spec = catalogue.tasks[form or main.name]
        objection: str | None
        if not form:
            lacks_images = spec.has_images and not sees_images(backend)
            objection = _NO_IMAGES if lacks_images else _NO_LIKELIHOODS
        elif spec.is_judged:
            objection = _JUDGED
        else:
            if (data := (spec.data_set, spec.has_images)) not in of_data:
                of_data[data] = _objection_to_data(spec, backend, settings)
            objection = of_data[data]
        if objection:
            left_out[objection].append(spec.name)
        else:
            chosen.append(spec)
    names = fewest_names((spec.name for spec in chosen), catalogue)
    lines = [
        "Left out, as " + objection.format(", ".join(fewest_names(tasks, catalogue)))
        for objection, tasks in left_out.items()
    ]
    if not (names or beside):
        raise MedtasksError("\n  ".join(["--tasks all finds nothing to run.", *lines]))
    if backend.needs_chat and any(spec.has_images for spec in chosen):
        lines.append("If the model takes no images, add max_images=0 to --model_args.")
    if is_first_rank():
        print(
            f"--tasks all runs {','.join(names) or 'no more'}", *lines, sep="\n  ", file=sys.stderr
        )
    return names


def _candidates(catalogue: Catalogue) -> Iterator[TaskSpec]:
    for spec in catalogue.one_of_each_benchmark():
        names = spec.about.main or [spec.benchmark]
        if not spec.about.main and spec.benchmark not in catalogue:
            own = (name for name, each in catalogue.tasks.items() if each.folder == spec.folder)
            names = [name for name in own if not name.endswith((CONTROL, rotation.SUFFIX))]
        yield from {leaf.name: leaf for n in names for leaf in catalogue.leaves(n)}.values()


def _objection_to_data(spec: TaskSpec, backend: Backend, settings: Settings) -> str | None:
    """It downloads what a run would. Data that is there but damaged stops the run."""
    try:
        data = TaskData(spec, settings)
        is_private = spec.hooks.source().credentialed or data.record.confidential
        stays_here = _IN_THIS_PROCESS & {kind.__name__ for kind in type(backend.lm).__mro__}
        if is_private and not stays_here:
            return _PRIVATE
        if spec.has_images and data.lacks_images():
            data.load_images()
    except MissingDataError:
        return _MISSING
    return None
