"""The YAML files of this folder, which `scripts/generate_yaml.py` writes."""

from collections.abc import Iterator, Sequence
from typing import Any

from medtasks import rotated_yaml, rotation

from .layouts import LAYOUTS
from .sets import DATA_SETS, FAMILIES, TEMPLATES, DataSet, members

_Config = dict[str, Any]

_READING = ("invalid_rate", "refusal_rate")
# By family and `_gen` suffix: the shared YAML, and the metrics that a group averages.
_KINDS = {
    ("mcqa", ""): ("_choice_yaml", ("acc",)),
    ("mcqa", "_gen"): ("_choice_gen_yaml", ("acc", *_READING)),
    ("ner", ""): ("_ner_yaml", ("f1", "precision", "recall", "f1_authors", "refusal_rate")),
    ("mt", ""): ("_mt_yaml", ("bleu", "bleu_authors", "chrf", "refusal_rate")),
    ("dc", ""): ("_choice_yaml", ("acc",)),
    ("dc", "_gen"): ("_choice_gen_yaml", ("acc", *_READING)),
    ("sts", ""): ("_sts_yaml", ("pearson",)),
    ("sts", "_gen"): ("_sts_gen_yaml", ("pearson", *_READING)),
}


def configs() -> Iterator[_Config]:
    for template in TEMPLATES:
        yield from _of_template(template)
    for config in _of_template("standard"):
        name = config.get("group") or config["task"]
        if not name.endswith(rotation.SUFFIX):
            yield _group(f"{name}_all_templates", [name + _suffix(each) for each in TEMPLATES])


def includes() -> dict[str, _Config]:
    return dict(rotated_yaml.shared_yaml(positions=5, likelihoods=True))


def _suffix(template: str) -> str:
    return "" if template == "standard" else f"_{template}"


def _of_template(template: str) -> Iterator[_Config]:
    suffix = _suffix(template)
    for (family, gen), (_, metrics) in _KINDS.items():
        tasks = [_task(data_set, gen, template) for data_set in members(family)]
        yield from tasks
        names = [task["task"] for task in tasks]
        yield _group(f"jmedbench_{family}{gen}{suffix}", names, metrics)
        if family in ("mcqa", "dc") and template != "minimal":  # which shows no options
            lettered = [t for t in tasks if DATA_SETS[t["dataset_name"]].layout != "pubmedqa"]
            yield from (rotated_yaml.twin(task, likelihoods=not gen) for task in lettered)
            names_of_lettered = [task["task"] for task in lettered]
            yield rotated_yaml.group(f"jmedbench_{family}{gen}{suffix}", names_of_lettered)
        # A data set that makes several tasks goes by its own name too.
        for folder in {DATA_SETS[task["dataset_name"]].own_folder for task in tasks} - {None}:
            yield _group(f"jmedbench_{folder}{suffix}", names, metrics)
    for gen in ("", "_gen"):
        kinds = [family + (gen if (family, gen) in _KINDS else "") for family in FAMILIES]
        yield _group(f"jmedbench{gen}{suffix}", [f"jmedbench_{kind}{suffix}" for kind in kinds])


def _task(data_set: DataSet, gen: str, template: str) -> _Config:
    config = {
        "include": _KINDS[data_set.family, gen][0],
        "task": f"jmedbench_{data_set.name}{gen}{_suffix(template)}",
        "dataset_name": data_set.name,
        "dataset_kwargs": {"template": template},
        "doc_to_text": LAYOUTS[data_set.layout][template],
    }
    if not gen and (data_set.family, "_gen") in _KINDS:
        config["generated_twins"] = [f"jmedbench_{data_set.name}_gen{_suffix(template)}"]
    return config


def _group(name: str, tasks: Sequence[str], metrics: Sequence[str] = ()) -> _Config:
    alias = {"group_alias": f"{name} (plain mean)"} if metrics else {}
    return rotated_yaml.plain_group(name, tasks, metrics) | alias
