"""A back end that takes text alone, and what all back ends share."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, lru_cache
from types import SimpleNamespace
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.api.model import TemplateLM

from medtasks.base.completion import Completion, Details
from medtasks.base.settings import Settings, template_arguments
from medtasks.data.images import ImageFile
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends import identity
from medtasks.harness.bridge.backends.budgets import ALLOWANCE, Budgets, fitted
from medtasks.harness.bridge.backends.prompt_tokens import PromptTokens
from medtasks.harness.bridge.backends.routing import answered_apart
from medtasks.harness.bridge.backends.seeds import as_asked, sent_with
from medtasks.harness.bridge.patching import replaced, required, takes
from medtasks.harness.continuations import Likelihood, Rule
from medtasks.harness.decoding import DEFAULT_SEED, GREEDY
from medtasks.harness.task.conversation import ChatMessage
from medtasks.replies.reasoning import (
    OPEN_TAG,
    closing_after,
    has_reasoning_tag,
    holds_reasoning,
    starts_with_bare_thought,
)

_AUTO_PROBE = 32  # stands for a batch size of "auto"


class Backend:
    takes_images = False
    needs_chat = False
    is_a_service = False
    gives_likelihoods = True
    gives_image_likelihoods = False
    has_queue = False  # which takes the requests of all tasks, and can stop after any of them
    unread_tokens = 1  # a continuation's last token is scored, but needs no place in the window
    default_max_images: int | None = None  # a stock limit that the user never asked for
    is_confidential = False  # whether any task of the run is
    settings = Settings()  # the user's, once a run has begun
    seed = DEFAULT_SEED  # of --seed

    def __init__(self, lm: Any) -> None:
        self.lm = lm
        self.stock_generate = lm.generate_until
        self.stock_loglikelihood = lm.loglikelihood
        self.ends_reasoning = getattr(lm, "think_end_token", None)
        self._has_tokenizer = (
            isinstance(lm, TemplateLM)
            and getattr(lm, "tokenizer", None) is not None
            and takes(lm.tok_encode, "add_special_tokens")
        )

    def check(self) -> None:
        """Fail if this back end, as it is set up, must not get the pack's requests."""

    def check_images(self) -> None:
        """The same, for a task with images."""

    def check_likelihoods(self, task: str) -> None:
        """The same, for a log-likelihood task."""

    @property
    def at_once(self) -> int:
        """How many requests it works on side by side."""
        sizes = (getattr(self.lm, name, 1) for name in ("_concurrent", "batch_size"))
        return max(size if isinstance(size, int) else _AUTO_PROBE for size in sizes)

    def template_arguments(self) -> dict[str, Any]:
        """Those that reach the chat template."""
        return template_arguments(self.lm)

    def generation_settings(self) -> dict[str, Any]:
        """What the model's arguments add to each request's settings."""
        return {}

    def check_image_count(self, count: int, place: str, users_limit: int | None) -> None:
        limit = getattr(self.lm, "max_images", None)
        if limit == self.default_max_images and users_limit is None:
            return
        if limit is not None and count > limit:
            raise MedtasksError(
                f"{place} has {count} image(s), and max_images={limit} would drop "
                f"{count - limit}. Remove max_images from --model_args, or raise it."
            )

    def text_prompt(self, text: str) -> Any:
        """Here and in `chat_prompt`, the text has an IMAGE_PLACE for each image."""
        return text

    def keeps_images_in_place(self) -> bool:
        return True

    @property
    def image_max_side(self) -> int | None:
        return getattr(self.lm, "image_max_side", None)

    @property
    def takes_seed(self) -> bool:
        """Whether a sample follows from its request's seed."""
        return False

    def seeds(self) -> dict[str, int]:
        """By the flag that gives each."""
        return {"--seed": self.seed}

    def stock_settings(self, request: Instance) -> dict[str, Any]:
        """A request's settings as the stock back end takes them, with nothing left to default."""
        settings = GREEDY | request.args[1]
        return settings if self.takes_seed else without_seed(settings)

    def ask_stock(self, requests: list[Instance], **options: Any) -> list[str]:
        sent = [sent_with(request, self.stock_settings(request)) for request in requests]
        with self._caching(lambda args, reply: (as_asked(args), reply)):
            return list(self.stock_generate(sent, **options))

    def was_miscomputed(self, request: Instance) -> bool:
        """Whether a released version answered this wrongly, so that what it kept must not serve."""
        if not self._has_tokenizer:
            return False
        if self.tokens.appended:
            return True
        is_option = request.request_type == "loglikelihood"
        return is_option and self.tokens.spans(request.args[0], request.args[1], Rule.of(request))

    def is_sound(self, kept: Completion | Likelihood) -> bool:
        """Released versions kept what a model gave as it overflowed."""
        return isinstance(kept, str) or not math.isnan(kept[0])

    @cached_property
    def tokens(self) -> PromptTokens:
        return PromptTokens(self.lm)

    def chat_prompt(self, messages: Sequence[ChatMessage], images: Sequence[ImageFile]) -> Any:
        return self.lm.apply_chat_template([dict(message) for message in messages])

    def image_arguments(self, images: Sequence[ImageFile]) -> dict[str, Any]:
        """For a request's third argument, which is logged and keys the cache."""
        return {}

    def all_replies(
        self, requests: list[Instance], images: Mapping[str, Mapping[str, ImageFile]]
    ) -> list[Completion]:
        """To the requests of any tasks, by whose names `images` has theirs."""
        return answered_apart(
            requests, lambda each: each.task_name, lambda task, own: self.replies(own, images[task])
        )

    def replies(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Completion]:
        """To one task's requests. Each goes to the model's cache hook as it comes."""
        # The stock back ends drop the reasoning unseen, or with images not at all.
        strips_itself = self.ends_reasoning is not None and not requests[0].args[1].get("until")
        with (
            replaced(self.lm, "think_end_token", None) if strips_itself else nullcontext(),
            self.tokens.left_open() if self._has_tokenizer else nullcontext(),
        ):
            if ALLOWANCE not in requests[0].args[1]:
                return self.generate(requests, images)
            budgets = Budgets(requests, [self.with_one_cap(each, images) for each in requests])
            with self._caching(budgets.as_asked):
                return budgets.noted_in(self.generate(budgets.sent, images))

    def with_one_cap(self, request: Instance, images: Mapping[str, ImageFile]) -> Instance:
        window = self._window()
        return fitted(request, window and window - self.prompt_length(request, images))

    def _window(self) -> int | None:
        window = getattr(self.lm, "max_length", None) if self._has_tokenizer else None
        return window if isinstance(window, int) else None

    def prompt_length(self, request: Instance, images: Mapping[str, ImageFile]) -> int:
        return len(self.lm.tok_encode(request.args[0]))

    def generate(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Completion]:
        with self._caching(lambda args, reply: (args, self._completion(args, reply))):
            return self.finished(requests, self.ask_stock(requests))

    def finished(self, requests: list[Instance], replies: list[str]) -> list[Completion]:
        pairs = zip(requests, replies, strict=True)
        return [self._completion(request.args, reply) for request, reply in pairs]

    def _completion(self, args: Sequence[Any], reply: str | None) -> Completion:
        if reply is None:
            raise MedtasksError(
                f"The back end {type(self.lm).__name__} gave no response to a request. See its log."
            )
        if not isinstance(reply, Completion):  # a server's own word beats counting tokens again
            reply = Completion(reply)
            if self._has_tokenizer:
                at_cap = self.reply_length(reply) >= args[1]["max_gen_toks"]
                reply = Completion(reply, Details(finish_reason="length" if at_cap else "stop"))
        return self._marked(args[0], reply)

    def reply_length(self, reply: str) -> int:
        return self.count_tokens(reply)

    def _marked(self, prompt: object, reply: Completion) -> Completion:
        """Set apart the reasoning that `think_end_token` ends; mark what a template opened."""
        end = self.ends_reasoning
        end = self.lm.tok_decode([end], skip_special_tokens=False) if isinstance(end, int) else end
        if end and end in reply:
            reasoning, _, answer = reply.rpartition(end)
            said = reply.details.reasoning or (
                reasoning if holds_reasoning(reasoning + "</think>") else None
            )
            return reply.with_text(answer.lstrip()).with_details(reasoning=said)
        is_capped = reply.details.finish == "cut"
        is_open = opens_reasoning(prompt) or (is_capped and starts_with_bare_thought(reply))
        if not is_open or has_reasoning_tag(reply):
            return reply
        was_stripped = getattr(self.lm, "think_end_token", None) is not None
        return reply.with_text(OPEN_TAG + reply) if is_capped or not was_stripped else reply

    def _caching(
        self, final: Callable[[Any, Any], tuple[Any, Any]]
    ) -> AbstractContextManager[None]:
        """Stock back ends cache each answer as it comes. Give those its final key and value."""
        hook = self.lm.cache_hook

        def add_partial(method: str, args: Any, answer: Any) -> None:
            hook.add_partial(method, *final(args, answer))

        return replaced(self.lm, "cache_hook", SimpleNamespace(add_partial=add_partial))

    def identity(self) -> dict[str, Any]:
        return identity.of_settings(self.lm, self.model_settings())

    def model_settings(self) -> dict[str, Any]:
        return identity.settings_of(self.lm)

    def can_score(self, rule: Rule, *, with_images: bool) -> bool:
        if with_images:
            return self.gives_image_likelihoods
        return self.gives_likelihoods and (self._has_tokenizer or not rule.per_token)

    def loglikelihood(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Likelihood]:
        """One task's requests, by the stock back end but with the tokens that the task means."""
        rule = Rule.of(requests[0])
        plain = [replace(request, arguments=request.args[:2]) for request in requests]
        if not self._has_tokenizer:
            extras = requests[0].args[2:]
            with self._caching(lambda args, answer: ((*args, *extras), a_number(answer))):
                return list(map(a_number, self.stock_loglikelihood(plain)))
        required(self.lm, "_encode_pair", "context", "continuation")
        lengths: dict[tuple[str, ...], int] = {}

        def encode(context: str, continuation: str) -> Any:
            pair = split(context, continuation)
            lengths[context, continuation] = len(pair[1])
            return pair

        def final(args: Any, answer: Likelihood) -> tuple[Any, Likelihood]:
            total = rule.total(a_number(answer)[0], lengths.get(tuple(args), 1))
            return (*args, *requests[0].args[2:]), (total, answer[1])

        with (
            self.tokens.left_open(),
            replaced(self.lm, "_encode_pair", encode),
            self._caching(final),
        ):
            split = self.tokens.splitter(rule)
            sums = self.stock_loglikelihood(plain)
        return [final(request.args, each)[1] for request, each in zip(plain, sums, strict=True)]

    def count_cut_prompts(self, requests: Sequence[Instance]) -> int:
        """For how many items the harness will cut a text prompt to fit the model's window."""
        if (window := self._window()) is None:
            return 0
        shares_window = getattr(self.lm, "backend", "causal") == "causal"
        prompt_length = lru_cache(maxsize=1)(lambda prompt: len(self.lm.tok_encode(prompt)))

        def is_cut(prompt: str, rest: Any) -> bool:
            if isinstance(rest, str):
                after = self.count_tokens(rest) - self.unread_tokens
            else:
                after = rest["max_gen_toks"]
            return bool(prompt_length(prompt) + shares_window * after > window)

        texts = [request for request in requests if not images_of(request)]
        return len({request.doc_id for request in texts if is_cut(*request.args[:2])})

    def count_tokens(self, text: object) -> int:
        """0 where the back end has no tokenizer."""
        if not (text and isinstance(text, str) and self._has_tokenizer):
            return 0
        return len(self.lm.tok_encode(str(text), add_special_tokens=False))


def without_seed(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name != "seed"}


def overflow() -> MedtasksError:
    return MedtasksError(
        "The model gave a logit or a log-likelihood of NaN, so it has no score. It has overflowed, "
        "as Gemma 3 and others that were trained in bfloat16 do in float16. Load it with "
        "dtype=bfloat16 or dtype=float32. If it fails in those too, its weights are damaged."
    )


def a_number(answer: Likelihood) -> Likelihood:
    if math.isnan(answer[0]):
        raise overflow()
    return answer


def opens_reasoning(prompt: object) -> bool:
    return isinstance(prompt, str) and closing_after(prompt) is not None


def images_of(request: Instance) -> list[Any]:
    return list(request.args[2].get("visual", ())) if len(request.args) > 2 else []


def image_reference(image: ImageFile) -> dict[str, str]:
    """Stands for an image in requests, so that caches tell images apart and logs stay small."""
    return {"type": "image", "id": image.id, "sha256": image.sha256}
