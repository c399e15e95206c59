"""On every judge's scale, a declared grade stands against its explanation."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medtasks.harness.catalogue import Catalogue
from medtasks.judge.rereading import _read

TASKS = Catalogue().tasks
BINARY = TASKS["asclepius_judged"].judging.read
UP_TO_FIVE = TASKS["medsyn_en_ddx_judged"].judging.read
LETTER = TASKS["clinicbench_opencompass"].judging.read
PAIR = TASKS["mediconfusion_ff"].judging.read


def reread(verdict):
    position, failed = _read(verdict, 5)
    return None if failed else "none" if position is None else position + 1


CASES = {
    BINARY: [
        ("Grade: 0\nThe reference answer is 1.", 0),
        ("Your mark: 1", 1),
        ("Grade (0 or 1): 1", 1),
        ("Grade: 0/1", 0),
        ("Rating: [[1]]", 1),
        ("The score for this response is 0. The reference answer is 1.", 0),
        ("Score for the response: 0\nIt should have been 1.", 0),
        ("Grade: 0\nThe response ends with \\boxed{1}.", 0),
        ("Grade: 0 (1 was expected)", 0),
        ("Grade: 0 - 1 lesion is in the key", 0),
        ("Grade: 0\nReference answer:\n1", 0),
        ("Answer: 1\nResponse: 2\nGrade: 0", 0),
        ("Let me see.\nQuestion: How many?\nAnswer: 1\nResponse: 2\nGrade: 0", 0),
        ("0\n\nQuestion: Is it broken?\nAnswer: yes\nResponse: yes\nGrade: 1", 0),
        ("The response matches.\nAnswer: 1", 1),
        ("The response matches the reference, so 1.", 1),
        ("The response says 1, but the key is 2, so I give it a 0.", 0),
        ("Grade: 1\nWait, the sides differ.\nGrade: 0", 0),
        ("1. Actually, no: 0.", 0),
        ("1. The key is left.\n2. The response says right.\n\n0", 0),
        ("| Reference | Grade |\n|---|---|\n| 1 | 0 |", 0),
        ("<score>0</score> The answer is 1.", 0),
        ("The reference answer is 1.", None),
        ("The response is wrong. The correct answer is 1.", None),
        ("Incorrect. The answer is 1.", None),
        ("The response says 1, which is wrong.", None),
        ("Answer: 1\nResponse: 2", None),
        ("I cannot give it a 1.", None),
        ("Grade: 0 or 1", None),
        ("Grade: 0.5\nThe score is 1.", None),
        ("Grade: N/A\nThe count in the image is 1.", None),
    ],
    UP_TO_FIVE: [
        ("Score: 2\nThe final diagnosis is diabetes type 1.", 2),
        ("5: the final diagnosis itself is listed.", 5),
        ("Score: 5\n1. Asthma\n   - Score: 0\n2. Croup\n   - Score: 2", 5),
        ("Asthma has a score of 0. Croup has a score of 4. So the score is 4.", 4),
        ("评分：4\n最终诊断排在第2。", 4),
        ("Asthma has a score of 0. Croup has a score of 4.", None),
        ("Score: 3-4", None),
    ],
    LETTER: [
        ("CORRECT. The candidate chose B.", True),
        ("B: INCORRECT\nThe gold answer is A.", False),
        ("Verdict: correct\nBoth give option B.", True),
        ("The candidate's answer B is CORRECT.", True),
        ("The predicted answer is A. INCORRECT", False),
        ("NOT CORRECT", False),
        ("The answer is NOT CORRECT.", False),
        ("A. Aspirin is the key, and the reply names another. INCORRECT", None),
        ("A: INCORRECT", None),
        ("The gold answer is A.", None),
        ("The reply is not entirely correct.", None),
    ],
    PAIR: [
        ("A: 8 B: 2", (8, 2)),
        ("A: <8>\nB: <2>", (8, 2)),
        ("- Answer A: 8 (close)\n- Answer B: 2 (far)", (8, 2)),
        ("Explanation: it says 3, A: 3.\nA: 9\nB: 1", (9, 1)),
        ("A: 8\nB: 2\nCorrection:\nA: 2\nB: 8", (2, 8)),
        ("| Answer | Rating |\n|---|---|\n| A | 8 |\n| B | 2 |", (8, 2)),
        ("Answer A: 3 lesions\nAnswer B: 2 lesions", None),
    ],
    reread: [
        ("Number 2: 3", 2),
        ("2. 5 mg", 2),
        ("The answer is number 2.", 2),
        ("None. Number 2 is nearest.", "none"),
        ("NONE\nThe response names 1 and 2.", "none"),
        ("1. Aspirin\n2. Heparin", None),
        ("The response rules out 2.", None),
        ("6", None),
    ],
}


@pytest.mark.parametrize(
    ("read", "verdict", "grade"), [(read, *case) for read in CASES for case in CASES[read]]
)
def test_verdicts(read, verdict, grade):
    assert read(verdict) == grade


SCALES = [
    (BINARY, {"0": 0, "1": 1}),
    (UP_TO_FIVE, {str(n): n for n in range(6)}),
    (LETTER, {"A": True, "B": False, "CORRECT": True, "INCORRECT": False}),
    (reread, {"2": 2, "3": 3, "NONE": "none"}),
]
LABELLED = ["Grade: {}", "**Score:** {}", "Verdict: **{}**.", "### Grade\n{}", "\\boxed{{{}}}"]
BARE = ["{}", "**{}**", "{}.", "<think>Score: 4</think>{}"]
EXPLANATIONS = st.lists(
    st.sampled_from(
        [
            "The reference answer is {}.",
            "The correct answer is {}.",
            "The response's final answer is {}.",
            "Reference answer: {}",
            "The model said {}, which I compared with the key.",
            "If it had matched, the grade would be {}.",
            "A score of {} would need more.",
            "Such responses usually get a score of {}.",
            "The highest possible score is {}.",
            "Confidence score: {}",
            "Therefore the best answer is {}.",
            "Actually, the reference answer is {}.",
            "Explanation: the image shows {}.",
        ]
    ),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize(("read", "scale"), SCALES)
@given(data=st.data(), explanations=EXPLANATIONS)
def test_an_explanation_never_replaces_a_grade(read, scale, data, explanations):
    grade, other = data.draw(st.permutations(list(scale)))[:2]
    declared = data.draw(st.sampled_from(LABELLED + BARE)).format(grade)
    explanation = "\n".join(explanations).replace("{}", other)
    assert read(f"{declared}\n{explanation}") == scale[grade]
    assert read(f"{explanation}\n\n{declared}") == scale[grade]
    assert read(f"Grade: {grade}. {explanation}") == scale[grade]
    assert read(f"{grade} - {explanation}") == scale[grade]
    assert read(json.dumps({"grade": grade, "reason": explanation})) == scale[grade]


@pytest.mark.parametrize(("read", "scale"), SCALES)
@given(data=st.data())
def test_a_later_grade_does_and_a_hedge_is_none(read, scale, data):
    first, second = data.draw(st.permutations(list(scale)))[:2]
    turn = data.draw(st.sampled_from(["Final grade: {}", "On reflection, the score is {}."]))
    declared = data.draw(st.sampled_from(LABELLED + BARE)).format(first)
    assert read(f"{declared}\n{turn.format(second)}") == scale[second]
    if scale[first] != scale[second]:
        assert read(f"Grade: {first} or {second}") is None


@given(st.lists(st.integers(1, 10), min_size=4, max_size=4), st.data())
def test_an_explanation_never_replaces_a_pair_of_ratings(numbers, data):
    forms = ["A: {}\nB: {}", "**A:** {}/10\n**B:** {}/10", "A: {}, B: {}", '{{"A": {}, "B": {}}}']
    explanations = [
        "Your explanation: the options are A: {}, B: {}.",
        "Reason:\nA: {}\nB: {}",
        "Answer A: {} lesions\nAnswer B: {} lesions",
        "The question offers two counts, A: {}; B: {}.",
    ]
    declared = data.draw(st.sampled_from(forms)).format(*numbers[:2])
    explanation = data.draw(st.sampled_from(explanations)).format(*numbers[2:])
    assert PAIR(f"{declared}\n{explanation}") == tuple(numbers[:2])


@given(st.text() | st.text(alphabet='0125AB.:-/ \n|{}"'))
def test_any_text_gives_a_grade_on_the_scale_or_none(verdict):
    assert BINARY(verdict) in (0, 1, None)
    assert LETTER(verdict) in (True, False, None)
    assert reread(verdict) in (*range(1, 6), "none", None)
    assert all(0 <= rating <= 10 for rating in PAIR(verdict) or ())
