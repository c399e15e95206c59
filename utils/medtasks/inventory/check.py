"""Checking every row and image of a benchmark, and reporting all faults in one go."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from medtasks.base.settings import Settings
from medtasks.benchmark import Hooks
from medtasks.data.folder import DataFolder, data_root
from medtasks.errors import BadDataError, MedtasksError, MissingDataError
from medtasks.harness.catalogue import Catalogue
from medtasks.scoring.task_data import TaskData
from medtasks.task_spec import TaskSpec, optional_hook


@dataclass
class Findings:
    items: dict[str, int] = field(default_factory=dict)  # by data set, where its rows are valid
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except BadDataError as error:
            self.errors += error.problems
        except MedtasksError as error:
            self.errors.append(str(error))


def specs_by_benchmark(benchmarks: Sequence[str]) -> dict[str, list[TaskSpec]]:
    """The tasks of these benchmarks, or of all if none is named."""
    specs = list(Catalogue().tasks.values())
    known = sorted({spec.benchmark for spec in specs})
    if unknown := [name for name in benchmarks if name not in known]:
        raise MedtasksError(
            f"There is no benchmark {unknown[0]!r}. Name one of {', '.join(known)}."
        )
    return {name: [s for s in specs if s.benchmark == name] for name in benchmarks or known}


def check_data(benchmarks: Sequence[str], data_dir: Path | None) -> dict[str, Findings]:
    """Without names, a benchmark that the user has no files of is no error, unless all are so."""
    known = specs_by_benchmark(benchmarks)
    root = data_root(data_dir)  # named from here on, so that nothing is downloaded
    wanted = benchmarks or [name for name in known if DataFolder(root, name).files] or known
    return {
        name: _check(specs, root)
        if name in wanted
        else Findings(warnings=[f"{root / name} has no files, so nothing was checked."])
        for name, specs in known.items()
    }


def _check(specs: Sequence[TaskSpec], root: Path) -> Findings:
    findings = Findings()
    folder = DataFolder(root, specs[0].benchmark)
    data_sets = {spec.data_set: spec.hooks for spec in specs}
    absent = [key for key, hooks in data_sets.items() if not _has_any_file(hooks, folder)]
    for key in data_sets:
        if key in absent and len(absent) < len(data_sets):  # users may want only some of them
            findings.warnings.append(f"{key[1]} is not in {folder.path}, so it was not checked.")
            continue
        with findings.collecting():
            _check_data_set([spec for spec in specs if spec.data_set == key], root, findings)
    findings.warnings += optional_hook(specs[0].folder, "checks", "warnings", lambda _: [])(folder)
    # Data sets that share a file find the same things.
    findings.errors = list(dict.fromkeys(findings.errors))
    findings.warnings = list(dict.fromkeys(findings.warnings))
    return findings


def main_tasks(specs: Sequence[TaskSpec]) -> list[TaskSpec]:
    """Those that stand for their data sets, which an ablation does not."""
    is_main = optional_hook(specs[0].folder, "checks", "is_main", lambda _spec: True)
    return list(filter(is_main, specs))


def _has_any_file(hooks: Hooks, folder: DataFolder) -> bool:
    for source in filter(None, (hooks.source(), hooks.demonstration_source())):
        with suppress(MissingDataError):
            with suppress(BadDataError):  # two files of one name, which the check itself reports
                source.locate(folder)
            return True
    return False


def _check_data_set(specs: Sequence[TaskSpec], root: Path, findings: Findings) -> None:
    main = main_tasks(specs)[0]
    try:
        data = TaskData(main, Settings(data_dir=root))
    except BadDataError as error:  # the training file's faults belong in the same report
        findings.errors += error.problems
        if source := specs[0].hooks.demonstration_source():
            with suppress(MissingDataError):
                folder = DataFolder(root, specs[0].benchmark)
                specs[0].hooks.read_demonstrations(source.locate(folder))
        return
    findings.items[specs[0].hooks.dataset_name] = len(data.items)
    findings.warnings += data.warnings() + data.flaws()
    for spec in specs:
        with findings.collecting():
            wording = data.wording()
            for item in data.items:
                spec.hooks.prompts(item, wording)
            if spec.options == main.options:  # others may make other items of the rows
                spec.check(data.items, wording)
            findings.warnings += wording.warnings()
    with findings.collecting():
        try:
            data.demonstrations(shots=1, seed=None)
        except MissingDataError as error:
            findings.warnings.append(f"Only zero-shot runs will work. {error}")
    findings.warnings += data.changes()
    with_images = [
        data if spec is main else TaskData(spec, Settings(data_dir=root))
        for spec in image_variants(specs)
    ]
    if with_images:
        _check_images(max(with_images, key=lambda each: len(each.image_ids())), findings)


def image_variants(specs: Iterable[TaskSpec]) -> list[TaskSpec]:
    """One task for each way of asking, since an ablation sends only some of the images."""
    with_images = (spec for spec in specs if spec.has_images)
    return list({(spec.data_set, str(spec.options)): spec for spec in with_images}.values())


def _check_images(data: TaskData, findings: Findings) -> None:
    if data.lacks_images():
        findings.errors.append(data.missing_images_message())
    for image in data.image_ids():
        if image in data.folder_images:
            with findings.collecting():
                data.inspect_image(image).decode()
    findings.warnings += data.changes()
