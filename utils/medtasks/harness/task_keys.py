"""What becomes of each key of a task's YAML. docs/customising.md says the same to users."""

from collections.abc import Iterator, Mapping
from typing import Any

from medtasks.harness.task_index import Config

# Honoured, and noted in the record, as they change what is measured.
CHANGE_THE_PROTOCOL = (
    *("doc_to_text", "description", "target_delimiter", "fewshot_delimiter", "fewshot_config"),
    *("generation_kwargs", "chat_generation_kwargs"),
)
HONOURED = (
    *CHANGE_THE_PROTOCOL,
    *("task", "task_alias", "tag", "class", "num_fewshot", "repeats", "metadata", "unsafe_code"),
    *("should_decontaminate", "doc_to_decontamination_query"),
)

_ANOTHER_TASK = "It is what makes this task this one: `medtasks list` shows the others"
_METRICS = (
    "The benchmark's scorer gives all its metrics, and the rates that qualify them. Choose among "
    "them in a group's aggregate_metric_list"
)
# A benchmark sets these for each of its tasks, and nobody overrides them.
THE_BENCHMARKS_OWN = {
    **dict.fromkeys(
        ("dataset_path", "dataset_name", "dataset_kwargs", "output_type"), _ANOTHER_TASK
    ),
    "doc_to_image": "The _blind tasks are those without images",
    "rotated": "The _rotated tasks are those that rotate the options",
    "metric_list": _METRICS,
    "judge_metric_list": _METRICS,
    "draws": "Give it as `metadata: {draws: N}`",
    **dict.fromkeys(("likelihood", "choice_is_assistant_turn", "generated_twins"), _ANOTHER_TASK),
}

_DATA = (
    "The benchmark reads and checks its own files. Use `metadata: {subset: N}` or --samples for "
    "fewer items, and `metadata: {data_dir: …}` for other ones"
)
_DEMONSTRATIONS = "Demonstrations are drawn as the benchmark's authors drew them; --seed redraws"
_READING = "The benchmark's scorer reads the whole response itself"
_OPTIONS = "The options and the gold answer come from the benchmark's data"
_PREFIX = "A chat API cannot continue a started response. End doc_to_text with that text"
REFUSED = {
    **dict.fromkeys(("custom_dataset", "process_docs", "test_split", "validation_split"), _DATA),
    **dict.fromkeys(("training_split", "fewshot_split"), _DEMONSTRATIONS),
    **dict.fromkeys(("doc_to_target", "doc_to_choice"), _OPTIONS),
    **dict.fromkeys(("process_results", "filter_list"), _READING),
    "gen_prefix": _PREFIX,
    "use_prompt": "Write the prompt in doc_to_text",
    "doc_to_audio": "No item has audio",
}

HONOURED_FOR_FEWSHOT = ("target_delimiter", "fewshot_delimiter")
REFUSED_FOR_FEWSHOT = {
    **dict.fromkeys(
        ("sampler", "split", "process_docs", "fewshot_indices", "samples"), _DEMONSTRATIONS
    ),
    **dict.fromkeys(("doc_to_target", "doc_to_choice"), _OPTIONS),
    "doc_to_text": "Demonstrations follow the task's own doc_to_text",
    "gen_prefix": _PREFIX,
}

# What a key means where it is left out. A refused key may be set to that.
DEFAULTS: Mapping[str, Any] = {
    "test_split": "test",
    "doc_to_target": "target",
    "output_type": "generate_until",
    "repeats": 1,
    "target_delimiter": " ",
    "fewshot_delimiter": "\n\n",
}
_KINDS = {
    **dict.fromkeys(("doc_to_text", "description", *HONOURED_FOR_FEWSHOT), (str, "text")),
    **dict.fromkeys(
        ("generation_kwargs", "chat_generation_kwargs", "fewshot_config"), (dict, "a mapping")
    ),
    **dict.fromkeys(("num_fewshot", "repeats"), (int, "a whole number")),
}


def value_of(config: Config, key: str) -> Any:
    """The same for all ways of leaving a key unset."""
    value = config.get(key)
    return DEFAULTS.get(key) if value is None else value if key in DEFAULTS else value or None


def objections(config: Config) -> Iterator[tuple[str, str]]:
    """Each key that no task can honour as it is set, with the reason."""
    for key, value in config.items():
        if key in REFUSED and value_of(config, key) != DEFAULTS.get(key):
            yield key, REFUSED[key]
        elif key not in (*HONOURED, *THE_BENCHMARKS_OWN, *REFUSED):
            yield key, "A task has no such key. Check its spelling"
        elif key in _KINDS and value is not None and type(value) is not _KINDS[key][0]:
            yield key, f"It must be {_KINDS[key][1]}, so that the results can hold it"
    if type(config.get("repeats")) is int and config["repeats"] < 1:
        yield "repeats", "It must be 1 or more"
    if config.get("doc_to_image") not in (None, "images"):
        yield "doc_to_image", "It can only name the items' `images`"
    for key, value in (config.get("fewshot_config") or {}).items():
        is_unset = value is None or (key, value) == ("sampler", "default")
        if not (is_unset or (key in HONOURED_FOR_FEWSHOT and isinstance(value, str))):
            yield f"fewshot_config.{key}", REFUSED_FOR_FEWSHOT.get(key, "It takes two delimiters")
