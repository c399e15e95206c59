"""MEDSYN after a run: each case's diagnoses, and its images against its expert text."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from medtasks.choices import labelled, letter_of
from medtasks.data.source import Item
from medtasks.plots import Point, Scatter
from medtasks.reviews import Answer, Reference, Review, commonest
from medtasks.summaries import TaskResult, titled
from medtasks.task_spec import TaskSpec

from .differential import listed
from .evidence import TYPES, VISUAL
from .hooks import Sensitivity
from .summary import OTHER_PROMPTS

FEATURED = {
    "medsyn_medthinkvqa": "Differential and final diagnosis of public cases",
    "medsyn": "Diagnosis of your own English and Chinese cases",
}


class CaseReview(Review):
    published_note = OTHER_PROMPTS

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec)
        self.title, self.unit_name = "MEDSYN", "case"
        if spec.hooks.dataset_name == "medthinkvqa":
            self.dataset_id = "bio-nlp-umass/MedThinkVQA"
            self.dataset_title = "MedThinkVQA, by MEDSYN's protocol"

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        return {"specialty": [item["specialty"]]} if item["specialty"] else {}

    def published(self, name: str) -> Sequence[Reference]:
        """MEDSYN's own figures are on cases that are not public, so no run stands beside them."""
        if name != "medsyn_medthinkvqa_fdx":
            return ()
        return self.references("medthinkvqa", "fdx_acc", caution=", other prompts")


class DifferentialReview(CaseReview):
    def key(self, item: Item) -> str:
        return str(item["fdx"] if self.spec.is_judged else item["target"])

    def reading(self, answer: Answer) -> str | None:
        return "; ".join(listed(answer.item, str(answer.response))) or None


class ChoiceReview(CaseReview):
    """A sensitivity task is read by its answers to the first prompt, which has all evidence."""

    def key(self, item: Item) -> str:
        return _option(item, item["target"])

    def reading(self, answer: Answer) -> str | None:
        item, response = answer.item, answer.response
        if isinstance(response, str) or self.spec.uses_likelihoods:
            letter = letter_of(self.spec.hooks.chosen(item, response))
            return letter and _option(item, letter)
        assert isinstance(self.spec.hooks, Sensitivity)
        draws = len(response) // len(self.spec.hooks.views(item))
        counts = Counter(
            letter_of(self.spec.hooks.chosen(item, str(reply))) for reply in response[:draws]
        )
        return "; ".join(
            f"{_option(item, letter) if letter else 'no choice'} ({count} of {draws})"
            for letter, count in counts.most_common()
        )

    def is_right(self, answer: Answer) -> bool | None:
        """Of sampled replies, more than half must be."""
        share = answer.scores["fdx_acc"]
        return isinstance(share, float) and share > 0.5

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        return {"fdx_acc": statistics.fmean(1 / len(item["options"]) for item in items)}

    def majority(self, items: Sequence[Item]) -> Mapping[str, float]:
        keys = [item["target"] for item in items]
        return {"fdx_acc": keys.count(commonest(keys)) / len(keys)}


def _option(item: Item, letter: str) -> str:
    return labelled(item["options"], letter)


def review_for(spec: TaskSpec) -> Review:
    return (DifferentialReview if spec.options["mode"] == "ddx" else ChoiceReview)(spec)


def plots(runs: Mapping[str, Sequence[TaskResult]]) -> Iterator[Scatter]:
    results = [(run, result) for run, each in runs.items() for result in each]
    for name in dict.fromkeys(r.spec.name for _, r in results if "nmse" in r.values):
        own = [(run, result) for run, result in results if result.spec.name == name]
        points = [
            Point(scores[f"expert_jsd_{kind}"][0], scores[f"jsd_{kind}"][0], run, TYPES[kind].en)
            for run, result in own
            for _, scores in result.scored_items()
            for kind in VISUAL
            if scores[f"expert_jsd_{kind}"][1]
        ]
        if points and own[0][1].spec.has_images:
            yield Scatter(
                titled(f"{name}: images against expert text", [result for _, result in own]),
                "sensitivity to the expert's text (bits)",
                "sensitivity to the images (bits)",
                points,
                diagonal=True,
                note="A point is one type of evidence in one case. Below the line, the images "
                "moved the answer less than the expert's reading of them did.",
            )
