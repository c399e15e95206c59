"""From one image's choice, however it was made, to its part in the pair's metrics."""

from typing import Any

from medtasks.data.source import Item

LETTERS = ("A", "B")
CHANCE = {"set_acc": 0.25, "acc": 0.5, "confusion": 0.5, "invalid_rate": 0.0, "precision": 0.5}
_AUTHORS_FORMS = ("{}", "{}:", "{}.", ".{}", ".{}:", '{}")', '("{}":', '("{}")', '("{}").')


def choice_scores(item: Item, choice: str | None, suffix: str = "") -> dict[str, Any]:
    right = float(choice == item["target"])
    scores = {
        "set_acc": right,
        "acc": right,
        "confusion": choice,
        "invalid_rate": float(not choice),
    }
    return {name + suffix: value for name, value in scores.items()}


def authors_choice(reply: str) -> str | None:
    """The one letter that stands between spaces or line feeds in one of nine exact forms."""
    pieces = set(reply.replace("\n", " ").split(" "))
    found = [x for x in LETTERS if any(form.format(x) in pieces for form in _AUTHORS_FORMS)]
    return found[0] if len(found) == 1 else None
