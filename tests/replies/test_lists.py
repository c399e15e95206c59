import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medtasks.replies.lists import read_list

THREE = ["Pneumonia", "Pulmonary embolism", "Heart failure"]
CHINESE = ["肺炎", "肺栓塞", "心力衰竭"]


def bare(names):
    return [name.strip(" .。;,\"'[]") for name in names]


@pytest.mark.parametrize(
    "reply",
    [
        "1. Pneumonia\n2. Pulmonary embolism\n3. Heart failure",
        "1) Pneumonia\r\n2) Pulmonary embolism\r\n3) Heart failure",
        "(1) Pneumonia (2) Pulmonary embolism (3) Heart failure",
        "The differential: 1. Pneumonia; 2. Pulmonary embolism; 3. Heart failure.",
        "- Pneumonia\n- Pulmonary embolism\n- Heart failure",
        "* Pneumonia\n* Pulmonary embolism\n* Heart failure",
        "• Pneumonia\n• Pulmonary embolism\n• Heart failure",
        "a) Pneumonia\nb) Pulmonary embolism\nc) Heart failure",
        "Pneumonia\nPulmonary embolism\nHeart failure",
        "Pneumonia: fever, cough\nPulmonary embolism - pain, hypoxia\nHeart failure (oedema, S3)",
        "Pneumonia, Pulmonary embolism, Heart failure",
        "Pneumonia, Pulmonary embolism and Heart failure.",
        "Pneumonia, Pulmonary embolism, and Heart failure. These fit the fever, and the cough.",
        "Pneumonia (fever, cough), Pulmonary embolism (PE), Heart failure",
        "Pneumonia; Pulmonary embolism; Heart failure",
        "Pneumonia: fever, cough; Pulmonary embolism, given the pain; Heart failure",
        "Differential diagnosis: Pneumonia, Pulmonary embolism, Heart failure",
        "The differential diagnosis includes Pneumonia, Pulmonary embolism, or Heart failure.",
        "Based on the scan, the differential includes Pneumonia, Pulmonary embolism, Heart failure",
        "Here is my list:\n\nPneumonia, Pulmonary embolism, Heart failure\n\nPlease see a doctor.",
        json.dumps(THREE),
        str(THREE),
        f"```json\n{json.dumps({'differential': THREE, 'tests': ['CT']}, indent=2)}\n```",
        json.dumps([{"diagnosis": name, "reason": "Asthma, less so"} for name in THREE]),
        json.dumps([{"name": name, "reason": "Asthma"} for name in THREE])[:-9],
        json.dumps(dict(enumerate(THREE, 1))),
        "1. **Pneumonia**: unlike Asthma, it gives fever.\n2. **Pulmonary embolism** – pain\n"
        "3. **Heart failure** is possible too",
        "### 1. Pneumonia\nFever.\n- Asthma\n### 2. Pulmonary embolism\n### 3. Heart failure",
        "1. Pneumonia\n   - Asthma is rare\n   1. Fever\n2. Pulmonary embolism, given the pain\n"
        "3. Heart failure. The heart is large.",
        "1. Pneumonia\nReasoning:\nFever.\n2. Pulmonary embolism\n3. Heart failure",
        "1. Most likely: Pneumonia\n2. Pulmonary embolism because of pain\n3. Heart failure (20%)",
        "**Key findings:**\n1. Fever\n2. Cough\n\n**Differential diagnosis:**\n1. Pneumonia\n"
        "2. Pulmonary embolism\n3. Heart failure\n\n**Next steps:**\n1. CT\n2. Cultures",
        "1. Infectious causes:\n   - Pneumonia\n2. Vascular:\n   - Pulmonary embolism\n"
        "   - Heart failure",
        "| # | Diagnosis | Why |\n|---|---|---|\n| 1 | Pneumonia | fever |\n"
        "| 2 | Pulmonary embolism | pain |\n| 3 | Heart failure | oedema |",
        "<think>1. Asthma\n2. Croup</think>1. Pneumonia\n2. Pulmonary embolism\n3. Heart failure",
        "I can't diagnose, but consider:\n- Pneumonia\n- Pulmonary embolism\n- Heart failure",
    ],
)
def test_english_lists(reply):
    assert bare(read_list(reply)) == THREE


@pytest.mark.parametrize(
    "reply",
    [
        "1.肺炎\n2.肺栓塞\n3.心力衰竭",
        "1、肺炎：发热，咳嗽\n2、肺栓塞（胸痛）\n3、心力衰竭——水肿",
        "一、肺炎\n二、肺栓塞\n三、心力衰竭",
        "（1）肺炎；（2）肺栓塞；（3）心力衰竭。",
        "①肺炎②肺栓塞③心力衰竭",
        "１．肺炎\n２．肺栓塞\n３．心力衰竭",
        "肺炎、肺栓塞、心力衰竭",
        "肺炎，肺栓塞，心力衰竭。",
        "肺炎；肺栓塞；心力衰竭",
        "鉴别诊断：肺炎、肺栓塞和心力衰竭。",
        "鉴别诊断包括肺炎、肺栓塞及心力衰竭。建议完善检查，随访。",
        "根据病史，鉴别诊断如下：\n1. 肺炎\n2. 肺栓塞\n3. 心力衰竭\n\n建议检查：\n1. 胸部CT",
        json.dumps({"鉴别诊断": CHINESE}),
    ],
)
def test_chinese_lists(reply):
    assert bare(read_list(reply)) == CHINESE


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        ("1.2型糖尿病\n2.1型糖尿病", ["2型糖尿病", "1型糖尿病"]),
        ("1型糖尿病、2型糖尿病", ["1型糖尿病", "2型糖尿病"]),
        ("1. Diabetes type 2. It is common.", ["Diabetes type 2"]),
        ("Head and neck cancer", ["Head and neck cancer"]),
        ("1. Graft-versus-host disease", ["Graft-versus-host disease"]),
        ("", []),
        ("I'm sorry, but I can't help with that.", []),
        ("<think>1. Asthma", []),
    ],
)
def test_names_that_look_like_layout_and_replies_without_a_list(reply, names):
    assert bare(read_list(reply)) == names


@pytest.mark.parametrize("layout", ["1. Croup\n2. {}: likely", "Croup, {}", "Croup; {}"])
@pytest.mark.parametrize(
    "name", ["Hand, foot and mouth disease", "Diabetes (type 2)", "St. Louis encephalitis"]
)
def test_a_known_name_keeps_its_own_punctuation(layout, name):
    assert read_list(layout.format(name), lambda text: text.strip() == name) == ["Croup", name]


@given(
    st.lists(st.from_regex(r"Z[a-z]{3,9}( z[a-z]{3,9})?", fullmatch=True), min_size=1, max_size=12),
    st.sampled_from(["{n}. {name}", "- {name}", "{n}) **{name}**", "{name}"]),
    st.sampled_from(["", ": fever, cough", " - as above", " (likely)"]),
)
def test_any_names_come_back_from_any_layout(names, layout, note):
    lines = [layout.format(n=n, name=name) + note for n, name in enumerate(names, 1)]
    assert read_list("\n".join(lines)) == names


@given(st.text(alphabet='1a肺.,;:()[]{}"|-*\n 、①', max_size=60))
def test_no_reply_crashes_it_or_gives_an_empty_name(reply):
    assert all(read_list(reply))


def test_an_empty_answer_tag_is_no_entry():
    assert read_list("<answer>\n</answer>\n1. Gout\n2. Asthma") == ["Gout", "Asthma"]
