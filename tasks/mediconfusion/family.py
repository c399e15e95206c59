"""The YAML files of this folder, which `scripts/generate_yaml.py` writes."""

from collections.abc import Iterator
from typing import Any

from medtasks import rotated_yaml

MODES = ("mc", "gd", "ps", "ff")
_BY_LIKELIHOOD = ("gd", "ps")
_READINGS = ("set_acc", "acc", "confusion", "invalid_rate")
_MC_METRICS = (*_READINGS, *(f"{metric}_authors" for metric in _READINGS), "refusal_rate")


def configs() -> Iterator[dict[str, Any]]:
    for suffix, images in (("", {"doc_to_image": "images"}), ("_blind", {})):
        names = {mode: f"mediconfusion_{mode}{suffix}" for mode in MODES}
        twins = {"generated_twins": [names["mc"], names["ff"]]}
        for mode, name in names.items():
            task = {
                "include": f"_{mode}_yaml",
                "task": name,
                "dataset_kwargs": {"mode": mode},
                **images,
                **(twins if mode in _BY_LIKELIHOOD else {}),
            }
            yield task
            if mode in ("mc", "gd"):  # the others show no options
                yield rotated_yaml.twin(task, likelihoods=mode == "gd")
        yield rotated_yaml.group(f"mediconfusion{suffix}", [names["mc"]])
        yield rotated_yaml.plain_group(f"mediconfusion{suffix}", [names["mc"]], _MC_METRICS)
        yield rotated_yaml.plain_group(f"mediconfusion_all{suffix}", names.values())


def includes() -> dict[str, dict[str, Any]]:
    return dict(rotated_yaml.shared_yaml(positions=2, aggregation="paired_mean", likelihoods=True))
