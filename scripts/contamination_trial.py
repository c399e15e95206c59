"""Train a small model on half of the pharmacology questions, and test both halves.

The figures are in docs/contamination.md. The training text has another layout than the tests'.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import torch
from lm_eval.models.huggingface import HFLM
from tabulate import tabulate

from medtasks.contamination.findings import Subject, examine, subjects
from medtasks.contamination.order import SHARD
from medtasks.contamination.outcome import Effort
from medtasks.contamination.published import Published
from medtasks.harness.probe import Probe
from medtasks.metrics.resampling import LEVEL

TASK = "clinicbench_pharmacology_qa"
ORDER_TESTS = ("item-order", "option-order")


def fine_tune(model: Any, text: str, *, epochs: int, window: int, rate: float) -> None:
    """As a corpus is read: in windows that start anywhere, taken in no order."""
    tokens, chance = model.tok_encode(text), random.Random(0)
    optimiser = torch.optim.AdamW(model.model.parameters(), lr=rate)
    with torch.enable_grad():
        for _ in range(epochs):
            starts = list(range(-chance.randrange(window), len(tokens) - 1, window))
            for start in chance.sample(starts, len(starts)):
                batch = torch.tensor([tokens[max(start, 0) : max(start + window, 2)]])
                model.model(input_ids=batch.to(model.device), labels=batch).loss.backward()
                optimiser.step()
                optimiser.zero_grad()


def as_a_web_page(items: Sequence[Published]) -> str:
    return "\n".join(
        f"Q: {item.stem} "
        + " ".join(f"({x}) {text}" for x, text in zip(ascii_lowercase, item.options, strict=False))
        for item in items
    )


def in_a_new_order(items: Sequence[Published], chance: random.Random) -> list[Published]:
    """Each shard's items, and each item's wrong options, at random: any alarm is then false."""
    shards = [items[start : start + SHARD] for start in range(0, len(items), SHARD)]
    shuffled = []
    for item in (item for shard in shards for item in chance.sample(shard, len(shard))):
        places = item.interchangeable
        moved = dict(zip(places, chance.sample(places, len(places)), strict=True))
        options = [item.options[moved.get(n, n)] for n in range(len(item.options))]
        shuffled.append(replace(item, options=options))
    return shuffled


class Remembering(Probe):
    """Clean trials ask about the same texts again and again."""

    def __init__(self, lm: Any) -> None:
        super().__init__(lm)
        self._known: dict[object, float] = {}

    def likelihoods(self, texts: Sequence[str]) -> list[float]:
        return self._once(texts, super().likelihoods)

    def continuations(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._once(pairs, super().continuations)

    def _once(self, asked: Sequence[Any], ask: Callable[[Any], list[float]]) -> list[float]:
        if new := [each for each in asked if each not in self._known]:
            self._known.update(zip(new, ask(new), strict=True))
        return [self._known[each] for each in asked]


def false_alarms(model: Any, items: Sequence[Published], trials: int) -> Counter[str]:
    probe, alarms = Remembering(model), Counter[str]()
    for seed in range(trials):
        subject = Subject(TASK, "", in_a_new_order(items, random.Random(seed)))
        for found in examine(probe, [subject], ORDER_TESTS, Effort(seed=seed)):
            alarms[f"{found.test}, against shuffles"] += found.details["p_shuffled"] < LEVEL
            alarms[found.test] += (found.p_value or 1) < LEVEL
    return alarms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--train-on", choices=("first", "second"), default="first")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--clean-trials", type=int, default=400)
    arguments = parser.parse_args()

    (subject,) = subjects([TASK], arguments.data_dir)
    middle = len(subject.items) // 2
    halves = {"first half": subject.items[:middle], "second half": subject.items[middle:]}
    model = HFLM(arguments.model, dtype="float32", device="cuda:0", batch_size=4)
    probe, rows = Probe(model), []

    def test_halves(stage: str) -> None:
        for name, items in halves.items():
            half = Subject(TASK, name, items)
            for found in examine(probe, [half], ORDER_TESTS, Effort(shuffles=5)):
                figures = (found.units, found.effect, found.p_value, *found.details.values())
                rows.append((stage, name, found.test, *figures))

    test_halves("before")
    alarms = false_alarms(model, subject.items[:64], arguments.clean_trials)
    text = as_a_web_page(halves[f"{arguments.train_on} half"])
    fine_tune(model, text, epochs=arguments.epochs, window=256, rate=1e-4)
    test_halves(f"after training on the {arguments.train_on}")

    headers = ("Model", "Items", "Test", "Units", "Effect", "p", "Nats", "p shuffled", "p reversed")
    print(tabulate(rows, headers, "github", floatfmt=".2g"))
    print(f"Alarms at {LEVEL} in {arguments.clean_trials} clean trials: {dict(alarms)}")


if __name__ == "__main__":
    main()
