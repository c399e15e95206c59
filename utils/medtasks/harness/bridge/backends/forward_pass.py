"""Plain forward passes of a transformers model, keeping only the logits that are scored."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from medtasks.harness.bridge.patching import takes
from medtasks.harness.continuations import Likelihood

# How many of a prompt's last tokens go, and which tokens come after the rest.
Ending = tuple[int, Sequence[int]]


def extended(
    model: Any, prompts: Mapping[str, Any], endings: Sequence[Ending], padding: int
) -> dict[str, Any]:
    """Each prompt with its ending, padded on the right.

    There, padding cannot change what a causal model computes, whatever its positions.
    """
    mask = prompts["attention_mask"].bool()
    inputs = dict(prompts)
    for name, values in prompts.items():
        if not (name.endswith(("_ids", "_mask")) and values.shape[:2] == mask.shape):
            continue  # of the images, not of the tokens
        rows = []
        for row, in_prompt, (dropped, tokens) in zip(values, mask, endings, strict=True):
            prompt = row[in_prompt][: int(in_prompt.sum()) - dropped]
            rows.append(torch.cat([prompt, _added(model, name, prompt, tokens)]))
        value = padding if name == "input_ids" else 0
        inputs[name] = pad_sequence(rows, batch_first=True, padding_value=value)
    return inputs


def _added(model: Any, name: str, prompt: Any, tokens: Sequence[int]) -> Any:
    """What the input `name` holds for a continuation's tokens."""
    if name == "input_ids":
        return prompt.new_tensor(tokens)
    if name == "attention_mask" or prompt.dim() > 1:  # they see what the last token saw
        return prompt[-1:].expand(len(tokens), *prompt.shape[1:])
    # Token types: text is 0, but PaliGemma attends causally only to what it marks 1.
    return prompt.new_full((len(tokens),), int("paligemma" in model.config.model_type))


def logits_at(model: Any, inputs: Mapping[str, Any], positions: list[int]) -> Any:
    """At those positions alone: all of them would take gigabytes with a large vocabulary."""
    with torch.no_grad():
        if takes(model.forward, "logits_to_keep"):
            kept = torch.tensor(positions, device=inputs["input_ids"].device)
            return model(**inputs, logits_to_keep=kept, use_cache=False).logits
        # From the end, since an adapter may put tokens of its own before the prompt.
        length = inputs["input_ids"].shape[1]
        return model(**inputs).logits[:, [position - length for position in positions]]


def likelihood(logits: Any, tokens: Sequence[int]) -> Likelihood:
    """Of the tokens, from the logits before each."""
    wanted = torch.tensor(tokens, device=logits.device)
    summed = logits.float().log_softmax(dim=-1).gather(1, wanted[:, None]).sum().item()
    return summed, bool((logits.argmax(dim=-1) == wanted).all())
