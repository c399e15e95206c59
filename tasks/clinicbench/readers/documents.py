"""The authors' two files of hospital records, which derive from MIMIC."""

from pathlib import Path
from typing import ClassVar

from pydantic import Field

from medtasks.data.fields import OptionalIdentifier, Text
from medtasks.data.source import Item

from .common import ItemRow, read_items


class _Record(ItemRow):
    ids_may_repeat: ClassVar[bool] = True  # an admission can have several notes


class Stay(_Record):
    id: OptionalIdentifier = Field(None, alias="hadm_id")
    subject_id: OptionalIdentifier = None
    instruct: Text
    answer: Text

    def fields(self) -> Item:
        patient = self.subject_id or self.id or ""
        return {"text": self.instruct, "patient": patient, "target": self.answer}


class Discharge(_Record):
    id: OptionalIdentifier = Field(None, alias="key")
    discharge_summary: Text
    discharge_instruction: Text

    def fields(self) -> Item:
        return {
            "text": self.discharge_summary,
            "patient": self.id or "",
            "target": self.discharge_instruction,
        }


def read_records(model: type[_Record], path: Path) -> list[Item]:
    """Where the file's ids repeat, the rows' numbers stand in for them."""
    items = read_items(model, path)
    if len({item["id"] for item in items}) < len(items):
        items = [item | {"id": str(number)} for number, item in enumerate(items)]
    return items
