"""The items, as the JSON that the page's browser reads."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from medtasks.replies.free_text import comparable
from medtasks.report.marking import marked_entities
from medtasks.report.series import Series
from medtasks.report.thumbnails import Thumbnails
from medtasks.runs.item_views import ItemView, item_views
from medtasks.runs.model_runs import TaskRun


class BrowserData:
    """Long texts stand once, in `texts`, and elsewhere by their number."""

    def __init__(self, thumbnails: Thumbnails, *, credentialed: bool) -> None:
        self._thumbnails = thumbnails
        self._credentialed = credentialed
        self._texts: dict[str, int] = {}
        self.left_out: list[str] = []  # tasks whose text is credentialed

    def document(self, series: Sequence[Series]) -> dict[str, Any]:
        by_task: dict[str, list[tuple[str, TaskRun]]] = defaultdict(list)
        for each in series:
            for task in each.tasks:
                if task.spec.hooks.source().credentialed and not self._credentialed:
                    self.left_out += [] if task.spec.name in self.left_out else [task.spec.name]
                elif task.has_samples:
                    by_task[task.spec.name].append((each.name, task))
        cards = [card for runs in by_task.values() for card in self._cards(runs)]
        return {"tasks": list(by_task), "cards": cards, "texts": list(self._texts)}

    def _text(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))

    def _cards(self, runs: Sequence[tuple[str, TaskRun]]) -> list[dict[str, Any]]:
        """A card for each item, or for each pair."""
        spec = runs[0][1].spec
        by_item: dict[tuple[str, str], list[tuple[str, TaskRun, ItemView]]] = defaultdict(list)
        for name, task in runs:
            for view in item_views(task):
                self._thumbnails.want(task, view.image_checksums)
                # Runs on other data may give one id to different items.
                content = repr(sorted((view.answer.item | {"verdict": None}).items()))
                by_item[view.answer.item["id"], content].append((name, task, view))
        cards: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for answered in by_item.values():
            cards[spec.hooks.unit(answered[0][2].answer.item)].append(self._item(answered))
        return [{"task": spec.name, "items": items} for items in cards.values()]

    def _item(self, answered: Sequence[tuple[str, TaskRun, ItemView]]) -> dict[str, Any]:
        views = [view for _, _, view in answered]
        rights = {view.is_right for view in views}
        readings = {comparable(view.reading or "") for view in views}
        return {
            "id": views[0].answer.item["id"],
            "key": self._text(views[0].key),
            "images": list(views[0].image_checksums.values()),
            "disagree": len(rights) > 1 or (len(readings) > 1 and rights != {True}),
            "answers": [self._answer(*each) for each in answered],
        }

    def _answer(self, run: str, task: TaskRun, view: ItemView) -> dict[str, Any]:
        metric = next(iter(view.values))
        answer = {
            "run": run,
            "prompt": [(role, self._text(said)) for role, said in view.prompt],
            "reply": self._text(view.reply),
            "reading": None if view.reading is None else self._text(view.reading),
            "right": view.is_right,
            "invalid": bool(view.values.get("invalid_rate")),
            "refused": bool(view.values.get("refusal_rate")),
            "score": (metric, view.values[metric]),
        }
        if task.spec.uses_likelihoods:
            answer["likelihoods"] = True
        if verdict := view.answer.item.get("verdict"):
            answer["verdict"] = self._text(verdict)
        if entities := task.review.entities(view.answer):
            marked = marked_entities(entities)
            answer["entities"] = {"text": self._text(entities.text), **marked._asdict()}
        return answer
