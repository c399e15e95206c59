"""Cases with their images found, and the names under which those images leave the folder."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from medtasks.data.dicom.files import SUFFIXES
from medtasks.data.images import ImagePaths, Location, has_image_suffix
from medtasks.data.source import Item
from medtasks.errors import BadDataError

from ..cases import Evidence
from ..evidence import type_of_modality
from .cells import PlacedCase
from .paths import Finder
from .series import Picture, Series, Study
from .settings import Settings

_OWN_NAME = "#"  # in every id that is not a path, as in 17#ct-3


class Part(NamedTuple):
    """One piece of a case's evidence, with its files."""

    evidence: Evidence
    study: Study
    by_type: dict[str, list[Series]]


@dataclass
class Collection:
    cases: list[tuple[PlacedCase, list[Part]]]
    settings: Settings

    @classmethod
    def of(cls, cases: Sequence[PlacedCase], finder: Finder, settings: Settings) -> "Collection":
        found, problems = [], []
        for placed in cases:
            parts = []
            for number, evidence in enumerate(placed.case.evidence, 1):
                where = f"{placed.where}, {evidence.type or 'images'} (evidence {number})"
                try:
                    parts.append(_part(where, evidence, finder, settings))
                except ValueError as error:
                    problems.append(f"{where}: one of its paths {error}. Mend that row.")
                except BadDataError as error:
                    problems += error.problems
            found.append((placed, parts))
        if problems:
            raise BadDataError(problems)
        return cls(found, settings)

    @cached_property
    def hides_names(self) -> bool:
        """Not by default, since a run's image ids must match those of earlier runs."""
        if self.settings.confidential is not None:
            return self.settings.confidential
        parts = [part for _, parts in self.cases for part in parts]
        # A window, or a missing file's name, tells of DICOM where the images are not at hand.
        return any(part.evidence.window or self.settings.window for part in parts) or any(
            file.header or file.name.lower().endswith(SUFFIXES)
            for part in parts
            for file in part.study.files
        )

    def items(self) -> list[Item]:
        """A field that only some collections need is on all of their items, and on no others."""
        items = [
            placed.case.as_item() | {"evidence": [*self._evidence(placed.case.id, parts, {})]}
            for placed, parts in self.cases
        ]
        sampled = [list(_sampled(parts)) for _, parts in self.cases]
        for item, own in zip(items, sampled, strict=True):
            item |= {"sampled_series": own} if any(sampled) else {}
        return items

    def renamed(self) -> dict[str, Picture]:
        """The images whose ids are not their paths."""
        pictures: dict[str, Picture] = {}
        for placed, parts in self.cases:
            list(self._evidence(placed.case.id, parts, pictures))
        return pictures

    def _evidence(
        self, case_id: str, parts: list[Part], renamed: dict[str, Picture]
    ) -> Iterator[dict[str, object]]:
        counts: Counter[str] = Counter()
        for part in parts:
            for kind, series in part.by_type.items():
                ids = []
                for picture in (picture for each in series for picture in each.shown):
                    counts[kind] += 1
                    ids.append(picture.name)
                    if self._hides(picture, part.study):
                        ids[-1] = f"{case_id}{_OWN_NAME}{kind}-{counts[kind]}"
                        renamed[ids[-1]] = picture
                yield part.evidence.as_item() | {"type": kind, "images": ids}

    def _hides(self, picture: Picture, study: Study) -> bool:
        """An export's names often come from its headers, and a missing folder may be an export."""
        if picture.path is None and not has_image_suffix(picture.name):
            return True
        return self.hides_names or any(file.header for file in study.files)


def _part(where: str, evidence: Evidence, finder: Finder, settings: Settings) -> Part:
    entries = [
        e for cell in evidence.images for e in finder.entries(cell, settings.comma_separates)
    ]
    study = Study.of(where, entries)
    by_type: dict[str, list[Series]] = {}
    for series in study.series(
        evidence.window or settings.window, evidence.slices or settings.slices
    ):
        header = series.shown[0].header
        kind = evidence.type or type_of_modality(header.modality if header else "")
        by_type.setdefault(kind, []).append(series)
    if len(by_type) > 1 and evidence.expert_text:
        raise BadDataError(
            [
                f"{where}: has one expert_text for the images of {', '.join(by_type)}. "
                "Give each type its own images and expert_text."
            ]
        )
    return Part(evidence, study, by_type or {evidence.type or "other": []})


def _sampled(parts: list[Part]) -> Iterator[dict[str, object]]:
    for part in parts:
        for kind, series in part.by_type.items():
            for each in series:
                if len(each.shown) < each.length:
                    yield {"type": kind, "shown": len(each.shown), "of": each.length}


class CaseImages(ImagePaths):
    """By path, or by the id that stands for one. Only such an id makes it read the cases."""

    def __init__(self, folders: Sequence[Path], read: Callable[[], Collection]) -> None:
        super().__init__(*folders)
        self._read = read

    @cached_property
    def _renamed(self) -> dict[str, Picture]:
        return self._read().renamed()

    def _picture(self, image_id: str) -> Picture | None:
        return self._renamed.get(image_id) if _OWN_NAME in image_id else None

    def candidates(self, image_id: str) -> list[Path]:
        if picture := self._picture(image_id):
            return [picture.path] if picture.path else []
        try:
            return super().candidates(image_id)
        except ValueError:  # the id of a case that has since been removed
            return []

    def locate(self, image_id: str) -> Location:
        picture = self._picture(image_id)
        if picture and picture.path:
            return Location(picture.path, picture.frame, picture.alias)
        return super().locate(image_id)
