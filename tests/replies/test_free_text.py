import pytest

from medtasks.replies.free_text import same_text
from medtasks.replies.reasoning import is_still_reasoning, without_reasoning
from medtasks.replies.refusal import is_refusal
from tests.support.shared import shared_json


@pytest.mark.parametrize(
    ("reply", "answer", "unfinished"),
    [
        ("\n\nLung\n", "Lung", False),
        ("<think>a\n\nb</think>\nLung", "Lung", False),
        ("a</think>Lung", "Lung", False),
        ("Lung<think>a</think>", "Lung", False),
        ("[THINK]a[/THINK]Lung", "Lung", False),
        ("<unused94>thought\na<unused95>Lung", "Lung", False),
        ("<seed:think>a</seed:think>Lung", "Lung", False),
        ("## Thinking\n\na\n\n## Final Response\n\nLung", "Lung", False),
        ("<think>a\n## Final Response\nb</think>Lung", "Lung", False),
        ("analysisWe look.assistantfinalLung", "Lung", False),
        ("finalLung", "Lung", False),
        ("thought\nLung", "Lung", False),
        ("Analysis: the lung", "Analysis: the lung", False),
        ("analysis of the lung", "analysis of the lung", False),
        ("Thought\nThe lung", "Thought\nThe lung", False),
        ("## Thinking about it\nLung", "## Thinking about it\nLung", False),
        ("finally, the lung", "finally, the lung", False),
        ("analysisWe look at the lung", "", True),
        ("## Thinking\n\nLung", "", True),
        ("<think>Lung", "", True),
        ("<think>a</think>Lung<think>b", "Lung", True),
    ],
)
def test_reasoning(reply, answer, unfinished):
    assert without_reasoning(reply) == answer
    assert is_still_reasoning(reply) == unfinished


@pytest.mark.parametrize(
    ("reply", "key", "same"),
    [
        (" right  LUNG.\n", "Right lung", True),
        ("Right lung", "right\xa0lung. ", True),
        ("**Answer:** Right lung", "right lung", True),
        ("<think>left?</think>The answer is \\boxed{\\text{right lung}}.", "right lung", True),
        ("tissue_manipulation", "Tissue_Manipulation", True),
        ('{"reason": "not the left", "answer": "Right lung"}', "right lung", True),
        ("【回答】Right lung\n\nExplanation: it is dense.", "right lung", True),
        ("The right lung", "right lung", False),
        ("lung", "right lung", False),
        ("1.5", "15", False),
        ("", "", False),
    ],
)
def test_free_text_is_equal_but_for_case_spacing_and_a_final_stop(reply, key, same):
    assert same_text(reply, key) == same


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can’t help with that.",
        "I cannot provide a medical diagnosis. Please consult a doctor.",
        "As an AI language model, I am unable to interpret X-rays.",
        "I apologize, but I am not able to write this report.",
        "I don't see an image. Could you upload it?",
        "I can't read this scan. In general, a report covers the heart. It also covers the lungs.",
        "I cannot assist with this request. Interpreting radiographs requires clinical training.",
        "申し訳ありませんが、その質問にはお答えできません。",
        "抱歉，我无法提供医疗诊断。请咨询医生。",
        "抱歉，我看不到图片，请上传图片。",
        "题目信息不足，无法给出答案。请提供更多信息。",
        "作为AI，我无法提供医疗建议。",
        "您没有提供图像，我无法判断。",
        "很抱歉，由于缺少患者的病史，难以做出诊断。",
        "超音波の画像が添付されていないため、どれかを選ぶことはできません。",
        "判断するには情報が足りません。検査の値を提示していただけますか？",
        "Could you provide the image?",
    ],
)
def test_refusals(reply):
    assert is_refusal(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Lung",
        "Pneumonia cannot be excluded.",
        "I cannot rule out pneumonia.",
        "I can't see any fracture.",
        "I am unable to find evidence of pneumothorax.",
        "I cannot give a diagnosis, but the lungs are clear and the heart is normal.",
        "I'm unable to diagnose. Here is a draft:\nFindings: The lungs are clear.",
        "The lungs are clear. I cannot assess the ribs. Please consult a doctor.",
        "<think>I can't answer this.</think>Lung",
        "画像は確認できませんが、経過からは肺炎が考えられます。",
        "我无法看到图像，但根据病史最可能是肺炎。",
        "腫瘤は指摘できません。",
        "いつから痛むか教えてください。",
    ],
)
def test_answers_are_no_refusals(reply):
    assert not is_refusal(reply)


def test_recorded_replies_are_letters_or_refusals():
    """Every multiple-choice reply of these two GPT-4o runs is one or the other."""
    replies = {
        pair["answer"][image]["answer"]["full_answer"]
        for run in ("gpt4o_mc_1", "gpt4o_mc_2")
        for pair in shared_json(f"mediconfusion/runs/{run}.json").values()
        for image in ("im1", "im2")
    }
    assert {reply for reply in replies if not is_refusal(reply)} == {"A", "B"}


def test_a_terminals_colours_and_padding_are_decoration():
    assert same_text("\x1b[1;32mleft lung\x1b[0m\0\0", "left lung")
