"""Two CPU ranks under `accelerate launch`, against one process."""

import json
import socket
import subprocess
import sys
from collections import Counter

import pytest

from tests.support.harness import SAMPLE
from tests.support.shared import REPOSITORY

TASKS = (
    "asclepius,asclepius_judged,jmedbench_nrner,jmedbench_ejmmt,jmedbench_jcsts,jmedbench_crade,"
    "mediconfusion_all,medsyn_en,medsyn_zh_sensitivity,clinicbench_opencompass,clinicbench_ddi"
)


def flags(llava, output, tasks=TASKS):
    return [
        *("run", "--data-dir", SAMPLE, "--tasks", tasks, "--output_path", output),
        *("--model", "hf-multimodal", "--model_args", f"pretrained={llava},max_length=4096"),
        *("--device", "cpu", "--apply_chat_template", "--gen_kwargs", "max_gen_toks=3"),
        *("--num_fewshot", "1", "--limit", "3"),
    ]


def on_two_ranks(arguments, folder, module="medtasks"):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = [
        *(sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2),
        *("--main_process_port", port, "-m", module),
    ]
    command = [str(part) for part in (*launch, *arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


def scores(output):
    (path,) = output.glob("*/results_*.json")
    results = json.loads(path.read_text())["results"]
    rows = ((task, *entry) for task, row in results.items() for entry in row.items())
    return {(task, key): value for task, key, value in rows if isinstance(value, int | float)}


@pytest.fixture(autouse=True)
def on_cpus(monkeypatch):
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def test_the_same_scores_and_each_verdict_paid_once(llava, judge, medtasks, tmp_path, monkeypatch):
    monkeypatch.setenv("LMEVAL_LOG_LEVEL", "INFO")  # the harness's log names the ranks
    judge.grade = lambda request: f"A: {len(request.text) % 9 + 1}\nB: 5"
    done = on_two_ranks(flags(llava, tmp_path / "two"), tmp_path)
    assert done.returncode == 0, done.stderr[-3000:]
    assert "on rank 1" in done.stderr
    paid, judge.requests = Counter(request.text for request in judge.requests), []

    monkeypatch.setenv("MEDTASKS_JUDGE_CACHE", str(tmp_path / "other verdicts"))
    assert medtasks(*flags(llava, tmp_path / "one"))[0] == 0
    assert paid == Counter(request.text for request in judge.requests)
    one = scores(tmp_path / "one")
    assert ("jmedbench_nrner", "f1_stderr,none") in one
    assert scores(tmp_path / "two") == pytest.approx(one, rel=1e-3, abs=1e-6, nan_ok=True)
    assert one["mediconfusion_ps", "sample_len"] == 3


def test_a_judge_that_goes_down_leaves_every_ranks_replies(llava, judge, medtasks, tmp_path):
    judge.grade = lambda request: (401, {})
    done = on_two_ranks(flags(llava, tmp_path / "two", "asclepius_judged"), tmp_path)
    assert done.returncode != 0
    assert "medtasks score" in done.stderr
    judge.grade = lambda request: "1"
    results = json.loads(medtasks("score", tmp_path / "two", "--json")[1])["results"]
    assert results["asclepius_judged"]["sample_len"] == 3


def test_reasoning_on_one_rank_gives_every_rank_the_allowance(llama):
    done = on_two_ranks([llama], REPOSITORY, "tests.support.one_rank_reasons")
    assert "accuracy 1.0" in done.stdout, done.stderr[-3000:]
