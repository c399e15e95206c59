"""How many requests are under way at a time, where the user has named no number."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from medtasks.chat.outcomes import PassingFaultError

STARTING_CONCURRENCY = 8
_ROUNDS_BEFORE_A_RISE = 4


class Pace:
    """It halves when the service is overloaded, and climbs back by one as replies get through."""

    def __init__(self, most: int) -> None:
        self._most = self._limit = most
        self._under_way = self._answered = self._halvings = 0
        self._turn = asyncio.Condition()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._turn:
            await self._turn.wait_for(lambda: self._under_way < self._limit)
            self._under_way += 1
        halvings = self._halvings
        try:
            yield
        except PassingFaultError as fault:
            # The requests that were sent together tell of one overload.
            if (fault.is_busy or fault.is_late) and halvings == self._halvings:
                self._limit, self._answered = max(self._limit // 2, 1), 0
                self._halvings += 1
            raise
        else:
            self._answered += 1
            if self._answered >= _ROUNDS_BEFORE_A_RISE * self._limit:
                self._limit, self._answered = min(self._limit + 1, self._most), 0
        finally:
            self._under_way -= 1
            async with self._turn:
                self._turn.notify_all()
