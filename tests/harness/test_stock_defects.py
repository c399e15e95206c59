"""Each defect that docs/bridge.md lists, shown on the stock harness.

When one of these fails after an upgrade, its repair can go.
"""

import gc
import json

import pytest
from aiohttp import ClientResponseError
from lm_eval.api.group import Group
from lm_eval.api.instance import Instance
from lm_eval.api.model import CachingLM, hash_args
from lm_eval.models import api_models
from lm_eval.models.hf_vlms import HFMultimodalLM
from lm_eval.models.huggingface import HFLM
from lm_eval.models.openai_completions import LocalChatCompletion, OpenAIChatCompletion
from lm_eval.tasks import TaskManager
from PIL import Image

from medtasks import tasks_path
from tests.support.harness import SAMPLE, local_gsm8k, run
from tests.support.server import Raw, chat_response
from tests.support.tiny_models import chat_template

RED, BLUE = Image.new("RGB", (32, 32), "red"), Image.new("RGB", (32, 32), "blue")


def request(prompt, *images, **settings):
    extra = ({"visual": list(images)},) if images else ()
    settings = {"until": [], "max_gen_toks": 2} | settings
    return Instance("generate_until", {}, (prompt, settings, *extra), idx=0)


def chat(text):
    return api_models.JsonChatStr(json.dumps([{"role": "user", "content": text}]))


@pytest.fixture
def api(server):
    return LocalChatCompletion(**server.chat()["model_args"])


@pytest.fixture
def vlm(llava):
    return HFMultimodalLM(str(llava), device="cpu")


def test_api_drops_the_second_image_leaves_placeholders_and_puts_text_last(api, server):
    api.generate_until([request(chat("q<image><image>"), RED, BLUE)])
    (sent,) = server.requests
    assert [part["type"] for part in sent.parts] == ["image_url", "text"]
    assert sent.text == "q<image><image>"


def test_api_drops_images_after_a_text_request(api, server):
    api.generate_until([request(chat("text")), request(chat("image"), RED)])
    assert [sent.images for sent in server.requests] == [[], []]


def test_api_crashes_on_text_after_an_image_request(api):
    with pytest.raises(ValueError, match="not enough values to unpack"):
        api.generate_until([request(chat("image"), RED), request(chat("text"))])


def test_hf_multimodal_cannot_mix_image_and_text_requests(vlm):
    with pytest.raises(ValueError, match="values to unpack"):
        vlm.generate_until([request("text"), request("<image>", RED)])


def test_hf_multimodal_has_no_likelihoods_with_images(vlm):
    asked = Instance("loglikelihood", {}, ("<image>", "A", {"visual": [RED]}), idx=0)
    with pytest.raises(NotImplementedError):
        vlm.loglikelihood([asked])


def test_concurrent_api_builds_every_body_before_the_first_is_answered(server, monkeypatch):
    api = LocalChatCompletion(**server.chat(num_concurrent=2)["model_args"])
    built, at_first_answer = [], []
    stock = api.create_message
    monkeypatch.setattr(api, "create_message", lambda m: built.append(m) or stock(m))
    server.answer = lambda _: at_first_answer.append(len(built)) or "A"
    api.generate_until([request(chat(str(number))) for number in range(9)])
    assert at_first_answer[0] == 9


def test_openai_samples_any_model_with_a_5_in_its_name(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    arguments = server.chat()["model_args"] | {"model": "gpt-4o-2024-05-13"}
    OpenAIChatCompletion(**arguments).generate_until([request(chat("q"), temperature=0)])
    assert server.requests[0].body["temperature"] == 1


def test_api_scores_a_placeholder_for_null_content(api, server, monkeypatch):
    monkeypatch.setattr(api_models, "LMEVAL_MODEL_NONE_ANSWER_PLACEHOLDER", "B")
    server.answer = lambda _: chat_response("length", content=None)
    assert api.generate_until([request(chat("q"))]) == ["B"]


def test_api_takes_an_error_with_status_200_for_an_empty_reply(api, server):
    server.answer = lambda _: {"error": {"message": "over quota"}}
    assert api.generate_until([request(chat("q"))]) == [""]


def test_api_takes_an_aborted_reply_for_a_whole_one(api, server):
    server.answer = lambda _: chat_response("abort", content="The ans")
    assert api.generate_until([request(chat("q"))]) == ["The ans"]


def test_concurrent_api_logs_the_key_with_a_failure(server, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.answer = lambda _: Raw(500, {})
    api = LocalChatCompletion(**server.chat(num_concurrent=2)["model_args"])
    with pytest.raises(ClientResponseError):
        api.generate_until([request(chat("q"))])
    assert "sk-secret" in caplog.text


def test_half_a_surrogate_pair_cuts_the_samples_short_without_an_error(server, tmp_path):
    server.answer = lambda _: "\ud83d"
    run("sums", include=[local_gsm8k(tmp_path)], output=tmp_path / "out", **server.chat())
    (samples,) = tmp_path.glob("out/*/samples_*")
    assert not samples.read_bytes()


def test_hf_multimodal_caches_a_reply_under_its_text_alone(vlm, tmp_path):
    cache = CachingLM(vlm, str(tmp_path / "cache.db"))
    asked = request("<image>", RED)
    vlm.generate_until([asked])
    assert list(cache.dbdict) == [hash_args("generate_until", asked.args[:2])]


def test_hf_multimodal_doubles_the_start_token(vlm):
    prompt = vlm.apply_chat_template([{"role": "user", "content": "<image>"}])
    assert vlm.tok_batch_multimodal_encode([prompt], [[RED]])["input_ids"][0, :2].tolist() == [0, 0]


def test_hf_multimodal_cuts_a_long_prompt_in_silence(llava, caplog):
    vlm = HFMultimodalLM(str(llava), device="cpu", max_length=40)
    caplog.clear()
    first, second = vlm.generate_until([request(x * 99 + "?" * 30 + "<image>", RED) for x in "ab"])
    assert first == second
    assert not [entry for entry in caplog.records if "truncat" in entry.getMessage()]


def test_hf_multimodal_collects_garbage_after_every_batch(vlm, monkeypatch):
    collections = []
    monkeypatch.setattr(gc, "collect", lambda: collections.append(1))
    vlm.generate_until([request("<image>", RED), request("<image>", BLUE)])
    assert len(collections) == 2


def test_hf_drops_a_system_message_that_its_template_refuses(llama):
    model = HFLM(str(llama), device="cpu")
    model.tokenizer.chat_template = chat_template(
        first="{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    )
    messages = [{"role": "system", "content": "rule"}, {"role": "user", "content": "q"}]
    assert "rule" not in model.apply_chat_template(messages)


def test_hf_ignores_max_new_tokens_beside_a_tasks_cap(llama):
    model = HFLM(str(llama), device="cpu")
    capped, raised = model.generate_until([request("q"), request("q", max_new_tokens=30)])
    assert capped == raised


def test_a_prompts_last_line_feed_is_scored_with_the_continuation(llama):
    model = HFLM(str(llama), device="cpu")
    _, continuation = model._encode_pair("question\n", " answer")
    assert model.tok_decode(continuation) == "\n answer"


def test_the_request_cache_hides_changed_data(server, tmp_path, monkeypatch):
    monkeypatch.setattr("lm_eval.caching.cache.PATH", str(tmp_path / "requests"))
    options = {"include": [local_gsm8k(tmp_path)], "cache_requests": True, **server.chat()}
    run("sums", **options)
    rows = tmp_path / "sums.jsonl"
    rows.write_text(rows.read_text().replace("What is", "Work out"))
    run("sums", **options)
    assert not any("Work out" in sent.text for sent in server.requests)


def test_a_failure_in_scoring_loses_the_replies(server, tmp_path, monkeypatch):
    monkeypatch.setattr("lm_eval.api.task.ConfigurableTask.process_results", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run("sums", include=[local_gsm8k(tmp_path)], output=tmp_path / "out", **server.chat())
    assert server.requests
    assert not (tmp_path / "out").exists()


def test_hf_multimodal_trims_to_max_images_in_silence(llava):
    vlm = HFMultimodalLM(str(llava), device="cpu", max_images=1)
    encoded = vlm.tok_batch_multimodal_encode(["<image><image>"], [[RED, BLUE]])
    assert len(encoded["pixel_values"]) == 1


def test_a_task_s_record_holds_the_model_s_key(server, tmp_path):
    results = run("sums", include=[local_gsm8k(tmp_path)], **server.chat(api_key="sk-secret"))
    assert results["configs"]["sums"]["metadata"]["api_key"] == "sk-secret"


def test_a_group_warns_of_a_task_without_its_metric(caplog):
    manager = TaskManager(
        include_path=tasks_path(), include_defaults=False, metadata={"data_dir": SAMPLE}
    )
    group = manager.load("asclepius")["groups"]["asclepius"]
    Group.aggregate(group, {"asclepius_mc": {"acc,none": 1.0, "sample_len": 2}})
    assert "is missing in" in caplog.text


def test_api_samples_with_one_seed_and_takes_no_choices_for_a_reply(api, server):
    server.answer = lambda request: {}
    assert api.generate_until([request(chat("q"), do_sample=True, temperature=1)] * 2) == ["", ""]
    assert [sent.body["seed"] for sent in server.requests] == [1234, 1234]


def test_a_questions_own_image_tag_becomes_an_image(vlm):
    vlm.processor.chat_template = chat_template().replace("'<image>'", "'(an image)'")
    assert "(an image)" in vlm.apply_chat_template(
        [{"role": "user", "content": "Is <image> HTML?"}]
    )


def test_the_prompt_is_read_again_for_each_option(llama):
    model, read = HFLM(str(llama), device="cpu"), []
    model.model.register_forward_pre_hook(lambda _module, args: read.append(args[0].numel()))
    model.loglikelihood([Instance("loglikelihood", {}, ("x" * 99, o), 0) for o in ("yes", "no")])
    assert sum(read) > 2 * 99


def test_one_model_gets_anothers_cached_answer(server, tmp_path):
    server.answer = lambda request: request.body["model"]
    for name in ("first", "second"):
        model = LocalChatCompletion(**server.chat()["model_args"] | {"model": name})
        cached = CachingLM(model, str(tmp_path / "cache.db"))
        assert cached.generate_until([request(chat("q"))]) == ["first"]


def test_each_of_two_cpu_ranks_takes_itself_for_the_only_one(llama, monkeypatch):
    monkeypatch.setattr("accelerate.Accelerator.num_processes", 2)
    model = HFLM(str(llama), device="cpu")
    assert (model.accelerator.num_processes, model.world_size) == (2, 1)
