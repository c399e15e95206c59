"""What the harness saves of a run: with each reply's details, without keys, and whole."""

import json
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from medtasks.base.completion import Completion
from medtasks.base.redaction import without_secrets
from medtasks.base.saving import make_private
from medtasks.errors import MedtasksError
from medtasks.harness.arguments import parsed_model_arguments
from medtasks.harness.bridge.patching import required


def add_reply_details(samples: Iterable[dict[str, Any]]) -> None:
    """The replies become plain text again, for whoever takes the results from here."""
    for sample in samples:
        if isinstance(sample["filtered_resps"][0], Completion):
            replies = sample["filtered_resps"]
            sample["reply_details"] = [reply.details.model_dump() for reply in replies]
            sample["filtered_resps"] = list(map(str, replies))
            if "resps" in sample:
                sample["resps"] = [list(map(str, each)) for each in sample["resps"]]


def output_folder(tracker: Any) -> Path | None:
    if not getattr(tracker, "output_path", None):
        return None
    path = Path(tracker.output_path)
    if path.suffix == ".json":
        return path.parent
    return path / str(tracker.general_config_tracker.model_name_sanitized)


def results_file(tracker: Any) -> Path:
    path, stamp = Path(tracker.output_path), getattr(tracker, "date_id", None)
    name = f"{path.stem if path.suffix == '.json' else 'results'}_{stamp}.json"
    return (output_folder(tracker) or path) / name


def watch_saving(tracker: Any, rescue: Callable[[], str], confidential: Container[str]) -> None:
    """The harness only warns where it cannot save. `rescue` says what became of the replies."""
    folder = output_folder(tracker)
    if folder is None:
        return
    stock_results = required(type(tracker), "save_results_aggregated", "results", "samples")
    stock_samples = required(type(tracker), "save_results_samples", "task_name", "samples")

    def require_whole(path: Path, is_whole: Callable[[Path], bool]) -> None:
        if not (path.is_file() and is_whole(path)):
            if path.is_file():
                path.unlink()  # a part of a file would only stop whatever reads the folder
            raise MedtasksError(
                f"{path} could not be saved. See whether the disk is full. {rescue()}".rstrip()
            )

    def save_results(results: dict[str, Any], samples: Mapping[str, Any] | None = None) -> None:
        hide_keys(results)
        stock_results(tracker, results, samples)
        require_whole(results_file(tracker), _is_json)

    def save_samples(task_name: str, samples: list[Any]) -> None:
        path = folder / f"samples_{task_name}_{tracker.date_id}.jsonl"
        with suppress(OSError):  # then nothing is written, which is told below
            if task_name in confidential:
                make_private(path)  # the harness appends to it
            stock_samples(tracker, task_name, samples)
        require_whole(path, lambda written: _whole_lines(written) == len(samples))

    tracker.save_results_aggregated, tracker.save_results_samples = save_results, save_samples


def hide_generation_keys(results: dict[str, Any]) -> None:
    """--gen_kwargs, which may hold a key, are in every task's settings and every sample."""
    for task in results["configs"].values():
        if settings := task.get("generation_kwargs"):
            task["generation_kwargs"] = without_secrets(settings)
    for samples in (results.get("samples") or {}).values():
        for sample in samples:
            sample["arguments"] = [
                (each[0], without_secrets(each[1]), *each[2:])
                if len(each) > 1 and isinstance(each[1], Mapping)
                else each
                for each in sample["arguments"]
            ]


def hide_keys(results: dict[str, Any]) -> None:
    """The harness copies the model's arguments into its own tasks' metadata too."""
    config = results.get("config", {})
    if isinstance(config.get("model_args"), str):
        config["model_args"] = parsed_model_arguments(config["model_args"])
    results["config"] = without_secrets(config)
    for task in results["configs"].values():
        metadata = task.get("metadata") or {}
        if "medtasks" not in metadata and metadata:
            task["metadata"] = without_secrets(metadata)


def _is_json(path: Path) -> bool:
    try:
        json.loads(path.read_bytes())
    except ValueError:
        return False
    return True


def _whole_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(line.endswith(b"\n") for line in file)
