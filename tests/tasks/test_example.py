"""examples/vqa_rad, on a file in the Hub's layout, and the mistakes that its author might make."""

import csv
import hashlib
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.shared import REPOSITORY, asclepius_rows, shared

EXAMPLE = REPOSITORY / "examples" / "vqa_rad"
ITEMS = 48


@pytest.fixture
def rows(tmp_path, monkeypatch):
    """VQA-RAD's own images and questions, which Asclepius took over."""
    images = shared("../real/asclepius/images")
    own = [r for r in asclepius_rows() if (images / f"{r['image_id']}.jpg").is_file()]
    distinct = {r["question"]: r for r in own if r["question_type"] != "multiple-choice"}
    rows = [
        {
            "image": {"bytes": (images / f"{row['image_id']}.jpg").read_bytes(), "path": None},
            "question": row["question"],
            "answer": str(row["answer"]).strip().lower(),
        }
        for row in list(distinct.values())[:ITEMS]
    ]
    (tmp_path / "data" / "vqa_rad").mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "data" / "vqa_rad" / "test.parquet")
    shutil.copytree(EXAMPLE, tmp_path / "own" / "vqa_rad")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("MEDTASKS_DATA", str(tmp_path / "data"))
    return rows


@pytest.fixture
def run(medtasks, server, rows):
    """The model knows every answer, but only with the image."""
    answers = {row["question"]: row["answer"] for row in rows}

    def answer(request):
        asked = max((question for question in answers if question in request.text), key=len)
        has_image = "image_url" in json.dumps(request.body)
        return f"Answer: {answers[asked]}" if has_image else "I'm sorry, I cannot see any image."

    server.answer = answer
    given = ",".join(f"{key}={value}" for key, value in server.chat()["model_args"].items())
    model = f"--model local-chat-completions --model_args {given} --apply_chat_template".split()
    return lambda tasks, *flags: medtasks(
        "run", "--include_path", "own", "--tasks", tasks, *model, *flags
    )


def edit(tmp_path, name, old, new):
    path = tmp_path / "own" / "vqa_rad" / name
    text = path.read_text() if path.exists() else ""
    assert old in text
    path.write_text(text.replace(old, new))


def test_it_is_short():
    assert sum(len(path.read_text().splitlines()) for path in EXAMPLE.glob("*.py")) <= 80


def test_it_goes_through_every_command(run, medtasks, rows, tmp_path, monkeypatch):
    status, output, _ = run("vqa_rad,vqa_rad_blind", "--output_path", "out", "--json")
    printed = json.loads(output)
    card = {row["task"]: row for row in printed["scorecard"]}
    closed = sum(row["answer"] in ("yes", "no") for row in rows)
    assert (status, card["vqa_rad"]["value"], card["vqa_rad_blind"]["value"]) == (0, 1, 0)
    assert card["vqa_rad"]["chance"] == pytest.approx(closed / 2 / ITEMS)
    (blind,) = [each for each in printed["tables"] if each["title"].startswith("vqa_rad_blind by")]
    assert [(row["answer type"], row["items"], row["refusal_rate"]) for row in blind["rows"]] == [
        ("open", ITEMS - closed, 1),
        ("yes/no", closed, 1),
        ("all items", ITEMS, 1),
    ]

    monkeypatch.setenv("MEDTASKS_INCLUDE_PATH", "own")
    compared = json.loads(medtasks("compare", "out", "out", "--json")[1])["comparisons"][0]
    images = {hashlib.sha256(row["image"]["bytes"]).digest() for row in rows}
    assert (compared["unit"], compared["units"]) == ("image", len(images))
    assert medtasks("report", "out", "-o", "page.html")[0] == 0
    assert "data:image/" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert medtasks("card", "out", "--readme", "README.md")[0] == 0
    assert "type: flaviagiammarino/vqa-rad" in (tmp_path / "README.md").read_text()
    assert medtasks("export", "out", "-o", "files")[0] == 0
    with (tmp_path / "files" / "items" / "vqa_rad.csv").open(encoding="utf-8-sig") as file:
        assert all(row["reading"] == row["key"].strip(".") for row in csv.DictReader(file))


@pytest.mark.parametrize(
    ("name", "old", "new", "remedy"),
    [
        ("vqa_rad.yaml", "doc_to_image: images", "", "Add `doc_to_image: images`"),
        ("vqa_rad_blind.yaml", "metric: acc,", "metric: ac,", "lists the metric 'ac'"),
        ("vqa_rad_blind.yaml", "aggregation: mean", "aggregation: avg", "name one of mean"),
        ("hooks.py", "str(n)", "str(n // 2)", "share the id"),
        ("hooks.py", "def grade(", "def grades(", "a `grade` or a `score`"),
        ("review.py", "", "", "`plots` in summary.py"),
        ("choices.py", "", "", "`options`, `key`"),
    ],
)
def test_a_mistake_is_found_before_any_request(run, server, tmp_path, name, old, new, remedy):
    edit(tmp_path, name, old, new)
    status, _, errors = run("vqa_rad")
    assert (status, server.requests) == (2, [])
    assert remedy in errors


def test_a_field_that_the_first_item_lacks_stays(run, tmp_path):
    edit(
        tmp_path,
        "hooks.py",
        '"target": row.answer}',
        '"target": row.answer} | ({"late": 1} if n > 1 else {})',
    )
    edit(
        tmp_path,
        "hooks.py",
        "if self.words(item):",
        'if item["id"] != "1" and not item["late"] or self.words(item):',
    )
    status, output, _ = run("vqa_rad", "--limit", "3", "--json")
    assert (status, json.loads(output)["scorecard"][0]["value"]) == (0, 1)


def test_tasks_that_split_a_file_are_counted_once(medtasks, rows, tmp_path, monkeypatch):
    rule = "bool(self.words(item)) == (self.dataset_name == 'test')"
    edit(tmp_path, "hooks.py", "def ties", f"def includes(self, item): return {rule}\n    def ties")
    edit(tmp_path, "manifest.json", "451", str(ITEMS))
    edit(
        tmp_path,
        "vqa_rad_open.yaml",
        "",
        "include: vqa_rad.yaml\ntask: vqa_rad_open\ndataset_name: open",
    )
    edit(tmp_path, "vqa_rad_all.yaml", "", "group: vqa_rad_all\ntask: [vqa_rad, vqa_rad_open]")
    monkeypatch.setenv("MEDTASKS_INCLUDE_PATH", "own")
    sizes = {e["name"]: e["items"] for e in json.loads(medtasks("list", "vqa", "--json")[1])}
    closed = sum(row["answer"] in ("yes", "no") for row in rows)
    assert (sizes["vqa_rad"], sizes["vqa_rad_all"]) == (closed, ITEMS)
