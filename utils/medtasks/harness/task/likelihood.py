"""A task whose model gives the log-likelihood of each choice."""

from typing import Any

from jinja2 import TemplateError
from lm_eval.api.instance import Instance

from medtasks.data.source import Item
from medtasks.errors import UnfitBackendError
from medtasks.harness.continuations import Likelihood, Rule
from medtasks.harness.definition import Definition
from medtasks.harness.task.backend import Backend
from medtasks.harness.task.base import PackTask
from medtasks.harness.task.questions import ChatTemplate, Question
from medtasks.replies.reasoning import closing_after

_PROBE = "medtasks answer probe"


class LikelihoodTask(PackTask):
    def __init__(self, definition: Definition) -> None:
        self._rule = definition.config.get("likelihood", {})
        self._as_assistants_turn = definition.config.get("choice_is_assistant_turn", False)
        super().__init__(definition)
        self._delimiter = self.config.target_delimiter

    def check_backend(self, backend: Backend) -> None:
        super().check_backend(backend)
        if not backend.can_score(Rule(**self._rule), with_images=self.spec.has_images):
            raise self.no_likelihoods(backend)

    def build_all_requests(self, **options: Any) -> None:
        if self._rule:
            self.require_bridge("scores other tokens")
        if not options.get("apply_chat_template"):
            self._delimiter = self.config.target_delimiter
        elif self._as_assistants_turn:
            self._delimiter = _space_before_answer(options["chat_template"])
        else:
            self._delimiter = ""
        if self.backend:  # it may have to ask the server, so not before the model is there
            self.backend.check_likelihoods(self.spec.name)
        self.record.reasoning_closed = False
        super().build_all_requests(**options)

    def construct_requests(
        self, doc: Item, ctx: list[Question], metadata: Any, **_rest: Any
    ) -> list[Instance]:
        if not self.is_chat and ctx[0].context.endswith("\n"):
            self.require_bridge("scores the prompt's last line feed")
        # An empty continuation has no token to score.
        arguments = [
            (
                self._with_reasoning_closed(question.context),
                self._delimiter + choice or " ",
                *self.request_extras(question, **self._rule),
            )
            for number, question in enumerate(ctx)
            for choice in self.spec.choices(doc, number)
        ]
        return [
            Instance("loglikelihood", doc, each, idx=index, metadata=metadata)
            for index, each in enumerate(arguments)
        ]

    def _with_reasoning_closed(self, prompt: Any) -> Any:
        """After a template's open block, the model expects its thoughts and not an option."""
        closing = closing_after(prompt) if self.is_chat and isinstance(prompt, str) else None
        if not closing:
            return prompt
        self.record.reasoning_closed = True
        return prompt + closing

    def response(self, results: list[Likelihood]) -> list[float]:
        return [float(likelihood) for likelihood, _is_greedy in results]

    def no_likelihoods(self, backend: Backend) -> UnfitBackendError:
        return UnfitBackendError(
            self.spec.name,
            f"needs log-likelihoods, which the back end {type(backend.lm).__name__} does not give "
            "as it is set up. A generated answer can be read instead.",
        )


def _space_before_answer(template: ChatTemplate) -> str:
    """What a template such as "Assistant: {answer}" leaves out of its generation prompt."""
    question = {"role": "user", "content": "question"}
    try:
        prompt = str(template([dict(question)]))
        answered = [dict(question), {"role": "assistant", "content": _PROBE}]
        whole = str(template(answered, add_generation_prompt=False))
    except (TemplateError, ValueError):
        return ""
    gap = whole.removeprefix(prompt).partition(_PROBE)[0]
    return gap if gap.isspace() else ""
