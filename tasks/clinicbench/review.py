"""ClinicBench after a run: what each kind of reply was read as, beside the best constant one."""

import statistics
from collections.abc import Hashable, Mapping, Sequence, Set

from medtasks.choices import labelled
from medtasks.data.source import Item
from medtasks.reviews import Answer, Entities, Review, marked_findings, marked_sets
from medtasks.task_spec import TaskSpec

from .answers.lists import Drugs, ListAnswer, ListedEntities, TaggedEntities
from .answers.single import SingleAnswer
from .baselines import best_constants
from .family import SLICE

_CHOICES = {"yes_no": 2, "yes_no_maybe": 3}
FEATURED = {
    "clinicbench": "Pharmacology questions, as OpenCompass runs it",
    "clinicbench_open": "The suite's 13 data sets that need no credentials",
    "clinicbench_suite": "All 17 clinical data sets; four need MIMIC access",
}


class ClinicReview(Review):
    quoting_columns = ("constant_reply",)

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec)
        self.title = "ClinicBench"
        if spec.hooks.dataset_name == "pharmacology_qa":
            self.dataset_title = f"ClinicBench, {SLICE}"

    def majority(self, items: Sequence[Item]) -> Mapping[str, float]:
        return {metric: best.value for metric, best in best_constants(self.spec, items).items()}

    def entities(self, answer: Answer) -> Entities | None:
        return marked_findings(answer) if "findings_f1" in self.spec.metrics else None


class SingleAnswerReview(ClinicReview):
    def __init__(self, spec: TaskSpec, hooks: SingleAnswer) -> None:
        super().__init__(spec)
        self._hooks = hooks

    def key(self, item: Item) -> str:
        return _spelt_out(item, item["target"])

    def reading(self, answer: Answer) -> str | None:
        read = self._hooks.answer(answer.item, str(answer.response))
        return read and _spelt_out(answer.item, read)

    def is_right(self, answer: Answer) -> bool | None:
        """F1 passes over an unreadable reply to an item with nothing to find."""
        if "acc" in self.spec.metrics:
            return answer.scores["acc"] == 1
        return bool(self._hooks.answer(answer.item, str(answer.response)) == answer.item["target"])

    def chance(self, items: Sequence[Item]) -> Mapping[str, float]:
        if "options" in items[0]:
            return {"acc": statistics.fmean(1 / len(item["options"]) for item in items)}
        count = _CHOICES.get(self._hooks.data_set.kind)
        return {"acc": 1 / count} if count else {}


class ListReview(ClinicReview):
    def __init__(self, spec: TaskSpec, hooks: ListAnswer) -> None:
        super().__init__(spec)
        self._hooks = hooks
        self._is_ner = isinstance(hooks, ListedEntities | TaggedEntities)
        if self._is_ner:
            self.hub_task, self.unit_name = "token-classification", "sentence"

    def key(self, item: Item) -> str:
        return "; ".join(item["labels"]) or "(none)"

    def reading(self, answer: Answer) -> str | None:
        if answer.scores["invalid_rate"]:
            return None
        names = self._names(answer)
        return "; ".join(sorted(names[each] for each in self._predicted(answer)))

    def entities(self, answer: Answer) -> Entities:
        """Only diseases stand in the text; drugs and hallmarks are just listed."""
        gold = self._hooks.gold(answer.item)
        marks = marked_sets(self._predicted(answer), gold, self._names(answer))
        return Entities(answer.item["text"] if self._is_ner else "", marks)

    def _predicted(self, answer: Answer) -> Set[Hashable]:
        reply = "" if answer.scores["invalid_rate"] else str(answer.response)
        return self._hooks.predicted(answer.item, reply) or set()

    def _names(self, answer: Answer) -> dict[Hashable, str]:
        item, is_drugs = answer.item, isinstance(self._hooks, Drugs)
        names: dict[Hashable, str] = {each: str(each) for each in self._predicted(answer)}
        names.update(enumerate(item["labels"]) if is_drugs else self._hooks.names(item).items())
        return names


def _spelt_out(item: Item, answer: str) -> str:
    return labelled(item["options"], answer) if "options" in item else answer


def review_for(spec: TaskSpec) -> Review:
    if isinstance(spec.hooks, SingleAnswer):
        return SingleAnswerReview(spec, spec.hooks)
    return (
        ListReview(spec, spec.hooks) if isinstance(spec.hooks, ListAnswer) else ClinicReview(spec)
    )
