"""`medtasks run`: the harness's command, checked before the model loads."""

import json
import logging
import os
import re
import subprocess
import sys

import pytest
from lm_eval.tasks import TaskManager

from medtasks import tasks_path
from medtasks.base.redaction import without_secrets
from medtasks.harness.bridge.backends.continuous_batching import ContinuousBatching
from medtasks.harness.bridge.backends.prefix_cache import PrefixCache
from medtasks.harness.launch import _is_packs
from tests.support.harness import SAMPLE, local_gsm8k, run

# Loading this would fail with another message, so any of ours came before it.
NO_MODEL = ("--model_args", "pretrained=/no/such/model", "--device", "cpu")


@pytest.fixture
def launch(medtasks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return lambda tasks, *flags, data=SAMPLE: medtasks(
        "run", "--tasks", tasks, "--data-dir", data, *flags
    )


def chat_flags(server, **extra):
    arguments = ",".join(f"{k}={v}" for k, v in server.chat(**extra)["model_args"].items())
    return "--model", "local-chat-completions", "--model_args", arguments, "--apply_chat_template"


def saved(folder):
    (path,) = folder.rglob("results_*.json")
    return json.loads(path.read_text(encoding="utf-8"))


def test_it_scores_as_the_harness_does_and_prints_the_summary(launch, server, tmp_path):
    server.answer = lambda request: "b" if request.images else "頭痛、発熱"
    tasks = "asclepius,jmedbench_nrner"
    status, output, _ = launch(tasks, *chat_flags(server), "--num_fewshot", "1")
    ours, server.requests = [request.body for request in server.requests], []
    stock = run(tasks, **server.chat(), num_fewshot=1)
    assert status == 0
    # Ours go out several at a time, so they arrive in any order.
    theirs = [request.body for request in server.requests]
    assert sorted(ours, key=json.dumps) == sorted(theirs, key=json.dumps)
    scores = saved(tmp_path / "results")["results"], stock["results"]
    assert len({json.dumps(each, sort_keys=True) for each in scores}) == 1  # as text, for NaN
    assert len(list(tmp_path.glob("results/loopback/samples_*.jsonl"))) == 6
    lines = output.splitlines()
    assert lines[0] == "Scorecard of loopback"
    assert [line.split()[0] for line in lines[4:8]] == [
        *("asclepius", "asclepius_report", "asclepius_report", "jmedbench_nrner")
    ]
    assert len(lines) < 15
    assert "It took 12 requests" in output


def test_there_is_one_bar_for_all_tasks_and_kinds_of_request(launch, llama, monkeypatch):
    monkeypatch.setattr("tqdm.std.tqdm._instances", set())  # other tests' bars would move it down
    model = ("--model_args", f"pretrained={llama}", "--device", "cpu", "--limit", "2")
    tasks = "jmedbench_jmmlu_medical,asclepius_yesno_blind,jmedbench_nrner"
    status, _, errors = launch(tasks, *model, "--gen_kwargs", "max_gen_toks=2")
    bars = [line for line in errors.splitlines() if "%|" in line and "Loading" not in line]
    assert status == 0
    assert all("/12 requests" in bar and bar.rstrip().endswith("left") for bar in bars)
    assert "12/12" in bars[-1]  # two items of four options, and two of each other task


def test_a_resumed_run_counts_what_it_kept(launch, server):
    server.answer = lambda request: "yes" if len(server.requests) < 3 else (401, {})
    flags = chat_flags(server, num_concurrent=1)
    assert launch("asclepius", *flags)[0] == 2
    server.requests, server.answer = [], lambda request: "yes"
    assert "10/10 requests" in launch("asclepius", *flags)[2]
    assert len(server.requests) == 8


def test_a_price_gives_the_cost_of_a_finished_run(launch, medtasks, server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 50}
    server.answer = lambda request: {"choices": [{"message": {"content": "A"}}], "usage": usage}
    ran = launch("asclepius", *chat_flags(server), "--price", "2,10", "--json")[1]
    later = medtasks("summary", "results", "--price", "2,10", "--json")[1]
    for output in (ran, later):
        assert json.loads(output)["tables"][-1]["rows"] == [
            {"prompt_tokens": 10_000, "output_tokens": 500, "cost": pytest.approx(0.025)}
        ]
    server.answer = lambda request: {"choices": [{"message": {"content": "A"}}]}
    launch("jmedbench_nrner", *chat_flags(server))
    output = medtasks("summary", "results", "--price", "2,10")[1]
    assert "no count of tokens for jmedbench_nrner" in output
    assert "0.025" not in output.rpartition("Cost")[2]


def test_the_long_tables_come_on_request_and_the_scorecard_last(launch, server):
    output = launch("asclepius_mc", *chat_flags(server), "--tables")[1]
    assert output.index("|Filter") < output.index("by specialty") < output.index("Scorecard")


def test_a_warning_is_given_once_for_all_its_tasks(launch, server):
    server.answer = lambda request: "Hard to say."
    _, output, errors = launch("asclepius", *chat_flags(server))
    (warning,) = [line for line in errors.splitlines() if "are invalid" in line]
    assert warning.endswith("Likewise: asclepius_yesno, asclepius_severity.")
    assert "% invalid" in output


@pytest.mark.parametrize(("flags", "prompts"), [((), 2), (("--no-prefix-reuse",), 0)])
def test_it_reuses_prefixes_unless_told_not_to(launch, llama, monkeypatch, flags, prompts):
    read, score = [], PrefixCache.score
    monkeypatch.setattr(PrefixCache, "score", lambda *args: read.append(1) or score(*args))
    model = ("--model_args", f"pretrained={llama}", "--device", "cpu", "--limit", "2")
    assert launch("jmedbench_jmmlu_medical", *model, *flags)[0] == 0
    assert len(read) == prompts


@pytest.mark.parametrize(
    ("flags", "calls"), [((), 1), (("--metadata", '{"continuous_batching": false}'), 0)]
)
def test_it_batches_continuously_unless_told_not_to(launch, llama, monkeypatch, flags, calls):
    offered, responses = [], ContinuousBatching.responses
    monkeypatch.setattr(
        ContinuousBatching, "responses", lambda *args: offered.append(1) or responses(*args)
    )
    model = ("--model_args", f"pretrained={llama}", "--device", "cpu")
    assert launch("jmedbench_nrner", *model, "--gen_kwargs", "max_gen_toks=2", *flags)[0] == 0
    assert len(offered) == calls


def test_an_api_run_imports_no_torch_and_indexes_only_the_pack(server, tmp_path):
    script = (
        "import sys, lm_eval.tasks._index as index\n"
        "from medtasks.cli.main import main\n"
        "stock, indexed = index.TaskIndex.build, []\n"
        "index.TaskIndex.build = staticmethod(lambda p: indexed.extend(p) or stock(p))\n"
        "status = main(sys.argv[1:])\n"
        "print(status, 'torch' in sys.modules, *indexed, file=sys.stderr)"
    )
    flags = ("run", "--tasks", "jmedbench_nrner,asclepius_yes*", *chat_flags(server), "--json")
    done = subprocess.run(
        [sys.executable, "-c", script, *flags],
        cwd=tmp_path,
        env=os.environ | {"MEDTASKS_DATA": str(SAMPLE)},
        capture_output=True,
        text=True,
    )
    assert done.stderr.splitlines()[-1] == f"0 False {tasks_path()}"
    assert (tmp_path / json.loads(done.stdout)["results_file"]).is_file()
    assert saved(tmp_path)["lm_eval_version"]
    assert not re.search("Building contexts|INFO|fatal", done.stderr)


def test_every_name_in_the_pack_is_known_as_such():
    names = TaskManager(include_path=tasks_path(), include_defaults=False).all_tasks
    assert all(map(_is_packs, names))
    assert not any(map(_is_packs, ["medqa_4options", "med*", "*_blind", "asclepius_own.yaml"]))


def test_other_tasks_run_beside_ours_and_no_key_is_shown_or_saved(
    launch, server, tmp_path, monkeypatch, caplog
):
    indexes = []

    def manager(**options):  # the built-in index takes too long for a test
        indexes.append(options["include_defaults"])
        return TaskManager(**options | {"include_defaults": False})

    monkeypatch.setattr("medtasks.harness.launch.TaskManager", manager)
    (tmp_path / "own").mkdir()
    server.answer = lambda request: "#### 2"
    flags = (
        *chat_flags(server, api_key="sk-secret"),
        "--include_path",
        local_gsm8k(tmp_path / "own"),
    )
    with caplog.at_level(logging.INFO, "lm_eval"):
        status, output, errors = launch("sums,asclepius_yesno", *flags, "-o", "out")
    assert (status, indexes) == (0, [True])
    assert saved(tmp_path / "out")["results"]["sums"]["exact_match,strict-match"] == 0.5
    assert "Initializing" in caplog.text
    files = [path.read_text(encoding="utf-8") for path in tmp_path.glob("out/*/*")]
    assert not any("sk-secret" in text for text in [output, errors, caplog.text, *files])


def test_a_config_file_gives_the_flags(medtasks, launch, server, tmp_path):
    options = server.chat(api_key="sk-secret") | {"output_path": "out/mine.json"}
    (tmp_path / "run.yaml").write_text(json.dumps(options))
    status, output, _ = launch("asclepius_yesno", "--config", "run.yaml")
    assert status == 0
    assert "Saved: out/mine_20" in output
    assert "sk-secret" not in output


@pytest.mark.parametrize(
    ("tasks", "flags", "message"),
    [
        ("asclepius", ("--model", "hf"), "HFLM takes only text"),
        ("asclepius_judged", ("--model", "hf-multimodal"), "This needs a judge"),
        ("asclepius", ("--model", "hf-multimodal", "-a", "max_images=1"), "max_images=1"),
        ("asclepius", ("--model", "local-chat-completions"), "Add --apply_chat_template"),
        (
            "jmedbench_crade",
            ("--model", "local-chat-completions", "--apply_chat_template"),
            "can run: --tasks jmedbench_crade_gen",
        ),
        ("asclepius_typo", (), "Tasks not found: asclepius_typo"),
        ("asclepius,asclepius_mc", ("--model", "hf-multimodal"), "Name only one"),
        ("asclepius", ("--model", "hf-typo"), "no back end 'hf-typo'"),
        ("asclepius", ("--no_such_flag",), "unrecognized arguments: --no_such_flag"),
        ("asclepius", ("--fewshot_as_multiturn",), "`apply_chat_template` must be set"),
        ("asclepius", ("--output_path", f"{__file__}/out"), "Give another --output_path"),
    ],
)
def test_what_would_stop_the_run_stops_it_before_the_model_loads(launch, tasks, flags, message):
    status, output, errors = launch(tasks, *NO_MODEL, *flags)
    assert (status, output) == (2, "")
    assert message in errors.rpartition("error: ")[2]


def test_data_is_checked_before_the_model_loads(launch, data):
    (train,) = data.glob("jmedbench/**/nrner/train.jsonl")
    train.write_text('{"text": "x"}\n')
    _, _, errors = launch("jmedbench_nrner", *NO_MODEL, "--num_fewshot", "1", data=data)
    assert "train.jsonl: the column 'labels' is missing" in errors
    next(data.glob("asclepius/images/*")).unlink()
    _, _, errors = launch("asclepius", "--model", "hf-multimodal", *NO_MODEL, data=data)
    assert "images of asclepius are missing" in errors


def test_predicting_only_needs_no_judge(launch, server):
    status, output, _ = launch("asclepius_judged", *chat_flags(server), "--predict_only")
    assert status == 0
    assert "Saved: " in output


def test_a_server_that_refuses_is_one_line(launch, server):
    server.answer = lambda request: (401, {})
    status, _, errors = launch("asclepius_yesno", *chat_flags(server))
    assert status == 2
    assert "does not work (status 401: the key is missing" in errors.splitlines()[-1]


def test_secrets_are_told_from_settings():
    settings = {"model": "org/m", "think_end_token": "</think>", "max_gen_toks": 5}
    secrets = {"api_key": "k", "auth_token": "k", "token": "k", "header": {"X-Auth": "k"}}
    address = {"base_url": "http://user:k@127.0.0.1:1/v1?key=k"}
    assert without_secrets(settings | secrets | address) == (
        settings | dict.fromkeys(secrets, "(hidden)") | {"base_url": "http://127.0.0.1:1/v1"}
    )
