"""Asking the judge: once for each question, and again where its verdict is unreadable."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from tqdm import tqdm

from medtasks.base.completion import Completion
from medtasks.chat.client import GREETING, ChatClient, Messages, Prompt, Service
from medtasks.chat.transport import Http
from medtasks.errors import JudgeDownError, ServiceError
from medtasks.judge.cache import VerdictCache
from medtasks.judge.endpoint import Endpoint

_SETTINGS = {"temperature": 0}
_TRIES_FOR_A_READABLE_VERDICT = 3


class Judge:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._cache = VerdictCache(endpoint.cache)
        self._client = _client(endpoint, "chat/completions")
        self._settled: dict[str, Completion] = {}  # with the rejections, which are never cached

    def check(self) -> None:
        """Fail unless the judge is up. Only its first check ever costs a completion."""
        with _as_the_judges_failure():
            if self._cache.get(self._identity(GREETING)) is not None:
                _client(self.endpoint, "models").check_entry()
                return
            (reply,) = self._client.ask([_prompt(GREETING)], lambda _place, _reply: None)
            if reply.details.rejected:
                raise self._client.failure(f"it rejects even a greeting, {reply.details.error}")
        self._cache.put(self._identity(GREETING), reply)

    def verdicts(
        self, prompts: Sequence[Messages], is_readable: Callable[[str], bool]
    ) -> list[Completion]:
        """The judge's text for each prompt, even if it stays unreadable; empty if rejected."""
        with tqdm(total=len(set(map(str, prompts))), desc="Judging", disable=None) as bar:
            self.prepare(prompts, is_readable, bar.update)
        settled, self._settled = self._settled, {}
        texts = {str(prompt): settled[str(prompt)] for prompt in prompts}
        if len(texts) > 1 and all(text.details.rejected for text in texts.values()):
            cause = next(iter(texts.values())).details.error
            raise JudgeDownError(str(self._client.failure(f"it rejects every prompt, {cause}")))
        return [texts[str(prompt)] for prompt in prompts]

    def prepare(
        self,
        prompts: Sequence[Messages],
        is_readable: Callable[[str], bool],
        on_verdict: Callable[[], object],
    ) -> None:
        """Ask now for what the next call of `verdicts` will need."""
        distinct = {str(prompt): prompt for prompt in prompts}
        for key, prompt in distinct.items():
            text = self._settled.get(key)
            if text is not None or (text := self._cache.get(self._identity(prompt))) is not None:
                self._settled[key] = text
                on_verdict()

        def settle(keys: list[str], is_last_try: bool, place: int, reply: Completion) -> None:
            if not reply.details.rejected:
                if not (is_last_try or is_readable(reply)):
                    return
                self._cache.put(self._identity(distinct[keys[place]]), reply)
            self._settled[keys[place]] = reply
            on_verdict()

        with _as_the_judges_failure():
            for tries in range(1, _TRIES_FOR_A_READABLE_VERDICT + 1):
                if keys := [key for key in distinct if key not in self._settled]:
                    on_reply = partial(settle, keys, tries == _TRIES_FOR_A_READABLE_VERDICT)
                    self._client.ask([_prompt(distinct[key]) for key in keys], on_reply)

    def _identity(self, prompt: Messages) -> object:
        return self.endpoint.url, self.endpoint.model, _SETTINGS, prompt


def _client(endpoint: Endpoint, path: str) -> ChatClient:
    key = endpoint.key.get_secret_value()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    service = Service(
        title=f"The judge {endpoint.model} at {endpoint.url}",
        remedy="Check the server and the MEDTASKS_JUDGE_ variables.",
        model=endpoint.model,
        transport=Http(f"{endpoint.url}/{path}", headers, endpoint.timeout),
        concurrency=endpoint.concurrency,
        tries=endpoint.retries + 1,
    )
    return ChatClient(service)


def _prompt(messages: Messages) -> Prompt:
    return Prompt(lambda: messages, _SETTINGS)


@contextmanager
def _as_the_judges_failure() -> Iterator[None]:
    try:
        yield
    except ServiceError as error:
        raise JudgeDownError(str(error)) from None
