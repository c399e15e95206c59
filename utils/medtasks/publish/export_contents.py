"""Whose scores an export's folders hold, as the authors' files have no place to say so."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from medtasks.data.text import read_bytes
from medtasks.errors import MedtasksError
from medtasks.runs.model_runs import ModelRuns
from medtasks.runs.results import Result
from medtasks.runs.setting import Setting

# Without `.json`, or a leaderboard that reads the folder would take it for results.
CONTENTS = ".contents"


class Exported(BaseModel):
    folder: str
    model: str  # a digest
    task: str
    setting: dict[str, dict[str, str]]  # by aspect
    is_whole: bool
    description: str

    @classmethod
    def of(cls, folder: Path, model: ModelRuns, result: Result) -> "Exported":
        made_in = result.made_in
        return cls(
            folder=folder.as_posix(),
            model=result.run.model(),
            task=result.name,
            setting=made_in.as_saved(),
            is_whole=result.is_whole,
            description=f"{result.name} of {model.label} ({', '.join(made_in.description)})",
        )

    def displaces(self, old: "Exported") -> bool:
        return self.folder == old.folder and (self.model != old.model or self.task == old.task)

    def renews(self, old: "Exported") -> bool:
        if (self.model, self.task) != (old.model, old.task):
            return False
        differences = Setting.from_saved(self.setting).differences(Setting.from_saved(old.setting))
        return not old.is_whole or (self.is_whole and not differences)


_Contents = TypeAdapter(list[Exported])


def contents_with(new: Sequence[Exported], folder: Path) -> bytes:
    """It refuses to put a score in the place of one that was made another way."""
    kept = []
    for old in _contents_of(folder):
        if not any(each.displaces(old) for each in new):
            kept.append(old)
        elif not any(each.renews(old) for each in new):
            raise MedtasksError(
                f"{folder / old.folder} holds {old.description}, and this is another model, "
                f"another setting or a partial run. Give -o another folder, or remove those "
                "files first. For one leaderboard of several runs, pass --only leaderboard."
            )
    return _Contents.dump_json([*kept, *new])


def _contents_of(folder: Path) -> list[Exported]:
    if not (path := folder / CONTENTS).exists():
        return []
    try:
        listed = _Contents.validate_json(read_bytes(path))
    except ValidationError:
        raise MedtasksError(f"{path} is damaged. Remove it, or give -o another folder.") from None
    return [each for each in listed if any((folder / each.folder).glob("*"))]
