"""ClinicBench's lettered options."""

from medtasks.benchmark import Hooks, Response
from medtasks.choices import Choosing, position_of
from medtasks.data.source import Item

from .answers.single import Letter


class Lettered(Choosing):
    def __init__(self, hooks: Letter) -> None:
        self._hooks = hooks

    def chosen(self, item: Item, response: Response) -> int | None:
        return position_of(self._hooks.answer(item, str(response)))


def choosing_for(hooks: Hooks) -> Choosing | None:
    return Lettered(hooks) if isinstance(hooks, Letter) else None
