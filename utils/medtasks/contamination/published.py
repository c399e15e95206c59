"""A task's items as a training corpus might hold them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from medtasks.benchmark import IMAGE_PLACE
from medtasks.choices import fixed_positions, listing
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.replies.free_text import comparable
from medtasks.task_spec import TaskSpec

_HAS_A_NATURAL_PLACE = re.compile(r"\d|^\s*(?:both|neither)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Published:
    text: str
    stem: str = ""
    options: Sequence[str] = ()
    # Wrong options that could as well have stood in each other's places.
    interchangeable: Sequence[int] = ()


def published_items(spec: TaskSpec, items: Sequence[Item], wording: Wording) -> list[Published]:
    """In the file's order, with a pair's question once."""
    firsts = list({spec.hooks.unit(item): item for item in reversed(items)}.values())[::-1]
    hooks = spec.hooks
    if not any(map(hooks.options, items)):
        asked = [spec.render(item, spec.hooks.prompt(item, wording)) for item in firsts]
        return [
            Published(f"{text.replace(IMAGE_PLACE, '').strip()} {item['target']}")
            for text, item in zip(asked, firsts, strict=True)
        ]
    uses = Counter(comparable(option) for item in firsts for option in hooks.options(item))
    return [
        _with_options(hooks.stem(item), hooks.options(item), hooks.key(item), uses)
        for item in firsts
    ]


def _with_options(
    stem: str, options: Sequence[str], key: int | None, uses: Counter[str]
) -> Published:
    """The right option keeps its place, as authors favour some places for it.

    So does an option that other items use too: its habitual place can be learnt from them.
    """
    options = [option.strip() for option in options]
    fixed = fixed_positions(options) | {key}
    free = [
        position
        for position, option in enumerate(options)
        if position not in fixed
        and uses[comparable(option)] == 1
        and not _HAS_A_NATURAL_PLACE.search(option)
        and option.casefold() not in stem.casefold()
    ]
    answer = "" if key is None else f"\nAnswer: {ascii_uppercase[key]}"
    return Published(f"{stem}\n{listing(options)}{answer}", stem, options, free if free[1:] else ())
