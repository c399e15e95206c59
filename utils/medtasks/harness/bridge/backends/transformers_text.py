"""`hf`: log-likelihoods that read each prompt once, where the user asks for that."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from tqdm import tqdm

from medtasks.base.completion import Completion
from medtasks.data.images import ImageFile
from medtasks.harness.bridge.backends import identity
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.backends.decoding import Decoder
from medtasks.harness.bridge.backends.prefix_cache import PrefixCache
from medtasks.harness.bridge.patching import replaced, required
from medtasks.harness.continuations import Likelihood

# A request's cache key, and the tokens of its context and of its continuation.
Encoded = tuple[Any, list[int], list[int]]

_ROWS_FOR_AUTO_BATCHES = 8


class TransformersBackend(Backend):
    def replies(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Completion]:
        stock = required(self.lm, "tok_decode", "skip_special_tokens")
        self._decoder = Decoder(self.lm.tokenizer, stock, self.ends_reasoning)
        with replaced(self.lm, "tok_decode", self._decoder):
            return super().replies(requests, images)

    def reply_length(self, reply: str) -> int:
        return self._decoder.lengths.get(reply) or super().reply_length(reply)

    def loglikelihood(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Likelihood]:
        if not (self.settings.reuse_prefixes and self.prefixes):
            return super().loglikelihood(requests, images)
        stock = required(self.lm, "_loglikelihood_tokens", "requests")
        with replaced(self.lm, "_loglikelihood_tokens", partial(self._by_prompt, stock)):
            return super().loglikelihood(requests, images)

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
