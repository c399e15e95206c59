"""A model's reply as text, with what its back end told of it."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

# Why a service would not take one prompt, while it took others.
Rejection = Literal["filtered", "too long", "invalid"]


class Usage(BaseModel, frozen=True):
    """None for what the back end does not report."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None


class Details(BaseModel, frozen=True):
    """Kept with the reply in caches and in the logged samples."""

    finish_reason: str | None = None
    reasoning: str | None = None  # what came apart from the text
    usage: Usage = Usage()
    served_model: str | None = None
    changed_fields: dict[str, str | None] = {}  # of the request: a new name, or None if dropped
    reasoning_allowed: bool = False  # it had an allowance for that, beside its task's cap
    lowered_cap: int | None = None  # on both together, where the model's window had no more room
    rejected: Rejection | None = None  # then the text is empty
    error: str | None = None  # the service's own words for a rejection


class Completion(str):
    """Text to the harness and to a benchmark's hooks, which pass it on as it is."""

    details: Details

    def __new__(cls, text: str, details: Details | None = None) -> "Completion":
        completion = super().__new__(cls, well_formed(text))
        completion.details = details or Details()
        return completion

    def with_text(self, text: str) -> "Completion":
        return Completion(text, self.details)

    def with_details(self, **changes: object) -> "Completion":
        return Completion(self, self.details.model_copy(update=changes))


def details_of(reply: object) -> Details:
    """Nothing is known of a reply that was made elsewhere."""
    return reply.details if isinstance(reply, Completion) else _UNKNOWN


def changed_fields(replies: Iterable[Details]) -> dict[str, str | None]:
    return {name: sent for details in replies for name, sent in details.changed_fields.items()}


def well_formed(text: str) -> str:
    """With U+FFFD for half a surrogate pair, which no UTF-8 file can hold."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


_UNKNOWN = Details()
