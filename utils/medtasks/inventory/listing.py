"""Which tasks there are, what they need, and whether their data is here."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from medtasks.data.folder import data_root
from medtasks.errors import BadDataError, MissingDataError
from medtasks.harness.catalogue import Catalogue
from medtasks.settings import Settings
from medtasks.task_data import TaskData
from medtasks.task_spec import TaskSpec

_WORST_FIRST = ("missing", "invalid", "images missing", "sample", "here")


@dataclass(frozen=True)
class Listing:
    name: str
    kind: str
    needs: list[str]
    data: str


def list_tasks(data_dir: Path | None) -> list[Listing]:
    catalogue = Catalogue()
    # Templates and twins share their data, which is read once.
    distinct = {(spec.data_set, spec.has_images): spec for spec in catalogue.tasks.values()}
    states = {key: _data_state(spec, data_dir) for key, spec in distinct.items()}
    listings = []
    names_by_kind: dict[str, Iterable[str]] = {
        "group": catalogue.groups,
        "tag": catalogue.tags,
        "task": catalogue.tasks,
    }
    for name, kind in sorted((n, kind) for kind, names in names_by_kind.items() for n in names):
        leaves = catalogue.leaves(name)
        listings.append(
            Listing(
                name=name,
                kind=kind,
                needs=sorted({need for leaf in leaves for need in _needs(leaf)}),
                data=min(
                    (states[leaf.data_set, leaf.has_images] for leaf in leaves),
                    key=_WORST_FIRST.index,
                ),
            )
        )
    return listings


def _needs(spec: TaskSpec) -> list[str]:
    needs = {
        "images": spec.has_images,
        "log-likelihood": spec.uses_likelihoods,
        "judge": spec.is_judged,
    }
    return [need for need, applies in needs.items() if applies]


def _data_state(spec: TaskSpec, data_dir: Path | None) -> str:
    try:
        # Naming the root keeps a listing from downloading.
        data = TaskData(spec, Settings(data_dir=data_root(data_dir)))
    except MissingDataError:
        return "missing"
    except BadDataError:
        return "invalid"
    if spec.has_images and data.lacks_images():
        return "images missing"
    return "sample" if data.record["data"] == "sample" else "here"
