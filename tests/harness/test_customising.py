"""The examples of docs/customising.md, and the commands that open their results."""

import re
import shlex
import shutil
import statistics

import pytest
from lm_eval.tasks._yaml_loader import load_yaml

from medtasks import tasks_path
from tests.support.harness import record, run
from tests.support.saved_runs import own_data, results_of
from tests.support.shared import REPOSITORY

PAGE = (REPOSITORY / "docs" / "customising.md").read_text(encoding="utf-8")


def write_files(page, folder, under):
    for name, text in re.findall(rf"(?ms)^`({under}/[\w./]+)`.*?^```\w+\n(.*?)^```", page):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace("/path/to/tasks", str(tasks_path())), "utf-8")


@pytest.fixture
def follow(medtasks, server, tmp_path, monkeypatch):
    """Runs the page's commands for that task, and gives what the last one printed."""
    write_files(PAGE, tmp_path, "my_tasks")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDTASKS_DATA", str(own_data(tmp_path / "data")))
    for path in (tmp_path / "data").rglob("*.tsv"):  # a card refuses the sample
        path.write_bytes(path.read_bytes() + b"\n")
    url = server.chat()["model_args"]["base_url"]

    def commands(task):
        (block,) = [each for each in re.findall(r"(?s)```sh\n(.*?)```", PAGE) if task in each]
        for line in block.replace("\\\n", "").replace("YOUR_URL", url).splitlines():
            status, output, errors = medtasks(*shlex.split(line)[1:])
            assert status == 0, errors
        return output

    return commands


def opened_elsewhere(medtasks, folder, results):
    """What `compare`, `report` and `card` give."""
    outputs = []
    for command in (
        ("compare", results, results),
        ("report", results, "-o", "report.html"),
        ("card", results, "--readme", "README.md"),
    ):
        status, output, errors = medtasks(*command)
        assert status == 0, errors
        outputs.append(output)
    files = [(folder / name).read_text(encoding="utf-8") for name in ("report.html", "README.md")]
    assert not any(str(path) in text for text in files for path in (folder, tasks_path()))
    return [outputs[0], *files]


def test_a_leaderboards_group(follow, medtasks, server, tmp_path):
    follow("clinic_board")
    saved = results_of(tmp_path / "results")
    assert saved["n-shot"]["clinicbench_medqa"] == 1
    assert {request.body["max_tokens"] for request in server.requests} == {1000, 1024, 256}
    scores = [saved["results"][task]["acc,none"] for task in saved["configs"]]
    assert len(scores) == 4
    assert saved["results"]["clinic_board"]["acc,none"] == pytest.approx(statistics.mean(scores))

    shutil.rmtree(tmp_path / "my_tasks")
    assert medtasks("summary", "results")[0] == 0
    assert "clinic_board" in opened_elsewhere(medtasks, tmp_path, "results")[0]
    assert medtasks("score", "results", "-o", "again")[0] == 0
    assert "clinic_board" in medtasks("summary", "again")[1]


def test_the_group_named_by_its_file(server, tmp_path):
    """The harness then hands the group's own keys to each member."""
    write_files(PAGE, tmp_path, "my_tasks")
    config = load_yaml(tmp_path / "my_tasks" / "clinic_board.yaml")
    results = run([config], limit=1, **server.chat())
    assert [results["versions"][task] for task in results["configs"]] == [3] * 4


def test_a_changed_prompt(follow, medtasks, server, tmp_path):
    follow("medqa_stepwise")
    system, user = (message["content"] for message in server.requests[0].body["messages"])
    assert system == "You are sitting a medical licensing examination."
    assert re.search(r"\n\(A\) .+\n\(B\) (?s:.+)\nThink step by step, .+ and a letter\.$", user)
    noted = record(results_of(tmp_path / "stepwise"), "medqa_stepwise")
    assert noted["based_on"] == "clinicbench_medqa"
    assert list(noted["changed"]) == ["doc_to_text", "description", "generation_kwargs"]

    shutil.rmtree(tmp_path / "my_tasks")
    assert all("medqa_stepwise" in t for t in opened_elsewhere(medtasks, tmp_path, "stepwise"))


def test_a_benchmark_in_the_users_folder(medtasks, server, tmp_path, monkeypatch):
    page = (REPOSITORY / "docs" / "adding-a-benchmark.md").read_text(encoding="utf-8")
    (line,) = re.findall(r"(?m)^class: .*", PAGE)
    page = page.replace("include: ../_generation_yaml", line).replace("`sample/", "`data/")
    write_files(page.replace("`tasks/", "`my_tasks/"), tmp_path, "(?:my_tasks|data)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDTASKS_DATA", "data")
    server.answer = lambda request: "Yes." if "chest" in request.text else "No."
    arguments = ",".join(f"{key}={value}" for key, value in server.chat()["model_args"].items())
    status, _, errors = medtasks(
        *("run", "--include_path", "my_tasks", "--tasks", "triage", "--apply_chat_template"),
        *("--model", "local-chat-completions", "--model_args", arguments),
    )
    assert status == 0, errors
    assert results_of(tmp_path / "results")["results"]["triage"]["acc,none"] == pytest.approx(2 / 3)

    status, _, errors = medtasks("summary", "results")
    assert status != 0
    assert "set MEDTASKS_INCLUDE_PATH to the folder that holds triage/hooks.py" in errors
    monkeypatch.setenv("MEDTASKS_INCLUDE_PATH", "my_tasks")
    assert medtasks("summary", "results")[0] == 0
    assert all("triage" in text for text in opened_elsewhere(medtasks, tmp_path, "results"))
