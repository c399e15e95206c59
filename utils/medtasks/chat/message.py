"""Reading a chat completion, in the shapes that services give it."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field

from medtasks.base.completion import Completion, Details, Usage, well_formed

_REASONING_PARTS = ("thinking", "reasoning")
_MISCOUNTED_TOKENS = 4  # a total may hold marks that neither of its parts does


class _Message(BaseModel):
    # Any, as pydantic takes no string that holds half a surrogate pair.
    content: Any = None
    refusal: Any = None
    reasoning: Any = None
    reasoning_content: Any = None

    def text(self) -> str:
        said = (part for part in self._parts() if _kind(part) not in _REASONING_PARTS)
        return "".join(_texts(list(said))) or "".join(_texts(self.refusal))

    def thoughts(self) -> str:
        inside = [part for part in self._parts() if _kind(part) in _REASONING_PARTS]
        return "".join(_texts(self.reasoning_content or self.reasoning or inside))

    def _parts(self) -> list[Any]:
        return self.content if isinstance(self.content, list) else [self.content]


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class Answer(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: Any = None
    usage: Any = None  # a reply is worth keeping, whatever stands here

    def completion(self) -> Completion:
        choice = self.choices[0]
        message = choice.message or _Message()
        details = Details(
            finish_reason=choice.finish_reason and well_formed(choice.finish_reason),
            reasoning=well_formed(message.thoughts()) or None,
            served_model=well_formed(str(self.model)) if self.model else None,
            usage=_usage(self.usage),
        )
        return Completion(message.text(), details)


def _usage(told: Any) -> Usage:
    """Gemini counts its thoughts only in the total. Here they are among the completion's tokens."""
    prompt, written = _count(told, "prompt_tokens"), _count(told, "completion_tokens")
    thought = _count(told, "completion_tokens_details", "reasoning_tokens")
    rest = (_count(told, "total_tokens") or 0) - (prompt or 0) - (written or 0)
    if prompt and rest > _MISCOUNTED_TOKENS:
        written, thought = (written or 0) + rest, thought or rest
    return Usage(prompt_tokens=prompt, completion_tokens=written, reasoning_tokens=thought)


def _kind(part: Any) -> Any:
    return part.get("type") if isinstance(part, dict) else "text"


def _texts(value: Any) -> Iterator[str]:
    """A part holds its text under its type's name, or as `text`; that may be parts again."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for part in value:
            yield from _texts(part)
    elif isinstance(value, dict):
        kind = _kind(value)
        own = value.get(kind) if kind in (*_REASONING_PARTS, "refusal") else None
        yield from _texts(own or value.get("text"))


def _count(usage: Any, *path: str) -> int | None:
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return usage if isinstance(usage, int) else None
