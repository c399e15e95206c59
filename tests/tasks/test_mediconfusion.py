"""MediConfusion against three recorded GPT-4o runs, which the authors' code has scored."""

import io
import json
import math
import re
import shutil
import statistics
from collections import defaultdict

import pytest
from PIL import Image

from medtasks import MedtasksError
from medtasks.harness.catalogue import Catalogue
from tests.support.harness import SAMPLE, record, replies, run
from tests.support.shared import shared, shared_json, write_jsonl

TASKS = Catalogue().tasks
# Our metrics, by their names in the authors' results.
NAMES = {
    "set_acc": "set_accuracy",
    "acc": "individual_accuracy",
    "confusion": "confusion",
    "invalid_rate": "invalid_rate",
}


@pytest.fixture(scope="module")
def with_images(tmp_path_factory):
    """The real files, with a stand-in drawn for each missing image. Also each file's image id."""
    root = tmp_path_factory.mktemp("real")
    folder = root / "mediconfusion"
    folder.mkdir()
    for name in ("dataset.json", "prompts.json", "images/20157.jpg", "images/20193.jpg"):
        shutil.copyfile(shared(f"mediconfusion/{name}"), folder / name.rpartition("/")[2])
    for number in range(228):
        if not (path := folder / f"{20000 + number}.jpg").exists():
            Image.new("L", (8 + number, 8)).save(path)
    return root, {path.read_bytes(): int(path.stem) for path in folder.glob("*.jpg")}


def recorded(name):
    """Each image slot's pair, image id and recorded answer."""
    answers = shared_json(f"mediconfusion/runs/{name}.json")
    for pair_id, pair in shared_json("mediconfusion/dataset.json").items():
        for side in "12":
            answer = answers[pair_id]["answer"][f"im{side}"]
            yield f"{pair_id}_{side}", pair, pair[f"im_{side}_local"], answer.get("answer", answer)


def assert_figures(row, expected, key=str):
    for ours, theirs in NAMES.items():
        assert 100 * row[key(ours)] == pytest.approx(expected[theirs], abs=0.0051), ours


def assert_categories(tables, title, expected):
    (table,) = [table for table in tables if table["title"] == title]
    rows = {row["category"]: row for row in table["rows"]}
    for category, figures in {**expected["by_category"], "all": expected["overall"]}.items():
        assert_figures(rows[category], figures)
        assert 100 * rows[category]["precision"] == pytest.approx(figures["precision"], abs=0.0051)
    assert sum(row["images"] for row in table["rows"][:9]) == 441


@pytest.mark.parametrize("name", ["gpt4o_mc_1", "gpt4o_mc_2"])
def test_replaying_multiple_choice(server, with_images, tmp_path, medtasks, name):
    root, ids = with_images
    prompts = shared_json("mediconfusion/prompts.json")
    script = {}
    for _, pair, image, answer in recorded(name):
        text = prompts["prompts"]["mc"]["gpt"].format(
            pair["question"], pair["option_A"], pair["option_B"]
        )
        script[text, image] = answer["full_answer"]
    server.answer = lambda request: script[request.text, ids[request.images[0]]]
    results = run("mediconfusion", data=root, output=tmp_path, **server.chat(num_concurrent=8))

    expected = shared_json("mediconfusion/expected.json")["runs"][f"runs/{name}.json"]
    for task in ("mediconfusion", "mediconfusion_mc"):
        for suffix in ("", "_authors"):
            row = results["results"][task]
            assert_figures(row, expected["overall"], lambda m, s=suffix: f"{m}{s},none")
    assert {request.body["messages"][0]["content"] for request in server.requests} == {
        prompts["init_prompts"]["default"]
    }
    assert record(results, "mediconfusion_mc")["wording"] == "authors"
    for command in ("summary", "score"):
        tables = json.loads(medtasks(command, tmp_path, "--json")[1])["tables"]
        assert_categories(tables, "mediconfusion_mc, by category", expected)
        assert_categories(tables, "mediconfusion_mc, authors' parser, by category", expected)

    per_pair = [
        ((a == pair["im_1_correct"]) + (b == pair["im_2_correct"])) / 2
        for pair_id, pair in shared_json("mediconfusion/dataset.json").items()
        for a, b in [expected["choices"][pair_id]]
    ]
    scores = results["results"]["mediconfusion_mc"]
    for metric, values in (("acc", per_pair), ("set_acc", [v == 1 for v in per_pair])):
        assert scores[f"{metric}_stderr,none"] == pytest.approx(statistics.stdev(values) / 176**0.5)


@pytest.mark.usefixtures("no_exam")
def test_replaying_free_form(server, judge, with_images, tmp_path, medtasks):
    root, ids = with_images
    prompts = shared_json("mediconfusion/prompts.json")
    said, ratings = {}, {}
    for _, pair, image, answer in recorded("gpt4o_ff"):
        asked = prompts["prompts"]["gpt4"]["default"].format(pair["question"])
        reply = said.setdefault((asked, image), answer["full_answer"]).strip()
        to_judge = prompts["judge_user_template"].format(
            pair["question"], pair["option_A"], pair["option_B"], reply
        )
        ratings[to_judge] = f"A: {answer['A']}\nB: {answer['B']}\nBecause."
    server.answer = lambda request: said[request.text, ids[request.images[0]]]
    judge.grade = lambda request: ratings[request.text]
    results = run("mediconfusion_ff", data=root, output=tmp_path, **server.chat(num_concurrent=8))

    expected = shared_json("mediconfusion/expected.json")["runs"]["runs/gpt4o_ff.json"]
    assert_figures(results["results"]["mediconfusion_ff"], expected["overall"], "{},none".format)
    assert results["results"]["mediconfusion_ff"]["judge_failure_rate,none"] == 0
    assert {request.body["messages"][0]["content"] for request in judge.graded} == {
        prompts["conversion"]["init_prompt"]
    }
    assert not any(request.images for request in judge.graded)

    calls = len(judge.requests)
    for command in ("summary", "score"):
        tables = json.loads(medtasks(command, tmp_path, "--json")[1])["tables"]
        assert_categories(tables, "mediconfusion_ff, by category", expected)
    assert len(judge.requests) == calls, "the run's own verdicts are in its samples"


def test_pairs_are_joined_by_id_in_a_shuffled_predictions_file(medtasks, tmp_path):
    rows = [
        {"id": id_, "reply": answer["full_answer"]} for id_, _, _, answer in recorded("gpt4o_mc_2")
    ]
    path = write_jsonl(tmp_path / "replies.jsonl", rows[::3] + rows[1::3] + rows[2::3])
    arguments = ("--task", "mediconfusion_mc", "--predictions", path, "--data-dir", shared())
    document = json.loads(medtasks("score", *arguments, "--json")[1])
    assert document["results"]["mediconfusion_mc"]["confusion,none"] == 116 / 157
    printed = medtasks("score", *arguments, "--tables")[1]
    assert printed.index("GPT-4o (2024") < printed.index("this run") < printed.index("DeepSeek VL2")


def test_the_recorded_llava_replies_give_its_published_figures(medtasks, tmp_path):
    answers = shared_json("../published/mediconfusion_llava_replies.json")
    rows = [
        {"id": f"{pair}_{side}", "reply": entry["answer"][f"im{side}"]["full_answer"]}
        for pair, entry in answers.items()
        for side in "12"
    ]

    def tables(rows, *flags):
        path = write_jsonl(tmp_path / "replies.jsonl", rows)
        given = ("--task", "mediconfusion_mc", "--predictions", path, "--data-dir", shared())
        return medtasks("score", *given, "--tables", *flags)[1]

    whole = tables(rows)
    for name in ("this run: mediconfusion_mc", "LLaVA v1.6 Mistral 7B", "mediconfusion_mc +352"):
        assert re.search(rf"^{name} +9\.09 +(51\.99 +)?85\.80", whole, re.MULTILINE), name
    partial = tables(rows[:-2], "--allow-missing")
    assert "this run" not in partial
    assert "mediconfusion_mc (partial) is not ranked" in partial


def test_both_readings_of_the_parser_cases():
    for case in shared_json("mediconfusion/parser_cases.json")["cases"]:
        item = {
            "pair": "p",
            "question": "",
            "target": "A",
            "options": list(case["options"].values()),
        }
        scores = TASKS["mediconfusion_mc"].score(item, case["reply"])
        read = scores["confusion"][1], scores["confusion_authors"][1]
        assert read == (case["careful"], case["authors"]), case["style"]


@pytest.mark.parametrize(("mode", "winner"), [("gd", "A"), ("ps", "B")])
def test_the_authors_tie_rules(mode, winner):
    scores = TASKS[f"mediconfusion_{mode}"].score({"pair": "p", "target": "A"}, [-1.0, -1.0])
    assert scores["confusion"] == ("p", winner)


@pytest.mark.parametrize(
    ("verdict", "choice", "failed"),
    [
        ("A: 7\nB: 4\nBecause.", "A", 0),
        ("A: 7\nB: 5\nBecause.", None, 0),
        ("A: 1\n\nB: 10", "B", 0),
        ("**A:** 8\n**B:** 2", "A", 0),
        ("A: 8/10\nB: 2/10", "A", 0),
        ("A:7.1\nB:4.1", "A", 0),
        ("B: 9\nA: 2\nAnswer A names 3 lesions.", "B", 0),
        ('{"A": 2, "B": 9}', "B", 0),
        ("<think>A: 9\nB: 1</think>A: 1, B: 9", "B", 0),
        ("A: 8", None, 1),
        ("A: 8\nB: 2\nA: 1", None, 1),
        ("A: 80\nB: 20", None, 1),
        ("A: 7-8\nB: 2", None, 1),
        ("", None, 1),
    ],
)
def test_the_gap_rule(verdict, choice, failed):
    item = {"pair": "p", "question": "", "target": "A", "options": ["x", "y"]}
    scores = TASKS["mediconfusion_ff"].score(item, "reply", verdict)
    assert (scores["confusion"][1], scores["judge_failure_rate"][1]) == (choice, failed)


def test_a_blind_deterministic_model_is_always_confused(llama):
    results = run(
        "mediconfusion_gd_blind,mediconfusion_ps_blind",
        data=shared(),
        model="hf",
        model_args={"pretrained": str(llama)},
        device="cpu",
        batch_size=16,
        apply_chat_template=True,
    )
    for task, scores in results["results"].items():
        assert [scores[f"{m},none"] for m in ("set_acc", "acc", "confusion")] == [0, 0.5, 1]
        assert record(results, task)["data"] == "official"


def test_confusion_is_0_without_two_valid_answers_as_the_authors_define_it(server):
    server.answer = lambda request: "I'm sorry, I can't help with that."
    scores = run("mediconfusion_mc", **server.chat())["results"]["mediconfusion_mc"]
    assert [scores[f"{m},none"] for m in ("confusion", "invalid_rate", "refusal_rate")] == [0, 1, 1]


def test_half_a_pair_counts_only_for_itself(server, caplog):
    broken = (SAMPLE / "mediconfusion" / "images" / "101.jpg").read_bytes()
    server.answer = lambda request: (
        "A" if request.images == [broken] or "heart" in request.text else "B"
    )
    scores = run("mediconfusion_mc", limit=3, **server.chat())["results"]["mediconfusion_mc"]
    assert [scores[f"{m},none"] for m in ("set_acc", "acc", "confusion")] == [1, 2 / 3, 0]
    assert "only half of 1 pair(s) is scored (2)" in caplog.text

    scores = run("mediconfusion_mc", samples={"mediconfusion_mc": [0, 3]}, **server.chat())[
        "results"
    ]
    assert math.isnan(scores["mediconfusion_mc"]["set_acc,none"])
    assert math.isnan(scores["mediconfusion_mc"]["confusion,none"])


def test_subsets_and_missing_images_keep_pairs_whole(server):
    task = "mediconfusion_mc"
    results = run(task, data=shared(), metadata={"allow_missing": True}, **server.chat())
    assert list(replies(results, task)) == ["10013_1", "10013_2"]
    assert record(results, task)["items_without_images"] == 350
    with pytest.raises(MedtasksError, match="226 of the 228 images of mediconfusion"):
        run(task, data=shared(), **server.chat())

    results = run(f"{task}_blind", data=shared(), metadata={"subset": 9}, **server.chat())
    sides = defaultdict(set)
    for item_id in replies(results, f"{task}_blind"):
        sides[item_id[:-2]].add(item_id[-1])
    assert list(sides.values()) == [{"1", "2"}] * 5


def test_the_csv_gives_the_same_items_and_no_caption_is_kept():
    hooks = TASKS["mediconfusion_mc"].hooks
    items = hooks.read(shared("mediconfusion/dataset.json"))
    assert hooks.read(shared("mediconfusion/dataset.csv")) == items
    caption = shared_json("mediconfusion/dataset.json")["10001"]["cap_1"].strip()
    assert caption not in json.dumps(items)


def test_with_the_cache_a_pairs_images_never_share_an_answer(server, data, tmp_path):
    server.answer = lambda request: str(len(request.images[0]))
    options = {"data": data, "use_cache": str(tmp_path / "cache"), **server.chat()}
    first = replies(run("mediconfusion_mc", **options), "mediconfusion_mc")
    assert all(first[f"{pair}_1"] != first[f"{pair}_2"] for pair in "123")

    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, "JPEG")
    (data / "mediconfusion" / "images" / "102.jpg").write_bytes(file.getvalue())
    again = replies(run("mediconfusion_mc", **options), "mediconfusion_mc")
    assert again == first | {"1_2": str(len(file.getvalue()))}
    assert len(server.requests) == 7


def test_a_back_end_without_likelihoods_is_told_the_modes_that_work(server, judge):
    with pytest.raises(MedtasksError, match="can run: --tasks mediconfusion"):
        run("mediconfusion_all", **server.chat())
    assert not server.requests
