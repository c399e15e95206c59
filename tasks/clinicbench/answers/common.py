"""What the hooks of all ClinicBench data sets share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from medtasks.benchmark import About, Hooks, Prompt
from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording

from ..demonstrations import draw
from ..sets import DataSet


class Constant(NamedTuple):
    """The best reply to give to every item, and its score."""

    reply: str
    value: float


class ClinicHooks(Hooks):
    about = About(
        "ClinicBench",
        featured={
            "clinicbench": "Pharmacology questions, as OpenCompass runs it",
            "clinicbench_open": "The suite's 13 data sets that need no credentials",
            "clinicbench_suite": "All 17 clinical data sets; four need MIMIC access",
        },
        quoting_columns=("constant_reply",),
        main=("clinicbench_suite",),
    )
    max_shots: int | None = None
    questions_name_a_drug = False
    has_our_prompt = True

    def __init__(self, data_set: DataSet) -> None:
        super().__init__(data_set.name)
        self.data_set = data_set

    @abstractmethod
    def best_constants(self, items: Sequence[Item]) -> dict[str, Constant]:
        """For each metric of the paper's table, the primary one first."""

    def majority(self, items: Sequence[Item]) -> Mapping[str, float]:
        return {metric: best.value for metric, best in self.best_constants(items).items()}

    def source(self) -> Source:
        return self.data_set.source

    def read(self, path: Path) -> list[Item]:
        return self.data_set.read(path)

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        return Prompt({})

    def scorer_record(self) -> dict[str, str]:
        ours = {"split": self.data_set.split, "file_format": self.data_set.file_format}
        return {
            "demonstrations": "another split" if self.data_set.examples else "other test items",
            **{key: choice for key, choice in ours.items() if choice},
        }

    def data_record(self, items: Sequence[Item]) -> dict[str, Any]:
        constants = self.best_constants(items)
        return {"best_constant": {name: best._asdict() for name, best in constants.items()}}

    def demonstration_source(self) -> Source:
        return self.data_set.examples or self.data_set.source

    def demonstrations(
        self, items: Sequence[Item], pool: Sequence[Item], shots: int, seed: int | None
    ) -> list[list[Item]]:
        return draw(items, pool, shots, seed, by_rare_words=self.questions_name_a_drug)
