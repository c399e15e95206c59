"""Lists in tables, JSON, sentences and sections. The replies are model-written."""

import pytest

from medtasks.replies.entities import read_entities
from medtasks.replies.entity_names import gold_entities
from medtasks.replies.labels import read_labels
from medtasks.replies.lists import read_list
from medtasks.replies.name_lists import read_names

PASSAGE = "右上葉に結節影があり、少量の胸水と無気肺を伴う。気胸はない。"


@pytest.mark.parametrize(
    "reply",
    [
        "1. 結節影\n   部位: 右上葉\n2. 胸水\n3. 無気肺",
        (
            "1. **結節影**：右上葉にあります。\n2. **胸水**：少量です。\n3. "
            "**無気肺**：伴っています。"
        ),
        "結節影\n胸水\n無気肺\n\n補足：気胸は否定されています。",
        "**所見**\n- 結節影\n- 胸水\n- 無気肺\n\n**補足**\n- 気胸は除外しました",
        (
            "この文章から抽出できる所見は以下の3つです。\n・結節影\n・胸水\n・無気肺\n"
            "なお、「気胸」は否定されているため含めていません。"
        ),
        "「結節影」、「胸水」、「無気肺」が認められます。「気胸」は認められません。",
        "結節影と胸水と無気肺です。",
        "結節影・胸水・無気肺",
        "結節影 / 胸水 / 無気肺",
        (
            "| No. | 部位 | 所見 |\n|---|---|---|\n| 1 | 右上葉 | 結節影 |\n|2|胸腔|胸水|\n"
            "|3|肺|無気肺|"
        ),
        (
            '{"entities":[{"text":"結節影","type":"所見"},{"text":"胸水","type":"所見"},'
            '{"text":"無気肺","type":"所見"}],"excluded":["気胸"]}'
        ),
        '{"所見":["結節影","胸水","無気肺"],"理由":"気胸は否定"}',
        '{"結節影":"右上葉","胸水":"少量","無気肺":"あり"}',
        "['結節影', '胸水', '無気肺']",
        "- 肺\u3000の所見:\n  - 結節影\n  - 無気肺\n- 胸膜:\n  - 胸水",
        "- 腫瘤性: 結節影\n- その他: 胸水、無気肺",
        "結節影（nodule）, 胸水 (pleural effusion), 無気肺（atelectasis）",
        "(1) 結節影 (2) 胸水 (3) 無気肺",
        "1. 結節影 2. 胸水 3. 無気肺",
        "一、結節影\n二、胸水\n三、無気肺",
        "a) 結節影\nb) 胸水\nc) 無気肺",
        "候補:\n- 結節影\n- 気胸\n\n最終回答: 結節影、胸水、無気肺",
        "**結節影**\n**胸水**\n**無気肺**",
        "### 結節影\n右上葉にあります。\n### 胸水\n少量です。\n### 無気肺\n伴います。",
        "The findings are 結節影, 胸水 and 無気肺.",
        (
            "Sure! Here are the findings:\n\n* 結節影\n* 胸水\n* 無気肺\n\nLet me know if "
            "you need more."
        ),
        "- 「結節影」（右上葉）\n- 「胸水」\n- 「無気肺」",
        "所見：\n結節影、胸水、無気肺\n\n除外：\n気胸",
        "結節影 - 右上葉\n胸水 - 少量\n無気肺 - 合併",
        "患者に認められた所見は、**結節影**、**胸水**、**無気肺**です。",
        "はい。\n結節影、胸水、無気肺",
        "抽出した用語\n- 結節影\n- 胸水\n- 無気肺",
        "【所見】\n・結節影\n・胸水\n・無気肺\n【除外】\n・気胸",
        "結節影、胸水、無気肺\n\n（気胸は否定されているため除外）",
        "結節影、胸水、無気肺\n\n段落: 肺癌がある。 => 所見: 肺癌",
        "以下の通りです：結節影、胸水、無気肺",
        (
            '{"findings": [{"finding":"結節影","location":"右上葉"},{"finding":"胸水",'
            '"location":null},{"finding":"無気肺","location":null}]}'
        ),
        "所見1: 結節影\n所見2: 胸水\n所見3: 無気肺",
    ],
)
def test_entities(reply):
    assert read_entities(reply, set(), "所見", PASSAGE) == {("結節影",), ("胸水",), ("無気肺",)}


@pytest.mark.parametrize(
    ("passage", "reply", "names"),
    [
        ("爪囲紅斑（＋）。", "- 爪囲紅斑（＋）（手指）", ["爪囲紅斑(+)"]),
        ("頭部および頸部の腫瘍", "頭部および頸部の腫瘍", ["頭部および頸部の腫瘍"]),
        ("息がしんどいです", "- 息がしんどいです", ["息がしんどいです"]),
        ("神経症状がある", "- 神経症状: 軽度", ["神経症状"]),
        ("poly and more", "poly(A) polymerase", ["poly(A) polymerase"]),
        (PASSAGE, "| 表現 |\n|---|\n| 結節影 |\n| 肺癌 |", ["結節影", "肺癌"]),
        (PASSAGE, "該当する所見はありません。\n\n理由:\n- 「胸水」は少量です", []),
    ],
)
def test_the_passage_tells_a_name_from_its_decoration(passage, reply, names):
    assert read_entities(reply, set(), "所見", passage) == gold_entities(names)


@pytest.mark.parametrize(
    "reply",
    [
        "右上葉の結節影",
        PASSAGE,
        "肺癌（結節影）",
        "- 肺癌: 結節影から疑う",
        "肺癌\n\n除外:\n- 結節影",
    ],
)
def test_a_gold_name_that_is_not_listed_is_not_found(reply):
    gold = gold_entities(["結節影"])
    assert not read_entities(reply, gold, "所見", PASSAGE) & gold


@pytest.mark.parametrize(
    "reply",
    [
        "**1. Pneumonia**\nfever\n\n**2. Asthma**\nwheeze",
        "Diagnosis 1: Pneumonia\nDiagnosis 2: Asthma",
        "### Pneumonia\nFever and cough are typical.\n### Asthma\nWheeze is typical.",
        "**Pneumonia**: fever\n\n**Asthma**: wheeze",
        "I. Pneumonia\nII. Asthma",
        'The likely diagnoses are "Pneumonia" and "Asthma".',
        (
            '{"diagnoses":[{"name":"Pneumonia","symptoms":["fever"]},{"name":"Asthma",'
            '"symptoms":[]}]}'
        ),
        '{"most_likely":"Pneumonia","differential":["Asthma"]}',
        '{"Pneumonia":0.7,"Asthma":0.3}',
        "Most likely:\n1. Pneumonia\n\nLess likely:\n2. Asthma\n\nRuled out:\n3. Croup",
        "Most likely diagnosis: Pneumonia\n\nOther differentials:\n- Asthma",
        "| Rank | Probability | Condition |\n|-|-|-|\n|1|High|Pneumonia|\n|2|Low|Asthma|",
        "#1 Pneumonia\n#2 Asthma",
        "[1] Pneumonia\n[2] Asthma",
        "1st: Pneumonia\n2nd: Asthma",
        "1 Pneumonia\n2 Asthma",
        "## Analysis\n1. Pneumonia\n2. Asthma",
        "<diagnosis>Pneumonia</diagnosis><diagnosis>Asthma</diagnosis>",
        "1️⃣ Pneumonia\n2️⃣ Asthma",
        '{"differential":"Pneumonia, Asthma"}',
        (
            "Case summary: a man with fever.\n\n1. Pneumonia\n2. Asthma\n\nTo confirm, I "
            "would order:\n1. X-ray\n2. Spirometry"
        ),
    ],
)
def test_diagnoses(reply):
    assert [name.strip(' ."') for name in read_list(reply)] == ["Pneumonia", "Asthma"]


@pytest.mark.parametrize(
    "reply",
    [
        "| Drug | Dose |\n|---|---|\n| Aspirin | 75 mg |\n| Codeine | 30 mg |",
        '{"drugs": [{"name": "Aspirin", "use": "pain"}, {"name": "Codeine", "use": "cough"}]}',
        "Here is a plan.\n\n- Aspirin\n  - Dose: 75 mg\n- Codeine\n\nPlease consult a doctor.",
        "### Medications\n1. Aspirin\n2. Codeine\n\n### Drugs to avoid\n1. Warfarin",
        "Recommended drugs: Aspirin, and Codeine",
    ],
)
def test_drugs(reply):
    assert read_names(reply) == ["aspirin", "codeine"]


@pytest.mark.parametrize(
    "reply",
    ['{"labels": ["Ageing"], "reason": "no cell death"}', "- Ageing\n\nExcluded:\n- Cell death"],
)
def test_labels(reply):
    assert read_labels(reply, {"cell death": ("CD",), "ageing": ("AG",)}) == {"ageing"}
