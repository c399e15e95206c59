"""`hf-multimodal`: generation with repairs, and the log-likelihoods that it lacks."""

import gc
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from lm_eval.api.instance import Instance
from lm_eval.models.utils import replace_placeholders

from medtasks.data.images import ImageFile
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends.base import images_of
from medtasks.harness.bridge.backends.forward_pass import extended, likelihood, logits_at
from medtasks.harness.bridge.backends.image_features import ImageFeatures
from medtasks.harness.bridge.backends.routing import answered_apart
from medtasks.harness.bridge.backends.seeds import seeds_of
from medtasks.harness.bridge.backends.transformers_text import TransformersBackend
from medtasks.harness.bridge.backends.vision import PLACEHOLDER, VisionBackend, with_decoded_images
from medtasks.harness.bridge.patching import replaced, required
from medtasks.harness.continuations import Continuation, Likelihood, Rule
from medtasks.log import logger


class _Choice(NamedTuple):
    request: Instance
    continuation: Continuation

    @property
    def prompt(self) -> tuple[Any, ...]:
        images = tuple(map(id, images_of(self.request)))  # each is decoded once
        return self.request.args[0], images, self.continuation.replaces

    @property
    def row(self) -> tuple[Any, ...]:
        return *self.prompt, self.continuation.tokens[:-1]


class TransformersVisionBackend(VisionBackend, TransformersBackend):
    gives_image_likelihoods = True
    _shares_images = True  # until the model turns out not to bear it

    def __init__(self, lm: Any) -> None:
        super().__init__(lm)
        self._stock_encode = required(
            lm, "tok_batch_multimodal_encode", "strings", "images", "left_truncate_len"
        )

    def check(self) -> None:
        """Only `medtasks run` gets here in time: the stock back end asserts it as it loads."""
        if str(self.lm.batch_size).startswith("auto"):
            raise MedtasksError(
                "--model hf-multimodal cannot find a batch size by itself. Give a number, such as "
                "--batch_size 8, and halve it if memory runs out."
            )

    def was_miscomputed(self, request: Instance) -> bool:
        is_option = request.request_type == "loglikelihood"
        return (is_option and self.has_virtual_tokens) or super().was_miscomputed(request)

    def prompt_length(self, request: Instance, images: Mapping[str, ImageFile]) -> int:
        """With the images' tokens, whose number only the processor knows."""
        (request,) = with_decoded_images([request], images)
        encoded = self._encode([request.args[0]], [self.resized(request)], self.lm.max_length)
        return int(encoded["input_ids"].shape[1])

    def generate_batch(self, requests: list[Instance]) -> list[str]:
        gc.freeze()  # the stock back end collects after every batch; spare it the whole heap
        try:
            with replaced(self.lm, "tok_batch_multimodal_encode", self._encode):
                return self._encoding_images_once(requests) or super().generate_batch(requests)
        finally:
            gc.unfreeze()

    def _encoding_images_once(self, requests: list[Instance]) -> list[str] | None:
        """For an item's repeats. None where no image is shown twice, or the model cannot."""
        shown = [id(image) for request in requests for image in images_of(request)]
        is_wanted = self._shares_images and self.settings.reuse_prefixes is not False
        if not is_wanted or len(set(shown)) == len(shown):
            return None
        try:
            with self._features.reused(by_image=self.rows_at_once > 1):
                return super().generate_batch(requests)
        except MedtasksError:
            raise
        except Exception as error:  # architectures fail in ways of their own
            logger.info(f"This model encodes an image for each prompt that shows it ({error}).")
            self._shares_images = False
            return None

    def loglikelihood_batch(self, requests: list[Instance]) -> list[Likelihood]:
        """Choices that differ only in their last token share a row."""
        choices = [_Choice(request, self.continuation(request)) for request in requests]
        scored = answered_apart(choices, lambda choice: choice.request.doc_id, self._by_prefix)
        rest = [choice for choice, answer in zip(choices, scored, strict=True) if answer is None]
        rows = list(dict.fromkeys(choice.row for choice in rest))
        batch_of = {row: number // self.rows_at_once for number, row in enumerate(rows)}
        plain = iter(answered_apart(rest, lambda choice: batch_of[choice.row], self._in_one_pass))
        return [
            (Rule.of(choice.request).total(summed, len(choice.continuation.tokens)), is_greedy)
            for choice, answer in zip(choices, scored, strict=True)
            for summed, is_greedy in [answer or next(plain)]
        ]

    def _by_prefix(self, _item: object, choices: list[_Choice]) -> Sequence[Likelihood | None]:
        """None for each choice that is left to a plain pass, as an item of one row is."""
        prefixes = self.prefixes if self.settings.reuse_prefixes is not False else None
        if not prefixes or len({choice.row for choice in choices}) == 1:
            return [None] * len(choices)

        def score(_prompt: object, alike: list[_Choice]) -> Sequence[Likelihood | None]:
            if not prefixes.works:
                return [None] * len(alike)
            ending = (alike[0].continuation.replaces, ())
            prompt = extended(self.lm.model, self._prompts(alike[:1], alike), [ending], padding=0)
            tokens = [choice.continuation.tokens for choice in alike]
            return prefixes.score(prompt, tokens) or [None] * len(alike)

        with self._features.reused(by_image=len({choice.prompt for choice in choices}) > 1):
            return answered_apart(choices, lambda choice: choice.prompt, score, order=sorted)

    @cached_property
    def _features(self) -> ImageFeatures:
        return ImageFeatures(self.lm.model)

    def _in_one_pass(self, _batch: int, choices: list[_Choice]) -> list[Likelihood]:
        rows = {choice.row: choice for choice in choices}
        endings = [(c.continuation.replaces, c.continuation.tokens[:-1]) for c in rows.values()]
        prompts = self._prompts(list(rows.values()), choices)
        inputs = extended(self.lm.model, prompts, endings, self.lm.tokenizer.pad_token_id)
        ends = inputs["attention_mask"].sum(dim=1).tolist()
        predicting = {
            row: range(end - len(choice.continuation.tokens), end)
            for (row, choice), end in zip(rows.items(), ends, strict=True)
        }
        kept = sorted({position for positions in predicting.values() for position in positions})
        logits = dict(zip(rows, logits_at(self.lm.model, inputs, kept), strict=True))
        return [
            likelihood(
                logits[choice.row][[kept.index(position) for position in predicting[choice.row]]],
                choice.continuation.tokens,
            )
            for choice in choices
        ]

    def _prompts(self, rows: Sequence[_Choice], choices: Sequence[_Choice]) -> Any:
        """The rows' prompts, with room for the longest of the choices."""
        return self._encode(
            [row.request.args[0] for row in rows],
            [self.resized(row.request) for row in rows],
            self.lm.max_length - max(len(choice.continuation.tokens) - 1 for choice in choices),
        )

    def _encode(self, strings: list[str], images: Any, left_truncate_len: int, **rest: Any) -> Any:
        """Encode with one start token, and never cut a prompt, which could lose an image."""
        rest["truncation"] = False
        self.batch_seeds, strings = seeds_of(strings), list(map(str, strings))
        encode = self._stock_encode if any(images) else self._encode_text
        encoding = encode(strings, images, **rest)
        tokenizer = self.lm.tokenizer
        first = encoding["input_ids"][0][encoding["attention_mask"][0].bool()]
        if first[:2].tolist() == [tokenizer.bos_token_id] * 2:
            strings = [string.removeprefix(tokenizer.bos_token) for string in strings]
            encoding = encode(strings, images, **rest)
        encoding.update(self.tokens.opened_batch(encoding))
        length = encoding["input_ids"].shape[1]
        if length > left_truncate_len:
            raise MedtasksError(
                f"A prompt with its images is {length:,} tokens long, but the model's window "
                f"leaves {left_truncate_len:,} beside the response. Raise max_length or set "
                "image_max_side in --model_args, or lower --gen_kwargs max_gen_toks."
            )
        return encoding

    def _encode_text(self, strings: list[str], _images: Any, **_rest: Any) -> Any:
        padding = {"padding": "longest", "padding_side": "left"}
        return self.lm.tokenizer(strings, **padding, return_tensors="pt").to(self.lm.device)

    def with_image_tokens(self, prompt: str) -> str:
        """Without a chat template, the model's own token has yet to replace the placeholder."""
        if self.lm.chat_applied:
            return prompt
        return str(replace_placeholders(prompt, PLACEHOLDER, self.lm.image_token, len(prompt)))
