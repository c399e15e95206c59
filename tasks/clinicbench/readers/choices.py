"""The files of the multiple-choice data sets."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from medtasks.data.fields import Identifier, Text, TextList, TextOrEmpty
from medtasks.data.grid import column_key
from medtasks.data.rows import read_headless_rows, read_rows
from medtasks.data.source import Item
from medtasks.data.tables import read_table
from medtasks.errors import BadDataError
from medtasks.replies.free_text import comparable

from .common import ItemRow, as_items, read_items

LETTERS = "ABCDE"

_capital = BeforeValidator(lambda value: str(value).strip().upper())
_OneOfFour = Annotated[Literal["A", "B", "C", "D"], _capital]
_OneOfFive = Annotated[Literal["A", "B", "C", "D", "E"], _capital]
_LETTERED_LINE = re.compile(r"^[ \t]*\(?([A-E])[.:)]", re.MULTILINE)


def _question(question: str, options: Sequence[str], key: str) -> Item:
    return {"question": question.strip(), "options": [o.strip() for o in options], "target": key}


def _has_column(path: Path, column: str) -> bool:
    first = read_table(path, ("question", column))[0]
    return column in map(column_key, first.values)


class _FourOptions(ItemRow):
    question: Text
    option_a: Text = Field(alias="option_A")
    option_b: Text = Field(alias="option_B")
    option_c: Text = Field(alias="option_C")
    option_d: Text = Field(alias="option_D")
    answer: _OneOfFour

    def fields(self) -> Item:
        options = (self.option_a, self.option_b, self.option_c, self.option_d)
        return _question(self.question, options, self.answer)


class Referral(_FourOptions):
    letter: Text

    def fields(self) -> Item:
        return {"text": self.letter, **super().fields()}


class _Mirrored(ItemRow):
    """The three columns of the Hugging Face copy that OpenCompass uses."""

    question: Text
    choices: TextList = Field(min_length=4, max_length=4)
    label: Text

    @field_validator("choices", mode="before")
    @classmethod
    def _without_letters(cls, value: Any) -> Any:
        text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
        before, *parts = _LETTERED_LINE.split(text)
        if not before.strip() and parts[::2] == list("ABCD"):
            return parts[1::2]
        if isinstance(value, str) and not value.lstrip().startswith("["):
            raise ValueError("must be four lines, from `A. <option>` to `D. <option>`")
        return value

    @field_validator("label")
    @classmethod
    def _as_letter(cls, label: str, info: ValidationInfo) -> str:
        if "choices" not in info.data:  # that fault is reported by itself
            return label
        options = dict(zip(LETTERS, map(comparable, info.data["choices"]), strict=False))
        given = re.fullmatch(r"\(?([A-Da-d])(?:[.:)](.*))?", label.strip(), re.DOTALL)
        if given and comparable(given[2] or "") in ("", options[given[1].upper()]):
            return given[1].upper()
        named = [letter for letter, text in options.items() if text == comparable(label)]
        if len(named) != 1:
            raise ValueError("must be a letter from A to D, alone or with that option's own text")
        return named[0]

    def fields(self) -> Item:
        return _question(self.question, self.choices, self.label)


def read_pharmacology(path: Path) -> list[Item]:
    return read_items(_Mirrored if _has_column(path, "choices") else _FourOptions, path)


class MedQa(ItemRow):
    question: Text
    options: TextList
    answer_idx: _OneOfFive

    @field_validator("options", mode="before")
    @classmethod
    def _in_order(cls, value: Any) -> list[Any]:
        """From an object by letter, or BigBio's list of keys and values; either may be a cell."""
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                value = parse(value) if isinstance(value, str) else value
        with suppress(KeyError, TypeError):
            value = {o["key"]: o["value"] for o in value} if isinstance(value, list) else value
        if not isinstance(value, dict) or set(value) != set(LETTERS):
            raise ValueError("must hold the options A to E; the four-option MedQA is another set")
        return [value[letter] for letter in LETTERS]

    def fields(self) -> Item:
        return _question(self.question, self.options, self.answer_idx)


class _MedMcqa(ItemRow):
    question: Text
    opa: TextOrEmpty
    opb: TextOrEmpty
    opc: TextOrEmpty
    opd: TextOrEmpty
    cop: Identifier

    @field_validator("cop")
    @classmethod
    def _labelled(cls, cop: str) -> str:
        if cop.upper() not in list("01234ABCD"):
            raise ValueError(f"{cop} is no option; the test split has no keys, so use validation")
        return cop.upper()

    def fields(self) -> Item:
        return _question(self.question, (self.opa, self.opb, self.opc, self.opd), self.cop)


def read_medmcqa(path: Path) -> list[Item]:
    """`cop` counts from 1 in the authors' files and from 0 on Hugging Face."""
    items = read_items(_MedMcqa, path)
    numbers = {item["target"] for item in items} - set(LETTERS)
    if numbers and ("0" in numbers) == ("4" in numbers):
        held = "both 0 and 4" if "0" in numbers else "neither 0 nor 4"
        raise BadDataError(
            [
                f"{path}, field 'cop': holds {held}, so it may count from 0 or from 1. "
                "Use the whole file, or write the keys as letters."
            ]
        )
    letters = dict(zip("0123" if "0" in numbers else "1234", LETTERS, strict=False))
    return [item | {"target": letters.get(item["target"], item["target"])} for item in items]


class _HubMmlu(ItemRow):
    question: Text
    choices: TextList = Field(min_length=4, max_length=4)
    answer: Identifier

    @field_validator("answer")
    @classmethod
    def _as_letter(cls, answer: str) -> str:
        letter = dict(zip("0123", LETTERS, strict=False)).get(answer, answer.upper())
        if letter not in list("ABCD"):
            raise ValueError("must be a number from 0 to 3, or a letter from A to D")
        return letter

    def fields(self) -> Item:
        return _question(self.question, self.choices, self.answer)


def read_mmlu(path: Path) -> list[Item]:
    columns = ("question", *(f"option_{letter}" for letter in "ABCD"), "answer")
    return as_items(read_headless_rows(path, _FourOptions, columns) or read_rows(path, _HubMmlu))
