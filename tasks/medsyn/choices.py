"""MEDSYN's options for the final diagnosis."""

from medtasks.benchmark import Hooks
from medtasks.choices import Choosing
from medtasks.data.source import Item

from .hooks import Differential


class Diagnoses(Choosing):
    def stem(self, item: Item) -> str:
        return "\n".join(each["text"] for each in item["evidence"] if each["text"])


def choosing_for(hooks: Hooks) -> Choosing | None:
    return None if isinstance(hooks, Differential) else Diagnoses(hooks)
