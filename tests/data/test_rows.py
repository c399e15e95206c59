import datetime
import json
import re

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medtasks.data.fields import TextList
from medtasks.data.rows import Row, read_rows
from medtasks.errors import BadDataError
from medtasks.runs.predictions import Prediction

CLEAN = [("1", "None"), ("12", "はい, そうです"), ("13", "a\nb"), ("14", "")]
OBJECTS = [{"id": id_, "reply": reply} for id_, reply in CLEAN]
CSV = 'id,reply\n1,None\n12,"はい, そうです"\n13,"a\nb"\n14,\n'
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)


def read(path, content=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(row.id, row.reply) for row in read_rows(path, Prediction)]


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CSV),
        ("bom.CSV", CSV.encode("utf-8-sig")),
        ("utf16.csv", CSV.encode("utf-16")),
        ("unmarked.csv", CSV.encode("utf-16-le")),
        ("marked_gb.csv", f"\ufeff{CSV}".encode("gb18030")),
        ("cr.csv", CSV.replace("\n", "\r")),
        ("shift_jis.csv", CSV.encode("cp932")),
        ("crlf.csv", CSV.replace("\n", "\r\n")),
        ("semicolons.csv", 'sep=;\nid;reply\n1;None\n12;はい, そうです\n13;"a\nb"\n14;\n'),
        ("tabs.tsv", 'id\treply\n1\tNone\n12\tはい, そうです\n13\t"a\nb"\n14\t\n'),
        ("title.csv", "My replies, final\n\n" + CSV + "\n,\n"),
        ("header.csv", CSV.replace("id,reply", " ID , Reply ")),
        ("spaced.csv", 'id, reply\n1, None\n12, "はい, そうです"\n13, "a\nb"\n14, \n'),
        ("unnamed.csv", 'id,reply,\n1,None,x\n12,"はい, そうです",\n13,"a\nb"\n14,,y\n'),
        ("floats.csv", CSV.replace("12,", "12.0,")),
        ("clean.jsonl", JSONL),
        ("blank_lines.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n\r\n")),
        ("lines.json", JSONL),
        ("clean.json", json.dumps(OBJECTS, indent=1)),
        ("list.jsonl", json.dumps(OBJECTS)),
        ("wrapped.json", json.dumps({"rows": OBJECTS}, indent=1)),
        ("numbers.jsonl", JSONL.replace('"12"', "12.0").replace('""', "null")),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert read(tmp_path / name, content) == CLEAN


def test_workbooks_and_parquet(tmp_path):
    rows = [["Title"], [], ["id", "reply"], [1, "None"], [12.0, CLEAN[1][1]], [], *CLEAN[2:]]
    assert read(workbook(tmp_path / "a.xlsx", [["notes"]], rows)) == CLEAN
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(OBJECTS), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == CLEAN


def test_ids_that_a_spreadsheet_formatted(tmp_path):
    content = 'id,reply\n"1,234",\n"2,345.00",\n3\xa0456,\n007,\n1.5,\n"1,2",\n'
    ids = [id_ for id_, _ in read(tmp_path / "a.csv", content)]
    assert ids == ["1234", "2345", "3456", "007", "1.5", "1,2"]


def test_parquet_with_nested_and_empty_columns(tmp_path):
    row = {"id": "1", "reply": "x", "a": [{"n": 1, "b": ["t"]}], "c": {"bytes": b"x"}, "d": []}
    table = pyarrow.Table.from_pylist([row, {"id": "2", "reply": "y"}])
    pairs = pyarrow.array([[("k", "v")], None], pyarrow.map_(pyarrow.string(), pyarrow.string()))
    table = table.append_column("m", pairs).append_column("e.f", pyarrow.nulls(2, "string"))
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet", row_group_size=1)
    assert read(tmp_path / "a.parquet") == [("1", "x"), ("2", "y")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,answer\n1,x\n", "the column 'reply' is missing; row 2 has id, answer. Add"),
        ("a.csv", "id,reply\n1,x,y\n", "row 2: has 3 cells for 2 columns"),
        ("a.csv", "id,reply,\n1,x,y,z\n", "row 2: has 4 cells"),
        ("a.csv", "id,reply\n1,x\n2\n", "row 3: has 1 cells"),
        ("a.csv", 'id,reply\n1,"x\n2,y\n', "row 2: broken quoting"),
        ("a.csv", "id,reply,reply\n1,x,y\n", "the column 'reply' stands twice"),
        ("a.csv", "id,reply\n1,x\n1.0,y\n", "row 3: repeats the id 1 of row 2"),
        ("a.csv", "id,reply\n,x\n", "row 2, field 'id': is empty"),
        ("a.csv", CSV.encode("utf-16")[:-1], "is damaged, or in an unknown encoding"),
        ("a.csv", "id,reply\n", "has no rows"),
        ("a.jsonl", "", "has no rows"),
        ("a.jsonl", JSONL[:-5], "line 4: not valid JSON"),
        ("a.jsonl", JSONL + '{"id": 20}', "line 5, field 'reply': is missing"),
        ("a.jsonl", '{"id": 1, "reply": ["x"]}', "line 1, field 'reply': must be text"),
        ("a.jsonl", '{"id": 1, "reply": "x", "reply": "y"}', "the key 'reply' stands twice"),
        ("a.json", "[1]", "row 1: is not an object"),
        ("a.json", "[" * 100_000, "nested more than 64 deep"),
        ("a.xlsx", "<html>", "not a workbook"),
        ("a.parquet", "PAR1", "not a whole Parquet file"),
        ("a.pdf", "x", "unknown format"),
        ("absent.csv", None, "cannot be read"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_files_name_the_place_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(BadDataError) as error:
        read(tmp_path / name, content)
    assert str(error.value).startswith(str(tmp_path / name))
    assert message in str(error.value)


def test_what_a_spreadsheet_made_ambiguous_is_refused(tmp_path):
    dated = [["id", "reply"], [1, datetime.date(2026, 1, 2)]]  # typed as "1-2"
    with pytest.raises(BadDataError, match="row 2, field 'reply': holds the date"):
        read(workbook(tmp_path / "a.xlsx", dated))
    with pytest.raises(BadDataError, match="have the same columns"):
        read(workbook(tmp_path / "b.xlsx", dated, dated))


@pytest.mark.parametrize(
    ("typed", "number_format", "message"),
    [
        ("=> pneumonia", "General", "a formula with no saved result"),
        ("#NAME?", "General", "the spreadsheet error #NAME?"),
        (0.5, "0%", "the number 0.5, shown as a percentage"),
    ],
)
def test_a_cell_that_lost_its_text_is_refused(tmp_path, typed, number_format, message):
    book = openpyxl.Workbook()
    for row in (["id", "reply", "note"], [1, "x", typed], [2, typed]):
        book.active.append(row)
    book.active["B3"].number_format = number_format
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(BadDataError) as error:
        read(tmp_path / "a.xlsx")
    (problem,) = error.value.problems
    assert f"row 3, field 'reply': holds {message}" in problem


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_answers_that_look_like_something_else_stay_text(tmp_path, suffix):
    rows = list(zip("123456", ["None", "NA", "1-2", "#N/A", "nan", "007"], strict=True))
    path = tmp_path / f"a.{suffix}"
    if suffix == "csv":
        path.write_text("id,reply\n" + "\n".join(map(",".join, rows)))
    elif suffix == "xlsx":
        workbook(path, [["id", "reply"], *rows])
    else:
        pyarrow.parquet.write_table(
            pyarrow.table(list(zip(*rows, strict=True)), names=["id", "reply"]), path
        )
    assert read(path) == rows


def test_a_value_in_an_unnamed_column_is_told_of_unless_every_row_has_one(tmp_path, caplog):
    read(tmp_path / "a.csv", "id,reply,\n1,x,a\n2,y,b\n")
    assert not caplog.text
    read(tmp_path / "a.csv", "id,reply,\n1,x,\n2,fever, cough\n")
    assert "row 3: a value after the last named column is ignored" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "places"),
    [
        ("a.csv", 'id,reply\n1,x,y\n2,"x"y\n,z\n4,x\n4,y\n', [2, 3, 4, 6]),
        ("a.jsonl", '{"id": 1,\n{"id": 2, "reply": ""}\n[]\n{"id": 4}\n{\n', [1, 3, 4, 5]),
    ],
)
def test_faults_of_every_kind_come_in_one_go(tmp_path, name, content, places):
    with pytest.raises(BadDataError) as error:
        read(tmp_path / name, content)
    assert sorted(int(re.search(r", \w+ (\d+)", p)[1]) for p in error.value.problems) == places


CHINESE = "患者男性，右肺上叶见结节影，诊断为肺腺癌。"
JAPANESE = "右肺上葉に結節影を認め、肺腺癌と診断した。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CHINESE, "gb18030"),
        (CHINESE + "µ𠮷", "gb18030"),
        (JAPANESE, "gb18030"),
        (JAPANESE, "cp932"),
        ("the patient’s β-blocker ≥ 5 mg", "gb18030"),
        ("the patient’s β-blocker", "cp932"),
        ("Ménière’s disease at 38°C", "cp1252"),
        ("the patient’s", "cp1252"),
        ("50 µg", "cp1252"),
        ("“yes”", "cp1252"),
    ],
)
def test_a_legacy_encoding_is_read_with_a_warning(tmp_path, caplog, text, encoding):
    assert read(tmp_path / "a.csv", f"id,reply\n1,{text}\n".encode(encoding)) == [("1", text)]
    assert "is not UTF-8" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "text", ["é", "Ã©â€™", "ｱ漢한я😀", "\x1b$B é \x1b(B red text", "~{<:Ky~}", "# coding: gbk é"]
)
def test_unicode_is_never_taken_for_anything_else(tmp_path, caplog, text, encoding):
    content = f"id,reply\n1,{text}\n2,no acute disease\n".encode(encoding)
    assert read(tmp_path / "a.csv", content)[0] == ("1", text)
    assert not caplog.text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (JAPANESE, "euc_jp"),
        ("肺腺癌、糖尿病、高血圧", "euc_jp"),
        ("患者男性，右肺上葉見結節影，診斷為肺腺癌。", "big5"),
        ("환자는 우측 폐 상엽에 결절이 있어 폐암으로 진단되었다.", "euc_kr"),
        ("Пневмония", "cp1251"),
        ("肺炎", "gbk"),  # too little to tell it from Windows-1252
    ],
)
def test_any_other_is_refused_or_shown_as_it_was_read(tmp_path, caplog, text, encoding):
    try:
        ((_, guess),) = read(tmp_path / "a.csv", f"id,reply\n1,{text}\n".encode(encoding))
    except BadDataError as error:
        assert "Save the file as UTF-8" in f"{error}{caplog.text}"
    else:
        assert next(letter for letter in guess if not letter.isascii()) in caplog.text
        assert "a guess by which line 2 holds" in caplog.text


@given(st.sampled_from([b"", b"id,reply\n1,", CSV.encode("utf-16")]), st.binary(max_size=40))
def test_any_bytes_are_read_or_refused_in_our_words(tmp_path_factory, start, rest):
    try:
        assert read(tmp_path_factory.getbasetemp() / "any.csv", start + rest)
    except BadDataError as error:
        assert "any.csv" in str(error)


@pytest.mark.parametrize("padding", ["", " "])  # of an even length, it would pass for UTF-16
def test_utf_8_that_has_lost_a_byte_is_refused(tmp_path, padding):
    content = f"id,reply\n1,{JAPANESE}{padding}\n".encode().replace("肺".encode(), b"\xe8\x82", 1)
    with pytest.raises(BadDataError, match="is damaged"):
        read(tmp_path / "a.csv", content)


class Labelled(Row):
    labels: TextList


@pytest.mark.parametrize("cell", ['["a, b", "c"]', "['a, b', 'c']"])
def test_a_list_in_a_cell(cell):
    assert Labelled(labels=cell).labels == ["a, b", "c"]


@pytest.mark.parametrize("cell", ["a, b", "", None, "['a' 'b']", "[None]"])
def test_what_is_no_list_is_never_guessed_at(cell):
    with pytest.raises(ValueError, match="labels"):
        Labelled(labels=cell)


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_reply_survives_json_lines(tmp_path_factory, replies):
    rows = [{"id": number, "reply": reply} for number, reply in enumerate(replies)]
    content = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    assert [reply for _, reply in read(path, content)] == replies
