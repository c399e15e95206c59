"""The finished runs of one model, taken together: one result of each task in each setting."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from medtasks.base.redaction import without_secrets
from medtasks.errors import MedtasksError, first_few
from medtasks.log import warn_once
from medtasks.runs.choosing import name_settings, standing
from medtasks.runs.judging import with_verdicts
from medtasks.runs.public import public_name
from medtasks.runs.results import Result, results_of
from medtasks.runs.saved_run import SavedRun
from medtasks.runs.setting import Setting
from medtasks.runs.task_run import TaskRun, finite

_STEP = re.compile(r"(?:checkpoint|ckpt|step|iter(?:ation)?|epoch)s?[-_=]?(\d+)", re.IGNORECASE)


class Section(NamedTuple):
    """A benchmark's results in one setting, which share its paper's tables."""

    folder: Path
    setting: str
    results: Sequence[Result]

    @property
    def tasks(self) -> list[TaskRun]:
        return [result.parts[0] for result in self.results if not result.group]


class Cost(NamedTuple):
    """None for what no run recorded."""

    requests: int | None
    prompt_tokens: int | None
    completion_tokens: int | None
    seconds: float | None


class ModelRuns:
    def __init__(
        self,
        path: Path,
        runs: Sequence[SavedRun],
        data_dir: Path | None = None,
        *,
        asks_judge: bool = False,
    ) -> None:
        """`runs` has the newest first. `asks_judge` is for judged tasks that have no scores."""
        self.path, self.runs = path, runs
        self.full_name = str(without_secrets(runs[0].file.name_of_model or path.resolve().stem))
        self.label = self.name = public_name(self.full_name)
        self._asked_for: set[Result] = set()
        found: list[Result] = []
        for run in runs:
            tasks = [TaskRun.of(run, spec, data_dir) for spec in run.tasks]
            if asks_judge:
                tasks = with_verdicts(tasks, lambda task: task.has_samples and not task.reported)
            results = results_of(tasks, run.groups(), run.catalogue)
            self._asked_for |= set(_asked_for(results))
            found += [result for result in results if result.metrics]
        self.results = standing(found)  # the newest run's first
        name_settings([self.results])

    @property
    def tasks(self) -> list[TaskRun]:
        return [result.parts[0] for result in self.results if not result.group]

    @property
    def headlines(self) -> list[Result]:
        """What the runs were asked for, less the tasks that such a group's score stands for."""
        asked = [result for result in self.results if result in self._asked_for]
        return sorted(asked, key=lambda result: result.parts[0].spec.benchmark)

    @property
    def step(self) -> int | None:
        """Of a checkpoint, by its label, its path or its revision."""
        revision = str(self.runs[0].arguments.get("revision", ""))
        found = (_STEP.findall(text) for text in (self.label, revision, self.full_name))
        return next((int(steps[-1]) for steps in found if steps), None)

    @property
    def series(self) -> str:
        """The same for the checkpoints of one training run: the name without the step."""
        return _STEP.sub("", self.full_name if _STEP.search(self.full_name) else self.label)

    @property
    def cost(self) -> Cost:
        used = [task.record.usage for task in self.tasks]
        counts = [_total(getattr(usage, name) for usage in used) for name in Cost._fields[:3]]
        runs = {task.saved for task in self.tasks}
        seconds = _total(finite(run.file.total_evaluation_time_seconds) for run in runs)
        requests, prompt, completion = (None if n is None else int(n) for n in counts)
        return Cost(requests, prompt, completion, seconds)

    def named(self, name: str) -> list[Result]:
        """One for each setting: the whole ones first, and then the newest."""
        namesakes = (result for result in self.results if result.name == name)
        return sorted(namesakes, key=lambda result: not result.is_whole)

    def sections(self) -> list[Section]:
        return sections_of(self.results)

    def require_scores(self) -> None:
        for task in self.tasks:
            if not task.reported:
                raise MedtasksError(
                    f"{task.saved.path} has no scores for {task.spec.name}, as after "
                    "--predict_only or a failed judge. `medtasks score RUN -o FOLDER` scores it "
                    "and saves the run."
                )

    def warn_of_other_versions(self) -> None:
        """For what publishes the scores as the runs reported them."""
        if names := [task.spec.name for task in self.tasks if task.reports_other_version]:
            warn_once(
                f"{first_few(names)}: scored by another version, whose figures may not compare "
                "with this one's. `medtasks score RUN -o FOLDER` brings them up to date."
            )

    def warn_of_others(self) -> None:
        for run in self.runs:
            run.warn_of_others()


def sections_of(results: Sequence[Result]) -> list[Section]:
    """A group over several benchmarks is in none."""
    run_together: dict[tuple[SavedRun | None, Path], list[Result]] = defaultdict(list)
    for result in results:
        if len({part.spec.folder for part in result.parts}) == 1:
            run_together[result.parts[0].run, result.parts[0].spec.folder].append(result)
    by_setting: dict[tuple[Path, str], list[Result]] = defaultdict(list)
    for (_, folder), own in run_together.items():
        setting = Setting.of([part for each in own for part in each.parts])
        label = setting.label(key for each in own for key in each.told_by)
        while {each.name for each in own} & {each.name for each in by_setting[folder, label]}:
            label += ", again"  # as where only tasks that are held to fewer shots differ
        by_setting[folder, label] += own
    return [Section(*key, own) for key, own in sorted(by_setting.items())]


def _asked_for(results: Sequence[Result]) -> Iterator[Result]:
    by_name = {result.name: result for result in results}

    def shown(result: Result) -> Iterator[Result]:
        if result.metrics:
            yield result
            for task in (by_name[part.spec.name] for part in result.parts):
                is_left_out = result.metrics[0] not in task.weightings
                if is_left_out or not set(task.second_metrics) <= set(result.metrics):
                    yield task
        else:
            for member in _members(result):
                yield from shown(by_name[member])

    def _members(result: Result) -> list[str]:
        """A member may be a tag, which stands for tasks."""
        names = result.group.members if result.group else ()
        leaves = result.run.catalogue.leaves
        return [n for m in names for n in ([m] if m in by_name else [t.name for t in leaves(m)])]

    inner = {member for result in results for member in _members(result)}
    for result in results:
        if result.name not in inner:
            yield from shown(result)


def _total(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
