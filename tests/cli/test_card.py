import pytest
import yaml
from huggingface_hub import ModelCard
from hypothesis import given
from hypothesis import strategies as st

from medtasks.publish.card_text import with_results
from tests.support.saved_runs import KEY, edited_copy, results_of, saved_run, strict_json

CARD = """\
---
# Checked by legal
license:   apache-2.0   # not MIT
language: [ja, "no"]
model-index:
  - name: My model  # as announced
    results:
      # From the first release
      - task: {type: text-generation}
        dataset:
          name: 'GSM8K'
          type: gsm8k
        metrics:
          - type: acc
            value: 0.500  # 8-shot
            stderr: 1.0e-02

# What the Hub searches
tags:
- medical
---

# 私のモデル

---
Text below a rule.
"""


@pytest.fixture
def readme(tmp_path):
    (tmp_path / "README.md").write_text(CARD, encoding="utf-8")
    return tmp_path / "README.md"


def entries(readme):
    """As the Hub's library reads them after it has written the card itself."""
    card = ModelCard(str(ModelCard(readme.read_text(encoding="utf-8-sig"))))
    return {(r.dataset_config, r.metric_type, r.metric_config): r for r in card.data.eval_results}


def keeps_every_line(before, after):
    rest = iter(after.splitlines())
    return all(line in rest for line in before.splitlines())


def test_the_hub_reads_the_runs_values_and_the_rest_is_kept(medtasks, two_runs, readme):
    assert medtasks("card", two_runs.second, "--readme", readme)[0] == 0
    text = readme.read_text(encoding="utf-8")
    expected = {
        (task, key.removesuffix(",none")): value
        for task, row in results_of(two_runs.second)["results"].items()
        for key, value in row.items()
        if key.endswith(",none") and "_stderr" not in key and value == value
    }
    found = {key[:2]: entry.metric_value for key, entry in entries(readme).items()}
    assert found == expected | {(None, "acc"): 0.5}
    assert keeps_every_line(CARD, text)
    assert text.endswith(CARD[CARD.index("\n\n# What the Hub") :])
    assert KEY not in text

    status, output, _ = medtasks("card", two_runs.second, "--readme", readme, "--json")
    assert (status, strict_json(output)["changed"]) == (0, False)
    assert readme.read_text(encoding="utf-8") == text


def test_shots_stay_apart_and_a_new_run_replaces_its_own(medtasks, two_runs, readme, tmp_path):
    def add(folder, reply, shots):
        task = "jmedbench_nrner"
        saved_run(tmp_path / folder, task, reply, data=two_runs.data, num_fewshot=shots)
        assert medtasks("card", tmp_path / folder, "--readme", readme)[0] == 0
        return {
            (metric, entry.metric_args["num_few_shot"]): entry.metric_value
            for (config, metric, _), entry in entries(readme).items()
            if config and metric in ("recall", "precision")
        }

    add("both", "頭痛", 0)
    one_shot = {("recall", 1): 2 / 3, ("precision", 1): 0.5}
    assert add("both", "頭痛、嘔気", 1) == one_shot | {("recall", 0): 1 / 3, ("precision", 0): 0.5}
    assert add("again", "なし", 0) == one_shot | {("recall", 0): 0}  # its precision is undefined


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({}, "acc (0-shot, chat, custom data, medtasks' wording, not the authors')"),
        ({"data": "official", "wording": "authors"}, "acc (0-shot, chat)"),
        ({"data": "unverified", "wording": "authors"}, "acc (0-shot, chat, unverified data)"),
        (
            {"data": "official", "wording": "custom", "judge": "j"},
            "acc (0-shot, chat, custom wording, judge j)",
        ),
    ],
)
def test_what_is_not_the_authors_is_labelled(medtasks, two_runs, tmp_path, record, name):
    def change(document):
        document["configs"]["asclepius_mc"]["metadata"]["medtasks"].update(record)
        document["model_name"] = "/home/someone/checkpoint-7/"

    run, readme = edited_copy(two_runs.first, tmp_path / "run", change), tmp_path / "new.md"
    medtasks("card", run, "--readme", readme, "--metric", "acc")
    assert [e.metric_name for key, e in entries(readme).items() if key[0] == "asclepius_mc"] == [
        name
    ]
    assert ModelCard(readme.read_text()).data.model_name == "checkpoint-7"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (None, "ran on the sample"),
        ({"limit": 1}, "was limited"),
        ({"samples": {"asclepius_mc": [1]}}, "was limited"),
        ({"metadata": {"subset": 1}}, "is partial"),
        ({"predict_only": True}, "has no scores"),
    ],
)
def test_less_than_a_whole_run_is_refused(medtasks, two_runs, readme, tmp_path, options, message):
    options = {} if options is None else options | {"data": two_runs.data}
    run = saved_run(tmp_path / "run", "asclepius_mc", "b", **options)
    status, _, errors = medtasks("card", run, "--readme", readme)
    assert (status, message in errors) == (2, True)
    assert readme.read_text(encoding="utf-8") == CARD


@pytest.mark.parametrize(
    "card",
    [
        "",
        "# No metadata\n",
        "---\n---\n# Empty metadata\n\n---\n",
        "---\n# Only a comment\n---\n",
        "---\nlicense: mit\nnote: |\n  model-index: no\n  # text\n---",
        "---\nmodel-index:\n- name: x\n  results:\n  - task: {type: t}\n    metrics: []\n---\n",
        "\ufeff" + CARD.replace("\n", "\r\n"),
    ],
)
def test_cards_as_people_save_them(medtasks, two_runs, readme, card):
    readme.write_bytes(card.encode())
    arguments = "card", two_runs.first, "--readme", readme, "--metric", "f1"
    preview = medtasks(*arguments, "--dry-run")[1]
    assert readme.read_bytes() == card.encode()
    status, _, errors = medtasks(*arguments)
    text = readme.read_bytes().decode()
    assert (status, text.lstrip("\ufeff")) == (0, preview)
    assert keeps_every_line(card, text)
    assert text.count("\r\n") == (text.count("\n") if "\r" in card else 0)
    if "task: {type: t}" in card:  # a result without a data set, which the library cannot load
        assert "rejects an entry that the card already had" in errors
    else:
        assert 1 in [entry.metric_value for entry in entries(readme).values()]


@pytest.mark.parametrize(
    ("card", "message"),
    [
        (b"---\nlicense: mit\n# Title\n", "not between two lines"),
        (b"---\nlicense: mit\ntags: [a\nb: c: d\n---\n", "not valid YAML at line 4"),
        (b"---\n- a\n---\n", "not a mapping"),
        (b"---\nmodel-index: 3\n---\n", "not a list of entries"),
        (b"---\n{license: mit}\n---\n", "plain block YAML"),
        (b"---\na: &n x\nmodel-index:\n- name: *n\n---\n", "no anchors"),
        (b"---\nmodel-index: [{name: a}, {name: b}]\n---\n", "Pick one with --name"),
        ("# モデル".encode("cp932"), "not UTF-8"),
    ],
)
def test_a_card_that_cannot_be_kept_is_left_alone(medtasks, two_runs, readme, card, message):
    readme.write_bytes(card)
    status, _, errors = medtasks("card", two_runs.first, "--readme", readme, "--metric", "f1")
    assert (status, errors.count("\n"), readme.read_bytes()) == (2, 1, card)
    assert message in errors


def test_of_several_models_only_the_named_one_changes(medtasks, two_runs, readme):
    readme.write_text(
        "---\nmodel-index:\n- name: a\n  results: []\n- name: b\n  results: []\n---\n"
    )
    medtasks("card", two_runs.first, "--readme", readme, "--name", "a", "--metric", "f1")
    index = yaml.safe_load(readme.read_text().strip("-\n"))["model-index"]
    assert [(model["name"], len(model["results"])) for model in index] == [("a", 1), ("b", 0)]


@given(st.floats(-1, 100), st.sampled_from(["no", "1e3", "0.1.0", "012", "1_0", "a: b", "j #1"]))
def test_any_number_and_name_read_back(value, text):
    metric = {"type": "acc", "value": value, "config": text}
    result = {"task": {"type": "t"}, "dataset": {"type": "d", "name": "D"}, "metrics": [metric]}
    data = ModelCard(with_results("", text, [result])).data
    (entry,) = data.eval_results
    assert (data.model_name, entry.metric_value, entry.metric_config) == (text, value, text)
