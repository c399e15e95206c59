"""Each works, or stops before the first of a task's requests with a recipe."""

import sys
from importlib.metadata import requires
from types import ModuleType, SimpleNamespace

import pytest
import transformers

from medtasks import MedtasksError
from tests.support.harness import SAMPLE, run
from tests.support.tiny_models import chat_template


@pytest.fixture
def vllm_vlm(gemma, monkeypatch):
    """The harness's own class on a stand-in for the engine, which notes each prompt's tokens.

    As vLLM does for Gemma 3, it adds a start token to a text prompt, and none to tokens.
    """
    processor = transformers.AutoProcessor.from_pretrained(gemma)
    seen, batches = [], []

    def generate(prompts, sampling_params, **_options):
        batches.append(sampling_params)
        seen.extend(
            each.get("prompt_token_ids") or processor.tokenizer.encode(each["prompt"])
            for each in prompts
        )
        return [SimpleNamespace(outputs=[SimpleNamespace(text="B")]) for _ in prompts]

    engine = ModuleType("vllm")
    vars(engine).update(LLM=None, SamplingParams=dict, TextPrompt=dict, TokensPrompt=dict)
    stand_ins = {"vllm": engine, "ray": ModuleType("ray")}
    stand_ins["vllm.lora.request"] = SimpleNamespace(LoRARequest=None)
    stand_ins["vllm.tokenizers"] = SimpleNamespace(get_tokenizer=None)
    stand_ins["vllm.renderers.hf"] = SimpleNamespace(resolve_chat_template=None)
    for name, module in stand_ins.items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr("importlib.metadata.version", lambda _name: "0.35.0")
    monkeypatch.setattr("lm_eval.api.registry.register_model", lambda *_names: lambda kind: kind)
    from lm_eval.api.model import LM
    from lm_eval.models.vllm_vlms import VLLM_VLM

    model = object.__new__(VLLM_VLM)
    LM.__init__(model)
    vars(model).update(
        dict.fromkeys(["image_width", "image_height", "image_max_side", "lora_request"]),
        **dict.fromkeys(["think_end_token", "add_bos_token", "custom_prefix_token_id"]),
        model=SimpleNamespace(generate=generate),
        processor=processor,
        tokenizer=processor.tokenizer,
        batch_size=2,
        data_parallel_size=1,
        max_images=999,
        interleave=True,
        chat_applied=False,
        enable_thinking=None,
        chat_template_args={},
        _max_length=2048,
        _max_gen_toks=256,
        seen=seen,
        batches=batches,
        truncation_side="left",
    )
    yield model
    for name in ("vllm_vlms", "vllm_causallms"):
        del sys.modules[f"lm_eval.models.{name}"]


def test_vllm_vlm_gives_one_start_token_and_the_templates_arguments(vllm_vlm):
    vllm_vlm.processor.chat_template = chat_template(last="{{ enable_thinking }} {{ mood }}")
    vllm_vlm.enable_thinking, vllm_vlm.chat_template_args = False, {"mood": "calm"}
    run("asclepius_mc", model=vllm_vlm, apply_chat_template=True)
    assert [tokens.count(vllm_vlm.tokenizer.bos_token_id) for tokens in vllm_vlm.seen] == [1, 1]
    assert all(vllm_vlm.tokenizer.decode(each).endswith("False calm") for each in vllm_vlm.seen)


@pytest.mark.parametrize("task", ["asclepius_mc", "asclepius_mc_blind"])
def test_vllm_gets_each_requests_own_seed_in_one_batch(vllm_vlm, task):
    flags = {"temperature": 0.6, "top_k": 20, "max_gen_toks": 9}
    results = run(task, model=vllm_vlm, apply_chat_template=True, gen_kwargs=flags, seed=1)
    (batch,) = vllm_vlm.batches
    asked = [sample["arguments"][0][1]["seed"] for sample in results["samples"][task]]
    assert sorted(each["seed"] for each in batch) == sorted(set(asked))
    assert {(e["temperature"], e["top_k"], e["max_tokens"]) for e in batch} == {(0.6, 20, 9)}


def test_vllm_vlm_does_not_build_its_engines_for_every_batch(vllm_vlm):
    vllm_vlm.data_parallel_size = 2
    with pytest.raises(MedtasksError, match=r"vllm serve .* --data-parallel-size"):
        run("asclepius_mc", model=vllm_vlm, apply_chat_template=True)
    assert not vllm_vlm.seen


def test_the_vllm_extra_has_what_vllm_vlm_imports():
    assert "ray; extra == 'vllm'" in requires("medtasks")


@pytest.mark.parametrize("size", ["auto", "auto:4"])
def test_an_automatic_batch_size_is_refused_before_the_model_loads(medtasks, tmp_path, size):
    status, _, errors = medtasks(
        *("run", "--tasks", "asclepius_mc", "--data-dir", SAMPLE, "--output_path", tmp_path),
        *("--model", "hf-multimodal", "--model_args", "pretrained=absent", "--batch_size", size),
    )
    assert status
    assert "--batch_size 8" in errors


def gguf(server):
    return {"model": "gguf", "model_args": {"base_url": f"http://127.0.0.1:{server.server_port}"}}


def test_gguf_gets_the_whole_decoding(server):
    server.answer = lambda request: {"choices": [{"text": "A", "finish_reason": "length"}]}
    flags = {"temperature": 0.6, "max_gen_toks": 9, "repetition_penalty": 1.2}
    results = run("jmedbench_nrner", limit=1, gen_kwargs=flags, **gguf(server))
    (sample,) = results["samples"]["jmedbench_nrner"]
    sent = {"temperature": 0.6, "max_tokens": 9, "repeat_penalty": 1.2, "top_k": 0, "top_p": 1}
    sent["seed"] = sample["arguments"][0][1]["seed"]
    assert sent.items() <= server.requests[0].body.items()
    assert sample["reply_details"][0]["finish_reason"] == "length"


def test_gguf_is_judged_by_its_answers_whatever_its_methods(server, monkeypatch):
    def by_other_means(_self, requests, disable_tqdm=False):
        return [(-len(request.args[1]), False) for request in requests]

    monkeypatch.delattr("lm_eval.models.gguf.GGUFLM.gguf_completion")
    monkeypatch.setattr("lm_eval.models.gguf.GGUFLM.loglikelihood", by_other_means)
    sample = run("jmedbench_crade", **gguf(server))["samples"]["jmedbench_crade"][0]
    assert sample["filtered_resps"][0][0] == -len(sample["arguments"][0][1])


def test_gguf_stops_at_a_server_that_scores_no_prompts(server):
    of_llama_cpp = {"content": [{"token": "A", "logprob": -1.0, "top_logprobs": []}]}
    server.answer = lambda request: {"choices": [{"text": "A", "logprobs": of_llama_cpp}]}
    with pytest.raises(MedtasksError, match=r"(?s)gguf_file=FILE.*jmedbench_crade_gen"):
        run("jmedbench_crade", **gguf(server))
    assert [request.text for request in server.requests] == ["One two"]


def test_gguf_goes_on_with_a_server_that_does(server):
    def echo(request):
        tokens = [*request.text, "."]
        logprobs = {
            "tokens": tokens,
            "text_offset": list(range(len(tokens))),
            "token_logprobs": [-1.0] * len(tokens),
            "top_logprobs": [{token: -1.0} for token in tokens],
        }
        return {"choices": [{"text": "".join(tokens), "logprobs": logprobs}]}

    server.answer = echo
    sample = run("jmedbench_crade", **gguf(server))["samples"]["jmedbench_crade"][0]
    assert [value for value, _ in sample["filtered_resps"]] == [
        -len(each[1]) for each in sample["arguments"]
    ]
