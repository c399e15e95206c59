import csv
import io
import json

import pytest

from medtasks.analysis.summary import summarise
from medtasks.runs.models import open_model
from tests.support.harness import run
from tests.support.saved_runs import edited_copy, saved_run
from tests.support.shared import asclepius_rows, jmedbench_root, shared, write_jsonl


def tables(medtasks, path):
    status, output, _ = medtasks("summary", path, "--json")
    assert status == 0
    return {
        table["title"]: {next(iter(row.values())): row for row in table["rows"]}
        for table in json.loads(output)["tables"]
    }


@pytest.fixture
def classification(tmp_path, server):
    """Four items in crade and two in smdis. Item n is answered right if n is below its count."""
    root = tmp_path / "data"
    right = {
        "crade": {"standard": 1, "minimal": 0, "english_centric": 3, "instructed": 2},
        "smdis": {"standard": 2, "minimal": 1, "english_centric": 0, "instructed": 2},
    }
    for name, size in (("crade", 4), ("smdis", 2)):
        rows = [
            {
                "question": f"@{name}@{number}@",
                "options": ["正しい", "誤り"],
                "answer_idx": 0,
                "metadata": {"context": "c"},
            }
            for number in range(size + 1)
        ]
        jmedbench_root(root, name, rows[:-1], rows[-1:])

    def answer(request):
        _, name, number, _ = request.text.split("@")
        template = {"文": "standard", "c": "minimal", "C": "english_centric"}
        return (
            "正しい"
            if int(number) < right[name][template.get(request.text[0], "instructed")]
            else "誤り"
        )

    server.answer = answer
    return {"data": root, "output": tmp_path / "out", "log_samples": True, **server.chat()}


def test_templates_in_our_own_sentences_are_named(classification, medtasks):
    run("jmedbench_crade_gen_all_templates", **classification)
    printed = medtasks("summary", classification["output"])[1]
    assert "not the authors': jmedbench_crade_gen_instructed." in printed


def test_the_best_of_four_with_its_winner_mean_and_spread(classification, medtasks):
    run("jmedbench_crade_gen_all_templates,jmedbench_smdis_gen_all_templates", **classification)
    for samples in classification["output"].rglob("samples_*"):
        samples.unlink()  # these tables need the results file alone
    (title, table), *others = tables(medtasks, classification["output"]).items()

    assert (title, others) == ("jmedbench_dc_gen, acc, 0-shot, chat (custom data)", [])
    assert table["crade"] == {
        "data_set": "crade",
        "items": 4,
        "shots": 0,
        "standard": 0.25,
        "minimal": 0,
        "english_centric": 0.75,
        "instructed": 0.5,
        "best": 0.75,
        "best_template": "english_centric",
        "templates": 4,
        "mean": 0.375,
        "spread": 0.75,
    }
    assert (table["smdis"]["best"], table["smdis"]["best_template"]) == (1, "standard")
    assert table["plain mean (2 of 3 data sets)"]["best"] == (0.75 + 1) / 2
    assert table["size-weighted mean (2 of 3 data sets)"]["best"] == pytest.approx(5 / 6)


def test_a_folders_runs_are_joined_only_where_they_are_alike(classification, medtasks):
    run("jmedbench_crade_gen_instructed", limit=2, **classification)
    run("jmedbench_crade_gen_english_centric", **classification)
    run("jmedbench_crade_gen", num_fewshot=1, **classification)
    other = classification["model_args"] | {"seed": 7}
    run("jmedbench_crade_gen_minimal", **classification | {"model_args": other})
    run("jmedbench_crade_gen", **classification)

    zero_shot, one_shot = tables(medtasks, classification["output"]).values()
    assert (zero_shot["crade"]["templates"], zero_shot["crade"]["best"]) == (2, 0.75)
    assert (one_shot["crade"]["shots"], one_shot["crade"]["mean"]) == (1, None)
    _, output, errors = medtasks("summary", classification["output"])
    assert "jmedbench_crade_gen_instructed is left out" in output
    assert "its model differs" in errors


def test_asclepius_by_specialty_and_capacity(medtasks, tmp_path):
    rows = [{"id": row["question_id"], "reply": "Severe"} for row in asclepius_rows()]
    replies = write_jsonl(tmp_path / "replies.jsonl", rows)
    flags = ("--predictions", replies, "--data-dir", shared(), "-o", tmp_path)
    medtasks("score", "--task", "asclepius_blind", *flags)
    found = tables(medtasks, tmp_path)
    specialties = found["asclepius_blind by specialty"]
    capacities = found["asclepius_blind by capacity"]

    def size(row):
        return row["questions"] + row["reports"]

    assert len(specialties) == 15 + 3
    assert size(specialties["General Surgery"]) == 124 + 6
    assert size(specialties["Pulmonology"]) == 643
    assert (specialties["(unclassified)"]["reports"], size(specialties["(unclassified)"])) == (
        61,
        61,
    )
    assert size(capacities["Disease Identification"]) == 1166
    assert capacities["Report Generation"]["questions"] == 4
    staging = [row for row in asclepius_rows() if row["Class"] == "staging assessment"]
    right = sum(str(row["answer"]).lower() == "severe" for row in staging)
    assert capacities["Staging Assessment"]["acc"] == pytest.approx(right / 286)
    assert specialties["all items"]["questions"] == 3032


def test_every_format_keeps_labels_as_text(server, medtasks, data, tmp_path):
    questions = data / "asclepius" / "Asclepius_bench.json"
    questions.write_text(questions.read_text().replace("Hematology", "=1+1|<b>"))
    server.answer = lambda request: "c"
    run("asclepius_mc", data=data, output=tmp_path / "out", **server.chat())

    def summary(form):
        return medtasks("summary", tmp_path / "out", "--format", form)[1]

    assert "asclepius by specialty, 1 of its 5 tasks (custom data)" in summary("text")
    assert r"| =1+1\|\<b\> " in summary("markdown")
    first = next(csv.DictReader(io.StringIO(summary("csv"))))
    assert (first["specialty"], first["acc"]) == ("'=1+1|<b>", "1.0")
    assert json.loads(summary("json"))["tables"][0]["rows"][0]["specialty"] == "=1+1|<b>"


def test_the_sample_is_marked_in_every_table(medtasks, tmp_path):
    run("jmedbench,asclepius_blind", model="dummy", output=tmp_path)
    titles = list(tables(medtasks, tmp_path))
    assert len(titles) == 2 + 7
    assert all(title.endswith("(sample, not the benchmark)") for title in titles)

    next(tmp_path.rglob("samples_asclepius_mc*")).unlink()
    assert len(tables(medtasks, tmp_path)) == 7
    assert "asclepius are left out" in medtasks("summary", tmp_path)[2]


def test_a_run_without_scores_says_so(medtasks, tmp_path):
    run("jmedbench_crade", model="dummy", predict_only=True, output=tmp_path)
    status, _, errors = medtasks("summary", tmp_path)
    assert status == 2
    assert "--predict_only" in errors


def test_it_opens_with_a_line_for_each_name_that_was_asked_for(medtasks, two_runs):
    lines = medtasks("summary", two_runs.first)[1].splitlines()
    assert lines[0] == "Scorecard of org/first, 0-shot, chat"
    rows = {line.split()[0]: line for line in lines[4 : lines.index("", 4) - 2]}
    assert sorted(rows) == [
        *("asclepius", "asclepius_report", "asclepius_yesno_blind"),
        *("jmedbench_ejmmt_en_ja", "jmedbench_nrner", "mediconfusion"),
    ]
    # One of its two answers is right; guessing, and always saying the same, do as well.
    assert rows["asclepius_yesno_blind"].split()[1:] == [
        *("acc", "(%)", "50.00", "1.26", "to", "98.74", "50.00", "50.00", "2", "custom", "data")
    ]


def test_a_group_without_a_score_gives_a_line_for_each_member(medtasks, tmp_path):
    run("jmedbench", model="dummy", output=tmp_path)
    card = json.loads(medtasks("summary", tmp_path, "--json")[1])["scorecard"]
    assert sorted(row["task"] for row in card) == [
        f"jmedbench_{kind}" for kind in ("dc", "mcqa", "mt", "ner", "sts")
    ]


@pytest.mark.parametrize(("has_samples", "expected"), [(True, 1), (False, None)])
def test_a_run_that_lacks_a_later_metric_opens(two_runs, tmp_path, has_samples, expected):
    def change(document):
        del document["results"]["jmedbench_nrner"]["recall,none"]

    folder = edited_copy(two_runs.first, tmp_path / "run", change)
    if not has_samples:
        next(folder.rglob("samples_jmedbench_nrner*")).unlink()
    model = open_model(folder)
    values = model.named("jmedbench_nrner")[0].parts[0].values
    assert (values["f1"], values["recall"]) == (1, expected)
    assert any("jmedbench_ner, f1," in table.title for table in summarise(model))


def test_what_this_version_has_scored_is_not_scored_again(two_runs, monkeypatch):
    monkeypatch.setattr("medtasks.task_spec.TaskSpec.score", None)
    assert all(len(task.answers) == task.items for task in open_model(two_runs.first).tasks)


@pytest.mark.parametrize(
    ("wording", "notes"),
    [
        ("authors", []),
        ("medtasks", ["Prompted with medtasks' wording, not the authors': mediconfusion_mc."]),
        ("custom", ["Prompted with custom wording: mediconfusion_mc."]),
    ],
)
def test_the_scorecard_says_where_the_prompt_was_not_the_authors(
    medtasks, tmp_path, wording, notes
):
    def reword(document):
        document["configs"]["mediconfusion_mc"]["metadata"]["medtasks"]["wording"] = wording

    run = saved_run(tmp_path / "run", "mediconfusion_mc", "A")
    output = medtasks("summary", edited_copy(run, tmp_path / "edited", reword))[1]
    assert [line for line in output.splitlines() if line.startswith("Prompted")] == notes
