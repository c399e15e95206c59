"""Medical benchmarks for lm-evaluation-harness.

The names in `__all__` are the whole public Python surface; the submodules are internal.
"""

from medtasks.errors import MedtasksError
from medtasks.paths import sample_path, tasks_path

__version__ = "0.3.0"
__all__ = ["MedtasksError", "__version__", "sample_path", "tasks_path"]
