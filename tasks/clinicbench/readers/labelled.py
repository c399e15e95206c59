"""The files of the data sets whose answer is a label, or a list of labels or drugs."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from medtasks.data.fields import Identifier, OptionalIdentifier, Text, TextList
from medtasks.data.rows import read_headless_rows, read_rows
from medtasks.data.source import Item
from medtasks.data.text import parse_json, read_text
from medtasks.errors import BadDataError

from ..labels import HALLMARKS, RELATIONS
from ..sources import PUBMEDQA_TEST_IDS, folder_of
from .common import ItemRow, as_items, read_items

_lower = BeforeValidator(lambda value: str(value).strip().lower())


class DrugInteraction(ItemRow):
    question: Text
    answer: Annotated[Literal["yes", "no"], _lower]

    def fields(self) -> Item:
        return {"question": self.question, "target": self.answer}


class _Abstract(ItemRow):
    id: Identifier  # the PMID, by which the file holds it
    question: Text = Field(alias="QUESTION")
    contexts: TextList = Field(alias="CONTEXTS", min_length=1)
    final_decision: Annotated[Literal["yes", "no", "maybe"], _lower]

    def fields(self) -> Item:
        text = " ".join(self.contexts)
        return {"text": text, "question": self.question, "target": self.final_decision}


def read_pubmedqa(path: Path, *, test_half: bool = True) -> list[Item]:
    """A second file names the half that is the test set."""
    ids_path = PUBMEDQA_TEST_IDS.locate(folder_of(path))
    keys = parse_json(read_text(ids_path), ids_path)
    if not isinstance(keys, dict) or not all(isinstance(key, str) for key in keys.values()):
        raise BadDataError([f"{ids_path}: must map each PMID to its answer. Get the file again."])
    items = read_items(_Abstract, path)
    if clashes := [
        f"{path}, entry {item['id']}: is keyed {item['target']}, but {keys[item['id']]} in "
        f"{ids_path}. Get both files again."
        for item in items
        if item["id"] in keys and keys[item["id"]].strip().lower() != item["target"]
    ]:
        raise BadDataError(clashes)
    return [item for item in items if (item["id"] in keys) == test_half]


class _Sentence(ItemRow):
    id: OptionalIdentifier = Field(None, alias="index")
    sentence: Text
    label: Identifier

    def fields(self) -> Item:
        return {"text": self.sentence, "target": self.label}


class DrugPair(_Sentence):
    @field_validator("label")
    @classmethod
    def _as_relation(cls, label: str) -> str:
        for relation in RELATIONS:
            if relation.lower() == label.lower():
                return relation
        raise ValueError(f"must be one of {', '.join(RELATIONS)}")


class _GeneAndDisease(_Sentence):
    @field_validator("label")
    @classmethod
    def _as_word(cls, label: str) -> str:
        if label not in ("0", "1"):
            raise ValueError("must be 0 or 1")
        return "yes" if label == "1" else "no"


def read_gad(path: Path) -> list[Item]:
    """BioBERT's test files have a header, and its training files have none."""
    headless = read_headless_rows(path, _GeneAndDisease, ("sentence", "label"))
    return as_items(headless or read_rows(path, _GeneAndDisease))


class CancerAbstract(ItemRow):
    id: OptionalIdentifier = Field(None, alias="pmid")
    text: Text
    labels: TextList = Field(min_length=1)

    @field_validator("labels", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        if isinstance(value, str) and not value.lstrip().startswith("["):
            return [label for label in value.split(";") if label.strip()]
        return value

    @field_validator("labels")
    @classmethod
    def _known(cls, labels: list[str]) -> list[str]:
        names = list(dict.fromkeys(label.strip().lower() for label in labels))
        if unknown := [name for name in names if name not in HALLMARKS]:
            raise ValueError(f"{unknown[0]!r} is none of the ten hallmarks")
        return names

    def fields(self) -> Item:
        return {"text": self.text, "labels": self.labels, "target": "\n".join(self.labels)}


class Treatment(ItemRow):
    id: OptionalIdentifier = Field(None, alias="idx")
    disease: Text
    symptoms: TextList = Field(alias="Symptom")
    drugs: TextList = Field(alias="commonMedications", min_length=1)

    def fields(self) -> Item:
        return {
            "text": self.disease,
            "symptoms": self.symptoms,
            "labels": self.drugs,
            "target": "\n".join(self.drugs),
        }
