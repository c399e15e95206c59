"""Linear layers by oneDNN on AMD's CPUs, where torch's default, MKL, leaves AVX-512 unused."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import torch

from medtasks.harness.bridge.patching import replaced

_PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)  # quantised and sharded ones multiply otherwise


def fast_linear_layers() -> AbstractContextManager[None]:
    if not _mkl_is_slow():
        return nullcontext()
    return replaced(torch.nn.functional, "linear", partial(_linear, torch.nn.functional.linear))


def _mkl_is_slow() -> bool:
    cpu: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # a recent addition
    return bool(
        "AMD" in cpu.get("cpu_name", "")
        and cpu.get("avx512_f")
        and torch.backends.mkl.is_available()
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    )


def _linear(stock: Callable[..., Any], input: Any, weight: Any, bias: Any = None) -> Any:
    """Gradients, as in another thread that trains, and unusual shapes are left to torch."""
    fits = _is_plain(input) and _is_plain(weight) and input.dim() >= weight.dim() == 2
    if bias is not None:
        fits = fits and _is_plain(bias) and bias.shape == weight.shape[:1]
    if not fits or torch.is_grad_enabled():
        return stock(input, weight, bias)
    # The operator misreads a strided bias, in silence.
    tensors = (each if each is None else each.contiguous() for each in (input, weight, bias))
    return torch.ops.mkldnn._linear_pointwise(*tensors, "none", [], "")


def _is_plain(tensor: Any) -> bool:
    kind = tensor.dtype, tensor.device.type, tensor.layout
    is_dense = kind == (torch.float32, "cpu", torch.strided)
    return type(tensor) in _PLAIN_TENSORS and is_dense and tensor.numel() > 0
