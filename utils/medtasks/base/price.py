"""What tokens cost."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from medtasks.errors import MedtasksError

if TYPE_CHECKING:  # every command imports this module, and pydantic is slow to
    from medtasks.base.completion import Usage


class Price(NamedTuple):
    """For a million tokens, in any currency."""

    prompt: float
    output: float

    @classmethod
    def parse(cls, text: str) -> "Price":
        with suppress(TypeError, ValueError):
            price = cls(*(float(part.strip().lstrip("$")) for part in text.split(",")))
            if all(0 <= part < math.inf for part in price):
                return price
        raise MedtasksError(
            f"--price {text!r} is not two prices. Give those of a million prompt tokens and of a "
            "million output tokens, as in --price 2.5,10."
        )

    def of(self, prompt_tokens: int, output_tokens: int) -> float:
        return (self.prompt * prompt_tokens + self.output * output_tokens) / 1e6


def billed_output(usage: "Usage") -> int | None:
    """With the reasoning, which some services count apart."""
    output, reasoning = usage.completion_tokens, usage.reasoning_tokens or 0
    return output + reasoning if output is not None and reasoning > output else output
