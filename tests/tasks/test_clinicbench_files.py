"""Each source's native layouts, on invented records, and the faults that they can have."""

import csv
import gzip
import json
import shutil
from functools import cache

import pytest

from medtasks import MedtasksError
from medtasks.base.settings import Settings
from medtasks.harness.catalogue import Catalogue
from medtasks.scoring.task_data import TaskData
from tests.support.harness import SAMPLE
from tests.support.shared import read_jsonl, write_jsonl

catalogue = cache(Catalogue)


def read(data_set, root):
    return TaskData(catalogue().tasks[f"clinicbench_{data_set}"], Settings(data_dir=root))


def put(root, name, text):
    path = root / "clinicbench" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def test_medqa_reads_alike_as_its_authors_and_bigbio_keep_it(tmp_path):
    items = read("medqa", SAMPLE).items
    rows = [
        {
            "question": item["question"],
            "options": dict(reversed(list(zip("ABCDE", item["options"], strict=True)))),
            "answer_idx": item["target"],
        }
        for item in items
    ]
    path = write_jsonl(tmp_path / "clinicbench/questions/US/test.jsonl", rows)
    assert read("medqa", tmp_path).items == items
    del rows[1]["options"]["E"]
    write_jsonl(path, rows)
    with pytest.raises(MedtasksError, match=r"line 2, field 'options'.*four-option"):
        read("medqa", tmp_path)


@pytest.mark.parametrize(
    ("keys", "outcome"),
    [
        ([1, 4, 2], "ADB"),
        ([0, 3, 1], "ADB"),
        (["a", "D", "B"], "ADB"),
        ([1, 2, 3], "neither 0 nor 4"),
        ([0, 4], "both 0 and 4"),
        ([-1, -1], "the test split has no keys"),
    ],
)
def test_medmcqas_keys_count_from_0_or_1_and_are_never_guessed(tmp_path, keys, outcome):
    row = {"question": "Which?", "opa": "None", "opb": "NA", "opc": 3, "opd": "four"}
    write_jsonl(tmp_path / "clinicbench/medmcqa/dev.json", [row | {"cop": key} for key in keys])
    if outcome.isupper():
        assert "".join(item["target"] for item in read("medmcqa", tmp_path).items) == outcome
    else:
        with pytest.raises(MedtasksError, match=outcome):
            read("medmcqa", tmp_path)


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig")])
def test_mmlus_headless_csv_reads_like_the_hubs_table(tmp_path, delimiter, encoding):
    rows = read_jsonl(SAMPLE / "clinicbench/professional_medicine/test-00000-of-00001.jsonl")
    path = put(tmp_path, "test/professional_medicine_test.csv", "")
    with path.open("w", encoding=encoding, newline="") as file:
        lines = [[row["question"], *row["choices"], "ABCD"[row["answer"]]] for row in rows]
        csv.writer(file, delimiter=delimiter).writerows([*lines, []])
    assert read("mmlu_medicine", tmp_path).items == read("mmlu_medicine", SAMPLE).items


@pytest.mark.parametrize(
    ("data_set", "name", "text", "message"),
    [
        ("mmlu_medicine", "professional_medicine_test.csv", "q,a,b,c,d,A\nq,a,b,c,B", "row 2: has"),
        (
            "mmlu_medicine",
            "professional_medicine_test.csv",
            "q,a,b,c,d,A\nq,a,b,c,d,E",
            "row 2, field 'answer'",
        ),
        ("bc5_disease", "BC5CDR-disease-IOB/test.tsv", "a\tO\nb\tB-Chemical\n", "line 2: must be"),
        ("ncbi_disease", "NCBI-disease-IOB/test.tsv", "a\tO\n\nb\n", "line 3: must be"),
        ("ddi", "DDI/test.tsv", "index\tsentence\tlabel\n1\ts\tDDI-x", "row 2, field 'label'"),
        ("gad", "GAD/1/test.tsv", "index\tsentence\tlabel\n0\ts\t2", "must be 0 or 1"),
        ("gad", "GAD/1/test.tsv", "index\tsentence\tlabel\n0\ts\t1\n0\tt\t1", "repeats the id 0"),
        ("gad", "GAD/1/test.tsv", "index\tsentence\tlabel\n0\ts\t1\n\tt\t1", "row 3: has no id"),
        ("hoc", "hoc_test.tsv", "pmid\ttext\tlabels\n1\tt\tgrowth", "none of the ten hallmarks"),
        ("mimic_cxr", "mimic-cxr-2.0.0-split.csv.gz", "<html>", "cannot be unpacked"),
        (
            "mimic_cxr",
            "mimic-cxr-2.0.0-split.csv",
            "study_id,subject_id,split\n1,2,tset",
            "row 2: needs",
        ),
        ("pubmedqa", "ori_pqal.json", "{}", "test_ground_truth.json is missing"),
    ],
)
def test_a_fault_is_named(tmp_path, data_set, name, text, message):
    put(tmp_path, name, text)
    with pytest.raises(MedtasksError, match=message):
        read(data_set, tmp_path)


def test_pubmedqas_second_file_picks_the_items_and_is_in_the_checksum(data):
    before = read("pubmedqa", data)
    assert [item["id"] for item in before.items] == ["1", "2"]
    put(data, "pubmedqa/data/test_ground_truth.json", '{"1": "yes", "4": "maybe"}')
    after = read("pubmedqa", data)
    assert [item["id"] for item in after.items] == ["1", "4"]
    assert after.record.checksum != before.record.checksum
    put(data, "pubmedqa/data/test_ground_truth.json", '{"1": "no"}')
    with pytest.raises(MedtasksError, match="entry 1: is keyed yes, but no in"):
        read("pubmedqa", data)


def test_mimic_cxr_reads_alike_packed_and_unpacked(data):
    folder = data / "clinicbench" / "mimic-cxr"
    split = folder / "mimic-cxr-2.0.0-split.csv"
    rows = split.read_text() + "second-view,1,9901,test\nother,9,9909,train\n"
    split.with_suffix(".csv.gz").write_bytes(gzip.compress(rows.encode()))
    split.unlink()
    shutil.make_archive(folder / "mimic-cxr-reports", "zip", folder, "files")
    shutil.rmtree(folder / "files")
    packed = read("mimic_cxr", data)
    assert packed.items == read("mimic_cxr", SAMPLE).items
    assert packed.record.data == "custom"


def test_mimic_cxrs_sections_and_the_count_of_reports_without_them(data, caplog):
    before = read("mimic_cxr", data).record.checksum
    report = (
        " WET READ: Early view.\n FINAL REPORT\n FINDINGS:  Lines are in\n place.\n LUNGS: Clear.\n"
        "\n IMPRESSION:\n\n 1. No change.\n\n RECOMMENDATION(S): Repeat it.\n"
    )
    put(data, "mimic-cxr/files/p99/p9901/s1.txt", report)
    put(data, "mimic-cxr/files/p99/p9902/s2.txt", " IMPRESSION: No change.\n")
    edited = read("mimic_cxr", data)
    assert edited.items[0] == {
        "id": "1",
        "patient": "9901",
        "text": "Lines are in place. LUNGS: Clear.",
        "target": "1. No change.",
    }
    assert edited.record.checksum != before
    assert edited.record.own["reports_left_out"] == 1
    assert "1 of 4 are left out" in caplog.text


def test_mimic_cxr_takes_the_iu_layout_too(tmp_path):
    put(tmp_path, "mimic-cxr.json", (SAMPLE / "clinicbench" / "iu-xray.json").read_text())
    assert read("mimic_cxr", tmp_path).items == read("iu_xray", SAMPLE).items


def test_open_is_own_reports_are_split_by_us_and_say_so(tmp_path):
    for number, findings in ((1, "One."), (10, "Ten &amp; more."), (20, ""), (100, "Hundred.")):
        put(
            tmp_path,
            f"ecgen-radiology/{number}.xml",
            f'<eCitation><Abstract><AbstractText Label="FINDINGS">{findings}</AbstractText>'
            '<AbstractText Label="IMPRESSION">Normal.</AbstractText></Abstract></eCitation>',
        )
    found = read("iu_xray", tmp_path)
    assert [(i["id"], i["text"]) for i in found.items] == [
        ("10", "Ten & more."),
        ("100", "Hundred."),
    ]
    split = found.record.own["split"]
    assert (found.record.data, split.partition(":")[0]) == ("custom", "medtasks' own")


def test_no_demonstration_is_of_the_items_own_patient(data):
    path = data / "clinicbench" / "Hospitalization-Summarization.json"
    stays = json.loads(path.read_text())
    stays[1] |= {"subject_id": stays[0]["subject_id"], "hadm_id": stays[0]["hadm_id"]}
    path.write_text(json.dumps(stays))
    drawn = read("hospitalization_summarization", data).demonstrations(2, None)
    assert {row["id"] for row in drawn["0"]} == {row["id"] for row in drawn["1"]} == {"2", "3"}
