"""Making a transformers model decode as the request says, and as nothing else does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
import transformers

from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends.base import overflow
from medtasks.harness.bridge.patching import replaced

# In the order in which transformers applies them, each with the value that turns it off.
_FILTERS = {
    "temperature": ("TemperatureLogitsWarper", 1),
    "top_h": ("TopHLogitsWarper", 0),
    "top_k": ("TopKLogitsWarper", -1),  # as vLLM writes it; 0 is off for all
    "top_p": ("TopPLogitsWarper", 1),
    "min_p": ("MinPLogitsWarper", 0),
    "typical_p": ("TypicalLogitsWarper", 1),
    "epsilon_cutoff": ("EpsilonLogitsWarper", 0),
    "eta_cutoff": ("EtaLogitsWarper", 0),
}
# What a checkpoint may supply: its special tokens, and how it is run.
_THE_CHECKPOINTS = frozenset(
    {"bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id"}
    | {"forced_bos_token_id", "use_cache", "cache_implementation", "cache_config"}
    | {"compile_config", "disable_compile", "prefill_chunk_size", "transformers_version"}
)
_IDLE_WHEN_GREEDY = frozenset(
    {*_FILTERS, "do_sample", "max_length", "length_penalty", "early_stopping"}
)
_IDLE_AT_ONE = frozenset(
    {"repetition_penalty", "encoder_repetition_penalty", "guidance_scale"}
    | {"num_beams", "num_beam_groups", "num_return_sequences"}
)


def bends_greedy_decoding(model: Any) -> bool:
    """Whether the checkpoint's own settings would change a greedy response."""
    return any(
        value and name not in _IDLE_WHEN_GREEDY and not (name in _IDLE_AT_ONE and value == 1)
        for config, name, _default in _own_settings(model)
        for value in [getattr(config, name)]
    )


def _own_settings(model: Any) -> list[tuple[Any, str, Any]]:
    """Each that differs from the library's default: its holder, its name, and that default."""
    parts = [model, *getattr(model, "modules", list)()]  # a part may do the generating
    configs = {id(c): c for part in parts if (c := vars(part).get("generation_config"))}
    blank: Any = transformers.GenerationConfig
    return [
        (config, name, default)
        for name, default in vars(blank()).items()
        if not name.startswith("_") and name not in _THE_CHECKPOINTS
        for config in configs.values()
        if getattr(config, name, default) != default
    ]


@contextmanager
def decoding_as_asked(model: Any, seeds: Callable[[], Sequence[int]]) -> Iterator[None]:
    """`seeds` gives those of the batch that is about to be generated."""
    stock = model.generate

    def generate(*inputs: Any, do_sample: bool = False, **options: Any) -> Any:
        filters = {name: options.pop(name, None) for name in _FILTERS}
        penalties = [options.pop(f"{name}_penalty", 0) for name in ("presence", "frequency")]
        steps: list[Any] = [_Finite(), *options.pop("logits_processor", ())]
        if any(penalties):
            steps.append(_Penalties(*penalties))
        if do_sample:
            if options.get("num_beams", 1) > 1:
                raise MedtasksError("Beam search cannot sample. Drop num_beams or the temperature.")
            steps += [*_filters(filters), _Draw(seeds())]
        steps = transformers.LogitsProcessorList(steps)
        return stock(*inputs, **options, do_sample=False, logits_processor=steps)

    with ExitStack() as changes:
        for config, name, default in _own_settings(model):
            changes.enter_context(replaced(config, name, default))
        changes.enter_context(replaced(model, "generate", generate))
        yield


def _filters(values: dict[str, Any]) -> list[Any]:
    return [
        getattr(transformers, kind)(value if name == "top_k" else float(value))
        for name, (kind, off) in _FILTERS.items()
        if (value := values[name]) and value != off
    ]


class _Finite:
    """Among NaNs, the likeliest token is the first, which is padding: an empty response."""

    def __call__(self, _tokens: Any, scores: Any) -> Any:
        if not scores.amax(dim=-1).isfinite().all():
            raise overflow()
        return scores


class _Penalties:
    """As OpenAI's API and vLLM define them, on the response's own tokens."""

    def __init__(self, presence: float, frequency: float) -> None:
        self._presence, self._frequency = presence, frequency
        self._start: int | None = None

    def __call__(self, tokens: Any, scores: Any) -> Any:
        if self._start is None:
            self._start = tokens.shape[1]
        written = tokens[:, self._start :]
        counts = torch.zeros_like(scores).scatter_add(1, written, scores.new_ones(written.shape))
        return scores - self._presence * (counts > 0) - self._frequency * counts


class _Draw:
    """With Gumbel noise, the likeliest token is a sample. Each row has a generator of its own.

    The library's one generator would make a response depend on its batch, and on all before it.
    """

    def __init__(self, seeds: Sequence[int]) -> None:
        self._seeds = seeds
        self._generators: list[Any] = []

    def __call__(self, _tokens: Any, scores: Any) -> Any:
        if not self._generators:
            self._generators = [torch.Generator(scores.device).manual_seed(s) for s in self._seeds]
        waits = torch.empty_like(scores)
        for row, generator in zip(waits, self._generators, strict=True):
            row.exponential_(generator=generator)
        return scores - waits.clamp_min(torch.finfo(waits.dtype).tiny).log()
