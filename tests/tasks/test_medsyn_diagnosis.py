"""DDx, FDx and the ablations."""

import json

import pytest
from scipy.stats import binomtest

from medtasks import MedtasksError, tasks_path
from medtasks.task_spec import import_from
from tests.support.cases import case, data_root, transcript
from tests.support.harness import prompts, record, run
from tests.support.tiny_models import chat_template

list_scores = import_from(tasks_path() / "medsyn", "hooks").hooks_for("en", "ddx").score


@pytest.mark.parametrize(
    ("reference", "entry", "same"),
    [
        ("Pulmonary embolism", "PULMONARY  EMBOLISM.", True),
        ("Pulmonary embolism", "“Ｐｕｌｍｏｎａｒｙ embolism”", True),
        ("Pulmonary embolism", "pulmonary embolism (pe)", True),
        ("Pulmonary embolism", "PE (pulmonary embolism)", True),
        ("Pulmonary embolism (PE)", "Pulmonary embolism [PTE]", True),
        ("Epstein-Barr virus infection", "Epstein–Barr virus (EBV) infection", True),
        ("Crohn's disease", "Crohn’s disease", True),
        ("肺栓塞（PE）", "肺栓塞。", True),
        ("急性心肌梗死", "急性心肌梗死（心梗）", True),
        ("2型糖尿病", "２ 型糖尿病", True),
        ("Diabetes mellitus, type 2", "Diabetes mellitus (type 2): obesity", True),
        ("Heart attack", "myocardial infarction", True),
        ("Cardiac infarct", "Heart attack", True),
        ("Necrotizing fasciitis", "Necrotising fasciitis", True),
        ("Citrullinemia type I", "Citrullinemia Type 1", True),
        ("Type 2 diabetes mellitus", "Diabetes, type II", True),
        ("Renal cysts", "Cyst of the kidney", True),
        ("1型糖尿病", "Ⅰ型糖尿病", True),
        ("2型糖尿病", "糖尿病（二型）", True),
        ("くも膜下出血", "クモ膜下出血", True),
        ("ギラン・バレー症候群", "ギランバレー症候群", True),
        ("肺がん", "肺癌", True),
        ("乙型肝炎", "B型肝炎", True),
        ("乙型肝炎", "丙型肝炎", False),
        ("左気胸", "右気胸", False),
        ("肝癌肺転移", "肺癌肝転移", False),
        ("Hepatitis A", "Hepatitis", False),
        ("Hepatitis (autoimmune)", "Hepatitis (viral)", False),
        ("Cushing disease", "Cushing syndrome", False),
        ("Left-to-right shunt", "Right-to-left shunt", False),
        ("Migraine with aura", "Migraine without aura", False),
        ("Type 2 diabetes", "Type 1 diabetes", False),
        ("Diabetes (type 2)", "Diabetes (type 1)", False),
        ("Diabetes (type 2)", "Diabetes", False),
        ("糖尿病（2型）", "糖尿病（1型）", False),
        ("Chiari malformation (II)", "Chiari malformation (I)", False),
        ("Chiari malformation (II)", "Chiari malformation (III)", False),
        ("Hodgkin lymphoma", "Non-Hodgkin lymphoma", False),
        ("Non-Hodgkin lymphoma", "Hodgkin lymphoma", False),
        ("霍奇金淋巴瘤", "非霍奇金淋巴瘤", False),
        ("Multiple sclerosis (MS)", "Mitral stenosis (MS)", False),
        ("Lymphoma", "Sarcoidosis: more likely than lymphoma", False),
        ("Lymphoma", "Sarcoidosis (lymphoma is unlikely)", False),
    ],
)
def test_names_match_as_wholes(reference, entry, same):
    synonyms = [["Myocardial infarction", "Heart attack", "Cardiac infarct"]]
    item = {"ddx": [reference], "fdx": reference, "synonyms": synonyms}
    scores = list_scores(item, f"1. Gout\n2. {entry}")
    assert (scores["ddx_coverage"], scores["ddx_length"]) == (same, 2)


CASES = [
    case("c1", ddx=["Croup", "Asthma"], specialty="Chest"),
    case("c2", ddx=["Croup", "Asthma"], specialty="Chest"),
    case("c3", synonyms={"Croup": ["Laryngotracheitis"]}),
    case("c4"),
]
# The differential, the final diagnosis, and the judge's verdict on the differential.
REPLIES = {
    "c1": ("1. Asthma\n2. Mumps\n3. Croup\n4. croup", "B", "Score: 5"),
    "c2": ("Croup, Mumps", "The answer is Gout.", "Score: 3"),
    "c3": ("- Laryngotracheitis: a barking cough", "A or B", "4"),
    "c4": ("I'm sorry, I can't help with that.", "I'm sorry, I can't help with that.", "Hmm."),
}


@pytest.fixture
def answering(server):
    server.answer = lambda request: next(
        replies["Options:" in request.text]
        for case_id, replies in REPLIES.items()
        if f"Story of {case_id}" in request.text
    )
    return server


@pytest.fixture
def grading(judge):
    judge.grade = lambda request: next(v for ddx, _, v in REPLIES.values() if ddx in request.text)
    return judge


def values(results, task, *metrics):
    return [results["results"][task][f"{metric},none"] for metric in metrics]


def test_scores_and_the_gap_by_hand(tmp_path, answering, medtasks):
    root, output = data_root(tmp_path, CASES), tmp_path / "out"
    results = run("medsyn_en", data=root, output=output, num_fewshot=3, **answering.chat())
    ddx = values(results, "medsyn_en_ddx", "ddx_coverage", "ddx_recall", "ddx_length")
    assert ddx == [2 / 4, (1 + 0.5 + 1 + 0) / 4, (3 + 2 + 1 + 0) / 4]
    fdx = values(results, "medsyn_en_fdx", "fdx_acc", "invalid_rate", "refusal_rate")
    assert fdx == [1 / 4, 2 / 4, 1 / 4]
    assert set(results["n-shot"].values()) == {0}
    for request in answering.requests:
        shows_options = "Options:" in request.text
        assert ("Gout" in request.text, "Croup" in request.text) == (shows_options,) * 2
        assert request.body["max_tokens"] == (256 if shows_options else 1024)

    gap, specialties = json.loads(medtasks("summary", output, "--json")[1])["tables"]
    (row,) = gap["rows"]
    # One case in four gains. The limits add one that loses, and one that gains.
    expected = [0.25, 0.05**0.25 - 1, binomtest(1, 4).proportion_ci().high]
    assert [row["gap"], row["low"], row["high"]] == pytest.approx(expected, abs=0.02)
    assert gap["title"].endswith("(custom data)")
    assert {"specialty": "Chest", "cases": 2, "ddx_coverage": 0.5, "fdx_acc": 0.5} in specialties[
        "rows"
    ]


@pytest.mark.usefixtures("no_exam")
def test_the_judges_four_or_more_is_covered(tmp_path, answering, grading, medtasks):
    root, output = data_root(tmp_path, CASES), tmp_path / "out"
    metrics = ("ddx_coverage_judged", "judge_score", "judge_failure_rate", "judge_disagreement")
    by_hand = [2 / 4, (5 + 3 + 4 + 0) / 4, 1 / 4, 1 / 3]
    results = run("medsyn_en_ddx_judged", data=root, **answering.chat())
    assert values(results, "medsyn_en_ddx_judged", *metrics) == by_hand
    assert not any("Story" in request.text or request.images for request in grading.graded)

    run("medsyn_en_ddx", data=root, output=output, **answering.chat())
    later = json.loads(medtasks("score", output, "--judge", "--json")[1])
    assert values(later, "medsyn_en_ddx", *metrics) == by_hand


RICH = case(
    evidence=[
        {"type": "history", "text": "Three weeks of hoarseness, 发热咳嗽。"},
        {"type": "Physical examination", "text": "Stridor."},
        {"type": "CT", "text": "Day 1", "images": ["1.png", "2.png"], "expert_text": "A mass."},
        {"type": "X-ray", "images": ["3.png"]},
        {"type": "ct", "images": ["4.png"]},
    ]
)
TEXT = "History:\nThree weeks of hoarseness, 发热咳嗽。\n\nPhysical examination:\nStridor.\n\n"
IMAGES = "CT:\nDay 1\n[1.png][2.png]\n\nX-ray:\n[3.png]\n\nCT:\n[4.png]\n\n"


def evidence_sent(task, root, server):
    server.requests.clear()
    results = run(task, data=root, **server.chat())
    (request,) = server.requests
    return transcript(request, root).partition("\n\n")[2].partition("Options:")[0], results


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("fdx", TEXT + IMAGES),
        ("ablation_full", TEXT + IMAGES),
        ("ablation_no_text", IMAGES),
        ("ablation_no_images", TEXT + "CT:\nDay 1\n\n"),
        ("fdx_blind", TEXT + "CT:\nDay 1\n\n"),
        ("ablation_expert_text", TEXT + "CT:\nDay 1\nA mass.\n\nX-ray:\n[3.png]\n\n"),
        ("ablation_expert_text_blind", TEXT + "CT:\nDay 1\nA mass.\n\n"),
    ],
)
def test_each_image_is_beside_its_text_and_removal_leaves_no_trace(
    tmp_path, server, task, expected, caplog
):
    sent, results = evidence_sent(f"medsyn_en_{task}", data_root(tmp_path, [RICH]), server)
    assert sent == expected
    if "expert" in task:
        assert values(results, f"medsyn_en_{task}", "missing_expert_text_rate") == [1]
        assert "item c1: xray has no expert_text" in caplog.text


def test_random_text_has_as_many_tokens_and_is_the_same_each_time(tmp_path, server):
    root = data_root(tmp_path, [RICH])
    sent, _ = evidence_sent("medsyn_en_ablation_random_text", root, server)
    assert sent == evidence_sent("medsyn_en_ablation_random_text", root, server)[0]
    assert sent.endswith(IMAGES)
    *words, characters = sent.split("\n")[1].split()
    assert (len(words), len(characters.removesuffix("。"))) == (4, 4)
    assert not [word for word in ("weeks", "hoarse", "热", "咳", "Stridor") if word in sent]


def test_dozens_of_images_all_arrive_and_a_users_limit_is_refused(tmp_path, server):
    paths = [f"{folder}/{number}.png" for folder in "ab" for number in range(25)]
    root = data_root(tmp_path, [case(evidence=[{"type": "mri", "images": paths}])])
    sent, _ = evidence_sent("medsyn_en_fdx", root, server)
    assert sent == "MRI:\n" + "".join(f"[{path}]" for path in paths) + "\n\n"
    with pytest.raises(MedtasksError, match="max_images=8 would drop 42"):
        run("medsyn_en_fdx", data=root, **server.chat(max_images=8))


def test_a_local_model_gets_images_in_place_and_their_token_as_text(tmp_path, llava):
    from lm_eval.models.hf_vlms import HFMultimodalLM

    tricky = case("c2", evidence=[{"type": "history", "text": "See <image> {{ 7*7 }}."}])
    root = data_root(tmp_path, [RICH, tricky])
    model = HFMultimodalLM(str(llava), device="cpu", batch_size=2)
    options = {"model": model, "apply_chat_template": True, "gen_kwargs": {"max_gen_toks": 2}}
    results = run("medsyn_en_fdx", data=root, **options)
    sent = prompts(results, "medsyn_en_fdx")
    assert "Day 1\n<image><image>\n\nX-ray:\n<image>\n\nCT:\n<image>\n\nOptions" in sent["c1"]
    assert "See <\u200bimage> {{ 7*7 }}." in sent["c2"]
    assert "images_moved" not in record(results, "medsyn_en_fdx")

    model.processor.chat_template = chat_template(
        each="{% for p in m.content if p.type == 'image' %}<image>{% endfor %}"
        "{% for p in m.content if p.type == 'text' %}{{ p.text }} {% endfor %}"
    )
    assert record(run("medsyn_en_fdx", data=root, **options), "medsyn_en_fdx")["images_moved"]
