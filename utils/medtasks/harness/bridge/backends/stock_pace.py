"""Letting the harness's own API client send several requests at a time, and back off on 429."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from typing import Any

from aiohttp import ClientResponseError

from medtasks.chat.outcomes import PassingFaultError
from medtasks.chat.pace import STARTING_CONCURRENCY, Pace
from medtasks.chat.retries import Retries
from medtasks.chat.transport import asked_wait
from medtasks.errors import ServiceError
from medtasks.harness.bridge.patching import replaced, required


@contextmanager
def paced(lm: Any) -> Iterator[None]:
    stock = required(lm, "amodel_call", "session")

    @cache
    def rules_of(_session: object) -> tuple[Pace, Retries]:
        """Each session has an event loop of its own."""
        return Pace(STARTING_CONCURRENCY), Retries(lm.max_retries, lambda _fault: None)

    async def call(*, session: object, **request: Any) -> Any:
        pace, retries = rules_of(session)

        async def attempt() -> Any:
            async with pace.turn():
                try:
                    return await stock(session=session, **request)
                except ClientResponseError as error:
                    if error.status != HTTPStatus.TOO_MANY_REQUESTS:
                        raise
                    wait = asked_wait(error.headers or {})
                    raise PassingFaultError("status 429", wait, is_busy=True) from None

        try:
            return await retries.call(attempt)
        except PassingFaultError as fault:
            raise ServiceError(f"A request failed ({fault}). Check the rate limit.") from None

    with replaced(lm, "_concurrent", STARTING_CONCURRENCY), replaced(lm, "amodel_call", call):
        yield
