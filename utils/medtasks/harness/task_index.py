"""Finding benchmarks and reading their YAML, as the harness does but without importing it.

tests/harness/test_catalogue.py holds this reader to the harness's own.
"""

import os
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from medtasks.errors import MedtasksError
from medtasks.paths import tasks_path

INCLUDE_PATH = "MEDTASKS_INCLUDE_PATH"

Config = Mapping[str, Any]


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    folder: Path


_Loader.add_constructor("!function", lambda loader, node: str(loader.folder / node.value))


def users_folders() -> list[Path]:
    """Those whose code the user lets every command import."""
    named = filter(None, os.environ.get(INCLUDE_PATH, "").split(os.pathsep))
    folders = [Path(each).expanduser().resolve() for each in named]
    for folder in folders:
        if not folder.is_dir():
            raise MedtasksError(f"{INCLUDE_PATH} names {folder}, which is no folder. Mend it.")
    return folders


def is_benchmark(folder: Path) -> bool:
    return (folder / "hooks.py").is_file()


def benchmarks_in(folder: Path) -> list[Path]:
    return [folder] if is_benchmark(folder) else sorted(filter(is_benchmark, folder.iterdir()))


def is_in_pack(benchmark: Path) -> bool:
    return benchmark.parent == tasks_path()


def configs_in(benchmark: Path) -> Mapping[Path, Config]:
    """Its tasks and groups, each with what it includes. They are shared: do not change them."""
    return _read_once(benchmark) if is_in_pack(benchmark) else _read_all(benchmark)


def _read_all(benchmark: Path) -> dict[Path, Config]:
    @cache
    def read(path: Path) -> Config:
        return _with_includes(path, read)

    paths = sorted(benchmark.glob("**/*.yaml"), key=str)
    try:
        return {path: read(path) for path in paths if ".ipynb_checkpoints" not in path.parts}
    except RecursionError:
        raise MedtasksError(f"A YAML file in {benchmark} includes itself. Mend it.") from None


_read_once = cache(_read_all)


def _with_includes(path: Path, read: Callable[[Path], Config]) -> Config:
    try:
        with path.open("rb") as file:
            loader = _Loader(file)
            loader.folder = path.parent
            own = loader.get_single_data()
    except (OSError, yaml.YAMLError) as error:
        raise MedtasksError(f"{path} cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(own, dict):
        raise MedtasksError(f"{path} holds no task or group. Mend it, or move it elsewhere.")
    included = own.pop("include", [])
    config: dict[str, Any] = {}
    for name in included if isinstance(included, list) else [included]:
        config |= read(Path(os.path.normpath(path.parent / name)))
    return config | own
