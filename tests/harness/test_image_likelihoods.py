"""Log-likelihoods with images, against one plain forward pass for each."""

from types import SimpleNamespace

import pytest
import torch
from lm_eval.api.instance import Instance
from lm_eval.models.hf_vlms import HFMultimodalLM
from PIL import Image

from medtasks import MedtasksError
from medtasks.base.settings import Settings
from medtasks.benchmark import IMAGE_PLACE
from medtasks.data.images import ImageFile
from medtasks.harness.bridge.backends import backend_for
from medtasks.harness.bridge.backends.vllm_vision import VllmVisionBackend
from medtasks.harness.continuations import Continuation, Rule
from tests.support.harness import SAMPLE, run
from tests.support.plain_pass import Plain
from tests.support.tiny_models import chat_template

IMAGES = {path.stem: ImageFile.inspect(path.stem, path) for path in SAMPLE.glob("*/images/*")}
# Prompts of different lengths, with one image or two, and choices of different lengths.
ITEMS = [
    ("Broken?", ["bone_broken"], [" yes", " no, it is whole"]),
    ("Broken?", ["bone_whole"], [" yes", " no, it is whole"]),
    ("Which of these two shows the larger heart?", ["chest_clear", "smear_three"], ["A", "B"]),
    ("Which of these two shows the larger heart?", ["smear_three", "chest_clear"], ["A", "B"]),
    ("?", ["vital_signs", "smear_four"], [" はい", "x"]),
]


def paths(image_ids):
    return [IMAGES[image].path for image in image_ids]


def requests_for(backend):
    requests = []
    for number, (question, image_ids, choices) in enumerate(ITEMS):
        images = [IMAGES[image] for image in image_ids]
        content = question + IMAGE_PLACE * len(images)
        prompt = backend.chat_prompt([{"role": "user", "content": content}], images)
        extra = backend.image_arguments(images)
        requests += [
            Instance("loglikelihood", {}, (prompt, choice, extra), 0, ("task", number, 1))
            for choice in choices
        ]
    return requests


def expected_sums(folder, requests):
    plain = Plain(folder)
    return [
        plain.log_probabilities(*request.args[:2], paths(ITEMS[request.doc_id][1])).sum().item()
        for request in requests
    ]


@pytest.mark.parametrize(("batch_size", "reuse"), [(1, True), (4, True), (1, False), (4, False)])
@pytest.mark.parametrize("architecture", ["llava", "gemma"])
def test_batches_equal_plain_forward_passes(request, architecture, batch_size, reuse):
    folder = request.getfixturevalue(architecture)
    backend = backend_for(HFMultimodalLM(str(folder), device="cpu", batch_size=batch_size))
    backend.settings = Settings(reuse_prefixes=reuse)
    requests = requests_for(backend)
    sums = [value for value, _ in backend.loglikelihood(requests, IMAGES)]

    assert sums == pytest.approx(expected_sums(folder, requests), abs=1e-4, rel=0)
    assert backend.prefixes.works
    assert abs(sums[0] - sums[2]) > 1e-3, "another image must change it"
    assert abs(sums[4] - sums[6]) > 1e-3, "so must another order of images"


def test_only_the_continuations_logits_are_computed_and_letters_share_a_pass(llava):
    model = HFMultimodalLM(str(llava), device="cpu")
    shapes = []
    model.model.lm_head.register_forward_hook(lambda *call: shapes.append(call[2].shape[:2]))
    backend = backend_for(model)
    backend.settings = Settings(reuse_prefixes=False)
    backend.loglikelihood(requests_for(backend)[:6], IMAGES)
    assert sorted(shapes) == [(1, 1), (1, 4), (1, 4), (1, 16), (1, 16)]


@pytest.mark.parametrize("chat", [True, False])
@pytest.mark.parametrize("suffix", ["", "_blind"])
def test_gd_takes_the_letters_and_ps_the_mean_over_the_options_tokens(llava, suffix, chat):
    model = HFMultimodalLM(str(llava), device="cpu", batch_size=4)
    spaced = (
        "[{{ m.role }}] "
        + chat_template().partition("[{{ m.role }}]")[2].rpartition("{% endfor %}")[0]
    )
    model.processor.chat_template = chat_template(each=spaced)
    gd, ps = f"mediconfusion_gd{suffix}", f"mediconfusion_ps{suffix}"
    results = run(f"{gd},{ps}", model=model, apply_chat_template=chat)

    plain = Plain(llava)
    for task in (gd, ps):
        right = 0
        for sample in results["samples"][task]:
            item, prompt = sample["doc"], sample["arguments"][0][0]
            choices = ["A", "B"] if task == gd else [f" {option}" for option in item["options"]]
            images = [] if suffix else paths(item["images"])
            expected = [plain.log_probabilities(prompt, c, images).mean().item() for c in choices]
            assert [value for value, _ in sample["filtered_resps"]] == pytest.approx(
                expected, abs=1e-4
            )
            assert (item["options"][0] in prompt) == (task == gd)
            right += "AB"[expected[1] > expected[0]] == item["target"]
        assert results["results"][task]["acc,none"] == right / 6


def test_a_prompts_last_space_is_never_scored_twice_or_lost():
    def encode(text):  # a space joins the word after it, as in most tokenizers
        return text.replace(" ", "\0 ").split("\0")

    assert Continuation.after("Answer: ", "no way", Rule(), encode) == (1, (" no", " way"))
    assert Continuation.after("Answer:", " no", Rule(), encode) == (0, (" no",))
    assert Continuation.after("Answer: ", "A", Rule(encode_alone=True), encode) == (0, ("A",))


def test_the_cache_tells_a_pairs_images_apart_and_notices_a_new_file(llava, data, tmp_path):
    model = HFMultimodalLM(str(llava), device="cpu")
    passes = []
    model.model.register_forward_hook(lambda *call: passes.append(1))

    def likelihoods():
        results = run("mediconfusion_gd", data=data, model=model, use_cache=str(tmp_path / "c"))
        return [sample["filtered_resps"] for sample in results["samples"]["mediconfusion_gd"]]

    first = likelihoods()
    assert first[0] != first[1]
    asked = len(passes)
    assert (likelihoods(), len(passes)) == (first, asked)
    Image.new("RGB", (9, 9), "red").save(data / "mediconfusion" / "images" / "101.jpg")
    again = likelihoods()
    assert (again[0] != first[0], again[1:], len(passes)) == (True, first[1:], asked + 1)


def like_vllm(llava, *, appends=()):
    """Stands in for the engine: it expands image tokens and reports prompt log-probabilities."""
    model = HFMultimodalLM(str(llava), device="cpu")

    def output(prompt):
        tokens = [
            t for token in prompt["prompt_token_ids"] for t in [token] * (16 if token == 3 else 1)
        ]
        tokens += appends
        pixels = model.processor.image_processor(
            prompt["multi_modal_data"]["image"], return_tensors="pt"
        )
        with torch.no_grad():
            scores = (
                model.model(input_ids=torch.tensor([tokens]), **pixels).logits[0].log_softmax(-1)
            )
        entries = [
            {token: SimpleNamespace(logprob=row[token].item(), rank=int((row >= row[token]).sum()))}
            for row, token in zip(scores, tokens[1:], strict=False)
        ]
        return SimpleNamespace(prompt_token_ids=tokens, prompt_logprobs=[None, *entries])

    model._multimodal_model_generate = lambda requests, generate: list(map(output, requests))
    return VllmVisionBackend(model)


def test_vllms_prompt_log_probabilities_are_read_from_the_end(llava):
    backend = like_vllm(llava)
    requests = requests_for(backend)
    sums = [value for value, _ in backend.loglikelihood(requests, IMAGES)]
    assert sums == pytest.approx(expected_sums(llava, requests), abs=1e-4)

    with pytest.raises(MedtasksError, match="do not line up"):
        like_vllm(llava, appends=[1]).loglikelihood(requests, IMAGES)
