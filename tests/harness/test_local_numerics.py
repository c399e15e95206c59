"""Precisions, tokenizers and adapters under which a local model's scores went wrong."""

from contextlib import suppress
from math import nan

import pytest
import torch
from lm_eval.api.instance import Instance
from lm_eval.models.hf_vlms import HFMultimodalLM
from lm_eval.models.huggingface import HFLM
from PIL import Image
from tokenizers.processors import TemplateProcessing

from medtasks import MedtasksError
from medtasks.base.completion import Completion
from medtasks.harness.bridge.backends import backend_for
from medtasks.harness.continuations import Continuation, Rule
from tests.support.harness import SAMPLE, run

SHORT = {"gen_kwargs": {"max_gen_toks": 6}, "limit": 2}
TASKS = ["mediconfusion_mc", "mediconfusion_ps", "mediconfusion_mc_blind", "jmedbench_crade"]


def loaded(llama, llava, task, **options):
    has_images = task in TASKS[:2]
    kind, folder = (HFMultimodalLM, llava) if has_images else (HFLM, llama)
    return kind(str(folder), device="cpu", batch_size=2, **options)


def answers(task, model, **options):
    samples = run(task, model=model, **SHORT | options)["samples"][task]
    return [e if isinstance(e, str) else e[0] for s in samples for e in s["filtered_resps"]]


def plain_sum(model, prompt, option, **inputs):
    with torch.no_grad():
        logits = model(input_ids=torch.tensor([prompt + option]), **inputs).logits[0]
    scores = logits[-len(option) - 1 : -1].double().log_softmax(-1)
    return float(scores[range(len(option)), option].sum())


@pytest.mark.parametrize("task", TASKS)
def test_an_overflow_in_float16_stops_the_run_and_is_never_served(
    llama, llava, tmp_path, monkeypatch, task
):
    model = loaded(llama, llava, task, dtype="float16")
    with torch.no_grad():
        for weight in model.model.get_decoder().layers[0].mlp.parameters():
            weight *= 100  # within float16's range, but their products are not
    cache = {"use_cache": str(tmp_path / "cache"), "limit": 1}
    with monkeypatch.context() as released:  # which cached these
        kind = type(backend_for(model))
        released.setattr(kind, "replies", lambda _, asked, __: [Completion("")] * len(asked))
        released.setattr(kind, "loglikelihood", lambda _, asked, __: [(nan, False)] * len(asked))
        with suppress(MedtasksError):
            answers(task, model, **cache)
    with pytest.raises(MedtasksError, match=r"overflowed.*dtype=bfloat16"):
        answers(task, model, **cache)


@pytest.mark.parametrize("task", TASKS)
def test_an_end_token_that_the_tokenizer_appends_is_no_part_of_a_prompt(llama, llava, task):
    model = loaded(llama, llava, task)
    expected = answers(task, model)
    model.tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)]
    )
    assert model.tok_encode("a")[-1] == 1
    assert answers(task, model) == expected


def test_bfloat16_is_summed_in_float32_and_alike_under_both_commands(llama):
    model, task = HFLM(str(llama), device="cpu", dtype="bfloat16"), "mediconfusion_ps_blind"
    plainly = run(task, model=model, metadata={"reuse_prefixes": False}, limit=1)["samples"][task]
    for (prompt, option, _), (mean, _) in zip(
        plainly[0]["arguments"], plainly[0]["filtered_resps"], strict=True
    ):
        tokens = model.tok_encode(option, add_special_tokens=False)
        expected = plain_sum(model.model, model.tok_encode(prompt), tokens)
        assert mean * len(tokens) == pytest.approx(expected, abs=2e-3)
    as_medtasks_run = answers(task, model, metadata={"reuse_prefixes": True})
    assert answers(task, model) == as_medtasks_run


@pytest.mark.parametrize("option", ["A", "A bone"])
@pytest.mark.parametrize("prompt", ["Answer:", "Answer\n"])
def test_an_option_that_would_merge_with_the_prompt_is_scored_after_it(llama, prompt, option):
    model = HFLM(str(llama), device="cpu")
    tokens = model.tok_encode(prompt), model.tok_encode(option, add_special_tokens=False)
    model.tokenizer.add_tokens([prompt[-1] + "A"])
    assert len(model.tok_encode(prompt + "A")) == len(tokens[0])
    backend = backend_for(model)
    spanning, other = (Instance("loglikelihood", {}, (prompt, e), 0) for e in (option, "B"))
    ((value, _),) = backend.loglikelihood([spanning], {})
    assert value == pytest.approx(plain_sum(model.model, *tokens), abs=1e-4)
    assert [backend.was_miscomputed(each) for each in (spanning, other)] == [True, False]
    with_images = Continuation.after(
        prompt, option, Rule(), lambda text: model.tok_encode(text, add_special_tokens=False)
    )
    assert with_images == (0, tuple(tokens[1]))


@pytest.mark.parametrize("reuse", [False, True])
def test_a_prompt_tuning_adapters_own_tokens_are_not_scored(llava, reuse):
    from peft import PromptTuningConfig, get_peft_model

    model, task = HFMultimodalLM(str(llava), device="cpu", batch_size=2), "mediconfusion_ps"
    sizes = {"token_dim": 32, "num_layers": 2, "num_attention_heads": 2}
    adapter = PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=8, **sizes)
    model._model = get_peft_model(model.model, adapter).eval()
    (sample,) = run(task, model=model, limit=1, metadata={"reuse_prefixes": reuse})["samples"][task]
    path = next((SAMPLE / "mediconfusion" / "images").glob(f"{sample['doc']['images'][0]}*"))
    for (prompt, option, _), (mean, _) in zip(
        sample["arguments"], sample["filtered_resps"], strict=True
    ):
        inputs = model.processor(text=prompt, images=[Image.open(path)], return_tensors="pt")
        tokens = model.tok_encode(option, add_special_tokens=False)
        expected = plain_sum(
            model.model,
            inputs["input_ids"][0].tolist(),
            tokens,
            pixel_values=inputs["pixel_values"],
        )
        assert mean * len(tokens) == pytest.approx(expected, abs=1e-3)
