"""Replies as chat models write them: model-written, with model-labelled readings."""

import pytest

from medtasks.replies.choice import read_choice

OPTIONS = {
    "A": "Acute appendicitis",
    "B": "Crohn disease",
    "C": "Ulcerative colitis",
    "D": "Diverticulitis",
    "E": "Colon cancer",
}
READINGS = {
    "B": [
        (
            "Looking at this CT, there is wall thickening of the terminal ileum.\n\n- **A) "
            "Acute appendicitis**: The appendix appears normal.\n- **B) Crohn disease**: "
            "Skip lesions fit.\n- **C) Ulcerative colitis**: Would be continuous.\n\nThe "
            "most likely diagnosis is **B) Crohn disease**."
        ),
        (
            "The most likely diagnosis is Crohn disease. Ulcerative colitis would be "
            "continuous from the rectum."
        ),
        "The diagnosis is Crohn disease (option B). Option C would involve the rectum.",
        (
            "Crohn disease is the most likely diagnosis given the skip lesions; "
            "diverticulitis typically affects the sigmoid."
        ),
        "While option A is plausible, B is more consistent with the findings.",
        "Although A may seem correct, B is the best choice.",
        "I was torn between A and B, but I'll go with B.",
        "My answer: B",
        "Final Answer: **(B)**",
        "ANSWER: B",
        "The answer would be B",
        "Ans: B",
        "Answer - B",
        "answer=B",
        "The correct answer is: b) crohn disease",
        "Correct option: B",
        "It's B!",
        "Probably B",
        "Choice B.",
        "(b).",
        "'B'",
        "B\n\nExplanation: A is wrong because the appendix is normal. C is continuous.",
        "A. No wait, B.",
        "A... no, B",
        "A? No, B.",
        "I said A, but it should be B.",
        "It's A. Sorry, I meant B.",
        "The answer is A. Hmm, actually I think it is B.",
        "Answer: A\nCorrection: B",
        "My first thought was A. However, the answer is B.",
        "I think A. But on reflection, B is right.",
        "The answer is A. Actually no, B.",
        "I initially thought A, but B fits better.",
        "A is not correct; B is.",
        "A is not the answer, B is the answer",
        "The answer isn't A; it's B",
        "I would not choose A. I choose B.",
        "答え：Ｂ",
        "答えはｂ",
        "正解はB) Crohn diseaseです。",
        "最も考えられるのはBです。Aは否定的です。",
        "Bだと思います",
        "Bを選びます。",
        "したがって、Bが最も適切です。",
        "選択肢Aは誤りで、選択肢Bが正しい。",
        "解答: B",
        "选B",
        "B选项",
        "答案选B",
        "正确选项为B。A和C不正确。",
        "我认为是B",
        "应该选择B，而不是A。",
        "最可能的诊断是B",
        "答案：（B）",
        "B项正确",
        "選項B",
        "A CT scan shows skip lesions, so B.",
        "A 45-year-old with skip lesions has Crohn disease.",
        "A: The answer is B",
        "Assistant: B",
        "B) Crohn's disease",
        "The answer is B. Option A is the most common distractor.",
        (
            "The answer is B.\n\nWhy not the other answers?\nAnswer A: appendix normal.\n"
            "Answer C: rectum spared."
        ),
        "Answer: B\nExplanation: Answer A would need an inflamed appendix.",
        "The correct answer is B. The answer A is tempting.",
        "Step 1: consider A.\nStep 2: consider B.\nConclusion: B",
        "Therefore, the best answer is option B: Crohn disease.",
        "The final answer is $\\boxed{\\text{B) Crohn disease}}$",
        "\\boxed{A} ... wait \\boxed{B}",
        "\\(\\boxed{\\mathrm{B}}\\)",
        "The most likely diagnosis is B.\nA) Acute appendicitis: the appendix looks fine",
        "Of options A, B, C, D and E, B is the best.",
        (
            "Which is it? A) Acute appendicitis B) Crohn disease C) Ulcerative colitis "
            "D) Diverticulitis E) Colon cancer. Answer: B"
        ),
        "The answer is B because A would cause RLQ pain",
        "B — A is unlikely",
        "b, since the ileum is thick",
        "I'd say b",
        "Answer\nB",
        "The answer to this question is B",
        "Option B is the correct answer.",
        "1. B",
        "This is B.\nA) Acute appendicitis: the appendix looks fine",
        "B. In children the most likely diagnosis is acute appendicitis.",
        "- B",
        "B - Crohn disease",
        "The first option is wrong; the answer is B",
        "Based on the first image, the answer is B. A would be on the right.",
    ],
    "D": [
        "As a doctor, I pick D",
        "A likely diagnosis is diverticulitis",
        "D. The sigmoid is inflamed. A follow-up is advised.",
    ],
    "E": [
        "The image shows a mass. E is my answer.",
    ],
    None: [
        "B?",
        "I don't think it's A",
        "Definitely not A or C",
        "Anything but A",
        "All except A",
        "It cannot be A.",
        "A can be excluded",
        "A is not correct.",
        "I would rule out A",
        "A doesn't fit",
        "Both A and B are correct",
        "A or maybe B",
        "Could be A, could be B",
        "A. Acute appendicitis\nB. Crohn disease",
        "The answer is either A or B",
        "None of the above",
        "The answer is (A) or (C).",
        "The answers are A and C",
        "It might be A. It might also be C.",
        "AとBです",
        "Aは違います",
        "A不对",
        "Crohn's disease",
        "Hepatitis B or C",
        "Vitamins A and D",
    ],
}


@pytest.mark.parametrize(
    ("reply", "letter"),
    [(reply, letter) for letter, replies in READINGS.items() for reply in replies],
)
def test_reading(reply, letter):
    assert read_choice(reply, OPTIONS) == letter
