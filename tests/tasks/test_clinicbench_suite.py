"""The suite's groups, demonstrations, long documents and summary, on the sample."""

import json
import statistics

import pytest

from medtasks import MedtasksError
from medtasks.base.settings import Settings
from medtasks.harness.catalogue import Catalogue
from medtasks.scoring.task_data import TaskData
from tests.support.clinicbench import REAL, module, real_root
from tests.support.harness import SAMPLE, record, run
from tests.support.shared import write_jsonl

CREDENTIALED = {
    "referral_qa": "Referral-QA.csv",
    "mimic_cxr": "mimic-cxr/mimic-cxr-2.0.0-split.csv",
    "hospitalization_summarization": "Hospitalization-Summarization.json",
    "patient_education": "Patient-Education.csv",
}


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue()


def summary(medtasks, output):
    return json.loads(medtasks("summary", output, "--json")[1])["tables"]


def test_the_groups_hold_17_data_sets_in_11_tasks_and_3_scenarios(catalogue):
    def members(name):
        return [leaf.hooks.dataset_name for leaf in catalogue.leaves(f"clinicbench_{name}")]

    assert [len(members(s)) for s in ("reasoning", "generation", "understanding")] == [6, 4, 7]
    assert sum(map(len, module("sets").SCENARIOS.values())) == 11
    assert members("open") == list(REAL)
    assert sorted(members("suite")) == sorted([*REAL, *CREDENTIALED])


def test_the_key_scores_one_on_all_17_and_no_mean_mixes_metrics(server, catalogue):
    leaves = catalogue.leaves("clinicbench_suite")
    keys = (i["target"] for s in leaves for i in TaskData(s, Settings(data_dir=SAMPLE)).items)
    server.answer = lambda request: next(keys)
    results = run("clinicbench_suite", **server.chat())
    rows = results["results"]
    assert [rows[s.name][f"{next(iter(s.metrics))},none"] for s in leaves] == [1] * 17
    assert rows["clinicbench_generation"]["rougeL,none"] == 1
    for group in ("suite", "reasoning", "understanding"):
        assert not [key for key in rows[f"clinicbench_{group}"] if key.endswith(",none")]
    assert not catalogue.groups["clinicbench_open"].weighted_by_size
    assert {request.body["max_tokens"] for request in server.requests} == {1024, 2048}

    records = {leaf.hooks.dataset_name: record(results, leaf.name) for leaf in leaves}
    assert [name for name in records if "split" in records[name]] == ["medmcqa", "mimic_cxr", "gad"]
    assert [name for name in records if "file_format" in records[name]] == ["referral_qa"]
    withheld = {records[name]["best_constant"]["rougeL"]["reply"] for name in [*CREDENTIALED][1:]}
    assert withheld == {module("answers.rouge").WITHHELD}


@pytest.mark.parametrize("name", [*CREDENTIALED.values(), "mimic-cxr/files/p99/p9902/s2.txt"])
def test_a_missing_set_stops_the_suite_and_names_the_open_group(server, data, name):
    (data / "clinicbench" / name).unlink()
    with pytest.raises(MedtasksError, match=r"missing.* run clinicbench_open"):
        run("clinicbench_suite", data=data, **server.chat())
    assert not server.requests


def test_the_open_group_needs_no_mimic_and_its_summary_marks_the_rest(
    server, data, tmp_path, medtasks
):
    for name in CREDENTIALED.values():
        (data / "clinicbench" / name).unlink()
    run("clinicbench_open", data=data, output=tmp_path / "out", **server.chat())
    for samples in (tmp_path / "out").rglob("samples_*"):
        samples.unlink()  # the constants do not need them
    _, table = summary(medtasks, tmp_path / "out")
    assert "13 of 17 data sets, 0-shot, chat (sample, not the benchmark)" in table["title"]
    absent = [row for row in table["rows"] if row["status"] == "not run, needs MIMIC"]
    assert [(row["data_set"], row["score"]) for row in absent] == [(n, None) for n in CREDENTIALED]
    assert all(row["constant"] > 0 for row in table["rows"] if row not in absent)
    assert "clinicbench_gad: the split is medtasks' own" in " ".join(table["notes"])


def test_a_limit_is_no_sample_and_its_constant_is_over_what_ran(server, tmp_path, caplog, medtasks):
    server.answer = lambda request: "Yes."
    output = tmp_path / "out"
    task = "clinicbench_drug_interaction"
    results = run(task, data=real_root(tmp_path), limit=20, output=output, **server.chat())
    assert record(results, task)["wording"] == "medtasks"
    assert "are no sample" in caplog.text
    (table,) = summary(medtasks, output)
    row = table["rows"][-1]
    assert (row["score"], row["constant"], row["status"]) == (1, 1, "partial")
    assert "20 of 200 items were scored" in " ".join(table["notes"])

    next(output.rglob("samples_*")).unlink()
    (table,) = summary(medtasks, output)
    assert table["rows"][-1]["constant"] is None
    assert "needs a run with --log_samples" in " ".join(table["notes"])


def test_the_tag_is_listed_and_scores_predictions(medtasks, tmp_path):
    listed = json.loads(medtasks("list", "--json", "--data-dir", SAMPLE)[1])
    (tag,) = (each for each in listed if each["name"] == "clinicbench")
    assert (tag["kind"], tag["needs"], tag["data"], tag["items"]) == ("tag", [], "sample", 213)
    path = write_jsonl(tmp_path / "p.jsonl", [{"id": n, "reply": "ANSWER: C"} for n in range(4)])
    options = ("--predictions", path, "--data-dir", SAMPLE, "--json")
    scored = json.loads(medtasks("score", "--task", "clinicbench", *options)[1])
    assert {name: row["acc,none"] for name, row in scored["results"].items()} == {
        "clinicbench_pharmacology_qa": 0.25
    }
    assert scored["tables"][0]["rows"][0]["constant"] == 0.5


def test_demonstrations_are_other_items_and_follow_the_seed(catalogue):
    for spec in catalogue.leaves("clinicbench_suite"):
        data = TaskData(spec, Settings(data_dir=SAMPLE))
        drawn = data.demonstrations(3, None)
        for item in data.items:
            asked = [(row.get("text"), row.get("question")) for row in (item, *drawn[item["id"]])]
            assert len(set(asked)) == 4, spec.name
        assert drawn == data.demonstrations(3, None) != data.demonstrations(3, 7), spec.name
        with pytest.raises(MedtasksError, match=r"only 3 row.* Lower --num_fewshot"):
            data.demonstrations(4, None)


def test_a_base_models_summary_keeps_its_paragraphs_but_not_a_next_item(server):
    task = "clinicbench_iu_xray"
    server.answer = lambda request: " Nothing abnormal\n\nin the chest.\n\n###\n\nWrite the"
    results = run(task, num_fewshot=2, limit=1, **server.completions())
    assert results["results"][task]["rougeL,none"] == 1
    *shown, asked = server.requests[0].text.split("\n\n###\n\n")
    assert [part.count("\nImpression: ") for part in shown] == [1, 1]
    assert asked.endswith("of ordinary size.\nImpression:")


def test_a_document_beyond_the_window_is_counted_and_warned_of(
    llama, data, tmp_path, caplog, medtasks
):
    path = data / "clinicbench" / "Hospitalization-Summarization.json"
    stays = json.loads(path.read_text())
    stays[1]["instruct"] *= 10
    path.write_text(json.dumps(stays))
    task = "clinicbench_hospitalization_summarization"
    results = run(
        task,
        data=data,
        output=tmp_path / "out",
        model="hf",
        model_args={"pretrained": str(llama), "max_length": 512},
        device="cpu",
        gen_kwargs={"max_gen_toks": 2},
    )
    assert record(results, task)["prompts_cut"] == 1
    assert "1 prompt(s) do not fit the model's window" in caplog.text
    assert "1 prompt(s) were cut" in " ".join(summary(medtasks, tmp_path / "out")[0]["notes"])


def test_a_chat_api_gets_a_long_document_whole(server, tmp_path):
    document = " ".join(["The patient rested."] * 5000)
    row = {"discharge_summary": document, "discharge_instruction": "Rest."}
    write_jsonl(tmp_path / "clinicbench" / "Patient-Education.jsonl", [row])
    server.answer = lambda request: (400, {})
    with pytest.raises(MedtasksError, match="rejects even a greeting"):
        run("clinicbench_patient_education", data=tmp_path, **server.chat())
    assert document in server.requests[0].text


def test_the_generation_mean_is_the_plain_one(server):
    server.answer = lambda request: "the right lung"
    rows = run("clinicbench_generation", **server.chat())["results"]
    mean = rows.pop("clinicbench_generation")["rougeL,none"]
    assert 0 < mean == pytest.approx(statistics.fmean(row["rougeL,none"] for row in rows.values()))
