"""Asking any of the harness's back ends about plain texts, outside a task."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.api.registry import get_model

from medtasks.base.redaction import DiscreetArguments
from medtasks.base.settings import Settings
from medtasks.harness import preflight
from medtasks.harness.arguments import parsed_model_arguments
from medtasks.harness.bridge.api_failures import discreet_failures
from medtasks.harness.bridge.backends import backend_for
from medtasks.harness.bridge.backends.api import ApiBackend
from medtasks.harness.bridge.patching import require_supported_harness
from medtasks.harness.bridge.rejections import require_some_reply
from medtasks.log import logger


class Probe:
    def __init__(self, lm: Any, *, chat: bool = False) -> None:
        self.backend = backend_for(lm)
        self._chat = chat or self.backend.needs_chat
        self.gives_likelihoods = self.backend.gives_likelihoods

    def likelihoods(self, texts: Sequence[str]) -> list[float]:
        """Of each whole text, however long."""
        requests = _requests("loglikelihood_rolling", [(text,) for text in texts])
        return list(map(float, self.backend.lm.loglikelihood_rolling(requests)))

    def continuations(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The log-likelihood of each second text after the first."""
        answers = self.backend.loglikelihood(_requests("loglikelihood", pairs), {})
        return [float(value) for value, _is_greedy in answers]

    def replies(self, prompts: Sequence[str], most_tokens: int) -> list[str]:
        settings = {"until": [], "max_gen_toks": most_tokens, "do_sample": False, "temperature": 0}
        arguments = [(self._prompt(prompt), dict(settings)) for prompt in prompts]
        replies = self.backend.replies(_requests("generate_until", arguments), {})
        require_some_reply(replies, "this test")
        if lost := sum(reply.details.is_unanswered for reply in replies):
            logger.warning(
                f"The service rejected or failed {lost:,} of {len(replies):,} prompts, which count "
                "as empty responses."
            )
        return list(map(str, replies))

    def _prompt(self, text: str) -> Any:
        if self._chat:
            return self.backend.chat_prompt([{"role": "user", "content": text}], [])
        return self.backend.text_prompt(text)


@contextmanager
def probe(name: str, arguments: str, *, chat: bool, **options: Any) -> Iterator[Probe]:
    """From the harness's --model and --model_args; `options` are its batch size and device."""
    require_supported_harness()
    parsed = DiscreetArguments(parsed_model_arguments(arguments))
    kind = preflight.backend_without_weights(name, parsed)
    kind.check()
    with discreet_failures(parsed) if isinstance(kind, ApiBackend) else nullcontext():
        opened = Probe(get_model(name).create_from_arg_obj(parsed, options), chat=chat)
        opened.backend.settings = Settings.from_metadata(parsed)
        yield opened


def _requests(kind: str, arguments: Sequence[tuple[Any, ...]]) -> list[Instance]:
    return [
        Instance(kind, {}, each, 0, ("contamination", number, 1))
        for number, each in enumerate(arguments)
    ]
