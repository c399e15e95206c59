"""MediConfusion after a run: each image's choice, and the run among the published models."""

from collections.abc import Iterator, Mapping, Sequence

from medtasks.data.source import Item
from medtasks.plots import Point, Scatter
from medtasks.reviews import Answer, Reference, Review, commonest
from medtasks.summaries import TaskResult, titled
from medtasks.task_spec import TaskSpec

from .scoring import LETTERS, choice_scores
from .summary import CHANCE, LEADERBOARD

_BESIDE_A_SCORE = ("Gemini 2.0 Pro", "GPT-4o (2024-05-13)")


class MediConfusionReview(Review):
    published_note = "Published figures are from the authors' leaderboard, which names no mode."

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec)
        self.title, self.dataset_id = "MediConfusion", "shahab7899/MediConfusion"

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        return {"category": item["categories"]}

    def key(self, item: Item) -> str:
        return _option(item, item["target"])

    def reading(self, answer: Answer) -> str | None:
        letter = choice(answer)
        return letter and _option(answer.item, letter)

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        return CHANCE

    def majority(self, items: Sequence[Item]) -> Mapping[str, float]:
        letter = commonest(item["target"] for item in items)
        return self.aggregated([choice_scores(item, letter) for item in items])

    def published(self, name: str) -> Sequence[Reference]:
        metric = "set_acc_authors" if "set_acc_authors" in self.spec.metrics else "set_acc"
        shown = _BESIDE_A_SCORE if self.spec.has_images else ()
        return [Reference(model, metric, LEADERBOARD[model][0] / 100) for model in shown]


def choice(answer: Answer, suffix: str = "") -> str | None:
    member = answer.scores[f"confusion{suffix}"]
    assert isinstance(member, Sequence)
    return member[1] and str(member[1])


def _option(item: Item, letter: str) -> str:
    return f"{letter}: {item['options'][LETTERS.index(letter)]}"


def plots(runs: Mapping[str, Sequence[TaskResult]]) -> Iterator[Scatter]:
    points = [
        Point(confusion / 100, set_acc / 100, name=model)
        for model, (set_acc, confusion) in LEADERBOARD.items()
    ]
    points.append(Point(CHANCE["confusion"], CHANCE["set_acc"], None, "chance", True))
    for run, results in runs.items():
        for result in results:
            suffix = "_authors" if "set_acc_authors" in result.values else ""
            x, y = result.values[f"confusion{suffix}"], result.values[f"set_acc{suffix}"]
            if x is not None and y is not None:
                mode = result.spec.name.removeprefix("mediconfusion_").replace("_", ", ")
                points.append(Point(x, y, run, mode, named_in_plot=True))
    yield Scatter(
        titled("Set accuracy against confusion", [r for each in runs.values() for r in each]),
        "confusion (lower is better)",
        "set accuracy",
        points,
        note="Grey: the authors' leaderboard. Multiple choice is by the authors' parser.",
    )


review_for = MediConfusionReview
