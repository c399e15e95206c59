"""`vllm-vlm`: one start token, and log-likelihoods from vLLM's prompt log-probabilities."""

import sys
from typing import Any

from lm_eval.api.instance import Instance

from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends.base import images_of, without_seed
from medtasks.harness.bridge.backends.seeds import seeds_of
from medtasks.harness.bridge.backends.vision import VisionBackend
from medtasks.harness.bridge.backends.vllm_text import VllmBackend
from medtasks.harness.bridge.patching import replaced, required
from medtasks.harness.continuations import Continuation, Likelihood, Rule


class VllmVisionBackend(VisionBackend, VllmBackend):
    gives_image_likelihoods = True

    def check_images(self) -> None:
        if getattr(self.lm, "data_parallel_size", 1) > 1:
            raise MedtasksError(
                "With data_parallel_size, --model vllm-vlm builds its engines again for every "
                "batch. Start `vllm serve MODEL --data-parallel-size N` and use --model "
                "local-chat-completions, or use tensor_parallel_size, as log-likelihoods need."
            )

    def stock_settings(self, request: Instance) -> dict[str, Any]:
        """With images, a batch has one set of them."""
        settings = super().stock_settings(request)
        return without_seed(settings) if images_of(request) else settings

    def generate_batch(self, requests: list[Instance]) -> list[str]:
        stock = required(self.lm, "tok_batch_multimodal_encode", "strings", "images")
        module = sys.modules["lm_eval.models.vllm_vlms"]
        parameters = module.SamplingParams
        seeds: list[int] = []

        def encode(strings: list[str], *args: Any, **options: Any) -> list[Any]:
            seeds[:] = seeds_of(strings)
            prompts = stock(list(map(str, strings)), *args, **options)
            return list(map(self._with_right_special_tokens, prompts))

        def for_each_prompt(**settings: Any) -> Any:
            return [parameters(**settings, seed=seed) for seed in seeds] or parameters(**settings)

        with (
            replaced(self.lm, "tok_batch_multimodal_encode", encode),
            replaced(module, "SamplingParams", for_each_prompt),
        ):
            return super().generate_batch(requests)

    def _with_right_special_tokens(self, prompt: Any) -> Any:
        """To a text, vLLM may add a second start token, or an end token. To tokens it adds none."""
        text, start = prompt["prompt"], self.lm.tokenizer.bos_token
        if start and text.startswith(start):
            tokens = self.lm.tokenizer.encode(text, add_special_tokens=False)
        elif self.tokens.appended:
            tokens = self.lm.tok_encode(text)
        else:
            return prompt
        return {"prompt_token_ids": tokens, "multi_modal_data": prompt["multi_modal_data"]}

    def loglikelihood_batch(self, requests: list[Instance]) -> list[Likelihood]:
        run = required(self.lm, "_multimodal_model_generate", "requests", "generate")
        continuations = [self.continuation(request) for request in requests]
        outputs = run(list(map(self._prompt, requests, continuations)), generate=False)
        return list(map(_likelihood, requests, continuations, outputs))

    def _prompt(self, request: Instance, continuation: Continuation) -> dict[str, Any]:
        """As tokens, so that vLLM expands the images but leaves the continuation as it is."""
        prompt = self.lm.tok_encode(request.args[0])
        tokens = [*prompt[: len(prompt) - continuation.replaces], *continuation.tokens]
        images = self.resized(request)
        return {"prompt_token_ids": tokens} | (
            {"multi_modal_data": {"image": images}} if images else {}
        )


def _likelihood(request: Instance, continuation: Continuation, output: Any) -> Likelihood:
    """Counted from the end, since the images' tokens have moved everything after them."""
    count = len(continuation.tokens)
    tokens, by_position = output.prompt_token_ids, output.prompt_logprobs or ()
    if tuple(tokens[-count:]) != continuation.tokens or len(by_position) != len(tokens):
        raise MedtasksError(
            "vLLM's prompt log-probabilities do not line up with the choice's tokens for this "
            "model. Use --model hf-multimodal for log-likelihood tasks with images."
        )
    entries = [
        by_position[len(tokens) - count + offset][token]
        for offset, token in enumerate(continuation.tokens)
    ]
    summed = sum(entry.logprob for entry in entries)
    return Rule.of(request).total(summed, count), all(entry.rank == 1 for entry in entries)
