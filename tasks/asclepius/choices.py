"""Asclepius's options, which stand inside its questions."""

from collections.abc import Sequence

from medtasks.benchmark import Hooks
from medtasks.choices import Choosing
from medtasks.data.source import Item

from .options import position_among_options, split_options


class InTheQuestion(Choosing):
    def stem(self, item: Item) -> str:
        return split_options(item["question"])[0].strip()

    def options(self, item: Item) -> list[str]:
        return list(split_options(item["question"])[1].values())

    def key(self, item: Item) -> int | None:
        return position_among_options(item["question"], item["target"].strip().upper())

    def reordered(self, item: Item, order: Sequence[int]) -> Item:
        """The texts change places; the letters and the spacing stay as the authors have them."""
        stem, options = split_options(item["question"])
        texts, rest, question = list(options.values()), item["question"][len(stem) :], stem
        for (letter, text), old in zip(options.items(), order, strict=True):
            start = rest.index(text, rest.upper().index(letter) + 1)
            question, rest = question + rest[:start] + texts[old], rest[start + len(text) :]
        key = self.key(item)
        target = item["target"] if key is None else list(options)[order.index(key)]
        return item | {"question": question + rest, "target": target}


def choosing_for(hooks: Hooks) -> Choosing | None:
    return InTheQuestion(hooks) if hooks.dataset_name == "mc" else None
