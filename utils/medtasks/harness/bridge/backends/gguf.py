"""`gguf`: a llama.cpp or llama-cpp-python server, asked one request at a time.

The harness's releases differ in what this back end sends and reads, so only its answers and its
HTTP requests are relied on.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import requests as http
from lm_eval.api.instance import Instance
from lm_eval.api.model import CacheHook
from tqdm import tqdm

from medtasks.base.completion import Completion, Details
from medtasks.errors import MedtasksError, UnfitBackendError
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.patching import misfit, replaced

# These servers filter and penalise unless they are told not to.
_OFF = {"top_k": 0, "top_p": 1, "min_p": 0, "repeat_penalty": 1}
_THEIR_NAMES = {"max_gen_toks": "max_tokens", "repetition_penalty": "repeat_penalty"}


class GgufBackend(Backend):
    def __init__(self, lm: Any) -> None:
        super().__init__(lm)
        self._generate = partial(self.stock_generate, disable_tqdm=True)
        self._score = partial(self.stock_loglikelihood, disable_tqdm=True)
        self.stock_generate = partial(self._one_by_one, self._decoded_as_asked)
        self.stock_loglikelihood = partial(self._one_by_one, self._score)

    @property
    def takes_seed(self) -> bool:
        return True

    def check_likelihoods(self, task: str) -> None:
        if not self._scores_options:
            raise UnfitBackendError(
                task,
                "needs log-likelihoods, which --model gguf does not get from the server at "
                "base_url. Load the file with --model hf --model_args "
                "pretrained=FOLDER,gguf_file=FILE, or serve it with llama-cpp-python.",
            )

    @cached_property
    def _scores_options(self) -> bool:
        probe = Instance("loglikelihood", {}, ("One", " two"), 0)
        try:
            with replaced(self.lm, "cache_hook", CacheHook(None)):
                return len(self._score([probe])) == 1
        except (RuntimeError, http.RequestException):
            raise MedtasksError(
                "The server at base_url does not answer. Give its address without /v1, as in "
                "base_url=http://localhost:8080."
            ) from None
        except (AssertionError, LookupError, TypeError, ValueError):  # it cannot read the answer
            return False

    def was_miscomputed(self, request: Instance) -> bool:
        """The server's own cap and penalty applied."""
        return bool(request.request_type == "generate_until")

    def _decoded_as_asked(self, one: list[Instance]) -> list[Completion | None]:
        """The request's settings are put into whatever body the back end sends."""
        fields = _OFF | {
            _THEIR_NAMES.get(name, name): value
            for name, value in one[0].args[1].items()
            if name not in ("until", "do_sample")
        }
        stock, responses = http.Session.request, []

        def send(session: Any, method: str, url: str, **options: Any) -> Any:
            if not (url.endswith("/completions") and options.get("json")):
                return stock(session, method, url, **options)
            options["json"] = options["json"] | fields
            responses.append(stock(session, method, url, **options))
            return responses[-1]

        with replaced(http.Session, "request", send):
            (text,) = self._generate(one)
        if text is None:
            return [None]
        if not responses:
            raise misfit("its gguf back end cannot be given the run's decoding")
        reason = responses[-1].json()["choices"][0].get("finish_reason")
        return [Completion(text, Details(finish_reason=reason))]

    def _one_by_one(self, stock: Callable[..., list[Any]], requests: list[Instance]) -> list[Any]:
        """The stock back end reports no answer until it has all."""
        answers = []
        for request in tqdm(requests, desc=requests[0].task_name):
            with replaced(self.lm, "cache_hook", CacheHook(None)):
                answers += stock([request])
            self.lm.cache_hook.add_partial(request.request_type, request.args, answers[-1])
        return answers
