"""The YAML files of this folder, which `scripts/generate_yaml.py` writes."""

from collections.abc import Iterable, Iterator
from typing import Any

from medtasks import rotated_yaml, rotation

from .prompts import PROMPTS
from .sets import DATA_SETS, SCENARIOS, SLICE, DataSet

# The file that holds the metrics of each kind of data set.
_INCLUDES = {
    "letter": "_acc_yaml",
    "yes_no": "_acc_yaml",
    "yes_no_maybe": "_acc_yaml",
    "step_by_step": "_pharmacology_yaml",
    "association": "_f1_and_acc_yaml",
    "relation": "_f1_yaml",
    "drugs": "_list_yaml",
    "listed_entities": "_f1_yaml",
    "tagged_entities": "_list_yaml",
    "hallmarks": "_list_yaml",
    "summary": "_rouge_yaml",
    "impression": "_radiology_yaml",
}


def configs() -> Iterator[dict[str, Any]]:
    for data_set in DATA_SETS.values():
        task = _task(data_set)
        yield task
        if data_set.kind in ("letter", "step_by_step"):
            tag = {"tag": task["tag"] + rotation.SUFFIX} if "tag" in task else {}
            yield rotated_yaml.twin(task) | tag
    yield {
        "include": "_opencompass_yaml",
        "task": "clinicbench_opencompass",
        "task_alias": f"clinicbench_opencompass ({SLICE})",
        "dataset_name": "pharmacology_qa",
        "dataset_kwargs": {"judged": True},
        "doc_to_text": PROMPTS["pharmacology_qa"],
    }
    for scenario, tasks in SCENARIOS.items():
        # The other two mix accuracy with F1.
        metrics = ("rougeL", "rougeL_authors") if scenario == "generation" else ()
        yield _group(scenario, [name for names in tasks.values() for name in names], metrics)
    yield _group("suite", SCENARIOS)
    yield _group("open", [name for name, each in DATA_SETS.items() if not each.source.credentialed])


def includes() -> dict[str, dict[str, Any]]:
    return dict(rotated_yaml.shared_yaml(positions=5))


def _task(data_set: DataSet) -> dict[str, Any]:
    name = f"clinicbench_{data_set.name}"
    config = {"include": _INCLUDES[data_set.kind], "task": name}
    if data_set.name == "pharmacology_qa":
        config |= {"tag": "clinicbench", "task_alias": f"{name} ({SLICE})"}
    elif data_set.split or data_set.file_format:
        config["task_alias"] = f"{name} (medtasks' {'split' if data_set.split else 'format'})"
    return config | {"dataset_name": data_set.name, "doc_to_text": PROMPTS[data_set.name]}


def _group(name: str, members: Iterable[str], metrics: Iterable[str] = ()) -> dict[str, Any]:
    tasks = [f"clinicbench_{member}" for member in members]
    return rotated_yaml.plain_group(f"clinicbench_{name}", tasks, metrics)
