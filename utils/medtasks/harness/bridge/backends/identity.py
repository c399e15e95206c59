"""Whatever can change a model's answers, and so must key their cache."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from medtasks.base.same_model import can_change_answers, digest, distinguishing

_WEIGHT_FILES = (".bin", ".gguf", ".safetensors")
_VALUES_SUMMED_AT_ONCE = 2**22


def key(model: Mapping[str, Any]) -> str:
    return digest({**model, "settings": distinguishing(model["settings"])})


def key_in_first_release(model: Mapping[str, Any]) -> str:
    """Under which version 0.1.0 cached this model's answers."""
    plain = {
        name: value
        for name, value in model["settings"].items()
        if isinstance(value, str | int | float) and can_change_answers(name)
    }
    return digest({**model, "settings": plain})


def of_settings(lm: Any, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The back end's settings, keys among them, and the weight files that one names."""
    local = [settings.get(name) for name in ("model", "pretrained", "lora_local_path")]
    files = [
        (file.name, file.stat().st_size, file.stat().st_mtime_ns)
        for path in (Path(each) for each in local if each and isinstance(each, str))
        for file in sorted([path, *path.glob("*")])
        if file.suffix in _WEIGHT_FILES and file.is_file()
    ]
    return {"back end": type(lm).__name__, "settings": settings, "files": files}


def settings_of(lm: Any) -> dict[str, Any]:
    """Its attributes that are not plain values are its state; its arguments may be nested."""
    own = {name: v for name, v in vars(lm).items() if isinstance(v, str | int | float)}
    arguments = {
        name: value if isinstance(value, str | int | float | dict | list) else None
        for name, value in (getattr(lm, "model_args", None) or {}).items()
    }
    return own | arguments | {"header": getattr(lm, "_header", None)}


def of_transformers_model(lm: Any) -> dict[str, Any]:
    return {
        "config": lm.config.to_json_string(),
        "tokenizer": lm.tokenizer_name,
        "pixels": getattr(lm, "pixels", None),
        "image processor": str(getattr(getattr(lm, "processor", None), "image_processor", None)),
        "weights": of_weights(lm.model),
    }


def of_weights(model: Any) -> dict[str, object]:
    """A sum of each one's bits, since training changes a model in place."""
    weights: dict[str, Any] = getattr(model, "state_dict", dict)()
    return {name: _bit_sum(tensor) for name, tensor in weights.items()}


def _bit_sum(tensor: Any) -> object:
    import torch

    if type(tensor) is not torch.Tensor or tensor.is_meta:  # sharded, packed or offloaded
        return str(getattr(tensor, "shape", tensor))
    flat = tensor.flatten()
    bits = flat.view({2: torch.int16, 4: torch.int32}.get(flat.element_size(), torch.uint8))
    return str(tensor.dtype), sum(int(part.sum()) for part in bits.split(_VALUES_SUMMED_AT_ONCE))
