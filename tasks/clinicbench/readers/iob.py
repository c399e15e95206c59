"""The two NER files: a token and its tag on each line, and a blank line after each sentence."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from medtasks.data.source import Item
from medtasks.data.text import read_text
from medtasks.errors import BadDataError
from medtasks.replies.tagged_words import mentions_of

_TAGS = {"o": "O", "b": "B", "b-disease": "B", "i": "I", "i-disease": "I"}


def read_iob(path: Path) -> list[Item]:
    if path.suffix.lower() != ".tsv":
        raise BadDataError([f"{path}: this data set is read only as its upstream TSV. Use that."])
    lines = [line.split() for line in read_text(path).split("\n")]
    if problems := [
        f"{path}, line {number}: must be a token, a tab, and B-Disease, I-Disease or O. Mend it."
        for number, cells in enumerate(lines, 1)
        if cells and (len(cells) != 2 or cells[1].lower() not in _TAGS)
    ]:
        raise BadDataError(problems)
    sentences = [list(group) for has_cells, group in groupby(lines, key=bool) if has_cells]
    return [{"id": str(n), **_fields(cells)} for n, cells in enumerate(sentences)]


def _fields(lines: Sequence[Sequence[str]]) -> Item:
    tagged = [(word, _TAGS[tag.lower()]) for word, tag in lines]
    return {
        "text": " ".join(word for word, _ in tagged),
        "labels": list(dict.fromkeys(mentions_of(tagged))),
        "target": "\n".join(f"{word}\t{tag}" for word, tag in tagged),
    }


def read_iob_as_lists(path: Path) -> list[Item]:
    """With a key in the form `<sentence number> | first, second`."""
    items = read_iob(path)
    for item in items:
        names = [name.replace(" ,", "") for name in item["labels"]]  # a comma would split it
        item["target"] = f"{item['id']} | {', '.join(names) or 'none'}"
    return items
