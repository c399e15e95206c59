"""A benchmark's `manifest.json`: where its files are published, and what is known of them."""

from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel, Field

from medtasks.errors import MedtasksError

_PAGES = {
    "github": "https://github.com/{0}/blob/{1}/{2}",
    "github-release": "https://github.com/{0}/releases/download/{1}/{2}",
    "huggingface": "https://huggingface.co/datasets/{0}/blob/{1}/{2}",
    "pmc": "https://{0}.s3.amazonaws.com/{2}",
}


class _Entry(BaseModel, frozen=True, extra="forbid"):
    note: str = ""


class Origin(_Entry, frozen=True):
    host: Literal["github", "github-release", "huggingface", "pmc"]
    repository: str
    revision: str | None  # None where none is known, so that what comes from it is never official
    licence: str

    @property
    def label(self) -> str:
        return f"{self.host}:{self.repository}@{self.revision or 'unpinned'}"

    def page(self, path: str) -> str:
        """Where a person finds that file."""
        return _PAGES[self.host].format(self.repository, self.revision or "main", quote(path))


class File(_Entry, frozen=True):
    name: str  # below the benchmark's folder, as a task's `Source` names it
    origin: str
    path: str  # upstream
    sha256: str | None
    count: int
    needed_by: str | None = None  # the `Source` that is read together with it
    other_sha256: tuple[str, ...] = ()  # of the same table, as published in other formats


class ImageSet(_Entry, frozen=True):
    needed_by: str
    origin: str
    count: int | None
    archive: str | None = None  # a ZIP file of them all; without it, each is a file of its own
    index: str | None = None  # for PubMed Central: the file that names each image's figure


class Passage(_Entry, frozen=True):
    """Where a prompt stands in an upstream JSON or Python file."""

    origin: str
    path: str
    name: str | None = None  # in Python: a variable, a keyword argument or a function
    occurrence: int = 1  # of that name, from the top
    keys: tuple[str, ...] = ()  # into the value
    # What stands for each expression that has no constant value.
    slots: "dict[str, str | Passage]" = Field(default_factory=dict)
    lower_case_values: bool = False

    def files(self) -> set[tuple[str, str]]:
        inner = [slot.files() for slot in self.slots.values() if isinstance(slot, Passage)]
        return {(self.origin, self.path)}.union(*inner)


class NotPublic(_Entry, frozen=True):
    name: str
    count: int | None
    licence: str
    remedy: str


class Manifest(_Entry, frozen=True):
    origins: dict[str, Origin] = Field(default_factory=dict)
    files: tuple[File, ...] = ()
    images: tuple[ImageSet, ...] = ()
    wording: dict[str, Passage] = Field(default_factory=dict)  # by key of `prompts.json`
    not_public: tuple[NotPublic, ...] = ()

    def file(self, name: str) -> File:
        """The file of that name, or else the one that stands in for it."""
        own = [file for file in self.files if file.name == name]
        if found := own or [file for file in self.files if file.needed_by == name]:
            return found[0]
        raise MedtasksError(f"manifest.json has no file named {name!r}. Add it under `files`.")

    def images_of(self, source_name: str) -> ImageSet | None:
        return next((each for each in self.images if each.needed_by == source_name), None)

    def is_pinned(self, label: str) -> bool:
        return any(each.revision and each.label == label for each in self.origins.values())


@cache
def manifest_of(task_folder: Path) -> Manifest:
    """A benchmark without a manifest has nothing to download."""
    path = task_folder / "manifest.json"
    return Manifest.model_validate_json(path.read_bytes()) if path.exists() else Manifest()
