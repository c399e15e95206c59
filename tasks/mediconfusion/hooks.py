"""MediConfusion: its file, and each mode's prompt and choice."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from medtasks.benchmark import About, Hooks, ItemScores, Prompt, Reading
from medtasks.choices import letter_of, lettered
from medtasks.data.rows import read_rows
from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording, fill

from .judging import CloserOption
from .rows import Pair
from .scoring import CHANCE, LETTERS, authors_choice, choice_scores

_SOURCE = Source.from_manifest(
    Path(__file__).parent,
    "dataset.json",
    image_origin="PubMed Central, as tasks/mediconfusion/README.md describes,",
)
_PROMPT_KEYS = {
    "mc": "prompts.mc.gpt",
    "gd": "prompts.greedy.default",
    "ff": "prompts.gpt4.default",
}


class MediConfusion(Hooks):
    about = About(
        "MediConfusion",
        featured={"mediconfusion": "Pairs of radiology images that look alike to models"},
        hub_id="shahab7899/MediConfusion",
    )
    unit_size = 2
    judging = CloserOption()

    def __init__(self, dataset_name: str, mode: str) -> None:
        super().__init__(dataset_name)
        self._mode = mode

    def source(self) -> Source:
        return _SOURCE

    def read(self, path: Path) -> list[Item]:
        return [item for pair in read_rows(path, Pair) for item in pair.as_items()]

    def unit(self, item: Item) -> str:
        return str(item["pair"])

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        text = item["question"]
        if self._mode in _PROMPT_KEYS:
            options = () if self._mode == "ff" else item["options"]
            text = fill(wording[_PROMPT_KEYS[self._mode]], text, *options)
        return Prompt({"user_turn": text}, instruction=wording["init_prompts.default"] + "\n")

    def choices(self, item: Item) -> list[str]:
        return list(LETTERS if self._mode == "gd" else item["options"])

    def reading(self, item: Item, response: str) -> Reading:
        if self._mode == "ff":  # the judge tells which option it comes closer to
            return Reading.of_text(response)
        return Reading.of_choice(response, item["options"], item["question"])

    def read_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> Reading:
        first, second = likelihoods
        # The authors give a tie to A in GD, and to B in PS.
        position = int(second > first if self._mode == "gd" else second >= first)
        return Reading("", LETTERS[position], position)

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        by_authors = choice_scores(item, authors_choice(reading.response), "_authors")
        return choice_scores(item, letter_of(reading.position)) | by_authors

    def shown(self, item: Item, value: str) -> str:
        return f"{value}: {lettered(item['options'])[value]}"

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        return {"category": item["categories"]}

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        return CHANCE

    def majority(self, items: Sequence[Item]) -> Sequence[ItemScores]:
        letter = statistics.mode(sorted(item["target"] for item in items))
        return [choice_scores(item, letter) for item in items]


hooks_for = MediConfusion
