"""Asking a chat API: each prompt ends in a reply or a rejection, or the service is given up."""

import asyncio
import textwrap
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from anyio.from_thread import start_blocking_portal

from medtasks.base.completion import Completion, Details, well_formed
from medtasks.chat import fields
from medtasks.chat.outcomes import (
    FaultError,
    Objection,
    PassingFaultError,
    ServiceFaultError,
    outcome_of,
    require_entry,
)
from medtasks.chat.pace import Pace
from medtasks.chat.retries import Retries
from medtasks.chat.transport import Send, Transport
from medtasks.errors import ServiceError
from medtasks.log import warn_once

Messages = Sequence[Mapping[str, Any]]

GREETING = [{"role": "user", "content": "Reply with the single word OK."}]
_LONGEST_QUOTE = 400


class Prompt(NamedTuple):
    messages: Callable[[], Messages]  # built in its turn, as it may hold images
    settings: Mapping[str, Any]
    name: str = ""
    least_cap: int | None = None  # to which its cap may be lowered, if the service has no room


@dataclass(frozen=True)
class Service:
    title: str  # for messages, such as "The judge X at Y"
    remedy: str
    model: str | None
    transport: Transport
    concurrency: int
    tries: int
    backs_off: bool = False  # to fewer requests at a time, when it is overloaded


class _Line(NamedTuple):
    send: Send
    retries: Retries
    pace: Pace | None


class ChatClient:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._secrets = service.transport.secrets
        self._changes: fields.Changes = {}  # for the rest of the run
        self._has_waited = False

    def ask(
        self, prompts: Sequence[Prompt], on_reply: Callable[[int, Completion], None]
    ) -> list[Completion]:
        """`on_reply` gets each reply as it arrives, with its prompt's place, and may raise."""
        replies: dict[int, Completion] = {}
        failures: list[Exception] = []

        async def work(line: _Line, waiting: Iterator[tuple[int, Prompt]]) -> None:
            for place, prompt in waiting:
                if failures:
                    return
                try:
                    replies[place] = await self._complete(line, prompt)
                    on_reply(place, replies[place])
                except Exception as error:  # the others finish their requests, which are paid for
                    is_passing = isinstance(error, PassingFaultError) and prompt.name
                    failures.append(FaultError(f"{prompt.name}: {error}") if is_passing else error)
                    line.retries.stopping.set()

        async def share_out(line: _Line) -> None:
            waiting = enumerate(prompts)
            await asyncio.gather(*(work(line, waiting) for _ in range(self._service.concurrency)))
            if failures:
                raise failures[0]

        self._run(share_out)
        return [replies[place] for place in range(len(prompts))]

    def check_entry(self) -> None:
        """Fail unless a plain GET is let in. That costs no completion."""

        async def knock(line: _Line) -> None:
            async def attempt() -> None:
                require_entry(await line.send(None))

            await line.retries.call(attempt)

        self._run(knock)

    def failure(self, cause: object) -> ServiceError:
        service = self._service
        return ServiceError(
            f"{service.title} does not work ({self._quoted(cause)}). {service.remedy}"
        )

    def _run(self, work: Callable[[_Line], Awaitable[None]]) -> None:
        async def connected() -> None:
            async with self._service.transport.open() as send:
                pace = Pace(self._service.concurrency) if self._service.backs_off else None
                await work(_Line(send, Retries(self._service.tries, self._note_wait), pace))

        try:
            # In a thread, as the caller's may have an event loop already, like a notebook's.
            with start_blocking_portal() as portal:
                portal.call(connected)
        except FaultError as fault:
            raise self.failure(fault) from None

    async def _complete(self, line: _Line, prompt: Prompt) -> Completion:
        messages, asked = prompt.messages(), prompt.settings
        service_works = False
        lowered: int | None = None
        while True:
            changes = {n: sent for n, sent in self._changes.items() if n in asked}
            settings = fields.with_changes(asked, changes)
            outcome = await self._send(line, messages, settings)
            if isinstance(outcome, Completion):
                return self._accepted(outcome, changes, lowered)
            lower = fields.lower_cap(outcome, asked, prompt.least_cap)
            if lower and fields.is_to_the_cap(outcome):
                asked, lowered = fields.with_cap(asked, lower), lower
                continue
            if outcome.reason or service_works:
                return self._rejected(outcome)
            # Only a harmless prompt with the same fields can tell what the objection is to.
            control = await self._send(line, GREETING, settings)
            if isinstance(control, Completion):
                service_works = True  # now; the objection may have been a passing one
            elif change := fields.change_for(control, asked, changes):
                self._changes = {**self._changes, **self._not_yet_made(change, changes)}
            elif lower:  # it names no field, and the large cap is the likeliest
                asked, lowered = fields.with_cap(asked, lower), lower
            else:
                raise ServiceFaultError(f"it rejects even a greeting, {control}")

    def _not_yet_made(self, change: fields.Changes, before: fields.Changes) -> fields.Changes:
        """Another request may have learnt more about that field in the meantime."""
        return {n: to for n, to in change.items() if self._changes.get(n, n) == before.get(n, n)}

    async def _send(
        self, line: _Line, messages: Messages, settings: Mapping[str, Any]
    ) -> Completion | Objection:
        async def attempt() -> Completion | Objection:
            body = {"messages": messages, "model": self._service.model, **settings}
            if not line.pace:
                return outcome_of(await line.send(body))
            async with line.pace.turn():
                line.retries.require_others()
                return outcome_of(await line.send(body))

        return await line.retries.call(attempt)

    def _accepted(
        self, reply: Completion, changes: dict[str, str | None], lowered: int | None
    ) -> Completion:
        for name, sent in changes.items():
            warn_once(f"{self._service.title} {fields.describe(name, sent)}.")
        reasoning = reply.details.reasoning and self._secrets.out_of_reply(reply.details.reasoning)
        return reply.with_text(self._secrets.out_of_reply(reply)).with_details(
            changed_fields=changes, reasoning=reasoning, lowered_cap=lowered
        )

    def _rejected(self, objection: Objection) -> Completion:
        details = Details(
            finish_reason="content_filter" if objection.reason == "filtered" else None,
            rejected=objection.reason or "invalid",
            error=self._quoted(objection),
        )
        return Completion("", details)

    def _note_wait(self, fault: PassingFaultError) -> None:
        if not self._has_waited:
            self._has_waited = True
            warn_once(
                f"{self._service.title} failed a request ({self._quoted(fault)}). "
                "Such requests are tried again, without further notice."
            )

    def _quoted(self, words: object) -> str:
        text = well_formed(self._secrets.out_of_error(str(words)))
        printable = "".join(filter(str.isprintable, text[: 2 * _LONGEST_QUOTE]))
        return textwrap.shorten(printable, _LONGEST_QUOTE, placeholder=" ...")
