"""Runs that were made in different ways stay apart, and each can be made again."""

import csv
import json
import os
import subprocess
import zipfile

import pytest
import yaml

from tests.support.saved_runs import KEY, edited_copy, own_data, results_of
from tests.support.shared import REPOSITORY

TASK = "mediconfusion_mc"
HIGH, LOW = (f"0-shot, chat, reasoning_effort={effort}" for effort in ("high", "low"))


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDTASKS_DATA", str(own_data(tmp_path / "data")))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "data"


@pytest.fixture
def printed(medtasks):
    def command(*arguments):
        status, output, errors = medtasks(*arguments, "--json")
        assert status == 0, errors
        return json.loads(output)

    return command


@pytest.fixture
def run(printed, server, own):
    """Its model gets one of three pairs right, and 4 of 6 items; with a low effort, none."""
    whole_bone = (own / "mediconfusion" / "images" / "102.jpg").read_bytes()

    def answer(request):
        if request.body.get("reasoning_effort") == "low":
            return "C"
        return "B" if "bone" in request.text and whole_bone in request.images else "A"

    server.answer = answer

    def command(*flags, tasks=TASK, output="out", **model_args):
        arguments = json.dumps(server.chat(**model_args)["model_args"])
        model = "--model", "local-chat-completions", "--model_args", arguments
        flags = "--apply_chat_template", "--output_path", output, *flags
        return printed("run", "--tasks", tasks, *model, *flags)["results_file"]

    return command


@pytest.fixture
def card(printed, tmp_path):
    def command(folder, metric="set_acc"):
        readme = tmp_path / "README.md"
        printed("card", folder, "--readme", readme, "--metric", metric)
        (model,) = yaml.safe_load(readme.read_text().strip("-\n"))["model-index"]
        entries = [entry for result in model["results"] for entry in result["metrics"]]
        assert len({entry["config"] for entry in entries}) == len(entries)
        return {entry["config"]: entry for entry in entries}

    return command


def scores(printed, folder="out"):
    return {row["setting"]: row["value"] for row in printed("summary", folder)["scorecard"]}


def test_two_efforts_in_one_folder_stay_apart_everywhere(run, printed, card, tmp_path):
    files = [run("--gen_kwargs", f"reasoning_effort={e},top_p=0.9") for e in ("high", "low")]
    assert scores(printed) == {HIGH: 1 / 3, LOW: 0}
    rows = printed("compare", "out", "--metric", "set_acc")["rows"]
    assert {row["setting"]: row["scores"]["loopback"]["value"] for row in rows} == {
        HIGH: 1 / 3,
        LOW: 0,
    }
    paired = printed("compare", *files)
    assert [paired[side] for side in "ab"] == [
        f"loopback (reasoning_effort={effort})" for effort in ("high", "low")
    ]
    printed("report", "out", "-o", "page.html")
    assert all(label in (tmp_path / "page.html").read_text() for label in (HIGH, LOW))

    card(files[0])
    entries = card(files[1])
    assert {config.split(", ")[-2]: entry["value"] for config, entry in entries.items()} == {
        "reasoning_effort=high": 1 / 3,
        "reasoning_effort=low": 0,
    }
    assert card("out") == entries

    printed("export", "out", "-o", "export")
    for folder, effort, right in (
        (".", "low", 0),
        ("0-shot_chat_reasoning_effort=high", "high", 4),
    ):
        home = tmp_path / "export" / folder
        with (home / "items" / f"{TASK}.csv").open(encoding="utf-8-sig") as file:
            items = list(csv.DictReader(file))
        assert sum(int(item["right"]) for item in items) == right
        assert f"reasoning_effort={effort}" in items[0]["setting"]
        (board,) = (json.loads(path.read_text()) for path in home.glob("leaderboard/**/*.json"))
        assert board["results"][TASK]["acc,none"] == right / 6
        assert board["medtasks"][TASK]["decoding"]["reasoning_effort"] == effort


def test_another_model_lines_up_with_the_setting_that_it_shares(run, printed):
    for effort in ("high", "low"):
        run("--gen_kwargs", f"reasoning_effort={effort}")
    run("--gen_kwargs", "reasoning_effort=high", output="other", max_length=4096)
    (row,) = printed("compare", "out", "other", "--metric", "set_acc")["comparisons"]
    assert (row["setting"], row["difference"]) == (HIGH, 0)


@pytest.mark.parametrize(
    ("flags", "model_args"),
    [
        (["--limit", "5"], {}),
        (["--metadata", "subset=2"], {}),
        (["--limit", "5"], {"max_length": 4096}),
        (["--data-dir", REPOSITORY / "sample"], {}),
    ],
)
def test_a_trial_never_displaces_a_whole_run(run, server, printed, card, flags, model_args):
    run()
    server.answer = lambda request: "C"
    run(*flags, **model_args)
    assert scores(printed) == {"0-shot, chat": 1 / 3}
    (row,) = printed("compare", "out", "--metric", "set_acc")["rows"]
    assert (1 / 3, 6) in [(each["value"], each["items"]) for each in row["scores"].values()]
    assert [entry["value"] for entry in card("out").values()] == [1 / 3]


def test_a_trial_in_another_setting_is_shown_but_not_published(run, printed, card, tmp_path):
    run()
    run("--limit", "5", "--gen_kwargs", "reasoning_effort=low")
    assert scores(printed) == {"0-shot, chat": 1 / 3, LOW: 0}
    assert [entry["value"] for entry in card("out").values()] == [1 / 3]
    printed("export", "out", "--only", "leaderboard")
    (board,) = (tmp_path / "export").glob("leaderboard/**/*.json")
    assert TASK in json.loads(board.read_text())["results"]


def test_only_what_can_change_a_score_makes_a_setting(run, printed, card):
    run()
    run("--seed", "7", "--gen_kwargs", "temperature=0", num_concurrent=2)
    assert list(scores(printed)) == ["0-shot, chat"]
    for flags in (
        ("--gen_kwargs", "temperature=0.6"),
        ("--gen_kwargs", "temperature=0.6", "--seed", "7"),
        ("--gen_kwargs", "temperature=0.6", "--seed", "7", "--metadata", "repeats=2"),
        ("--gen_kwargs", "max_gen_toks=99"),
        ("--system_instruction", "Be brief."),
        ("--system_instruction", "Be bold."),
    ):
        run(*flags)
    entries = card("out")
    assert len(scores(printed)) == len(entries) == 7
    (repeated,) = (entry["args"] for config, entry in entries.items() if "2 repeats" in config)
    assert (repeated["seed"], repeated["repeats"]) == (7, 2)
    assert json.loads(repeated["decoding"])["temperature"] == 0.6
    assert card("out") == entries


def test_a_card_keeps_two_precisions_apart(run, card, tmp_path):
    run()
    for dtype in ("bfloat16", "float16", "bfloat16"):
        folder = tmp_path / dtype
        if not folder.exists():
            edited_copy(
                tmp_path / "out", folder, lambda d, t=dtype: d["config"].update(model_dtype=t)
            )
        first, *others = card(folder)
    assert others == [f"{first}, dtype=float16"]


@pytest.mark.parametrize("gen_kwargs", [{}, {"reasoning_effort": "high"}])
def test_a_released_card_gets_no_second_entry_for_its_run(card, tmp_path, gen_kwargs):
    with zipfile.ZipFile(REPOSITORY / "tests/released/57626ce/stored.zip") as archive:
        archive.extractall(tmp_path / "stored")
    task = "jmedbench_nrner"
    folder = edited_copy(
        tmp_path / "stored/whole",
        tmp_path / "run",
        lambda document: document["configs"][task]["generation_kwargs"].update(gen_kwargs),
    )
    saved = results_of(folder)
    reported, record = saved["results"][task], saved["configs"][task]["metadata"]["medtasks"]
    old = {  # as version 0.2 wrote it
        "type": "f1",
        "value": reported["f1,none"],
        "config": "0-shot, medtasks' wording, not the authors'",
        "args": {"items": record["items"], "checksum": record["checksum"], "medtasks": "0.2.0"},
    }
    dataset = {"type": "Coldog2333/JMedBench", "name": "J", "config": task, "split": "test"}

    def entries_after(entry):
        result = {"task": {"type": "token-classification"}, "dataset": dataset, "metrics": [entry]}
        index = yaml.safe_dump({"model-index": [{"name": "m", "results": [result]}]})
        (tmp_path / "README.md").write_text(f"---\n{index}---\n")
        return card(folder, "f1")

    assert list(entries_after(old)) == [old["config"] + ", reasoning_effort=high" * len(gen_kwargs)]
    assert len(entries_after(old | {"value": 0.123})) == 1 + len(gen_kwargs)  # of another run


def words_of(command, **variables):
    """As a shell reads the command."""
    script = f"medtasks() {{ printf '%s\\0' \"$@\"; }}\n{command}"
    done = subprocess.run(["sh", "-c", script], env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().split("\0")[:-1]


TEXT = '-It\'s "$(touch made)" `touch made`; {a,b}\n日本語 \\n'


@pytest.mark.parametrize(
    ("tasks", "flags", "model_args"),
    [
        (
            "jmedbench_nrner,mediconfusion",
            [
                *(f"--system_instruction={TEXT}", "--seed", "7", "--num_fewshot", "1"),
                *("--fewshot_as_multiturn", "false", "--metadata", "repeats=2,fold_system=true"),
                "--gen_kwargs",
                json.dumps({"temperature": 0.6, "top_k": -1, "until": [TEXT], "tier": "12"}),
            ],
            {"image_max_side": 16, "chat_template_args": {"mood": "a, b"}},
        ),
        (TASK, ["--limit", "3", "--gen_kwargs", "max_gen_toks=9"], {"enable_thinking": False}),
        (TASK, ["--samples", json.dumps({TASK: [2, 5]})], {}),
        (TASK, ["--metadata", "subset=2"], {}),
    ],
)
def test_the_printed_command_sends_the_same_requests(
    run, server, medtasks, printed, tmp_path, tasks, flags, model_args
):
    def sent():
        bodies = sorted(json.dumps(each.body, sort_keys=True) for each in server.requests)
        server.requests.clear()
        return bodies

    run(*flags, tasks=tasks, api_key=KEY, **model_args)
    first = sent()
    text = medtasks("summary", "out", "--methods")[1]
    assert not [each for each in (KEY, "127.0.0.1", str(tmp_path)) if each in text]
    paragraph, command = text.split("\n\n", 1)
    assert ("temperature=0.6" in paragraph) == ("--seed" in flags)
    printed(*words_of(command, MY_BASE_URL=server.chat()["model_args"]["base_url"]))
    assert sent() == first
    assert len(first) > 1
    assert not (tmp_path / "made").exists()


def test_nothing_private_is_published(run, medtasks, card, tmp_path):
    private = {
        "pretrained": "/home/someone/checkpoint-7",
        "peft": "runs/someone/adapter",
        "tokenizer": "C:\\someone\\tokenizer",
        "api_base": "someone.internal",
        "aws_access_key_id": "someone",
        "extra_body": {"proxy": "http://someone:8000", "effort": "high"},
    }

    def change(document):
        document["model_name"] = private["pretrained"]
        document["config"] |= {"model_args": private, "gen_kwargs": private}
        config = document["configs"][TASK]
        config["generation_kwargs"] |= private
        config["metadata"]["medtasks"]["decoding"] |= private

    run()
    folder = edited_copy(tmp_path / "out", tmp_path / "edited", change)
    texts = [medtasks("summary", folder, "--methods")[1], json.dumps(card(folder))]
    medtasks("export", folder, "--only", "leaderboard")
    texts += [path.read_text() for path in (tmp_path / "export").rglob("*.json")]
    assert [("someone" in text, "high" in text) for text in texts] == [(False, True)] * 3
    assert 'pretrained="${MY_PRETRAINED:?}"' in texts[0]
