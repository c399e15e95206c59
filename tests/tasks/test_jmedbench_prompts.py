"""JMedBench's templates and demonstrations."""

import pytest
from lm_eval.tasks import TaskManager

from medtasks import MedtasksError, tasks_path
from tests.support.harness import prompts, record, run
from tests.support.shared import jmedbench_root, read_jsonl, shared, shared_json, write_jsonl

TEMPLATES = ("standard", "minimal", "english_centric", "instructed")
# By the golden examples' input: the data set's folder and its task.
STAND_INS = {
    "mcqa": ("medqa_jp", "medqa_jp"),
    "pubmedqa": ("pubmedqa_jp", "pubmedqa_jp"),
    "dc": ("smdis", "smdis"),
    "sts": ("jcsts", "jcsts"),
    "mt_en_ja": ("ejmmt", "ejmmt_en_ja"),
    "mt_ja_en": ("ejmmt", "ejmmt_ja_en"),
    "ner": ("bc5disease_jp", "bc5disease_jp"),
    "ner_own_question": ("nrner", "nrner"),
    "ner_accidental_match": ("bc5disease_jp", "bc5disease_jp"),
}


def task_name(name, template):
    return f"jmedbench_{name}" + ("" if template == "standard" else f"_{template}")


def question(text, options=("x", "y")):
    return {"question": text, "options": list(options), "answer_idx": 0}


def shown(prompt):
    return [block.split("\n")[0] for block in prompt.split("\n\n")][:-1]


@pytest.mark.parametrize("kind", STAND_INS)
def test_plain_prompts_equal_the_authors(tmp_path, kind):
    golden = shared_json("jmedbench/prompts.json")["rendered_examples"]
    folder, name = STAND_INS[kind]
    row, demo = golden["inputs"][kind]["row"], golden["inputs"][kind]["demo"]
    root = jmedbench_root(tmp_path, folder, [row], demo and [demo], authors_wording=True)
    examples = [example for example in golden["examples"] if example["input"] == kind]
    assert len(examples) == (8 if demo else 4)

    runs = {
        shots: run(f"jmedbench_{name}_all_templates", data=root, num_fewshot=shots, model="dummy")
        for shots in {example["shots"] for example in examples}
    }
    for example in examples:
        results, task = runs[example["shots"]], task_name(name, example["template"])
        (sample,) = results["samples"][task]
        expected = example["prompt"]
        if kind == "ner_accidental_match" and example["template"] != "standard":
            label = "Paragraph" if example["template"] == "english_centric" else "段落"
            expected += f"{label}: {row['text']} => 疾患:"  # which the authors' code deletes
        assert {request[0] for request in sample["arguments"]} == {expected}
        if "continuations" in example:
            assert [request[1] for request in sample["arguments"]] == example["continuations"]
        assert record(results, task)["wording"] == "authors"


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize("name", ["medqa_jp", "pubmedqa_jp", "rrtnm", "jcsts"])
def test_a_twin_asks_the_same(name, template):
    task, twin = task_name(name, template), task_name(f"{name}_gen", template)
    results = run(f"{task},{twin}", num_fewshot=2, model="dummy")
    assert prompts(results, task) == prompts(results, twin)


def test_an_entity_type_without_an_english_name_keeps_its_own(tmp_path):
    rows = [{"text": "t", "labels": [], "entity_type": name} for name in ("Medicine Value", "部位")]
    root = jmedbench_root(tmp_path, "nrner", rows, authors_wording=True)
    task = "jmedbench_nrner_english_centric"
    first, second = prompts(run(task, data=root, model="dummy"), task).values()
    assert "all medicine values" in first
    assert "all 部位s" in second


def test_demonstrations_are_the_authors_draw_in_every_template(tmp_path):
    train = [question(str(number)) for number in range(80)]
    root = jmedbench_root(tmp_path, "medqa_jp", [question("first"), question("second")], train)
    results = run("jmedbench_medqa_jp_all_templates", data=root, num_fewshot=3, model="dummy")
    minimal = prompts(results, "jmedbench_medqa_jp_minimal")
    assert [shown(minimal["0"]), shown(minimal["1"])] == [["22", "2", "51"], ["33", "6", "71"]]
    assert shown(prompts(results, "jmedbench_medqa_jp")["0"]) == ["質問：22", "質問：2", "質問：51"]


def test_demonstrations_are_distinct_enough_and_never_the_item(tmp_path):
    rows = [question(str(number)) for number in range(4)]
    train = [question(f" {row['question']}", "yx") for row in rows] * 2
    root = jmedbench_root(tmp_path, "medqa_jp", rows * 5, train)
    task = "jmedbench_medqa_jp_minimal"
    for item_id, prompt in prompts(
        run(task, data=root, num_fewshot=3, model="dummy"), task
    ).items():
        assert sorted(map(int, shown(prompt))) == sorted({0, 1, 2, 3} - {int(item_id) % 4})
    with pytest.raises(MedtasksError, match=r"train\.jsonl: only 3 row\(s\).*Lower --num_fewshot"):
        run(task, data=root, num_fewshot=4, model="dummy")


def test_demonstrations_are_the_same_for_any_number_of_ranks():
    manager = TaskManager(
        include_path=tasks_path(), include_defaults=False, metadata={"data_dir": shared()}
    )

    def built(rank, world_size):
        task = manager.load("jmedbench_rrtnm")["tasks"]["jmedbench_rrtnm"]
        task.set_config("num_fewshot", 3)
        task.build_all_requests(rank=rank, world_size=world_size)
        return {request.doc["id"]: request.args[0] for request in task.instances}

    alone = built(0, 1)
    assert len(alone) == 89
    assert built(0, 3) | built(1, 3) | built(2, 3) == alone


def test_igakuqa_borrows_the_training_file_of_its_larger_config(tmp_path):
    root = jmedbench_root(tmp_path, "igakuqa_sa_to", [question("item")])
    write_jsonl(root / "jmedbench" / "igakuqa" / "train.jsonl", [question("borrowed")])
    task = "jmedbench_igakuqa_sa_to_minimal"
    results = run(task, data=root, num_fewshot=1, model="dummy")
    assert shown(prompts(results, task)["0"]) == ["borrowed"]


def test_a_zero_shot_run_never_opens_a_training_file(data):
    for path in data.glob("jmedbench/*/train.jsonl"):
        path.write_text("{ not JSON")
    assert len(run("jmedbench", data=data, model="dummy")["configs"]) == 21
    with pytest.raises(MedtasksError, match="not valid JSON"):
        run("jmedbench", data=data, num_fewshot=1, model="dummy")


@pytest.mark.parametrize(
    ("name", "row", "message"),
    [
        ("medqa_jp", question("q") | {"answer_idx": 2}, "'answer_idx': is 2, but the options"),
        ("medqa_jp", question("q", "x"), "'options': has 1 option"),
        ("crade", question("q") | {"metadata": {}}, "'metadata': has no text under 'context'"),
        ("jcsts", {"premise": "a", "hypothesis": "b", "label": 6}, "'label': Input should be"),
        ("jcsts", {"premise": "a", "hypothesis": "b", "label": 2.5}, "'label': Input should be"),
    ],
)
def test_a_bad_row_is_named(tmp_path, name, row, message):
    with pytest.raises(MedtasksError, match=f"test.jsonl, line 1, field {message}"):
        run(f"jmedbench_{name}", data=jmedbench_root(tmp_path, name, [row]), model="dummy")


def test_rows_copied_from_the_published_files_run(tmp_path, server):
    folder = shared("../real/jmedbench/published_rows/smdis")
    test, train = (read_jsonl(folder / f"{split}.jsonl") for split in ("test", "train"))
    root, task = jmedbench_root(tmp_path, "smdis", test, train), "jmedbench_smdis_gen"
    gold = iter([row["options"][row["answer_idx"]] for row in test])
    server.answer = lambda request: next(gold)
    results = run(task, data=root, num_fewshot=3, **server.chat())
    assert results["results"][task]["acc,none"] == 1
    assert [each["doc"]["id"] for each in results["samples"][task]] == [
        row["sample_id"] for row in test
    ]
