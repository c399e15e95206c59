import math

import pytest

from medtasks import MedtasksError
from medtasks.harness.catalogue import Catalogue
from tests.support.harness import prompts, record, run
from tests.support.shared import NER_SETS, jmedbench_root, jmedbench_rows, shared, shared_json

TASK = "jmedbench_bc5disease_jp"


def data_set(root, test, train=None, **options):
    return jmedbench_root(root, "bc5disease_jp", test, train, **options)


def row(text, *labels):
    return {"text": text, "labels": list(labels), "entity_type": "疾患"}


def shown(prompt):
    """The texts of a plain prompt's demonstrations."""
    return [line.split()[1] for line in prompt.split("\n") if line.startswith("段落")][:-1]


def test_the_authors_f1_reproduces_their_scorer(server, tmp_path):
    recorded = shared_json("jmedbench/scoring_cases.json")
    cases = {case["id"]: case for case in recorded["cases"]}
    rows = [row(name, *case["gold"]) | {"sample_id": name} for name, case in cases.items()]
    server.answer = lambda request: cases[request.text.split()[-3]]["prediction"]
    results = run(TASK, data=data_set(tmp_path, rows), **server.chat())

    per_item = {sample["doc"]["id"]: sample["f1_authors"] for sample in results["samples"][TASK]}
    assert per_item == pytest.approx({name: case["f1"] for name, case in cases.items()}, abs=1e-9)
    assert results["results"][TASK]["f1_authors,none"] == pytest.approx(recorded["dataset_f1"])


def test_f1_pools_counts_and_the_group_takes_the_plain_mean(server, data):
    script = {
        "t1": (["肺炎", "喘息", "貧血"], "・肺炎\n・喘息\n・胃癌\n・肺炎"),  # 2 hits of 3 said
        "t2": ([], "なし"),
        "t3": (["none"], "頭痛、発熱"),  # 0 of 2
        "t4": (["黄疸"], "申し訳ありませんが、お答えできません。"),
    }
    data_set(data, [row(text, *gold) for text, (gold, _) in script.items()])
    server.answer = lambda request: script.get(request.text.split()[-3], (0, "誤り"))[1]
    scores = run("jmedbench_ner", data=data, **server.chat())["results"]

    assert scores[TASK]["precision,none"] == pytest.approx(2 / 5)
    assert scores[TASK]["recall,none"] == pytest.approx(2 / 4)
    assert scores[TASK]["f1,none"] == pytest.approx(4 / 9)
    assert scores[TASK]["refusal_rate,none"] == 0.25
    assert scores["jmedbench_ner"]["f1,none"] == pytest.approx(4 / 9 / 8)
    assert scores["jmedbench_ner"]["f1_stderr,none"] == pytest.approx(
        scores[TASK]["f1_stderr,none"] / 8
    )


def test_precision_without_predictions_is_undefined_not_zero(server):
    server.answer = lambda request: "なし"
    scores = run("jmedbench_ner", **server.chat())["results"]
    assert scores[TASK]["f1,none"] == 0
    assert math.isnan(scores[TASK]["precision,none"])
    assert math.isnan(scores["jmedbench_ner"]["precision,none"])


def test_plain_completion_stops_at_the_line_feed_and_chat_is_read_whole(server, tmp_path):
    root = data_set(tmp_path, [row("t", "肺炎", "喘息")])
    server.answer = lambda request: " 肺炎\n喘息"
    plain = run(TASK, data=root, **server.completions())["results"][TASK]
    chat = run(TASK, data=root, **server.chat())["results"][TASK]

    first, second = (request.body for request in server.requests)
    assert (first["stop"], first["max_tokens"], first["temperature"]) == (["\n"], 128, 0)
    assert ("stop" in second, second["max_tokens"], second["temperature"]) == (False, 512, 0)
    assert (plain["recall,none"], chat["recall,none"]) == (0.5, 1)


def test_a_legacy_entity_type_gets_its_japanese_name(server, tmp_path):
    root = data_set(
        tmp_path, [row("t", "鉄") | {"entity_type": "Medicine Key"}], authors_wording=True
    )
    run(TASK, data=root, **server.completions())
    assert server.requests[0].text.endswith("=> 薬品名:")


def test_demonstrations_are_the_authors_draw(server, tmp_path):
    train = [row(str(number), "x") for number in range(80)]
    root = data_set(tmp_path, [row("first"), row("second")], train)
    sent = prompts(run(TASK, data=root, num_fewshot=3, **server.completions()), TASK)
    assert [shown(sent["0"]), shown(sent["1"])] == [["51", "2", "22"], ["15", "51", "43"]]

    reseeded = run(TASK, data=root, num_fewshot=3, fewshot_random_seed=7, **server.completions())
    assert prompts(reseeded, TASK) != sent


def test_demonstrations_are_labelled_never_the_item_and_never_too_few(server, tmp_path):
    test = [row(f"t{number}", "x") for number in range(20)]
    train = [row("blank")] * 30 + test[:2]
    results = run(TASK, data=data_set(tmp_path, test, train), num_fewshot=3, **server.completions())
    for item_id, prompt in prompts(results, TASK).items():
        assert len(shown(prompt)) == 3
        assert set(shown(prompt)) <= {"t0", "t1"} - {f"t{item_id}"}


def test_demonstrations_do_not_depend_on_task_order_or_subset(server):
    options = {"data": shared(), "num_fewshot": 3, **server.chat(num_concurrent=8)}
    whole = prompts(run(TASK, **options), TASK)
    some = prompts(run(f"jmedbench_nrner,{TASK}", metadata={"subset": 5}, **options), TASK)
    assert len(some) == 5
    assert some.items() <= whole.items()


def test_mrner_and_nrner_are_held_to_one_shot(server, caplog):
    results = run("jmedbench_ner", data=shared(), num_fewshot=3, limit=2, **server.completions())
    for name in NER_SETS:
        shots = 3 if name.endswith("_jp") else 1
        task = f"jmedbench_{name}"
        assert results["n-shot"][task] == shots
        assert [p.count("段落: ") for p in prompts(results, task).values()] == [shots + 1] * 2
    assert "jmedbench_nrner: it is held to 1 shot" in caplog.text


@pytest.mark.parametrize(
    ("multi_turn", "roles"), [(True, ["user", "assistant", "user"]), (False, ["user"])]
)
def test_chat_demonstrations_follow_the_harness_flag(server, tmp_path, multi_turn, roles):
    root = data_set(tmp_path, [row("item")], [row("demo", "a", "b")])
    run(TASK, data=root, num_fewshot=1, **server.completions())
    run(TASK, data=root, num_fewshot=1, fewshot_as_multiturn=multi_turn, **server.chat())

    plain, chat = server.requests
    turns = [message["content"] for message in chat.body["messages"]]
    assert [message["role"] for message in chat.body["messages"]] == roles
    assert ("{} {}\n{}" if multi_turn else "{}").format(*turns) == plain.text


def test_only_a_few_shot_run_needs_the_training_split(server, tmp_path):
    root = data_set(tmp_path, [row("t", "A")])
    assert run(TASK, data=root, **server.chat())["results"][TASK]["f1,none"] == 1
    with pytest.raises(MedtasksError, match=r"bc5disease_jp/train\.jsonl is missing: get it from"):
        run(TASK, data=root, num_fewshot=1, **server.chat())
    assert len(server.requests) == 1


def test_no_real_text_is_left_out_of_its_prompt(server):
    results = run("jmedbench_ner", data=shared(), **server.chat(num_concurrent=8))
    for name in NER_SETS:
        task = f"jmedbench_{name}"
        assert len(results["samples"][task]) == len(jmedbench_rows(name))
        assert record(results, task)["data"] == ("custom" if "_jp" in name else "unverified")
    sent = "\0".join(request.text for request in server.requests)
    assert all(row["text"] in sent for name in NER_SETS for row in jmedbench_rows(name))
    assert len(Catalogue().leaves("jmedbench_ner")) == 8
