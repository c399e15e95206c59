import pytest
from hypothesis import given
from hypothesis import strategies as st

from medtasks.replies.entities import read_entities
from medtasks.replies.entity_names import gold_entities
from tests.support.shared import NER_SETS, jmedbench_rows


def counts(reply, labels, kind="疾患"):
    """Hits, predicted and gold."""
    gold = gold_entities(labels)
    predicted = read_entities(reply, gold, kind)
    return len(predicted & gold), len(predicted), len(gold)


@pytest.mark.parametrize(
    "reply",
    [
        "糖尿病, 高血圧",
        "糖尿病,高血圧",
        "糖尿病、高血圧。",
        "糖尿病，高血圧，",
        "糖尿病､高血圧",
        "糖尿病；高血圧",
        "\n\n糖尿病\n高血圧",
        "・糖尿病\n・高血圧",
        "・糖尿病　・高血圧",
        "- 糖尿病\r\n- 高血圧",
        "-糖尿病\n-高血圧",
        "* **糖尿病**\n* **高血圧**",
        "1. 糖尿病\n2. 高血圧",
        "１．糖尿病\n２）高血圧",
        "①糖尿病 ②高血圧",
        "- 糖尿病: 既往歴にある\n- 高血圧：内服中、安定",
        "「糖尿病」、「高血圧」",
        '["糖尿病", "高血圧"]',
        '```json\n[\n  "糖尿病",\n  "高血圧"\n]\n```',
        '{"疾患": ["糖尿病", "高血圧"]}',
        "はい、わかりました。\n### 疾患\n糖尿病、高血圧\n\nこれらは既往歴、現病歴にあります。",
        "疾患: 糖尿病, 高血圧",
        "答え：糖尿病、高血圧",
        "段落: 糖尿病と高血圧がある。 => 疾患: 糖尿病, 高血圧",
        "疾患は糖尿病、高血圧です。",
        "この段落において、疾患は、糖尿病、高血圧です。",
        "段落に含まれる疾患は以下の通りです。\n\n- 糖尿病\n- 高血圧\n\n※重複は除きました。",
        "Here are the diseases:\n糖尿病, and 高血圧.",
        "糖尿病、高血圧、糖尿病、なし",
        "<think>肺炎、喘息</think>糖尿病、高血圧",
    ],
)
def test_lists_as_they_are_written(reply):
    assert counts(reply, ["糖尿病", "高血圧"]) == (2, 2, 2)
    assert counts(reply, ["肺炎"]) == (0, 2, 1), "the gold list must not shape the reading"


@pytest.mark.parametrize("gold", [[], ["none"], ["None"]])
@pytest.mark.parametrize(
    "reply",
    [
        "",
        "none",
        " None.",
        "なし",
        "無し。",
        "該当なし",
        "（なし）",
        "疾患: なし",
        "ありません。",
        "[]",
        "N/A",
        "この段落には、疾患は含まれていません。",
        "疾患はありません",
        "No diseases are mentioned in the paragraph.",
        "<think>肺炎、",
    ],
)
def test_no_entity(reply, gold):
    assert counts(reply, gold) == (0, 0, 0)


@pytest.mark.parametrize(
    ("reply", "gold", "expected"),
    [
        ("60mg/日", ["６０ｍｇ／日"], (1, 1, 1)),
        ("brca1", ["BRCA1", "brca1"], (1, 1, 1)),
        ("von Hippel-Lindau", ["von Hippel - Lindau"], (1, 1, 1)),
        ("肺癌", ["左上葉肺癌"], (0, 1, 1)),
        ("左上葉肺癌", ["肺癌"], (0, 1, 1)),
        ("NO, Na", ["NO"], (1, 2, 1)),
        ("1,25-ジヒドロキシビタミンD, 鉄", ["鉄"], (1, 2, 1)),
        ("1, 25-ジヒドロキシビタミンD", ["鉄"], (0, 1, 1)),
        ("1,25-ジヒドロキシビタミンD", ["1, 25-ジヒドロキシビタミンD"], (1, 1, 1)),
        ("N,N-dimethylformamide, 2,3,7,8-TCDD, 3',5'-cAMP, propane-1,2-diol", [], (0, 4, 0)),
        ("ビタミンB12,5-FU", [], (0, 2, 0)),
        ("IL-2, 5-FU", ["IL-2"], (1, 2, 1)),
        ("IL-2, 5-FU", [], (0, 2, 0)),
        ("IL-2,IL-4", [], (0, 2, 0)),
        ("1,000mg、0.5mg", [], (0, 2, 0)),
        ("ICI（ニボルマブ，イピリムマブ）、鉄", [], (0, 2, 0)),
        ("発熱, 紅斑, 咳", ["発熱，紅斑"], (1, 2, 1)),
        ("・発熱\n・紅斑", ["発熱、紅斑"], (1, 1, 1)),
        ("発熱, 咳, 紅斑", ["発熱，紅斑"], (0, 3, 1)),
        ("発熱, 紅斑, 発熱，紅斑", ["発熱", "紅斑", "発熱，紅斑"], (3, 3, 3)),
        ("・ギラン・バレー症候群", [], (0, 1, 0)),
        ("- TR : TRE complex", ["TR : TRE complex"], (1, 1, 1)),
        ("異常なし, 頭痛", [], (0, 2, 0)),
        ("頭痛, 食欲がありません", [], (0, 2, 0)),
    ],
)
def test_what_counts_as_one_entity(reply, gold, expected):
    assert counts(reply, gold) == expected


@pytest.mark.parametrize("name", NER_SETS)
@pytest.mark.parametrize(
    ("bullet", "separator"), [("", ", "), ("", "、"), ("", "，"), ("・", "\n"), ("- ", "\n")]
)
def test_every_real_gold_list_reads_back_as_itself(name, bullet, separator):
    for row in jmedbench_rows(name) + jmedbench_rows(name, "train"):
        gold = gold_entities(row["labels"])
        reply = separator.join(bullet + label for label in row["labels"])
        assert read_entities(reply, gold, row["entity_type"]) == gold, row["sample_id"]


names = st.lists(st.text(alphabet="肺胃癌炎痛熱アイー", min_size=1, max_size=4), max_size=6)


@given(said=names, gold=names, separator=st.sampled_from([", ", "、", "，", "\n", "\n・"]))
def test_plain_names_count_as_sets(said, gold, separator):
    expected = len(set(said) & set(gold)), len(set(said)), len(set(gold))
    assert counts(separator.join(said), gold) == expected


@given(st.text() | st.text(alphabet="1,、N-()[]・:\n 疾患は"))
def test_any_text_reads_as_itself(text):
    gold = gold_entities([text])
    assert all(all(entity) for entity in read_entities(text, gold, "疾患"))
