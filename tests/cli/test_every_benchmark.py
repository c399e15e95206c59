"""Every kind of task, from the harness's output to each command that reads it."""

import csv
import json
import shutil

import pytest

from medtasks.answers import Answer
from medtasks.base.settings import Settings
from medtasks.harness.catalogue import Catalogue
from medtasks.report.marking import marked_entities
from medtasks.scoring.task_data import TaskData
from tests.support.harness import SAMPLE, run
from tests.support.saved_runs import results_of, saved_run, strict_json

TASKS = Catalogue().tasks


def one_of_each_kind(benchmark):
    kinds = {
        (type(spec.hooks), tuple(spec.metrics), spec.uses_likelihoods, spec.has_images): name
        for name, spec in sorted(TASKS.items(), reverse=True)
        if spec.benchmark == benchmark
    }
    return sorted(kinds.values())


@pytest.mark.parametrize("benchmark", sorted({spec.benchmark for spec in TASKS.values()}))
def test_the_commands_give_the_runs_own_figures(benchmark, llava, judge, medtasks, tmp_path):
    tasks = one_of_each_kind(benchmark) + ["jmedbench_crade_minimal"] * (benchmark == "jmedbench")
    run(
        ",".join(tasks),
        model="hf-multimodal",
        model_args={"pretrained": str(llava), "max_length": 4096},
        device="cpu",
        batch_size=8,
        gen_kwargs={"max_gen_toks": 2},
        metadata={"draws": 2},
        output=tmp_path,
    )
    reported = {
        (task, key): None if value == "N/A" or value != value else value
        for task, row in results_of(tmp_path)["results"].items()
        for key, value in row.items()
        if key.endswith(",none") and "_stderr_stderr" not in key
    }
    scored = strict_json(medtasks("score", tmp_path, "--json")[1])["results"]
    assert {(task, key): scored[task][key] for task, key in reported} == pytest.approx(reported)

    rows = strict_json(medtasks("compare", tmp_path, tmp_path, "--json")[1])["comparisons"]
    assert {row["task"]: row["a"] for row in rows} == pytest.approx(
        {task: reported[task, f"{next(iter(TASKS[task].metrics))},none"] for task in tasks}
    )

    flags = "--data-dir", SAMPLE, "--include-credentialed"
    assert medtasks("report", tmp_path, "-o", tmp_path / "page.html", *flags)[0] == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert all(f"<h3>{task} (sample, not the benchmark" in page for task in tasks)
    assert "published figures" not in page
    assert ('id="image-' in page) == any(TASKS[task].has_images for task in tasks)
    plot = {"jmedbench": "acc by template", "medsyn": "images against expert text"}
    assert plot.get(benchmark, "") in page

    assert medtasks("export", tmp_path, "-o", tmp_path / "out", *flags)[0] == 0
    for task in tasks:
        with (tmp_path / "out/items" / f"{task}.csv").open(encoding="utf-8-sig") as file:
            items = list(csv.DictReader(file))
        assert all(item["prompt"] for item in items)
        if TASKS[task].uses_likelihoods:
            assert all((item["reading"] == item["key"]) == (item["right"] == "1") for item in items)


@pytest.mark.parametrize("benchmark", sorted({spec.benchmark for spec in TASKS.values()}))
def test_the_key_as_a_reply_is_read_as_the_key(benchmark):
    specs = [TASKS[name] for name in one_of_each_kind(benchmark)]
    for spec in (
        s
        for s in specs
        if not (s.is_judged or (s.is_rotated and s.uses_likelihoods))
        and "sensitivity" not in s.name
    ):
        for item in TaskData(spec, Settings(data_dir=SAMPLE)).items:
            reply = item["target"]
            if spec.is_rotated:
                reply = [version["target"] for version in spec.versions(item)]
            answer = Answer(spec, item, reply)
            assert answer.is_right is not False, (spec.name, item["id"])
            if entities := answer.entities:
                assert {mark for _, mark in entities.marks} <= {"hit"}
                if "findings_f1" in spec.metrics:  # which are marked by name, not by their words
                    continue
                assert len(entities.marks) == len(set(item["labels"]) - {"none"})
                if entities.text:
                    assert len(marked_entities(entities).spans) >= len(entities.marks)
            elif answer.is_right:
                assert answer.said().lower() == answer.gold.lower(), spec.name


def test_a_rotated_twin_stays_out_of_the_papers_tables_and_files(medtasks, tmp_path):
    folder = saved_run(tmp_path / "run", "mediconfusion_mc_rotated,asclepius_mc_rotated", "A")
    assert strict_json(medtasks("summary", folder, "--json")[1])["tables"] == []
    medtasks("export", folder, "-o", tmp_path)
    assert not (tmp_path / "scorers").exists()
    with (tmp_path / "items" / "mediconfusion_mc_rotated.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert first["reading"].startswith("Broken across its shaft (1 of 2); ")
    assert (first["key"], first["right"], first["acc"]) == ("Broken across its shaft", "0", "0.5")


def test_credentialed_text_is_left_out_unless_asked_for(medtasks, tmp_path):
    secret = [name for name, spec in TASKS.items() if spec.hooks.source().credentialed]
    folder = saved_run(
        tmp_path / "run", ",".join([*secret, "clinicbench_iu_xray"]), "private words"
    )
    texts = [
        value[:25]
        for name in secret
        for line in next(folder.rglob(f"samples_{name}_2*")).read_text().splitlines()
        for key, value in json.loads(line)["doc"].items()
        if key in ("text", "target") and len(value) > 25
    ]

    def written(*flags):
        medtasks("report", folder, "-o", tmp_path / "out" / "page.html", *flags)
        if "--no-items" not in flags:
            medtasks("export", folder, "-o", tmp_path / "out", *flags)
        files = [path.read_text() for path in (tmp_path / "out").rglob("*.*")]
        shutil.rmtree(tmp_path / "out")
        return "".join(files)

    plain, asked = written(), written("--include-credentialed")
    assert len(texts) > 8
    assert [text for text in texts if text in plain] == []
    assert [text for text in texts if text not in asked and "\n" not in text] == []
    assert "Nothing abnormal in the chest" in plain
    assert "Nothing abnormal in the chest" not in written("--no-items")


@pytest.mark.parametrize(
    "task", ["asclepius_judged", "clinicbench_medqa_rotated", "jmedbench_nrner"]
)
def test_a_run_reads_each_response_once(task, server, judge, monkeypatch):
    hooks, read = type(TASKS[task].hooks), []
    reading = hooks.reading
    monkeypatch.setattr(hooks, "reading", lambda *given: read.append(given[2]) or reading(*given))
    server.answer = lambda request: "Answer: B"
    run(task, **server.chat())
    assert read.count("Answer: B") == len(server.requests)
