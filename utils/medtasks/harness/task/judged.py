"""A task whose replies a judge grades."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from medtasks.answers import Answer
from medtasks.base.completion import Completion
from medtasks.data.source import Item
from medtasks.harness.definition import Definition
from medtasks.harness.ranks import is_first_rank, on_first_rank
from medtasks.harness.task.backend import Backend
from medtasks.harness.task.generation import GenerationTask
from medtasks.judge.client import Judge
from medtasks.judge.endpoint import Endpoint
from medtasks.judge.grading import grade, prepare, submitted


class JudgedTask(GenerationTask):
    def __init__(self, definition: Definition) -> None:
        super().__init__(definition)
        self.spec.judging.messages(self.data.items[0], "", self.wording)  # so that a gap shows now
        self.record_wording()
        self._verdicts: dict[str, Any] = {}

    def check_backend(self, backend: Backend) -> None:
        super().check_backend(backend)
        if not self.predicts_only:
            self.record.judge = self._judge.endpoint.model

    def check_judge(self) -> None:
        if not self.predicts_only and is_first_rank():  # which alone asks the judge
            self._judge.check()

    def build_all_requests(self, **options: Any) -> None:
        self.require_bridge("would lose the responses if the judge failed")
        self._verdicts = {}
        super().build_all_requests(**options)

    def grade_ahead(
        self, replies: list[tuple[Item, Completion]], on_verdict: Callable[[], None]
    ) -> None:
        pairs = [(doc, self.as_filtered(reply)) for doc, reply in replies]
        prepare(self._judge, self.spec.judging, self.wording, pairs, on_verdict)

    def answer(self, doc: Item, results: list[Any]) -> Answer:
        if not self._verdicts:
            # The harness scores one item at a time; ask for all at once.
            own = submitted(self._answers.values())
            ask = partial(grade, self._judge, self.spec.name, self.spec.hooks, self.wording)
            assert self.backend
            self._verdicts, said = on_first_rank(self.backend.lm, own, ask)
            self.record.add(said)
        answer = super().answer(doc, results)
        verdict = self._verdicts[doc["id"]]
        for each in answer.each:
            each.verdict = verdict[each.repeat] if self.spec.repeats > 1 else verdict
        return answer

    def as_scored(self, doc: Item) -> Item:
        return {**doc, "verdict": self._verdicts[doc["id"]]} if self._verdicts else doc

    @cached_property
    def _judge(self) -> Judge:
        return Judge(Endpoint.from_environment())
