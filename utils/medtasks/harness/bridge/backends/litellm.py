"""`litellm`: LiteLLM carries the requests, and the pack's client sorts what comes back."""

import json
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from medtasks.base.completion import finish_of
from medtasks.base.redaction import Secrets, is_secret_setting, without_secrets
from medtasks.chat.fields import cap_of
from medtasks.chat.outcomes import Response
from medtasks.chat.transport import Send, TimeOut, Transport, asked_wait
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends.api import ApiBackend
from medtasks.harness.bridge.backends.chat_api import ChatApiBackend


class LiteLlmBackend(ChatApiBackend):
    def check(self) -> None:
        ApiBackend.check(self)
        if self.lm.base_url:
            raise MedtasksError(
                "--model litellm ignores base_url, and would send the prompts to the provider's "
                "own address. Drop base_url and set LiteLLM's variable for that provider, such as "
                "OPENAI_API_BASE, or keep it and use --model local-chat-completions."
            )

    def model_settings(self) -> dict[str, Any]:
        """LiteLLM's variables choose the server, as a header may at a gateway."""
        addresses = {
            name: without_secrets(value)
            for name, value in os.environ.items()
            if name.endswith(("_API_BASE", "_BASE_URL"))
        }
        return super().model_settings() | {"header": addresses}

    def secrets(self) -> Secrets:
        """Any provider's key may be the one that LiteLLM sends."""
        keys = {name: value for name, value in os.environ.items() if is_secret_setting(name)}
        return Secrets("", keys)

    def transport(self) -> Transport:
        return _LiteLlm(self.lm._litellm, self.time_out(), self.secrets())

    def title(self) -> str:
        return f"The model {self.lm.model}, through LiteLLM,"

    def remedy(self) -> str:
        return "Check its name, and LiteLLM's variables for the provider's key and address."


@dataclass(frozen=True)
class _LiteLlm:
    library: Any
    timeout: TimeOut
    secrets: Secrets

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Send]:
        yield self._send

    async def _send(self, body: Mapping[str, Any] | None) -> Response:
        seconds = self.timeout.for_cap(cap_of(body or {}))
        options = {"timeout": seconds, "max_retries": 0, **(body or {})}
        try:
            answer = (await self.library.acompletion(**options)).model_dump()
        except tuple(self.library.LITELLM_EXCEPTION_TYPES) as error:
            headers = getattr(error, "litellm_response_headers", None) or {}
            return Response(error.status_code, str(error), asked_wait(headers))
        for choice in answer["choices"]:  # it calls a reason that it does not know "stop"
            native = (choice.get("provider_specific_fields") or {}).get("native_finish_reason")
            if finish_of(native) != "whole" and choice["finish_reason"] == "stop":
                choice["finish_reason"] = native
        return Response(200, json.dumps(answer, default=str))
