"""The judge's verdicts on disk, one file each, so that processes can share them."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from medtasks.base.completion import Completion, Details, may_be_a_fault
from medtasks.base.saving import save
from medtasks.log import warn_once

# Version 0.1.0 kept a list of parts as Python prints it.
_MISREAD_BY_FIRST_RELEASE = "[{'"


class VerdictCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, request: object) -> Completion | None:
        with suppress(OSError, ValueError, KeyError, TypeError):  # damaged: ask again
            stored = json.loads(self._path(request).read_bytes())
            details = Details(changed_fields=stored.get("changed", {}))
            verdict = Completion(str(stored["verdict"]), details)
            is_misread = "format" not in stored and verdict.startswith(_MISREAD_BY_FIRST_RELEASE)
            if not (is_misread or may_be_a_fault(verdict)):
                return verdict
        return None

    def put(self, request: object, verdict: Completion) -> None:
        if not verdict.strip() or may_be_a_fault(verdict):
            return
        stored = {"format": 2, "verdict": verdict, "changed": verdict.details.changed_fields}
        try:
            save(self._path(request), json.dumps(stored).encode(), private=True)
        except OSError as error:
            warn_once(
                f"Verdicts are not cached, as {self._folder} cannot be written "
                f"({error.strerror}). Set MEDTASKS_JUDGE_CACHE to a folder that can."
            )

    def _path(self, request: object) -> Path:
        digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return self._folder / digest[:2] / f"{digest}.json"
