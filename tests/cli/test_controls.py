"""What `summary` and `report` say of a task beside its twins."""

import json
import random
import re

import pytest
from scipy.stats import binomtest

from tests.support.cases import case, data_root
from tests.support.saved_runs import saved_run
from tests.support.shared import jmedbench_root, shared, shared_json, write_jsonl

OPTIONS = ["Asthma", "Croup", "Gout", "Mumps"]


def findings(medtasks, folder):
    tables = json.loads(medtasks("summary", folder, "--json")[1])["controls"]
    rows = [row for table in tables for row in table["rows"]]
    return {(row["task"], row["check"]): row for row in rows}


@pytest.fixture(scope="module")
def half_looking(tmp_path_factory):
    """Of 40 cases, it solves 20 by their images. Otherwise it says A, the key of 10 of the rest."""
    keys = ["Croup"] * 20 + ["Asthma"] * 10 + ["Gout"] * 10
    cases = [case(f"c{n}", options=OPTIONS, fdx=key) for n, key in enumerate(keys)]
    root = data_root(tmp_path_factory.mktemp("data"), cases)

    def answer(request):
        solved = request.images and int(re.search(r"of c(\d+)", request.text)[1]) < 20
        return "Croup" if solved else "A"

    for task in ("medsyn_en_fdx", "medsyn_en_fdx_blind,medsyn_en_fdx_rotated"):
        saved_run(root / "out", task, answer, data=root)
    return root / "out"


def test_image_baselines_and_position_by_hand(half_looking, medtasks):
    found = findings(medtasks, half_looking)
    assert {key: (row["difference"], row["finding"]) for key, row in found.items()} == {
        ("medsyn_en_fdx", "chance"): (0.5, "Beats chance (0.250) by 0.500"),
        ("medsyn_en_fdx", "majority"): (0.25, "Beats the majority answer (0.500) by 0.250"),
        ("medsyn_en_fdx", "image"): (0.5, "The image adds 0.500"),
        ("medsyn_en_fdx_blind", "chance"): (0, "Not clearly above chance (0.250)"),
        ("medsyn_en_fdx_blind", "majority"): (-0.25, "Is 0.250 below the majority answer (0.500)"),
        ("medsyn_en_fdx_rotated", "order"): (
            0.125,
            "No clear gain from the published order of options",
        ),
        ("medsyn_en_fdx_rotated", "position"): (
            0.125,
            "0.125 of its 0.625 is from items that it gets wrong in some rotation; "
            "A gets the most answers, 62%",
        ),
    }
    chance, expected = found["medsyn_en_fdx", "chance"], binomtest(30, 40).proportion_ci()
    assert (chance["low"] + 0.25, chance["high"] + 0.25) == pytest.approx(expected)
    assert chance["p_value"] == pytest.approx(2 * binomtest(30, 40, 0.25, "greater").pvalue)


def test_the_report_says_the_same(half_looking, medtasks, tmp_path):
    medtasks("report", half_looking, "-o", tmp_path / "page.html", "--no-items")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert all(row["finding"] in page for row in findings(medtasks, half_looking).values())


def test_wording_is_set_against_the_standard_template(medtasks, tmp_path):
    rows = [{"question": f"問{n}", "options": OPTIONS, "answer_idx": 0} for n in range(12)]
    root, task = jmedbench_root(tmp_path, "jmmlu_medical", rows), "jmedbench_jmmlu_medical_gen"

    def answer(request):
        return "Gout" if "Question:" in request.text else "Asthma"

    found = findings(medtasks, saved_run(root / "out", f"{task}_all_templates", answer, data=root))
    assert {name: row["finding"] for (name, check), row in found.items() if check == "wording"} == {
        f"{task}_english_centric": "This wording scores 1.000 less than the standard one",
        f"{task}_minimal": "No clear difference from the standard wording",
        f"{task}_instructed": "No clear difference from the standard wording",
    }


def test_groups_are_paired_too_and_few_items_prove_nothing(medtasks, tmp_path):
    tasks = "asclepius,asclepius_blind,asclepius_mc_rotated"
    found = findings(medtasks, saved_run(tmp_path, tasks, "A", limit=2))
    assert ("asclepius_mc_rotated", "position") in found
    assert found["asclepius", "image"]["difference"] == 0
    assert {row["finding"] for row in found.values()} == {"Too few items to tell"}


def test_twins_on_other_data_are_not_paired(medtasks, tmp_path):
    for task, fdx in (("medsyn_en_fdx", "Gout"), ("medsyn_en_fdx_blind", "Croup")):
        saved_run(tmp_path / "out", task, "A", data=data_root(tmp_path, [case(fdx=fdx)]))
    assert findings(medtasks, tmp_path / "out")["medsyn_en_fdx", "image"]["difference"] is None


def test_a_finding_must_hold_among_all_the_findings(medtasks, tmp_path):
    """The image helps on 6 of 40 cases: p = 2 / 2**6 alone, but it is one of five findings."""
    cases = [case(f"c{n}", options=OPTIONS, fdx=OPTIONS[n % 4]) for n in range(40)]
    root = data_root(tmp_path, cases)

    def answer(request):
        number = int(re.search(r"of c(\d+)", request.text)[1])
        return "Croup" if request.images and number % 4 == 1 and number < 24 else "Asthma"

    saved_run(root / "out", "medsyn_en_fdx,medsyn_en_fdx_blind", answer, data=root)
    image = findings(medtasks, root / "out")["medsyn_en_fdx", "image"]
    assert (image["p_value"], image["p_holm"]) == pytest.approx((2 / 2**6, 5 * 2 / 2**6))
    assert image["finding"] == "No clear gain from the image"


def test_a_guesser_gains_nothing_by_the_image_where_the_blind_model_refuses(medtasks, tmp_path):
    cases = [case(f"c{n}", options=OPTIONS, fdx=OPTIONS[n % 4]) for n in range(48)]

    def answer(request):
        return "Asthma" if request.images else "I cannot see any image."

    tasks = "medsyn_en_fdx,medsyn_en_fdx_blind"
    saved_run(tmp_path / "out", tasks, answer, data=data_root(tmp_path, cases))
    image = findings(medtasks, tmp_path / "out")["medsyn_en_fdx", "image"]
    assert (image["difference"], image["finding"]) == (0.25, "No clear gain from the image")


def test_a_guesser_of_pairs_beats_neither_the_blind_model_nor_the_majority(medtasks, tmp_path):
    """Both of those get no pair right, and a coin gets a quarter."""
    coin, pairs = random.Random(0), shared_json("mediconfusion/dataset.json")
    ids = [f"{pair}_{number}" for pair in pairs for number in (1, 2)]
    for task, letters in (("mediconfusion_mc", "AB"), ("mediconfusion_mc_blind", "A")):
        rows = [{"id": id, "reply": coin.choice(letters)} for id in ids]
        given = "--predictions", write_jsonl(tmp_path / "replies.jsonl", rows), "--name", "coin"
        saved = "--data-dir", shared(), "-o", tmp_path / "out"
        status, _, errors = medtasks("score", "--task", task, *given, *saved)
        assert status == 0, errors
    found = findings(medtasks, tmp_path / "out")
    assert {key: row["metric"] for key, row in found.items() if key[0] == "mediconfusion_mc"} == {
        ("mediconfusion_mc", "chance"): "set_acc",
        ("mediconfusion_mc", "majority"): "acc",
        ("mediconfusion_mc", "image"): "acc",
    }
    assert all(row["finding"].startswith(("No clear", "Not clear")) for row in found.values())
