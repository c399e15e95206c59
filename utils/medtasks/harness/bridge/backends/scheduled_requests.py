"""The harness's requests as jobs for continuous batching, and the tokens back as its responses."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any

import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from lm_eval.models.utils import handle_stop_sequences
from lm_eval.models.utils_hf import stop_sequences_criteria
from tqdm import tqdm
from transformers import GenerationMixin

from medtasks.harness.bridge.backends.continuous_batching import ContinuousBatching, Job
from medtasks.harness.bridge.patching import replaced
from medtasks.harness.decoding import GREEDY


def generates_as_stock(lm: Any) -> bool:
    model = getattr(lm.model, "get_base_model", lambda: lm.model)()  # under its adapter
    return (
        type(lm).generate_until.__module__.startswith("lm_eval.")
        and type(lm)._model_generate is HFLM._model_generate
        and getattr(getattr(model, "generate", None), "__func__", None) is GenerationMixin.generate
        and not model.training  # the scheduler would leave it in evaluation mode
    )


def is_plainly_greedy(request: Instance) -> bool:
    """Of text alone. The scheduler has one generator for all samples, and no penalties."""
    _prompt, settings, *images = request.args
    rest = {name: settings[name] for name in settings.keys() - {"until", "max_gen_toks", "seed"}}
    return not images and GREEDY | rest == GREEDY


def scheduled(
    lm: Any, batching: ContinuousBatching, requests: Sequence[Instance], ask: Callable[..., Any]
) -> Iterator[tuple[int, str]]:
    """Responses by their requests' places, as they end. Any request may be left out.

    `ask` is the stock back end, which still decodes, trims and caches each.
    """
    places = [place for place, request in enumerate(requests) if is_plainly_greedy(request)]
    if not places:
        return
    places.sort(key=lambda place: requests[place].args[0])  # neighbours share their start
    lengths = [
        min(len(lm.tok_encode(prompt)) + settings["max_gen_toks"], lm.max_length)
        for prompt, settings in (requests[place].args for place in places)
    ]
    jobs = (_job(lm, place, *requests[place].args) for place in places)
    with closing(batching.responses(jobs, lengths)) as responses:
        name, hidden = requests[0].task_name, lm.rank != 0
        for job, tokens in tqdm(responses, name, len(places), False, disable=hidden):
            row = torch.tensor([job.prompt + tokens])
            with (
                replaced(lm, "_model_generate", lambda row=row, **_options: row),
                replaced(lm, "batch_size_per_gpu", 1),  # "auto" would search at every call
            ):
                (response,) = ask([requests[job.place]], disable_tqdm=True)
            yield job.place, response


def _job(lm: Any, place: int, prompt: str, settings: dict[str, Any]) -> Job:
    cap = settings["max_gen_toks"]
    if cap >= lm.max_length:
        raise ValueError("the cap leaves no room for a prompt")
    tokens, _mask = lm.tok_batch_encode(
        [prompt], left_truncate_len=lm.max_length - cap, truncation=lm.truncation
    )
    end = lm.tok_decode(lm.eot_token_id, skip_special_tokens=False)
    until = handle_stop_sequences(list(settings.get("until") or ()), eos=end)
    criteria = stop_sequences_criteria(lm.tokenizer, until, 0, 1)

    def stops(response: list[int]) -> bool:
        row = torch.tensor([response])
        return any(criterion(row, None) for criterion in criteria)

    return Job(place, tokens[0].tolist(), cap, stops)
