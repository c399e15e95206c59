"""Medical benchmarks for lm-evaluation-harness.

The names in `__all__` are the whole public Python surface; the submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from medtasks.errors import MedtasksError
from medtasks.paths import sample_path, tasks_path

__version__ = "0.3.0"
__all__ = [
    "MedtasksError",
    "Run",
    "__version__",
    "compare",
    "evaluate",
    "load",
    "sample_path",
    "tasks_path",
]

# These need pandas and the harness, which take seconds to import.
_LATER = {"Run": "run", "load": "run", "evaluate": "evaluating", "compare": "comparing"}

if TYPE_CHECKING:
    from medtasks.api.comparing import compare
    from medtasks.api.evaluating import evaluate
    from medtasks.api.run import Run, load
else:

    def __getattr__(name: str) -> object:
        if name not in _LATER:
            raise AttributeError(f"module 'medtasks' has no attribute {name!r}")
        return getattr(import_module(f"medtasks.api.{_LATER[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
