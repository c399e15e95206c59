"""A task's items as the rows of a table."""

from collections.abc import Iterator

from medtasks.base.completion import details_of
from medtasks.replies.reasoning import reasoning_of, without_reasoning
from medtasks.runs.item_views import ItemView, item_views
from medtasks.runs.results import Result

_BETWEEN_RESPONSES = "\n\n"


def item_rows(result: Result, model: str, *, with_text: bool) -> Iterator[dict[str, object]]:
    """A facet of a confidential case is its user's text too."""
    (task,) = result.parts
    marks = "; ".join(result.cautions)
    by_repeat = [item_views(task, repeat=number) for number in range(task.spec.repeats)]
    for repeats in zip(*by_repeat, strict=True):
        for view in repeats:
            yield {
                "model": model,
                "task": result.name,
                "setting": result.setting,
                "id": view.answer.item["id"],
                "repeat": view.answer.repeat,
                **(_text(view) if with_text else {}),
                "right": view.answer.is_right,
                "marks": marks,
                **view.values,
            }


def _text(view: ItemView) -> dict[str, str | None]:
    answer, spec = view.answer, view.task.spec
    responses = [part.response for part in answer.parts if isinstance(part.response, str)]
    thoughts = [t for each in responses for t in (details_of(each).reasoning, reasoning_of(each))]
    said = _BETWEEN_RESPONSES.join(map(without_reasoning, responses))
    return {
        **{name: "; ".join(labels) for name, labels in spec.hooks.facets(answer.item).items()},
        "prompt": view.prompt_text,
        "response": said if responses else view.reply,
        "reasoning": _BETWEEN_RESPONSES.join(filter(None, thoughts)) or None,
        "reading": view.reading,
        "gold": answer.gold,
        **({"verdict": answer.verdict} if spec.is_judged else {}),
    }
