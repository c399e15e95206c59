"""Carrying a request to a service, and its response back."""

import asyncio
import json
import re
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

import aiohttp
import anyio
import requests
from pydantic_core import PydanticSerializationError, to_json
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from medtasks.base.redaction import Secrets
from medtasks.chat.fields import cap_of
from medtasks.chat.outcomes import PassingFaultError, Response, ServiceFaultError

# Takes a request's body, or None for a plain GET.
Send = Callable[[Mapping[str, Any] | None], Awaitable[Response]]

_SLOWEST_TOKENS_A_SECOND = 10
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class TimeOut(NamedTuple):
    seconds: float
    grows: bool = False  # with the cap, as nothing comes until the whole response is written

    def for_cap(self, cap: int) -> float:
        return self.seconds + self.grows * (cap // _SLOWEST_TOKENS_A_SECOND)


class Transport(Protocol):
    @property
    def secrets(self) -> Secrets: ...

    def open(self) -> AbstractAsyncContextManager[Send]: ...


@dataclass(frozen=True)
class Http:
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    timeout: TimeOut
    verify: bool | str = True  # or the path of the certificates to trust

    @property
    def secrets(self) -> Secrets:
        return Secrets(self.url, self.headers)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Send]:
        # Read once: aiohttp's own `trust_env` would read the environment for every request.
        with requests.Session() as reader:
            found = reader.merge_environment_settings(self.url, {}, None, self.verify, None)
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._trusting(found["verify"])),
        )
        try:
            yield partial(
                self._send, session, requests.utils.select_proxy(self.url, found["proxies"])
            )
        finally:
            with anyio.CancelScope(shield=True):  # after Ctrl-C too
                await session.close()

    def _trusting(self, verify: bool | str | None) -> ssl.SSLContext | bool:
        if not verify or urlsplit(self.url).scheme != "https":
            return bool(verify)
        bundle = Path(verify if isinstance(verify, str) else requests.utils.DEFAULT_CA_BUNDLE_PATH)
        context = ssl.create_default_context()
        try:
            context.load_verify_locations(*((None, bundle) if bundle.is_dir() else (bundle,)))
        except OSError as error:
            raise ServiceFaultError(f"{bundle} holds no certificates: {error}") from None
        return context

    async def _send(
        self, session: aiohttp.ClientSession, proxy: str | None, body: Mapping[str, Any] | None
    ) -> Response:
        seconds = self.timeout.for_cap(cap_of(body or {}))
        try:
            async with session.request(
                "GET" if body is None else "POST",
                self.url,
                data=None if body is None else _payload(body),
                headers=self.headers,
                proxy=proxy,
                timeout=aiohttp.ClientTimeout(total=seconds),
                allow_redirects=False,  # clinical text goes only where the user said
            ) as response:
                text = (await response.read()).decode(errors="replace")
        except aiohttp.ClientSSLError as error:
            raise ServiceFaultError(str(error)) from None
        except ValueError:  # its text would quote them
            raise ServiceFaultError("its address, key or a header cannot be sent") from None
        except asyncio.TimeoutError:
            raise PassingFaultError(
                f"no answer within the time-out of {seconds:g} s", is_late=True
            ) from None
        except aiohttp.ClientError as error:
            cause = error if isinstance(error, OSError) else type(error).__name__
            raise PassingFaultError(f"the connection failed: {cause}") from None
        location = response.headers.get("Location", "").partition("?")[0]
        return Response(response.status, text, asked_wait(response.headers), location)


def asked_wait(headers: Mapping[str, str]) -> float | None:
    told = {name.lower(): value.strip() for name, value in headers.items()}
    for name, in_a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if _NUMBER.fullmatch(told.get(name, "")):
            return float(told[name]) / in_a_second
    with suppress(KeyError, InvalidHeader):
        return Retry().parse_retry_after(told["retry-after"])  # a date
    return None


def _payload(body: Mapping[str, Any]) -> aiohttp.BytesPayload:
    """The standard library's encoder takes most of the time of a request with an image."""
    try:
        encoded = to_json(body)
    except PydanticSerializationError:  # half a surrogate pair
        encoded = json.dumps(body).encode()
    return aiohttp.BytesPayload(encoded, content_type="application/json")
