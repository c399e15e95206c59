"""Running the real harness in this process."""

from pathlib import Path

import lm_eval
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager

from medtasks import sample_path, tasks_path
from tests.support.shared import write_jsonl

SAMPLE = sample_path()


def run(tasks, *, data=SAMPLE, metadata=None, include=(), output=None, seed=None, **options):
    """As the `lm_eval` command does, less its slow index of the built-in tasks."""
    model_args = options.get("model_args") or {}
    metadata = model_args | ({"data_dir": str(data)} if data else {}) | (metadata or {})
    manager = TaskManager(
        include_path=[tasks_path(), *include], include_defaults=False, metadata=metadata
    )
    tracker = EvaluationTracker(output_path=str(output)) if output else None
    results = lm_eval.simple_evaluate(
        tasks=tasks.split(",") if isinstance(tasks, str) else tasks,
        task_manager=manager,
        evaluation_tracker=tracker,
        torch_random_seed=seed,
        **options,
    )
    if tracker:
        samples = results.pop("samples")
        tracker.save_results_aggregated(results=results, samples=samples)
        for name, task_samples in samples.items():
            tracker.save_results_samples(task_name=name, samples=task_samples)
    return results


def record(results, task):
    return results["configs"][task]["metadata"]["medtasks"]


def replies(results, task):
    return {sample["doc"]["id"]: sample["resps"][0][0] for sample in results["samples"][task]}


def prompts(results, task):
    return {sample["doc"]["id"]: sample["arguments"][0][0] for sample in results["samples"][task]}


def local_gsm8k(folder):
    """The harness's own gsm8k task, named `sums`, on two local rows."""
    rows = [
        {"question": "What is 1 + 1?", "answer": "#### 2"},
        {"question": "What is 2 + 3?", "answer": "#### 5"},
    ]
    data = write_jsonl(folder / "sums.jsonl", rows)
    stock = Path(lm_eval.__file__).parent / "tasks" / "gsm8k" / "gsm8k.yaml"
    (folder / "sums.yaml").write_text(
        f"include: {stock}\ntask: sums\ndataset_path: json\ndataset_name: null\nnum_fewshot: 0\n"
        f"dataset_kwargs: {{data_files: {{train: {data}, test: {data}}}, cache_dir: {folder}}}\n"
    )
    return folder
