"""The 213 questions: their two layouts, their prompt and their judge."""

import json
import re

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from lm_eval.utils import make_table

from medtasks import MedtasksError
from medtasks.base.settings import Settings
from medtasks.harness.catalogue import Catalogue
from medtasks.scoring.task_data import TaskData
from tests.support.clinicbench import module, real_file, real_root, run_in_order
from tests.support.harness import record, run
from tests.support.shared import REPOSITORY, shared_json, write_jsonl

TASK = "clinicbench_pharmacology_qa"
JUDGED = "clinicbench_opencompass"


@pytest.fixture(scope="module")
def rows():
    header, *cells = openpyxl.load_workbook(real_file("pharmacology_qa")).active.values
    return [dict(zip(header, row, strict=True)) for row in cells]


def mirrored(row):
    options = {letter: row[f"option_{letter}"] for letter in "ABCD"}
    return options | {
        "question": row["question"],
        "choices": "\n".join(f"{letter}. {text}" for letter, text in options.items()),
        "label": f"{row['answer']}. {options[row['answer']]}",
    }


def task_data(root):
    return TaskData(Catalogue().tasks[TASK], Settings(data_dir=root))


def filled(template, values):
    for name, value in values.items():
        template = template.replace(f"{{{name}}}", value)
    return template


def test_the_tag_files_the_slice_under_its_own_name(server, tmp_path, rows, medtasks):
    server.answer = lambda request: "ANSWER: B"
    output = tmp_path / "out"
    results = run("clinicbench", data=real_root(tmp_path), output=output, **server.chat())
    assert list(results["results"]) == [TASK]
    assert results["results"][TASK]["acc,none"] == pytest.approx(135 / 213)
    assert "213-item pharmacology slice" in make_table(results)
    assert (record(results, TASK)["data"], record(results, TASK)["wording"]) == (
        "official",
        "authors",
    )

    query = shared_json("clinicbench/prompts.json")["opencompass"]["query"]
    assert [request.body["messages"] for request in server.requests] == [
        [{"role": "user", "content": filled(query, mirrored(row))}] for row in rows
    ]
    assert {request.body["max_tokens"] for request in server.requests} == {2048}

    printed = medtasks("summary", output)[1]
    assert "the 213-item pharmacology slice, not the suite" in printed
    assert re.search(r"213 +acc +63.38 +63.38 +B +official", printed)
    assert printed.count("not run") == 16


@pytest.mark.parametrize(
    "edit",
    [
        lambda row: {},
        lambda row: {"label": row["label"][0]},
        lambda row: {"label": row["label"][3:], "choices": row["choices"] + "\n"},
        lambda row: {"choices": [row[letter] for letter in "ABCD"]},
    ],
    ids=["as reported", "bare letter", "bare text", "list of choices"],
)
def test_the_mirrors_columns_give_the_workbooks_items(tmp_path, rows, edit):
    path = tmp_path / "hub/clinicbench/Pharmacology-QA/data/train-00000-of-00001.parquet"
    path.parent.mkdir(parents=True)
    table = pyarrow.Table.from_pylist([row | edit(row) for row in map(mirrored, rows)])
    pyarrow.parquet.write_table(table, path)
    mirror = task_data(tmp_path / "hub")
    assert mirror.items == task_data(real_root(tmp_path)).items
    assert mirror.record.data == "unverified"


@pytest.mark.parametrize(
    ("edit", "field"),
    [({"label": "A. two"}, "label"), ({"label": "E"}, "label"), ({"choices": "A. one"}, "choices")],
)
def test_a_mirrored_row_that_contradicts_itself_is_refused(tmp_path, edit, field):
    row = {"question": "Which?", "choices": "A. one\nB. two\nC. three\nD. four", "label": "B. two"}
    write_jsonl(tmp_path / "clinicbench" / "Pharmacology-QA.jsonl", [row, row | edit])
    with pytest.raises(MedtasksError, match=f"line 2, field '{field}'"):
        task_data(tmp_path)


def test_no_demonstration_is_about_the_items_own_drug(tmp_path, rows):
    drawn = task_data(real_root(tmp_path)).demonstrations(40, None)
    for item, shown in drawn.items():
        assert rows[int(item)]["name"] not in {rows[int(each["id"])]["name"] for each in shown}
        assert [each["target"] for each in shown] == [
            f"ANSWER: {rows[int(each['id'])]['answer']}" for each in shown
        ]


@pytest.mark.usefixtures("no_exam")
def test_the_judge_gets_opencompasss_message_with_the_whole_reply(server, judge, tmp_path, rows):
    reply = "It may be {label}.\nANSWER: B"
    server.answer = lambda request: reply
    judge.grade = lambda request: "A" if ": \nB. " in request.text else "B"
    results = run(JUDGED, data=real_root(tmp_path), num_fewshot=3, **server.chat())
    row = results["results"][JUDGED]
    assert row["acc,none"] == row["acc_authors,none"] == row["acc_rule,none"]
    assert row["acc,none"] == pytest.approx(135 / 213)
    assert (row["judge_disagreement,none"], results["n-shot"][JUDGED]) == (0, 0)

    wording = shared_json("clinicbench/prompts.json")["opencompass"]
    template = f"{wording['judge_system']}\n{wording['judge_user']}"
    assert {len(request.body["messages"]) for request in judge.graded} == {1}
    assert {request.text for request in judge.graded} == {
        filled(template, mirrored(row) | {"prediction": reply}) for row in rows
    }


def test_the_verdict_is_read_with_care_and_as_opencompass_reads_it(server, judge):
    """The sample's keys are B, B, A and C, so by rule the first two replies are right."""
    verdicts = {
        "atorvastatin": "CORRECT",  # to OpenCompass: not attempted
        "amoxicillin": "Answer: B",  # right
        "salbutamol": "B",  # wrong
        "lithium": "no idea",  # not attempted
    }
    judge.grade = lambda request: next(v for drug, v in verdicts.items() if drug in request.text)
    row = run_in_order(server, "opencompass", ["ANSWER: B"] * 4)
    expected = {
        "acc": 1 / 4,
        "acc_authors": 1 / 4,
        "acc_rule": 2 / 4,
        "judge_disagreement": 1 / 3,
        "judge_failure_rate": 1 / 4,
        "accuracy_given_attempted": 1 / 2,
        "attempted_ratio": 2 / 4,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("verdict", "careful", "opencompass"),
    [
        ("A", True, 1),
        ("**B**", False, 0),
        ("a.", True, 0),
        ("A: CORRECT", True, 1),
        ("Correct", True, 0),
        ("INCORRECT", False, 0),
        ("Answer: B", False, 1),
        ("Based on this, A", True, 0),
        ("<think>A or B?</think>B", False, 1),
        ("The reply chose B, as does the key.\nA", True, 0),
        ("The key is A. Grade: B", False, 1),
        ("A or B", None, 1),
        ("A reply like this is hard to grade.", None, 1),
        ("", None, 0),
    ],
)
def test_verdicts(verdict, careful, opencompass):
    judging = module("answers.pharmacology").OpenCompassJudge("acc")
    assert judging.read(verdict) is careful
    assert judging.score_verdict(verdict)["acc_authors"] == opencompass


def test_a_judge_can_grade_a_finished_run(server, judge, tmp_path, medtasks):
    server.answer = lambda request: "ANSWER: B"
    judge.grade = lambda request: "A"
    run("clinicbench", output=tmp_path / "out", **server.chat())
    row = json.loads(medtasks("score", tmp_path / "out", "--judge", "--json")[1])["results"][TASK]
    assert (row["acc,none"], row["acc_judged,none"]) == (0.5, 1)
    assert row["judge_disagreement,none"] == 0.5


def test_the_judged_task_is_summarised_with_the_slice_and_not_as_the_suite(
    server, judge, tmp_path, medtasks
):
    server.answer = lambda request: "ANSWER: C"
    judge.grade = lambda request: "A"
    run(JUDGED, output=tmp_path / "out", **server.chat())
    sliced, suite = json.loads(medtasks("summary", tmp_path / "out", "--json")[1])["tables"]
    cells = {row["metric"]: (row["score"], row["constant"]) for row in sliced["rows"]}
    assert (cells["acc"], cells["acc_rule"]) == ((1, 0.5), (0.25, 0.5))
    assert cells["judge_disagreement"] == (0.75, None)
    assert "0 of 17 data sets" in suite["title"]


def test_the_authors_sentences_are_not_in_the_repository():
    prompts = shared_json("clinicbench/prompts.json")
    published = prompts["authors"] | prompts["other_published_prompts"]
    texts = [
        *(prompts["opencompass"][key] for key in ("query", "judge_system", "judge_user")),
        *(entry["template"] for entry in published.values()),
    ]
    parts = [part.strip() for text in texts for part in re.split(r"\. |\n", text)]
    sentences = [part for part in parts if len(re.sub(r"\{\w*\}", "", part).split()) > 4]
    assert len(sentences) > 50
    for folder in ("tasks", "utils", "sample", "docs", "tests", "scripts"):
        for path in (REPOSITORY / folder).rglob("*"):
            if path.is_file() and path.suffix != ".pyc":
                content = path.read_text(encoding="utf-8", errors="ignore")
                assert not [sentence for sentence in sentences if sentence in content], path
