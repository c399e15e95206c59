"""What the harness tasks behind all pack YAML share: data, prompts, shots and the record."""

import math
from abc import abstractmethod
from dataclasses import fields
from functools import cache
from typing import Any

from lm_eval.api.task import ConfigurableTask
from lm_eval.config.task import TaskConfig
from lm_eval.defaults import DEFAULT_OTHER_SEED

from medtasks.answers import Answer, answer_to
from medtasks.base.completion import details_of
from medtasks.base.record import Record
from medtasks.base.redaction import without_secrets
from medtasks.base.same_model import route_of
from medtasks.base.settings import Settings
from medtasks.benchmark import Response
from medtasks.data.source import Item
from medtasks.errors import MedtasksError, UnfitBackendError
from medtasks.harness.definition import Definition, refusal
from medtasks.harness.ranks import on_first_rank
from medtasks.harness.task.backend import Backend
from medtasks.harness.task.metric_list import MetricList
from medtasks.harness.task.questions import Question, Questions
from medtasks.harness.task.tally import Answered, tally
from medtasks.log import about, logger, warn_once
from medtasks.marks import marked
from medtasks.scoring.task_data import TaskData

_MOST_FLAWS_SHOWN = 20


class _Items(list[Item]):
    """The items as they are. A `datasets.Dataset` would keep only the fields of the first."""

    @property
    def features(self) -> Item:
        return self[0]


class PackTask(ConfigurableTask):  # type: ignore[misc]
    def __init__(self, definition: Definition) -> None:
        config, self.spec = definition.config, definition.spec
        self._check_shots(config.get("num_fewshot", 0))
        self.settings = Settings.from_metadata(config["metadata"])
        self.backend: Backend | None = None  # the bridge sets it for the length of a run
        self.is_chat = False
        self.data = TaskData(self.spec, self.settings)
        if self.spec.has_images:
            self.data.load_images()
        self.wording = self.data.wording()
        self._prompts = {
            item["id"]: self.spec.prompts(item, self.wording) for item in self.data.items
        }
        self.record = self.data.record
        self.record.add(Record.model_validate(self.spec.hooks.scorer_record()))
        self.record.add(definition.record())
        self.record_wording()
        self.spec.check(self.data.items, self.wording)
        if self.spec.has_changed_prompt:
            self._check_templates()
        self._take_repeats(self.settings.repeats or config["repeats"], config.get("draws"))
        self._demonstration_seed: int | None = None
        # The checks before a run ask first, and a large training file is then read once.
        self._draw = cache(self.data.demonstrations)

        known = {field.name for field in fields(TaskConfig)}
        super().__init__(
            config={key: value for key, value in config.items() if key in known}
            | {
                "metric_list": [],  # or the harness would look ours up among its own
                "process_results": "medtasks",
                "repeats": 1,  # or the harness would copy each request, seed and all
                "metadata": {"version": self.spec.version},
            }
        )
        self.config.metric_list = config["metric_list"]
        self.scored_items: list[Item] = []  # in the order in which the harness has their values
        self._units: list[str] = []
        shares_units = len(set(self.spec.units(self.data.items))) < len(self.data.items)
        self._metrics = MetricList(
            self.spec.metrics,
            shares_units,
            lambda: self._units,
            self._note_undefined,
            self._note_repeats,
        )
        self._aggregation_list = self._metrics.aggregations()
        self._higher_is_better = self._metrics.higher_is_better()

    @abstractmethod
    def response(self, results: list[Any]) -> Response:
        """One item's response, from the answers to its requests."""

    @property
    def task_name(self) -> str:
        """Not the config's, which the harness can overwrite with that of the task's group."""
        return self.spec.name

    @property
    def is_confidential(self) -> bool:
        return self.spec.hooks.source().credentialed or self.record.confidential

    @property
    def predicts_only(self) -> bool:
        return "bypass" in self.aggregation()

    def download(self, *_args: Any, **_kwargs: Any) -> None:
        self.dataset = {"test": _Items(self.data.items)}

    def set_config(self, key: str, value: Any, update: bool = False) -> None:
        """The harness passes --num_fewshot through here."""
        if key == "num_fewshot" and (shots := self.shots_under(value)) < value:
            text = (
                f"it {_rule_of(shots)}, so it runs with {shots}, not --num_fewshot {value}. The "
                "flag still applies to tasks that take that many; drop it if there are none."
            )
            logger.warning(about(self.spec.name, text))
            value = shots
        super().set_config(key, value, update)

    def shots_under(self, asked: int) -> int:
        most = self.spec.hooks.max_shots
        return asked if most is None else min(asked, most)

    def demonstrations(self, shots: int) -> dict[str, list[Item]]:
        return self._draw(shots, self._demonstration_seed)

    def record_wording(self) -> None:
        origin = "medtasks" if self.spec.hooks.has_our_prompt else self.wording.origin
        self.record.wording = "custom" if self.spec.has_changed_prompt else origin
        if origin == "custom":
            self.record.wording_checksum = self.wording.checksum

    def set_fewshot_seed(self, seed: int | None = None) -> None:
        super().set_fewshot_seed(seed)
        self._demonstration_seed = None if seed == DEFAULT_OTHER_SEED else seed

    def check_backend(self, backend: Backend) -> None:
        backend.check()
        if self.spec.has_images and not backend.takes_images:
            raise UnfitBackendError(
                self.spec.name,
                f"needs images, and the back end {type(backend.lm).__name__} takes only text. "
                "Use --model hf-multimodal, vllm-vlm or local-chat-completions.",
            )
        if self.spec.has_images:
            backend.check_images()

    def check_judge(self) -> None:
        """Whether one answers, where the task needs one."""

    def require_bridge(self, reason: str) -> None:
        if self.backend is None:
            raise MedtasksError(
                f"{self.spec.name} needs medtasks' bridge, as the stock harness {reason}. "
                "Unset MEDTASKS_BRIDGE. In Python, call lm_eval.simple_evaluate, or import "
                "lm_eval.evaluate after loading the tasks."
            )

    def build_all_requests(self, **options: Any) -> None:
        """Runs for every task before the model gets its first request."""
        self.config.task = self.task_name
        chat = options.get("chat_template") if options.get("apply_chat_template") else None
        self.is_chat = self.record.chat = chat is not None
        if self.spec.has_images:
            self.require_bridge("loses images")
        if self.backend and self.backend.needs_chat and not self.is_chat:
            raise MedtasksError("A chat API takes only chats. Add --apply_chat_template.")
        self._questions = Questions(
            spec=self.spec,
            settings=self.settings,
            wording=self.wording,
            prompts=self._prompts,
            demonstrations=self.demonstrations(self.config.num_fewshot or 0),
            images=self.data.images,
            backend=self.backend,
            chat_template=chat,
            multi_turn=bool(options.get("fewshot_as_multiturn")),
            users_instruction=options.get("system_instruction") or "",
            answer_delimiter=self.fewshot_cfg.target_delimiter,
            demonstration_delimiter=self.fewshot_cfg.fewshot_delimiter,
        )
        self._record_layout()
        # The request cache's key leaves out data, wording and settings, so it would be stale.
        super().build_all_requests(**options | {"cache_requests": False})
        self._note_items(options.get("limit"), options.get("samples"), options.get("world_size", 1))
        if self.backend:
            self._count_cut_prompts(self.backend)
            self.record.route = route_of(self.backend.model_settings())
            if self.spec.has_images:
                self.record.image_max_side = self.backend.image_max_side
            if self.is_chat and (arguments := self.template_arguments(self.backend)):
                self.record.chat_template_args = without_secrets(arguments)

    def template_arguments(self, backend: Backend) -> dict[str, Any]:
        return backend.template_arguments()

    def apply_filters(self) -> None:
        """Every rank gets here once all requests are answered."""
        super().apply_filters()
        if self.backend:
            own = [Answered(str(r.doc["id"]), details_of(r.resps[0])) for r in self.instances]
            self.record.add(on_first_rank(self.backend.lm, own, tally))

    def fewshot_context(self, doc: Item, **_options: Any) -> list[Question]:
        """The harness hands this on to `construct_requests`, unread."""
        return self._questions.about(doc)

    def doc_to_text(self, doc: Item, _template: object = None) -> str:
        return self.spec.render(doc, self.spec.hooks.prompt(doc, self.wording))

    def request_extras(self, question: Question, **others: Any) -> tuple[Any, ...]:
        """A request's third argument, if it needs one."""
        images = self.backend.image_arguments(question.images) if self.backend else {}
        return (images | others,) if images or others else ()

    def process_results(self, doc: Item, results: list[Any]) -> dict[str, Any]:
        if self.predicts_only:
            return {"bypass": None}
        return self._metrics.values(self.answer(doc, results).scores)

    def as_scored(self, doc: Item) -> Item:
        """The item as saved samples hold it."""
        return doc

    def answer(self, doc: Item, results: list[Any]) -> Answer:
        return answer_to(self.spec, doc, self.response(results))

    def dump_config(self) -> dict[str, Any]:
        config: dict[str, Any] = super().dump_config()
        config["metadata"] = self.config.metadata | {"medtasks": self.record.as_saved()}
        config["repeats"] = self.spec.repeats
        name = self.config.task_alias or self.spec.name
        if (alias := marked(name, [self.record], limited=False)) != name:
            config["task_alias"] = alias
        return config

    def _take_repeats(self, times: int, draws: int | None) -> None:
        if times > 1 and (self.spec.uses_likelihoods or draws):
            why = "`draws` says how often it samples" if draws else "log-likelihoods do not vary"
            warn_once(about(self.spec.name, f"it is not repeated, as {why}."))
        elif times > 1:
            self.spec, self.record.repeats = self.spec.repeated(times), times

    def _note_repeats(self, metric: str, scores: list[float]) -> None:
        self.record.repeat_scores |= {metric: [None if math.isnan(s) else s for s in scores]}

    def _check_shots(self, asked: int) -> None:
        if asked < 0:
            raise refusal(self.spec.name, "num_fewshot", "It is negative")
        if (shots := self.shots_under(asked)) < asked:
            raise refusal(
                self.spec.name,
                "num_fewshot",
                f"The task {_rule_of(shots)}. Set it only on tasks that take {asked}, or use "
                "--num_fewshot, which holds each task to its limit",
            )

    def _check_templates(self) -> None:
        for item in self.data.items:
            for prompt in self._prompts[item["id"]]:
                self.spec.render(item, prompt)
                self.spec.describe(item, prompt)

    def _record_layout(self) -> None:
        if self._questions.has_instruction or self._questions.users_instruction:
            role = "system" if self._questions.uses_system_role else "user"
            self.record.instruction = role
        if self._questions.moves_images():
            self.record.images_moved = True
            warn_once(
                "The chat template, or interleave=False, gathers all images in one place, so they "
                "do not stand beside their own text. The results say `images_moved`."
            )

    def _note_items(self, limit: int | None, chosen: list[int] | None, ranks: int) -> None:
        """The harness takes items in the file's order, deals them out, and joins rank by rank."""
        every = self.data.items
        items = [every[index] for index in sorted(set(chosen))] if chosen else every[:limit]
        self.scored_items = [item for rank in range(ranks) for item in items[rank::ranks]]
        self._units = self.spec.units(self.scored_items)
        self._warn_of_data(items, limit)

    def _warn_of_data(self, items: list[Item], limit: int | None) -> None:
        for warning in self.spec.split_unit_warnings(items):
            logger.warning(warning)
        flaws = self.data.flaws()
        if len(flaws) > _MOST_FLAWS_SHOWN:
            flaws[_MOST_FLAWS_SHOWN:] = [
                f"`medtasks data check` lists all {len(flaws):,} of these."
            ]
        for warning in self.data.warnings() + flaws + self.wording.warnings():
            warn_once(warning)
        if limit is not None and limit < len(self.data.items):
            warn_once(
                "--limit takes the first items, which in these sorted files are no sample. "
                """For a random one, use --metadata '{"subset": N}'."""
            )

    def _count_cut_prompts(self, backend: Backend) -> None:
        if cut := on_first_rank(backend.lm, [backend.count_cut_prompts(self.instances)], sum):
            self.record.prompts_cut = cut
            text = (
                "{} prompt(s) do not fit the model's window and will lose their start. Raise "
                "max_length in --model_args, or lower --num_fewshot or --gen_kwargs max_gen_toks."
            )
            logger.warning(about(self.spec.name, text, f"{cut:,}"))

    def _note_undefined(self, metric: str) -> None:
        reason = self.spec.metrics[metric].undefined_when
        self.record.undefined |= {metric: reason}
        if self.spec.metrics[metric].often_undefined:
            return
        text = f"{metric} is undefined (NaN), as {reason}. So is any group's mean of it."
        logger.warning(about(self.spec.name, text))


def _rule_of(most_shots: int) -> str:
    return f"is held to {most_shots} shot, as in its paper" if most_shots else "is zero-shot"
