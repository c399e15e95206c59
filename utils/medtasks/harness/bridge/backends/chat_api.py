"""An OpenAI-style chat API, through the pack's own client."""

import json
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

from lm_eval.api.instance import Instance
from lm_eval.models.api_models import JsonChatStr
from lm_eval.models.openai_completions import OpenAIChatCompletion
from lm_eval.models.utils import handle_stop_sequences, resize_image
from pybase64 import b64encode_as_string
from tqdm import tqdm

from medtasks.base.completion import Completion
from medtasks.base.redaction import Secrets, secrets_in, without_secrets
from medtasks.benchmark import IMAGE_PLACE
from medtasks.chat.client import ChatClient, Messages, Prompt, Service
from medtasks.chat.pace import STARTING_CONCURRENCY
from medtasks.chat.transport import Http, Send, Transport
from medtasks.data.images import ImageFile
from medtasks.data.sending import as_png
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends.api import ApiBackend
from medtasks.harness.bridge.backends.base import image_reference
from medtasks.harness.bridge.backends.budgets import ALLOWANCE
from medtasks.harness.bridge.patching import require_attributes
from medtasks.harness.decoding import DEFAULT_SEED
from medtasks.harness.task.conversation import ChatMessage

# With the harness's few, a service that fails one request in ten would stop every long run.
_STOCK_TRIES, _DEFAULT_TRIES = 3, 8
_MOST_STOP_STRINGS = 4
_SETTINGS_READ = (
    "_concurrent",
    "_eos_string",
    "_seed",
    "max_retries",
    "think_end_token",
    "timeout",
)


@dataclass(frozen=True)
class _WithOneSecrets:
    """To which the keys in a request's fields can be added."""

    transport: Transport
    secrets: Secrets

    def open(self) -> AbstractAsyncContextManager[Send]:
        return self.transport.open()


class ChatApiBackend(ApiBackend):
    """Requests hold references, which become images as they are sent."""

    takes_images = True
    needs_chat = True
    has_queue = True
    default_max_images = 1

    def check(self) -> None:
        """Unlike the others, it passes on the chat template's arguments."""

    def check_images(self) -> None:
        if self.settings.image_width or self.settings.image_height:
            raise MedtasksError(
                "A chat API's images are not scaled by image_width or image_height. Give "
                "image_max_side in --model_args instead."
            )

    @property
    def image_max_side(self) -> int | None:
        return self.settings.image_max_side

    @property
    def takes_seed(self) -> bool:
        return True

    def was_miscomputed(self, request: Instance) -> bool:
        return False  # it sends no tokens

    def template_arguments(self) -> dict[str, Any]:
        return self.settings.template_arguments

    def generation_settings(self) -> dict[str, Any]:
        """Under the name that vLLM, SGLang and llama.cpp know."""
        arguments = self.template_arguments()
        return {"chat_template_kwargs": arguments} if arguments else {}

    def chat_prompt(self, messages: Sequence[ChatMessage], images: Sequence[ImageFile]) -> Any:
        chat: list[dict[str, Any]] = [dict(message) for message in messages]
        if images:
            first, *later = chat[-1]["content"].split(IMAGE_PLACE)
            parts: list[dict[str, Any]] = [{"type": "text", "text": first}]
            size = {"max_side": self.image_max_side} if self.image_max_side else {}
            for image, text in zip(images, later, strict=True):
                parts += [{**image_reference(image), **size}, {"type": "text", "text": text}]
            # Some APIs refuse a part with no text.
            chat[-1]["content"] = [part for part in parts if part.get("text", "image").strip()]
        return JsonChatStr(json.dumps(chat, ensure_ascii=False))

    def replies(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Completion]:
        return self.all_replies(requests, {requests[0].task_name: images})

    def all_replies(
        self, requests: list[Instance], images: Mapping[str, Mapping[str, ImageFile]]
    ) -> list[Completion]:
        prompts = [
            Prompt(
                partial(_messages, request.args[0], images[request.task_name]),
                self._fields(request.args[1]),
                f"item {request.doc.get('id', request.doc_id)} of {request.task_name}",
                # Only the service knows its window, so the client may have to lower the sum.
                request.args[1]["max_gen_toks"] if ALLOWANCE in request.args[1] else None,
            )
            for request in requests
        ]
        client, replies = self._client, {}
        for settings in {request.task_name: request.args[1] for request in requests}.values():
            self._transport.secrets.add(secrets_in(settings))
        with tqdm(total=len(requests), desc="Asking the model") as bar:

            def keep(place: int, reply: Completion) -> None:
                arguments = requests[place].args
                replies[place] = self._as_scored(reply, arguments[1])
                bar.update()
                self.lm.cache_hook.add_partial("generate_until", arguments, replies[place])

            client.ask(prompts, keep)
        return [replies[place] for place in range(len(requests))]

    def transport(self) -> Transport:
        address = urlsplit(self.lm.base_url or "")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise MedtasksError(
                "Give the API's whole address in --model_args, as in "
                "base_url=http://localhost:8000/v1/chat/completions."
            )
        headers = {  # a user and password in the address take the place of a key
            name: value
            for name, value in self.headers().items()
            if not (address.username and name.lower() == "authorization")
        }
        trusted = self.lm.verify_certificate and (
            self.lm.ca_cert_path or self.lm.verify_certificate
        )
        return Http(self.lm.base_url, headers, self.time_out(), trusted)

    def title(self) -> str:
        return f"The model {self.lm.model} at {without_secrets(self.lm.base_url)}"

    def remedy(self) -> str:
        return (
            "Check the server, OPENAI_API_KEY, and model, base_url, timeout and max_retries in "
            "--model_args."
        )

    @cached_property
    def _transport(self) -> Transport:
        transport = self.transport()
        return _WithOneSecrets(transport, transport.secrets)

    @cached_property
    def _client(self) -> ChatClient:
        require_attributes(self.lm, *_SETTINGS_READ)
        is_given = self.settings.max_retries is not None or self.lm.max_retries != _STOCK_TRIES
        is_free = self.settings.leaves_concurrency_open
        service = Service(
            title=self.title(),
            remedy=self.remedy(),
            model=self.lm.model,
            transport=self._transport,
            concurrency=STARTING_CONCURRENCY if is_free else max(self.lm._concurrent, 1),
            backs_off=is_free,
            is_confidential=self.is_confidential,
            tries=self.lm.max_retries if is_given else _DEFAULT_TRIES,
        )
        return ChatClient(service)

    def _fields(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """As the stock back end's, but that a model's name changes nothing."""
        rest = {name: value for name, value in settings.items() if name != "do_sample"}
        until = rest.pop("until", None)
        until = list(until) if isinstance(until, list) else until  # it gets added to
        stop = handle_stop_sequences(until, self.lm._eos_string)[:_MOST_STOP_STRINGS]
        cap = "max_completion_tokens" if isinstance(self.lm, OpenAIChatCompletion) else "max_tokens"
        return {
            cap: rest.pop("max_gen_toks", self.lm._max_gen_toks) + rest.pop(ALLOWANCE, 0),
            "temperature": 0,
            **({"stop": stop} if stop else {}),  # some servers refuse an empty list
            # For a greedy request, where the service samples all the same.
            "seed": self.seed if self.lm._seed == DEFAULT_SEED else self.lm._seed,
            **rest,
        }

    def _as_scored(self, reply: Completion, settings: Mapping[str, Any]) -> Completion:
        reply = self._marked(None, reply)
        return reply.with_details(reasoning_allowed=True) if ALLOWANCE in settings else reply


def _messages(context: JsonChatStr, images: Mapping[str, ImageFile]) -> Messages:
    chat: list[dict[str, Any]] = json.loads(context.prompt)
    if isinstance(parts := chat[-1]["content"], list):
        chat[-1]["content"] = [
            _image_part(images[part["id"]], part.get("max_side"))
            if part["type"] == "image"
            else part
            for part in parts
        ]
    return chat


def _image_part(image: ImageFile, max_side: int | None) -> dict[str, Any]:
    if max_side and max((whole := image.decode()).size) > max_side:
        media_type, data = "image/png", as_png(resize_image(whole, max_dimension=max_side))
    else:
        media_type, data = image.encode()
    url = f"data:{media_type};base64,{b64encode_as_string(data)}"
    return {"type": "image_url", "image_url": {"url": url}}
