"""The bridge, seen from an API server."""

import json

import lm_eval
import pytest
from lm_eval.tasks import TaskManager
from PIL import Image

from medtasks import MedtasksError, tasks_path
from medtasks.data.images import ImageFile
from tests.support.harness import SAMPLE, local_gsm8k, replies, run
from tests.support.server import chat_response

IMAGES = SAMPLE / "asclepius" / "images"


@pytest.mark.parametrize("concurrent", [1, 4])
def test_text_comes_first_then_each_image_file_as_it_is(server, concurrent):
    run("asclepius_severity", **server.chat(num_concurrent=concurrent))
    request = next(request for request in server.requests if "vital signs" in request.text)
    assert [part["type"] for part in request.parts] == ["text", "image_url", "image_url"]
    assert request.images == [
        (IMAGES / "chest_opacities.jpg").read_bytes(),
        (IMAGES / "vital_signs.png").read_bytes(),
    ]
    assert request.parts[1]["image_url"]["url"].startswith("data:image/jpeg;base64,")


def test_an_image_is_encoded_only_when_its_request_has_its_turn(server, data, monkeypatch):
    path = data / "asclepius" / "Asclepius_bench.json"
    row = json.loads(path.read_text())[0]
    path.write_text(json.dumps([row | {"question_id": number} for number in range(30)]))
    encoded, in_memory = [], []
    stock = ImageFile.encode
    monkeypatch.setattr(ImageFile, "encode", lambda image: encoded.append(image) or stock(image))
    server.answer = lambda request: in_memory.append(len(encoded) - len(in_memory)) or "A"

    run("asclepius_mc", data=data, **server.chat(num_concurrent=2))
    assert len(encoded) == 30
    assert max(in_memory) <= 2


@pytest.mark.parametrize("order", ["sums,asclepius", "asclepius,sums,jmedbench_ner"])
def test_the_harness_s_own_task_is_asked_and_scored_as_without_the_pack(server, tmp_path, order):
    server.answer = lambda request: "#### 2"
    options = {"include": [local_gsm8k(tmp_path)], **server.chat()}
    alone = run("sums", **options)["results"]["sums"]
    bodies = [request.body for request in server.requests]
    server.requests.clear()
    mixed = run(order, **options)["results"]["sums"]

    assert [request.body for request in server.requests if "What is" in request.text] == bodies
    assert mixed == alone
    assert alone["exact_match,strict-match"] == 0.5


def test_the_cache_tells_images_apart_and_notices_a_replaced_file(server, data, tmp_path):
    broken = (IMAGES / "bone_broken.png").read_bytes()
    server.answer = lambda request: "Yes" if request.images == [broken] else "No"
    options = {"data": data, "use_cache": str(tmp_path / "cache"), **server.chat()}

    for _ in range(2):  # items 3 and 4 differ in nothing but their image
        assert replies(run("asclepius_yesno", **options), "asclepius_yesno") == {
            "3": "Yes",
            "4": "No",
        }
        assert len(server.requests) == 2
    Image.new("L", (9, 9)).save(data / "asclepius" / "images" / "bone_broken.png")
    assert replies(run("asclepius_yesno", **options), "asclepius_yesno") == {"3": "No", "4": "No"}
    assert len(server.requests) == 3


def test_the_request_cache_never_hides_an_edit(server, data, tmp_path, monkeypatch):
    monkeypatch.setattr("lm_eval.caching.cache.PATH", str(tmp_path / "requests"))
    path = data / "asclepius" / "Asclepius_bench.json"
    run("asclepius_yesno", data=data, cache_requests=True, **server.chat())
    path.write_text(path.read_text().replace("broken?", "fractured?"))
    run("asclepius_yesno", data=data, cache_requests=True, **server.chat())
    assert ["fractured" in request.text for request in server.requests] == [False] * 2 + [True] * 2


def test_max_images_that_would_drop_an_image_stops_the_run(server):
    with pytest.raises(MedtasksError, match=r"Item 6 .* max_images=1 would drop 1. Remove max_im"):
        run("asclepius", **server.chat(max_images=1))
    assert not server.requests
    run("asclepius_mc", **server.chat(max_images=1))
    run("asclepius_report", **server.chat(max_images=2))
    assert [len(request.images) for request in server.requests] == [1, 1, 2, 2]


@pytest.mark.parametrize("backend", ["dummy", "completions"])
def test_a_text_only_back_end_is_told_what_to_use(server, backend):
    options = server.completions() if backend == "completions" else {"model": "dummy"}
    with pytest.raises(MedtasksError, match=r"(?s)takes only text.*hf-multimodal.*asclepius_blind"):
        run("jmedbench_ner,asclepius", **options)
    assert not server.requests


def test_a_chat_api_needs_the_chat_flag(server):
    with pytest.raises(MedtasksError, match="Add --apply_chat_template"):
        run("asclepius", **server.chat() | {"apply_chat_template": False})


@pytest.mark.parametrize("concurrent", [1, 8])
@pytest.mark.parametrize("name", ["gpt-4o-2024-05-13", "gpt-5-mini"])
def test_a_models_name_changes_no_field(server, monkeypatch, name, concurrent):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    options = server.chat("openai-chat-completions", num_concurrent=concurrent)
    options["model_args"]["model"] = name
    run("asclepius_mc", **options)
    assert [request.body | {"messages": None} for request in server.requests] == 2 * [
        {
            "messages": None,
            "model": name,
            "max_completion_tokens": 256,
            "temperature": 0,
            "seed": 1234,
        }
    ]


@pytest.mark.parametrize("name", ["max_gen_toks", "max_tokens", "max_new_tokens"])
def test_gen_kwargs_override_every_cap(server, name):
    run("asclepius_report,jmedbench_nrner", gen_kwargs={name: 77}, **server.chat())
    settings = {key for request in server.requests for key in request.body if "max_" in key}
    assert settings == {"max_tokens"}
    assert {request.body["max_tokens"] for request in server.requests} == {77}


@pytest.mark.parametrize("concurrent", [1, 4])
@pytest.mark.parametrize(
    "message",
    [
        {"content": "<think>The answer is B"},
        {"content": None, "reasoning_content": "The answer is B"},
        {"content": ""},
    ],
)
def test_running_out_of_tokens_while_reasoning_names_the_flag(server, caplog, message, concurrent):
    server.answer = lambda request: chat_response("length", **message)
    scores = run("asclepius_mc", **server.chat(num_concurrent=concurrent))["results"][
        "asclepius_mc"
    ]
    assert (scores["acc,none"], scores["invalid_rate,none"]) == (0, 1)
    assert "2 of 2 responses were cut off before their answer" in caplog.text
    assert """Raise the allowance with --metadata '{"reasoning_tokens": N}'""" in caplog.text


def test_null_content_is_never_scored_as_the_placeholder(server, monkeypatch, caplog):
    monkeypatch.setattr("lm_eval.models.api_models.LMEVAL_MODEL_NONE_ANSWER_PLACEHOLDER", "B")
    server.answer = lambda request: chat_response(content=None)
    assert run("asclepius_mc", **server.chat())["results"]["asclepius_mc"]["invalid_rate,none"] == 1
    assert "lost 2 of 2 items to empty responses" in caplog.text


def test_a_refusal_in_its_own_field_is_counted(server):
    server.answer = lambda request: chat_response(content=None, refusal="I can't help with that.")
    assert run("asclepius_mc", **server.chat())["results"]["asclepius_mc"]["refusal_rate,none"] == 1


def test_an_error_with_status_200_is_no_reply(server):
    server.answer = lambda request: {"error": {"message": "key sk-secret is over quota"}}
    with pytest.raises(MedtasksError, match="error in place of a response") as error:
        run("asclepius_mc", **server.chat())
    assert "sk-secret" not in str(error.value)


def test_num_fewshot_on_a_zero_shot_benchmark_warns_and_stays_zero(server, caplog):
    results = run("asclepius_mc,jmedbench_bc2gm_jp", num_fewshot=2, **server.chat())
    assert results["n-shot"] == {"asclepius_mc": 0, "jmedbench_bc2gm_jp": 2}
    assert "asclepius_mc: it is zero-shot, so it runs with 0, not --num_fewshot 2" in caplog.text
    assert [len(request.body["messages"]) for request in server.requests] == [2, 2, 5, 5]


def test_a_users_system_instruction_comes_before_the_benchmarks(server):
    run("asclepius_mc,jmedbench_nrner", system_instruction="Be brief.", limit=1, **server.chat())
    first, second = (request.body["messages"][0] for request in server.requests)
    assert first["content"].startswith("Be brief.\n\nAct as")
    assert second == {"role": "system", "content": "Be brief."}


def test_no_model_argument_reaches_a_tasks_record_or_our_log(server, caplog):
    results = run("asclepius,jmedbench_ner", **server.chat(api_key="sk-secret"))
    ours = [entry.getMessage() for entry in caplog.records if "medtasks" in entry.name]
    written = json.dumps([results["configs"], results["samples"], ours], default=str)
    assert ours
    assert "sk-secret" not in written


def test_with_the_bridge_off_only_image_tasks_refuse(server, monkeypatch):
    monkeypatch.setenv("MEDTASKS_BRIDGE", "0")
    with pytest.raises(MedtasksError, match="Unset MEDTASKS_BRIDGE"):
        run("jmedbench_nrner,asclepius_mc", **server.chat())
    assert not server.requests
    server.answer = lambda request: "b"
    scores = run("jmedbench_nrner,asclepius_mc_blind", **server.chat())["results"]
    assert scores["asclepius_mc_blind"]["acc,none"] == 0.5


def test_evaluate_works_on_loaded_tasks_and_leaves_the_model_as_it_was(server):
    from lm_eval.models.openai_completions import LocalChatCompletion

    model = LocalChatCompletion(**server.chat()["model_args"])
    manager = TaskManager(
        include_path=tasks_path(), include_defaults=False, metadata={"data_dir": SAMPLE}
    )
    tasks = manager.load("asclepius_report")
    lm_eval.evaluate(lm=model, task_dict=tasks, apply_chat_template=True)
    assert [len(request.images) for request in server.requests] == [2, 2]
    assert not [name for name, value in vars(model).items() if callable(value)]


def test_another_harness_version_stops_the_run(server, monkeypatch):
    monkeypatch.setattr(lm_eval, "__version__", "0.5.0")
    with pytest.raises(MedtasksError, match=r"do not fit lm-eval 0\.5\.0.*pip install"):
        run("asclepius_mc", **server.chat())


def test_a_changed_harness_method_stops_the_run(server, monkeypatch):
    monkeypatch.setattr(
        "lm_eval.models.openai_completions.LocalCompletionsAPI.parse_generations", lambda self: None
    )
    with pytest.raises(MedtasksError, match=r"it has no parse_generations\(outputs\)"):
        run("jmedbench_nrner", **server.completions())
    assert not server.requests
