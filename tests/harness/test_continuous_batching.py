"""transformers' scheduler against the plain path, on tiny real models."""

import random
import threading
from types import SimpleNamespace

import pytest
import torch
import transformers
from lm_eval.api.instance import Instance
from lm_eval.models.hf_vlms import HFMultimodalLM
from lm_eval.models.huggingface import HFLM

from medtasks import MedtasksError
from medtasks.base.settings import Settings
from medtasks.harness.bridge.backends import backend_for, continuous_batching
from tests.support.harness import run

COUNT = 18


def requests(count=COUNT, **settings):
    chance = random.Random(0)
    prompts = [
        "A shared start, of over a page. "
        + "".join(chance.choices("abc d", k=chance.randrange(30)))
        for _ in range(count)
    ]
    settings = {"until": [], "max_gen_toks": 10} | settings
    return [
        Instance("generate_until", {}, (f"{prompt}{n}", settings), 0, ("task", n, 1))
        for n, prompt in enumerate(prompts)
    ]


def ask(model, asked, batching="auto", keep=lambda *_: None):
    """Each response with its details, and how many of them `generate` wrote."""
    backend = backend_for(model)
    backend.settings = Settings(continuous_batching=batching)
    model.cache_hook = SimpleNamespace(add_partial=keep)
    rows, stock = [], HFLM._model_generate

    def counted(self, context, **options):
        rows.extend(context)
        return stock(self, context, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(HFLM, "_model_generate", counted)
        responses = backend.replies(asked, {})
    return [(str(each), each.details) for each in responses], len(rows)


def plainly(model, asked):
    return ask(model, asked, batching=False)[0]


@pytest.fixture
def model(llama):
    return HFLM(str(llama), device="cpu")


@pytest.mark.parametrize(
    ("arguments", "settings"),
    [
        ({}, {"until": list("abcdefghijklmnop")}),
        ({"max_length": 50}, {}),
        ({"max_length": 140, "think_end_token": "e"}, {"max_gen_toks": 4, "reasoning_tokens": 8}),
        ({"batch_size": "auto", "max_batch_size": 2, "max_length": 90}, {}),
    ],
)
def test_responses_and_their_details_are_the_plain_paths(llama, arguments, settings):
    model, asked = HFLM(str(llama), device="cpu", **arguments), requests(**settings)
    assert ask(model, asked) == (plainly(model, asked), 0)


def test_a_response_ends_at_any_of_the_checkpoints_end_tokens(model):
    model.model.generation_config.eos_token_id = [1, *range(10, 30)]
    expected = plainly(model, requests())
    assert {details.finish_reason for _, details in expected} == {"stop", "length"}
    assert ask(model, requests()) == (expected, 0)


@pytest.mark.parametrize("name", ["llava", "gemma"])
def test_a_vision_models_language_part_is_scheduled(request, name):
    model = HFMultimodalLM(str(request.getfixturevalue(name)), device="cpu", batch_size=4)
    assert ask(model, requests()) == (plainly(model, requests()), 0)


def other(model, kind, **options):
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    config = kind(
        vocab_size=len(model.tokenizer), initializer_range=0.5, **sizes, **heads, **options
    )
    torch.manual_seed(0)
    model._model = transformers.AutoModelForCausalLM.from_config(config).eval()
    return model


def test_a_sliding_window_shorter_than_the_prompts(model):
    model = other(model, transformers.MistralConfig, sliding_window=20)
    assert ask(model, requests()) == (plainly(model, requests()), 0)


def test_an_architecture_that_it_cannot_run_takes_the_plain_path(model):
    model = other(model, transformers.Lfm2Config, layer_types=["conv", "full_attention"])
    assert ask(model, requests()) == (plainly(model, requests()), COUNT)


def test_no_response_is_kept_from_a_model_that_it_runs_wrongly(model):
    def misplaces_tokens(_module, args, options):
        if "cu_seq_lens_q" in options:
            return args, options | {"position_ids": options["position_ids"] * 2}
        return None

    expected, kept = plainly(model, requests()), []
    model.model.register_forward_pre_hook(misplaces_tokens, with_kwargs=True)
    assert ask(model, requests(), keep=lambda *each: kept.append(each)) == (expected, COUNT)
    assert len(kept) == COUNT


def test_after_an_error_only_the_unanswered_are_asked_again(model):
    def fails_late(_module, _args, options):
        if "cu_seq_lens_q" in options and kept:
            raise torch.OutOfMemoryError

    asked, kept = requests(70, max_gen_toks=1), []
    expected = plainly(model, asked)
    model.model.register_forward_pre_hook(fails_late, with_kwargs=True)
    responses, plain = ask(model, asked, keep=lambda *each: kept.append(each))
    assert responses == expected
    assert 0 < plain < len(kept) == len(asked)


@pytest.mark.parametrize("missing", ["ContinuousBatchingManager.pause", "ContinuousBatchingConfig"])
def test_another_interface_takes_the_plain_path(model, monkeypatch, missing):
    if "." in missing:
        monkeypatch.delattr(transformers.ContinuousBatchingManager, "pause")
    else:
        monkeypatch.setattr(continuous_batching.transformers, missing, lambda: None)
    assert ask(model, requests(max_gen_toks=2))[1] == COUNT


@pytest.mark.parametrize(
    "settings", [{"do_sample": True, "temperature": 1.0, "seed": 3}, {"repetition_penalty": 2.0}]
)
def test_samples_and_penalties_take_the_plain_path(model, settings):
    asked = requests(max_gen_toks=3, **settings)
    assert ask(model, asked) == (plainly(model, asked), COUNT)


def test_half_precision_is_scheduled_only_on_request(llama):
    model, asked = HFLM(str(llama), device="cpu", dtype="float16"), requests(max_gen_toks=2)
    assert [ask(model, asked, batching)[1] for batching in ("auto", True)] == [COUNT, 0]


def test_an_overflow_still_stops_the_run(model):
    model.model.lm_head.weight.data[5] = torch.nan
    with pytest.raises(MedtasksError, match="overflowed"):
        ask(model, requests())


def test_an_interruption_leaves_no_thread_and_most_prompts_unread(model, monkeypatch):
    def interrupt(*_response):
        raise KeyboardInterrupt

    manager, added = transformers.ContinuousBatchingManager, []
    add = manager.add_request
    monkeypatch.setattr(manager, "add_request", lambda *a, **k: added.append(1) or add(*a, **k))
    with pytest.raises(KeyboardInterrupt):
        ask(model, requests(400), keep=interrupt)
    assert 32 <= len(added) < 40
    assert not [each for each in threading.enumerate() if "generation_loop" in each.name]


@pytest.mark.parametrize(("room", "plain"), [(200_000, 0), (50_000, COUNT)])
def test_the_cache_keeps_within_its_room(model, monkeypatch, room, plain):
    """A token takes 512 bytes, and a request about 70 tokens."""
    monkeypatch.setattr(continuous_batching, "_CACHE_BYTES", room)
    assert ask(model, requests()) == (plainly(model, requests()), plain)


@pytest.mark.parametrize(("name", "batch_size"), [("llava", 1), ("gemma", 2)])
def test_an_image_is_encoded_once_for_its_repeats(request, name, batch_size):
    model = HFMultimodalLM(str(request.getfixturevalue(name)), device="cpu", batch_size=batch_size)
    tower, seen = model.model.get_encoder(modality="image"), []
    layer = next(part for part in tower.modules() if isinstance(part, torch.nn.Conv2d))
    layer.register_forward_hook(lambda _module, inputs, _output: seen.extend(inputs[0]))

    def asked(reuse):
        seen.clear()
        results = run(
            "asclepius_yesno",
            model=model,
            limit=2,
            apply_chat_template=True,
            metadata={"repeats": 4, "reuse_prefixes": reuse},
            gen_kwargs={"temperature": 1.0, "max_gen_toks": 4},
        )
        return [each["resps"] for each in results["samples"]["asclepius_yesno"]], len(seen)

    (ours, encoded), (plain, every_time) = asked(None), asked(False)
    assert ours == plain
    assert (encoded, every_time) == (2 if batch_size == 1 else 4, 8)  # a batch's split is checked
