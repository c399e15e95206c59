"""Which tasks there are, what they need, and whether their data is here."""

import filecmp
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from medtasks.base.settings import Settings
from medtasks.benchmark import Hooks
from medtasks.data.folder import DataFolder, data_root
from medtasks.errors import BadDataError, MedtasksError, MissingDataError
from medtasks.harness.catalogue import Catalogue
from medtasks.paths import sample_path
from medtasks.task_spec import TaskSpec

_WORST_FIRST = ("missing", "invalid", "images missing", "sample", "here")


@dataclass(frozen=True)
class Listing:
    name: str
    kind: str
    needs: list[str]
    data: str
    items: int | None  # in the benchmark's own data, where that is known
    description: str | None  # of the featured names


class Inventory:
    def __init__(self, data_dir: Path | None) -> None:
        self._catalogue = catalogue = Catalogue()
        self._root = data_root(data_dir)
        self._folder = cache(lambda benchmark: DataFolder(self._root, benchmark))
        self._kinds = (
            dict.fromkeys(catalogue.tasks, "task")
            | dict.fromkeys(catalogue.tags, "tag")
            | dict.fromkeys(catalogue.groups, "group")
        )
        self.names = sorted(self._kinds)
        self.featured: dict[str, str] = {}
        for spec in catalogue.one_of_each_benchmark():
            namesake = {spec.benchmark: ""} if spec.benchmark in self._kinds else {}
            self.featured |= spec.about.featured or namesake
        if not self.featured.keys() <= self._kinds.keys():
            unknown = ", ".join(sorted(self.featured.keys() - self._kinds.keys()))
            raise MedtasksError(
                f"`featured` in a benchmark's About names no task: {unknown}. Remove it."
            )

    def matching(self, pattern: str) -> list[str]:
        """The names that hold the text, or that match it as --tasks would if it has wildcards."""
        wanted = pattern.lower() if set(pattern) & set("*?[") else f"*{pattern.lower()}*"
        if names := [name for name in self.names if fnmatchcase(name.lower(), wanted)]:
            return names
        near = get_close_matches(pattern, self.names, n=1)
        hint = f"Did you mean {near[0]}?" if near else "`medtasks list --all` shows every name."
        raise MedtasksError(f"No name matches {pattern!r}. {hint}")

    def listings(self, names: Sequence[str], *, read_rows: bool) -> list[Listing]:
        """Only reading the rows can find that data is `invalid`, or has `images missing`."""
        state_of: Callable[[TaskSpec], str] = self._read if read_rows else self._locate
        leaves = {name: self._catalogue.leaves(name) for name in names}
        # Templates and variants share their data, which is looked at once.
        distinct = {_data_key(leaf): leaf for each in leaves.values() for leaf in each}
        states = {key: state_of(spec) for key, spec in distinct.items()}
        sizes = {spec.data_set: self._size(spec) for spec in distinct.values()}
        return [
            Listing(
                name=name,
                kind=self._kinds[name],
                needs=sorted({need for leaf in own for need in _needs(leaf)}),
                data=min((states[_data_key(leaf)] for leaf in own), key=_WORST_FIRST.index),
                items=_total(own, sizes),
                description=self.featured.get(name),
            )
            for name, own in leaves.items()
        ]

    def _size(self, spec: TaskSpec) -> int | None:
        """A task that takes part of its source is counted, if the whole of that is here."""
        hooks, source = spec.hooks, spec.hooks.source()
        if spec.about.size or not _takes_part(spec):
            return spec.about.size or source.rows
        try:
            rows = hooks.read(source.locate(self._folder(spec.benchmark)))
        except (MissingDataError, BadDataError):
            return None
        return sum(map(hooks.includes, rows)) if len(rows) == source.rows else None

    def _locate(self, spec: TaskSpec) -> str:
        try:
            path = spec.hooks.source().locate(self._folder(spec.benchmark))
        except MissingDataError:
            return "missing"
        except BadDataError:
            return "invalid"
        sample = sample_path() / path.relative_to(self._root)
        return "sample" if sample.is_file() and filecmp.cmp(path, sample, shallow=False) else "here"

    def _read(self, spec: TaskSpec) -> str:
        from medtasks.scoring.task_data import TaskData  # slow to import

        try:
            # Naming the root keeps a listing from downloading.
            data = TaskData(spec, Settings(data_dir=self._root))
        except MissingDataError:
            return "missing"
        except BadDataError:
            return "invalid"
        if spec.has_images and data.lacks_images():
            return "images missing"
        return "sample" if data.record.data == "sample" else "here"


def _data_key(spec: TaskSpec) -> tuple[tuple[str, str], bool]:
    return spec.data_set, spec.has_images


def _takes_part(spec: TaskSpec) -> bool:
    return type(spec.hooks).includes is not Hooks.includes


def _total(leaves: Sequence[TaskSpec], sizes: Mapping[tuple[str, str], int | None]) -> int | None:
    """Parts of one source may overlap, but never come to more than it has."""
    own = {leaf.data_set: leaf for leaf in leaves}
    if None in (known := [sizes[data_set] for data_set in own]):
        return None
    total = sum(filter(None, known))
    if not all(map(_takes_part, own.values())):
        return total
    sources = {leaf.hooks.source() for leaf in own.values()}
    return min(total, sum(source.rows or total for source in sources))


def _needs(spec: TaskSpec) -> list[str]:
    needs = {
        "images": spec.has_images,
        "log-likelihood": spec.uses_likelihoods,
        "judge": spec.is_judged,
    }
    return [need for need, applies in needs.items() if applies]
