"""Downloading all that is public of some benchmarks, and listing what is not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from medtasks.data.fetch.batch import Outcome
from medtasks.data.fetch.fetcher import Fetcher
from medtasks.data.folder import DataFolder, data_root, file_checksum
from medtasks.data.source import Source, image_ids
from medtasks.errors import MedtasksError, MissingDataError
from medtasks.inventory.check import image_variants, specs_by_benchmark
from medtasks.paths import sample_path
from medtasks.task_spec import TaskSpec


@dataclass
class Fetched:
    folder: str
    downloaded: int = 0  # files
    licences: list[str] = field(default_factory=list)
    not_public: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        self.downloaded += outcome.downloaded
        self.errors += outcome.failures


def fetch_data(benchmarks: Sequence[str], data_dir: Path | None) -> dict[str, Fetched]:
    root = data_root(data_dir)
    if root == sample_path():
        raise MedtasksError(
            f"The data root {root} is the sample. Unset MEDTASKS_DATA, or name another folder."
        )
    return {
        name: _fetch(specs, DataFolder(root, name))
        for name, specs in specs_by_benchmark(benchmarks).items()
    }


def _fetch(specs: Sequence[TaskSpec], folder: DataFolder) -> Fetched:
    fetcher = Fetcher(specs[0].folder, folder)
    manifest = fetcher.manifest
    fetched = Fetched(
        str(folder.path),
        licences=list(
            dict.fromkeys(f"{o.repository}: {o.licence}" for o in manifest.origins.values())
        ),
    )
    named = (s for spec in specs for s in (spec.hooks.source(), spec.hooks.demonstration_source()))
    sources = [source for source in dict.fromkeys(named) if source and fetcher.files_of(source)]
    try:
        absent = [entry for entry in manifest.not_public if not folder.find_table(entry.name)]
        fetched.not_public = [f"{entry.name}: {entry.remedy}" for entry in absent]
        fetched.add(fetcher.tables(sources, verify=True))
        fetched.add(fetcher.wording(verify=True))
        for source in sources:
            try:
                path = source.locate(folder)
            except MissingDataError:  # its download has failed, and is listed
                continue
            fetched.warnings += _doubts(source, path, fetcher)
            if manifest.images_of(source.name):
                hooks = [s.hooks for s in image_variants(specs) if s.hooks.source() == source]
                images = image_ids(item for each in hooks for item in each.read(path))
                fetched.add(fetcher.images(source, path, images, verify=True))
    except MedtasksError as error:  # the other benchmarks are still fetched
        fetched.errors.append(str(error))
    return fetched


def _doubts(source: Source, path: Path, fetcher: Fetcher) -> list[str]:
    if fetcher.store.receipt(path) or file_checksum(path) in source.checksums:
        return []
    return [
        f"{path} is your own copy, and not known to be the published one. It is kept; "
        "move it away to have the published one downloaded."
    ]
