"""The tasks that a back end can run, under the fewest names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from medtasks.errors import UnfitBackendError
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.catalogue import Catalogue
from medtasks.harness.continuations import Rule
from medtasks.task_spec import TaskSpec

CONTROL = "_blind"


def sees_images(backend: Backend) -> bool:
    """Only the user knows that the model behind a chat API takes none."""
    return backend.takes_images and backend.settings.max_images != 0


def form_for(backend: Backend, spec: TaskSpec, *, must_generate: bool = False) -> str | None:
    """The task itself, or its twin that generates, or None. An image task keeps its images."""
    if spec.has_images and not sees_images(backend):
        return None
    # The strictest rule, which a back end meets only where it is known to give log-likelihoods.
    can_score = backend.can_score(Rule(per_token=True), with_images=spec.has_images)
    if spec.uses_likelihoods and (must_generate or not can_score):
        return next(iter(spec.generated_twins), None)
    return spec.name


def fewest_names(tasks: Iterable[str], catalogue: Catalogue) -> list[str]:
    """Groups in place of their tasks, in the tasks' order."""
    left = dict.fromkeys(tasks)
    places = {task: place for place, task in enumerate(left)}
    whole = {
        group.name: {leaf.name for leaf in catalogue.leaves(group.name)}
        for group in catalogue.groups_made_of(left.keys())
    }
    chosen = {}
    for name in sorted(whole, key=lambda name: (-len(whole[name]), len(name))):
        if whole[name] <= left.keys():
            chosen[name] = min(places[task] for task in whole[name])
            left = {task: None for task in left if task not in whole[name]}
    chosen |= {task: places[task] for task in left}
    return sorted(chosen, key=chosen.__getitem__)


@contextmanager
def naming_what_would_run(
    loaded: Mapping[str, Any], backend: Backend, others: Sequence[str] = ()
) -> Iterator[None]:
    """Have a task's objection to the back end give the whole --tasks. `others` are not loaded."""
    try:
        yield
    except UnfitBackendError as error:
        asked = _outermost(loaded) | {name: {name: None} for name in others}
        holder = next((name for name, own in asked.items() if error.task in own), error.task)
        line = partial(_line, asked, backend, asked.get(holder, {}).get(error.task))
        plain, with_controls = line(controls=False), line(controls=True)
        ways = {
            "This back end can run": plain,
            "With the text-only controls, which are not the benchmark": with_controls
            if with_controls != plain
            else "",
        }
        remedies = [f"\n  {way}: --tasks {tasks}" for way, tasks in ways.items() if tasks]
        raise UnfitBackendError(holder, error.cause + "".join(remedies)) from None


def _outermost(loaded: Mapping[str, Any]) -> dict[str, dict[str, TaskSpec | None]]:
    """Each name that no group holds, with its tasks. Those of the harness have no spec."""
    groups, tasks = loaded.get("groups", {}), loaded.get("tasks", {})
    inner = {name for group in groups.values() for name in group.child_names}
    members = {name: group.get_all_tasks() for name, group in groups.items()}
    members |= {name: [task] for name, task in tasks.items()}
    return {
        name: {task.task_name: getattr(task, "spec", None) for task in own}
        for name, own in members.items()
        if name not in inner
    }


def _line(
    asked: Mapping[str, Mapping[str, TaskSpec | None]],
    backend: Backend,
    failed: TaskSpec | None,
    *,
    controls: bool,
) -> str:
    catalogue = Catalogue()

    def form(name: str, spec: TaskSpec | None) -> str | None:
        if spec and controls and spec.has_images and not sees_images(backend):
            blind = (each for each in _controls_of(name) if each in catalogue.tasks)
            return next((form(each, catalogue.tasks[each]) for each in blind), None)
        if spec is None:
            return name
        # Some servers show only when they are asked that they give no log-likelihoods.
        has_failed = bool(
            failed and failed.uses_likelihoods and failed.has_images <= spec.has_images
        )
        return form_for(backend, spec, must_generate=has_failed)

    forms = {name: [form(*each) for each in own.items()] for name, own in asked.items()}
    kept = {name for name, own in asked.items() if forms[name] == list(own)}
    taken = {task for name in kept for task in asked[name]}
    names = []
    for name in asked:
        new = [task for task in forms[name] if task and task not in taken]
        names += [name] if name in kept else fewest_names(new, catalogue)
        taken.update(new)
    return ",".join(names)


def _controls_of(name: str) -> list[str]:
    stem, _, last = name.rpartition("_")
    return [name + CONTROL, f"{stem}{CONTROL}_{last}"]
