"""How often, and after what wait, a request is tried again."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    wait_exponential,
    wait_random,
)

from medtasks.chat.outcomes import LastingFaultError, PassingFaultError

Outcome = TypeVar("Outcome")

_BACK_OFF = wait_exponential(0.5, max=30) + wait_random(0, 0.25)
_LONGEST_WAIT = 600  # beyond that it is a daily quota, and the user should decide


class AbandonedError(Exception):
    """Another request has failed for good."""


async def pause(seconds: float, stopping: asyncio.Event) -> None:
    with suppress(asyncio.TimeoutError):
        await asyncio.wait_for(stopping.wait(), seconds)


class Retries:
    """For the requests that are under way together."""

    def __init__(self, tries: int, on_wait: Callable[[PassingFaultError], None]) -> None:
        self.stopping = asyncio.Event()
        self._tries, self._on_wait = tries, on_wait
        self._answered = 0

    async def call(
        self, attempt: Callable[[], Awaitable[Outcome]], most_tries: int | None = None
    ) -> Outcome:
        answered = self._answered
        try:
            outcome = await attempt()  # tenacity would add a tenth to the cost of every request
        except PassingFaultError as fault:
            outcome = await self._after([fault], attempt, answered, most_tries or self._tries)
        self._answered += 1
        return outcome

    def require_others(self) -> None:
        """After a wait: send nothing more if the others have stopped."""
        if self.stopping.is_set():
            raise AbandonedError

    async def _after(
        self,
        uncounted: list[PassingFaultError],
        attempt: Callable[[], Awaitable[Outcome]],
        answered: int,
        most_tries: int,
    ) -> Outcome:
        failures = 0

        async def next_attempt() -> Outcome:
            if uncounted:
                raise uncounted.pop()
            return await attempt()

        def gives_up(state: RetryCallState) -> bool:
            nonlocal failures, answered
            fault = _fault(state)
            # Under a rate limit, a request may lose its turn to the others many times over.
            failures += not (fault.is_busy and self._answered > answered)
            answered = self._answered
            if fault.wait and fault.wait > _LONGEST_WAIT:
                raise PassingFaultError(f"it asks for a wait of {fault.wait:,.0f} s, {fault}")
            if failures >= (self._tries if fault.is_busy else min(self._tries, most_tries)):
                kind = PassingFaultError if fault.is_busy else LastingFaultError
                raise kind(f"after {failures} attempt(s), {fault}")
            self._on_wait(fault)
            return False

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(PassingFaultError),
            stop=gives_up,
            wait=lambda state: max(_fault(state).wait or 0, _BACK_OFF(state)),
            sleep=self._sleep,
        )
        outcome: Outcome = await retrying(next_attempt)
        return outcome

    async def _sleep(self, seconds: float) -> None:
        await pause(seconds, self.stopping)
        self.require_others()


def _fault(state: RetryCallState) -> PassingFaultError:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, PassingFaultError)
    return fault
