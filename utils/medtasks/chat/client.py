"""Asking a chat API: each prompt ends in a reply or is lost, or the service is given up."""

import asyncio
import textwrap
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from anyio.from_thread import start_blocking_portal

from medtasks.base.completion import Completion, Details, may_be_a_fault, well_formed
from medtasks.chat import fields
from medtasks.chat.echoes import echoes
from medtasks.chat.outcomes import (
    FaultError,
    LastingFaultError,
    Objection,
    PassingFaultError,
    ServiceFaultError,
    lets_in,
    outcome_of,
)
from medtasks.chat.pace import Pace
from medtasks.chat.retries import Retries
from medtasks.chat.transport import Send, Transport
from medtasks.errors import ServiceError
from medtasks.log import warn_once

Messages = Sequence[Mapping[str, Any]]

GREETING = [{"role": "user", "content": "Reply with the single word OK."}]
FAILURES_OF_AN_OUTAGE = 10  # of items in a row, though a greeting gets through
_LONGEST_QUOTE = 400
_TRIES_AT_A_GREETING = _TRIES_AT_A_SOUND_REPLY = 3
_MOST_ASKED_AGAIN_IN_VAIN = 20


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
    is_confidential: bool = False  # then nothing that it says of a prompt is shown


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
        self._unsound_in_a_row = 0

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
                    replies[place] = await self._sound_reply(line, prompt)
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

    def is_let_in(self) -> bool:
        """With a plain GET, which costs no completion. It fails if the service is down."""
        answers = []

        async def knock(line: _Line) -> None:
            async def attempt() -> None:
                answers.append(lets_in(await line.send(None)))

            await line.retries.call(attempt)

        self._run(knock)
        return answers[-1]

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

    async def _sound_reply(self, line: _Line, prompt: Prompt) -> Completion:
        """Or else the last that came: a model may mean its empty reply."""
        for _ in range(min(self._service.tries, _TRIES_AT_A_SOUND_REPLY)):
            reply = await self._complete(line, prompt)
            if reply.details.is_unanswered:
                return reply
            if reply.details.finish == "cut" or not may_be_a_fault(reply):
                self._unsound_in_a_row = 0
                return reply
            if self._unsound_in_a_row >= _MOST_ASKED_AGAIN_IN_VAIN:
                break
        self._unsound_in_a_row += 1
        return reply

    async def _complete(self, line: _Line, prompt: Prompt) -> Completion:
        messages, asked = prompt.messages(), prompt.settings
        service_works = False
        lowered: int | None = None
        failure: LastingFaultError | None = None
        while True:
            changes = {n: sent for n, sent in self._changes.items() if n in asked}
            settings = fields.with_changes(asked, changes)
            try:
                outcome = await self._send(line, messages, settings, 1 if failure else None)
            except LastingFaultError as fault:
                if failure:
                    return Completion("", Details(failed=True, error=self._quoted(failure)))
                failure = fault  # it gets one more try, as an outage may only just have ended
                await self._require_greeting(line, settings, fault)
                continue
            except ServiceFaultError:
                if self._service.is_confidential:  # so that the service's words can be shown
                    await self._send(line, GREETING, settings, 1)
                raise
            if isinstance(outcome, Completion):
                return self._accepted(outcome, changes, _room(outcome, settings) or lowered)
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
                raise control.of_the_service()

    async def _require_greeting(
        self, line: _Line, settings: Mapping[str, Any], fault: LastingFaultError
    ) -> None:
        try:
            await self._send(line, GREETING, settings, _TRIES_AT_A_GREETING)
        except LastingFaultError:
            raise fault from None

    def _not_yet_made(self, change: fields.Changes, before: fields.Changes) -> fields.Changes:
        """Another request may have learnt more about that field in the meantime."""
        return {n: to for n, to in change.items() if self._changes.get(n, n) == before.get(n, n)}

    async def _send(
        self,
        line: _Line,
        messages: Messages,
        settings: Mapping[str, Any],
        most_tries: int | None = None,
    ) -> Completion | Objection:
        def may_show(words: str) -> bool:
            if messages is GREETING:
                return True
            return not (self._service.is_confidential or echoes(words, messages))

        async def attempt() -> Completion | Objection:
            body = {"messages": messages, "model": self._service.model, **settings}
            if not line.pace:
                return outcome_of(await line.send(body), may_show)
            async with line.pace.turn():
                line.retries.require_others()
                return outcome_of(await line.send(body), may_show)

        return await line.retries.call(attempt, most_tries)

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
        reason = objection.rejection()
        details = Details(
            finish_reason="content_filter" if reason == "filtered" else None,
            rejected=reason,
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


def _room(reply: Completion, settings: Mapping[str, Any]) -> int | None:
    """The cap to which the service lowered the request's in silence, as vLLM does."""
    details = reply.details
    return details.usage.completion_tokens if details.stops_short(fields.cap_of(settings)) else None
