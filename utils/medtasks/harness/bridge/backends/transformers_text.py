"""`hf`: decoding as asked, continuous batching, and log-likelihoods that read a prompt once."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from tqdm import tqdm

from medtasks.base.completion import Completion
from medtasks.data.images import ImageFile
from medtasks.harness.bridge.backends import identity
from medtasks.harness.bridge.backends.base import Backend, images_of, without_seed
from medtasks.harness.bridge.backends.continuous_batching import ContinuousBatching
from medtasks.harness.bridge.backends.detokenizing import Decoder
from medtasks.harness.bridge.backends.linear_layers import fast_linear_layers
from medtasks.harness.bridge.backends.prefix_cache import PrefixCache
from medtasks.harness.bridge.backends.scheduled_requests import generates_as_stock, scheduled
from medtasks.harness.bridge.backends.seeds import seeds_of
from medtasks.harness.bridge.backends.transformers_decoding import (
    bends_greedy_decoding,
    decoding_as_asked,
)
from medtasks.harness.bridge.patching import replaced, required
from medtasks.harness.continuations import Likelihood

# A request's cache key, and the tokens of its context and of its continuation.
Encoded = tuple[Any, list[int], list[int]]

_ROWS_FOR_AUTO_BATCHES = 8
_HALF_PRECISION = (torch.float16, torch.bfloat16)


class TransformersBackend(Backend):
    batch_seeds: Sequence[int] = ()  # of the prompts that were last encoded
    _batching: ContinuousBatching | None = None

    def replies(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Completion]:
        stock = required(self.lm, "tok_decode", "skip_special_tokens")
        self._decoder = Decoder(self.lm.tokenizer, stock, self.ends_reasoning)
        encode = required(self.lm, "tok_batch_encode", "strings", "left_truncate_len")
        if self._batching is None and self._wants_batching and generates_as_stock(self.lm):
            self._batching = ContinuousBatching(self.lm.model, self.rows_at_once)
        is_tuned = self.settings.continuous_batching and self._is_float32_on_cpu
        with (
            replaced(self.lm, "tok_decode", self._decoder),
            replaced(self.lm, "tok_batch_encode", partial(self._encode_batch, encode)),
            decoding_as_asked(self.lm.model, lambda: self.batch_seeds)
            if self.takes_seed
            else nullcontext(),
            fast_linear_layers() if is_tuned else nullcontext(),
        ):
            return super().replies(requests, images)

    def ask_stock(self, requests: list[Instance], **options: Any) -> list[str]:
        ask, replies = super().ask_stock, {}
        if self._batching and self._batching.works and self._wants_batching:
            replies = dict(scheduled(self.lm, self._batching, requests, ask))
        if rest := [place for place in range(len(requests)) if place not in replies]:
            replies |= zip(rest, ask([requests[place] for place in rest], **options), strict=True)
        return [replies[place] for place in range(len(requests))]

    @property
    def _wants_batching(self) -> bool:
        """In half precision a response depends on its batch, so it would not be `lm_eval`'s."""
        wanted = self.settings.continuous_batching
        if wanted == "auto":
            wanted = self._is_float32_on_cpu
        return bool(wanted and self.prefixes and self.prefixes.works)  # it shares prefixes too

    @property
    def _is_float32_on_cpu(self) -> bool:
        return bool(self._precision == torch.float32 and self.lm.device.type == "cpu")

    @property
    def takes_seed(self) -> bool:
        """A subclass's model may generate by other means than those of transformers."""
        return hasattr(self.lm.model, "generation_config")

    def stock_settings(self, request: Instance) -> dict[str, Any]:
        return without_seed(super().stock_settings(request))

    def _encode_batch(self, stock: Callable[..., Any], strings: list[str], **options: Any) -> Any:
        self.batch_seeds = seeds_of(strings)
        tokens, mask = stock(list(map(str, strings)), **options)
        opened = self.tokens.opened_batch({"input_ids": tokens, "attention_mask": mask})
        return tuple(opened.values()) or (tokens, mask)

    def was_miscomputed(self, request: Instance) -> bool:
        if request.request_type == "generate_until":
            is_known = self._bends_greedy_decoding
        else:
            is_known = self._summed_in_half_precision(request)
        return is_known or super().was_miscomputed(request)

    @cached_property
    def _bends_greedy_decoding(self) -> bool:
        return bends_greedy_decoding(self.lm.model)

    def _summed_in_half_precision(self, request: Instance) -> bool:
        return self._precision in _HALF_PRECISION and not images_of(request)

    def is_sound(self, kept: Completion | Likelihood) -> bool:
        return super().is_sound(kept) and not (kept == "" and self._precision == torch.float16)

    @cached_property
    def _precision(self) -> Any:
        mixed = getattr(self.lm, "mixed_precision_dtype", None)
        return mixed or getattr(self.lm.model, "dtype", None)

    def reply_length(self, reply: str) -> int:
        return self._decoder.lengths.get(reply) or super().reply_length(reply)

    def loglikelihood(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Likelihood]:
        is_half = self._precision in _HALF_PRECISION
        # In half precision the two ways round differently, so `lm_eval` takes `medtasks run`'s.
        reuses = is_half if self.settings.reuse_prefixes is None else self.settings.reuse_prefixes
        with self._summing_in_float32() if is_half else nullcontext():
            if not (reuses and self.prefixes):
                return super().loglikelihood(requests, images)
            stock = required(self.lm, "_loglikelihood_tokens", "requests")
            with replaced(self.lm, "_loglikelihood_tokens", partial(self._by_prompt, stock)):
                return super().loglikelihood(requests, images)

    @contextmanager
    def _summing_in_float32(self) -> Iterator[None]:
        """The softmax waits until the option's positions are chosen.

        The harness's own `softmax_dtype` would widen those of the whole prompt: gigabytes more.
        """
        call = required(self.lm, "_model_call")
        select = required(self.lm, "_select_cont_toks", "logits")

        def unnormalised(*inputs: Any, **options: Any) -> Any:
            logits = call(*inputs, **options)
            return SimpleNamespace(log_softmax=lambda *_dim, **_dtype: logits)

        def normalised(logits: Any, **lengths: Any) -> Any:
            return select(logits, **lengths).float().log_softmax(dim=-1)

        with (
            replaced(self.lm, "_model_call", unnormalised),
            replaced(self.lm, "_select_cont_toks", normalised),
        ):
            yield

    @cached_property
    def has_virtual_tokens(self) -> bool:
        """As a prompt-tuning adapter puts before the prompt."""
        adapter = getattr(self.lm.model, "active_peft_config", None)
        return bool(getattr(adapter, "is_prompt_learning", False))

    @property
    def rows_at_once(self) -> int:
        size = self.lm.batch_size
        return size if isinstance(size, int) else _ROWS_FOR_AUTO_BATCHES

    @cached_property
    def prefixes(self) -> PrefixCache | None:
        """None where the back end does more than call a causal model."""
        plain = (
            self.lm.backend == "causal"
            and type(self.lm)._model_call is HFLM._model_call
            and self.lm.mixed_precision_dtype is None
            and not self.has_virtual_tokens
            and os.environ.get("ACCELERATE_USE_FSDP") != "true"  # ranks must call in step
        )
        return PrefixCache(self.lm.model, self.rows_at_once) if plain else None

    def _by_prompt(
        self, stock: Callable[..., list[Likelihood]], requests: list[Encoded], **options: Any
    ) -> list[Likelihood]:
        """The stock path keeps what it would cut, and what it batches as one row a prompt."""
        assert self.prefixes
        by_prompt = defaultdict(list)
        for place, (_, context, continuation) in enumerate(requests):
            if len(context) + len(continuation) <= self.lm.max_length + 1:
                by_prompt[tuple(context)].append(place)
        answers: dict[int, Likelihood] = {}
        for prompt, places in tqdm(sorted(by_prompt.items()), "Prompts", disable=self.lm.rank != 0):
            continuations = [tuple(requests[place][2]) for place in places]
            if self.rows_at_once > 1 and len({each[:-1] for each in continuations}) == 1:
                continue
            tokens = torch.tensor([prompt], device=self.lm.device)
            inputs = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}
            scored = self.prefixes.score(inputs, continuations)
            for place, answer in zip(places, scored, strict=True) if scored else ():
                answers[place] = answer
                self.lm.cache_hook.add_partial("loglikelihood", requests[place][0], answer)
        if rest := [place for place in range(len(requests)) if place not in answers]:
            answers |= zip(rest, stock([requests[place] for place in rest], **options), strict=True)
        return [answers[place] for place in range(len(requests))]

    def identity(self) -> dict[str, Any]:
        return super().identity() | identity.of_transformers_model(self.lm)
