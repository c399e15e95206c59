"""Models behind an API that the harness's own client talks to."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from typing import Any

from lm_eval.api.instance import Instance

from medtasks.base.completion import Completion, Details
from medtasks.base.redaction import Secrets, secrets_in
from medtasks.chat.outcomes import has_failed
from medtasks.chat.pace import STARTING_CONCURRENCY
from medtasks.chat.transport import TimeOut
from medtasks.data.images import ImageFile
from medtasks.errors import MedtasksError, ServiceError
from medtasks.harness.bridge.api_failures import discreet_log, explaining_failures
from medtasks.harness.bridge.backends.base import Backend, without_seed
from medtasks.harness.bridge.backends.seeds import seeds_of
from medtasks.harness.bridge.backends.stock_losses import past_lost_prompts
from medtasks.harness.bridge.backends.stock_pace import paced
from medtasks.harness.bridge.patching import replaced, required
from medtasks.harness.continuations import Likelihood

_STOCK_TIMEOUT = 300


class ApiBackend(Backend):
    """A completions API. The harness calls it multimodal, but it has no place for an image."""

    is_a_service = True
    unread_tokens = 0

    def __init__(self, lm: Any) -> None:
        super().__init__(lm)
        # Without a tokenizer the harness cannot tell where a continuation starts.
        self.gives_likelihoods = lm.tokenizer is not None and not self.needs_chat

    def check(self) -> None:
        if arguments := self.settings.template_arguments:
            raise MedtasksError(
                f"This back end would drop {', '.join(arguments)}. Use --model "
                "local-chat-completions, which sends such arguments to the server's chat template, "
                "or give the service's own switch, such as --gen_kwargs reasoning_effort=none."
            )

    def generate(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Completion]:
        parse = required(self.lm, "parse_generations", "outputs")
        cap = max(request.args[1].get("max_gen_toks", 0) for request in requests)
        with (
            explaining_failures(self.lm.base_url),
            replaced(self.lm, "timeout", self.time_out().for_cap(cap)),
            discreet_log(Secrets("", secrets_in(requests[0].args[1]))),
            replaced(self.lm, "parse_generations", partial(self._parse, parse)),
            replaced(self.lm, "model_call", partial(self._checked_call, self.lm.model_call)),
            past_lost_prompts(self.lm),
            self._paced(),
        ):
            return super().generate(requests, images)

    def loglikelihood(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Likelihood]:
        with explaining_failures(self.lm.base_url), self._paced():
            return super().loglikelihood(requests, images)

    @property
    def at_once(self) -> int:
        return max(super().at_once, STARTING_CONCURRENCY * self._sets_its_pace)

    @property
    def _sets_its_pace(self) -> bool:
        """A user's subclass may have changed only the way that sends one request at a time."""
        is_stock = type(self.lm).__module__ == "lm_eval.models.openai_completions"
        return is_stock and self.settings.leaves_concurrency_open

    def _paced(self) -> AbstractContextManager[None]:
        return paced(self.lm) if self._sets_its_pace else nullcontext()

    @property
    def takes_seed(self) -> bool:
        return self._sends_seed

    @cached_property
    def _sends_seed(self) -> bool:
        probe = [{"role": "user", "content": "probe"}]
        return "seed" in self.lm._create_payload(probe, generate=True, gen_kwargs={})

    def seeds(self) -> dict[str, int]:
        return {"--model_args": self.lm._seed} | super().seeds()

    def stock_settings(self, request: Instance) -> dict[str, Any]:
        """The harness sends side by side only requests whose settings are equal."""
        prompt, settings = request.args[:2]
        joins_later = self.lm._concurrent > 1 and isinstance(prompt, str)
        keeps_seed = "seed" not in settings or (self.takes_seed and not joins_later)
        return dict(settings) if keeps_seed else without_seed(settings)

    def ask_stock(self, requests: list[Instance], **options: Any) -> list[str]:
        if "seed" not in requests[0].args[1] or not self.takes_seed:
            return super().ask_stock(requests, **options)
        stock = self.lm.amodel_call

        async def seeded(**request: Any) -> Any:
            for seed in seeds_of(prompt for prompt, _settings in request["cache_keys"]):
                request["gen_kwargs"] = request["gen_kwargs"] | {"seed": seed}
            return await stock(**request)

        with replaced(self.lm, "_batch_size", 1), replaced(self.lm, "amodel_call", seeded):
            return super().ask_stock(requests, **options)

    def _window(self) -> int | None:
        """The harness heeds its `max_length` only where it sends tokens."""
        return super()._window() if self.lm.tokenized_requests else None

    def time_out(self) -> TimeOut:
        is_given = self.settings.timeout is not None or self.lm.timeout != _STOCK_TIMEOUT
        return TimeOut(self.lm.timeout, grows=not is_given)

    def secrets(self) -> Secrets:
        address = self.lm.base_url or ""
        try:
            return Secrets(address, self.headers())
        except MedtasksError:  # which matters only if the cache does not hold every reply
            return Secrets(address, {})

    def headers(self) -> Mapping[str, str]:
        try:
            headers = self.lm.header
        except ValueError as error:  # the key's variable is unset
            raise MedtasksError(str(error)) from None
        if not isinstance(headers, Mapping):
            raise MedtasksError(
                "`header` in --model_args must map names to values. Give all of --model_args as "
                """JSON, such as '{"model": "m", "header": {"name": "value"}}'."""
            )
        return {str(name): str(value) for name, value in headers.items()}

    def _checked_call(self, stock: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Fails inside the harness's retries, which parsing is not."""
        output = stock(*args, **kwargs)
        self._choices(output)
        return output

    def _choices(self, output: Any) -> list[dict[str, Any]]:
        """Some servers report a failure with status 200, which the harness takes for a reply."""
        fields = output if isinstance(output, dict) else {}
        choices = list(fields.get("choices") or [])
        is_empty = not choices and (fields.get("error") or self.needs_chat)
        if is_empty or any(has_failed(choice.get("finish_reason")) for choice in choices):
            # Its text is left out: such messages can quote the key.
            raise ServiceError(
                "The API answered with status 200, but with an error in place of a response. "
                "Check the server's log, then run again."
            )
        return sorted(choices, key=lambda choice: choice.get("index", 0))

    def _parse(self, stock: Callable[..., Any], outputs: Any, **rest: Any) -> list[Completion]:
        details = [
            Details(finish_reason=choice.get("finish_reason"), served_model=output.get("model"))
            for output in (outputs if isinstance(outputs, list) else [outputs])
            for choice in self._choices(output)
        ]
        texts = stock(outputs=outputs, **rest)
        known = details if len(details) == len(texts) else [Details()] * len(texts)
        return [Completion(text or "", each) for text, each in zip(texts, known, strict=True)]


class OwnChatBackend(ApiBackend):
    """A user's subclass of a chat back end, which talks to its API in a way of its own."""

    needs_chat = True


class AnthropicBackend(ApiBackend):
    def check(self) -> None:
        raise MedtasksError(
            "--model anthropic-chat-completions takes no images, and fails on a response with "
            "reasoning. Reach Claude by its OpenAI-style API: set OPENAI_API_KEY to your Anthropic "
            "key, and use --model local-chat-completions --model_args "
            "model=MODEL,base_url=https://api.anthropic.com/v1/chat/completions."
        )
