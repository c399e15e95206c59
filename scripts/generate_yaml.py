"""Write each benchmark's task and group YAML from its `family.py`, into `generated/`."""

import sys
from collections.abc import Container
from pathlib import Path
from typing import Any

import yaml

from medtasks import tasks_path
from medtasks.task_spec import import_from

_FOLDER = "generated"
_HEADER = "# Generated from family.py by `make yaml`. Do not edit.\n"


def wanted_files(tasks: Path) -> dict[Path, str]:
    files = {}
    for family in sorted(tasks.glob("*/family.py")):
        module, folder = import_from(family.parent, "family"), family.with_name(_FOLDER)
        parts: dict[str, Any] = getattr(module, "includes", dict)()
        for name, part in parts.items():
            text = yaml.safe_dump(part, sort_keys=False, default_flow_style=None, width=200)
            files[folder / name] = _HEADER + text
        for config in module.configs():
            name = f"_{config['group']}" if "group" in config else config["task"]
            text = yaml.safe_dump(_relocated(config, parts), sort_keys=False, allow_unicode=True)
            files[folder / f"{name}.yaml"] = _HEADER + text
    return files


def _relocated(config: dict[str, Any], generated: Container[str]) -> dict[str, Any]:
    """A family names what it includes as seen from the benchmark's folder."""

    def path(name: str) -> str:
        return name if name in generated else f"../{name}"

    if not (given := config.get("include")):
        return config
    return config | {"include": path(given) if isinstance(given, str) else [*map(path, given)]}


def stale_files(tasks: Path) -> list[Path]:
    """Generated files that are missing, differ, or are no longer wanted."""
    present = {path: path.read_text(encoding="utf-8") for path in tasks.rglob("*yaml")}
    wanted = wanted_files(tasks)
    generated = {path for path, text in present.items() if text.startswith(_HEADER)}
    return sorted(p for p in generated | set(wanted) if present.get(p) != wanted.get(p))


def main() -> None:
    wanted = wanted_files(tasks_path())
    for path in stale_files(tasks_path()):
        if path in wanted:
            path.parent.mkdir(exist_ok=True)
            path.write_text(wanted[path], encoding="utf-8")
        else:
            path.unlink()
        print(path, file=sys.stderr)


if __name__ == "__main__":
    main()
