"""Input that is too large is refused, and any text stays text."""

import json
import os
import struct
import subprocess
import sys
import unicodedata
import zipfile
import zlib
from itertools import groupby

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medtasks.base.unicode import nfkc
from medtasks.data.folder import DataFolder
from medtasks.data.images import ImageIndex
from medtasks.data.tables import read_table
from medtasks.errors import BadDataError
from tests.support.harness import run
from tests.support.hosts import picture
from tests.support.shared import read_jsonl, write_jsonl

UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
from pathlib import Path
from medtasks.data.images import ImageFile
from medtasks.data.tables import read_table
from medtasks.errors import BadDataError
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        ImageFile.inspect("x", path) if path.suffix == ".png" else read_table(path, ["id"])
    except BadDataError as error:
        print(str(error).removeprefix(sys.argv[1] + "/"))
"""


def png_claiming(width, height):
    data = picture(0, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def sparse(path, size):
    path.touch()
    os.truncate(path, size)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_each_limit_holds_under_two_gib_of_memory(tmp_path):
    for suffix in ("csv", "json", "jsonl", "parquet", "png", "xlsx"):
        sparse(tmp_path / f"large.{suffix}", 2**30 + 1)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w") as book:
        book.writestr("xl/sharedStrings.xml", "x")
        book.filelist[0].file_size = 2**30 + 1
    repeated = pyarrow.DictionaryArray.from_arrays([0] * 1025, ["x" * 2**20])
    listed = pyarrow.ListArray.from_arrays([0, 1025], repeated)
    for name, column in (("packed", repeated), ("packed_list", listed)):
        table = pyarrow.table({"id": column})
        pyarrow.parquet.write_table(table, tmp_path / f"{name}.parquet", store_schema=False)
    (tmp_path / "pixels_at_the_limit.png").write_bytes(png_claiming(10_000, 10_000))
    (tmp_path / "pixels.png").write_bytes(png_claiming(10_001, 10_000))
    (tmp_path / "pixels_far_past.png").write_bytes(png_claiming(10**6, 10**6))
    (tmp_path / "deep.json").write_text("[" * 10**6)

    command = [sys.executable, "-W", "error", "-c", UNDER_A_CAP, str(tmp_path)]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}  # each thread reserves address space
    lines = subprocess.check_output(command, text=True, env=environment).splitlines()
    assert [line.partition(", the limit")[0].partition(", which")[0] for line in lines] == [
        "deep.json, from line 1: the JSON is nested more than 64 deep",
        "large.csv: is more than 1 GiB",
        "large.json: is more than 1 GiB",
        "large.jsonl: is more than 1 GiB",
        "large.parquet: is more than 1 GiB",
        "large.png: is more than 0.5 GiB",
        "large.xlsx: is more than 1 GiB",
        "packed.parquet: unpacks to more than 1 GiB",
        "packed.xlsx: unpacks to more than 1 GiB",
        "packed_list.parquet: unpacks to more than 1 GiB",
        "pixels.png: is more than 100 megapixels",
        "pixels_far_past.png: is more than 100 megapixels",
    ]


def test_json_may_be_64_deep_and_no_deeper(tmp_path):
    def depth(levels):
        inner = "[" * (levels - 1) + "]" * (levels - 1)
        (tmp_path / "a.jsonl").write_text(f'{{"id": "{"[" * 99}", "x": {inner}}}')
        return read_table(tmp_path / "a.jsonl", ["id"])

    assert len(depth(64)) == 1
    with pytest.raises(BadDataError, match="nested more than 64 deep"):
        depth(65)


def test_no_image_id_leads_outside_its_folder(tmp_path):
    (tmp_path / "b" / "images").mkdir(parents=True)
    (tmp_path / "outside.png").write_bytes(picture(0, "PNG"))
    index = ImageIndex(DataFolder(tmp_path, "b"))
    for image in ("../outside", "../../outside.png", str(tmp_path / "outside.png")):
        assert image not in index


TRICKY = "{{ 7*7 }} {% raw %} {0} {} {question} {text} <image> %s \\1 $LETTER"


def test_template_syntax_in_a_question_reaches_an_api_as_text(server, data):
    for benchmark, name in (("asclepius", "Asclepius_bench"), ("mediconfusion", "dataset")):
        path = data / benchmark / f"{name}.json"
        rows = json.loads(path.read_bytes())
        for row in rows.values() if isinstance(rows, dict) else rows:
            row["question"] = f"{TRICKY} {row['question']}"
        path.write_text(json.dumps(rows))
    for name, field in (("nrner", "text"), ("crade", "question")):
        path = data / "jmedbench" / name / "test.jsonl"
        write_jsonl(path, [row | {field: TRICKY} for row in read_jsonl(path)])

    tasks = "asclepius_mc,mediconfusion_mc,jmedbench_nrner,jmedbench_crade_gen_instructed"
    run(tasks, data=data, limit=2, **server.chat())
    assert [request.text.count(TRICKY) for request in server.requests] == [1] * 8
    assert sorted(len(request.images) for request in server.requests) == [0] * 4 + [1] * 4


@given(st.text("aｶﾞ\u0301\u0316①ﬁ─ 각\u1100\u1161", max_size=60))
def test_ordinary_text_is_normalised_as_python_does(text):
    assert nfkc(text) == unicodedata.normalize("NFKC", text)


def test_no_long_run_of_marks_is_left_for_pythons_quadratic_sort():
    text = nfkc("a" + "\u0301\u0316\uff9e" * 1000)
    runs = groupby(text, key=lambda letter: bool(unicodedata.combining(letter)))
    assert max(len(list(run)) for are_marks, run in runs if are_marks) == 64
    assert nfkc("─" * 200) == "─" * 200
