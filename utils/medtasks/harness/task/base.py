"""What the harness tasks behind all pack YAML share: data, prompts, shots and the record."""

from abc import abstractmethod
from dataclasses import fields
from typing import Any

import datasets
from lm_eval.api.task import ConfigurableTask
from lm_eval.config.task import TaskConfig
from lm_eval.defaults import DEFAULT_OTHER_SEED

from medtasks.benchmark import ItemScores, Response
from medtasks.completion import details_of
from medtasks.data.source import Item
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.patching import replaced
from medtasks.harness.bridge.ranks import on_first_rank
from medtasks.harness.task import metric_list
from medtasks.harness.task.questions import Question, Questions
from medtasks.harness.task.tally import Answered, rejection_warnings, tally
from medtasks.log import logger, warn_once
from medtasks.marks import marked
from medtasks.redaction import without_secrets
from medtasks.same_model import route_of
from medtasks.settings import Settings
from medtasks.task_data import TaskData
from medtasks.task_spec import TaskSpec

_MOST_FLAWS_SHOWN = 20


class PackTask(ConfigurableTask):  # type: ignore[misc]
    def __init__(self, config: dict[str, Any], spec: TaskSpec) -> None:
        self.spec = spec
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
        self.data.record |= {"wording": self.wording.origin, **self.spec.hooks.scorer_record()}
        self._demonstration_seed: int | None = None
        self._metric_list = config["metric_list"]

        known = {field.name for field in fields(TaskConfig)}
        config = {key: value for key, value in config.items() if key in known}
        config["metric_list"] = metric_list.for_harness(self._metric_list, self._note_undefined)
        config["process_results"] = "medtasks"  # keeps the harness from looking up our metrics
        config["metadata"] = {"version": self.spec.version, "medtasks": self.data.record}
        super().__init__(config=config)

    @abstractmethod
    def response(self, results: list[Any]) -> Response:
        """One item's response, from the answers to its requests."""

    @property
    def predicts_only(self) -> bool:
        return "bypass" in self.aggregation()

    def download(self, *_args: Any, **_kwargs: Any) -> None:
        self.dataset = {"test": datasets.Dataset.from_list(self.data.items)}

    def set_config(self, key: str, value: Any, update: bool = False) -> None:
        """The harness passes --num_fewshot through here."""
        most = self.spec.hooks.max_shots
        if key == "num_fewshot" and most is not None and value > most:
            rule = f"is held to {most} shot, as in its paper" if most else "is zero-shot"
            logger.warning(
                f"{self.spec.name} {rule}: it runs with {most}, not --num_fewshot {value}. "
                "The flag still applies to tasks that take that many; drop it if there are none."
            )
            value = most
        super().set_config(key, value, update)

    def set_fewshot_seed(self, seed: int | None = None) -> None:
        super().set_fewshot_seed(seed)
        self._demonstration_seed = None if seed == DEFAULT_OTHER_SEED else seed

    def check_backend(self, backend: Backend) -> None:
        backend.check()
        if self.spec.has_images and not backend.takes_images:
            raise MedtasksError(
                f"{self.spec.name} needs images, and the back end {type(backend.lm).__name__} "
                "takes only text. Use --model hf-multimodal, vllm-vlm or local-chat-completions, "
                f"or the text-only control {self.spec.name}_blind."
            )
        if self.spec.has_images:
            backend.check_images()

    def require_bridge(self, reason: str) -> None:
        if self.backend is None:
            raise MedtasksError(
                f"{self.spec.name} needs medtasks' bridge, as the stock harness {reason}. "
                "Unset MEDTASKS_BRIDGE. In Python, call lm_eval.simple_evaluate, or import "
                "lm_eval.evaluate after loading the tasks."
            )

    def build_all_requests(self, **options: Any) -> None:
        """Runs for every task before the model gets its first request."""
        chat = options.get("chat_template") if options.get("apply_chat_template") else None
        self.is_chat = self.data.record["chat"] = chat is not None
        if self.spec.has_images:
            self.require_bridge("loses images")
        if self.backend and self.backend.needs_chat and not self.is_chat:
            raise MedtasksError("A chat API takes only chats. Add --apply_chat_template.")
        shots = self.config.num_fewshot or 0
        self._questions = Questions(
            spec=self.spec,
            settings=self.settings,
            wording=self.wording,
            prompts=self._prompts,
            demonstrations=self.data.demonstrations(shots, self._demonstration_seed),
            images=self.data.images,
            backend=self.backend,
            chat_template=chat,
            multi_turn=bool(options.get("fewshot_as_multiturn")),
            users_instruction=options.get("system_instruction") or "",
            answer_delimiter=self.config.target_delimiter,
            demonstration_delimiter=self.config.fewshot_delimiter,
        )
        self._record_layout()
        # The request cache's key leaves out data, wording and settings, so it would be stale.
        super().build_all_requests(**options | {"cache_requests": False})
        self._warn_of_data(options.get("limit"), options.get("samples"))
        if self.backend:
            self._count_cut_prompts(self.backend)
            if route := route_of(self.backend.model_settings()):
                self.data.record["route"] = route
            if self.is_chat and (arguments := self.template_arguments(self.backend)):
                self.data.record["chat_template_args"] = without_secrets(arguments)

    def template_arguments(self, backend: Backend) -> dict[str, Any]:
        return backend.template_arguments()

    def apply_filters(self) -> None:
        """Every rank gets here once all requests are answered."""
        super().apply_filters()
        if self.backend:
            own = [Answered(str(r.doc["id"]), details_of(r.resps[0])) for r in self.instances]
            for key in ("rejected_items", "changed_fields"):  # of an earlier run of this object
                self.data.record.pop(key, None)
            self.data.record |= on_first_rank(self.backend.lm, own, self._tally)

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
        scores = self.scores(doc, self.response(results))
        return metric_list.values_for_harness(scores, self.spec.metrics)

    def scores(self, doc: Item, response: Response) -> ItemScores:
        return self.spec.score(doc, response)

    def dump_config(self) -> dict[str, Any]:
        # As in the YAML: the harness would copy our aggregations, and with them this task.
        with replaced(self.config, "metric_list", self._metric_list):
            config: dict[str, Any] = super().dump_config()
        name = self.config.task_alias or self.spec.name
        if (alias := marked(name, [self.data.record], limited=False)) != name:
            config["task_alias"] = alias
        return config

    def _record_layout(self) -> None:
        if self._questions.has_instruction:
            role = "system" if self._questions.uses_system_role else "user"
            self.data.record["instruction"] = role
        if self._questions.moves_images():
            self.data.record["images_moved"] = True
            warn_once(
                "The chat template, or interleave=False, gathers all images in one place, so they "
                "do not stand beside their own text. The results say `images_moved`."
            )

    def _warn_of_data(self, limit: int | None, chosen: list[int] | None) -> None:
        items = [self.data.items[index] for index in chosen] if chosen else self.data.items[:limit]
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
            self.data.record["prompts_cut"] = cut
            logger.warning(
                f"{self.spec.name}: {cut:,} prompt(s) do not fit the model's window and will lose "
                "their start. Raise max_length in --model_args, or lower --num_fewshot or "
                "--gen_kwargs max_gen_toks."
            )

    def _tally(self, answered: list[Answered]) -> dict[str, Any]:
        for warning in rejection_warnings(self.spec.name, answered):
            logger.warning(warning)
        return tally(answered)

    def _note_undefined(self, metric: str) -> None:
        reason = self.spec.metrics[metric].undefined_when
        self.data.record.setdefault("undefined", {})[metric] = reason
        if self.spec.metrics[metric].often_undefined:
            return
        logger.warning(
            f"{self.spec.name}: {metric} is undefined (NaN), as {reason}. "
            "So is any group's mean of it."
        )
