"""One model's answers in the harness's `--use_cache`, apart from every other model's."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from medtasks.harness.bridge.backends import identity
from medtasks.harness.bridge.keeping.store import Answer, as_plain, from_plain
from medtasks.log import warn_once


class ModelCache:
    """The harness's own tasks share the database, under the keys that they have always had."""

    def __init__(self, database: Any, model: Mapping[str, Any]) -> None:
        self._database, self._model = database, model
        self._prefix = f"medtasks2-{identity.key(model)}-"
        self._first_prefix = f"medtasks-{identity.key_in_first_release(model)}-"

    def get(self, key: str) -> Answer | None:
        stored = self._database.get(self._prefix + key)
        if stored is None:
            stored = self._database.get(self._first_prefix + key)
            if stored is None or not self._inherits:
                return None
        return from_plain(stored)

    def put(self, key: str, answer: Answer) -> None:
        self._database[self._prefix + key] = as_plain(answer)

    @cached_property
    def _inherits(self) -> bool:
        """Version 0.1.0 did not note a model's headers. Its answers go to the first that asks."""
        heir = self._database.setdefault(f"{self._first_prefix}heir", self._prefix)
        if heir == self._prefix and self._model["settings"].get("header"):
            warn_once(
                "This cache has responses from medtasks 0.1.0, which did not note their `header` "
                "or LiteLLM's address. They are taken for this model's; if they may be another's, "
                "use a new --use_cache."
            )
        return bool(heir == self._prefix)
