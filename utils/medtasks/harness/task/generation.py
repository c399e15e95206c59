"""A task whose model writes its answer."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.models.utils import postprocess_generated_text

from medtasks.answers import Answer, answer_to
from medtasks.base.completion import Completion
from medtasks.base.record import Caps, Record
from medtasks.base.redaction import without_secrets
from medtasks.data.source import Item
from medtasks.errors import MedtasksError
from medtasks.harness.decoding import Decoding, as_list, fault_in, with_one_cap
from medtasks.harness.definition import Definition, refusal
from medtasks.harness.ranks import on_first_rank
from medtasks.harness.task.backend import Backend
from medtasks.harness.task.base import PackTask
from medtasks.harness.task.questions import Question
from medtasks.log import warn_once
from medtasks.replies.reasoning import has_reasoning_tag
from medtasks.scoring.losses import Seen, counted, loss_warnings, seen_in
from medtasks.scoring.problems import invalid_warnings


class GenerationTask(PackTask):
    def __init__(self, definition: Definition) -> None:
        config, users = definition.config, definition.users_generation
        self._plain_settings = dict(config["generation_kwargs"])
        self._chat_settings = config.get("chat_generation_kwargs", {})
        self._yamls_settings = _from_yaml(definition.spec.name, users["generation_kwargs"])
        self._yamls_chat_settings = _from_yaml(
            definition.spec.name, users["chat_generation_kwargs"]
        )
        self._flags_settings: dict[str, Any] = {}
        self._most_served: str | None = None
        self._answers: dict[str, Answer] = {}  # by id
        super().__init__(definition)
        self.config.generation_kwargs |= without_secrets(self._yamls_settings)
        self._draws = config.get("draws") and (self.settings.draws or config["draws"])
        if self._draws:
            self.record.draws = self._draws

    def set_config(self, key: str, value: Any, update: bool = False) -> None:
        """The harness passes --gen_kwargs through here."""
        if key == "generation_kwargs":
            self._flags_settings |= with_one_cap(value)
            if fault := fault_in(self._flags_settings):
                raise MedtasksError(f"In --gen_kwargs, {fault}.")
            value = without_secrets(self._flags_settings)
        super().set_config(key, value, update)

    @property
    def _users_layers(self) -> list[dict[str, Any]]:
        for_chat = self._yamls_chat_settings if self.is_chat else {}
        return [self._yamls_settings, for_chat, self._flags_settings]

    @property
    def _users_settings(self) -> dict[str, Any]:
        return {name: value for layer in self._users_layers for name, value in layer.items()}

    @property
    def decoding(self) -> Decoding:
        layers = [
            self._plain_settings,
            self._chat_settings if self.is_chat else {},
            self.backend.generation_settings() if self.backend else {},
            *self._users_layers,
        ]
        decoding = Decoding.of(layers, self.backend.seeds() if self.backend else {})
        return replace(decoding, is_repeated=self.spec.repeats > 1)

    def check_repeats(self, backend: Backend) -> None:
        if self.spec.repeats > 1 and not (self.decoding.samples or backend.is_a_service):
            raise MedtasksError(
                f"{self.spec.name} decodes greedily, so its {self.spec.repeats} repeats on a local "
                "model would be the same. Add --gen_kwargs temperature=0.6, or what the model's "
                "makers advise, or drop the repeats."
            )

    def build_all_requests(self, **options: Any) -> None:
        if self.spec.repeats > 1:
            self.require_bridge("would give every repeat the same seed")
        super().build_all_requests(**options)
        if self.backend:
            self.check_repeats(self.backend)

    def construct_requests(
        self, doc: Item, ctx: list[Question], metadata: Any, **_rest: Any
    ) -> list[Instance]:
        # So that the results show what was used.
        self.config.generation_kwargs = without_secrets(self.decoding.settings)
        draws = self._draws or 1
        arguments = [
            (
                question.context,
                self._settings_of_draw(doc, (repeat * len(ctx) + number) * draws + draw),
                *self.request_extras(question),
            )
            for repeat in range(self.spec.repeats)
            for number, question in enumerate(ctx)
            for draw in range(draws)
        ]
        return [
            Instance("generate_until", doc, each, idx=index, metadata=metadata)
            for index, each in enumerate(arguments)
        ]

    def _settings_of_draw(self, doc: Item, draw: int) -> dict[str, Any]:
        """An item's requests are numbered, and where they sample, each has a seed of its own."""
        decoding = self.decoding
        if self._draws:
            self.require_bridge("would give every draw the same seed")
            if not decoding.samples:
                raise MedtasksError(
                    f"{self.spec.name} samples its responses. Leave temperature and do_sample out "
                    "of --gen_kwargs, or run it apart from the tasks that need them."
                )
        return decoding.for_draw(self.spec.name, str(doc["id"]), draw)

    @property
    def reasoning_tokens(self) -> int:
        """None beside a cap that the user set, which is the whole budget."""
        is_users = "max_gen_toks" in self._users_settings
        return self.settings.reasoning_tokens if self.backend and not is_users else 0

    def template_arguments(self, backend: Backend) -> dict[str, Any]:
        return dict(
            self._users_settings.get("chat_template_kwargs") or backend.template_arguments()
        )

    def note_model(self, model_reasons: bool, most_served: str | None) -> None:
        """What the responses to all the run's tasks show of it."""
        self.record.thinking, self._most_served = model_reasons, most_served
        if self.backend:
            self.record.caps = Caps(
                max_gen_toks=self.config.generation_kwargs.get("max_gen_toks"),
                reasoning_tokens=self.reasoning_tokens * model_reasons,
            )
        switch = self.record.chat_template_args.get("enable_thinking")
        if model_reasons and switch is False:
            warn_once(
                "The model reasoned although enable_thinking is false: its server or its chat "
                "template does not know that switch. The results say `thinking`."
            )

    def apply_filters(self) -> None:
        super().apply_filters()
        if self.backend:
            refused, takes_seed = self.record.changed_fields, self.backend.takes_seed
            self.record.add(self.decoding.as_sent(refused, takes_seed=takes_seed))
        for request in self.instances:
            request.filtered_resps = {
                name: self.as_filtered(reply) for name, reply in request.filtered_resps.items()
            }
        replies = [request.filtered_resps["none"] for request in self.instances]
        by_id: dict[str, list[str]] = defaultdict(list)
        docs = {request.doc["id"]: request.doc for request in self.instances}
        for request, reply in zip(self.instances, replies, strict=True):
            by_id[request.doc["id"]].append(reply)
        self._answers = {
            id_: answer_to(self.spec, docs[id_], self.response(own)) for id_, own in by_id.items()
        }
        thinking = bool(self.record.thinking)
        own = seen_in(self._answers.values(), thinking=thinking, served=self._most_served)
        count = self._count_losses
        self.record.add(on_first_rank(self.backend.lm, own, count) if self.backend else count(own))

    def _count_losses(self, seen: list[Seen]) -> Record:
        counts = counted(seen)
        if lowered := [cap for each in seen if (cap := each.details.lowered_cap)]:
            counts.caps = self.record.caps.model_copy(update={"lowered_to": min(lowered)})
        for warning in loss_warnings(self.spec.name, self.record.joined(counts), seen):
            warn_once(warning)
        return counts

    def answer(self, doc: Item, results: list[Any]) -> Answer:
        """The one whose ending was counted, so that its response is not read again."""
        known = self._answers.get(doc["id"])
        return (
            known
            if known and known.response == self.response(results)
            else super().answer(doc, results)
        )

    def warn_of_invalid(self, reported: Mapping[str, Any]) -> None:
        rate = reported.get("invalid_rate,none", 0)
        invalid = [each for a in self._answers.values() if rate for each in a.invalid_replies()]
        for warning in invalid_warnings(self.spec.name, rate, invalid):
            warn_once(warning)

    def response(self, results: list[str]) -> str | list[str]:
        return results[0] if len(results) == 1 else results

    def as_filtered(self, reply: str) -> str:
        own = self._own_part(reply)
        return reply.with_text(own) if isinstance(reply, Completion) else own

    def _own_part(self, reply: str) -> str:
        """Up to a stop string, which not every server honours, or to an invented next item."""
        reply = postprocess_generated_text(reply, self.config.generation_kwargs["until"], None)
        delimiter = self.fewshot_cfg.fewshot_delimiter
        if self.is_chat or not (self.config.num_fewshot and delimiter) or has_reasoning_tag(reply):
            return reply
        # Not a stop string, which would cut a reply that opens with a blank line.
        end = reply.find(delimiter, len(reply) - len(reply.lstrip()))
        return reply if end < 0 else reply[:end]


def _from_yaml(task: str, given: Mapping[str, Any]) -> dict[str, Any]:
    settings = with_one_cap(given)
    if fault := fault_in(settings):
        raise refusal(task, "generation_kwargs", fault)
    if "until" in settings:
        settings["until"] = as_list(settings["until"])
    return settings
