"""Log-likelihoods from a transformers model that reads each distinct prefix once."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache

from medtasks.harness.bridge.backends.forward_pass import extended, likelihood, logits_at
from medtasks.harness.bridge.patching import takes
from medtasks.harness.continuations import Likelihood
from medtasks.log import logger

Tokens = tuple[int, ...]

# Their frequencies depend on the whole sequence's length, which a prefix does not know.
_LENGTH_DEPENDENT_ROPE = ("dynamic", "longrope")
_TOLERANCE, _HALF_PRECISION_TOLERANCE_PER_TOKEN = 1e-3, 0.15


class PrefixCache:
    """Keeps the last prompt's keys and values, so give it prompts in sorted order.

    A vision model runs on its whole input, and so places images and positions in its own way. Only
    its language model skips the tokens that it has seen. Whether an architecture can bear that is
    not taken on trust: the first prompt of each kind and length is checked against a plain pass.
    """

    def __init__(self, model: Any, rows_at_once: int) -> None:
        self._model = model
        self._rows_at_once = rows_at_once
        self._cache_name = "cache" if takes(model.forward, "cache") else "past_key_values"
        self._cache: Any = DynamicCache()
        self._seen: dict[str, Any] = {}
        self._skipped = 0
        self._checked: set[object] = set()
        rope = str(getattr(model.config.get_text_config(), "rope_parameters", None))
        self.works = not any(kind in rope for kind in _LENGTH_DEPENDENT_ROPE)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def score(
        self, prompt: Mapping[str, Any], continuations: Sequence[Tokens]
    ) -> list[Likelihood] | None:
        """`prompt` is the input of one row. None, once the model turns out to need plain passes."""
        if not self.works:
            return None
        try:
            first = self._read(prompt)
            rest = self._continue(sorted({each[:-1] for each in continuations} - {()}, key=len))
            scored = {
                each: likelihood(torch.cat([first, rest.get(each[:-1], first[:0])]), each)
                for each in continuations
            }
            longest = max(continuations, key=len)
            self._check(prompt, longest, scored[longest][0])
        except Exception as error:  # architectures fail in ways of their own
            logger.info(f"Prefixes are not reused with this model ({error}); scores are the same.")
            self.works, self._cache, self._seen = False, None, {}
            return None
        return [scored[each] for each in continuations]

    def _read(self, prompt: Mapping[str, Any]) -> Any:
        """The logits after the prompt's last token."""
        inputs = dict(prompt)
        if not hasattr(self._model.config, "vision_config"):
            inputs["inputs_embeds"] = self._model.get_input_embeddings()(inputs.pop("input_ids"))
        if takes(self._model.forward, "logits_to_keep"):
            inputs["logits_to_keep"] = 1
        decoder = self._model.get_decoder()
        with decoder.register_forward_pre_hook(self._skip_seen_tokens, with_kwargs=True):
            logits = self._model(**inputs, use_cache=True).logits[0, -1:]
        if self._cache.get_seq_length() != prompt["input_ids"].shape[1]:
            raise ValueError("its cache does not hold the prompt")
        return logits

    def _skip_seen_tokens(self, _module: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        embeddings, positions = kwargs["inputs_embeds"], kwargs.get("position_ids")
        new = {"embeddings": embeddings[0]}
        if positions is not None:
            new["positions"] = positions.reshape(-1, positions.shape[-1]).T
        shared = [_shared_rows(rows, self._seen.get(name, rows[:0])) for name, rows in new.items()]
        self._seen, self._skipped = new, min(*shared, embeddings.shape[1] - 1)
        self._keep(self._skipped)
        return args, kwargs | {
            self._cache_name: self._cache,
            "inputs_embeds": embeddings[:, self._skipped :],
            "position_ids": None if positions is None else positions[..., self._skipped :],
            "attention_mask": _queries_from(kwargs.get("attention_mask"), self._skipped),
        }

    def _continue(self, tails: Sequence[Tokens]) -> dict[Tokens, Any]:
        """The logits after each token of each tail. Padding on the right changes none of them."""
        length, device = self._cache.get_seq_length(), self._seen["embeddings"].device
        logits: dict[Tokens, Any] = {}
        for start in range(0, len(tails), self._rows_at_once):
            batch = tails[start : start + self._rows_at_once]
            tokens = [torch.tensor(tail, device=device) for tail in batch]
            padded = pad_sequence(tokens, batch_first=True, padding_value=batch[-1][-1])
            if len(batch) > 1:
                self._cache.batch_repeat_interleave(len(batch))
            inputs = {"input_ids": padded, self._cache_name: self._cache, **self._positions(padded)}
            rows = self._model(**inputs, use_cache=True)
            logits |= {tail: row[: len(tail)] for tail, row in zip(batch, rows.logits, strict=True)}
            self._keep(length)
            self._cache.batch_select_indices(slice(0, 1))
        return logits

    def _positions(self, tails: Any) -> dict[str, Any]:
        """Qwen would go on from its last prompt with images, even after one without."""
        if not takes(self._model.forward, "position_ids"):
            return {}
        known = self._seen.get("positions")
        start = len(self._seen["embeddings"]) if known is None else int(known[-1].max()) + 1
        return {"position_ids": torch.ones_like(tails).cumsum(dim=1) + start - 1}

    def _keep(self, tokens: int) -> None:
        if surplus := self._cache.get_seq_length() - tokens:
            self._cache.crop(-surplus)

    def _check(self, prompt: Mapping[str, Any], tokens: Tokens, reused: float) -> None:
        length = prompt["input_ids"].shape[1]
        kind = (*sorted(prompt), length.bit_length(), len(tokens) > 1, 2 * self._skipped > length)
        if (kind, bool(self._skipped)) in self._checked:
            return
        inputs = extended(self._model, prompt, [(0, tokens[:-1])], padding=0)
        positions = list(range(length - 1, length - 1 + len(tokens)))
        plain, _ = likelihood(logits_at(self._model, inputs, positions)[0], tokens)
        exact = self._model.dtype in (torch.float32, torch.float64)
        tolerance = (
            _TOLERANCE if exact else _HALF_PRECISION_TOLERANCE_PER_TOKEN * len(tokens) ** 0.5
        )
        if not abs(plain - reused) <= tolerance:
            raise ValueError(f"it gave {reused} where a plain pass gives {plain}")
        self._checked.add((kind, bool(self._skipped)))


def _shared_rows(first: Any, second: Any) -> int:
    length = min(len(first), len(second))
    return int((first[:length] == second[:length]).all(dim=1).cumprod(dim=0).sum())


def _queries_from(mask: Any, start: int) -> Any:
    """A mask of queries by keys, or one for each kind of layer, less its first queries."""
    if isinstance(mask, dict):
        if any(each is None for each in mask.values()):  # plainly causal, if no key is cached
            return None if start else mask
        return {name: _queries_from(each, start) for name, each in mask.items()}
    if mask is None or mask.dim() < 4:
        return mask
    ahead = mask[..., :start, start:]
    if (ahead if ahead.dtype == torch.bool else ahead == 0).any():
        raise ValueError("its prefix attends to what follows")
    return mask[..., start:, :]
