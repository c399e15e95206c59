"""What a benchmark's `hooks.py` gives the pack."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording
from medtasks.replies.question import terms

# By metric: a number to average, or the values that its aggregation takes from one item.
ItemScores = Mapping[str, float | Sequence[Any]]
# A generated reply, the replies to an item's several prompts, or each choice's log-likelihood.
Response = str | Sequence[str] | Sequence[float]

# Where an image stands in a prompt. Unicode keeps these characters out of all real text.
IMAGE_PLACE = "\ufdd0image\ufdd1"


@dataclass(frozen=True)
class Prompt:
    """The parts of an item's prompt that its task's `doc_to_text` template does not hold."""

    fields: Mapping[str, Any]  # for the template, beside the item's own
    instruction: str = ""  # a system message, or else the start of the user's turn
    header: str = ""  # said once, before any demonstrations
    drop_first_line: bool = False  # of the item when it is asked; a demonstration stays whole
    # The image of each IMAGE_PLACE in the fields. None: all the item's images, after its text.
    images: Sequence[str] | None = None


def likeliest(likelihoods: Sequence[Any]) -> int:
    """The position of the highest log-likelihood; a tie goes to the first."""
    return max(range(len(likelihoods)), key=lambda position: float(likelihoods[position]))


class Judging(ABC):
    """How a judge grades a benchmark's replies."""

    @abstractmethod
    def messages(self, item: Item, answer: str, wording: Wording) -> list[dict[str, str]] | None:
        """The judge's prompt for a reply less its reasoning, or None if the item needs no judge."""

    @abstractmethod
    def read(self, verdict: str) -> Any:
        """The grade in the judge's text, or None if it is unreadable."""

    @abstractmethod
    def score(self, item: Item, grade: Any, by_rule: ItemScores) -> ItemScores:
        """The judged metrics. `grade` is None where the judge was not asked, or is unreadable."""


class ExaminedJudging(Judging):
    """Judging that can also say what a judge must make of some answers, and so examine it."""

    @abstractmethod
    def accepts(self, item: Item, grade: Any) -> bool:
        """Whether a readable grade calls the response right."""

    @abstractmethod
    def known_answers(self, item: Item, others: Sequence[Item]) -> tuple[str, str] | None:
        """A gold answer and a plainly wrong one, which the task's other items may lend."""

    def is_right(self, item: Item, by_rule: ItemScores) -> bool | None:
        """Whether a response is right, where rules are certain of it, as on a closed question."""
        return None

    @staticmethod
    def unrelated(text: str, candidates: Iterable[str]) -> str | None:
        """The first that has no word in common with the text, nor the start of one."""
        stems = {term[:4] for term in terms(text)}
        for candidate in candidates:
            if (own := {term[:4] for term in terms(candidate)}) and stems.isdisjoint(own):
                return candidate
        return None


class Hooks(ABC):
    """A benchmark's own rules for one task, from its YAML's `dataset_name` and `dataset_kwargs`."""

    max_shots: int | None = 0  # None: as many as the user asks for
    unit_size = 1  # how many items belong together, as the two of a pair do
    judging: Judging | None = None
    has_our_prompt = False  # its YAML holds sentences of ours, as the authors published none

    def __init__(self, dataset_name: str) -> None:
        self.dataset_name = dataset_name

    @abstractmethod
    def source(self) -> Source:
        """The file that holds the test items."""

    @abstractmethod
    def read(self, path: Path) -> list[Item]:
        """Every row of a source, validated, the rows of other tasks included."""

    @abstractmethod
    def prompt(self, item: Item, wording: Wording) -> Prompt: ...

    @abstractmethod
    def score(self, item: Item, reply: str) -> ItemScores:
        """A value for each metric of the task, from the whole reply."""

    def prompts(self, item: Item, wording: Wording) -> list[Prompt]:
        """Every way in which the task asks one item."""
        return [self.prompt(item, wording)]

    def score_replies(self, item: Item, replies: Sequence[str]) -> ItemScores:
        """For several prompts: the replies to the first, one for each draw, then to the next."""
        raise NotImplementedError(f"{self.dataset_name} asks each item once")

    def choices(self, item: Item) -> list[str]:
        """For a log-likelihood task: the texts to score."""
        raise NotImplementedError(f"{self.dataset_name} has no log-likelihood task")

    def score_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> ItemScores:
        """Of each choice after the first prompt, then after the next."""
        raise NotImplementedError(f"{self.dataset_name} has no log-likelihood task")

    def chosen(self, item: Item, response: Response) -> int | None:
        """The position of the option that a reply, or the choices' log-likelihoods, chose.

        `score` should go by it, as rotations, `--reread` and the report do.
        """
        return None if isinstance(response, str) else likeliest(response)

    def words(self, item: Item) -> list[str]:
        """The answers to an item that has a few, but no options: "yes" and "no", say."""
        return []

    def stem(self, item: Item) -> str:
        """What those words answer, for a judge who rereads a reply. It must not hold the key."""
        return str(item.get("question", ""))

    def scorer_record(self) -> dict[str, str]:
        """What the record should say of the scorer. Fails, before any request, if it cannot run."""
        return {}

    def data_record(self, items: Sequence[Item]) -> dict[str, Any]:
        """What the record should say of these items. `confidential` keeps their text unshown."""
        return {}

    def includes(self, item: Item) -> bool:
        """Whether a row of the source belongs to this task."""
        return True

    def unit(self, item: Item) -> str:
        """The id of the items that belong together, which a subset keeps or drops as one."""
        return str(item["id"])

    def ties(self, item: Item) -> list[str]:
        """Items that share any of these names are one independent unit, in every interval."""
        return [f"{self.dataset_name} {self.unit(item)}"]

    def flaw(self, item: Item) -> str | None:
        """What makes an item unanswerable or doubtful, although it is kept and scored."""
        return None

    def demonstration_source(self) -> Source | None:
        return None

    def read_demonstrations(self, path: Path) -> list[Item]:
        return self.read(path)

    def demonstrations(
        self, items: Sequence[Item], pool: Sequence[Item], shots: int, seed: int | None
    ) -> list[list[Item]]:
        """`shots` rows of the pool for each item. No seed means the authors' own."""
        raise NotImplementedError(f"{self.dataset_name} is zero-shot")
