"""What a benchmark's `hooks.py` gives the pack."""

import statistics
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from medtasks.choices import labelled, letter_of, lettered, position_of
from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording
from medtasks.entities import Entities
from medtasks.replies.answer import answer_of
from medtasks.replies.choice import read_choice
from medtasks.replies.question import terms
from medtasks.replies.refusal import is_refusal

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


@dataclass(frozen=True)
class Reading:
    """What one response says. Its scores, its rates and what the report shows come from this."""

    response: str  # whole, for metrics that follow the authors' parser
    value: Any  # None makes the response invalid
    position: int | None = None  # of the option that it chose
    refused: bool | None = None  # None: if it is invalid, and declines to answer

    @classmethod
    def of_choice(cls, response: str, options: Sequence[str], stem: str = "") -> "Reading":
        """Its value is the letter of one of the options."""
        letter = read_choice(response, lettered(options), stem)
        return cls(response, letter, position_of(letter))

    @classmethod
    def of_text(cls, response: str, read: Callable[[str], Any] = answer_of) -> "Reading":
        """For free text, in which a refusal's words would pass for an answer."""
        refused = is_refusal(response)
        return cls(response, None if refused else read(response), refused=refused)

    @cached_property
    def rates(self) -> Mapping[str, float]:
        invalid = self.value is None
        refused = invalid and is_refusal(self.response) if self.refused is None else self.refused
        return {"invalid_rate": float(invalid), "refusal_rate": float(refused)}


class About(NamedTuple):
    """What `list`, tables, the report and cards say of a task. Each field has a default."""

    title: str = ""  # the benchmark's
    unit: str = ""  # the name of an independent unit: "image", say
    size: int | None = None  # where `includes` takes part of the source, and no data is at hand
    featured: Mapping[str, str] = {}  # a line on each name that `medtasks list` shows first
    # Of a task that is one of several wordings: `<name>_<variant>` is compared with `<name>`.
    variant: str = ""
    hub_id: str = ""
    hub_task: str = ""
    card_title: str = ""  # where `title` would claim too much
    quoting_columns: Sequence[str] = ()  # of the summary's tables, which --no-items leaves out
    main: Sequence[str] = ()  # what `--tasks all` stands for, if not the benchmark's own name


def likeliest(likelihoods: Sequence[Any]) -> int:
    """The position of the highest log-likelihood; a tie goes to the first."""
    return max(range(len(likelihoods)), key=lambda position: float(likelihoods[position]))


class Judging(ABC):
    """How a judge grades a benchmark's replies."""

    gold_field = "target"  # what the judge compares a response with

    @abstractmethod
    def messages(self, item: Item, answer: str, wording: Wording) -> list[dict[str, str]] | None:
        """The judge's prompt for a reply less its reasoning, or None if the item needs no judge."""

    @abstractmethod
    def read(self, verdict: str) -> Any:
        """The grade in the judge's text, or None if it is unreadable."""

    @abstractmethod
    def score(self, item: Item, grade: Any, by_rule: ItemScores) -> ItemScores:
        """The judged metrics. `grade` is None where the judge was not asked, or is unreadable."""

    def score_verdict(self, verdict: str) -> ItemScores:
        """The metrics that take the judge's text as the authors' code parses it."""
        return {}

    def reading(self, grade: Any, by_rule: Reading) -> Reading:
        """Another reading, where it is the judge who tells what the response chose."""
        return by_rule

    def known_answers(self, item: Item, others: Sequence[Item]) -> tuple[str, str] | None:
        """To examine the judge: a gold answer and a plainly wrong one, which others may lend."""
        return None

    def accepts(self, item: Item, grade: Any) -> bool:
        """Whether a readable grade calls the response right."""
        return bool(grade)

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
    """A benchmark's own rules for one task, from its YAML's `dataset_name` and `dataset_kwargs`.

    It gives `source`, `read` and `prompt`, and either `reading` and `grade`, or only `score`.
    """

    about = About()
    accuracy = "acc"  # the metric that `chance` and `majority` are of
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

    def reading(self, item: Item, response: str) -> Reading:
        return Reading.of_text(response, lambda text: answer_of(text) or None)

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        """A value for each metric. The reading itself gives `invalid_rate` and `refusal_rate`."""
        return self.score(item, reading.response)

    def score(self, item: Item, reply: str) -> ItemScores:
        """A value for each metric of the task, from the whole reply."""
        reading = self.reading(item, reply)
        return {**reading.rates, **self.grade(item, reading)}

    def prompts(self, item: Item, wording: Wording) -> list[Prompt]:
        """Every way in which the task asks one item."""
        return [self.prompt(item, wording)]

    def score_replies(self, item: Item, replies: Sequence[str]) -> ItemScores:
        """For several prompts: the replies to the first, one for each draw, then to the next."""
        raise NotImplementedError(f"{self.dataset_name} asks each item once")

    def choices(self, item: Item) -> list[str]:
        """For a log-likelihood task: the texts to score."""
        raise NotImplementedError(f"{self.dataset_name} has no log-likelihood task")

    def read_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> Reading:
        choices = self.choices(item)
        position = likeliest(likelihoods[: len(choices)])
        return Reading("", choices[position], position)

    def score_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> ItemScores:
        """Of each choice after the first prompt, then after the next."""
        return self.grade(item, self.read_likelihoods(item, likelihoods))

    def options(self, item: Item) -> list[str]:
        """Those that rotations and the contamination tests may move."""
        options = item.get("options")
        return list(map(str, options)) if isinstance(options, list) else []

    def key(self, item: Item) -> int | None:
        """The position of the right option, whose letter or text is the item's `target`."""
        options, target = self.options(item), str(item["target"])
        if target in lettered(options):
            return position_of(target)
        return options.index(target) if target in options else None

    def reordered(self, item: Item, order: Sequence[int]) -> Item:
        """The same item with the option from `order[n]` at position n."""
        moved = {letter_of(old): letter_of(new) for new, old in enumerate(order)}
        options = [item["options"][old] for old in order]
        return item | {"options": options, "target": moved.get(item["target"], item["target"])}

    def words(self, item: Item) -> list[str]:
        """The answers to an item that has a few, but no options: "yes" and "no", say."""
        return []

    def stem(self, item: Item) -> str:
        """What the options or the words answer. It must not hold the key."""
        return str(item.get("question", ""))

    def shown(self, item: Item, value: Any) -> str:
        """A reading's value or the item's `target`, for people."""
        options, text = self.options(item), str(value)
        return labelled(options, text) if text in lettered(options) else text

    def gold(self, item: Item) -> str:
        return self.shown(item, item["target"])

    def entities(self, item: Item, reading: Reading) -> Entities | None:
        return None

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        """Its labels by facet, such as a specialty: for a table, and for the report's filters."""
        return {}

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        """By metric: what guessing scores. It gets no free text right."""
        sizes = [len(self.words(item) or self.options(item)) for item in items]
        return {self.accuracy: statistics.fmean(n and 1 / n for n in sizes)} if any(sizes) else {}

    def majority(self, items: Sequence[Item]) -> Mapping[str, float] | Sequence[ItemScores]:
        """What the commonest answer scores: by metric, or on each item, to be aggregated."""
        places = Counter(key for key in map(self.key, items) if key is not None)
        texts = Counter(str(item["target"]) for item in items)
        return {self.accuracy: max([*places.values(), *texts.values()]) / len(items)}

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
