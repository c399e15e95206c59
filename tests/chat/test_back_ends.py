"""Which of the harness's back ends get the pack's requests, and how they are set up."""

import asyncio
import base64
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from lm_eval.models.openai_completions import LocalChatCompletion

from medtasks import MedtasksError
from tests.support import services
from tests.support.harness import SAMPLE, record, replies, run
from tests.support.server import Server, chat_response
from tests.support.services import TASK, at_first, but_for, case, right

pytestmark = pytest.mark.filterwarnings("ignore:.*ReadOnly")  # of LiteLLM's own types


@pytest.fixture
def litellm_on_loopback(server, monkeypatch):
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # or its import downloads one
    monkeypatch.setenv("OPENAI_API_BASE", f"http://127.0.0.1:{server.server_port}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "0f3a9c-model-key")


def test_anthropics_own_back_end_is_refused_with_the_recipe(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    with pytest.raises(MedtasksError, match=r"local-chat-completions .*anthropic.com/v1/chat/comp"):
        run("jmedbench_nrner", **server.chat("anthropic-chat-completions"))
    assert not server.requests


def test_litellm_with_a_base_url_is_refused(server, litellm_on_loopback, medtasks, tmp_path):
    options = server.chat("litellm")
    with pytest.raises(MedtasksError, match=r"ignores base_url.*OPENAI_API_BASE"):
        run(TASK, **options)
    model = ("--model", "litellm", "--model_args", f"base_url={options['model_args']['base_url']}")
    for command in (("run", "--apply_chat_template", "-o", tmp_path), ("contamination",)):
        errors = medtasks(*command, "--tasks", "jmedbench_crade", "--data-dir", SAMPLE, *model)[2]
        assert "ignores base_url" in errors
    assert not server.requests


def test_litellm_gets_the_same_outcomes(server, litellm_on_loopback, forty, waits, caplog):
    faults = {
        1: services.error(429, "Slow down, 0f3a9c-model-key", {"Retry-After": "8"}),
        2: services.PASSING["500"],
        3: services.PASSING["finish abort"],
        4: services.PASSING["finish error"],
        5: services.PASSING["cut JSON"],
    }
    flaky = {number: at_first(fault) for number, fault in faults.items()}
    server.answer = but_for({7}, services.FILTERED, lambda r: flaky.get(case(r), right)(r))
    model = {"model": "litellm", "model_args": {"model": "openai/loopback", "num_concurrent": 8}}
    results = run(TASK, data=forty, limit=10, apply_chat_template=True, **model)
    assert results["results"][TASK]["acc,none"] == 9 / 10
    assert record(results, TASK)["rejected_items"] == {"7": "filtered"}
    assert [len(request.images) for request in server.requests] == [1] * 15
    assert max(waits) == 8
    assert "0f3a9c" not in caplog.text


def test_litellms_address_is_part_of_the_model(server, litellm_on_loopback, monkeypatch, tmp_path):
    options = {"model": "litellm", "model_args": {"model": "openai/loopback"}, "limit": 1}
    options |= {"use_cache": str(tmp_path / "cache"), "apply_chat_template": True}
    assert replies(run(TASK, **options), TASK) == {"1": "A"}
    with Server() as other:
        other.answer = lambda request: "B"
        monkeypatch.setenv("OPENAI_API_BASE", f"http://127.0.0.1:{other.server_port}/v1")
        assert replies(run(TASK, **options), TASK) == {"1": "B"}


def test_a_certificate_is_checked_unless_the_user_vouches_for_it(tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = Server()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    address = server.chat()["model_args"]["base_url"].replace("http:", "https:")
    with server:
        with pytest.raises(MedtasksError, match="certificate verify failed"):
            run(TASK, **server.chat(base_url=address))
        assert not server.requests
        for trust in ({"ca_cert_path": str(tmp_path / "ca.pem")}, {"verify_certificate": False}):
            run(TASK, limit=1, **server.chat(base_url=address, **trust))
    assert len(server.requests) == 2


def test_a_users_own_way_of_talking_is_kept(server):
    class Signed(LocalChatCompletion):
        def _create_payload(self, *args, **kwargs):
            return super()._create_payload(*args, **kwargs) | {"signed": True}

    run("jmedbench_nrner", model=Signed(**server.chat()["model_args"]), apply_chat_template=True)
    assert [request.body["signed"] for request in server.requests] == [True, True]


def test_the_users_model_args_reach_the_request(server):
    server.answer = lambda request: chat_response(content="Perhaps (d).</r> b")
    options = server.chat(seed=5, eos_string="<end>", think_end_token="</r>", header={"X-A": "1"})
    options["model_args"]["base_url"] = options["model_args"]["base_url"].replace("//", "//me:pw@")
    results = run(TASK, limit=1, gen_kwargs={"reasoning_effort": "low"}, **options)
    (sent,) = server.requests
    assert {"seed": 5, "stop": ["<end>"], "reasoning_effort": "low"}.items() <= sent.body.items()
    assert sent.headers["X-A"] == "1"
    assert sent.authorization == f"Basic {base64.b64encode(b'me:pw').decode()}"
    assert replies(results, TASK) == {"1": "b"}
    assert results["samples"][TASK][0]["reply_details"][0]["reasoning"] == "Perhaps (d)."


def test_the_environments_proxy_carries_the_requests(server, monkeypatch):
    with Server() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
        run(TASK, **server.chat())
    assert (len(proxy.requests), len(server.requests)) == (2, 0)


def test_it_runs_inside_an_event_loop_as_in_a_notebook(server):
    async def cell():
        return run(TASK, **server.chat(num_concurrent=2))

    with ThreadPoolExecutor() as thread:  # Playwright may hold this thread's loop
        assert replies(thread.submit(asyncio.run, cell()).result(), TASK) == {"1": "A", "2": "A"}


@pytest.mark.parametrize(
    ("model_args", "key", "message"),
    [
        ({"base_url": None}, "", "Give the API's whole address"),
        ({"base_url": "localhost:8000/v1"}, "", "Give the API's whole address"),
        ({"header": "X-A: 1"}, "", "`header` in --model_args must map names to values"),
        ({}, "0f3a9c-model-key\r", "its address, key or a header cannot be sent"),
    ],
)
def test_bad_settings_are_named(server, monkeypatch, model_args, key, message):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(MedtasksError, match=message) as stopped:
        run(TASK, **server.chat(**model_args))
    assert "0f3a9c" not in str(stopped.value)
    assert not server.requests
