"""`--tasks all`, and the whole `--tasks` that an error about a back end gives."""

import json
import re
import shutil

import pytest

from tests.support.harness import SAMPLE, run
from tests.support.shared import REPOSITORY

CHAT = ("--model", "local-chat-completions", "--apply_chat_template")


@pytest.fixture
def rehearse(medtasks):
    def dry_run(tasks, *flags, data=SAMPLE):
        status, output, errors = medtasks(
            "run", "--tasks", tasks, "--data-dir", data, *flags, "--dry-run", "--json"
        )
        return {
            task["task"] for task in json.loads(output)["tasks"]
        } if not status else None, errors

    return dry_run


def test_a_text_model_gets_no_image_task_under_any_name(rehearse):
    tasks, said = rehearse("all", "--model", "hf")
    assert said.splitlines()[:2] == [
        "--tasks all runs clinicbench_suite,jmedbench",
        "  Left out, as the model takes no images: "
        "asclepius, mediconfusion, medsyn_medthinkvqa, medsyn.",
    ]
    assert {task.partition("_")[0] for task in tasks} == {"clinicbench", "jmedbench"}


def test_an_api_generates_and_gets_no_private_data(medtasks, server, tmp_path):
    chat = ("--model_args", json.dumps(server.chat()["model_args"]), *CHAT, "-o", tmp_path)
    flags = ("--data-dir", SAMPLE, "--metadata", '{"subset": 1}')
    status, output, said = medtasks("run", "--tasks", "all", *chat, *flags)
    assert status == 0
    assert said.startswith(
        "--tasks all runs asclepius,clinicbench_open,jmedbench_gen,mediconfusion,medsyn_medthinkvqa"
    )
    assert re.search(r"as private data .*clinicbench_mimic_cxr", said)
    assert not list(tmp_path.rglob("*mimic*"))
    assert all(name in output for name in ("asclepius", "jmedbench_mcqa_gen", "medsyn_medthinkvqa"))


def test_it_runs_on_the_data_at_hand_beside_what_is_named(rehearse, tmp_path):
    for benchmark in ("asclepius", "clinicbench", "mediconfusion"):
        shutil.copytree(SAMPLE / benchmark, tmp_path / benchmark)
    shutil.rmtree(tmp_path / "asclepius/images")
    tasks, said = rehearse("all,clinicbench_suite", *CHAT, data=tmp_path)
    assert said.startswith("--tasks all runs mediconfusion\n")
    assert "data is missing: asclepius, jmedbench_gen, medsyn_medthinkvqa, medsyn. " in said
    assert len(tasks) == 1 + 17

    tasks, said = rehearse("all", *CHAT, "-a", "max_images=0", data=tmp_path)
    assert said.startswith("--tasks all runs clinicbench_open\n")

    (tmp_path / "mediconfusion/dataset.json").write_text("{")
    tasks, said = rehearse("all", *CHAT, data=tmp_path)
    assert (tasks, "dataset.json" in said) == (None, True)
    assert "finds nothing to run" in rehearse("all", *CHAT, data=tmp_path / "empty")[1]


@pytest.mark.parametrize(
    ("asked", "flags", "lines"),
    [
        ("jmedbench_mcqa,asclepius", CHAT, ["jmedbench_mcqa_gen,asclepius"]),
        ("mediconfusion_gd,mediconfusion_ps,mediconfusion", CHAT, ["mediconfusion"]),
        ("asclepius_mc_rotated", ("--model", "hf"), ["asclepius_mc_blind_rotated"]),
        (
            "asclepius,jmedbench_dc",
            ("--model", "local-completions", "-a", "tokenizer_backend=none"),
            ["jmedbench_dc_gen", "asclepius_blind,jmedbench_dc_gen"],
        ),
    ],
)
def test_an_error_gives_whole_lines_that_work(rehearse, asked, flags, lines):
    tasks, said = rehearse(asked, *flags)
    assert tasks is None
    assert f"error: {asked.partition(',')[0]} needs" in said
    given = re.findall(r"--tasks (\S+)", said)
    assert [set(each.split(",")) for each in given] == [set(each.split(",")) for each in lines]
    assert all(rehearse(line, *flags)[0] for line in given)


def test_plain_lm_eval_gives_the_line_too(server):
    with pytest.raises(Exception, match=r"(?s)^jmedbench_dc needs.*--tasks jmedbench_dc_gen,ascl"):
        run("jmedbench_dc,asclepius_mc", **server.chat())


def test_a_benchmark_of_ones_own_is_part_of_it(rehearse, tmp_path):
    example = REPOSITORY / "examples"
    said = rehearse("all", *CHAT, "--include_path", example, data=tmp_path)[1]
    assert re.search(r"data is missing: .*\bvqa_rad\.", said)
