"""The YAML files of this folder, which `scripts/generate_yaml.py` writes."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from medtasks import rotated_yaml

from .evidence import TYPES, VISUAL
from .sources import COLLECTIONS
from .views import ABLATIONS

_MODES = {
    "ddx": "ddx",
    "ddx_judged": "ddx",
    "fdx": "fdx",
    "sensitivity": "sensitivity",
    "sensitivity_sampled": "sensitivity_sampled",
}


def configs() -> Iterator[dict[str, Any]]:
    for collection, suffix in product(COLLECTIONS, ("", "_blind")):
        prefix = f"medsyn_{collection}"
        for name, mode in _MODES.items():
            task = _task(f"{prefix}_{name}{suffix}", name, collection, mode=mode)
            if name == "sensitivity":
                task["generated_twins"] = [f"{prefix}_sensitivity_sampled{suffix}"]
            yield from (task, rotated_yaml.twin(task)) if name == "fdx" else (task,)
        ablations = [
            _task(
                f"{prefix}_ablation_{name}{suffix}",
                "expert_text" if name == "expert_text" else "fdx",
                collection,
                mode="fdx",
                ablation=name,
            )
            for name in ABLATIONS
            if not (suffix and name == "no_images")
        ]
        yield from ablations
        yield _group(
            f"{prefix}_ablations{suffix}", [task["task"] for task in ablations], collection
        )
        yield _group(
            prefix + suffix, [f"{prefix}_ddx{suffix}", f"{prefix}_fdx{suffix}"], collection
        )
    for suffix in ("", "_blind"):
        yield _group(f"medsyn{suffix}", [f"medsyn_en{suffix}", f"medsyn_zh{suffix}"])


def includes() -> dict[str, dict[str, Any]]:
    """Parts that several tasks share, by their file names."""
    by_type = [
        *(
            _of_a_type(f"jsd_{name}", "mean_where_present", "no case has that type")
            for name in TYPES
        ),
        *(_metric(f"cases_{name}", "count") for name in TYPES),
        *(
            _of_a_type(f"expert_jsd_{name}", "mean_where_present", "no case has it in both forms")
            for name in VISUAL
        ),
        *(
            _of_a_type(f"nmse_{name}", "mean_where_present", "its expert text moves no posterior")
            | {"higher_is_better": False}
            for name in VISUAL
        ),
    ]
    nmse = _metric("nmse", "mean_of_pooled", higher_is_better=False) | {
        "undefined_when": "no expert text of the six types moves a posterior"
    }
    nmse["scale"] = "number"
    exact = [nmse, _metric("fdx_acc", "mean"), *by_type]
    sampled = [
        _metric(name, "mean", higher_is_better=False)
        for name in ("sampling_noise", "invalid_rate", "refusal_rate")
    ]
    sampled[0]["scale"] = "number"
    return {
        "_sensitivity_metrics_yaml": {"metric_list": exact},
        "_sensitivity_sampled_metrics_yaml": {"metric_list": exact + sampled},
        **dict(rotated_yaml.shared_yaml(positions=6, accuracy="fdx_acc")),
    }


def _task(name: str, base: str, collection: str, **options: str) -> dict[str, Any]:
    blind = name.endswith("_blind")
    shows_images = not blind and options.get("ablation") != "no_images"
    return {
        "include": f"_{base}_yaml",
        "task": name,
        **_alias("task_alias", name, collection),
        "dataset_name": collection,
        "dataset_kwargs": options | ({"blind": True} if blind else {}),
        **({"doc_to_image": "images"} if shows_images else {}),
    }


def _group(name: str, members: list[str], collection: str = "en") -> dict[str, Any]:
    return rotated_yaml.plain_group(name, members) | _alias("group_alias", name, collection)


def _alias(key: str, name: str, collection: str) -> dict[str, str]:
    return {key: f"{name} [medtasks extension]"} if COLLECTIONS[collection].is_extension else {}


def _metric(name: str, aggregation: str, *, higher_is_better: bool = True) -> dict[str, Any]:
    return {"metric": name, "aggregation": aggregation, "higher_is_better": higher_is_better}


def _of_a_type(name: str, aggregation: str, undefined_when: str) -> dict[str, Any]:
    undefined = {"undefined_when": undefined_when, "often_undefined": True}
    return _metric(name, aggregation) | undefined | {"scale": "number"}
