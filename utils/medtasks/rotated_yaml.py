"""The YAML of groups and of the `_rotated` twins, for a benchmark's `family.py`."""

from collections.abc import Iterable, Iterator, Mapping
from string import ascii_lowercase
from typing import Any

from medtasks.rotation import OF_A_REPLY, POSITION, SUFFIX


def twin(config: Mapping[str, Any], *, likelihoods: bool = False) -> dict[str, Any]:
    """The rotated twin of a task's YAML."""
    name = config["task"]
    metrics = "_rotated_likelihood_yaml" if likelihoods else "_rotated_yaml"
    rotated = {**config, "include": [config["include"], metrics], "task": name + SUFFIX}
    rotated.pop("tag", None)
    if name.endswith("_blind"):  # the suffixes may come in either order
        rotated["tag"] = f"{name.removesuffix('_blind')}{SUFFIX}_blind"
    if "task_alias" in config:
        rotated["task_alias"] = config["task_alias"].replace(name, name + SUFFIX)
    if "generated_twins" in config:
        rotated["generated_twins"] = [config["generated_twins"][0] + SUFFIX]
    return rotated


def plain_group(
    name: str, members: Iterable[str], metrics: Iterable[str] = (), *, by_size: bool = False
) -> dict[str, Any]:
    """Without metrics, it mixes tasks that have no meaningful mean."""
    means = [{"metric": metric, "weight_by_size": by_size} for metric in metrics]
    config = {"group": name, "task": list(members), "metadata": {"version": 3}}
    return config | ({"aggregate_metric_list": means} if means else {})


def group(name: str, members: Iterable[str]) -> dict[str, Any]:
    """A group's rotated twin, with the plain means of its accuracies."""
    return plain_group(
        name + SUFFIX, [each + SUFFIX for each in members], ("acc", "consistent_acc")
    )


def shared_yaml(
    positions: int, *, accuracy: str = "acc", aggregation: str = "mean", likelihoods: bool = False
) -> Iterator[tuple[str, dict[str, Any]]]:
    """For `includes()`: what `twin` includes. The last position takes later ones."""
    names = [accuracy, "consistent_acc", *(POSITION + p for p in ascii_lowercase[:positions])]
    files = {"_rotated_yaml": [*names, "fixed_option_rate", *OF_A_REPLY]}
    if likelihoods:
        files["_rotated_likelihood_yaml"] = [*names, "fixed_option_rate"]
    for file, metrics in files.items():
        entries = [
            {"metric": m, "aggregation": aggregation, "higher_is_better": m.endswith("acc")}
            for m in metrics
        ]
        yield file, {"rotated": True, "judge_metric_list": [], "metric_list": entries}
