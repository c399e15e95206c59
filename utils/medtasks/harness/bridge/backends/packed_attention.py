"""Attention for the one long row in which continuous batching packs its requests."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS


@contextmanager
def attention_by_request() -> Iterator[None]:
    """SDPA sets each token against all requests' keys, and only then masks those of the others.

    On a CPU that costs more than the batching saves.
    """
    stock = ALL_ATTENTION_FUNCTIONS["sdpa"]
    ALL_ATTENTION_FUNCTIONS["sdpa"] = partial(_attend, stock)
    try:
        yield
    finally:
        ALL_ATTENTION_FUNCTIONS["sdpa"] = stock


def _attend(stock: Callable[..., Any], module: Any, *tensors: Any, **options: Any) -> Any:
    if "cu_seq_lens_q" not in options:
        return stock(module, *tensors, **options)
    query, key, value, mask = tensors
    queries, keys = (
        [slice(*ends) for ends in pairwise(options[name].tolist())]
        for name in ("cu_seq_lens_q", "cu_seq_lens_k")
    )
    outputs = [
        stock(module, query[:, :, q], key[:, :, k], value[:, :, k], mask[:, :, q, k], **options)[0]
        for q, k in zip(queries, keys, strict=True)
    ]
    return torch.cat(outputs, dim=1), None
