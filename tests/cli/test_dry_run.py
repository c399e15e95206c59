"""`medtasks run --dry-run`, against what real runs then send to a loopback server."""

import json
import re

import pytest
from lm_eval.tasks import TaskManager

from medtasks.harness.plan import estimated_tokens
from tests.support.harness import SAMPLE, local_gsm8k
from tests.support.saved_runs import edited_copy, results_of
from tests.support.server import chat_response
from tests.support.shared import jmedbench_root, shared


@pytest.fixture
def launch(medtasks, server, tmp_path, monkeypatch):
    """`medtasks run` on the server as a chat API, unless the flags name another model."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setattr(  # without the harness's own thousands of tasks
        "medtasks.harness.launch.TaskManager",
        lambda **options: TaskManager(**options | {"include_defaults": False}),
    )
    chat = server.chat()

    def run(tasks, *flags, data=SAMPLE):
        model = ("--model", chat["model"], "--model_args", json.dumps(chat["model_args"]))
        model = () if "--model" in flags else (*model, "--apply_chat_template")
        return medtasks("run", "--tasks", tasks, "--data-dir", data, *model, *flags)

    return run


@pytest.fixture
def plan(launch):
    def run(tasks, *flags, **options):
        status, output, errors = launch(tasks, *flags, "--dry-run", "--json", **options)
        assert status == 0, errors
        return json.loads(output)

    return run


def text_of(request):
    earlier = [message["content"] for message in request.body["messages"][:-1]]
    return "".join(earlier) + request.text


@pytest.mark.parametrize(
    ("tasks", "flags"),
    [
        ("asclepius,jmedbench_nrner,clinicbench_medqa", ["--num_fewshot", "1"]),
        ("asclepius_mc_rotated,medsyn_en_sensitivity_sampled", ["--metadata", '{"draws": 2}']),
        ("asclepius_judged,mediconfusion_ff", ["--limit", "3", "--gen_kwargs", "max_tokens=7"]),
        ("mediconfusion_ff", ["--repeats", "3", "--gen_kwargs", "temperature=1,max_tokens=9"]),
        ("mediconfusion,medsyn_en_ddx_judged", ["--metadata", '{"subset": 1}']),
        ("asclepius_judged", ["--samples", '{"asclepius_judged": [0, 9]}', "--predict_only"]),
    ],
)
def test_it_counts_what_the_run_sends(launch, plan, server, judge, tmp_path, tasks, flags):
    planned = plan(tasks, *flags)
    assert (server.requests, judge.requests) == ([], [])
    assert [path.name for path in tmp_path.rglob("*")] == ["here"]

    server.answer = lambda request: f"Reply {len(server.requests)}"
    judge.grade = lambda request: "A: 1\nB: 9" if "A:" in request.text else "1"
    assert launch(tasks, *flags)[0] == 0
    sent = server.requests
    assert planned["requests"] == len(sent) == sum(task["requests"] for task in planned["tasks"])
    assert planned["images"] == sum(len(request.images) for request in sent)
    assert planned["max_output_tokens"] == sum(request.body["max_tokens"] for request in sent)
    assert planned["judge_calls"] == len(judge.graded)
    by_length = sum(estimated_tokens(text_of(r)) + 4 * len(r.body["messages"]) for r in sent)
    assert planned["prompt_tokens"] == pytest.approx(by_length, abs=len(sent))
    allowance = 0 if "--gen_kwargs" in flags else 16_384 * len(sent)
    assert planned["max_output_tokens_with_reasoning"] == planned["max_output_tokens"] + allowance


def test_it_counts_the_judges_tokens_for_responses_at_their_cap(launch, plan, server, judge):
    flags = ("--gen_kwargs", "max_tokens=100")
    planned = plan("mediconfusion_ff", *flags)
    server.answer = lambda request: f"Response {len(server.requests)}".ljust(400, "x")
    judge.grade = lambda request: "A: 1\nB: 9"
    assert launch("mediconfusion_ff", *flags)[0] == 0
    messages = [message for request in judge.graded for message in request.body["messages"]]
    sent = sum(len(message["content"]) / 4 + 4 for message in messages)
    assert planned["judge_prompt_tokens"] == pytest.approx(sent, abs=2 * len(judge.graded))
    assert plan("mediconfusion_mc")["judge_prompt_tokens"] == 0


def test_each_choice_is_a_request_and_other_tasks_count_too(launch, plan, server, llama, tmp_path):
    def answer(request):
        if not request.body.get("echo"):
            return "#### 2"
        (tokens,) = request.body["prompt"]
        values = [-1.0] * (len(tokens) + 1)
        logprobs = {"token_logprobs": values, "top_logprobs": [{"a": -1.0} for _ in values]}
        return {"choices": [{"index": 0, "text": "", "logprobs": logprobs}]}

    server.answer = answer
    model = server.completions(tokenizer_backend="huggingface", tokenizer=str(llama))
    flags = ["--model", model["model"], "--model_args", json.dumps(model["model_args"])]
    flags += ["--include_path", local_gsm8k(tmp_path), "--num_fewshot", "1"]
    tasks = f"jmedbench_crade,jmedbench_rrtnm_rotated,{tmp_path / 'sums.yaml'}"
    planned = plan(tasks, *flags)
    assert not server.requests
    assert launch(tasks, *flags)[0] == 0
    assert planned["requests"] == len(server.requests) > planned["items"]
    sums = planned["tasks"][-1]
    assert (sums["requests"], sums["interval"]) == (2, None)
    assert planned["max_output_tokens"] == sum(
        request.body["max_tokens"] for request in server.requests if not request.body.get("echo")
    )


def test_it_makes_the_runs_checks_and_loads_no_model(launch):
    local = ("--model", "hf", "--model_args", "pretrained=/no/such/model", "--dry-run")
    status, output, _ = launch("jmedbench_crade", *local)
    assert status == 0
    assert re.search(r"^jmedbench_crade \(sample, not the benchmark\) +\d", output, re.MULTILINE)
    assert "needs images" in launch("asclepius", *local)[2]
    assert "needs a judge" in launch("asclepius_judged", "--dry-run")[2]
    assert "needs log-likelihoods" in launch("jmedbench_crade", "--dry-run")[2]
    beyond = ("--samples", '{"asclepius_mc": [99]}', "--dry-run")
    assert "cannot build its requests" in launch("asclepius_mc", *beyond)[2]


@pytest.mark.parametrize("price", ["3", "1,2,3", "a,b", "-1,2", "nan,1", "inf,1", ""])
def test_a_price_is_two_numbers(launch, price):
    status, _, errors = launch("asclepius", "--dry-run", f"--price={price}")
    assert (status, "--price 2.5,10" in errors) == (2, True)


def test_asking_for_an_estimate_never_starts_a_run(launch, server):
    status, _, errors = launch("asclepius", "--like", "pilot")
    assert (status, "--dry-run" in errors, server.requests) == (2, True, [])


def test_a_pilot_gives_tokens_time_and_cost(launch, plan, server, tmp_path):
    rows = [{"text": f"頭痛 {n}", "labels": ["頭痛"], "entity_type": "疾患"} for n in range(41)]
    root = jmedbench_root(tmp_path / "data", "nrner", rows[:40], rows[40:])
    jmedbench_root(root, "mrner_disease", rows[:10])
    usage = {"prompt_tokens": 100, "completion_tokens": 30}
    usage["completion_tokens_details"] = {"reasoning_tokens": 20}
    server.answer = lambda request: chat_response(content="頭痛") | {"usage": usage}
    launch("jmedbench_nrner", "--metadata", '{"subset": 4}', data=root)
    seconds = float(results_of(tmp_path / "here")["total_evaluation_time_seconds"])
    flags = ("--like", "results", "--price", "2,10")

    planned = plan("jmedbench_nrner", *flags, data=root)
    assert (planned["prompt_tokens"], planned["output_tokens"]) == (4000, 1200)
    assert planned["cost"] == pytest.approx(0.008 + 0.012)
    assert planned["seconds"] == pytest.approx(10 * seconds)
    output = launch("jmedbench_nrner", *flags, "--dry-run", data=root)[1]
    assert re.search(r"^in all +40 +40 +0 +0 +4,000 +20,480 +1,200 +\S+ +0.0200$", output, re.M)
    assert "cost (est.)" in output

    # What the pilot did not measure is not taken from it.
    wider = plan("jmedbench_nrner,jmedbench_mrner_disease", *flags, data=root)
    other = next(task for task in wider["tasks"] if task["task"] == "jmedbench_mrner_disease")
    assert (wider["output_tokens"], other["output_tokens"]) == (None, None)
    assert other["cost"] == pytest.approx((2 * other["prompt_tokens"] + 10 * 5120) / 1e6)
    assert "no count of tokens for jmedbench_mrner_disease" in " ".join(wider["notes"])
    with_shots = plan("jmedbench_nrner", "--num_fewshot", "1", *flags, data=root)
    unaided = plan("jmedbench_nrner", "--num_fewshot", "1", data=root)
    assert with_shots["prompt_tokens"] == unaided["prompt_tokens"]
    assert (unaided["cost"], unaided["seconds"], unaided["output_tokens"]) == (None, None, None)

    def forget(document):
        del document["configs"]["jmedbench_nrner"]["metadata"]["medtasks"]["usage"]

    old = edited_copy(tmp_path / "here" / "results", tmp_path / "old", forget)
    assert "no count of its requests" in launch("jmedbench_nrner", "--dry-run", "--like", old)[2]


def test_intervals_and_subsets_are_the_textbook_ones(plan):
    """A share at one half has ±(98 / sqrt(n) + 50 / n), with the continuity correction."""
    tasks = "asclepius_mc_blind,mediconfusion_mc_blind,jmedbench_jcsts_gen,jmedbench_ejmmt_en_ja"
    planned = plan(tasks, "--metadata", '{"subset": 100}', data=shared())
    intervals = {task["task"]: task["interval"] for task in planned["tasks"]}
    assert intervals["asclepius_mc_blind"] == {
        "metric": "acc",
        "margin": pytest.approx(10.3, abs=0.001),
        "subsets": {"1": None, "2": None, "5": 404},
    }
    pairs = intervals["mediconfusion_mc_blind"]
    assert (pairs["margin"], pairs["subsets"]["5"]) == (
        pytest.approx(98 / 50**0.5 + 1, abs=0.01),
        None,
    )
    assert intervals["jmedbench_jcsts_gen"]["subsets"]["5"] == 1577  # 196 / √n + 100 / n
    assert intervals["jmedbench_ejmmt_en_ja"]["margin"] is None


@pytest.mark.parametrize(("is_shared", "units", "subset"), [(False, 300, 135), (True, 100, None)])
def test_a_groups_subset_is_for_each_of_its_tasks(plan, tmp_path, is_shared, units, subset):
    """±5 takes 404 units, and three tasks on the same 200 passages do not have so many."""
    rows = [{"question": f"{n}", "options": ["a", "b"], "answer_idx": 0} for n in range(200)]
    for name in ("crade", "rrtnm", "smdis"):
        own = "" if is_shared else name
        jmedbench_root(
            tmp_path, name, [row | {"metadata": {"context": own + row["question"]}} for row in rows]
        )
    (group,) = plan("jmedbench_dc_gen", "--limit", "100", data=tmp_path)["groups"]
    assert (group["items"], group["interval"]["subsets"]["5"]) == (300, subset)
    assert group["interval"]["margin"] == pytest.approx(98 / units**0.5 + 50 / units, abs=0.001)
