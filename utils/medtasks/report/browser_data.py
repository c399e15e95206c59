"""The items, as the JSON that the page's browser reads."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from medtasks.data.source import Item
from medtasks.report.marking import marked_entities
from medtasks.report.series import Series, short_names
from medtasks.runs.item_views import ItemView, item_views
from medtasks.runs.task_run import TaskRun

# The bits of a response's state, as items.js has them.
_RIGHT, _WRONG, _INVALID, _REFUSED, _DISAGREE = 1, 2, 4, 8, 16
_RATES = ("invalid_rate", "refusal_rate", "judge_disagreement")


@dataclass
class _Entry:
    """An item, and what runs have said to it. A prompt or response that repeats is read once."""

    content: Item
    document: dict[str, Any]
    prompts: list[tuple[object, int]] = field(default_factory=list)
    readings: dict[tuple[object, ...], list[Any]] = field(default_factory=dict)


class BrowserData:
    """Texts and prompts stand once, in a list of their own, and elsewhere by their number."""

    def __init__(self, series: Sequence[Series], image_size: int, *, credentialed: bool) -> None:
        self.image_size = image_size
        self.left_out: dict[str, None] = {}  # tasks whose text is credentialed
        self.runs = {name: n for n, name in enumerate(dict.fromkeys(s.name for s in series))}
        labels = list(dict.fromkeys(each.label for each in series))
        short = dict(zip(labels, short_names(labels), strict=True))
        self._short_names = {s.name: short[s.label] + s.name.removeprefix(s.label) for s in series}
        self._texts: dict[str, int] = {}
        self._prompts: dict[tuple[tuple[str, int], ...], int] = {}
        by_task: dict[str, list[tuple[int, TaskRun]]] = defaultdict(list)
        for each in series:
            for task in each.section.tasks:
                if task.is_credentialed and not credentialed:
                    self.left_out[task.spec.name] = None
                elif task.has_samples:
                    by_task[task.spec.name].append((self.runs[each.name], task))
        self.has_two_graders = any(
            "judge_disagreement" in task.spec.metrics for own in by_task.values() for _, task in own
        )
        self._tasks = [self._task(by_task[name]) for name in sorted(by_task)]

    def as_json(self) -> str:
        """With no `<`, so that no text can end the element that holds it."""
        document = {
            "runs": list(self.runs),
            "shortNames": list(self._short_names.values()),
            "tasks": self._tasks,
            "prompts": list(self._prompts),
            "texts": list(self._texts),
        }
        text = json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return text.replace("<", "\\u003c")

    def _text(self, text: str | None) -> int | None:
        return None if text is None else self._texts.setdefault(text, len(self._texts))

    def _task(self, runs: Sequence[tuple[int, TaskRun]]) -> dict[str, Any]:
        spec = runs[0][1].spec
        metric = next(iter(spec.metrics))
        # Item by item, so that the readers' caches still hold its question for the next run.
        by_id: dict[str, list[tuple[int, ItemView]]] = defaultdict(list)
        for run, task in runs:
            for view in item_views(task, (metric, *_RATES)):
                by_id[view.answer.item["id"]].append((run, view))
        cards: dict[str, list[dict[str, Any]]] = defaultdict(list)  # an item, or a pair
        for views in by_id.values():
            entries: list[_Entry] = []
            for run, view in views:
                # Runs on other data may give one id to different items.
                content = view.answer.item
                entry = next((each for each in entries if each.content == content), None)
                if entry is None:
                    entries.append(entry := _Entry(content, self._item(view)))
                    cards[spec.hooks.unit(content)].append(entry.document)
                answer = [run, self._prompt(entry, view), *self._response(entry, view, metric)]
                entry.document["answers"].append(answer)
        return {
            "name": spec.name,
            "benchmark": spec.about.title,
            "metric": metric,
            "scale": spec.scale(metric),
            "likelihoods": spec.uses_likelihoods,
            "cards": list(cards.values()),
        }

    def _item(self, view: ItemView) -> dict[str, Any]:
        item = view.answer.item
        document: dict[str, Any] = {
            "id": str(item["id"]),
            "gold": self._text(view.answer.gold),
            "answers": [],
        }
        if facets := view.task.spec.hooks.facets(item):
            document["facets"] = {name: list(map(self._text, its)) for name, its in facets.items()}
        return document

    def _prompt(self, entry: _Entry, view: ItemView) -> int:
        logged = view.request.get("arg_0")
        for known, number in entry.prompts:
            if known == logged:
                return number
        turns = tuple((r, self._texts.setdefault(t, len(self._texts))) for r, t in view.prompt)
        number = self._prompts.setdefault(turns, len(self._prompts))
        entry.prompts.append((logged, number))
        if "images" not in entry.document and (checksums := view.image_checksums):
            entry.document["images"] = list(checksums.values())
        return number

    def _response(self, entry: _Entry, view: ItemView, metric: str) -> list[Any]:
        """State, score, response, reading, and whatever else it has."""
        response = view.answer.response
        right, score = view.answer.is_right, view.values[metric]
        state = (
            (0 if right is None else _RIGHT if right else _WRONG)
            | _INVALID * bool(view.values.get("invalid_rate"))
            | _REFUSED * bool(view.values.get("refusal_rate"))
            | _DISAGREE * bool(view.values.get("judge_disagreement"))
        )
        said = response if isinstance(response, str) else tuple(response)
        alike = said, state, score, view.answer.verdict
        if alike not in entry.readings:
            brief = None if score is None else round(score, None if score.is_integer() else 4)
            entry.readings[alike] = [state, brief, *self._read(view)]
        return entry.readings[alike]

    def _read(self, view: ItemView) -> list[Any]:
        more: dict[str, Any] = {}
        if verdict := view.answer.verdict:
            more["verdict"] = self._text(verdict)
        if grades := view.grades:
            more["grades"] = grades._asdict()
        if parts := view.parts:
            more["parts"] = [
                (self._text(label), self._text(reply), self._text(reading), right)
                for label, reply, reading, right in parts
            ]
        if entities := view.answer.entities:
            spans, names = marked_entities(entities)
            more["entities"] = {"text": self._text(entities.text), "spans": spans, "names": names}
            if entities.extra_title:
                more["entities"]["titles"] = {"extra": entities.extra_title}
            reading: str | None = "; ".join(name for name, mark in names if mark != "miss")
        else:
            reading = view.reading
            if view.answer.is_right is None and reading == view.reply.strip():
                reading = None  # free text, which would only be shown twice
        reply = None if parts else view.reply
        return [self._text(reply), self._text(reading), *([more] if more else [])]
