"""MediConfusion after a run: each image's choice, and the run among the published models."""

from collections.abc import Iterator, Mapping, Sequence

from medtasks.data.source import Item
from medtasks.plots import Point, Scatter
from medtasks.published import published_tables
from medtasks.reviews import Answer, Reference, Review, commonest
from medtasks.summaries import TaskResult, titled
from medtasks.task_spec import TaskSpec

from .scoring import LETTERS, choice_scores
from .summary import CHANCE, joins_the_leaderboard, leaderboard_scores

FEATURED = {
    "mediconfusion": "Pairs of radiology images that look alike to models",
}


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
        return self.references("leaderboard", metric, "set_acc") if self.spec.has_images else ()


def choice(answer: Answer, suffix: str = "") -> str | None:
    member = answer.scores[f"confusion{suffix}"]
    assert isinstance(member, Sequence)
    return member[1] and str(member[1])


def _option(item: Item, letter: str) -> str:
    return f"{letter}: {item['options'][LETTERS.index(letter)]}"


def plots(runs: Mapping[str, Sequence[TaskResult]]) -> Iterator[Scatter]:
    """Blind and marked runs get a plot of their own, without the leaderboard."""
    results = [(run, result) for run, each in runs.items() for result in each]
    title, note = "Set accuracy against confusion", "Multiple choice is by the authors' parser."
    ranked = [entry for entry in results if joins_the_leaderboard(entry[1])]
    if ranked:
        theirs = published_tables(results[0][1].spec.folder)["leaderboard"]
        confusion, set_acc = theirs.column("confusion"), theirs.column("set_acc")
        models = [Point(confusion[model], set_acc[model], name=model) for model in theirs.rows]
        yield _scatter(title, ranked, models, f"Grey: the authors' leaderboard. {note}")
    if others := [entry for entry in results if not joins_the_leaderboard(entry[1])]:
        yield _scatter(title + ", other runs" * bool(ranked), others, [], note)


def _scatter(
    title: str, results: Sequence[tuple[str, TaskResult]], published: Sequence[Point], note: str
) -> Scatter:
    points = [*published, Point(CHANCE["confusion"], CHANCE["set_acc"], None, "chance", True)]
    for run, result in results:
        scores = leaderboard_scores(result)
        x, y = scores["confusion"], scores["set_acc"]
        if x is not None and y is not None:
            mode = result.spec.name.removeprefix("mediconfusion_").replace("_", ", ")
            points.append(Point(x, y, run, mode, named_in_plot=True))
    title = titled(title, [result for _, result in results])
    return Scatter(
        title, "confusion (lower is better)", "set accuracy", points, note=note, scale=100
    )


review_for = MediConfusionReview
