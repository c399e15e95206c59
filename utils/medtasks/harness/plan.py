"""What a run would ask of its model. The tasks build their own requests, and none is sent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.defaults import DEFAULT_MAX_GEN_TOKS
from lm_eval.evaluator_utils import get_sample_size

from medtasks.benchmark import IMAGE_PLACE
from medtasks.data.images import ImageFile
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends.base import Backend, images_of
from medtasks.harness.decoding import with_one_cap
from medtasks.harness.preflight import shots_asked
from medtasks.harness.task.base import PackTask
from medtasks.harness.task.conversation import ChatMessage
from medtasks.harness.task.generation import GenerationTask
from medtasks.judge.exam import made_cases
from medtasks.marks import marks_of
from medtasks.task_spec import TaskSpec

_ASCII_CHARACTERS_A_TOKEN = 4
_ROLE_WIDTH = 4 * _ASCII_CHARACTERS_A_TOKEN  # a template puts about four tokens around a message


@dataclass(frozen=True)
class Workload:
    """Of one task. The fields with defaults are known only for medtasks' own."""

    task: str
    items: int
    shots: int
    requests: int
    images: int
    prompt_tokens: int  # of the text, as `estimated_tokens` has it
    max_output_tokens: int
    reasoning_allowance: int = 0  # what a model that reasons may generate on top of those
    judge_calls: int = 0
    responses_graded: int = 0  # those of its calls that are not its exam
    judge_prompt_tokens: int = 0  # less the responses
    marks: Sequence[str] = ()
    spec: TaskSpec | None = None
    units: Sequence[str] = ()  # the independent unit of each item
    available: int = 0  # the items that it has without --limit and `subset`


def estimated_tokens(text: str) -> int:
    """With no tokenizer: any character outside ASCII, as in Japanese or Chinese, counts as one."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / _ASCII_CHARACTERS_A_TOKEN) + len(text) - plain


def _as_text(messages: Sequence[ChatMessage], add_generation_prompt: bool = True) -> str:
    return "".join(message["role"].ljust(_ROLE_WIDTH) + message["content"] for message in messages)


class _Silent(Backend):
    """Takes the place of a back end while a task builds its requests."""

    def __init__(self, real: Backend) -> None:
        self.lm, self._real = SimpleNamespace(world_size=1), real
        self.needs_chat, self.is_a_service = real.needs_chat, real.is_a_service

    def check_image_count(self, count: int, place: str, users_limit: int | None) -> None:
        self._real.check_image_count(count, place, users_limit)

    def chat_prompt(self, messages: Sequence[ChatMessage], images: Sequence[ImageFile]) -> str:
        return _as_text(messages)

    def image_arguments(self, images: Sequence[ImageFile]) -> dict[str, Any]:
        return {"visual": images} if images else {}

    def count_cut_prompts(self, requests: Sequence[Instance]) -> int:
        return 0

    def model_settings(self) -> dict[str, Any]:
        return {}


def workload(name: str, task: Any, backend: Backend, config: Any) -> Workload:
    """Of any task, which is of no use for a run afterwards."""
    if isinstance(task, PackTask):
        task.backend = _Silent(backend)
    _build_requests(name, task, config)
    requests = [request for request in task.instances for _ in range(request.repeats or 1)]
    counted = Workload(
        task=name,
        items=len({request.doc_id for request in requests}),
        shots=task.config.num_fewshot or 0,
        requests=len(requests),
        images=sum(len(images_of(request)) for request in requests),
        prompt_tokens=sum(estimated_tokens(_text(request)) for request in requests),
        max_output_tokens=sum(_cap(request, config) for request in requests),
    )
    return _with_ours(counted, task) if isinstance(task, PackTask) else counted


def _build_requests(name: str, task: Any, config: Any) -> None:
    """With the command's flags, as the harness's `simple_evaluate` applies them."""
    if config.gen_kwargs and task.get_config("output_type") == "generate_until":
        task.set_config("generation_kwargs", config.gen_kwargs, update=True)
    task.set_config("num_fewshot", shots_asked(task, config))
    task.set_fewshot_seed(config.seed[3] if config.seed else None)
    try:
        task.build_all_requests(
            limit=get_sample_size(task, config.limit),
            samples=(config.samples or {}).get(name),
            system_instruction=config.system_instruction,
            apply_chat_template=bool(config.apply_chat_template),
            fewshot_as_multiturn=config.fewshot_as_multiturn,
            chat_template=_as_text if config.apply_chat_template else None,
        )
    except (AssertionError, ValueError) as error:  # such as --samples that it does not have
        raise MedtasksError(f"{name} cannot build its requests: {error}") from None


def _text(request: Instance) -> str:
    """With the choice, where one is scored."""
    return "".join(part for part in request.args if isinstance(part, str)).replace(IMAGE_PLACE, "")


def _cap(request: Instance, config: Any) -> int:
    if request.request_type != "generate_until":
        return 0
    default = config.model_args.get("max_gen_toks", DEFAULT_MAX_GEN_TOKS)
    return int(with_one_cap(request.args[1]).get("max_gen_toks", default))


def _with_ours(counted: Workload, task: PackTask) -> Workload:
    spec, data = task.spec, task.data
    items = list({request.doc_id: request.doc for request in task.instances}.values())
    judged = items if spec.is_judged and not task.predicts_only else []
    prompts = (spec.judging.messages(item, "A", task.wording) for item in judged)
    graded: list[Any] = list(filter(None, prompts)) * spec.repeats
    calls = graded + [
        case.prompt for case in made_cases(spec.hooks, task.wording, judged)
    ]  # at most
    allowance = task.reasoning_tokens if isinstance(task, GenerationTask) else 0
    marks = marks_of([data.record], limited=len(items) < len(data.items))
    left_out = data.record.items_left_out - data.record.items_without_images
    return replace(
        counted,
        reasoning_allowance=allowance * counted.requests,
        judge_calls=len(calls),
        responses_graded=len(graded),
        judge_prompt_tokens=sum(estimated_tokens(_as_text(prompt)) for prompt in calls),
        marks=[mark.label for mark in marks],
        spec=spec,
        units=spec.units(items),
        available=len(data.items) + left_out,
    )
