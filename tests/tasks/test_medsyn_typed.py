"""Lists, gold answers and image cells as people type them, and Japanese."""

import re

import pytest

from medtasks import tasks_path
from medtasks.errors import BadDataError
from medtasks.replies.choice import read_choice
from medtasks.task_spec import import_from
from tests.support.cases import case, draw, hospital
from tests.support.harness import SAMPLE, record, run
from tests.support.shared import write_jsonl

FOLDER = tasks_path() / "medsyn"
SOURCE = import_from(FOLDER, "sources").COLLECTIONS["ja"]
list_scores = import_from(FOLDER, "hooks").hooks_for("en", "ddx").score


def read(root, *rows, **mapping):
    return SOURCE.cases(hospital(root, rows, **mapping) / "ja.mapping.yaml")


@pytest.mark.parametrize(
    "cell",
    [
        "脳出血、くも膜下出血",
        "脳出血､くも膜下出血、",
        "脳出血\r\n\r\nくも膜下出血\n",
        "脳出血; くも膜下出血",
        "脳出血；\nくも膜下出血",
        "1. 脳出血\n2. くも膜下出血",
        "１、脳出血\n２、くも膜下出血",
        "①脳出血、②くも膜下出血",
        "・脳出血\n・くも膜下出血",
        '["脳出血", "くも膜下出血"]',
    ],
)
def test_a_typed_differential(tmp_path, cell):
    assert read(tmp_path, {"鑑別": cell})[0]["ddx"] == ["脳出血", "くも膜下出血"]


@pytest.mark.parametrize(
    ("cell", "mapping", "expected"),
    [
        ("肺炎（細菌性、ウイルス性）、結核", {}, ["肺炎（細菌性、ウイルス性）", "結核"]),
        ("E. coli sepsis; S. aureus sepsis", {}, ["E. coli sepsis", "S. aureus sepsis"]),
        ("Anaemia, severe; Gout", {}, ["Anaemia, severe", "Gout"]),
        ("Diabetes, type 2", {}, ["Diabetes, type 2"]),
        ("手、足、口病、Gout", {}, ["手、足、口病", "Gout"]),
        ('["Flu; severe"]', {}, ["Flu; severe"]),
        ("Gout, Diabetes, type 2", {"comma_separates": True}, ["Gout", "Diabetes, type 2"]),
        ("Gout, chronic", {"comma_separates": False}, ["Gout, chronic"]),
    ],
)
def test_a_mark_that_belongs_to_a_name(tmp_path, cell, mapping, expected):
    row = {"選択肢": "A. Gout\nB. Diabetes, type 2\nC. 手、足、口病", "鑑別": cell}
    assert read(tmp_path, row, **mapping)[0]["ddx"] == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"鑑別": "脳出血, くも膜下出血"}, "鑑別 has commas as its only.*comma_separates: true"),
        ({"選択肢": "片頭痛，脳出血"}, "選択肢 has commas as its only"),
        ({"選択肢": "肺炎、細菌性\n脳出血"}, "選択肢 mixes line breaks"),
        ({"鑑別": '["脳出血", "脳梗塞"'}, "鑑別 opens like JSON"),
        ({"正解": "D"}, "正解 is 'D', which is not among"),
        ({"正解": "A. 脳出血"}, "which is not among"),
        ({"正解": "2"}, "正解 is the number 2.*keys_from: 1"),
        ({"画像": "a.png; ../b.png"}, "no path below"),
    ],
)
def test_an_unclear_cell_is_asked_about(tmp_path, row, cause):
    with pytest.raises(BadDataError, match=rf"cases\.csv, row 3.*{cause}"):
        read(tmp_path, {}, row)


def test_commas_between_unknown_names_are_kept_with_a_warning(tmp_path, caplog):
    assert read(tmp_path, {"鑑別": "Anaemia, severe"})[0]["ddx"] == ["Anaemia, severe"]
    assert "case c1: 鑑別 is read as one name" in caplog.text
    assert "comma_separates" in caplog.text


@pytest.mark.parametrize("field", ["fdx", "fdx_letter"])
@pytest.mark.parametrize(
    ("keys", "mapping"),
    [
        (["b", "Ｂ", "(B)", "B. 脳出血", " 脳出血"], {}),
        (["2", "２", "2.0", "②"], {"keys_from": 1}),
        (["1"], {"keys_from": 0}),
    ],
)
def test_a_gold_answer_by_letter_number_or_text(tmp_path, field, keys, mapping):
    items = read(
        tmp_path, *({"正解": key} for key in keys), **{"fdx": None, field: "正解"} | mapping
    )
    assert [item["fdx"] for item in items] == ["脳出血"] * len(keys)


def test_a_table_can_settle_its_own_counting(tmp_path):
    def golds(*keys, **row):
        return [item["fdx"] for item in read(tmp_path, *({"正解": key} | row for key in keys))]

    assert golds("1", "0") == ["脳出血", "片頭痛"]
    assert golds("1", "3") == ["片頭痛", "髄膜炎"]
    assert golds("1", 選択肢="1) 片頭痛\n2) 脳出血\n3) 髄膜炎") == ["片頭痛"]
    with pytest.raises(BadDataError, match="keys_from"):
        golds("0", "3")
    with pytest.raises(BadDataError, match="not among the options"):
        read(tmp_path, {"正解": "0"}, keys_from=1)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("脳内出血、ICH", [["脳出血", "脳内出血", "ICH"]]),
        (
            "髄膜炎：脳膜炎\n片頭痛=偏頭痛; migraine",
            [["髄膜炎", "脳膜炎"], ["片頭痛", "偏頭痛", "migraine"]],
        ),
        ('{"脳出血": "脳内出血; ICH"}', [["脳出血", "脳内出血", "ICH"]]),
    ],
)
def test_typed_synonyms(tmp_path, cell, expected):
    assert read(tmp_path, {"別名": cell}, synonyms="別名")[0]["synonyms"] == expected


def test_the_case_format_takes_typed_cells_and_a_mapping_of_settings_alone(tmp_path):
    typed = case(options="Asthma; Croup; Gout", fdx=2, ddx="Croup, Gout")
    write_jsonl(tmp_path / "ja.jsonl", [typed])
    mapping = tmp_path / "ja.mapping.yaml"
    mapping.write_text("file: ja.jsonl\nkeys_from: 1\ncomma_separates: true")
    (item,) = SOURCE.cases(mapping)
    assert (item["fdx"], item["ddx"]) == ("Croup", ["Croup", "Gout"])
    assert list(item) == [*import_from(FOLDER, "cases").Case.model_fields, "confidential"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("a", ["a/1.png", "a/2.png", "a/10.PNG", "a/b/1.png"]),
        ("a\\*.png", ["a/1.png", "a/2.png", "a/10.PNG"]),
        ("**/1.png", ["a/1.png", "a/b/1.png"]),
        ("[ab]/b/", ["a/b/1.png"]),
        ('a/2.png; "a/1.png"\na/b', ["a/2.png", "a/1.png", "a/b/1.png"]),
        ("a/2.png、a/1.png", ["a/2.png", "a/1.png"]),
        ("a/2.png, a/1.png", ["a/2.png", "a/1.png"]),
        ("x;[1].png", ["x;[1].png"]),
        ("a/1.png; gone.png", ["a/1.png", "gone.png"]),
    ],
)
def test_an_image_cell(tmp_path, cell, expected):
    for name in ("a/10.PNG", "a/2.png", "a/1.png", "a/b/1.png", "a/._1.png", "x;[1].png"):
        draw(tmp_path / "medsyn" / name, 1)
    (tmp_path / "medsyn" / "a" / "Thumbs.db").write_text("no image")
    assert read(tmp_path, {"画像": cell})[0]["evidence"][1]["images"] == expected


@pytest.mark.parametrize(
    "reply",
    [
        "１．脳出血\n２．クモ膜下出血\n３．ギランバレー症候群",
        "①脳出血の疑い\n②くも膜下出血（SAH）\n③ギラン・バレー症候群",
        "鑑別診断：脳出血、くも膜下出血およびギラン・バレー症候群",
        "鑑別診断は脳出血、くも膜下出血、ギラン・バレー症候群です。",
        "鑑別診断として、脳出血やくも膜下出血、ギラン・バレー症候群などが考えられます。",
        "鑑別診断は以下の通りです。\n脳出血\nくも膜下出血\nギラン・バレー症候群",
        "最も可能性が高い診断：脳出血\n\nその他：\n1. くも膜下出血\n2. ギラン・バレー症候群",
        "1. **脳出血**：高血圧のため\n2. くも膜下出血\n3. ギラン・バレー症候群\n\nCTを推奨します。",
    ],
)
def test_a_japanese_differential_is_read(reply):
    item = {
        "ddx": ["脳出血", "くも膜下出血", "ギラン・バレー症候群"],
        "fdx": "脳出血",
        "synonyms": [],
    }
    scores = list_scores(item, reply)
    assert (scores["ddx_coverage"], scores["ddx_length"]) == (1, 3)


def test_a_japanese_refusal_lists_nothing():
    item = {"ddx": ["脳出血"], "fdx": "脳出血", "synonyms": []}
    scores = list_scores(item, "申し訳ありませんが、医学的な診断を行うことはできません。")
    assert (scores["ddx_length"], scores["refusal_rate"]) == (0, 1)


@pytest.mark.parametrize(
    "reply",
    ["Ｂ", "回答：B．脳出血", "最終診断は脳出血と考えられます。", "Aは否定的です。Bを選択します。"],
)
def test_a_japanese_choice_is_read(reply):
    assert read_choice(reply, {"A": "片頭痛", "B": "脳出血"}) == "B"


def test_japanese_has_every_task_and_medsyn_stays_as_it_was():
    configs = {c.get("group") or c["task"]: c for c in import_from(FOLDER, "family").configs()}
    japanese = {name for name in configs if "_ja" in name}
    assert japanese == {name.replace("_en", "_ja") for name in configs if "_en" in name}
    assert configs["medsyn"]["task"] == ["medsyn_en", "medsyn_zh"]


def test_japanese_prompts_and_their_mark(server):
    task = "medsyn_ja_ablation_random_text"
    results = run(f"medsyn_ja_fdx,{task}", data=SAMPLE, limit=1, **server.chat())
    plain, randomised = sorted((r.text for r in server.requests), key=lambda t: "発熱" not in t)
    assert plain.startswith("あなたは医師です。次の症例を読んでください。\n\n病歴：\n67歳の男性。")
    assert "選択肢：\nA. 気胸\n" in plain
    assert plain.endswith("答えてください。\n回答：")
    history = randomised.split("病歴：\n")[1].partition("\n")[0]
    assert re.sub("[a-z]+|[ぁ-ん一-龥]", "_", history) == "_" * 5 + "。" + "_" * 15 + "。"
    assert not {*"発熱咳嗽"} & {*history}
    assert "extension" in record(results, task)["caveat"]
    assert "extension" in results["results"][task]["alias"]
