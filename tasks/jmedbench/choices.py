"""JMedBench's options, whose key is an index and whose target is a text."""

from collections.abc import Sequence

from medtasks.benchmark import Hooks
from medtasks.choices import Choosing
from medtasks.data.source import Item

from .multiple_choice import MultipleChoice


class ByText(Choosing):
    def stem(self, item: Item) -> str:
        return f"{item['context']}\n{item['question']}".strip()

    def key(self, item: Item) -> int:
        return int(item["answer_idx"])

    def reordered(self, item: Item, order: Sequence[int]) -> Item:
        options = [item["options"][old] for old in order]
        moved = order.index(item["answer_idx"])
        # Equal options tie, and a tie goes to the first.
        return item | {"options": options, "answer_idx": options.index(options[moved])}


def choosing_for(hooks: Hooks) -> Choosing | None:
    if isinstance(hooks, MultipleChoice) and hooks.data_set.layout != "pubmedqa":
        return ByText(hooks)
    return None
