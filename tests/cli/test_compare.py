import json
import shutil

import pytest
from sacrebleu import BLEU
from scipy.stats import binomtest

from medtasks.analysis.measures import Measure, paired_difference
from medtasks.runs.models import open_model
from tests.support.saved_runs import KEY, edited_copy, own_data, saved_run, strict_json
from tests.support.shared import read_jsonl, write_jsonl


@pytest.fixture
def compare(medtasks):
    def rows(*arguments):
        status, output, errors = medtasks("compare", *arguments, "--json")
        assert status == 0, errors
        return {(r["task"], r["metric"]): r for r in strict_json(output)["comparisons"]}, errors

    return rows


def test_differences_by_hand(compare, two_runs):
    rows, _ = compare(two_runs.first, two_runs.second)
    assert [rows["asclepius_mc", "acc"][key] for key in ("a", "b", "difference")] == [1, 0, -1]
    assert rows["asclepius_mc", "acc"]["p_value"] == pytest.approx(0.5)  # two tosses of a coin
    assert rows["jmedbench_nrner", "f1"]["difference"] == pytest.approx(2 / 6 - 1)
    # Items 1 and 5 share an image, and so do 2 and 8.
    whole = rows["asclepius", "acc"]
    assert (whole["items"], whole["units"], whole["difference"]) == (8, 6, -0.5)
    assert whole["label"] == "asclepius (custom data)"
    assert not any(row["significant"] for row in rows.values())

    references = [["毎食後に1錠を飲んでください。", "傷は2週間以内に治った。"]]
    expected = BLEU(tokenize="ja-mecab").corpus_score(
        ["食後に薬を飲んでください。", "A"], references
    )
    assert rows["jmedbench_ejmmt_en_ja", "bleu"]["b"] == pytest.approx(expected.score)


def test_a_run_does_not_differ_from_itself_in_any_metric(compare, two_runs):
    rows, _ = compare(two_runs.first, two_runs.first, "--metric", "all")
    assert ("mediconfusion_mc", "confusion") in rows
    assert rows.pop(("asclepius_report", "findings_precision"))["difference"] is None
    assert {(row["difference"], row["p_value"]) for row in rows.values()} == {(0, 1)}


def test_a_clear_gain_is_found_and_corrected_across_tasks(compare, medtasks, tmp_path):
    data = tmp_path / "data"
    for name, count in (("crade", 40), ("smdis", 6)):
        rows = [
            {"question": f"q{n}", "options": ["x", "y"], "answer_idx": 0}
            | {"metadata": {"context": f"passage {n // 2 if name == 'crade' else n}"}}
            for n in range(count)
        ]
        write_jsonl(data / "jmedbench" / name / "test.jsonl", rows)
    tasks = "jmedbench_crade_gen,jmedbench_smdis_gen"
    runs = [saved_run(tmp_path / reply, tasks, reply, data=data) for reply in ("Maybe", "A")]
    rows, _ = compare(*runs)
    large, small = rows["jmedbench_crade_gen", "acc"], rows["jmedbench_smdis_gen", "acc"]
    assert (large["units"], large["better"]) == (20, "B")
    assert (large["p_value"], large["p_holm"]) == pytest.approx((2 / 2**20, 4 / 2**20))
    assert (small["p_value"], small["p_holm"]) == pytest.approx((2 / 2**6, 2 / 2**6))

    rows, _ = compare(*runs, "--metric", "invalid_rate", "--metric", "refusal_rate")
    assert rows["jmedbench_crade_gen", "invalid_rate"]["better"] == "B"  # as lower is better
    assert not rows["jmedbench_smdis_gen", "invalid_rate"]["significant"]  # 3 times 0.031
    text = medtasks("compare", *runs)[1]
    assert "A: org/model (Maybe); B: org/model (A)" in text
    assert "2 of 2 differences are significant" in text


def record(document, task="asclepius_mc"):
    return document["configs"][task]["metadata"]["medtasks"]


@pytest.mark.parametrize(
    ("change", "message", "is_refused"),
    [
        (lambda d: record(d).update(wording="authors"), "the wording differs", False),
        (
            lambda d: d["n-shot"].update(jmedbench_nrner=1),
            "shots differ (0-shot and 1-shot)",
            False,
        ),
        (lambda d: record(d).update(checksum="0"), "the data files differ, though", False),
        (lambda d: d.update(system_instruction="Be brief."), "--system_instruction", False),
        (
            lambda d: d["configs"]["asclepius_mc"]["generation_kwargs"].update(api_key=KEY, n=2),
            "the generation settings differ (the default and n=2)",
            False,
        ),
        (
            lambda d: d["results"]["jmedbench_nrner"].update({"f1,none": 0.5}),
            "scores its responses otherwise (f1 was 0.5000, and is 1.0000)",
            False,
        ),
        (lambda d: record(d).update(image_checksum="0"), "the image files differ", True),
    ],
)
def test_other_differences_are_named(medtasks, two_runs, tmp_path, change, message, is_refused):
    runs = two_runs.first, edited_copy(two_runs.first, tmp_path / "edited", change)
    status, output, errors = medtasks("compare", *runs, "--metric", "f1")
    assert status == 2 * is_refused
    assert message in errors
    assert KEY not in output + errors
    if is_refused:
        status, _, errors = medtasks("compare", *runs, "--metric", "f1", "--force")
        assert (status, message in errors) == (0, True)


def test_another_key_under_one_id_is_refused(medtasks, two_runs, tmp_path):
    data = own_data(tmp_path / "data")
    path = data / "asclepius" / "Asclepius_bench.json"
    rows = json.loads(path.read_text())
    path.write_text(json.dumps([rows[0] | {"answer": "a"}, *rows[1:]]))
    other = saved_run(tmp_path / "out", "asclepius_mc", "a", data=data)
    status, _, errors = medtasks("compare", two_runs.first, other)
    assert status == 2
    assert "the data differ in 1 item(s) of one id (1)" in errors


def test_only_shared_items_and_tasks_are_compared(compare, two_runs, tmp_path):
    limited = saved_run(tmp_path, "mediconfusion", "A", data=two_runs.data, limit=3)
    rows, errors = compare(two_runs.first, limited, "--metric", "acc", "--metric", "set_acc")
    assert rows.keys() == {("mediconfusion_mc", "acc"), ("mediconfusion_mc", "set_acc")}
    assert rows["mediconfusion_mc", "acc"]["a"] == pytest.approx(1 / 3)
    assert rows["mediconfusion_mc", "acc"]["label"].endswith("(partial)")
    assert "the items differ (6 and 3), so only the 3 in both" in errors
    assert "only A has them: asclepius_mc" in errors


def test_a_folder_with_two_settings_is_paired_by_setting(medtasks, two_runs, tmp_path):
    for shots in (0, 1):
        saved_run(tmp_path, "jmedbench_nrner", "なし", data=two_runs.data, num_fewshot=shots)
    _, output, errors = medtasks("compare", two_runs.first, tmp_path, "--metric", "precision")
    assert "undefined: the responses hold no entity" in output
    assert "only B has them: jmedbench_nrner (1-shot, chat)" in errors
    assert "shots differ" not in errors


def test_what_cannot_be_compared_gets_one_line(medtasks, two_runs, tmp_path):
    def refusal(*arguments):
        status, output, errors = medtasks("compare", two_runs.first, *arguments)
        assert (status, output, errors.count("\n")) == (2, "", 1)
        return errors

    assert "has the metric 'nope'" in refusal(two_runs.second, "--metric", "nope")
    assert "no task in common" in refusal(saved_run(tmp_path / "other", "jmedbench_crade_gen", "A"))
    damaged = shutil.copytree(two_runs.second, tmp_path / "damaged")
    (samples,) = damaged.rglob("samples_asclepius_mc_*")
    whole = samples.read_bytes()
    write_jsonl(samples, read_jsonl(samples)[:1])
    assert "has 1 responses where the run had 2" in refusal(damaged)
    samples.write_bytes(whole[:-40])
    assert "line 2: not valid JSON" in refusal(damaged)
    samples.unlink()
    assert "--log_samples" in refusal(damaged)


def test_twins_of_one_run_can_be_paired(two_runs):
    model = open_model(two_runs.first)
    twins = [model.named(name)[0] for name in ("asclepius_yesno", "asclepius_yesno_blind")]
    found = paired_difference(*(Measure.of(twin, "acc") for twin in twins))
    unseen = binomtest(0, 2).proportion_ci().high  # the share of units that may yet differ
    assert found == (0.5, 0.5, pytest.approx((0, -unseen, unseen), abs=0.001), 1, 2, 2)
