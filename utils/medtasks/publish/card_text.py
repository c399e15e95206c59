"""Merging results into a card's text. Only the lines of `model-index` are ever written anew."""

import io
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import yaml
from huggingface_hub import ModelCard
from huggingface_hub.repocard import REGEX_YAML_BLOCK
from ruamel.yaml import YAML
from ruamel.yaml.constructor import RoundTripConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.representer import RoundTripRepresenter
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from medtasks.errors import MedtasksError, first_few
from medtasks.log import logger
from medtasks.publish.card_scores import merge_scores

_KEY = "model-index"
_FLOAT_TAG = "tag:yaml.org,2002:float"
_EMPTY_FRONT_MATTER = re.compile(r"\A(\s*---\r?\n)(?=---)")
_BY_HAND = "Write the metadata as plain block YAML, with no anchors in `model-index`."


class _Float(float):
    """Written as it was read."""

    spelling: str


class _Constructor(RoundTripConstructor):
    def spelt_float(self, node: Any) -> _Float:
        number = _Float(self.construct_yaml_float(node))
        number.spelling = node.value
        return number


class _Representer(RoundTripRepresenter):
    def spelt_float(self, number: float) -> Any:
        # As the Hub's library reads it: to that, 1e-05 is text and 1.0e-05 a number.
        own = yaml.safe_dump(float(number)).partition("\n")[0]
        return self.represent_scalar(_FLOAT_TAG, getattr(number, "spelling", own))

    def ignore_aliases(self, data: Any) -> bool:
        return getattr(getattr(data, "anchor", None), "value", None) is None


_Constructor.add_constructor(_FLOAT_TAG, _Constructor.spelt_float)
_Representer.add_representer(float, _Representer.spelt_float)
_Representer.add_representer(_Float, _Representer.spelt_float)


def with_results(card: str, name: str, results: Sequence[Mapping[str, Any]]) -> str:
    newline = "\r\n" if "\r\n" in card else "\n"
    framed = _EMPTY_FRONT_MATTER.sub(rf"\1{newline}", card)
    if not REGEX_YAML_BLOCK.match(framed):
        if re.match(r"\s*---\s*\n", card):
            raise MedtasksError(
                "its metadata is not between two lines of `---`, as the Hub needs. "
                "Add the second, or remove the spaces after the first."
            )
        framed = f"---{newline}{newline}---{newline}{card}"
    block = REGEX_YAML_BLOCK.match(framed)
    assert block
    metadata = _loaded(block[2])
    wanted = deepcopy(metadata)
    _merge(wanted, name, results)
    if wanted == metadata:
        return card
    lines = _with_index(re.split(r"\r?\n", block[2]) if block[2] else [], name, results)
    if _loaded("\n".join(lines), fault=_BY_HAND) != wanted:
        raise MedtasksError(f"its metadata would not be kept as it is. {_BY_HAND}")
    merged = framed[: block.start(2)] + newline.join(lines) + framed[block.end(2) :]
    try:
        ModelCard(merged)
    except (ValueError, TypeError, AttributeError) as error:
        logger.warning(f"huggingface_hub rejects an entry that the card already had: {error}")
    return merged


def _loaded(text: str, fault: str = "Mend it.") -> dict[str, Any]:
    try:
        metadata = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 2}" if mark else ""
        raise MedtasksError(f"its metadata is not valid YAML{place}. {fault}") from None
    if not isinstance(metadata, dict):
        raise MedtasksError("its metadata is not a mapping of keys to values. Mend it.")
    return metadata


def _with_index(lines: list[str], name: str, results: Sequence[Mapping[str, Any]]) -> list[str]:
    start, end = _place_of_index(lines)
    dash = next((line for line in lines[start:end] if line.lstrip().startswith("- ")), "")
    offset = len(dash) - len(dash.lstrip())
    editor = YAML()
    editor.Constructor, editor.Representer = _Constructor, _Representer
    editor.preserve_quotes, editor.width = True, 2**16
    editor.indent(mapping=2, sequence=offset + 2, offset=offset)
    output = io.StringIO()
    try:
        index = editor.load("\n".join(lines[start:end]) + "\n") or {}
        _merge(index, _quoted(name), _quoted(list(results)))
        editor.dump(index, output)
    except YAMLError:
        raise MedtasksError(f"its `{_KEY}` cannot be edited. {_BY_HAND}") from None
    return [*lines[:start], *output.getvalue().rstrip("\n").split("\n"), *lines[end:]]


def _quoted(value: Any) -> Any:
    """Text such as `no` is text to the editor, but not to the Hub's library."""
    if isinstance(value, dict):
        return {key: _quoted(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_quoted, value))
    needs_quotes = isinstance(value, str) and yaml.safe_dump(value).startswith("'")
    return SingleQuotedScalarString(value) if needs_quotes else value


def _place_of_index(lines: Sequence[str]) -> tuple[int, int]:
    """Its first line, and the one after its last value. The comments below it stay below it."""
    root = yaml.compose("\n".join(lines), Loader=yaml.SafeLoader)
    entries = getattr(root, "value", ())
    starts = {key.start_mark.line: key.value for key, _ in entries}
    if _KEY not in starts.values():
        # A line after a closing block of text would add a line feed to that text.
        ends_in_text = entries and getattr(entries[-1][1], "style", None) in ("|", ">")
        return (0, 0) if ends_in_text else (len(lines), len(lines))
    start = next(line for line, key in starts.items() if key == _KEY)
    end = min((line for line in starts if line > start), default=len(lines))
    while end > start and re.fullmatch(r"#.*|\s*", lines[end - 1]):
        end -= 1
    return start, end


def _merge(metadata: dict[str, Any], name: str, results: Sequence[Mapping[str, Any]]) -> None:
    on_card = _entries(_model(_entries(metadata, _KEY), name), "results")
    for result in deepcopy(results):
        same = [each for each in on_card if _data_set(each) == _data_set(result)]
        if not same:
            same = [{**result, "metrics": []}]
            on_card.extend(same)
        merge_scores([_entries(each, "metrics") for each in same], result["metrics"])
        for emptied in (each for each in same if not each["metrics"]):
            on_card.remove(emptied)


def _model(index: list[dict[str, Any]], name: str) -> dict[str, Any]:
    """A card's only model keeps the name that the card gives it."""
    if not index:
        index.append({"name": name, "results": []})
    names = [str(model.get("name")) for model in index]
    for spelling in (name, name.rpartition("/")[2]):
        if spelling in names:
            return index[names.index(spelling)]
    if len(index) > 1:
        raise MedtasksError(f"it lists several models ({first_few(names)}). Pick one with --name.")
    return index[0]


def _entries(owner: dict[str, Any], key: str) -> list[dict[str, Any]]:
    if owner.get(key) is None:
        owner[key] = []
    entries = owner[key]
    if not (isinstance(entries, list) and all(isinstance(each, dict) for each in entries)):
        raise MedtasksError(f"`{key}` in its metadata is not a list of entries. Mend it.")
    return entries


def _data_set(result: Mapping[str, Any]) -> list[object]:
    """What the Hub's library groups results by."""
    task, dataset = (
        part if isinstance(part := result.get(key), dict) else {} for key in ("task", "dataset")
    )
    return [task.get("type"), *map(dataset.get, ("type", "config", "split", "revision"))]
