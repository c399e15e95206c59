"""The bridge with real transformers models, against plain transformers calls."""

import pytest
import transformers
from lm_eval.models.hf_vlms import HFMultimodalLM
from lm_eval.models.huggingface import HFLM
from PIL import Image

from medtasks import MedtasksError
from medtasks.data.images import ImageFile
from tests.support.harness import SAMPLE, local_gsm8k, prompts, record, replies, run
from tests.support.tiny_models import chat_template

SHORT = {"gen_kwargs": {"max_gen_toks": 8}}


def vision(llava, **model_args):
    model_args = {"pretrained": str(llava), "dtype": "float32"} | model_args
    return {"model": "hf-multimodal", "model_args": model_args, "device": "cpu", **SHORT}


def plain_generation(llava):
    processor = transformers.AutoProcessor.from_pretrained(llava)
    model = transformers.AutoModelForImageTextToText.from_pretrained(llava)

    def generate(prompt, image_ids):
        paths = [next((SAMPLE / "asclepius" / "images").glob(f"{i}.*")) for i in image_ids]
        inputs = processor(
            text=prompt.removeprefix("<s>"),
            images=[Image.open(path).convert("RGB") for path in paths] or None,
            return_tensors="pt",
        )
        tokens = model.generate(**inputs, max_new_tokens=8, do_sample=False)[0]
        return processor.decode(tokens[inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    return generate


@pytest.mark.parametrize(
    ("order", "batch_size", "chat"),
    [
        ("asclepius,jmedbench_ner", 1, True),
        ("jmedbench_ner,asclepius", 2, True),
        ("sums,asclepius,asclepius_blind", 2, False),
    ],
)
def test_every_reply_equals_plain_transformers(llava, tmp_path, order, batch_size, chat):
    results = run(
        order,
        include=[local_gsm8k(tmp_path)],
        batch_size=batch_size,
        apply_chat_template=chat,
        **vision(llava),
    )
    generate = plain_generation(llava)
    results["samples"].pop("sums", None)
    for task, samples in results["samples"].items():
        for sample in samples:
            images = [] if task.endswith("_blind") else sample["doc"].get("images", [])
            prompt = sample["arguments"][0][0]
            assert prompt.count("<image>") == len(images)
            assert sample["resps"] == [[generate(prompt, images)]]


def test_the_tiny_model_does_notice_images_and_their_order(llava):
    generate = plain_generation(llava)
    pair = ["chest_opacities", "vital_signs"]
    assert generate("x<image><image>", pair) != generate("x<image><image>", pair[::-1])


def test_the_prompt_is_system_message_then_text_then_images(llava):
    results = run("asclepius_severity", apply_chat_template=True, **vision(llava))
    prompt = prompts(results, "asclepius_severity")["6"]
    assert prompt.startswith("<s>[system]Act as")
    assert prompt.endswith("mild or severe?\nAnswer:\n<image><image>[assistant]")


def test_images_are_decoded_a_batch_at_a_time_and_cached_apart(llava, data, tmp_path, monkeypatch):
    events = []
    decode, generate = ImageFile.decode, HFMultimodalLM._model_multimodal_generate
    monkeypatch.setattr(ImageFile, "decode", lambda i: events.append(i.id) or decode(i))

    def interrupted(self, *args, **kwargs):
        events.append("generate")
        if events.count("generate") == 2:
            raise KeyboardInterrupt
        return generate(self, *args, **kwargs)

    monkeypatch.setattr(HFMultimodalLM, "_model_multimodal_generate", interrupted)
    options = {"data": data, "use_cache": str(tmp_path / "cache"), **vision(llava)}
    with pytest.raises(KeyboardInterrupt):
        run("asclepius_yesno", **options)
    assert events == ["bone_broken", "generate", "bone_whole", "generate"]

    resumed = replies(run("asclepius_yesno", **options), "asclepius_yesno")
    assert events[4:] == ["bone_whole", "generate"]
    assert resumed == replies(run("asclepius_yesno", **vision(llava)), "asclepius_yesno")


RAISES = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
TEXT = "{{ m.content if m.content is string else m.content[0].text }}"


@pytest.mark.parametrize("kind", ["text", "vision"])
@pytest.mark.parametrize(
    "template",
    [
        chat_template(first=RAISES),
        chat_template(each="{% if m.role != 'system' %}[{{ m.role }}]" + TEXT + "{% endif %}"),
        chat_template(each="[{{ 'user' if m.role == 'user' else 'assistant' }}]" + TEXT),
    ],
    ids=["raises", "drops", "mistakes"],
)
def test_the_instruction_is_folded_where_a_template_has_no_system_role(
    llama, llava, kind, template, caplog
):
    if kind == "text":
        model = HFLM(str(llama), device="cpu")
        model.tokenizer.chat_template = template
    else:
        model = HFMultimodalLM(str(llava), device="cpu")
        model.processor.chat_template = template
    results = run("asclepius_mc_blind", model=model, apply_chat_template=True, **SHORT)

    prompt = prompts(results, "asclepius_mc_blind")["1"]
    assert prompt.startswith("<s>[user]Act as")
    assert "explaining it.\nQuestion:\nWhich part" in prompt
    assert record(results, "asclepius_mc_blind")["instruction"] == "user"
    assert "removing the system role" not in caplog.text


def test_a_template_that_refuses_a_system_message_beside_images(llava):
    model = HFMultimodalLM(str(llava), device="cpu")
    has_image = "{% if messages[-1].content[-1].type == 'image' %}"
    model.processor.chat_template = chat_template(first=has_image + RAISES + "{% endif %}")
    results = run("asclepius_mc,asclepius_mc_blind", model=model, apply_chat_template=True, **SHORT)
    assert record(results, "asclepius_mc")["instruction"] == "user"
    assert record(results, "asclepius_mc_blind")["instruction"] == "system"


@pytest.mark.parametrize("task", ["asclepius_open", "asclepius_open_blind"])
def test_reasoning_that_the_template_opened_and_the_cap_cut_is_no_answer(llava, caplog, task):
    model = HFMultimodalLM(str(llava), device="cpu")
    model.processor.chat_template = chat_template(last="{{ '<think>\\n' }}")
    results = run(task, model=model, apply_chat_template=True, **SHORT)
    assert all(reply.startswith("<think>") for reply in replies(results, task).values())
    assert "2 of 2 responses were cut off before their answer" in caplog.text
    assert "Raise the cap of 8 tokens" in caplog.text


def test_max_images_that_would_drop_an_image_stops_the_run(llava):
    with pytest.raises(MedtasksError, match="max_images=1 would drop 1"):
        run("asclepius", **vision(llava, max_images=1))


def test_a_prompt_with_images_is_never_cut(llava):
    with pytest.raises(MedtasksError, match=r"window leaves 92 .* Raise max_length"):
        run("asclepius_mc", **vision(llava, max_length=100))


def test_text_prompts_that_the_window_cuts_are_counted(llama, caplog):
    task = "asclepius_mc_blind"
    whole = prompts(run(task, model=HFLM(str(llama), device="cpu"), **SHORT), task)
    assert "do not fit" not in caplog.text
    window = max(map(len, whole.values())) + 8  # a token a character, but none for the start token
    results = run(task, model=HFLM(str(llama), device="cpu", max_length=window), **SHORT)
    assert "1 prompt(s) do not fit the model's window" in caplog.text
    assert record(results, task)["prompts_cut"] == 1
    assert "prompts cut" in results["results"][task]["alias"]


def test_the_text_back_end_is_told_what_to_use_for_images(llama):
    with pytest.raises(MedtasksError, match=r"HFLM takes only text. Use --model hf-multimodal"):
        run("asclepius", model=HFLM(str(llama), device="cpu"))
