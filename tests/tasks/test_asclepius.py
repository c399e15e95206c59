"""Asclepius on the real questions. Expected figures are the authors' data's, counted by hand."""

import hashlib
import json
import random
import shutil
import statistics
from collections import Counter

import pytest
from rouge_score.rouge_scorer import RougeScorer

from medtasks import MedtasksError
from medtasks.base.settings import Settings
from medtasks.harness.catalogue import Catalogue
from medtasks.scoring.task_data import TaskData
from tests.support.asclepius import SENTENCES, image_ids, is_short, user_text
from tests.support.harness import local_gsm8k, record, run
from tests.support.shared import (
    NER_SETS,
    asclepius_rows,
    jmedbench_rows,
    shared,
    shared_json,
    write_jsonl,
)

SIZES = {"mc": 1175, "yesno": 778, "severity": 200, "open": 879, "report": 200}


@pytest.mark.parametrize("order", ["asclepius,jmedbench_ner", "jmedbench_ner,sums,asclepius"])
def test_a_server_that_knows_the_keys(server, with_images, tmp_path, order, caplog):
    root, names = with_images
    rows = asclepius_rows()
    asked = [(user_text(row), image_ids(row)) for row in rows]
    keys = {question: str(row["answer"]) for question, row in zip(asked, rows, strict=True)}
    ner = [row for name in NER_SETS for row in jmedbench_rows(name)]
    lists = {f"{row['text']} => {row['entity_type']}:": ", ".join(row["labels"]) for row in ner}

    def seen(request):
        return request.text, tuple(names[image] for image in request.images)

    def answer(request):
        if request.images:
            return keys[seen(request)]
        return lists.get(request.text.partition("段落: ")[2], "#### 2")

    server.answer = answer
    results = run(
        order, data=root, include=[local_gsm8k(tmp_path)], **server.chat(num_concurrent=8)
    )

    assert Counter(seen(r) for r in server.requests if r.images) == Counter(asked)
    assert sum(not r.images for r in server.requests) == len(ner) + 2 * ("sums" in order)
    assert not any("<image>" in request.text for request in server.requests)
    scores = results["results"]
    assert {kind: scores[f"asclepius_{kind}"]["sample_len"] for kind in SIZES} == SIZES
    wrong = {
        sample["doc"]["id"]
        for kind in ("mc", "yesno", "severity", "open")
        for sample in results["samples"][f"asclepius_{kind}"]
        if not sample["acc"]
    }
    assert wrong == {"2055", "1655", "1661", "1928"}  # no key; the first of each clashing pair
    assert scores["asclepius"]["acc,none"] == pytest.approx(3028 / 3032)
    assert scores["asclepius"]["acc_strict,none"] == pytest.approx(3028 / 3032)
    assert scores["asclepius"]["sample_len"] == 3032
    assert scores["asclepius_report"]["rougeL,none"] == 1
    assert [scores[f"jmedbench_{name}"]["f1,none"] for name in NER_SETS] == [1] * 8
    assert record(results, "asclepius_mc")["data"] == "unverified"
    assert "is missing in" not in caplog.text


def test_a_right_answer_earns_its_point_in_a_sentence_and_a_wrong_one_does_not(server, with_images):
    root, names = with_images
    draw, replies, answers = random.Random(0), {}, {}
    golds = {
        str(row["question_id"]): ((user_text(row), image_ids(row)), str(row["answer"]).strip(" ."))
        for row in asclepius_rows()
        if is_short(row) and str(row["answer"]).strip(" .").lower() not in ("yes", "no")
    }
    for asked, gold in golds.values():  # a few are asked twice
        answers[asked] = gold if draw.random() < 0.7 else "a chordoma"
        replies[asked] = draw.choice(SENTENCES).format(answers[asked])
    right = {id_ for id_, (asked, gold) in golds.items() if answers[asked].lower() == gold.lower()}
    server.answer = lambda request: replies.get(
        (request.text, tuple(names[image] for image in request.images)), "I cannot help with that."
    )
    results = run("asclepius_open", data=root, **server.chat(num_concurrent=8))

    samples, scores = results["samples"]["asclepius_open"], results["results"]["asclepius_open"]
    earned = {sample["doc"]["id"] for sample in samples if sample["acc"]}
    assert len(right) > 400
    assert earned == right
    assert scores["acc_strict,none"] < scores["acc,none"] / 2
    assert scores["undecided_rate,none"] == pytest.approx((len(golds) - len(right)) / 879, abs=0.02)


def test_constant_answers_on_the_blind_twins(server):
    rows = asclepius_rows()
    report = rows[2827]["answer"]
    constants = {"yes-or-no": "No", "closed question": "Severe", "report-generation": report}
    by_text = {user_text(row): constants.get(row["question_type"], "A") for row in rows}
    by_text |= {user_text(row): "No" for row in rows if row["question_type"] == "yes-or-no"}
    server.answer = lambda request: by_text[request.text]
    results = run("asclepius_blind", data=shared(), **server.chat(num_concurrent=8))

    scores = results["results"]
    assert not any(request.images for request in server.requests)
    assert scores["asclepius_mc_blind"]["acc,none"] == pytest.approx(256 / 1175)
    assert scores["asclepius_mc_blind"]["acc_stderr,none"] == pytest.approx(
        (256 / 1175 * 919 / 1175 / 1174) ** 0.5
    )
    # 312 "No", 102 "no", and four keys of the form "No, because".
    assert scores["asclepius_yesno_blind"]["acc,none"] == pytest.approx(418 / 778)
    assert scores["asclepius_yesno_blind"]["exact_match,none"] == pytest.approx(312 / 778)
    assert scores["asclepius_severity_blind"]["acc,none"] == pytest.approx(103 / 200)
    assert scores["asclepius_severity_blind"]["exact_match,none"] == 0

    reports = scores["asclepius_report_blind"]
    reference = [
        RougeScorer(["rougeL"]).score(row["answer"], report)["rougeL"]
        for row in rows
        if row["question_type"] == "report-generation"
    ]
    assert reports["rougeL,none"] == pytest.approx(statistics.fmean(s.fmeasure for s in reference))
    assert reports["rougeL_recall,none"] == pytest.approx(
        statistics.fmean(s.recall for s in reference)
    )
    assert reports["rougeL,none"] == pytest.approx(0.2624, abs=5e-5)
    assert reports["rougeL_authors,none"] == pytest.approx(0.2947, abs=5e-5)

    source = shared("asclepius/bench_data/Asclepius_bench.json")
    assert record(results, "asclepius_mc_blind") == {
        "format": 1,
        "pack_version": "0.3.0",
        "data": "official",
        "checksum": hashlib.sha256(source.read_bytes()).hexdigest(),
        "items": 1175,
        "wording": "authors",
        "judge": None,
        "chat": True,
        "instruction": "system",
        "items_scored": 1175,
        "rejected": 0,
        "served_model": None,
        "usage": {
            "requests": 1175,
            "prompt_tokens": None,
            "completion_tokens": None,
            "reasoning_tokens": None,
        },
        "thinking": False,
        "decoding": {"do_sample": False, "temperature": 0, "max_gen_toks": 256, "until": []},
        "seed": None,
        "caps": {"max_gen_toks": 256, "reasoning_tokens": 0},
        "replies": 1175,
        "cut_off": 0,
        "at_cap": 0,
        **dict.fromkeys(("cut_off_items", "empty", "error_texts", "failed"), 0),
        **dict.fromkeys(("other_model", "unknown_finish"), 0),
    }


def test_missing_images_stop_the_run_before_any_request(server):
    with pytest.raises(MedtasksError) as error:
        run("jmedbench_ner,asclepius", data=shared(), **server.chat())
    assert "2,798 of the 2,798 images" in str(error.value)
    assert str(shared("asclepius") / "images") in str(error.value)
    assert not server.requests


def test_the_instruction_is_a_system_message_or_folds_back_into_the_authors_prompt(server):
    authors = shared_json("asclepius/prompts.json")
    whole = authors["question_template"].replace("{question}", asclepius_rows()[0]["question"])
    run("asclepius_open_blind", data=shared(), limit=1, **server.chat())
    run(
        "asclepius_open_blind",
        data=shared(),
        limit=1,
        metadata={"fold_system": True},
        **server.chat(),
    )
    run("asclepius_open_blind", data=shared(), limit=1, **server.completions())

    split, folded, plain = server.requests
    system, user = split.body["messages"]
    assert (system["role"], user["role"]) == ("system", "user")
    assert f"{system['content']} \n{user['content']}" == whole
    assert folded.body["messages"] == [{"role": "user", "content": whole}]
    assert plain.text == whole


def test_only_the_later_reports_get_the_report_prompt_and_it_stands_alone(server):
    run("asclepius_report_blind", data=shared(), **server.chat(num_concurrent=8))
    alone = [{"role": "user", "content": shared_json("asclepius/prompts.json")["report_prompt"]}]
    assert sum(request.body["messages"] == alone for request in server.requests) == 150
    assert sum(len(request.body["messages"]) == 2 for request in server.requests) == 50
    assert {request.body["max_tokens"] for request in server.requests} == {512}


def real_task(kind, root=None):
    spec = Catalogue().tasks[f"asclepius_{kind}_blind"]
    return spec.hooks, TaskData(spec, Settings(data_dir=root or shared()))


@pytest.mark.parametrize(
    ("kind", "right"), [("mc", 256), ("yesno", 418), ("severity", 103), ("open", 23)]
)
def test_the_majority_answer(kind, right):
    hooks = Catalogue().tasks[f"asclepius_{kind}"].hooks
    assert hooks.majority(real_task(kind)[1].items) == {"acc": right / SIZES[kind]}


@pytest.mark.usefixtures("no_exam")
def test_acc_paper_takes_choices_from_the_rule_and_open_questions_from_the_judge(
    judge, medtasks, tmp_path
):
    """Every reply is "Severe", which the judge always accepts and the rule does 103 times."""
    judge.grade = lambda request: "1"
    rows = asclepius_rows()
    replies = [{"id": row["question_id"], "reply": "Severe"} for row in rows]
    path = write_jsonl(tmp_path / "replies.jsonl", replies)
    given = ("--task", "asclepius", "--predictions", path, "--data-dir", shared())
    document = json.loads(medtasks("score", *given, "--judge", "--json")[1])

    assert document["results"]["asclepius"]["acc_paper,none"] == (103 + 879) / 3032
    assert "acc_paper,none" not in document["results"]["asclepius_report"]
    tables = {table["title"]: table["rows"] for table in document["tables"]}
    models = {row["specialty"]: row for row in tables["asclepius beside the paper's models"]}
    doctors = {row["specialty"]: row for row in tables["asclepius beside the paper's doctors"]}
    assert (models["all items"]["GPT-4V"], doctors["all items"]["Meta Doctor"]) == (0.543, 0.641)
    assert doctors["all items"]["this run"] == (103 + 879) / 3032
    assert all(row["this run"] is not None for row in models.values())
    skin = [row["question_type"] for row in rows if row["specialty_gpt"] == "Dermatology"]
    assert models["Dermatology"]["this run"] == skin.count("open-question") / 169


def test_the_workbook_gives_the_same_items_as_the_json(tmp_path):
    (tmp_path / "asclepius").mkdir()
    shutil.copy(shared("asclepius/bench_data/Asclepius_bench.xlsx"), tmp_path / "asclepius")
    hooks, workbook = real_task("open", tmp_path)
    assert hooks.read(workbook.path) == hooks.read(real_task("open")[1].path)
    assert workbook.record.data == "official"


def test_the_keyed_option_is_read_from_its_line_its_text_and_after_the_restated_question():
    hooks, data = real_task("mc")
    missed = {"line": set(), "text": set(), "restated": set()}
    for item in data.items:
        key = item["target"].lower()
        lines = [
            line for line in item["question"].split("\n") if line.lower().startswith(f"{key})")
        ]
        if key and lines:
            forms = {
                "line": lines[-1],
                "text": lines[-1][2:],
                "restated": f"{item['question']}\n{lines[-1]}",
            }
            for form, reply in forms.items():
                if not hooks.score(item, reply)["acc"]:
                    missed[form].add(item["id"])
    assert missed == {"line": set(), "text": set(), "restated": set()}


@pytest.mark.parametrize(
    ("kind", "item_id", "reply", "acc", "invalid"),
    [
        ("mc", "1489", "Meniscus sign", 1, 0),  # full-width brackets
        ("mc", "1495", "Septal lines", 1, 0),  # no brackets
        ("mc", "1523", "a sign of interstitial pulmonary oedema", 1, 0),
        ("mc", "2243", "Thrombotic thrombocytopenic purpura", 1, 0),  # options on one line
        ("mc", "2596", "(e)", 1, 0),  # a stray " F)" in the stem
        ("mc", "663", "e", 0, 1),  # not among its four options
        ("mc", "2055", "a", 0, 0),
        ("mc", "2055", "", 0, 1),
        ("yesno", "195", "hyperdense.", 1, 0),
        ("yesno", "195", "Yes", 0, 0),
        ("yesno", "1828", "No.", 1, 0),
        ("yesno", "1889", "No.", 0, 0),
        ("open", "623", "1", 1, 0),
        ("open", "372", "Yes, it was.", 1, 0),
    ],
)
def test_odd_items(kind, item_id, reply, acc, invalid):
    hooks, data = real_task(kind)
    scores = hooks.score(next(item for item in data.items if item["id"] == item_id), reply)
    assert (scores["acc"], scores["invalid_rate"]) == (acc, invalid)


def test_mixed_replies_on_the_sample_score_as_by_hand(server):
    script = {
        "Which part": "\n\n<think>a?</think>**B) Chest**",
        "Which cells": "A or C",
        "broken": "Yes",
        "31": "I'm sorry, I can't help with that.",
        "vital signs": "SEVERE",
        "How many": " 3\n",
        "colour": "bright red",
        "findings for": "I cannot write the report, as it is the job of a doctor.",
        "radiologist": "The heart is enlarged.",
    }
    server.answer = lambda request: next(v for k, v in script.items() if k in request.text)
    scores = run("asclepius", **server.chat())["results"]

    def values(task, *metrics):
        return [scores[task][f"{metric},none"] for metric in metrics]

    choice = ("acc", "exact_match", "invalid_rate", "refusal_rate")
    assert values("asclepius_mc", *choice) == [0.5, 0, 0.5, 0]
    assert values("asclepius_yesno", *choice) == [0.5, 0.5, 0, 0]
    assert values("asclepius_severity", *choice) == [0.5, 0.5, 0.5, 0.5]
    assert values("asclepius_open", "acc", "token_f1") == pytest.approx([0.5, (1 + 2 / 3) / 2])
    assert values("asclepius", "acc") == [0.5]
    # The refusal scores 0; the other reply has 4 of its key's 15 words.
    assert values("asclepius_report", "rougeL", "rougeL_recall", "refusal_rate") == pytest.approx(
        [8 / 19 / 2, 4 / 15 / 2, 0.5]
    )
