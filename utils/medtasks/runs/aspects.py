"""All that can change a response or a score, and the words for it. This is the only such list."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from medtasks.base.same_model import distinguishing
from medtasks.base.settings import Settings
from medtasks.runs.public import as_words, fingerprint, public_name
from medtasks.runs.task_run import TaskRun

ELSEWHERE = "replies made elsewhere"
USUAL_SEED = 1234  # the harness's
USUAL_ALLOWANCE = Settings().reasoning_tokens

_CAPS = {"max_gen_toks", "max_completion_tokens", "max_tokens", "max_new_tokens"}
_SAMPLING = {"do_sample", "temperature"}
_GENERATION_IN_YAML = ("generation_kwargs", "chat_generation_kwargs")
_WHICH_MODEL = {"pretrained", "model", "revision", "base_url", "route", "trust_remote_code"}
_IN_OTHER_ASPECTS = {"seed", "enable_thinking", "chat_template_args", "image_max_side"}


class Implied(str):
    """Words that are said only where they tell two runs apart."""


# By key. None where the aspect cannot matter to a task, or its run does not say.
Words = Mapping[str, str] | None


class Aspect(NamedTuple):
    differs: str  # opens the warning about two runs
    of: Callable[[TaskRun], Words]
    # "run" is chosen for a whole run. The others vary from task to task by themselves.
    kind: Literal["run", "task", "judge", "data", "model"]


def generation_settings(task: TaskRun) -> dict[str, Any]:
    """As they were sent. Earlier versions recorded only what was asked for."""
    if task.record.decoding:
        return task.record.decoding.model_dump(exclude_none=True)
    return dict(task.config.get("generation_kwargs") or {})


def is_sampled(task: TaskRun) -> bool:
    settings = generation_settings(task)
    return bool(settings.get("do_sample") or settings.get("temperature"))


def seed_of(task: TaskRun) -> int | None:
    """None unless it matters."""
    if task.record.decoding or not is_sampled(task):
        return task.record.seed
    return task.saved.file.config.get("torch_seed")


def allowance_of(task: TaskRun) -> int | None:
    """None unless it matters: a cap that the user set is the whole budget."""
    caps = task.record.caps
    matters = task.record.thinking and caps.max_gen_toks and not _CAPS & _users_keys(task)
    return caps.reasoning_tokens if matters else None


def precision_of(task: TaskRun) -> str | None:
    dtype = task.saved.file.config.get("model_dtype") or task.saved.arguments.get("dtype")
    return None if dtype in (None, "auto") else str(dtype).removeprefix("torch.")


def _users_keys(task: TaskRun) -> set[str]:
    layers = [task.saved.file.config.get("gen_kwargs")]
    layers += map(task.record.changed.get, _GENERATION_IN_YAML)
    return {name for layer in layers if isinstance(layer, Mapping) for name in layer}


def _one(words: str | Literal[False] | None) -> Words:
    return {"": words} if words else {}


def _number(name: str, value: int | None, usual: int | None) -> Words:
    words = f"{name}={value}"
    return None if value is None else _one(Implied(words) if value == usual else words)


def _checksum(name: str, value: str | None) -> Words:
    return _one(Implied(f"{name} #{value[:6]}")) if value else None


def _thinking(task: TaskRun) -> Words:
    if task.record.thinking is None:
        return None
    return _one("thinking" if task.record.thinking else Implied("no thinking"))


def _data(task: TaskRun) -> Words:
    """`partial` hides what the whole data would be."""
    status = task.record.data
    words = {"custom": "custom data", "sample": Implied("sample data")}  # which has its mark
    return None if status == "partial" else _one(words.get(status or ""))


def _wording(task: TaskRun) -> Words:
    words = {
        "authors": Implied("authors' wording"),
        "medtasks": "medtasks' wording, not the authors'",
        "custom": "custom wording",
    }
    return _one(words.get(task.record.wording or ""))


def _system_instruction(task: TaskRun) -> Words:
    if not (text := task.saved.file.system_instruction):
        return {}
    return {"": "own system instruction", "text": Implied(f"instruction {fingerprint(text)}")}


def _judge(task: TaskRun) -> Words:
    """A judge's grades add to a run's scores, so a run without any is in no other setting."""
    return _one(f"judge {public_name(task.record.judge)}") if task.record.judge else None


def _judges_wording(task: TaskRun) -> Words:
    whose = task.record.judge_wording
    return _one(Implied(f"judge_wording={whose}")) if whose else None


def _generation(task: TaskRun) -> Words:
    """Without the task's own cap, stop strings and temperature, which vary from task to task."""
    if task.spec.uses_likelihoods:
        return None
    asked, users = task.config.get("generation_kwargs") or {}, _users_keys(task)
    apart = {"seed", "chat_template_kwargs", *_SAMPLING, *({"until"} - users)}
    apart |= set() if users & _CAPS else _CAPS
    chosen = {name: value for name, value in asked.items() if name not in apart}
    if users & _SAMPLING and (asked.get("do_sample") or asked.get("temperature")):
        chosen["temperature"] = asked.get("temperature")
    return as_words(chosen)


def _refused(task: TaskRun) -> Words:
    dropped = sorted(name for name, new in task.record.changed_fields.items() if new is None)
    return {name: Implied(f"{name} refused") for name in dropped}


def _template_arguments(task: TaskRun) -> Words:
    in_requests = generation_settings(task).get("chat_template_kwargs")
    return as_words(task.record.chat_template_args or in_requests or {})


def _repeats(task: TaskRun) -> Words:
    repeats = task.record.repeats
    return None if task.spec.uses_likelihoods else _one(repeats > 1 and f"{repeats} repeats")


def _image_size(task: TaskRun) -> Words:
    side = task.record.image_max_side
    return _one(f"image_max_side={side}" if side else None) if task.spec.has_images else None


def _changed_yaml(task: TaskRun) -> Words:
    changed = {k: v for k, v in task.record.changed.items() if k not in _GENERATION_IN_YAML}
    return {key: f"{key} {fingerprint(value)}" for key, value in sorted(changed.items())}


def _demonstrations(task: TaskRun) -> Words:
    if not task.shots:
        return None
    file = task.saved.file
    seed = file.config.get("fewshot_seed")
    words = {} if seed in (None, USUAL_SEED) else {"seed": f"fewshot_seed={seed}"}
    is_one_turn = task.record.chat and file.fewshot_as_multiturn is False
    return words | ({"turns": "shots in one turn"} if is_one_turn else {})


def _role(task: TaskRun) -> Words:
    if not (task.record.chat and task.record.instruction):
        return None
    return _one(task.record.instruction == "user" and Implied("instruction in the user turn"))


def _loading(task: TaskRun) -> Words:
    """How the model was loaded or reached, apart from which model it is."""
    arguments = distinguishing(task.saved.arguments)
    own: dict[str, Any] = {
        name: value if isinstance(value, int | float) else [value]  # a text may be private
        for name, value in arguments.items()
        if name not in {"dtype", *_WHICH_MODEL, *_IN_OTHER_ASPECTS}
    }
    own |= {"backend": task.saved.file.config.get("model"), "dtype": precision_of(task)}
    known = {name: value for name, value in own.items() if value is not None}
    return {name: Implied(words) for name, words in as_words(known).items()}


def _if_asked(of: Callable[[TaskRun], Words]) -> Callable[[TaskRun], Words]:
    """Nothing is known of how replies made elsewhere were asked for."""
    return lambda task: None if task.shots is None else of(task)


SHOTS = Aspect(
    "the shots differ", lambda t: _one(ELSEWHERE if t.shots is None else f"{t.shots}-shot"), "run"
)
CHAT = Aspect(
    "the use of a chat template differs", _if_asked(lambda t: _one(t.record.chat and "chat")), "run"
)
IMAGES = Aspect("the images differ", lambda t: _checksum("images", t.record.image_checksum), "data")
WORDING = Aspect("the wording differs", _wording, "task")
JUDGE = Aspect("the judge differs", _judge, "judge")

# In the order of a card's `config`.
ASPECTS = (
    SHOTS,
    CHAT,
    Aspect("the use of reasoning differs", _thinking, "task"),
    Aspect("the kind of data differs", _data, "data"),
    WORDING,
    Aspect("--system_instruction differs", _if_asked(_system_instruction), "run"),
    JUDGE,
    Aspect("the generation settings differ", _if_asked(_generation), "run"),
    Aspect("what the chat template was given differs", _if_asked(_template_arguments), "run"),
    Aspect("the seed differs", _if_asked(lambda t: _number("seed", seed_of(t), USUAL_SEED)), "run"),
    Aspect("the number of repeats differs", _if_asked(_repeats), "run"),
    Aspect(
        "the allowance for reasoning differs",
        _if_asked(lambda t: _number("reasoning_tokens", allowance_of(t), USUAL_ALLOWANCE)),
        "run",
    ),
    Aspect("the size of the images differs", _if_asked(_image_size), "run"),
    Aspect("the demonstrations differ", _demonstrations, "run"),
    Aspect("the task's YAML was changed differently", _changed_yaml, "task"),
    Aspect(
        "the number of draws differs",
        lambda t: _number("draws", t.record.draws, t.record.draws),
        "task",
    ),
    Aspect("the role of the instruction differs", _role, "task"),
    Aspect(
        "the closing of a template's open reasoning differs",
        _if_asked(lambda t: _one(t.record.reasoning_closed and Implied("reasoning closed"))),
        "task",
    ),
    Aspect("what the service refused differs", _if_asked(_refused), "task"),
    Aspect(
        "the edited wording differs",
        lambda t: _checksum("wording", t.record.wording_checksum),
        "task",
    ),
    Aspect(
        "the demonstrations' file differs",
        lambda t: _checksum("demonstrations", t.record.demonstration_checksum if t.shots else None),
        "task",
    ),
    Aspect("the judge's wording differs", _judges_wording, "judge"),
    Aspect("the data files differ", lambda t: _checksum("data", t.record.checksum), "data"),
    IMAGES,
    Aspect("the model's arguments differ", _if_asked(_loading), "model"),
)
