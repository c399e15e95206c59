"""What holds for every task of the pack."""

import ast
import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from lm_eval.models.dummy import DummyLM
from lm_eval.tasks import TaskManager
from lm_eval.tasks._yaml_loader import load_yaml

from medtasks import sample_path, tasks_path
from medtasks.harness.bridge.backends.vision import VisionBackend
from medtasks.harness.catalogue import Catalogue
from scripts.generate_yaml import stale_files
from tests.support.harness import record, run
from tests.support.shared import REPOSITORY, shared_json

YAML_FILES = sorted(tasks_path().glob("**/*.yaml"))
BENCHMARKS = sorted(path.parent.name for path in tasks_path().glob("*/hooks.py"))

LOWER_IS_BETTER = re.compile("_rate|confusion|disagreement|nmse|_length|_noise|position_")


@pytest.fixture(scope="module")
def manager():
    return TaskManager(
        include_path=tasks_path(), include_defaults=False, metadata={"data_dir": sample_path()}
    )


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue()


@pytest.mark.parametrize("path", YAML_FILES, ids=lambda path: path.stem)
def test_the_harness_indexes_and_builds_the_file(manager, catalogue, path):
    config = load_yaml(path, resolve_func=False)
    name = config.get("group") or config["task"]
    assert manager.task_index[name].yaml_path == path
    leaves = manager.load(name)["tasks"]
    assert set(leaves) == {leaf.name for leaf in catalogue.leaves(name)}
    assert all(len(task.eval_docs) >= 2 for task in leaves.values())


@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_a_benchmarks_folder_can_be_read_at_a_glance(benchmark):
    entries = [path for path in (tasks_path() / benchmark).iterdir() if path.name != "__pycache__"]
    assert len(entries) <= 30


def test_generated_yaml_is_fresh(tmp_path):
    assert stale_files(tasks_path()) == [], "run `make yaml`"
    copy = shutil.copytree(tasks_path(), tmp_path / "tasks")
    (copy / "asclepius/generated/asclepius_mc.yaml").write_text("task: edited")
    assert stale_files(copy) == [copy / "asclepius/generated/asclepius_mc.yaml"]


class Instant(DummyLM):
    """Takes images and chats, and answers at once."""

    MULTIMODAL = True
    tokenizer = None

    def apply_chat_template(self, chat_history, add_generation_prompt=True):
        return "\n".join(message["content"] for message in chat_history)


@pytest.mark.parametrize("shots", [0, 3])
@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_every_task_runs_on_the_sample_marked_and_with_standard_errors(
    monkeypatch, judge, catalogue, benchmark, shots
):
    monkeypatch.setattr(VisionBackend, "can_score", lambda *_, **__: True)
    monkeypatch.setattr(
        VisionBackend, "loglikelihood_batch", lambda self, asked: self.stock_loglikelihood(asked)
    )
    specs = [spec for spec in catalogue.tasks.values() if spec.benchmark == benchmark]
    check_a_run(specs, shots, model=Instant())


def kind_of(spec):
    asks = type(spec.hooks), spec.has_images, spec.uses_likelihoods, spec.is_rotated
    return *asks, *spec.metrics


@pytest.mark.parametrize("shots", [0, 3])
@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_a_real_model_runs_each_kind_of_task(llava, judge, catalogue, benchmark, shots):
    """Once each: the kinds take turns at plain text and at a chat with demonstrations."""
    kinds = {kind_of(s): s for s in catalogue.tasks.values() if s.benchmark == benchmark}
    check_a_run(
        list(kinds.values())[bool(shots) :: 2],
        shots,
        model="hf-multimodal",
        model_args={"pretrained": str(llava), "max_length": 4096},
        device="cpu",
        batch_size=4,
        gen_kwargs={"max_gen_toks": 2},
    )


def check_a_run(specs, shots, **model):
    tasks = {spec.name: spec for spec in specs}
    results = run(
        list(tasks),
        num_fewshot=shots,
        apply_chat_template=bool(shots),
        metadata={"draws": 1},
        **model,
    )
    assert set(results["configs"]) == set(tasks)
    for name, row in results["results"].items():
        assert "sample, not the benchmark" in row["alias"], name
    for name, spec in tasks.items():
        assert record(results, name)["data"] == "sample"
        assert results["versions"][name] == spec.version
        for metric in spec.metrics:
            assert isinstance(results["results"][name][f"{metric}_stderr,none"], float)
            assert results["higher_is_better"][name][metric] != bool(LOWER_IS_BETTER.search(metric))


def test_the_authors_sentences_are_not_in_the_repository():
    asclepius = shared_json("asclepius/prompts.json")
    jmedbench = shared_json("jmedbench/prompts.json")
    mediconfusion = shared_json("mediconfusion/prompts.json")
    texts = [
        asclepius["judge_template"],
        mediconfusion["init_prompts"]["default"],
        mediconfusion["conversion"]["init_prompt"],
        mediconfusion["conversion"]["instruct_prompt"],
        *(mediconfusion["prompts"][mode]["default"] for mode in ("mc", "greedy", "gpt4")),
        asclepius["question_template"],
        asclepius["report_prompt"],
        *jmedbench["ner"]["header"].values(),
        *(templates["instructed"] for templates in jmedbench["templates"].values()),
    ]
    parts = [part.strip() for text in texts for part in re.split(r"\. |。|\n", text)]
    sentences = [part for part in parts if len(re.sub(r"\{\w*\}", "", part)) > 10]
    folders = ("tasks", "utils", "sample", "docs", "tests", "scripts")
    for path in (path for folder in folders for path in (REPOSITORY / folder).rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            content = path.read_text(encoding="utf-8", errors="ignore")
            assert not [sentence for sentence in sentences if sentence in content], path


def test_the_wheel_holds_the_tasks_and_the_sample(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")

    def medtasks(*arguments):
        command = [sys.executable, "-m", "medtasks", *arguments]
        return subprocess.check_output(command, cwd=tmp_path / "site", text=True).strip()

    sample = medtasks("path", "--sample")
    assert sample == str(tmp_path / "site" / "medtasks" / "sample")
    listed = json.loads(medtasks("list", "--json", "--data-dir", sample))
    assert sum(entry["kind"] != "tag" for entry in listed) == len(YAML_FILES)
    assert {entry["data"] for entry in listed} == {"sample"}


def test_benchmarks_import_only_the_documented_modules():
    page = (tasks_path().parent / "docs" / "development.md").read_text(encoding="utf-8")
    table = page.partition("## What a benchmark may import")[2].partition("A test holds")[0]
    imported = {
        module
        for path in tasks_path().glob("*/**/*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("medtasks")
        for module in ([node.module[9:]] if "." in node.module else [n.name for n in node.names])
    }
    assert imported <= set(re.findall(r"(?<=[|,] )`([\w.]+)`", table))
