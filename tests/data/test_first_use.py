"""Downloads that a run starts by itself."""

import json
import shutil
import subprocess
import sys

import pytest

from medtasks import tasks_path
from medtasks.errors import MedtasksError
from medtasks.task_spec import import_from
from tests.support import upstream
from tests.support.harness import SAMPLE, record, run
from tests.support.hosts import picture, zipped
from tests.support.shared import jmedbench_rows, read_jsonl, shared, shared_json, write_jsonl

NRNER = "jmedbench_nrner"


@pytest.fixture
def nrner(hosts):
    """A whole data set: 90 rows, as the benchmark has."""
    upstream.publish_jmedbench(hosts)
    for split in ("test", "train"):
        content = shared(f"jmedbench/as_jmedbench/nrner/{split}.jsonl").read_bytes()
        hosts.publish("jmedbench", "data", f"nrner/{split}.jsonl", content)


@pytest.fixture
def evaluate(server, cache):
    return lambda task, **options: record(
        run(task, **{"data": None, "limit": 2} | options, **server.chat()), task
    )


def test_a_run_gets_what_it_needs_and_no_more(hosts, nrner, evaluate, cache, server):
    found = evaluate(NRNER)
    assert (found["data"], found["wording"], found["items"]) == ("official", "authors", 90)
    assert jmedbench_rows("nrner")[0]["text"] in server.requests[0].text
    assert [path.name for path in cache.glob("jmedbench/[!.]*/*")] == ["test.jsonl"]
    assert evaluate(NRNER, num_fewshot=1)["data"] == "official"
    hosts.asked.clear()
    assert evaluate(NRNER, data=cache)["data"] == "official"
    assert evaluate(NRNER)["data"] == "official"
    assert not hosts.asked


def test_medtasks_run_downloads_too(nrner, cache, server, medtasks, tmp_path):
    url = server.chat()["model_args"]["base_url"]
    model = ["--model", "local-chat-completions", "--model_args", f"model=m,base_url={url}"]
    flags = ["--apply_chat_template", "--limit", 1, "--output_path", tmp_path / "run"]
    assert medtasks("run", "--tasks", NRNER, *model, *flags)[0] == 0
    (results,) = (tmp_path / "run").rglob("results_*.json")
    assert record(json.loads(results.read_bytes()), NRNER)["data"] == "official"


def test_a_pinned_download_with_another_count_is_not_official(hosts, evaluate):
    row = json.dumps(jmedbench_rows("nrner")[0])
    hosts.publish("jmedbench", "data", "nrner/test.jsonl", row)
    assert evaluate(NRNER)["data"] == "custom"


def test_images_of_a_pinned_release_are_official(hosts, evaluate, server, cache):
    images = upstream.publish_asclepius(hosts)
    assert evaluate("asclepius_severity_blind")["wording"] == "authors"
    assert not hosts.requests_for("images.zip")
    assert evaluate("asclepius_severity")["data"] == "official"
    assert evaluate("asclepius_report")["data"] == "official"
    assert len(hosts.requests_for("images.zip")) == 1
    sent = server.requests[-1].images
    assert sent
    assert set(sent) <= set(images.values())

    (cache / "asclepius" / "images" / "img1058_0.png").write_bytes(picture(7, "BMP"))
    assert evaluate("asclepius_report", data=cache)["data"] == "unverified"
    assert evaluate("asclepius_report")["data"] == "official"
    assert server.requests[-1].images == sent


def test_a_failed_image_stops_the_run_unless_allowed(hosts, evaluate):
    article, name, _ = upstream.publish_mediconfusion(hosts)[20115]
    content = hosts.files.pop(f"/pmc/{article}.1/{name}")
    with pytest.raises(MedtasksError, match=r"Image 20115 could not be .*has no.*allow_missing"):
        evaluate("mediconfusion_mc")
    found = evaluate("mediconfusion_mc", metadata={"allow_missing": True})
    assert (found["data"], found["items"]) == ("partial", 350)
    hosts.files[f"/pmc/{article}.1/{name}"] = content
    found = evaluate("mediconfusion_mc")
    assert (found["data"], found["wording"]) == ("unverified", "authors")  # the bucket has no pin


def test_an_archive_is_not_fetched_again_for_an_image_it_lacks(hosts, evaluate, cache):
    table = json.loads((SAMPLE / "asclepius" / "Asclepius_bench.json").read_bytes())
    write_jsonl(cache / "asclepius" / "Asclepius_bench.json", table)
    hosts.publish("asclepius", "release", "images.zip", zipped({"images/x.png": b"x"}))
    for _ in range(2):
        with pytest.raises(MedtasksError, match=r"images\.zip lacks "):
            evaluate("asclepius_mc")
    assert len(hosts.requests_for("images.zip")) == 1


def test_an_edit_is_used_and_an_unreadable_file_is_replaced(nrner, evaluate, cache, server, caplog):
    original = evaluate(NRNER)
    first, *others = jmedbench_rows("nrner")
    path = write_jsonl(cache / "jmedbench/nrner/test.jsonl", [first | {"text": "edited"}, *others])
    server.requests.clear()
    assert evaluate(NRNER, cache_requests=True)["data"] == "unverified"
    assert "edited" in server.requests[0].text
    assert f"{path} has changed since it was downloaded" in caplog.text

    path.write_bytes(path.read_bytes()[:-9])
    (cache / "jmedbench" / "prompts.json").write_text("{")
    assert evaluate(NRNER) == original


def test_a_file_of_an_earlier_pin_is_replaced(hosts, nrner, evaluate, cache):
    evaluate(NRNER)
    journal = cache / "jmedbench" / ".medtasks" / "receipts.jsonl"
    journal.write_text(journal.read_text().replace("@fe77", "@0000"))
    assert evaluate(NRNER, data=cache)["data"] == "unverified"
    assert evaluate(NRNER)["data"] == "official"
    assert len(hosts.requests_for("nrner/test.jsonl")) == 2


def test_without_the_wording_a_run_goes_on_and_says_so(hosts, nrner, evaluate, caplog, medtasks):
    hosts.faults["tasks/ner.py"] += [(404, {})]
    assert evaluate(NRNER)["wording"] == "medtasks"
    assert "The authors' wording could not be downloaded" in caplog.text
    assert evaluate(NRNER)["wording"] == "medtasks"  # as another rank, a moment later
    assert medtasks("data", "fetch", "jmedbench")[0] == 0
    assert evaluate(NRNER)["wording"] == "authors"


def test_without_the_data_it_stops(evaluate, cache):
    with pytest.raises(MedtasksError) as error:
        evaluate(NRNER)
    assert "HTTP 404" in str(error.value)
    assert f"put it at {cache / 'jmedbench' / 'nrner' / 'test.jsonl'}" in str(error.value)


def test_a_download_that_failed_is_no_reason_to_check_its_benchmark(evaluate, cache, medtasks):
    shutil.copytree(SAMPLE / "asclepius", cache / "asclepius")
    with pytest.raises(MedtasksError):
        evaluate(NRNER)
    assert medtasks("data", "check")[0] == 0


def test_a_named_folder_is_only_read(hosts, nrner, evaluate, tmp_path):
    with pytest.raises(MedtasksError, match=f"data fetch jmedbench --data-dir {tmp_path}/mine"):
        evaluate(NRNER, data=tmp_path / "mine")
    assert not hosts.asked
    assert not (tmp_path / "mine").exists()


@pytest.mark.parametrize("command", [["list"], ["data", "check"]])
def test_listing_and_checking_never_download(hosts, cache, medtasks, command):
    assert "missing" in medtasks(*command)[1]
    assert not hosts.asked
    assert not cache.exists()


def test_ranks_that_start_together_download_once(hosts, nrner, cache):
    rank = """
import sys
from medtasks import tasks_path
from medtasks.data.folder import DataFolder, data_root
from medtasks.data.source import Source
from medtasks.data.task_files import TaskFiles
files = TaskFiles(tasks_path() / "jmedbench", DataFolder(data_root(), "jmedbench"), downloads=True)
print("ready", flush=True)
sys.stdin.read()
path, lines = files.read(Source("nrner/test.jsonl", "", 90), lambda p: list(p.open("rb")))
files.get_wording()
print(len(lines), files.is_pinned(path))
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    ranks = [subprocess.Popen([sys.executable, "-c", rank], **pipes) for _ in range(3)]
    assert [each.stdout.readline() for each in ranks] == ["ready\n"] * 3
    for each in ranks:
        each.stdin.close()
    assert [(each.stdout.read(), each.wait()) for each in ranks] == [("90 True\n", 0)] * 3
    assert len(hosts.requests_for("nrner/test.jsonl")) == len(hosts.requests_for("/mt.py")) == 1
    written = json.loads((cache / "jmedbench" / "prompts.json").read_bytes())
    theirs = shared_json("jmedbench/prompts.json")
    assert written["ner"]["entity_type_en"] == theirs["ner"]["entity_type_en"]


@pytest.mark.parametrize(
    ("name", "task", "emptied", "flaw"),
    [
        ("crade", "crade_gen", {"question": "", "metadata": {"context": None}}, "no context and"),
        ("ejmmt", "ejmmt_en_ja", {"japanese": ""}, "has no target"),
        ("ejmmt", "ejmmt_ja_en", {"japanese": None}, "has no source_text"),
        ("jcsts", "jcsts_gen", {"premise": " "}, "has no premise"),
        ("nrner", "nrner", {"text": ""}, "has no text"),
    ],
)
def test_a_repeated_id_or_an_empty_text_is_scored_and_told_of(
    hosts, cache, server, caplog, name, task, emptied, flaw
):
    row, *_ = read_jsonl(SAMPLE / "jmedbench" / name / "test.jsonl")
    rows = [row | {"sample_id": id_} for id_ in ("7", "7", "7#2", "7")]
    rows[2] |= emptied
    train = [*read_jsonl(SAMPLE / "jmedbench" / name / "train.jsonl"), rows[2]]
    for split, content in (("test", rows), ("train", train)):
        hosts.publish(
            "jmedbench", "data", f"{name}/{split}.jsonl", "\n".join(map(json.dumps, content))
        )
    data_set, task = task.removesuffix("_gen"), f"jmedbench_{task}"
    results = run(task, data=None, num_fewshot=1, **server.chat())
    assert [each["doc"]["id"] for each in results["samples"][task]] == ["7", "7#3", "7#2", "7#4"]
    assert "item 7#3: repeats the sample_id 7" in caplog.text
    assert "train.jsonl, data row" in caplog.text
    hooks = import_from(tasks_path() / "jmedbench", "hooks").hooks_for(data_set, "standard")
    assert flaw in hooks.flaw(results["samples"][task][2]["doc"])
