"""Finding, before the model loads, what would stop a run once it has."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lm_eval.api.registry import get_model

from medtasks.base.settings import Settings
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends import backend_for
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.groups import Groups
from medtasks.harness.fitting import naming_what_would_run
from medtasks.harness.task.base import PackTask
from medtasks.harness.task.generation import GenerationTask


def check_output(output_path: str) -> None:
    """The harness would find out after the run, and only warn."""
    path = Path(output_path)
    folder = path.parent if path.suffix == ".json" else path
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise MedtasksError(
            f"Results cannot be saved in {folder} ({error.strerror}). Give another --output_path."
        ) from None


def backend_without_weights(
    name: str, arguments: Mapping[str, Any], batch_size: object = 1
) -> Backend:
    """What a model of this kind can do at best. The bridge asks the real one again."""
    try:
        model_class = get_model(name)
    except (KeyError, ValueError):
        raise MedtasksError(
            f"The harness has no back end {name!r}. Give --model one such as hf, hf-multimodal, "
            "vllm, vllm-vlm or local-chat-completions."
        ) from None
    except ImportError as error:
        raise MedtasksError(
            f"--model {name} cannot be loaded ({error}). Install its extra, such as "
            "`pip install '.[hf]'` or `'.[vllm]'` in the medtasks folder."
        ) from None
    has_tokenizer = str(arguments.get("tokenizer_backend", "default")).lower() != "none"
    stand_in = {
        "__init__": lambda _self: None,
        "__del__": lambda _self: None,
        "tokenizer": object() if has_tokenizer else None,
        "max_images": arguments.get("max_images"),
        "base_url": arguments.get("base_url"),
        "batch_size": arguments.get("batch_size", batch_size),
        "data_parallel_size": arguments.get("data_parallel_size", 1),
    }
    backend = backend_for(type(model_class.__name__, (model_class,), stand_in)())
    backend.settings = Settings.from_metadata(arguments)
    return backend


def check_chat(backend: Backend, config: Any) -> None:
    if backend.needs_chat and not config.apply_chat_template:
        raise MedtasksError("A chat API takes only chats. Add --apply_chat_template.")


def check_loaded(
    loaded: Mapping[str, Any], backend: Backend, config: Any, others: Sequence[str] = ()
) -> None:
    """Of what the harness has loaded, the pack's. `others` are the names that it has not."""
    Groups(loaded["groups"]).check()
    ours = [task for task in loaded["tasks"].values() if isinstance(task, PackTask)]
    with naming_what_would_run(loaded, backend, others):
        _check_tasks(ours, backend, config)


def _check_tasks(tasks: Iterable[PackTask], backend: Backend, config: Any) -> None:
    """Their test items, images and wording were checked as they loaded."""
    for task in tasks:
        check_chat(backend, config)
        if config.predict_only:
            task.override_metric("bypass")  # as the harness will: then no judge is needed
        task.check_backend(backend)
        if config.gen_kwargs and task.get_config("output_type") == "generate_until":
            task.set_config("generation_kwargs", config.gen_kwargs, update=True)  # checks them
        if isinstance(task, GenerationTask):
            task.is_chat = bool(config.apply_chat_template)
            task.check_repeats(backend)
        if task.spec.has_images:
            item = max(task.data.items, key=lambda each: len(each["images"]))
            place = f"Item {item['id']} of {task.spec.name}"
            if not (config.limit or config.samples):
                backend.check_image_count(len(item["images"]), place, task.settings.max_images)
        task.set_fewshot_seed(config.seed[3] if config.seed else None)
        task.demonstrations(task.shots_under(shots_asked(task, config)))


def shots_asked(task: Any, config: Any) -> int:
    """As the harness has it: --num_fewshot goes over the YAML's, unless that is 0."""
    own = task.get_config("num_fewshot")
    return int((own or 0) if config.num_fewshot is None or own == 0 else config.num_fewshot)
