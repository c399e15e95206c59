"""Saving the replies of a run that cannot finish, in the form that `medtasks score` reads."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from medtasks.base.saving import save_run
from medtasks.harness.bridge.groups import Groups
from medtasks.harness.bridge.keeping.output import add_reply_details
from medtasks.harness.catalogue import SAVED_GROUPS
from medtasks.harness.task.base import PackTask

Samples = Mapping[str, Sequence[Mapping[str, Any]]]  # by task

_SCORED_FROM = ("doc_id", "doc", "filtered_resps", "reply_details")


def save_unscored(
    tasks: Mapping[str, PackTask],
    groups: Groups,
    preferred: Path | None,
    by_rank: Sequence[Samples],
) -> str:
    """In the preferred folder, or else in the user's cache. It says what to do next."""
    failure = None
    for folder in filter(None, [preferred, user_cache_path("medtasks") / "unscored"]):
        try:
            path = _save(tasks, groups, folder, by_rank)
        except OSError as error:
            failure = f"The model's responses could not be saved in {folder} ({error.strerror})."
        else:
            return (
                f"The model's responses are saved: finish with `medtasks score {path}`, and add "
                "-o FOLDER to save the scores."
            )
    return str(failure)


def samples_of(task: PackTask) -> list[dict[str, Any]]:
    """This rank's, whether or not the harness has logged any."""
    if not task.instances[0].filtered_resps:
        task.apply_filters()
    samples: dict[int, dict[str, Any]] = {}
    for request in task.instances:
        sample = {"doc_id": request.doc_id, "doc": request.doc, "filtered_resps": []}
        samples.setdefault(request.doc_id, sample)["filtered_resps"].append(
            request.filtered_resps["none"]
        )
    add_reply_details(samples.values())
    return list(samples.values())


def _save(
    tasks: Mapping[str, PackTask],
    groups: Groups,
    folder: Path,
    by_rank: Sequence[Samples],
) -> Path:
    run: dict[str, Any] = defaultdict(dict, results={}, group_subtasks=dict.fromkeys(groups.names))
    run[SAVED_GROUPS] = groups.saved()
    samples = {
        name: [
            {key: sample[key] for key in _SCORED_FROM if key in sample}
            for rank in by_rank
            for sample in rank[name]
        ]
        for name in tasks
    }
    for name, task in tasks.items():
        run["configs"][name] = {"metadata": task.dump_config()["metadata"]}
        run["n-shot"][name] = task.config.num_fewshot or 0
        run["n-samples"][name] = {"original": len(task.eval_docs), "effective": len(samples[name])}
    confidential = [name for name, task in tasks.items() if task.is_confidential]
    return save_run(folder, "unscored", run, samples, confidential)
