"""How far a reply's words overlap with the key's."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import filterfalse, repeat
from operator import contains
from typing import Any

from rouge_score.tokenize import tokenize

from medtasks.base.unicode import nfkc

# Kana and ideographs, between which no spaces stand.
_UNSPACED = "々〆〇ぁ-ゖァ-ヺー\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_LETTER_OR_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


def token_f1(reply: str, key: str) -> float:
    """F1 over the bags of words, without case or punctuation."""
    reply_words, key_words = _bag_of_words(reply), _bag_of_words(key)
    shared = (reply_words & key_words).total()
    return 2 * shared / (reply_words.total() + key_words.total()) if shared else 0.0


def _bag_of_words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", nfkc(text).casefold()))


def rouge_l(reply: str, key: str) -> tuple[float, float]:
    """The F-measure and recall of rouge-score's `rougeL`, unstemmed.

    Its own scorer fills a cell for each pair of words, too many for a looping reply or a baseline.
    """
    reply_words, key_words = _rouge_words(reply, key)
    common = common_length(reply_words, key_words)
    if not common:
        return 0.0, 0.0
    precision, recall = common / len(reply_words), common / len(key_words)
    return 2 * precision * recall / (precision + recall), recall


def _rouge_words(reply: str, key: str) -> tuple[list[str], list[str]]:
    """rouge-score sees only `a-z0-9`. The key decides, so that all replies are split alike."""
    if not _UNSPACED_LETTER.search(nfkc(key)):
        return tokenize(reply, None), tokenize(key, None)
    return _LETTER_OR_WORD.findall(nfkc(reply).lower()), _LETTER_OR_WORD.findall(nfkc(key).lower())


def common_length(reply: Iterable[Hashable], key: Sequence[Hashable]) -> int:
    """The length of a longest common subsequence, by Crochemore's bit-parallel method.

    One number stands for a column of the usual table: a bit is 0 where the length grows by one.
    """
    places = _places(key)
    column = everywhere = (1 << len(key)) - 1
    for word_places in filter(None, map(places.get, reply)):
        matches = column & word_places
        column = ((column + matches) | (column - matches)) & everywhere
    return len(key) - column.bit_count()


def _places(key: Iterable[Hashable]) -> dict[Hashable, int]:
    """Where each word stands, as the bits of a number."""
    places: dict[Hashable, int] = {}
    bit = 1
    for word in key:
        places[word] = places[word] | bit if word in places else bit
        bit += bit
    return places


def distinct_word_rouge_l(reply: str, key: str) -> float:
    """ROUGE-L F as the PyPI package `rouge` 1.0.1 computes it: over sets of words.

    The package itself raises on an empty reply, and overflows the stack on a long sentence.
    """
    reply_sentences, key_sentences = _sentences(reply), _sentences(key)
    reply_words, key_words = set().union(*reply_sentences), set().union(*key_sentences)
    unmatched = reply_words & key_words
    shared = len(unmatched)
    for key_sentence in filterfalse(unmatched.isdisjoint, key_sentences):
        distinct = set(key_sentence)
        wanted = unmatched & distinct
        for sentence in filterfalse(wanted.isdisjoint, reply_sentences):
            found = [*filter(distinct.__contains__, sentence)]
            # Mostly they stand in the key's order already, and are the subsequence.
            rest: Any = iter(key_sentence)  # each search goes on where the last one ended
            if len(found) > 1 and not all(map(contains, repeat(rest), found)):
                found = _common_words(found, key_sentence)
            unmatched.difference_update(found)
            wanted &= unmatched
            if not wanted:
                break
    matched = shared - len(unmatched)
    if not matched:
        return 0.0
    precision, recall = matched / len(reply_words), matched / len(key_words)
    return 2 * precision * recall / (precision + recall + 1e-8)


def _sentences(text: str) -> list[list[str]]:
    # A piece of only whitespace counts as one empty word in that package.
    return [piece.split() or [""] for piece in text.split(".") if piece]


def _common_words(shared: list[str], key: list[str]) -> list[str]:
    """The words of a longest common subsequence, with that package's choice among equals.

    `shared` is a reply's sentence less the words that the key lacks, which change nothing.
    """
    places = _places(key)
    left = column = (1 << len(key)) - 1  # the key's words that the trace has not yet passed
    columns = [column]
    for word in shared:
        matches = column & places[word]
        column = ((column + matches) | (column - matches)) & left
        columns.append(column)
    words = []
    for word in reversed(shared):
        column, matches = columns.pop(), places[word] & left
        is_last = matches > left >> 1
        if is_last or (column & left).bit_count() < (columns[-1] & left).bit_count():
            words.append(word)
            left = (1 << matches.bit_length() - 1) - 1
    return words
