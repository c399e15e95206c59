"""A prompt's tokens: with no end token after them, and apart from those of an option."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any

from medtasks.harness.bridge.patching import replaced
from medtasks.harness.continuations import Rule

_NEAR = 64  # characters on either side of a prompt's end, beyond which no token there reaches


class PromptTokens:
    """For a back end that has a tokenizer."""

    def __init__(self, lm: Any) -> None:
        self._lm = lm
        self._is_causal = getattr(lm, "backend", "causal") == "causal"
        self._spans = lru_cache(maxsize=4096)(self._spans)  # type: ignore[method-assign]

    @cached_property
    def appended(self) -> list[int]:
        """What the tokenizer ends every text with. A causal model would start a new one there."""
        tokenizer = self._lm.tokenizer
        special = set(getattr(tokenizer, "all_special_ids", ()))
        if not (self._is_causal and special):
            return []
        special.discard(getattr(tokenizer, "unk_token_id", None))
        tokens = self._lm.tok_encode("a", add_special_tokens=True)
        return list(takewhile(special.__contains__, reversed(tokens)))[::-1]

    @contextmanager
    def left_open(self) -> Iterator[None]:
        """The back end's `tok_encode` then appends nothing."""
        stock, count = self._lm.tok_encode, len(self.appended)

        def opened(tokens: list[Any]) -> list[Any]:
            if tokens and isinstance(tokens[0], list):
                return list(map(opened, tokens))
            return tokens[:-count] if tokens[-count:] == self.appended else tokens

        def encode(*texts: Any, **options: Any) -> list[Any]:
            return opened(stock(*texts, **options))

        with replaced(self._lm, "tok_encode", encode) if count else nullcontext():
            yield

    def opened_batch(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """The inputs that have a value for each token, less the appended. Padding is left."""
        tokens, count = inputs["input_ids"], len(self.appended)
        if not count or tokens[0, -count:].tolist() != self.appended:
            return {}
        return {
            name: values[:, :-count]
            for name, values in inputs.items()
            if name.endswith(("_ids", "_mask")) and values.shape[:2] == tokens.shape
        }

    def splitter(self, rule: Rule) -> Callable[[str, str], tuple[list[int], list[int]]]:
        """In place of the harness's `_encode_pair`, which scores a prompt's last line feed, and
        leaves out a token that spans prompt and option. Such an option is encoded by itself.
        """
        encode_prompt = lru_cache(maxsize=1)(self._lm.tok_encode)

        def split(context: str, option: str) -> tuple[list[int], list[int]]:
            if not rule.encode_alone:
                context, option = self._with_space_moved(context, option)
            prompt = list(encode_prompt(context))
            if self._is_causal and not rule.encode_alone:
                whole = self._lm.tok_encode(context + option)
                if whole[: len(prompt)] == prompt and len(whole) > len(prompt):
                    return prompt, whole[len(prompt) :]
            return prompt, self._lm.tok_encode(option, add_special_tokens=False)

        return split

    def spans(self, context: str, option: str, rule: Rule) -> bool:
        """Whether the option would change the prompt's last token."""
        if rule.encode_alone or not self._is_causal:
            return False
        context, option = self._with_space_moved(context[-_NEAR:], option[:_NEAR])
        return self._spans(context, option)

    def _spans(self, context: str, option: str) -> bool:
        with self.left_open():
            prompt, whole = map(self._lm.tok_encode, (context, context + option))
        return bool(whole[: len(prompt)] != prompt)

    def _with_space_moved(self, context: str, option: str) -> tuple[str, str]:
        """A space belongs to the word after it."""
        kept = context if self._is_causal and context.endswith("\n") else context.rstrip()
        return kept, context[len(kept) :] + option
