"""Running a model's vision tower once for each image, however many prompts show it."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import torch

from medtasks.harness.bridge.patching import replaced

_RELATIVE_TOLERANCE = 0.05  # wide enough for half precision; a wrong split is far beyond it


class ImageFeatures:
    def __init__(self, model: Any) -> None:
        self._tower = model.get_encoder(modality="image")
        self._has_tower = self._tower is not model
        self._stock = self._tower.forward
        self._split_is_checked = False

    def reused(self, *, by_image: bool) -> AbstractContextManager[object]:
        """Keeps all that it computes, so enter it for one batch of items at a time."""
        forward = partial(self._forward, {}, by_image)
        return replaced(self._tower, "forward", forward) if self._has_tower else nullcontext()

    def _forward(self, known: dict[bytes, Any], by_image: bool, *args: Any, **kwargs: Any) -> Any:
        arguments: dict[Any, Any] = {**dict(enumerate(args)), **kwargs}
        outputs = []
        for part in _by_image(arguments) if by_image else [arguments]:
            key = _digest(part)
            if key not in known:
                known[key] = self._stock(
                    *(part[index] for index in range(len(args))), **{k: part[k] for k in kwargs}
                )
            outputs.append(known[key])
        joined = _joined(outputs)
        if len(outputs) > 1 and not self._split_is_checked:
            whole = self._stock(*args, **kwargs)[0].float()
            if not (joined[0] - whole).norm() <= _RELATIVE_TOLERANCE * whole.norm():
                raise ValueError("its images are not encoded apart from each other")
            self._split_is_checked = True
        return joined


def _by_image(arguments: Mapping[Any, Any]) -> Iterator[dict[Any, Any]]:
    """One call for each tile or image, or the whole call where its layout is unknown."""
    tensors = {name: value for name, value in arguments.items() if torch.is_tensor(value)}
    if "grid_thw" in tensors:  # Qwen and its kin: all patches in one list
        patches = tensors["grid_thw"].prod(dim=-1).tolist()
        parts = {n: t.split(1 if n == "grid_thw" else patches) for n, t in tensors.items()}
    elif any(t.dim() == 4 for t in tensors.values()) and len(set(map(len, tensors.values()))) == 1:
        parts = {name: tensor.split(1) for name, tensor in tensors.items()}
    else:
        parts = {name: (tensor,) for name, tensor in tensors.items()}
    for pieces in zip(*parts.values(), strict=True):
        yield {**arguments, **dict(zip(parts, pieces, strict=True))}


def _digest(arguments: Mapping[Any, Any]) -> bytes:
    digest = hashlib.sha256()
    for value in arguments.values():
        if torch.is_tensor(value):
            digest.update(value.contiguous().view(torch.uint8).cpu().numpy())
        digest.update(repr(getattr(value, "shape", value)).encode())
    return digest.digest()


def _joined(outputs: list[Any]) -> Any:
    first = outputs[0]
    if torch.is_tensor(first):
        return torch.cat(outputs)
    if isinstance(first, Mapping):
        return type(first)(**{name: _joined([each[name] for each in outputs]) for name in first})
    if isinstance(first, list | tuple):
        return type(first)(_joined(list(each)) for each in zip(*outputs, strict=True))
    return first
