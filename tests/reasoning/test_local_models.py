"""Reasoning on `hf` and `hf-multimodal`, with tiny models that are made to follow a script."""

import pytest
from lm_eval.models.hf_vlms import HFMultimodalLM
from lm_eval.models.huggingface import HFLM

from tests.support.harness import prompts, record, replies, run
from tests.support.reasoners import script
from tests.support.tiny_models import chat_template

THOUGHT = "a" * 270  # a token is a byte, and the task's cap is 256
OPENS = "{{ '<think>\\n' }}"
SWITCH = "{{ '<think>\\n' if enable_thinking else '(no thinking)' }}{{ mood }}"


@pytest.fixture(params=["hf", "hf-multimodal"])
def local(request, llama, llava):
    """Builds a model, and names its version of a task."""
    has_images = request.param == "hf-multimodal"

    def build(ending="", **options):
        kind, folder = (HFMultimodalLM, llava) if has_images else (HFLM, llama)
        model = kind(str(folder), device="cpu", batch_size=2, **options)
        templated = model.processor if has_images else model.tokenizer
        templated.chat_template = chat_template(last=ending)
        return model

    return build, "asclepius_mc" + "_blind" * (not has_images)


def asked(model, task, **options):
    """The sample's first item, whose key is B."""
    return run(task, model=model, apply_chat_template=True, limit=1, **options)


def test_a_template_that_opens_a_block_gets_the_allowance_at_once_within_the_window(local):
    build, task = local
    model = script(build(OPENS), f"{THOUGHT}</think>B")
    results = asked(model, task)
    assert results["results"][task]["acc,none"] == 1
    ((prompt, budget),) = model.budgets
    assert 2048 - 64 < prompt + budget <= 2048
    assert "prompts_cut" not in record(results, task)


@pytest.mark.parametrize("ending", [{}, {"think_end_token": "</think>"}])
def test_an_answer_cut_short_after_reasoning_is_asked_again(local, ending):
    build, task = local
    model = script(build(**ending), f"<think>{THOUGHT[:235]}</think>It is the chest.")
    results = asked(model, task, metadata={"reasoning_tokens": 100})
    assert results["results"][task]["acc,none"] == 1
    assert [budget for _, budget in model.budgets] == [256, 356]


@pytest.mark.parametrize(
    ("marks", "text"),
    [
        (["[THINK]", "[/THINK]"], "[THINK]The answer is A.[/THINK]B"),
        (["<|channel>", "<channel|>"], "<|channel>thought\nThe answer is A.<channel|>B"),
        (
            ["<|channel|>", "<|message|>", "<|end|>", "<|start|>"],
            "<|channel|>analysis<|message|>The answer is A.<|end|><|start|>assistant"
            "<|channel|>final<|message|>B",
        ),
    ],
)
def test_reasoning_marks_survive_decoding_and_other_special_tokens_do_not(local, marks, text):
    build, task = local
    results = asked(script(build(), text, special=marks), task)
    assert replies(results, task)["1"] == text.replace("<|end|><|start|>", "")
    assert results["results"][task]["exact_match,none"] == 0  # the key is a small b
    assert results["results"][task]["acc,none"] == 1


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({"enable_thinking": False}, "(no thinking)"),
        ({"enable_thinking": True, "think_end_token": "</think>"}, "<think>\n"),
        ({"chat_template_args": {"enable_thinking": True, "mood": " "}}, "<think>\n "),
    ],
)
def test_template_arguments_reach_the_template_and_the_record(local, options, ending):
    build, task = local
    results = asked(build(SWITCH, **options), task, gen_kwargs={"max_gen_toks": 2})
    assert prompts(results, task)["1"].endswith(f"[assistant]{ending}")
    wanted = options.get("chat_template_args") or {"enable_thinking": options["enable_thinking"]}
    assert record(results, task)["chat_template_args"] == wanted


@pytest.mark.parametrize("options", [{}, {"enable_thinking": True, "think_end_token": "</think>"}])
def test_options_are_scored_after_the_block_is_closed(local, options):
    build, name = local
    task = name.replace("asclepius_mc", "mediconfusion_gd")
    results = asked(build(OPENS, **options), task)
    (sample,) = results["samples"][task]
    assert all(each[0].endswith("<think>\n\n</think>\n\n") for each in sample["arguments"])
    assert record(results, task)["reasoning_closed"] is True
    assert "reasoning_closed" not in record(asked(build(), task), task)
