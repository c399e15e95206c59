"""What `medtasks data check` says of MEDSYN's cases beyond their faults, and what it previews."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from medtasks.data.folder import DataFolder
from medtasks.data.source import Item
from medtasks.data.tables import TABLE_SUFFIXES
from medtasks.errors import MedtasksError, MissingDataError, first_few
from medtasks.replies.meaning.names import holds, name_key
from medtasks.task_spec import TaskSpec

from . import views
from .differential import names_of
from .evidence import spelling_key
from .mapping import ColumnMapping
from .readers.cells import PlacedCase
from .readers.collection import Collection, Part
from .readers.settings import CT_WINDOWS
from .sources import COLLECTIONS, MAPPING, OwnCases

_MAPPING_SUFFIXES = (".yaml", ".yml")
_TABLE_SUFFIXES = (*TABLE_SUFFIXES, ".xls", ".xlsm", ".ods")
_NAMED_AS_CASES = re.compile(r"[a-z]{2}(?:[-_. ].*)?|cases?|症例.*|病例.*", re.IGNORECASE)
_SHORTEST_IDENTIFIER = 4  # or half that in Japanese or Chinese; less turns up by chance


def warnings(folder: DataFolder) -> Iterator[str]:
    yield from _unread_files(folder)
    for source in COLLECTIONS.values():
        with suppress(MedtasksError):  # which the check reports by itself
            if isinstance(source, OwnCases):
                path = source.locate(folder)
                yield from _of_collection(path, source.collection(path))


def is_main(spec: TaskSpec) -> bool:
    """The task that shows the most: all evidence, and the options."""
    return spec.name.endswith("_fdx")


def beside_preview(item: Item) -> dict[str, list[str]]:
    """What the model does not see, by heading."""
    return {
        "Gold answer": [f"{item['target']}. {item['fdx']}"],
        "Reference differential": item["ddx"],
        "Synonyms": [" = ".join(group) for group in item["synonyms"]],
        "Sampled series": [
            f"{each['type']}: {each['shown']} of {each['of']} images"
            for each in item.get("sampled_series", ())
        ],
        "Expert text": [
            f"{e['type']}: {e['expert_text']}" for e in item["evidence"] if e["expert_text"]
        ],
    }


def _unread_files(folder: DataFolder) -> Iterator[str]:
    """Tables among images are passed over: they belong to an export, and may be named from it."""
    read, homes, data_sets, is_all_known = set(), {folder.path}, [], True
    for source in COLLECTIONS.values():
        try:
            read.add(path := source.locate(folder))
            layout = source.layout(path)
        except MedtasksError as error:
            is_all_known &= isinstance(error, MissingDataError)
            continue
        read.add(layout.table(path).resolve())
        if isinstance(source, OwnCases):
            homes |= {path.parent, layout.table(path).parent}
        if isinstance(layout, ColumnMapping) and layout.dataset:
            data_sets.append(path.parent / layout.dataset)
    read = {path.resolve() for path in read}
    languages = [name for name, source in COLLECTIONS.items() if isinstance(source, OwnCases)]
    for path in folder.files:
        suffix, name = path.suffix.lower(), path.name.lower()
        is_placed = path.parent in homes or _NAMED_AS_CASES.fullmatch(path.stem)
        is_table = suffix in _TABLE_SUFFIXES and is_all_known and is_placed
        is_mapping = suffix in _MAPPING_SUFFIXES and (is_placed or "mapping" in name)
        if not (is_table or is_mapping or MAPPING in name) or path.resolve() in read:
            continue
        is_wanted = not is_all_known and name.removesuffix(MAPPING) in languages
        is_other = name == "prompts.json" or name.startswith("~$")  # Excel's lock
        if not (is_wanted or is_other or any(map(path.is_relative_to, data_sets))):
            yield (
                f"No task reads {path}. Each of {', '.join(languages)} has one file of cases: "
                f"<language>.jsonl (or .xlsx, .csv), or the `file` of <language>{MAPPING}."
            )


def _of_collection(path: Path, collection: Collection) -> Iterator[str]:
    items = collection.items()
    if sampled := [series for item in items for series in item.get("sampled_series", ())]:
        yield (
            f"{path}: `slices` samples {len(sampled):,} series, to "
            f"{sum(each['shown'] for each in sampled):,} of their "
            f"{sum(each['of'] for each in sampled):,} images. The results say so."
        )
    if lacking := [item["id"] for item in items if views.lacks_expert_text(item)]:
        yield (
            f"{path}: {len(lacking):,} case(s) have images with no expert_text "
            f"({first_few(lacking)}), which the expert-text ablation therefore leaves in."
        )
    for (placed, parts), item in zip(collection.cases, items, strict=True):
        of_case = [*placed.doubts, *_of_names(item), *_of_identity(placed, parts)]
        yield from (f"{placed.where}: {warning}." for warning in of_case)
        for part in parts:
            yield from (f"{part.study.where}: {warning}." for warning in _of_files(part))
            yield from (
                f"{file.alias}: leads to no image. Mend that cell, or put the images there."
                for file in part.study.files
                if file.path is None
            )


def _of_names(item: Item) -> Iterator[str]:
    names = names_of(item, item["fdx"])
    for each in item["evidence"]:
        if any(_holds(each["text"], name) for name in names):
            yield (
                f"the {each['type']} text, which the model sees, already holds the final "
                "diagnosis. Reword it, or move it to expert_text"
            )
    options = {name_key(option): option for option in item["options"]}.values()
    for number, name in enumerate(item["ddx"], 1):
        held = [option for option in options if _holds(name, option)]
        apart = [each for each in held if not any(each != o and holds(o, each) for o in held)]
        if len(apart) > 1:
            yield (
                f"entry {number} of the differential is read as one name, but holds several "
                "options. Separate them by line, ; or 、"
            )


def _holds(text: str, name: str) -> bool:
    """An abbreviation needs its capitals."""
    if name.isupper() and name.isascii():
        text = unicodedata.normalize("NFKC", text)
        return bool(re.search(rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])", text))
    return holds(text, name)


def _of_identity(placed: PlacedCase, parts: list[Part]) -> Iterator[str]:
    headers = [file.header for part in parts for file in part.study.files if file.header]
    ids = {header.patient_id for header in headers} - {""}
    if len(ids) > 1:
        yield f"its DICOM files are of {len(ids)} patients, by their ids. Check its paths"
    names = {name for header in headers for name in header.patient_names}
    names |= {"".join(reversed(name.split("^")[:2])) for name in names}
    typed = [placed.case.id, *(t for e in placed.case.evidence for t in (e.text, e.expert_text))]
    if any(
        len(key) * (1 if key.isascii() else 2) >= _SHORTEST_IDENTIFIER and key in spelling_key(text)
        for key in map(spelling_key, ids | names)
        for text in filter(None, typed)
    ):
        yield (
            "its id or its text holds the patient's name or id from its DICOM files. Unless that "
            "is a pseudonym, replace it in the table, whose cells are sent and saved as they are"
        )


def _of_files(part: Part) -> Iterator[str]:
    files = [file for file in part.study.files if file.path]
    headers = [file.header for file in files if file.header]
    look = "Text in the pixels reaches the model: look at them with --preview"
    if count := sum(header.declares_text for header in headers):
        yield f"{count:,} DICOM file(s) declare burned-in text. {look}"
    if count := sum(header.may_be_screenshot for header in headers):
        yield f"{count:,} DICOM file(s) are secondary captures, such as dose reports. {look}"
    if headers and len(files) > len(headers):
        yield f"{len(files) - len(headers):,} file(s) beside its DICOM are other images. {look}"
    if part.study.skipped:
        yield f"{part.study.skipped:,} file(s) hold no image, and are passed over"
    if files and part.evidence.type is None and "other" in part.by_type:
        yield "has no type, and no modality gives one, so it is shown as other evidence"
    is_named = part.evidence.window in CT_WINDOWS
    if is_named and files and not any(header.modality == "CT" for header in headers):
        yield f"the {part.evidence.window} window is not applied, as it is for CT in DICOM alone"
