"""`medtasks.evaluate` with each kind of model."""

import gc
import os
import random
import re
import subprocess
import sys
import tempfile
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from lm_eval.models.huggingface import HFLM
from lm_eval.models.openai_completions import LocalChatCompletion
from lm_eval.tasks._index import TaskIndex

import medtasks
from medtasks import MedtasksError
from tests.support.harness import SAMPLE

TEXT = ["jmedbench_rrtnm", "asclepius_yesno_blind"]
SHORT = {"gen_kwargs": {"max_gen_toks": 4}, "subset": 2}


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    for name in ("here", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr("medtasks.api.evaluating.user_cache_path", tmp_path.joinpath)
    monkeypatch.setenv("MEDTASKS_DATA", str(SAMPLE))


def in_memory(folder, **config):
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, **config)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


def responses(run):
    return list(run.items()["response"])


def draws():
    return random.random(), np.random.rand(), torch.rand(1).item()


def seed():
    for set_seed in (random.seed, np.random.seed, torch.manual_seed):
        set_seed(7)


def test_every_kind_of_model_answers_as_under_the_command(llama, request):
    flags = ("--gen_kwargs", "max_gen_toks=4", "--metadata", '{"subset": 2}', "--device", "cpu")
    command = request.getfixturevalue("medtasks")
    assert command("run", "--tasks", *TEXT, "-a", f"pretrained={llama}", *flags)[0] == 0
    expected = responses(medtasks.load("results"))
    model, tokenizer = in_memory(llama, attention_dropout=0.5)
    wrapped = HFLM(pretrained=model, tokenizer=tokenizer)
    model.train()
    named = {"model_args": {"pretrained": llama}, "device": "cpu"}
    assert len(set(expected)) > 2
    assert responses(medtasks.evaluate(model, TEXT, tokenizer=tokenizer, **SHORT)) == expected
    assert responses(medtasks.evaluate(wrapped, TEXT, **SHORT)) == expected
    assert responses(medtasks.evaluate("hf", TEXT, **named, **SHORT)) == expected
    assert model.training


def test_a_processor_brings_the_images(llava):
    model = transformers.AutoModelForImageTextToText.from_pretrained(llava)
    processor = transformers.AutoProcessor.from_pretrained(llava)
    options = {"apply_chat_template": True, **SHORT}
    named = {"model_args": f"pretrained={llava}", "device": "cpu"}
    seen = responses(medtasks.evaluate(model, "asclepius_mc", processor=processor, **options))
    assert seen == responses(medtasks.evaluate("hf-multimodal", "asclepius_mc", **named, **options))
    blind = medtasks.evaluate(model, "asclepius_mc_blind", processor=processor, **options)
    assert seen != responses(blind)


@pytest.mark.parametrize("fails", [False, True])
def test_everything_is_left_as_it_was(llama, tmp_path, monkeypatch, fails):
    model, tokenizer = in_memory(llama)
    model.train().model.layers[0].eval()
    model.config.tie_word_embeddings = True  # as after an adapter has parted the two
    model.generation_config.update(do_sample=True, temperature=0.3, repetition_penalty=1.2)
    tokenizer.pad_token = None
    indexed, build = [], TaskIndex.build
    monkeypatch.setattr(TaskIndex, "build", staticmethod(lambda p: indexed.extend(p) or build(p)))
    if fails:
        model.register_forward_hook(lambda *_: 1 / 0)

    def state():
        return (
            [(part.training, sorted(vars(part))) for part in model.modules()],
            [(weight.data_ptr(), weight.sum().item()) for weight in model.parameters()],
            model.generation_config.to_dict(),
            (tokenizer.pad_token, tokenizer.padding_side, tokenizer.backend_tokenizer.to_str()),
            os.environ.get("TOKENIZERS_PARALLELISM"),
            torch.is_grad_enabled(),
        )

    seed()
    expected, before = draws(), state()
    seed()
    if fails:
        with pytest.raises(ZeroDivisionError):
            medtasks.evaluate(model, TEXT, tokenizer=tokenizer, batch_size=2, **SHORT)
    else:
        medtasks.evaluate(model, TEXT, tokenizer=tokenizer, batch_size=2, **SHORT)
    assert draws() == expected
    assert state() == before
    assert set(indexed) == {medtasks.tasks_path()}
    gc.collect()
    assert not [*Path().iterdir(), *(tmp_path / "temporary").glob("medtasks*")]


def test_no_command_is_given_for_a_model_in_memory(llama, request):
    model, tokenizer = in_memory(llama)
    folder = medtasks.evaluate(model, TEXT[0], tokenizer=tokenizer, name="mine").save("results")
    said = request.getfixturevalue("medtasks")("summary", folder, "--methods")[1]
    assert said.startswith("We evaluated mine")
    assert ("in memory" in said, "medtasks run" in said) == (True, False)


def test_weights_that_changed_under_one_name_are_two_models(llama):
    model, tokenizer = in_memory(llama)
    medtasks.evaluate(model, TEXT[0], tokenizer=tokenizer).save("results")
    model.lm_head.weight.data *= -1
    medtasks.evaluate(model, TEXT[0], tokenizer=tokenizer).save("results")
    assert medtasks.compare("results")["model"].nunique() == 2


@pytest.mark.parametrize("is_loaded", [False, True])
def test_an_interrupted_call_to_an_api_resumes(server, is_loaded):
    arguments = server.chat(num_concurrent=1, api_key="sk-secret")["model_args"]
    given = {"model": "local-chat-completions", "model_args": arguments}
    given = {"model": LocalChatCompletion(**arguments)} if is_loaded else given
    server.answer = lambda request: "A" if len(server.requests) < 4 else (401, {})
    with pytest.raises(MedtasksError, match="401"):
        medtasks.evaluate(**given, tasks="asclepius", apply_chat_template=True)
    server.requests, server.answer = [], lambda request: "A"
    run = medtasks.evaluate(**given, tasks="asclepius", apply_chat_template=True)
    assert (len(server.requests), len(run.items()), run.name) == (7, 10, "loopback")
    assert not any(b"sk-secret" in path.read_bytes() for path in run.save("out").iterdir())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tokenizer": None}, "Give the model's `tokenizer`"),
        ({"model": 3}, "cannot be evaluated"),
        ({"model": "hf"}, "loads its own tokenizer"),
        ({"tasks": "hellaswag"}, "Tasks not found: hellaswag"),
        ({"tasks": "asclepius"}, "takes only text"),
        ({"bach_size": 2}, "no option `bach_size`"),
        ({"model_args": {"dtype": "float16"}}, "dtype, which cannot apply"),
        ({"device": "cuda"}, "Drop `device`"),
        ({"repeats": 2}, "would be the same"),
        ({"name": ".."}, "another `name`"),
    ],
)
def test_a_mistake_is_told(llama, changes, message):
    model, tokenizer = in_memory(llama)
    with pytest.raises(MedtasksError, match=message):
        medtasks.evaluate(**{"model": model, "tasks": TEXT, "tokenizer": tokenizer} | changes)


def test_the_documented_callback_scores_each_checkpoint_and_changes_no_weight(llama):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    (code,) = [each for each in re.findall(r"(?s)```python\n(.*?)```", page) if "class " in each]
    exec(code, documented := {})
    model, tokenizer = in_memory(llama, attention_dropout=0.3)
    rows = [{"input_ids": ids, "labels": ids} for ids in tokenizer(["abc", "def"] * 4).input_ids]
    steps = {"max_steps": 4, "save_steps": 2, "per_device_train_batch_size": 2, "use_cpu": True}

    def trained(*callbacks):
        arguments = transformers.TrainingArguments("out", **steps, report_to=[], learning_rate=0.1)
        trainer = transformers.Trainer(
            deepcopy(model),
            arguments,
            train_dataset=rows,
            processing_class=tokenizer,
            callbacks=list(callbacks),
        )
        trainer.train()
        return torch.cat([weight.flatten() for weight in trainer.model.parameters()])

    assert trained(documented["Medtasks"](TEXT, **SHORT)).equal(trained())
    labels = list(medtasks.compare("results")["model"].unique())
    assert labels == ["checkpoint-0", "checkpoint-2", "checkpoint-4"]
    first, last = (responses(medtasks.load(f"results/{label}")) for label in labels[::2])
    assert first != last


def test_importing_the_package_imports_nothing_slow():
    script = "import sys, medtasks; print({'pandas', 'lm_eval', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
