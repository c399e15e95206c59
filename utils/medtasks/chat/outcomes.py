"""Sorting what a service answers. Nothing else looks at a status code."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import ValidationError

from medtasks.base.completion import Completion, Rejection
from medtasks.chat.message import Answer

_PASSING_STATUSES = {408, 409, 425, 429, *range(500, 600)}
_FAULTS_OF_A_REQUEST = {400, 413, 415, 422}
_NO_ENTRY = {401, 403}
_FAILED_REPLIES = {"error", "abort", "insufficient_system_resource"}

_FILTERED = re.compile(
    r"content[_ ](?:filter|policy|management)|invalid_prompt|prohibited_content|\bflagged\b", re.I
)
_TOO_LONG = re.compile(
    r"context[_ ](?:length|window|size)|maximum model length|(?:prompt|input) is too long"
    r"|input token count|(?:request|payload|entity|image)[_ ](?:is )?too[_ ]large"
    r"|image (?:dimensions )?exceed",
    re.I,
)
# Anthropic says so with a 400 and OpenAI with a 429. Gemini's rate limit speaks of billing too.
_NO_CREDIT = re.compile(r"credit balance|insufficient[_ ](?:quota|credit|balance|funds)", re.I)


class Response(NamedTuple):
    status: int
    body: str
    wait: float | None = None  # the seconds that it asks for
    location: str | None = None


class FaultError(Exception):
    """Its text may quote a key."""


class PassingFaultError(FaultError):
    """Worth another try."""

    def __init__(
        self, cause: str, wait: float | None = None, *, is_busy: bool = False, is_late: bool = False
    ) -> None:
        super().__init__(cause)
        self.wait, self.is_busy, self.is_late = wait, is_busy, is_late


class ServiceFaultError(FaultError):
    """No prompt will get through."""


@dataclass(frozen=True)
class Objection:
    """To one request. Without a `reason`, it may be to its prompt, its fields or the account."""

    status: int
    words: str
    reason: Rejection | None

    def __str__(self) -> str:
        return f"status {self.status}: {self.words}"


def outcome_of(response: Response) -> Completion | Objection:
    """Raises a FaultError for what is neither."""
    try:
        document = json.loads(response.body)
    except (ValueError, RecursionError):
        if response.status == 200:
            raise PassingFaultError("its answer is cut short, or is no JSON") from None
        document = response.body
    if response.status != 200:
        return _objection(response, response.status, document)
    error = document.get("error") if isinstance(document, dict) else None
    if error and not document.get("choices"):  # a gateway that had already sent its status
        code = error.get("code") if isinstance(error, dict) else None
        return _objection(response, code if isinstance(code, int) and code < 600 else 200, error)
    return _reply(document)


def require_entry(response: Response) -> None:
    """For a request that a working service need not know, such as for its list of models."""
    if response.status in {*_NO_ENTRY, 502, 503, 504}:
        outcome_of(response)


def _reply(document: Any) -> Completion | Objection:
    try:
        answer = Answer.model_validate(document)
    except ValidationError:
        raise PassingFaultError("its answer is no chat completion") from None
    choice = answer.choices[0]
    ending = choice.finish_reason or ""
    if ending.startswith("content_filter"):
        return Objection(200, f"the reply ended with {ending}", "filtered")
    if has_failed(ending) or choice.error:
        raise PassingFaultError(f"its reply ended with {ending or 'an error'}")
    if choice.message is None and ending != "length":
        raise PassingFaultError("its answer holds no message")
    return answer.completion()


def has_failed(finish_reason: object) -> bool:
    return str(finish_reason).lower() in _FAILED_REPLIES


def _objection(response: Response, status: int, error: Any) -> Objection:
    words = " ".join(" ".join(dict.fromkeys(_words(error))).split())
    cause = f"status {status}: {words}" if words else f"status {status}"
    if _NO_CREDIT.search(words):
        raise ServiceFaultError(f"it has no credit left, {cause}")
    if status in _PASSING_STATUSES:
        raise PassingFaultError(cause, response.wait, is_busy=status == 429, is_late=status == 408)
    if status != 401 and _FILTERED.search(words):
        return Objection(status, words, "filtered")
    if status in _NO_ENTRY:  # without its words, which quote a part of the key
        raise ServiceFaultError(f"status {status}: the key is missing, wrong or not allowed this")
    if status == 413 or _TOO_LONG.search(words):
        return Objection(status, words, "too long")
    if status in _FAULTS_OF_A_REQUEST:
        return Objection(status, words, None)
    if status == 200:
        raise PassingFaultError(f"an error in place of a reply, with {cause}")
    if response.location:
        raise ServiceFaultError(f"status {status}: it redirects to {response.location}")
    raise ServiceFaultError(cause)


def _words(error: Any) -> Iterator[str]:
    """All that an error says, whatever its shape, but for the request that it may hand back."""
    if isinstance(error, dict):
        for name in ("param", "loc", "code", "message", "msg", "error", "detail"):
            with suppress(KeyError):
                yield from _words(error[name])
    elif isinstance(error, list):
        for each in error:
            yield from _words(each)
    elif isinstance(error, str):
        yield error
