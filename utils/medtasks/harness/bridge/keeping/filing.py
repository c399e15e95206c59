"""Under which key a request's answer is kept, and which kept answers may stand for it."""

from dataclasses import dataclass

from lm_eval.api.instance import Instance
from lm_eval.api.model import hash_args

from medtasks.base.completion import details_of
from medtasks.base.redaction import without_credentials
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.keeping.store import Answer, Store
from medtasks.harness.decoding import DEFAULT_SEED


@dataclass
class Filed:
    """A store as one request sees it. `key` is the harness's hash of that request."""

    store: Store
    request: Instance
    backend: Backend

    def get(self, key: str) -> Answer | None:
        own, seed = self._own(key), self._seed
        if seed and (drawn := self.store.get(own + seed)) is not None:
            return drawn
        # Released versions had an API key among the settings in the hash.
        for each in dict.fromkeys([own, key + self._correction]):
            answer = self.store.get(each)
            if answer is not None and self.backend.is_sound(answer):
                return None if seed and _was_sampled_unasked(answer) else answer
        return None

    def put(self, key: str, answer: Answer) -> None:
        self.store.put(self._own(key) + self._seed * _was_sampled_unasked(answer), answer)

    def _own(self, key: str) -> str:
        prompt, settings, *rest = self.request.args
        if isinstance(settings, dict) and (plain := without_credentials(settings)) != settings:
            key = hash_args(self.request.request_type, (prompt, plain, *rest))
        return key + self._correction

    @property
    def _correction(self) -> str:
        return "-corrected" * self.backend.was_miscomputed(self.request)

    @property
    def _seed(self) -> str:
        """For a greedy request, which has none of its own."""
        settings = self.request.args[1]
        has_none = isinstance(settings, dict) and "seed" not in settings
        return f"-seed{self.backend.seed}" * (has_none and self.backend.seed != DEFAULT_SEED)


def _was_sampled_unasked(answer: Answer) -> bool:
    """By a service that refuses a temperature."""
    return "temperature" in details_of(answer).changed_fields
