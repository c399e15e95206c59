"""What all JMedBench data sets share: their files, ids, templates and demonstrations."""

import random
from abc import abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

from medtasks.benchmark import About, Hooks, Prompt
from medtasks.data.fields import OptionalIdentifier
from medtasks.data.rows import Row, read_rows
from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording, fill
from medtasks.errors import MedtasksError, first_few
from medtasks.log import warn_once

from .sets import DataSet

_AUTHORS_SEED = 42
_FEATURED = {
    "jmedbench": "20 Japanese biomedical data sets, in five task types",
    "jmedbench_gen": "JMedBench with generated answers, for chat APIs",
    "jmedbench_mcqa_gen": "Japanese multiple-choice exams, for chat APIs",
    "jmedbench_ner": "Japanese biomedical named-entity recognition",
}


class SampleRow(Row):
    optional_id_column: ClassVar[str] = "sample_id"
    # Nobody can mend a published file, and the authors' code takes it as it is.
    ids_may_repeat: ClassVar[bool] = True

    sample_id: OptionalIdentifier = None

    def identity(self) -> str | None:
        return self.sample_id and f"sample_id {self.sample_id}"


class JMedBenchHooks(Hooks):
    texts: tuple[str, ...]  # the fields of an item that should not be empty
    unit_name, hub_task = "item", "text-generation"

    def __init__(self, data_set: DataSet, template: str) -> None:
        super().__init__(data_set.name)
        self.data_set = data_set
        self.template = template
        self.max_shots = data_set.max_shots
        self.about = About(
            "JMedBench",
            "passage" if data_set.layout in ("pubmedqa", "dc") else self.unit_name,
            featured=_FEATURED,
            variant=template,
            hub_id="Coldog2333/JMedBench",
            hub_task=self.hub_task,
        )

    @abstractmethod
    def row_model(self) -> type[SampleRow]: ...

    @abstractmethod
    def fields(self, row: Any) -> Item:
        """An item's fields but for its id, from a row of `row_model`."""

    @abstractmethod
    def content(self, item: Item) -> Hashable:
        """What is the same for two rows that ask the same thing."""

    def source(self) -> Source:
        return self.data_set.source("test")

    def demonstration_source(self) -> Source:
        return self.data_set.source("train")

    def read(self, path: Path) -> list[Item]:
        rows = read_rows(path, self.row_model())
        ids = [row.sample_id or str(number) for number, row in enumerate(rows)]
        return [named | self.fields(row) for named, row in zip(_told_apart(ids), rows, strict=True)]

    def read_demonstrations(self, path: Path) -> list[Item]:
        pool = [self.fields(row) for row in read_rows(path, self.row_model(), unique=False)]
        if empty := [str(number) for number, row in enumerate(pool, 1) if self._empty(row)]:
            warn_once(f"{path}, data row {first_few(empty)}: has an empty text, and may be shown.")
        return pool

    def flaw(self, item: Item) -> str | None:
        flaws = [f"has no {name}" for name in self._empty(item)]
        if "repeats" in item:
            flaws.append(f"repeats the sample_id {item['repeats']}")
        return " and ".join(flaws) or None

    def _empty(self, item: Item) -> list[str]:
        return [name for name in self.texts if not item[name].strip()]

    def instructed(self, wording: Wording, **slots: str) -> Prompt:
        """A prompt with the field that only the Instructed layout uses."""
        if self.template != "instructed":
            return Prompt({})
        template = wording[f"templates.{self.data_set.layout}.instructed"]
        return Prompt({"instructed": fill(template, **slots)})

    def demonstrations(
        self, items: Sequence[Item], pool: Sequence[Item], shots: int, seed: int | None
    ) -> list[list[Item]]:
        """The authors' draw: with replacement, and afresh for each item in the file's order."""
        seed = _AUTHORS_SEED if seed is None else seed
        generator = random.Random(seed)
        drawn = []
        for item in items:
            shown = self.usable(generator.choices(pool, k=self.draws(shots, len(pool))), item)
            if len(shown) < shots:
                shown = self._topped_up(shown, item, pool, shots, seed)
            drawn.append(self.in_shown_order(shown[:shots]))
        return drawn

    def _topped_up(
        self, shown: list[Item], item: Item, pool: Sequence[Item], shots: int, seed: int
    ) -> list[Item]:
        """The authors show fewer. A generator of its own leaves later items' draws theirs."""
        generator = random.Random(f"{seed} {item['id']}")
        # A few rows nearly always do. Several passes serve data sets that allow repeats.
        for size in (min(20 * shots, len(pool)), *[len(pool)] * shots):
            shown = self.usable([*shown, *generator.sample(pool, size)], item)
            if len(shown) >= shots:
                return shown
        raise MedtasksError(
            f"only {len(shown)} row(s) can be shown before item {item['id']}. Lower --num_fewshot."
        )

    def draws(self, shots: int, pool_size: int) -> int:
        return min(2 * shots, pool_size)

    def usable(self, rows: Sequence[Item], item: Item) -> list[Item]:
        """Without repeats, and without the item itself."""
        distinct: dict[Hashable, Item] = {}
        for row in rows:
            distinct.setdefault(self.content(row), row)
        distinct.pop(self.content(item), None)
        return list(distinct.values())

    def in_shown_order(self, rows: list[Item]) -> list[Item]:
        return rows[::-1]


def _told_apart(ids: Sequence[str]) -> Iterator[Item]:
    """A second `7` is `7#2`."""
    in_the_file = set(ids)
    last: dict[str, int] = {}
    for id_ in ids:
        if id_ not in last:
            last[id_] = 1
            yield {"id": id_}
        else:
            last[id_] = next(n for n in count(last[id_] + 1) if f"{id_}#{n}" not in in_the_file)
            yield {"id": f"{id_}#{last[id_]}", "repeats": id_}
