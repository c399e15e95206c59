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
    outputs = []
    for q, k in zip(queries, keys, strict=True):
        own = query[:, :, q], key[:, :, k], value[:, :, k]
        if q.stop - q.start == 1:
            outputs.append(_for_one_token(*own, options.get("scaling")))
        else:
            outputs.append(stock(module, *own, mask[:, :, q, k], **options)[0])
    return torch.cat(outputs, dim=1), None


def _for_one_token(query: Any, key: Any, value: Any, scale: float | None) -> Any:
    """It sees every key that the cache gives it. Heads that share keys stand in for tokens."""
    grouped = query.reshape(1, key.shape[1], -1, query.shape[-1])
    output = torch.nn.functional.scaled_dot_product_attention(grouped, key, value, scale=scale)
    return output.reshape(1, 1, query.shape[1], -1)
