"""The case format. `case.schema.json` describes it for other tools."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from medtasks.data.fields import Identifier, OptionalText, Text, parsed_cell
from medtasks.data.rows import Row
from medtasks.data.source import Item
from medtasks.replies.meaning.names import name_key

from .evidence import TEXTUAL, type_named
from .readers.paths import checked
from .readers.settings import Slices, WindowChoice


def _structured(value: object) -> object:
    """A list or an object in a spreadsheet's cell. An empty cell is an absent value."""
    if isinstance(value, str):
        return (
            parsed_cell(value) if value.lstrip().startswith(("[", "{")) else value.strip() or None
        )
    return None if value != value else value  # NaN, as pandas writes it


def _paths(value: object) -> object:
    """A pattern may open with a bracket too."""
    listed = _structured(value)
    if isinstance(value, str) and not isinstance(listed, list):
        return [value] if value.strip() else []
    return listed or []


def _below_the_folder(path: str) -> str:
    checked(path)
    return path  # as typed, since it may be several


_Name = Annotated[Text, AfterValidator(str.strip)]
_Names = Annotated[list[_Name], BeforeValidator(lambda value: _structured(value) or [])]
_ImagePath = Annotated[Text, AfterValidator(_below_the_folder)]


class Evidence(BaseModel, extra="forbid"):
    """A misspelt key is refused, as it would lose its evidence."""

    type: Annotated[Text, AfterValidator(type_named)] | None = None  # None: by the modality
    text: OptionalText = None
    images: Annotated[list[_ImagePath], BeforeValidator(_paths)] = []
    expert_text: OptionalText = None
    window: WindowChoice = None
    slices: Slices = None

    @model_validator(mode="after")
    def _holds_something(self) -> "Evidence":
        if not (self.type or self.images):
            raise ValueError("has no type, which only DICOM images can do without")
        if not (self.text or self.images or self.expert_text):
            raise ValueError(f"the {self.type} evidence has no text, images or expert_text")
        if self.type in TEXTUAL and (self.images or self.expert_text):
            raise ValueError(f"{self.type} is text alone; give images under a visual type")
        return self

    def as_item(self) -> Item:
        return {
            "type": self.type,
            "text": self.text or "",
            "images": list(map(checked, self.images)),
            "expert_text": self.expert_text or "",
        }


class Case(Row):
    """Once `readers/cells.py` has read its lists, and found the option that is its `fdx`."""

    id: Identifier
    evidence: Annotated[list[Evidence], Field(min_length=1), BeforeValidator(_structured)]
    options: Annotated[list[_Name], Field(min_length=2, max_length=len(ascii_uppercase))]
    fdx: _Name
    ddx: Annotated[list[_Name] | None, BeforeValidator(_structured)] = None
    specialty: OptionalText = None
    synonyms: Annotated[dict[_Name, _Names] | None, BeforeValidator(_structured)] = None

    @field_validator("options")
    @classmethod
    def _distinct(cls, options: list[str]) -> list[str]:
        if repeated := [option for option in options if options.count(option) > 1]:
            raise ValueError(f"{repeated[0]!r} stands twice")
        return options

    @field_validator("ddx")
    @classmethod
    def _not_empty(cls, ddx: list[str] | None) -> list[str] | None:
        if ddx == []:
            raise ValueError("is an empty list, which any response would cover; fill it or omit it")
        return ddx

    @classmethod
    def name_in_errors(cls, values: Mapping[str, Any]) -> str:
        given = values.get("id")
        return f"case {given}" if isinstance(given, str | int | float) and given != "" else ""

    def as_item(self) -> Item:
        return {
            "id": self.id,
            "evidence": [each.as_item() for each in self.evidence],
            "options": self.options,
            "fdx": self.fdx,
            "ddx": list({name_key(name): name for name in self.ddx or [self.fdx]}.values()),
            "specialty": self.specialty or "",
            "synonyms": [[name, *others] for name, others in (self.synonyms or {}).items()],
        }
