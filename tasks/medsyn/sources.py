"""The collections of cases, and where their files and images are."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from medtasks.base.record import DataStatus
from medtasks.data.folder import DataFolder, file_checksum, only_candidate
from medtasks.data.images import ImagePaths, Images
from medtasks.data.source import Item, Source
from medtasks.data.tables import TABLE_SUFFIXES
from medtasks.errors import BadDataError, MissingDataError
from medtasks.log import warn_once
from medtasks.paths import sample_path

from .cases import Case
from .mapping import Layout, load_mapping
from .readers.collection import CaseImages, Collection
from .readers.paths import Finder

MAPPING = ".mapping.yaml"
_NOT_COMPARABLE = (
    "These cases are the user's own. MEDSYN's are not public, and its prompts are "
    "unknown, so these scores are not comparable with the paper's."
)
_EXTENSION = "MEDSYN has no Japanese cases: medsyn_ja is medtasks' own extension of its protocol. "


@dataclass(frozen=True)
class Cases(Source):
    language: str = "en"
    is_extension: bool = False  # to a language that the paper does not have

    def layout(self, path: Path) -> Layout:
        return load_mapping(path) if _is_mapping(path) else Layout()

    def cases(self, path: Path) -> list[Item]:
        return [placed.case.as_item() for placed in self.layout(path).cases(path)]

    def images(self, folder: DataFolder, path: Path) -> Images:
        return ImagePaths(*self.layout(path).image_folders(path))


@dataclass(frozen=True)
class OwnCases(Cases):
    """`<language>.jsonl`, or whatever `<language>.mapping.yaml` names."""

    def collection(self, path: Path) -> Collection:
        layout = self.layout(path)
        return Collection.of(layout.cases(path), Finder(*layout.image_folders(path)), layout)

    def cases(self, path: Path) -> list[Item]:
        collection = self.collection(path)
        for placed, _ in collection.cases:
            for doubt in placed.doubts:
                warn_once(f"{placed.where}: {doubt}.")
        confidential = collection.settings.confidential
        if confidential is None:
            confidential = not _is_the_sample(path, self.name)
        return [item | {"confidential": confidential} for item in collection.items()]

    def images(self, folder: DataFolder, path: Path) -> Images:
        return CaseImages(self.layout(path).image_folders(path), lambda: self.collection(path))

    def locate(self, folder: DataFolder) -> Path:
        mapping = folder.find(self.language + MAPPING)
        table = folder.find_table(self.name)
        if mapping and table and load_mapping(mapping).table(mapping) != table:
            raise BadDataError(
                [f"{table} and {mapping} both give cases: remove one, or name the first as `file`."]
            )
        if found := mapping or table:
            return found
        raise MissingDataError(
            f"{self.name} is missing, and no public copy of MEDSYN's cases is known. Put your own "
            f"cases at {folder.path / self.name} (tasks/medsyn/README.md gives the format), "
            f"describe your spreadsheet in {self.language}{MAPPING} (docs/own-cases.md), or run "
            "medsyn_medthinkvqa, a public collection."
        )

    def checksum(self, path: Path, rows: Sequence[Item]) -> str:
        if not _is_mapping(path):
            return file_checksum(path)
        cases = [{key: row[key] for key in Case.model_fields} for row in rows]
        return hashlib.sha256(json.dumps(cases).encode()).hexdigest()

    def status(self, folder: DataFolder, path: Path, checksum: str, rows: int) -> DataStatus:
        table = self.layout(path).table(path)
        of_the_guide = sample_path() / "hospital" / folder.benchmark / "cases.csv"
        if table.is_file() and file_checksum(table) == file_checksum(of_the_guide):
            return "sample"
        return super().status(folder, path, checksum, rows)


def _is_the_sample(path: Path, name: str) -> bool:
    return file_checksum(path) == file_checksum(sample_path() / "medsyn" / name)


def _is_mapping(path: Path) -> bool:
    return path.name.lower().endswith(MAPPING)


@dataclass(frozen=True)
class MedThinkVqa(Cases):
    def layout(self, path: Path) -> Layout:
        return load_mapping(Path(__file__).with_name("medthinkvqa_mapping.yml"))

    def locate(self, folder: DataFolder) -> Path:
        renamed = [
            path
            for path in folder.files
            if path.stem.lower().startswith("medthinkvqa") and path.suffix in TABLE_SUFFIXES
        ]
        if renamed and not folder.find_table("test.jsonl"):
            return only_candidate(renamed)
        return super().locate(folder)

    def status(self, folder: DataFolder, path: Path, checksum: str, rows: int) -> DataStatus:
        if checksum == file_checksum(sample_path() / folder.benchmark / "medthinkvqa.jsonl"):
            return "sample"
        return super().status(folder, path, checksum, rows)


COLLECTIONS: dict[str, Cases] = {
    **{
        language: OwnCases(
            name=f"{language}.jsonl",
            origin="",
            rows=None,
            image_origin="wherever the cases came from, keep their paths,",
            caveat=(_EXTENSION if language == "ja" else "") + _NOT_COMPARABLE,
            confidential=True,
            language=language,
            is_extension=language == "ja",
        )
        for language in ("en", "zh", "ja")
    },
    "medthinkvqa": MedThinkVqa(
        name="MedThinkVQA/test.jsonl",
        other_name="test.jsonl",
        origin="https://huggingface.co/datasets/bio-nlp-umass/MedThinkVQA",
        rows=720,
        image_origin="the same data set, keep their paths,",
        caveat="These are MedThinkVQA's cases under MEDSYN's protocol, so the scores are "
        "comparable with neither paper's.",
    ),
}
