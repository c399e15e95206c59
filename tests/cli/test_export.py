import csv
import os
import shutil
from pathlib import Path

import pytest
from openpyxl import load_workbook

from medtasks.exports import spreadsheet_text
from tests.cli.conftest import FORMULA, HOSTILE
from tests.support.harness import local_gsm8k
from tests.support.saved_runs import (
    KEY,
    edited_copy,
    results_of,
    results_path,
    saved_run,
    strict_json,
)


def read_leaderboard(root, wanted):
    """A reader with the rules of Hugging Face's leaderboard template. `wanted` is task and key."""
    models = {}
    for folder, _, names in os.walk(root):
        if any(not name.endswith(".json") for name in names):
            continue
        for name in sorted(names):
            document = strict_json(Path(folder, name).read_text(encoding="utf-8"))
            config = document["config"]
            organisation, model = config.get("model_name", config.get("model_args")).split("/", 1)
            identity = organisation, model, config.get("model_dtype"), config.get("model_sha")
            scores = {task: document["results"].get(task, {}).get(key) for task, key in wanted}
            models.setdefault(identity, {}).update(
                {task: 100 * score for task, score in scores.items() if score is not None}
            )
    return {name: scores for name, scores in models.items() if len(scores) == len(wanted)}


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def test_a_leaderboard_reads_the_export_and_not_the_raw_run(medtasks, two_runs, tmp_path):
    wanted = [("asclepius", "acc,none"), ("jmedbench_ejmmt_en_ja", "bleu,none")]
    assert read_leaderboard(two_runs.second, wanted) == {}
    shutil.copy(results_path(two_runs.second), tmp_path)
    with pytest.raises(AssertionError, match="NaN is not JSON"):
        read_leaderboard(tmp_path, wanted)

    flags = "-o", tmp_path / "out", "--dtype", "bfloat16", "--revision", "abc", "--json"
    files = strict_json(medtasks("export", two_runs.second, *flags)[1])["files"]
    bleu = results_of(two_runs.second)["results"]["jmedbench_ejmmt_en_ja"]["bleu,none"]
    assert read_leaderboard(tmp_path / "out" / "leaderboard", wanted) == {
        ("org", "second", "torch.bfloat16", "abc"): {
            "asclepius": 25,
            "jmedbench_ejmmt_en_ja": pytest.approx(bleu),
        }
    }
    assert KEY in results_path(two_runs.second).read_text(encoding="utf-8")
    assert not any(KEY.encode() in Path(path).read_bytes() for path in files)


def test_a_leaderboard_gets_other_tasks_but_no_sample_and_no_nan(medtasks, tmp_path):
    run = saved_run(
        tmp_path / "run",
        "jmedbench_nrner,sums",
        lambda request: "#### 2" if "1 + 1" in request.text else "なし",
        name="../../elsewhere",
        model_args={"dtype": "float16"},
        include=[local_gsm8k(tmp_path)],
    )
    _, output, errors = medtasks("export", run, "-o", tmp_path / "out", "--only", "leaderboard")
    path = Path(output.strip())
    document = strict_json(path.read_text())
    marked = "jmedbench_nrner (sample, not the benchmark)"
    assert path.parent == tmp_path / "out" / "leaderboard" / "elsewhere"
    assert document["results"].keys() == {marked, "sums"}
    assert document["results"]["sums"]["exact_match,strict-match"] == 0.5
    assert document["undefined"] == {marked: {"precision,none": "the responses hold no entity"}}
    assert document["config"]["model_dtype"] == "torch.float16"
    assert "names that it does not read" in errors
    assert "no scorer" in medtasks("export", run, "-o", tmp_path, "--only", "scorers")[2]


def test_items_open_in_a_spreadsheet_as_text(medtasks, two_runs, tmp_path):
    medtasks("export", two_runs.second, "-o", tmp_path)
    ner = tmp_path / "items" / "jmedbench_nrner.csv"
    assert ner.read_bytes().startswith(b"\xef\xbb\xbf")
    row = read_csv(ner)["nrner_test_0"]
    assert (row["reply"], row["key"], row["right"]) == ("頭痛、夜間、発熱", "頭痛, 嘔気", "0")
    assert (float(row["f1"]), float(row["recall"])) == (0.4, 0.5)
    assert "夜間に頭痛と嘔気の訴えあり" in row["prompt"]
    assert read_csv(tmp_path / "items" / "asclepius_open.csv")["7"]["reply"] == f"'{FORMULA}"
    pair = read_csv(tmp_path / "items" / "mediconfusion_mc.csv")
    assert [(pair[n]["acc"], pair[n]["set_acc"], pair[n]["confusion"]) for n in ("1_1", "1_2")] == [
        ("0.0", "0.0", "1.0"),
        ("1.0", "0.0", "1.0"),
    ]


@pytest.mark.parametrize("text", ["=1", "+1", "- fever", "@a", " =1", "\n=1", "\t1", "＝1", "－1"])
def test_whatever_could_start_a_formula_is_escaped(text):
    assert spreadsheet_text(text) == f"'{text}"
    assert spreadsheet_text(f"a{text}") == f"a{text}"
    assert spreadsheet_text(-1.0) == -1


def test_asclepius_scorer_gets_its_workbook(medtasks, two_runs, tmp_path):
    medtasks("export", two_runs.second, "-o", tmp_path, "--only", "scorers")
    sheet = load_workbook(tmp_path / "scorers" / "asclepius" / "model_predictions.xlsx").active
    header, *rows = sheet.values
    assert header == ("question_id", "question", "gt", "prediction")
    assert [row[0] for row in rows] == [*range(1, 10), 2710]
    assert [rows[4][2:], rows[6][2:]] == [("MILD", HOSTILE), ("3", FORMULA)]
    assert sheet["D8"].data_type == "s"


def test_judged_runs_export_their_verdicts(medtasks, judge, tmp_path):
    judge.grade = lambda request: "A: 8\nB: 2\nWhy." if "messages" in request.body else ""
    run = saved_run(tmp_path / "ff", "mediconfusion_ff", "It is broken.")
    judge.grade = lambda request: str(int("Which colour" in request.text))
    saved_run(run, "asclepius_judged", "bell\a")
    calls = len(judge.requests)
    medtasks("export", run, "-o", tmp_path)
    scores = load_workbook(tmp_path / "scorers" / "asclepius_judged" / "model_scores.xlsx").active
    assert [row for row in scores.values if row[1]] == [("question_id", "score"), (8, 1)]
    pairs = strict_json((tmp_path / "scorers/mediconfusion_ff/model_gpt4.json").read_text())
    assert [pairs["1"]["answer"]["im1"][letter] for letter in "AB"] == [8, 2]
    assert read_csv(tmp_path / "items" / "asclepius_judged.csv")["8"]["verdict"] == "1"
    assert len(judge.requests) == calls


def test_without_samples_only_the_leaderboard_is_written(medtasks, two_runs, tmp_path):
    run = shutil.copy(results_path(two_runs.first), tmp_path)
    status, output, errors = medtasks("export", run, "-o", tmp_path / "out")
    assert (status, output.count("\n"), "--log_samples" in errors) == (0, 1, True)
    assert medtasks("export", run, "-o", tmp_path / "out", "--only", "items")[0] == 2


def test_an_export_inside_its_run_is_not_taken_for_a_run(medtasks, two_runs, tmp_path):
    run = shutil.copytree(two_runs.first, tmp_path / "run")
    assert [medtasks("export", run, "-o", run / "export")[0] for _ in range(2)] == [0, 0]


def test_a_folder_of_models_gives_each_its_own_files(medtasks, two_runs, tmp_path):
    runs, out = tmp_path / "runs", tmp_path / "out"
    for name, run in {"a": two_runs.first, "b": two_runs.second, "c": two_runs.second}.items():
        shutil.copytree(run, runs / name)
    assert medtasks("export", runs, "-o", out)[0] == 0
    rows = [read_csv(path)["1"] for path in sorted(out.glob("items/*/asclepius_mc.csv"))]
    assert [(row["model"], row["reply"], row["right"]) for row in rows] == [
        ("org/first", "b", "1"),
        ("org/second (b)", "a", "0"),
        ("org/second (c)", "a", "0"),
    ]
    (item, *_) = strict_json((two_runs.data / "asclepius/Asclepius_bench.json").read_text())
    assert (rows[0]["task"], rows[0]["marks"]) == ("asclepius_mc", "custom data")
    assert rows[0]["specialty"] in item.values()
    assert len(list(out.glob("scorers/*/asclepius/model_predictions.xlsx"))) == 3
    board = read_leaderboard(out / "leaderboard", [("asclepius", "acc,none")])
    assert [scores["asclepius"] for _, scores in sorted(board.items())][1:] == [25, 25]
    assert "describe one" in medtasks("export", runs, "-o", out, "--name", "org/x")[2]


def test_a_confidential_tasks_facets_are_not_exported(medtasks, two_runs, tmp_path):
    def conceal(document):
        document["configs"]["asclepius_mc"]["metadata"]["medtasks"]["confidential"] = True

    run = edited_copy(two_runs.first, tmp_path / "run", conceal)
    medtasks("export", run, "-o", tmp_path, "--only", "items")
    found = [read_csv(tmp_path / "items" / f"asclepius_{kind}.csv") for kind in ("mc", "open")]
    assert ["specialty" in next(iter(rows.values())) for rows in found] == [False, True]


def test_an_export_is_not_overwritten_by_one_made_another_way(medtasks, two_runs, tmp_path):
    def make(folder, response, **options):
        data = {"data_dir": str(two_runs.data)}
        return saved_run(tmp_path / folder, "asclepius_mc", response, metadata=data, **options)

    def export(run, *flags):
        status, _, errors = medtasks("export", run, "-o", out, *flags)
        return status, read_csv(out / "items" / "asclepius_mc.csv")["1"]["reply"], errors

    out, trial = tmp_path / "out", make("trial", "c", limit=1)
    assert export(trial)[:2] == (0, "c")
    assert export(make("whole", "a"))[:2] == (0, "a")
    assert export(make("again", "b"))[:2] == (0, "b")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    warm = make("warm", "d", gen_kwargs={"temperature": 0.6})
    for run in (trial, warm, make("other", "d", name="org/other")):
        for flags in ((), ("--only", "scorers")):
            status, response, errors = export(run, *flags)
            assert (status, response) == (2, "b")
            assert "holds asclepius_mc of org/model (0-shot, chat" in errors
    assert before == {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert export(tmp_path / "other", "--only", "leaderboard")[:2] == (0, "b")

    shutil.copytree(tmp_path / "again", warm, dirs_exist_ok=True)  # so both are written
    assert export(warm)[:2] == (0, "d")
    assert sorted(read_csv(path)["1"]["reply"] for path in out.rglob("*.csv")) == ["b", "d"]
    for kind in ("items", "scorers"):
        shutil.rmtree(out / kind)
    assert export(trial)[:2] == (0, "c")

    (out / ".contents").write_text("[{")
    assert "is damaged" in export(trial)[2]
