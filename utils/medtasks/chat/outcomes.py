"""Sorting what a service answers. Nothing else looks at a status code."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import ValidationError

from medtasks.base.completion import Completion, Details, Rejection, finish_of
from medtasks.chat.message import Answer

_PASSING_STATUSES = {408, 409, 425, 429, *range(500, 600)}
_FAULTS_OF_A_REQUEST = {400, 413, 415, 422}
_NO_ENTRY = {401, 403}
_WRONG_KEY = "the key is missing, wrong or not allowed this"  # its own words may quote a part of it
_WITHHELD = "its words are left out, as they may quote the prompt"

_FILTERED = re.compile(
    r"content[_ ](?:filter|policy|management)|invalid_prompt|prohibited_content|\bflagged\b"
    r"|violates usage|safety_check",
    re.I,
)
_TOO_LONG = re.compile(
    r"context[_ ](?:length|window|size)|maximum model length|(?:prompt|input) is too long"
    r"|input token count|(?:request|payload|entity|image)[_ ](?:is )?too[_ ]large"
    r"|image (?:dimensions )?exceed",
    re.I,
)
# Anthropic says so with a 400 and OpenAI with a 429. Gemini's rate limit speaks of billing too.
_NO_CREDIT = re.compile(r"credit balance|insufficient[_ ](?:quota|credit|balance|funds)", re.I)
# The cap counts against a minute's tokens, or the credit, so no wait would help.
_CAP_OVER_LIMIT = re.compile(r"request too large.*(?:TPM|tokens per)|can only afford", re.I)
_NOTHING_FITTED = re.compile(r"output limit was reached", re.I)
_RETRY_DELAY = re.compile(r"""retryDelay\W{1,8}(\d+(?:\.\d+)?)s""")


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


class LastingFaultError(PassingFaultError):
    """Every attempt at one request failed, by no rate limit. Others may still get through."""


class ServiceFaultError(FaultError):
    """No prompt will get through."""


@dataclass(frozen=True)
class Objection:
    """To one request. Without a `reason`, it may be to its prompt, its fields or the account."""

    status: int
    words: str
    reason: Rejection | None
    shown: str  # in place of its words, wherever it is logged or saved

    def __str__(self) -> str:
        return self.shown

    @property
    def is_over_limit(self) -> bool:
        return bool(_CAP_OVER_LIMIT.search(self.words))

    def rejection(self) -> Rejection:
        """Once it is clear that the prompt cannot be sent otherwise."""
        if self.status == 402:
            raise ServiceFaultError(f"it has too little credit left, {self}")
        return self.reason or ("filtered" if self.status == 403 else "invalid")

    def of_the_service(self) -> ServiceFaultError:
        """Where it was to a greeting."""
        if self.status == 403:
            return ServiceFaultError(f"status 403: {_WRONG_KEY}")
        return ServiceFaultError(f"it rejects even a greeting, {self}")


def outcome_of(
    response: Response, may_show: Callable[[str], bool] = lambda _words: True
) -> Completion | Objection:
    """Raises a FaultError for what is neither."""
    try:
        document = json.loads(response.body)
    except (ValueError, RecursionError):
        if response.status == 200:
            raise PassingFaultError("its answer is cut short, or is no JSON") from None
        document = response.body
    if response.status != 200:
        return _error(response, response.status, document, may_show)
    error = document.get("error") if isinstance(document, dict) else None
    if error and not document.get("choices"):  # a gateway that had already sent its status
        code = error.get("code") if isinstance(error, dict) else None
        status = code if isinstance(code, int) and code < 600 else 200
        return _error(response, status, error, may_show)
    return _reply(document)


def lets_in(response: Response) -> bool:
    """For a request that a working service need not know, such as for its list of models."""
    if response.status in {502, 503, 504}:
        outcome_of(response)
    return response.status not in _NO_ENTRY


def _reply(document: Any) -> Completion | Objection:
    try:
        answer = Answer.model_validate(document)
    except ValidationError:
        raise PassingFaultError("its answer is no chat completion") from None
    choice = answer.choices[0]
    finish = finish_of(choice.finish_reason)
    if finish == "filtered":
        return Objection(200, "", "filtered", f"the response ended with {choice.finish_reason}")
    if finish == "failed" or choice.error:
        raise PassingFaultError(f"its response ended with {choice.finish_reason or 'an error'}")
    if choice.message is None and finish != "cut":
        raise PassingFaultError("its answer holds no message")
    return answer.completion()


def has_failed(finish_reason: object) -> bool:
    return finish_of(finish_reason) == "failed"


def _error(
    response: Response, status: int, error: Any, may_show: Callable[[str], bool]
) -> Completion | Objection:
    words = " ".join(" ".join(dict.fromkeys(_words(error))).split())
    cause = f"status {status}" + (f": {words if may_show(words) else _WITHHELD}" if words else "")
    if status == 400 and _NOTHING_FITTED.search(words):
        return Completion("", Details(finish_reason="length"))
    if _CAP_OVER_LIMIT.search(words):
        return Objection(status, words, "too long", cause)
    if _NO_CREDIT.search(words):
        raise ServiceFaultError(f"it has no credit left, {cause}")
    if status in _PASSING_STATUSES:
        delay = _RETRY_DELAY.search(response.body)
        wait = response.wait or (float(delay[1]) if delay else None)
        raise PassingFaultError(cause, wait, is_busy=status == 429, is_late=status == 408)
    if status == 401:
        raise ServiceFaultError(f"status 401: {_WRONG_KEY}")
    if _FILTERED.search(words):
        return Objection(status, words, "filtered", cause)
    if status == 403:  # to the key, or to this prompt by a firewall
        return Objection(status, "", None, "status 403")
    if status == 413 or _TOO_LONG.search(words):
        return Objection(status, words, "too long", cause)
    if status in _FAULTS_OF_A_REQUEST:
        return Objection(status, words, None, cause)
    if status == 200:
        raise PassingFaultError(f"an error in place of a response, with {cause}")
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
