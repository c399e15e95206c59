"""Findings and impressions: from a table, from MIMIC-CXR's reports, or from Open-i's."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from pydantic import Field

from medtasks.data.fields import OptionalIdentifier, Text
from medtasks.data.folder import DataFolder, only_candidate
from medtasks.data.grid import column_key
from medtasks.data.source import Item, SelectedItems
from medtasks.data.tables import read_table
from medtasks.data.text import read_bytes
from medtasks.errors import BadDataError, MissingDataError, first_few
from medtasks.log import warn_once

from ..sources import folder_of, is_index
from .common import ItemRow, read_items

_SPLIT_COLUMNS = ("study_id", "subject_id", "split")
_SPLITS = ("train", "validate", "test")
_REPORTS_ARCHIVE = "mimic-cxr-reports.zip"
_HEADING = re.compile(r"^[ \t]*([A-Z][A-Z ()/,-]{1,60}):(?=\s|[A-Za-z]|$)", re.MULTILINE)
# Capitals and a colon also open the parts of a section, as in `LUNGS: Clear.`
_SECTION = re.compile(
    "FINDING|IMPRESSION|CONCLUSION|RECOMMENDATION|NOTIFICATION|COMMENT|ADDENDUM|COMPARISON"
    "|TECHNIQUE|INDICATION|HISTORY|EXAM|WET READ"
)
_OPEN_I_STEP = 10


class _Report(ItemRow):
    id: OptionalIdentifier = Field(None, alias="uid")
    findings: Text
    impression: Text

    def fields(self) -> Item:
        return {"text": self.findings, "target": self.impression}


def read_iu_xray(path: Path) -> list[Item]:
    if not is_index(path):
        return read_items(_Report, path)
    numbered = {int(file.stem): file for file in path.parent.glob("*.xml") if file.stem.isdecimal()}
    files = {number: numbered[number] for number in sorted(numbered) if number % _OPEN_I_STEP == 0}
    reports = [{"id": str(number), **_open_i_sections(file)} for number, file in files.items()]
    return _our_split(path.parent, reports, "every tenth Open-i report")


def _open_i_sections(path: Path) -> Item:
    try:
        root = ElementTree.fromstring(read_bytes(path))
    except ElementTree.ParseError as error:
        raise BadDataError([f"{path}: not valid XML ({error}). Get the file again."]) from None
    texts = {part.get("Label"): (part.text or "").strip() for part in root.iter("AbstractText")}
    return {"text": texts.get("FINDINGS", ""), "target": texts.get("IMPRESSION", "")}


def read_mimic_cxr(path: Path) -> list[Item]:
    if not is_index(path):
        return read_items(_Report, path)
    patients = _test_studies(path)
    texts = _report_files(folder_of(path), patients)
    reports = [
        {"id": study, "patient": patient, **_mimic_sections(texts[study].decode(errors="replace"))}
        for study, patient in patients.items()
    ]
    return _our_split(path, reports, "MIMIC-CXR-JPG's test studies")


def _test_studies(path: Path) -> dict[str, str]:
    """Each one's patient. The file has a row for each of 377,110 images."""
    if path.suffix.lower() == ".gz":
        try:
            text = gzip.decompress(read_bytes(path)).decode("utf-8-sig")
            lines = csv.DictReader(io.StringIO(text))
            table = [(f"row {number}", values) for number, values in enumerate(lines, 2)]
        except (OSError, EOFError, zlib.error, UnicodeError, csv.Error) as error:
            raise BadDataError([f"{path}: cannot be unpacked ({error}). Get it again."]) from None
    else:
        table = list(read_table(path, _SPLIT_COLUMNS))
    names = {column_key(name): name for name in table[0][1]} if table else {}
    columns = [names.get(column_key(column), column) for column in _SPLIT_COLUMNS]
    patients, problems = {}, []
    for place, values in table:
        study, patient, split = (str(values.get(name)).strip().lower() for name in columns)
        study, patient = study.removesuffix(".0"), patient.removesuffix(".0")
        if not (study.isdecimal() and patient.isdecimal() and split in _SPLITS):
            problems.append(
                f"{path}, {place}: needs numbers as study_id and subject_id, and a split of "
                f"{', '.join(_SPLITS)}. Mend that row."
            )
        elif split == "test":
            patients[study] = patient
    if problems:
        raise BadDataError(problems)
    return patients


def _report_files(folder: DataFolder, studies: Collection[str]) -> Mapping[str, bytes]:
    """By study, from loose files or else from PhysioNet's archive."""
    wanted = {f"s{study}.txt": study for study in studies}
    loose: dict[str, list[Path]] = {}
    for path in folder.files:
        if path.name in wanted:
            loose.setdefault(wanted[path.name], []).append(path)
    texts = {study: read_bytes(only_candidate(paths)) for study, paths in loose.items()}
    if len(texts) < len(wanted) and (archive := folder.find(_REPORTS_ARCHIVE)):
        try:
            with zipfile.ZipFile(archive) as members:
                for member in members.namelist():
                    if study := wanted.get(PurePosixPath(member).name):
                        texts.setdefault(study, members.read(member))
        except (zipfile.BadZipFile, zlib.error, OSError) as error:
            raise BadDataError([f"{archive}: is damaged ({error}). Get it again."]) from None
    if missing := [name for name, study in wanted.items() if study not in texts]:
        raise MissingDataError(
            f"{len(missing):,} of MIMIC-CXR's {len(wanted):,} test reports are missing "
            f"({first_few(missing)}): put {_REPORTS_ARCHIVE}, or its files/ folder, in "
            f"{folder.path}. Or run clinicbench_open, which needs no credentialed data."
        )
    return texts


def _mimic_sections(report: str) -> Item:
    headings = [found for found in _HEADING.finditer(report) if _SECTION.search(found[1])]
    ends = [heading.start() for heading in headings[1:]] + [len(report)]
    sections = {
        heading[1].strip(): " ".join(report[heading.end() : end].split())
        for heading, end in zip(headings, ends, strict=False)
    }
    return {"text": sections.get("FINDINGS", ""), "target": sections.get("IMPRESSION", "")}


def _our_split(path: Path, reports: list[Item], split: str) -> list[Item]:
    whole = [report for report in reports if report["text"] and report["target"]]
    split = f"medtasks' own: {split}, where there are both findings and an impression"
    if left_out := len(reports) - len(whole):
        warn_once(f"{path}: {left_out:,} of {len(reports):,} are left out. The split is {split}.")
    return SelectedItems(whole, {"split": split, "reports_left_out": left_out})
