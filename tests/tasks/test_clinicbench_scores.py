"""Scores on the real files. Keys are read here by plain code, apart from the pack's readers."""

import ast
import csv
import json
import random
import re
import statistics

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score
from sklearn.preprocessing import MultiLabelBinarizer

from medtasks.base.settings import Settings
from medtasks.harness.catalogue import Catalogue
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.scoring.task_data import TaskData
from tests.replies import test_label_sets as label_sets
from tests.replies import test_tagged_and_listed as entities
from tests.support.clinicbench import REAL, module, real_file, real_root, real_table, run_in_order
from tests.support.shared import read_jsonl, shared_json

RELATIONS = ["DDI-effect", "DDI-mechanism", "DDI-advise", "DDI-int"]
UNREADABLE = "Hmm."


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return real_root(tmp_path_factory.mktemp("clinicbench"))


@pytest.fixture(scope="module")
def score(root):
    """A data set's metrics for replies in the file's order, without the cost of a run."""
    tasks = Catalogue().tasks

    def of(data_set, replies):
        spec = tasks[f"clinicbench_{data_set}"]
        items = TaskData(spec, Settings(data_dir=root)).items
        scores = [spec.score(*pair) for pair in zip(items, replies, strict=True)]
        return {
            name: AGGREGATIONS[metric.aggregation].value([each[name] for each in scores])
            for name, metric in spec.metrics.items()
        }

    return of


def sentences(data_set):
    blocks = real_file(data_set).read_text(encoding="utf-8").strip().split("\n\n")
    return [[line.split("\t") for line in block.split("\n")] for block in blocks]


def mentions(sentence):
    tags = "".join(tag[0] for _, tag in sentence)
    spans = [sentence[run.start() : run.end()] for run in re.finditer("[BI]I*", tags)]
    return [" ".join(word for word, _ in span) for span in spans]


def normal(names):
    return {re.sub("[^a-z0-9]", "", name.lower()) for name in names}


def keys(data_set):
    path = real_file(data_set)
    match data_set:
        case "medqa":
            return [row["answer_idx"] for row in read_jsonl(path)]
        case "medmcqa":
            return ["ABCD"[row["cop"] - 1] for row in read_jsonl(path)]
        case "mmlu_medicine":
            with path.open(encoding="utf-8", newline="") as file:
                return [row[5] for row in csv.reader(file)]
        case "pubmedqa":
            return [row["final_decision"] for row in json.loads(path.read_bytes()).values()]
        case "pharmacology_qa":
            return [row[9] for row in openpyxl.load_workbook(path).active.values][1:]
        case "drug_interaction":
            return [row["answer"] for row in real_table(data_set)]
        case "gad":
            return [("no", "yes")[int(row["label"])] for row in real_table(data_set, "\t")]
        case "ddi":
            return [row["label"] for row in real_table(data_set, "\t")]
        case "hoc":
            return [row["labels"].replace(";", "\n") for row in real_table(data_set, "\t")]
        case "iu_xray":
            return [row["impression"] for row in json.loads(path.read_bytes())]
        case "treatment_recommendation":
            rows = real_table(data_set)
            return ["\n".join(ast.literal_eval(row["commonMedications"])) for row in rows]
        case "bc5_disease":
            return [f"{n} | {', '.join(mentions(s))}" for n, s in enumerate(sentences(data_set))]
        case "ncbi_disease":
            return ["\n".join(map("\t".join, sentence)) for sentence in sentences(data_set)]


@pytest.mark.parametrize("data_set", REAL)
def test_every_real_file_runs_and_its_key_scores_one(server, root, data_set):
    form = "Let me think.\n\nANSWER: {}" if data_set == "pharmacology_qa" else "{}"
    row = run_in_order(server, data_set, map(form.format, keys(data_set)), data=root)
    assert row["sample_len"] == len(server.requests) == REAL[data_set][2]
    assert {row[name] for name in ("acc", "f1", "rougeL", "rougeL_authors") if name in row} == {1}
    assert row.get("invalid_rate", 0) == row["refusal_rate"] == 0


def test_every_real_key_scores_one_in_a_chat_models_layouts(score):
    generator = random.Random(0)
    hallmarks = module("labels").HALLMARKS

    def as_hoc(names):
        checklist = label_sets.checklist(*generator.choice(label_sets.CHECKLISTS), names, hallmarks)
        other = generator.choice(label_sets.other_layouts(names, hallmarks))
        return generator.choice([checklist, other])

    def as_ddi(label):
        other = generator.choice([each for each in RELATIONS if each != label])
        return generator.choice(label_sets.ONE_LABEL).format(label=label, other=other)

    def as_bc5(sentence):
        return entities.listed(generator.choice(entities.LISTS), mentions(sentence) or ["none"])

    def as_ncbi(sentence):
        pairs = [(word, tag[0]) for word, tag in sentence]
        # The type alone cannot part two mentions that touch.
        touch = re.search("[BI]B", "".join(tag for _, tag in pairs))
        tags = generator.choice(entities.TAGS[: -2 if touch else None])
        return entities.tagged(generator.choice(entities.TAGGED), tags, pairs)

    for data_set, replies in (
        ("hoc", [as_hoc(key.split("\n")) for key in keys("hoc")]),
        ("ddi", map(as_ddi, keys("ddi"))),
        ("bc5_disease", map(as_bc5, sentences("bc5_disease"))),
        ("ncbi_disease", map(as_ncbi, sentences("ncbi_disease"))),
    ):
        row = score(data_set, replies)
        assert (row["f1"], row["invalid_rate"]) == (1, 0), data_set


def percent(value):
    return round(100 * value, 2)


def test_the_notes_constant_and_copied_replies_get_its_figures(score):
    assert percent(score("pharmacology_qa", ["ANSWER: B"] * 213)["acc"]) == 63.38
    assert score("drug_interaction", ["yes"] * 200)["acc"] == 0.5
    assert score("ddi", ["DDI-false"] * 289)["f1"] == 0

    findings = [row["findings"] for row in json.loads(real_file("iu_xray").read_bytes())]
    for replies, figures in (
        (findings, (10.03, 11.85)),
        (["No acute cardiopulmonary abnormality."] * 339, (45.31, 47.50)),
    ):
        row = score("iu_xray", replies)
        assert (percent(row["rougeL_authors"]), percent(row["rougeL"])) == figures

    lists = [[*key.split("\n")[:3], "water"] for key in keys("treatment_recommendation")]
    assert percent(score("treatment_recommendation", map("\n".join, lists))["f1"]) == 41.44


@pytest.mark.parametrize(
    ("data_set", "total"),
    [("bc5_disease", 261), ("ncbi_disease", 271), ("hoc", 478), ("treatment_recommendation", 8326)],
)
def test_the_gold_totals_are_the_notes(root, data_set, total):
    spec = Catalogue().tasks[f"clinicbench_{data_set}"]
    items = TaskData(spec, Settings(data_dir=root)).items
    assert sum(spec.score(item, "")["recall"][1] for item in items) == total


@pytest.mark.parametrize("data_set", REAL)
def test_the_best_constant_scores_what_it_claims(root, score, data_set):
    spec = Catalogue().tasks[f"clinicbench_{data_set}"]
    items = TaskData(spec, Settings(data_dir=root)).items
    constants = spec.hooks.best_constants(items)
    assert next(iter(constants)) == next(iter(spec.metrics))
    for metric, (reply, value) in constants.items():
        assert score(data_set, [reply] * len(items))[metric] == pytest.approx(value)
        assert value >= score(data_set, [items[0]["target"]] * len(items))[metric] - 1e-9


def mixed(truth, others):
    generator = random.Random(0)
    return [generator.choice([key, generator.choice(others)]) for key in truth]


@pytest.mark.parametrize(
    ("data_set", "form"),
    [
        ("medqa", "The answer is {}."),
        ("medmcqa", "**{}**"),
        ("mmlu_medicine", "{})"),
        ("pharmacology_qa", "At first, answer: A.\nOn reflection it differs.\nANSWER: {}"),
        ("pubmedqa", "{}."),
        ("drug_interaction", "Answer: {}"),
    ],
)
def test_mixed_answers_get_scikit_learns_accuracy(score, data_set, form):
    truth = keys(data_set)
    given = mixed(truth, [*sorted(set(truth)), UNREADABLE])
    row = score(data_set, [each if each == UNREADABLE else form.format(each) for each in given])
    assert row["acc"] == pytest.approx(accuracy_score(truth, given))
    assert row["invalid_rate"] == pytest.approx(given.count(UNREADABLE) / len(given))


def assert_as_scikit_learn(row, truth, given, **options):
    for name, metric in (
        ("f1", f1_score),
        ("precision", precision_score),
        ("recall", recall_score),
    ):
        assert row[name] == pytest.approx(metric(truth, given, average="micro", **options))
    assert 0.1 < row["f1"] < 0.9


@pytest.mark.parametrize(("data_set", "positives"), [("ddi", RELATIONS), ("gad", ["yes"])])
def test_mixed_relations_get_scikit_learns_f1(server, root, data_set, positives):
    truth = keys(data_set)
    given = mixed(truth, [*sorted(set(truth)), UNREADABLE])
    row = run_in_order(server, data_set, [each.upper() for each in given], data=root)
    assert_as_scikit_learn(row, truth, given, labels=positives)
    assert row["invalid_rate"] == pytest.approx(given.count(UNREADABLE) / len(given))


def assert_sets_as_scikit_learn(row, truth, given):
    binarizer = MultiLabelBinarizer().fit([*truth, *given])
    assert_as_scikit_learn(row, binarizer.transform(truth), binarizer.transform(given))


def test_mixed_hallmarks_get_scikit_learns_f1_by_number_and_as_the_authors_list_them(score):
    prompt = shared_json("clinicbench/prompts.json")["authors"]["hoc"]
    numbers = {name: number for number, name in prompt["number_to_gold_label"].items()}
    listed = dict(re.findall(r"^(\d+)\. (.*?) \(", prompt["template"], re.MULTILINE))
    truth = [key.split("\n") for key in keys("hoc")]
    given = mixed(truth, [*truth, []])
    for write in (lambda name: f"{numbers[name]}.", lambda name: listed[numbers[name]]):
        row = score("hoc", ["\n".join(map(write, names)) for names in given])
        assert_sets_as_scikit_learn(row, truth, given)


@pytest.mark.parametrize("data_set", ["bc5_disease", "ncbi_disease"])
def test_mixed_mentions_get_scikit_learns_f1(score, data_set):
    truth = list(map(mentions, sentences(data_set)))
    given = mixed(truth, [names for names in truth if "," not in "".join(names)])
    replies = [
        f"7 | {', '.join(names).upper()}"
        if data_set == "bc5_disease"
        else "".join(
            f"{name.replace(' ', chr(9) + 'b' + chr(10), 1)}\ti\nand\tO\n" for name in names
        )
        for names in given
    ]
    row = score(data_set, replies)
    assert_sets_as_scikit_learn(row, list(map(normal, truth)), list(map(normal, given)))


def test_mixed_impressions_get_rouge_scores_figure(server, root):
    truth = keys("iu_xray")
    given = mixed(truth, [*truth, ""])
    scorer = RougeScorer(["rougeL"])
    expected = [scorer.score(*pair)["rougeL"].fmeasure for pair in zip(truth, given, strict=True)]
    replies = [f"<think>Clear lungs.</think>{text}" for text in given]
    row = run_in_order(server, "iu_xray", replies, data=root)
    assert row["rougeL"] == pytest.approx(statistics.fmean(expected))


@given(st.text("abA. \n", max_size=20), st.text("abA. \n", max_size=20))
def test_the_authors_rouge_is_the_notes_formula(reply, key):
    first, second = (text.replace("\n", " ").split(" ") for text in (reply, key))
    above = [0] * (len(second) + 1)
    for word in first:
        row = [0]
        for column, other in enumerate(second):
            row.append(above[column] + 1 if word == other else max(above[column + 1], row[-1]))
        above = row
    precision, recall = above[-1] / len(first), above[-1] / len(second)
    expected = above[-1] and 2.44 * precision * recall / (recall + 1.44 * precision)
    assert module("answers.rouge").authors_rouge_l(reply, key) == pytest.approx(expected)
