"""Asking each item several times."""

import json
import math
import statistics
from threading import Lock

import numpy as np
import pytest

from medtasks import MedtasksError, sample_path
from medtasks.metrics.estimates import over_repeats
from medtasks.metrics.intervals import SHARE
from tests.support.harness import record, run
from tests.support.saved_runs import results_of, saved_run

SAMPLING = {"gen_kwargs": {"temperature": 0.6}}
THRICE = {"metadata": {"repeats": 3}, **SAMPLING}
AS_FLAGS = "--metadata", '{"repeats": 3}'
# A mean, pairs, pooled counts, a corpus metric, a correlation, rotations, and a judge.
TASKS = [
    *("asclepius_mc", "mediconfusion_mc", "jmedbench_nrner", "jmedbench_ejmmt_ja_en"),
    *("jmedbench_jcsts_gen", "asclepius_mc_rotated", "asclepius_judged", "medsyn_en"),
]
TEXTS = (
    "A",
    "B",
    "1",
    "4",
    "頭痛、アセトアミノフェン",
    "Take one tablet after each meal.",
    "The wound healed.",
)


def by_seed(request, shift=0):
    """An item's seeds are consecutive, so a single run with this shift is a later repeat."""
    return TEXTS[(request.body["seed"] + shift) % len(TEXTS)]


def flags(server):
    arguments = ",".join(f"{key}={value}" for key, value in server.chat()["model_args"].items())
    model = "--model", "local-chat-completions", "--model_args", arguments, "--apply_chat_template"
    return (*model, "--data-dir", sample_path(), *AS_FLAGS)


@pytest.mark.usefixtures("no_exam")
def test_a_score_is_the_mean_of_three_runs_scores(server, judge, tmp_path, medtasks):
    tasks = [name for name in TASKS if "rotated" not in name]
    judge.grade = lambda request: "1" if "Response: B" in request.text else "0"
    alone = []
    for shift in range(3):
        server.answer = lambda request, shift=shift: by_seed(request, shift)
        alone.append(run(tasks, **server.chat(), **SAMPLING)["results"])
    once = len(server.requests) // 3
    server.requests.clear()
    server.answer = by_seed
    results = run(tasks, output=tmp_path / "out", **server.chat(), **THRICE)

    assert len({request.body["seed"] for request in server.requests}) == 3 * once
    again = json.loads(medtasks("score", tmp_path / "out", "--json")[1])["results"]
    varied = set()
    for name in results["configs"]:
        assert (record(results, name)["repeats"], results["configs"][name]["repeats"]) == (3, 3)
        for metric, scores in record(results, name)["repeat_scores"].items():
            expected = [each[name][f"{metric},none"] for each in alone]
            assert [math.nan if s is None else s for s in scores] == pytest.approx(
                expected, nan_ok=True
            )
            if not math.isnan(mean := statistics.fmean(expected)):
                assert results["results"][name][f"{metric},none"] == pytest.approx(mean)
                assert again[name][f"{metric},none"] == pytest.approx(mean)
                varied |= {metric} if len(set(expected)) > 1 else set()
    assert {"acc", "bleu", "f1", "judge_disagreement"} <= varied


@pytest.mark.usefixtures("no_exam")
def test_every_command_opens_them_beside_a_single_run(judge, tmp_path, medtasks):
    runs = tmp_path / "runs"
    thrice = saved_run(runs / "a", TASKS, by_seed, name="org/thrice", **THRICE)
    saved_run(runs / "b", TASKS, by_seed, name="org/once", **SAMPLING)
    saved_run(runs / "c", TASKS, "A", name="org/twice", metadata={"repeats": 2})
    for command in (
        ("compare", runs),
        ("compare", thrice, runs / "b", "--metric", "all"),
        ("report", runs, "-o", tmp_path / "page.html"),
        ("export", thrice, "-o", tmp_path / "export"),
        ("score", thrice, "--judge", "--reread", "-o", tmp_path / "judged"),
        ("summary", tmp_path / "judged"),
    ):
        status, _, errors = medtasks(*command)
        assert status == 0, (command, errors)
    assert "Repeat 3: Rotation 1" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert len(list((tmp_path / "export").glob("**/repeat_*"))) == 3

    card = json.loads(medtasks("summary", thrice, "--json")[1])["scorecard"]
    (row,) = [each for each in card if each["task"] == "jmedbench_ejmmt_ja_en"]
    scores = record(results_of(thrice), row["task"])["repeat_scores"]["bleu"]
    assert (row["value"], row["repeats"], row["repeat_sd"], row["items"]) == pytest.approx(
        (statistics.fmean(scores), 3, statistics.stdev(scores), 2)
    )
    assert f"3, SD {statistics.stdev(scores):.2f}" in medtasks("summary", thrice)[1]


def test_the_harnesss_own_key_asks_again_but_log_likelihoods_are_asked_once(server, tmp_path):
    (tmp_path / "twice.yaml").write_text("group: twice\ntask: [{task: asclepius_mc, repeats: 2}]")
    results = run("twice", include=[tmp_path], **server.chat())
    assert (len(server.requests), record(results, "asclepius_mc")["repeats"]) == (4, 2)
    results = run("jmedbench_crade", model="dummy", metadata={"repeats": 2})
    assert "repeats" not in record(results, "jmedbench_crade")


def test_they_are_cached_by_seed(server, tmp_path):
    def asked(repeats, seed):
        server.requests.clear()
        cached = {"use_cache": str(tmp_path / "cache"), "metadata": {"repeats": repeats}}
        run("asclepius_mc", seed=seed, **server.chat(), **SAMPLING, **cached)
        return len(server.requests)

    assert [asked(2, 1), asked(2, 1), asked(3, 1), asked(3, 2)] == [4, 0, 2, 6]


def test_a_dry_run_counts_them_and_a_stopped_run_resumes(server, medtasks, tmp_path):
    command = "run", "--tasks", "asclepius_mc", *flags(server), "--output_path", tmp_path / "out"
    assert json.loads(medtasks(*command, "--dry-run", "--json")[1])["requests"] == 6
    answered, lock = [], Lock()

    def four_then_no_key(request):
        with lock:
            if len(answered) == 4:
                return 401, {}
            answered.append(request.body["seed"])
        return "A"

    server.answer = four_then_no_key
    assert medtasks(*command)[0] != 0
    server.answer = lambda request: "A"
    server.requests.clear()
    assert medtasks(*command)[0] == 0
    assert len({*answered, *(request.body["seed"] for request in server.requests)}) == 6
    assert len(server.requests) == 2


def test_a_local_model_is_sampled_and_greedy_repeats_are_refused(llama, medtasks):
    local = {"model": "hf", "model_args": {"pretrained": str(llama)}, "device": "cpu"}
    with pytest.raises(MedtasksError, match="3 repeats on a local model would be the same"):
        run("asclepius_mc_blind", metadata={"repeats": 3}, **local)
    before_loading = (
        "--model",
        "hf",
        "--model_args",
        "pretrained=absent",
        "--data-dir",
        sample_path(),
    )
    errors = medtasks("run", "--tasks", "jmedbench_nrner", *before_loading, *AS_FLAGS)[2]
    assert "would be the same" in errors

    options = {"metadata": {"repeats": 3}, "gen_kwargs": {"temperature": 1.0, "max_gen_toks": 8}}
    samples = run("asclepius_mc_blind", seed=1, **local, **options)["samples"]
    assert [len(set(each["filtered_resps"])) for each in samples["asclepius_mc_blind"]] == [3, 3]


def test_responses_that_loop_get_advice_to_sample(server, caplog):
    text = "<think>" + "Wait, let me look at the image again. " * 30
    server.answer = lambda request: {
        "choices": [{"message": {"content": text}, "finish_reason": "length"}]
    }
    assert record(run("asclepius_mc", **server.chat()), "asclepius_mc")["looping"] == 2
    assert "Sample instead" in caplog.text
    assert "Raise the allowance" not in caplog.text


@pytest.mark.parametrize("name", ["mean", "pooled"])
def test_intervals_hold_their_level(name):
    """Items differ far more than repeats do, so 150 responses are worth little over 30 items."""
    generator, summed, trials = np.random.default_rng(0), over_repeats(name, 5), 300
    covered = 0
    for _ in range(trials):
        right = generator.random((30, 5)) < generator.beta(0.6, 0.4, size=(30, 1))  # mean 0.6
        values = right * 1.0 if name == "mean" else np.stack([right, np.ones_like(right)], axis=2)
        _, low, high = summed.sampled(summed.rows(values.tolist()), SHARE).interval
        covered += low <= 0.6 <= high
    assert covered / trials >= 0.93
