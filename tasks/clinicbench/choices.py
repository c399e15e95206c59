"""ClinicBench's lettered options."""

from medtasks.benchmark import Hooks
from medtasks.choices import Choosing

from .answers.single import Letter


def choosing_for(hooks: Hooks) -> Choosing | None:
    return Choosing(hooks) if isinstance(hooks, Letter) else None
