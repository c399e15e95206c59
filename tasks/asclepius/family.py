"""The YAML files of this folder, which `scripts/generate_yaml.py` writes."""

from collections.abc import Iterator
from typing import Any

from medtasks import rotated_yaml

_TEMPLATES = {
    "mc": "_choice_yaml",
    "yesno": "_choice_yaml",
    "severity": "_choice_yaml",
    "open": "_open_yaml",
    "report": "_report_yaml",
}


def configs() -> Iterator[dict[str, Any]]:
    for suffix, images in (("", {"doc_to_image": "images"}), ("_blind", {})):
        names = {kind: f"asclepius_{kind}{suffix}" for kind in _TEMPLATES}
        for kind, name in names.items():
            task = {"include": _TEMPLATES[kind], "task": name, "dataset_name": kind, **images}
            yield from (task, rotated_yaml.twin(task)) if kind == "mc" else (task,)
        judged = f"asclepius_judged{suffix}"
        yield {"include": "_judged_yaml", "task": judged, "dataset_name": "judged", **images}
        metrics = ("acc", "acc_strict", "undecided_rate")
        yield rotated_yaml.plain_group(f"asclepius{suffix}", names.values(), metrics, by_size=True)


def includes() -> dict[str, dict[str, Any]]:
    return dict(rotated_yaml.shared_yaml(positions=10))
