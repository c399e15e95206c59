"""Reusing prefixes gives the scores of plain passes, from less work."""

import random
from collections import Counter

import pytest
import torch
import transformers
from lm_eval.models.hf_vlms import HFMultimodalLM
from lm_eval.models.huggingface import HFLM

from medtasks.harness.bridge.backends.image_features import ImageFeatures
from medtasks.harness.bridge.backends.prefix_cache import PrefixCache
from tests.support.cases import case, data_root
from tests.support.harness import local_gsm8k, run

SMALL = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "initializer_range": 0.3,
}
CHOICES = [(7,), (8,), (7, 9, 11), (7, 9, 12), (20, 21, 22, 23, 24), (30, 31)]


def plain_sum(model, inputs, tokens):
    added = torch.tensor([tokens])
    longer = {
        name: torch.cat([value, added if name == "input_ids" else added * 0 + ("mask" in name)], 1)
        for name, value in inputs.items()
        if name.endswith(("_ids", "_mask"))
    }
    with torch.no_grad():
        logits = model(**inputs | longer).logits[0, -len(tokens) - 1 : -1]
    return logits.log_softmax(-1).gather(1, added.T).sum().item()


def text_model(kind, **options):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SMALL | options)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def as_inputs(tokens):
    return {
        "input_ids": torch.tensor([tokens]),
        "attention_mask": torch.ones(1, len(tokens)).long(),
    }


@pytest.mark.parametrize(
    ("kind", "options", "rows"),
    [
        ("llama", {}, 1),
        ("llama", {}, 2),
        ("gpt2", {}, 8),
        ("mistral", {"sliding_window": 6}, 8),
        ("gemma2", {"sliding_window": 6, "head_dim": 16}, 1),
    ],
)
def test_any_run_of_prompts_equals_plain_passes(kind, options, rows):
    model, chance = text_model(kind, **options), random.Random(0)
    prefixes, prompt = PrefixCache(model, rows), []
    for _ in range(12):
        kept = prompt[: chance.randint(0, len(prompt))]
        prompt = kept + [chance.randrange(3, 64) for _ in range(chance.randint(not kept, 9))]
        sums = [value for value, _ in prefixes.score(as_inputs(prompt), CHOICES)]
        expected = [plain_sum(model, as_inputs(prompt), choice) for choice in CHOICES]
        assert sums == pytest.approx(expected, abs=1e-4)


def test_qwens_image_positions_and_patch_lists():
    torch.manual_seed(0)
    rope = {"rope_type": "default", "mrope_section": [2, 3, 3], "rope_theta": 100.0}
    config = transformers.Qwen2VLConfig(
        text_config=SMALL | {"rope_parameters": rope},
        vision_config={
            "depth": 1,
            "embed_dim": 16,
            "hidden_size": 32,
            "num_heads": 2,
            "patch_size": 2,
        },
        image_token_id=3,
        vision_start_token_id=4,
    )
    model = transformers.Qwen2VLForConditionalGeneration(config).eval()
    grids = {"a": (1, 4, 4), "b": (1, 2, 6), "c": (1, 4, 4)}
    patches = {name: torch.randn(h * w, 24) for name, (_, h, w) in grids.items()}
    prefixes, features = PrefixCache(model, 4), ImageFeatures(model)
    for shown in ("abc", "ab", "ac", "cb", "", "a"):
        tokens = [10, 11, 12]
        for name in shown:
            tokens += [4, *[3] * (len(patches[name]) // 4), 5, 13]
        inputs = as_inputs(tokens) | {"mm_token_type_ids": (torch.tensor([tokens]) == 3).long()}
        if shown:
            inputs["pixel_values"] = torch.cat([patches[name] for name in shown])
            inputs["image_grid_thw"] = torch.tensor([grids[name] for name in shown])
        with features.reused(by_image=True):
            sums = [value for value, _ in prefixes.score(inputs, CHOICES)]
        assert sums == pytest.approx([plain_sum(model, inputs, c) for c in CHOICES], abs=1e-4)


def likelihoods(results, task):
    return [value for each in results["samples"][task] for value, _ in each["filtered_resps"]]


def count_tokens_read(model):
    read = []
    layer = model.get_decoder().layers[0]
    layer.register_forward_hook(lambda _module, args, _output: read.append(args[0][..., 0].numel()))
    return read


@pytest.mark.parametrize("task", ["jmedbench_jmmlu_medical", "mediconfusion_ps_blind"])
def test_text_reuses_prefixes_only_when_asked_with_the_stock_scores(llama, task):
    model = HFLM(str(llama), device="cpu", batch_size=2)
    read = count_tokens_read(model.model)
    stock = run(task, model=model, num_fewshot=1)
    stock_work, read[:] = sum(read), []
    reused = run(task, model=model, num_fewshot=1, metadata={"reuse_prefixes": True})
    assert likelihoods(reused, task) == pytest.approx(likelihoods(stock, task), abs=1e-3)
    assert sum(read) < 0.8 * stock_work


@pytest.mark.parametrize("trouble", ["no cache", "a wrong cache", "a short window"])
def test_what_cannot_reuse_takes_the_plain_path(llama, trouble):
    task, tokenizer = "jmedbench_jmmlu_medical", transformers.AutoTokenizer.from_pretrained(llama)
    weights = text_model("mamba" if trouble == "no cache" else "llama", vocab_size=len(tokenizer))
    if trouble == "a wrong cache":  # as in a model that counts positions from the start of a call
        weights.model.rotary_emb.register_forward_pre_hook(
            lambda _module, args, kwargs: (
                args,
                {"position_ids": torch.arange(args[0].shape[1])[None]},
            ),
            with_kwargs=True,
        )
    model = HFLM(weights, tokenizer=tokenizer, max_length=40 if "window" in trouble else 400)
    stock = run(task, model=model, limit=1)
    reused = run(task, model=model, limit=1, metadata={"reuse_prefixes": True})
    assert likelihoods(reused, task) == likelihoods(stock, task)


def test_the_harnesss_own_tasks_keep_the_stock_path(llama, tmp_path, monkeypatch):
    folder = local_gsm8k(tmp_path)
    (folder / "choice.yaml").write_text(
        "include: sums.yaml\ntask: choice\noutput_type: multiple_choice\nfilter_list: null\n"
        "generation_kwargs: null\ndoc_to_choice: [two apples, five pears]\ndoc_to_target: 0\n"
        "metric_list: [{metric: acc}]\n"
    )
    prompts, score = [], PrefixCache.score
    monkeypatch.setattr(PrefixCache, "score", lambda *args: prompts.append(1) or score(*args))
    model = HFLM(str(llama), device="cpu")
    options = {"include": [folder], "limit": 1, "metadata": {"reuse_prefixes": True}}
    results = run("choice,mediconfusion_ps_blind", model=model, **options)
    assert (len(results["samples"]["choice"]), len(prompts)) == (1, 1)


@pytest.mark.parametrize("architecture", ["llava", "gemma"])
def test_sensitivity_encodes_each_image_once_and_skips_prefixes(
    request, architecture, tmp_path, monkeypatch
):
    evidence = [{"type": "history", "text": "A long story. " * 9}] + [
        {"type": name, "images": [f"{name}1.png", f"{name}2.png"], "expert_text": "Seen."}
        for name in ("ct", "mri", "xray", "microscopy")
    ]
    task, root = "medsyn_en_sensitivity", data_root(tmp_path, [case(evidence=evidence)])
    model = HFMultimodalLM(str(request.getfixturevalue(architecture)), device="cpu")
    read, encoded = count_tokens_read(model.model), Counter()
    tower = model.model.get_encoder(modality="image")
    patches = next(each for each in tower.modules() if isinstance(each, torch.nn.Conv2d))
    patches.register_forward_hook(lambda _m, args, _o: encoded.update(images=len(args[0])))

    plain = run(
        task, apply_chat_template=True, data=root, model=model, metadata={"reuse_prefixes": False}
    )
    assert encoded.pop("images") == 2 * 8 + 8 * 6
    plain_work, read[:] = sum(read), []
    monkeypatch.setattr(PrefixCache, "_check", lambda *args: None)
    reused = run(task, apply_chat_template=True, data=root, model=model)
    assert likelihoods(reused, task) == pytest.approx(likelihoods(plain, task), abs=1e-4)
    assert encoded["images"] == 8 + 8, "once each, and once in a run as a check"
    assert sum(read) < 0.7 * plain_work
