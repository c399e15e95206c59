"""Which tokens a log-likelihood is of, and how they add up."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from lm_eval.api.instance import Instance

Likelihood = tuple[float, bool]  # and whether greedy decoding would give the continuation


class Rule(NamedTuple):
    """A task's `likelihood` in its YAML. It travels in each request, and so keys the cache."""

    encode_alone: bool = False  # the continuation's tokens as if nothing came before them
    per_token: bool = False  # their mean, in place of their sum

    @classmethod
    def of(cls, request: Instance) -> "Rule":
        extra = request.args[2] if len(request.args) > 2 else {}
        return cls(**{name: extra[name] for name in cls._fields if name in extra})

    def total(self, summed: float, tokens: int) -> float:
        return summed / tokens if self.per_token else summed


class Continuation(NamedTuple):
    replaces: int  # how many of the prompt's last tokens merge into it, as a final space does
    tokens: tuple[int, ...]

    @classmethod
    def after(
        cls, prompt: str, text: str, rule: Rule, encode: Callable[[str], Sequence[int]]
    ) -> "Continuation":
        """`encode` adds no special tokens, and leaves image placeholders unexpanded."""
        if rule.encode_alone:
            return cls(0, tuple(encode(text)))
        own, whole = encode(prompt), encode(prompt + text)
        shared = len(list(takewhile(bool, map(eq, own, whole))))
        if shared < len(own) and shared < len(encode(prompt.rstrip(" "))):
            # A token spans both. Scoring it would charge this option alone for the prompt's end.
            return cls(0, tuple(encode(text)))
        return cls(len(own) - shared, tuple(whole[shared:]))
