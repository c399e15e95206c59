"""Models that think before they answer: a server, and scripts for tiny transformers models."""

from functools import partial

import torch

from tests.support.server import chat_response
from tests.support.services import error

PROMPT_TOKENS = 60


def cap_of(request):
    return request.body.get("max_tokens") or request.body["max_completion_tokens"]


def reasoner(answer, needs=1500, *, shows="tags", window=None):
    """A token is a word. `needs` is the length of its reasoning, or gives that for a request."""

    def reply(request):
        cap, thought = cap_of(request), needs(request) if callable(needs) else needs
        if window and PROMPT_TOKENS + cap > window:  # as vLLM words it
            return error(
                400,
                f"This model's maximum context length is {window} tokens. However, you requested "
                f"{PROMPT_TOKENS + cap} tokens ({PROMPT_TOKENS} in the messages, {cap} in the "
                "completion). Please reduce the length of the messages or completion.",
            )
        words = answer(request).split(" ")
        reasoning, text = "hmm " * min(thought, cap), " ".join(words[: max(cap - thought, 0)])
        ending = "length" if thought + len(words) > cap else "stop"
        if not thought:
            return chat_response(ending, content=text)
        if shows == "tags":
            return chat_response(
                ending, content=f"<think>{reasoning}{'</think>' * bool(text)}{text}"
            )
        if shows == "bare word":  # Gemma 4, served without its special tokens
            return chat_response(ending, content=f"thought\n{reasoning}.\n{text}")
        if shows == "field":
            return chat_response(ending, content=text or None, reasoning=reasoning)
        hidden, seen = min(thought, cap), len(text.split())
        total = {"prompt_tokens": PROMPT_TOKENS, "total_tokens": PROMPT_TOKENS + hidden + seen}
        usage = {
            "count": {"completion_tokens_details": {"reasoning_tokens": hidden}},
            "gemini": total | {"completion_tokens": seen},
            "claude": total | {"completion_tokens": hidden + seen},
        }[shows]
        return chat_response(ending, content=text) | {"usage": usage}

    return reply


def script(lm, text, special=()):
    """Has the model write `text` and stop, through its own `generate` and tokenizer."""
    if special:
        lm.tokenizer.add_tokens(list(special), special_tokens=True)
        lm.model.resize_token_embeddings(len(lm.tokenizer), mean_resizing=False)
    tokens = [*lm.tokenizer.encode(text, add_special_tokens=False), lm.tokenizer.eos_token_id]
    stock, lm.budgets = lm.model.generate, []

    def forced(start, written, scores):
        only = torch.full_like(scores, -torch.inf)
        only[:, tokens[written.shape[1] - start]] = 0
        return only

    def generate(**options):
        start = options["input_ids"].shape[1]
        lm.budgets.append((start, options["max_length"] - start))
        return stock(**options | {"logits_processor": [partial(forced, start)]})

    lm.model.generate = generate
    return lm
