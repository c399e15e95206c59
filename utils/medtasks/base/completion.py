"""A model's reply as text, with what its back end told of it."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from medtasks.base.error_texts import is_error_text

# Why a service would not take one prompt, while it took others.
Rejection = Literal["filtered", "too long", "invalid"]

Finish = Literal["whole", "cut", "failed", "filtered", "unknown"]
EARLY_ENDS = ("model_length", "model_context_window_exceeded", "repetition")  # before the cap
_FINISH_REASONS: dict[Finish, str] = {
    "whole": "stop end end_turn eos eos_token stop_sequence complete completed finished normal",
    "cut": " ".join(("length", "max_tokens", "max_output_tokens", *EARLY_ENDS)),
    "failed": "error abort network_error insufficient_system_resource",
    "filtered": "content_filter content_filtered sensitive guardrail_intervened refusal safety "
    "recitation prohibited_content blocklist spii",
}
_FINISHES = {name: finish for finish, names in _FINISH_REASONS.items() for name in names.split()}


def finish_of(reason: object) -> Finish:
    """What a service's finish reason means. Gemini adds its own after a colon."""
    name = str(reason or "stop").partition(":")[0].lower()
    return _FINISHES.get(name, "unknown")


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
    failed: bool = False  # every attempt met a fault, while the service worked; likewise
    error: str | None = None  # the service's own words for either

    @property
    def finish(self) -> Finish:
        return finish_of(self.finish_reason)

    @property
    def is_unanswered(self) -> bool:
        return bool(self.rejected) or self.failed

    def stops_short(self, cap: int) -> bool:
        """Whether it says that it reached a cap, but has clearly fewer tokens than this one."""
        written = self.usage.completion_tokens
        return self.finish_reason == "length" and 0 < (written or 0) < 0.9 * cap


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


def restored(text: str, details: Details) -> Completion:
    """Version 0.2.0 stored reasoning as the text, where no answer had followed it."""
    is_reasoning = details.finish == "cut" and text == f"<think>{details.reasoning or ''}"
    return Completion("" if is_reasoning else text, details)


def may_be_a_fault(reply: Completion) -> bool:
    """Another try may give a better one, so it is never kept."""
    details = reply.details
    if details.finish == "cut":  # within a cap that the next run may not have to lower
        return bool(details.lowered_cap)
    return details.finish in ("failed", "filtered") or not reply.strip() or is_error_text(reply)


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
