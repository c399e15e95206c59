"""A right answer earns its score in whatever form it comes, through the real harness."""

import random

import pytest

from medtasks.base.settings import Settings
from medtasks.harness.catalogue import Catalogue
from medtasks.scoring.task_data import TaskData
from medtasks.task_spec import import_from
from tests.support.asclepius import image_ids, user_text
from tests.support.harness import SAMPLE, run
from tests.support.reply_forms import WRAPPERS, choice_forms, entity_forms, recorded, word_forms
from tests.support.shared import NER_SETS, REPOSITORY, asclepius_rows, jmedbench_rows

split_options = import_from(REPOSITORY / "tasks" / "asclepius", "options").split_options


def asclepius_forms(row):
    key = str(row["answer"]).strip()
    options = split_options(row["question"])[1]
    if key.upper() in options:
        return choice_forms(options, key.upper())
    return word_forms(key) if key.lower() in ("yes", "no", "mild", "severe") else [key]


def test_the_headline_command_scores_dressed_up_answers_as_bare_ones(server, with_images):
    root, names = with_images
    chance = random.Random(0)

    def dressed(forms):
        wrapper = chance.choice(["{answer}"] * 6 + WRAPPERS)
        return wrapper.format(thought="The answer is A. 肺癌、頭痛", answer=chance.choice(forms))

    asclepius = {
        (user_text(row), image_ids(row)): dressed(asclepius_forms(row)) for row in asclepius_rows()
    }
    lists = {
        f"{row['text']} => {row['entity_type']}:": dressed(
            entity_forms(row["labels"], row["entity_type"])
        )
        for name in NER_SETS
        for row in jmedbench_rows(name)
    }
    server.answer = lambda request: (
        asclepius[request.text, tuple(names[image] for image in request.images)]
        if request.images
        else lists[request.text.partition("段落: ")[2]]
    )
    results = run("asclepius,jmedbench_ner", data=root, **server.chat(num_concurrent=8))

    wrong = {
        sample["doc"]["id"]
        for kind in ("mc", "yesno", "severity", "open")
        for sample in results["samples"][f"asclepius_{kind}"]
        if not sample["acc"]
    }
    assert wrong == {"2055", "1655", "1661", "1928"}  # as in test_a_server_that_knows_the_keys
    assert results["results"]["asclepius_report"]["rougeL,none"] == 1
    assert [results["results"][f"jmedbench_{name}"]["f1,none"] for name in NER_SETS] == [1] * 8


def test_reasoning_and_answer_marks_reach_no_metric(server):
    catalogue = Catalogue()
    for case in recorded("wrappers"):
        (spec,) = catalogue.leaves(case["task"])
        data = TaskData(spec, Settings(data_dir=SAMPLE))
        position = [item["id"] for item in data.items].index(case["id"])
        server.answer = lambda request, case=case: case["reply"]
        results = run(case["task"], samples={case["task"]: [position]}, **server.chat())
        score = results["results"][case["task"]][f"{case['metric']},none"]
        assert score == pytest.approx(case["expected"]), case["reply"]
