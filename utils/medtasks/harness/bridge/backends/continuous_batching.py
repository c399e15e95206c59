"""Greedy generation by transformers' own scheduler, which fills a slot as soon as it is free."""

import gc
import logging
import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any, NamedTuple

import psutil  # type: ignore[import-untyped]
import torch
import transformers

from medtasks.harness.bridge.backends.forward_pass import logits_at
from medtasks.harness.bridge.backends.packed_attention import attention_by_request
from medtasks.harness.bridge.patching import replaced, takes
from medtasks.log import logger

_ROWS, _FEWEST_ROWS = 32, 4
_FEWEST_REQUESTS = 16  # fewer do not repay the checks
_PAGE_TOKENS = 16  # prompts share their start by whole pages
_STEP_TOKENS = 512
_CACHE_BYTES = 2**30  # or half the weights, if that is more
_FIRST_CHECKS = 2  # one could be the first of its row, which no other request can disturb
_TOLERANCE, _HALF_PRECISION_TOLERANCE = 1e-3, 0.5


class Job(NamedTuple):
    place: int
    prompt: list[int]
    cap: int
    stops: Callable[[list[int]], bool]  # asked after each token of the response


class _Response(NamedTuple):
    job: Job
    tokens: list[int]
    logprobs: list[float]


class ContinuousBatching:
    """No architecture is taken on trust.

    The first responses, and the first of each length, must be those of a plain pass.
    """

    def __init__(self, model: Any, batch_size: int) -> None:
        self.works = True
        self._model, self._batch_size = model, batch_size
        self._rows = max(_ROWS, batch_size)
        self._checks = 0
        self._checked: set[object] = set()

    def responses(
        self, jobs: Iterable[Job], lengths: list[int]
    ) -> Generator[tuple[Job, list[int]], None, None]:
        """As they end, and not to every job: the rest are for the plain path.

        `lengths` has each job's prompt and cap together.
        """
        if len(lengths) < _FEWEST_REQUESTS:
            return
        try:
            if not (pages := self._pages(lengths)):
                return
            with self._running(pages) as manager:
                held = []
                for response in self._as_they_end(manager, iter(jobs)):
                    self._check(manager, response)
                    held.append((response.job, response.tokens))
                    if self._checks >= _FIRST_CHECKS:
                        yield from held
                        held = []
        except Exception as error:  # architectures and versions fail in ways of their own
            logger.info(f"Continuous batching is off for this model ({error}).")
            self.works = False

    def _pages(self, lengths: list[int]) -> int:
        """The cache's size: 0 where it would hold fewer requests than a plain batch, or too few."""
        config = self._model.config.get_text_config()
        heads = config.num_attention_heads
        width = getattr(config, "head_dim", None) or config.hidden_size // heads
        width *= getattr(config, "num_key_value_heads", None) or heads
        page = 2 * config.num_hidden_layers * width * self._model.dtype.itemsize * _PAGE_TOKENS
        room = max(_CACHE_BYTES, self._model.get_memory_footprint() // 2)
        affordable = int(min(room, psutil.virtual_memory().available // 2) // page)
        largest = sorted((length // _PAGE_TOKENS + 1 for length in lengths), reverse=True)
        if affordable < sum(largest[: max(_FEWEST_ROWS, self._batch_size)]):
            return 0
        return min(affordable, sum(largest[: self._rows]))

    @contextmanager
    def _running(self, pages: int) -> Iterator[Any]:
        library: Any = transformers
        kind = library.ContinuousBatchingManager
        if not (hasattr(kind, "pause") and takes(kind.stop, "hard_stop")):
            raise ValueError(f"transformers {library.__version__} cannot pause and stop it")
        if self._model.config.get_text_config()._attn_implementation == "eager":
            raise ValueError("its attention is eager")
        ends = self._model.generation_config.eos_token_id
        decoding = library.GenerationConfig(do_sample=False, eos_token_id=ends)
        batching = library.ContinuousBatchingConfig(
            page_size=_PAGE_TOKENS,
            num_blocks=pages,
            max_batch_tokens=max(_STEP_TOKENS, self._rows),
            max_requests_per_batch=self._rows,
            return_logprobs=True,
            auto_switch_to_flash=False,
        )
        with ExitStack() as changes:
            its_log = logging.getLogger("ContinuousBatchingLogger")
            changes.enter_context(replaced(its_log, "disabled", True))  # we report its errors
            changes.enter_context(torch.random.fork_rng(devices=[]))  # it seeds torch afresh
            if self._model.device.type == "cpu":
                changes.enter_context(attention_by_request())
            gc.freeze()  # it collects as it stops; spare it the whole heap
            changes.callback(gc.unfreeze)
            manager = self._model.init_continuous_batching(decoding, batching)
            manager.start()
            changes.callback(manager.stop, hard_stop=True)
            yield manager

    def _as_they_end(self, manager: Any, jobs: Iterator[Job]) -> Iterator[_Response]:
        """Jobs are drawn only as slots come free."""
        under_way: dict[str, Job] = {}

        def add(count: int) -> None:
            for job in islice(jobs, count):
                under_way[str(job.place)] = job
                manager.add_request(job.prompt, str(job.place), job.cap, streaming=True)

        add(self._rows)
        for output in manager:
            if output.error is not None:
                raise RuntimeError(output.error)
            job = under_way.get(output.request_id)  # a cancelled one may add a token or two
            if job is None or not (output.is_finished() or job.stops(output.generated_tokens)):
                continue
            manager.cancel_request(output.request_id)
            del under_way[output.request_id]
            add(1)
            yield _Response(job, output.generated_tokens, output.logprobs)
            if not under_way:
                return
        raise RuntimeError(manager.background_thread_status.fatal_error)

    def _check(self, manager: Any, response: _Response) -> None:
        """One plain pass over prompt and response gives the likeliest token at every step."""
        job, tokens, logprobs = response
        if not all(map(math.isfinite, logprobs)):
            raise ValueError("it gave a logit of NaN")
        length = len(job.prompt) + len(tokens) - 1
        window = getattr(self._model.config.get_text_config(), "sliding_window", None)
        kind = length.bit_length(), length > (window or math.inf)
        if self._checks >= _FIRST_CHECKS and kind in self._checked:
            return
        row = torch.tensor([job.prompt + tokens[:-1]], device=self._model.device)
        inputs = {"input_ids": row, "attention_mask": torch.ones_like(row)}
        with manager.pause():
            logits = logits_at(self._model, inputs, list(range(len(job.prompt) - 1, length)))[0]
        plain = logits.float().log_softmax(dim=-1).cpu()
        chosen = plain[range(len(tokens)), tokens]
        gaps = torch.cat([plain.amax(dim=-1) - chosen, chosen - torch.tensor(logprobs)])
        is_half = self._model.dtype != torch.float32
        if not gaps.abs().max() <= (_HALF_PRECISION_TOLERANCE if is_half else _TOLERANCE):
            raise ValueError("a response differs from that of a plain pass")
        self._checks += 1
        self._checked.add(kind)
