"""The `_rotated` twins."""

import json
import re
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lm_eval.api.model import LM

from medtasks.base.settings import Settings
from medtasks.choices import fixed_positions
from medtasks.harness.catalogue import Catalogue
from medtasks.rotation import rotations
from medtasks.scoring.task_data import TaskData
from tests.support.cases import case, data_root
from tests.support.harness import SAMPLE, run
from tests.support.shared import shared

GENERATING = [
    "asclepius_mc_blind_rotated",
    "jmedbench_jmmlu_medical_gen_rotated",
    "jmedbench_crade_gen_instructed_rotated",
    "mediconfusion_mc_blind_rotated",
    "medsyn_zh_fdx_rotated",
    "clinicbench_pharmacology_qa_rotated",
    "clinicbench_medqa_rotated",
]


@pytest.fixture(scope="module")
def specs():
    return Catalogue().tasks


def scores(results, task):
    row = results["results"][task]
    return {key.removesuffix(",none").removeprefix("fdx_"): value for key, value in row.items()}


@pytest.mark.parametrize(
    ("last", "fixed"),
    [
        ("Both A and B", {0, 1, 3}),
        ("Neither (a) nor (c).", {0, 2, 3}),
        ("B and C only", {1, 2, 3}),
        ("Both 1 & 2", {0, 1, 3}),
        ("ac", {0, 2, 3}),
        ("aとcの両方", {0, 2, 3}),
        ("A和B都对", {0, 1, 3}),
        ("All of the above", {3}),
        ("None of these", {3}),
        ("None.", {3}),
        (" 上記のいずれでもない。", {3}),
        ("選択肢はすべて正しい", {3}),
        ("以上都不是", {3}),
        ("Hepatitis A and B", set()),
        ("Both E6 and E7", set()),
        ("Pain above the knee", set()),
        ("All primary teeth", set()),
        ("65歳以上", set()),
        ("すべての細胞は細胞膜に囲まれている。", set()),
        ("AB", set()),
    ],
)
def test_which_options_stay_in_place(last, fixed):
    assert fixed_positions(["Gout", "Croup", "Mumps", last]) == fixed


@given(st.lists(st.sampled_from(["x", "y", "z", "A and B", "All of the above"]), max_size=8))
def test_each_free_option_visits_each_free_position_once(options):
    fixed, orders = fixed_positions(options), rotations(options)
    free = [position for position in range(len(options)) if position not in fixed]
    assert orders[0] == list(range(len(options)))
    for position in range(len(options)):
        held = sorted(order[position] for order in orders)
        assert held == (free if position in free else [position] * len(orders))


@pytest.mark.parametrize("task", GENERATING)
def test_always_a_gets_chance_and_is_never_consistent(server, specs, task):
    results = run(task, **server.chat())
    sizes = [len(specs[task].hooks.options(each["doc"])) for each in results["samples"][task]]
    got = scores(results, task)
    assert len(server.requests) == sum(sizes)
    assert got["acc"] == pytest.approx(statistics.fmean(1 / size for size in sizes))
    assert (got["consistent_acc"], got["position_a"], got["position_b"]) == (0, 1, 0)


@pytest.mark.parametrize("task", GENERATING)
def test_knowing_the_answers_text_gets_everything(server, specs, task, tmp_path, medtasks):
    hooks = specs[task].hooks
    items = TaskData(specs[task], Settings(data_dir=SAMPLE)).items
    # The two items of a pair differ only in their image, so one of each is asked.
    chosen = range(0, len(items), specs[task].hooks.unit_size)

    def letter_of_the_right_text(request):
        (right,) = {
            hooks.options(item)[hooks.key(item)]
            for item in map(items.__getitem__, chosen)
            if all(line in request.text for line in hooks.stem(item).split("\n"))
            and all(option in request.text for option in hooks.options(item))
        }
        return re.search(rf"(?m)\b([A-Ja-j])[.:)] ?{re.escape(right)}(?=\s|$)", request.text)[1]

    server.answer = letter_of_the_right_text
    results = run(task, samples={task: list(chosen)}, output=tmp_path, **server.chat())
    again = json.loads(medtasks("score", tmp_path, "--json")[1])
    for got in (scores(results, task), scores(again, task)):
        assert (got["acc"], got["consistent_acc"], got["invalid_rate"]) == (1, 1, 0)
        assert got["position_a"] == pytest.approx(got["position_b"])


class LikesTheFirstOption(LM):
    def loglikelihood(self, requests):
        return [(-float(f"A.{r.args[1]}\n" not in r.args[0]), False) for r in requests]

    generate_until = loglikelihood_rolling = None


def test_log_likelihoods_are_of_each_rotations_own_order():
    task = "jmedbench_jmmlu_medical_rotated"
    got = scores(run(task, model=LikesTheFirstOption()), task)
    assert (got["acc"], got["consistent_acc"], got["position_a"]) == (0.25, 0, 1)


def test_an_option_about_others_keeps_its_meaning_and_is_counted(server, tmp_path):
    options = ["Gout", "Croup", "Both A and B", "Mumps", "Asthma"]
    root = data_root(tmp_path, [case("c1", options=options), case("c2")])
    got = scores(run("medsyn_en_fdx_rotated", data=root, **server.chat()), "medsyn_en_fdx_rotated")
    assert got["fixed_option_rate"] == 0.5
    shown = [r.text.partition("Options:\n")[2] for r in server.requests if "c1" in r.text]
    assert sorted(text.partition("\n\n")[0] for text in shown) == [
        "A. Gout\nB. Croup\nC. Both A and B\nD. Asthma\nE. Mumps",
        "A. Gout\nB. Croup\nC. Both A and B\nD. Mumps\nE. Asthma",
    ]


def test_every_real_asclepius_question_keeps_its_options_and_its_key(specs):
    spec = specs["asclepius_mc_blind_rotated"]
    hooks, asked = spec.hooks, 0
    for item in TaskData(spec, Settings(data_dir=shared())).items:
        options, key = hooks.options(item), hooks.key(item)
        for order, version in zip(rotations(options), spec.versions(item), strict=True):
            assert hooks.options(version) == [options[old] for old in order], item["id"]
            assert key is None or order[hooks.key(version)] == key, item["id"]
            assert sorted(version["question"]) == sorted(item["question"])
            asked += 1
    assert asked > 5 * 1175 * 0.9
