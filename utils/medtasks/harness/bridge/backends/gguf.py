"""`gguf`: a llama.cpp or llama-cpp-python server, asked one request at a time."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from lm_eval.api.instance import Instance
from tqdm import tqdm

from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.patching import required


class GgufBackend(Backend):
    sends_cap = False

    def __init__(self, lm: Any) -> None:
        super().__init__(lm)
        self.stock_generate = partial(self._one_by_one, self.stock_generate)
        self.stock_loglikelihood = partial(self._one_by_one, self.stock_loglikelihood)

    def check_likelihoods(self, task: str, instead: str) -> None:
        if not self._scores_prompts:
            raise MedtasksError(
                f"{task} needs the log-probabilities of a prompt, which the server at base_url "
                "does not give; llama.cpp's own never does. Load the file with --model hf "
                "--model_args pretrained=FOLDER,gguf_file=FILE, or serve it with llama-cpp-python. "
                f"Or run {instead} with --model local-chat-completions."
            )

    @cached_property
    def _scores_prompts(self) -> bool:
        """Only an answer tells the two servers apart."""
        complete = required(self.lm, "gguf_completion", "context", "continuation", "retries")
        try:
            answer = complete(context="One", continuation=" two", retries=1, delay=0)
        except RuntimeError:
            raise MedtasksError(
                "The server at base_url does not answer. Give its address without /v1, as in "
                "base_url=http://localhost:8080."
            ) from None
        choices = answer.get("choices") or [{}]
        return bool((choices[0].get("logprobs") or {}).get("token_logprobs"))

    def _one_by_one(self, stock: Callable[..., list[Any]], requests: list[Instance]) -> list[Any]:
        """The stock back end reports no answer until it has all."""
        answers = []
        for request in tqdm(requests, desc=requests[0].task_name):
            answers += stock([request], disable_tqdm=True)
            self.lm.cache_hook.add_partial(request.request_type, request.args, answers[-1])
        return answers
