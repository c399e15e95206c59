"""Asking the judge: once for each question, and again where its verdict is unreadable."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from tqdm import tqdm

from medtasks.base.completion import Completion, may_be_a_fault
from medtasks.chat.client import (
    FAILURES_OF_AN_OUTAGE,
    GREETING,
    ChatClient,
    Messages,
    Prompt,
    Service,
)
from medtasks.chat.transport import Http, TimeOut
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
        self._settled: dict[str, Completion] = {}  # with the faults, which are never cached

    def check(self) -> None:
        """Fail unless the judge is up. Later checks are free, if the key may list models."""
        with _as_the_judges_failure():
            has_answered = self._cache.get(self._identity(GREETING)) is not None
            if has_answered and _client(self.endpoint, "models").is_let_in():
                return
            (reply,) = self._client.ask([_prompt(GREETING)], lambda _place, _reply: None)
            if reply.details.is_unanswered:
                raise self._client.failure(f"it rejects even a greeting, {reply.details.error}")
        self._cache.put(self._identity(GREETING), reply)

    def verdicts(
        self, prompts: Sequence[Messages], is_readable: Callable[[str], bool]
    ) -> list[Completion]:
        """The judge's text for each prompt, even if it stays unreadable; empty if it has none."""
        total = len(set(map(str, prompts)))
        with tqdm(total=total, desc="Judging", disable=None, leave=False) as bar:
            self.prepare(prompts, is_readable, bar.update)
        settled, self._settled = self._settled, {}
        texts = {str(prompt): settled[str(prompt)] for prompt in prompts}
        if len(texts) > 1:
            self._require_some_verdict(texts.values())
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
            if not (is_last_try or may_be_a_fault(reply) or is_readable(reply)):
                return  # the client has asked again for the faults already
            if reply.details.finish != "cut" or is_readable(reply):  # the server's cap may rise
                self._cache.put(self._identity(distinct[keys[place]]), reply)
            # An error's text may hold a number, which is no grade.
            self._settled[keys[place]] = reply.with_text("") if may_be_a_fault(reply) else reply
            if reply.details.failed and len(self._settled) >= FAILURES_OF_AN_OUTAGE:
                self._require_some_verdict(self._settled.values())
            on_verdict()

        with _as_the_judges_failure():
            for tries in range(1, _TRIES_FOR_A_READABLE_VERDICT + 1):
                if keys := [key for key in distinct if key not in self._settled]:
                    on_reply = partial(settle, keys, tries == _TRIES_FOR_A_READABLE_VERDICT)
                    self._client.ask([_prompt(distinct[key]) for key in keys], on_reply)

    def _require_some_verdict(self, texts: Collection[Completion]) -> None:
        if all(text.details.is_unanswered for text in texts):
            first = next(iter(texts)).details
            cause = f"it {'fails' if first.failed else 'rejects'} every prompt, {first.error}"
            raise JudgeDownError(str(self._client.failure(cause)))

    def _identity(self, prompt: Messages) -> object:
        return self.endpoint.url, self.endpoint.model, _SETTINGS, prompt


def _client(endpoint: Endpoint, path: str) -> ChatClient:
    key = endpoint.key.get_secret_value()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    service = Service(
        title=f"The judge {endpoint.model} at {endpoint.url}",
        remedy="Check the server and the MEDTASKS_JUDGE_ variables.",
        model=endpoint.model,
        transport=Http(f"{endpoint.url}/{path}", headers, TimeOut(endpoint.timeout)),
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
