"""JMedBench's named-entity recognition."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache

from medtasks.benchmark import ItemScores, Prompt, Reading
from medtasks.data.fields import Text, TextList, TextOrEmpty
from medtasks.data.source import Item
from medtasks.data.wording import Wording, fill
from medtasks.entities import Entities, marked_sets
from medtasks.metrics.sets import set_fractions
from medtasks.replies.entities import read_entities
from medtasks.replies.entity_names import gold_entities

from .common import JMedBenchHooks, SampleRow

_SPARE_DRAWS = 10
_LEGACY_TYPES = ("Disease", "Medicine Key", "Medicine Value")
# MRNER and NRNER texts open with a question of their own, which the authors spot by these words.
_OWN_QUESTION_WORDS = ("以下の", "において")


class Passage(SampleRow):
    text: TextOrEmpty
    labels: TextList
    entity_type: Text


class Ner(JMedBenchHooks):
    texts = ("text",)
    unit_name, hub_task = "passage", "token-classification"

    def row_model(self) -> type[Passage]:
        return Passage

    def fields(self, row: Passage) -> Item:
        return {
            "text": row.text,
            "entity_type": row.entity_type,
            "labels": row.labels,
            "target": ", ".join(row.labels),
        }

    def content(self, item: Item) -> Hashable:
        return str(item["text"]).strip()

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        name = item["entity_type"]
        if name in _LEGACY_TYPES:
            name = wording.table("ner.legacy_entity_type_to_japanese").get(name, name)
        fields, header = {"entity_name": name}, self._header(item, name, wording)
        if self.template == "standard":
            return Prompt(fields, header="" if _has_question_words(item["text"]) else header)
        # The authors look for the words anywhere, and so delete some one-line items whole.
        first_line, _, rest = item["text"].partition("\n")
        opens_with_question = _has_question_words(first_line) and bool(rest.strip())
        return Prompt(fields, header=header, drop_first_line=opens_with_question)

    def draws(self, shots: int, pool_size: int) -> int:
        return shots + _SPARE_DRAWS

    def usable(self, rows: Sequence[Item], item: Item) -> list[Item]:
        """Labelled, and not the item itself. The authors keep repeats here."""
        return [row for row in rows if row["labels"] and self.content(row) != self.content(item)]

    def in_shown_order(self, rows: list[Item]) -> list[Item]:
        return rows

    def reading(self, item: Item, response: str) -> Reading:
        gold, kind = _gold_names(tuple(item["labels"])).keys(), item["entity_type"]
        return Reading.of_text(response, lambda text: read_entities(text, gold, kind, item["text"]))

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        fractions = set_fractions(reading.value or set(), gold_entities(item["labels"]))
        return {**fractions, "f1_authors": _authors_f1(reading.response, item["labels"])}

    def entities(self, item: Item, reading: Reading) -> Entities:
        predicted, gold = reading.value or set(), _gold_names(tuple(item["labels"]))
        names = {entity: ",".join(entity) for entity in predicted} | gold
        return Entities(item["text"], marked_sets(predicted, gold.keys(), names))

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        return {"entity type": [item["entity_type"]]}

    def ties(self, item: Item) -> list[str]:
        """MRNER and NRNER ask several things of one text, each in a first line of its own."""
        first_line, _, rest = item["text"].strip().partition("\n")
        return [rest.strip() or first_line]

    def _header(self, item: Item, name: str, wording: Wording) -> str:
        if self.template == "minimal":
            return ""
        header = wording[f"ner.header.{self.template}"]
        if self.template != "english_centric":
            return fill(header, entity_type=name)
        # The authors' code crashes on a type that their table lacks.
        english = wording.table("ner.entity_type_en").get(name, item["entity_type"].lower())
        return fill(header, entity_type_en=english)


@lru_cache(maxsize=1)  # the report reads an item's replies one after the other
def _gold_names(labels: tuple[str, ...]) -> dict[tuple[str, ...], str]:
    return {entity: label for label in labels for entity in gold_entities([label])}


def _has_question_words(text: str) -> bool:
    return all(word in text for word in _OWN_QUESTION_WORDS)


def _authors_f1(reply: str, labels: Sequence[str]) -> float:
    """The first line, split only at a comma and a space, against the labels as stored."""
    line = reply.partition("\n")[0].strip() or "none"
    predicted = {piece.strip().lower() for piece in line.split(", ")}
    gold = {label.strip().lower() for label in labels}
    return 2 * len(predicted & gold) / (len(predicted) + len(gold))
