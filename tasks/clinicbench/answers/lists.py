"""The data sets whose answer is a list: of drugs, of diseases, or of hallmarks of cancer."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from itertools import accumulate

from medtasks.benchmark import ItemScores, Reading
from medtasks.data.source import Item
from medtasks.entities import Entities, marked_sets
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.sets import set_fractions
from medtasks.replies.labels import read_labels
from medtasks.replies.name_lists import normalised, read_names, read_names_after_bar
from medtasks.replies.tagged_words import read_tagged_mentions

from ..labels import HALLMARKS
from .common import ClinicHooks, Constant

_OF_DISEASES = ClinicHooks.about._replace(unit="sentence", hub_task="token-classification")


class ListAnswer(ClinicHooks):
    @abstractmethod
    def predicted(self, item: Item, reply: str) -> Set[Hashable] | None:
        """In the terms of `wanted`, or None where the reply cannot be read."""

    def wanted(self, item: Item) -> Set[Hashable]:
        return self.names(item).keys()

    def names(self, item: Item) -> dict[str, str]:
        """The gold entries as a reply would write them, by their normal form."""
        return {form: name for name in item["labels"] if (form := normalised(name))}

    def as_reply(self, names: Sequence[str]) -> str:
        return "\n".join(names)

    def reading(self, item: Item, response: str) -> Reading:
        return Reading.of_text(response, lambda reply: self.predicted(item, reply))

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        return set_fractions(reading.value or set(), self.wanted(item))

    def gold(self, item: Item) -> str:
        return "; ".join(item["labels"]) or "(none)"

    def entities(self, item: Item, reading: Reading) -> Entities:
        """Only diseases stand in the text; drugs and hallmarks are just listed."""
        predicted = reading.value or set()
        names = {each: str(each) for each in predicted} | self.names(item)
        marks = marked_sets(predicted, self.wanted(item), names | dict(enumerate(item["labels"])))
        return Entities(item["text"] if self.about is _OF_DISEASES else "", marks)

    def best_constants(self, items: Sequence[Item]) -> dict[str, Constant]:
        """The best list is the commonest few entries, so only its length has to be found."""
        named = [self.names(item) for item in items]
        spellings = {form: name for names in named for form, name in names.items()}
        ranked = Counter(form for names in named for form in names).most_common()
        gold = sum(len(self.wanted(item)) for item in items)
        hits = accumulate(count for _, count in ranked)
        scores = [2 * hit / (size * len(items) + gold) for size, hit in enumerate(hits, 1)]
        if not scores:
            return {"f1": Constant("none", 0.0)}
        best = ranked[: scores.index(max(scores)) + 1]
        return {"f1": Constant(self.as_reply([spellings[form] for form, _ in best]), max(scores))}


class Drugs(ListAnswer):
    """A gold entry, often `Generic (Brand)`, is matched by either name, once."""

    def wanted(self, item: Item) -> Set[Hashable]:
        return set(range(len(item["labels"])))

    def names(self, item: Item) -> dict[str, str]:
        generics = [_drug_names(entry)[0] for entry in item["labels"]]
        return {normalised(name): name for name in generics}

    def predicted(self, item: Item, reply: str) -> Set[Hashable] | None:
        return self._matched(item, read_names(reply)) or None

    def _matched(self, item: Item, names: Iterable[str]) -> Set[Hashable]:
        unused = {n: set(map(normalised, _drug_names(e))) for n, e in enumerate(item["labels"])}
        predicted: set[Hashable] = set()
        for name in names:
            place = next((place for place, forms in unused.items() if name in forms), None)
            predicted.add(name if place is None else place)
            if place is not None:
                del unused[place]
        return predicted

    def best_constants(self, items: Sequence[Item]) -> dict[str, Constant]:
        """Scored as a reply is, since one entry's generic name can be another's brand."""
        reply = super().best_constants(items)["f1"].reply
        names = list(read_names(reply))
        counts = [set_fractions(self._matched(item, names), self.wanted(item)) for item in items]
        return {"f1": Constant(reply, AGGREGATIONS["pooled"].value([c["f1"] for c in counts]))}


def _drug_names(entry: str) -> list[str]:
    return [entry.partition(" (")[0], *re.findall(r" \(([^()]*)\)", entry)[-1:]]


class ListedEntities(ListAnswer):
    about = _OF_DISEASES

    def predicted(self, item: Item, reply: str) -> Set[Hashable] | None:
        return read_names_after_bar(reply, self.names(item), item["text"])

    def as_reply(self, names: Sequence[str]) -> str:
        return "| " + ", ".join(names)


class TaggedEntities(ListAnswer):
    about = _OF_DISEASES

    def predicted(self, item: Item, reply: str) -> Set[Hashable] | None:
        mentions = read_tagged_mentions(reply, "Disease")
        return None if mentions is None else _normal_forms(mentions)

    def as_reply(self, names: Sequence[str]) -> str:
        return "\n".join(f"{name}\tB" for name in names)


class Hallmarks(ListAnswer):
    def predicted(self, item: Item, reply: str) -> Set[Hashable] | None:
        return _normal_forms(read_labels(reply, HALLMARKS)) or None


def _normal_forms(names: Iterable[str]) -> set[str]:
    return set(map(normalised, names)) - {""}
