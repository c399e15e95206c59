"""MediConfusion: its file, and each mode's prompt and choice."""

from collections.abc import Sequence
from pathlib import Path

from medtasks.benchmark import Hooks, ItemScores, Prompt, Response
from medtasks.choices import letter_of, lettered, position_of
from medtasks.data.rows import read_rows
from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording, fill
from medtasks.replies.choice import read_choice
from medtasks.replies.refusal import is_refusal

from .judging import CloserOption
from .rows import Pair
from .scoring import LETTERS, authors_choice, choice_scores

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

    def chosen(self, item: Item, response: Response) -> int | None:
        if isinstance(response, str):
            return position_of(read_choice(response, lettered(item["options"]), item["question"]))
        first, second = map(float, response)
        # The authors give a tie to A in GD, and to B in PS.
        return int(second > first if self._mode == "gd" else second >= first)

    def score_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> ItemScores:
        return choice_scores(item, letter_of(self.chosen(item, likelihoods)))

    def score(self, item: Item, reply: str) -> ItemScores:
        choice = letter_of(self.chosen(item, reply))
        refused = is_refusal(reply) and (choice is None or self._mode == "ff")
        return {
            **choice_scores(item, choice),
            **choice_scores(item, authors_choice(reply), "_authors"),
            "refusal_rate": (item["pair"], float(refused)),
        }


hooks_for = MediConfusion
