"""Turning a transformers model's tokens into text without erasing its reasoning marks."""

from collections.abc import Callable, Sequence
from typing import Any

from medtasks.replies.reasoning import is_part_of_a_mark


class Decoder:
    """Stands in for the back end's `tok_decode`, which drops every special token."""

    def __init__(self, tokenizer: Any, stock: Callable[..., str], ends_reasoning: object) -> None:
        self._stock, self._padding = stock, tokenizer.pad_token_id
        added = getattr(tokenizer, "added_tokens_decoder", None) or {}
        special = {number for number, token in added.items() if token.special}
        special |= set(tokenizer.all_special_ids)
        names = dict(zip(special, tokenizer.convert_ids_to_tokens(list(special)), strict=True))
        self._marks = {
            number
            for number, name in names.items()
            if is_part_of_a_mark(name) or ends_reasoning in (number, name)
        }
        self._dropped = special - self._marks
        self.lengths: dict[str, int] = {}  # by reply, as its text does not tell how long it was

    def __call__(self, tokens: Any, skip_special_tokens: bool = True) -> str:
        if not skip_special_tokens:
            return self._stock(tokens, skip_special_tokens=False)
        if self._marks.isdisjoint(tokens):
            text = self._stock(tokens)
        else:
            kept = [token for token in tokens if token not in self._dropped]
            text = self._stock(kept, skip_special_tokens=False)
        self.lengths[text] = self._unpadded_length(tokens)
        return text

    def _unpadded_length(self, tokens: Sequence[int]) -> int:
        written = (n for n in range(len(tokens), 0, -1) if tokens[n - 1] != self._padding)
        return next(written, 0)
