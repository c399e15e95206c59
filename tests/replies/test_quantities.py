"""Options that are numbers, and responses that give two options."""

import random

import pytest

from medtasks.choices import lettered
from medtasks.replies.choice import read_choice

ANGLES = ["−40度", "−20度", "0度", "20度", "40度"]
DOSES = ["5 mg", "50 mg", "500 mg", "0.5 mg", "2500 mg"]
RANGES = ["<5 mm", "5–10 mm", "10 mm", "> 10 mm", "1,000-2,000 mm"]
BARE = ["2", "10", "20", "1/4", "-2"]
FORMS = [
    "{}",
    "The answer is {}.",
    "**{}**",
    "答えは{}です。",
    '{{"answer": "{}"}}',
    "\\boxed{{{}}}",
]


@pytest.mark.parametrize(
    ("options", "said", "letter"),
    [
        *((ANGLES, f"{sign}20度", "B") for sign in ("-", "−", "–", "－", "ー", "マイナス")),
        (ANGLES, "+20度", "D"),
        (ANGLES, "-20 度", "B"),
        (ANGLES, "-60度", None),
        (ANGLES, "20〜40度", None),
        (ANGLES, "20度から40度", None),
        (ANGLES, "20度以上", None),
        *((DOSES, said, "E") for said in ("2,500 mg", "2 500 mg", "2，500mg", "2500.0 mg")),
        *((DOSES, said, "D") for said in (".5 mg", "0.50 mg", "0.5mg")),
        *((DOSES, f"{n} mg", None) for n in ("1,500", "1 500", "0,5", "2.5", "1/5", "-5", "<5")),
        *((DOSES, f"5{to}50 mg", None) for to in ("-", "–", " - ", " to ", "~", " or ", " mg-")),
        (DOSES, "between 5 and 50 mg", None),
        (DOSES, "≥ 50 mg", None),
        *((DOSES, f"50 mg{per}", None) for per in ("/kg", " per kg", "/m²", "/dL", "/kg/day")),
        *((DOSES, f"50 mg{per}", "B") for per in ("/day", " per dose")),
        *((RANGES, said, "B") for said in ("5-10 mm", "5 to 10 mm", "5 mm - 10 mm")),
        (RANGES, "< 5 mm", "A"),
        (RANGES, "10 mm", "C"),
        (RANGES, ">10 mm", "D"),
        (RANGES, "1000–2000 mm", "E"),
        (BARE, "minus 2", "E"),
        (BARE, "¼", "D"),
        *((BARE, said, None) for said in ("1/2", "1:20", "10^3", "20,000", "2-3", "2 x 10^5")),
    ],
)
def test_a_number_is_read_whole(options, said, letter):
    for form in FORMS:
        assert read_choice(form.format(said), lettered(options)) == letter, form


@pytest.mark.parametrize(
    ("question", "said", "letter"),
    [
        ("What is the dose per kilogram?", "50 mg/kg", "B"),
        ("A child of 10 kg needs what dose?", "50 mg/kg", None),
        ("What is the dose per kg?", "50 mg/dL", None),
        ("What is the dose?", "B, 50 mg/kg", "B"),
    ],
)
def test_a_dose_by_weight_is_the_option_only_where_that_is_asked(question, said, letter):
    assert read_choice(f"Answer: {said}", lettered(DOSES), question) == letter


def test_no_other_number_chooses_an_option():
    generator = random.Random(0)
    for _ in range(300):
        numbers = generator.sample(range(100, 1000), 4)
        options = lettered([f"{number} mg" for number in numbers])
        form, number, digit = generator.choice(FORMS), numbers[1], generator.randint(1, 9)
        assert read_choice(form.format(f"{number}.0mg"), options) == "B"
        lead = generator.choice(["-", "−", "{},", "{}.", "{}-", "{}/", "{} to ", "{}"])
        reply = form.format(f"{lead.format(digit)}{number} mg")
        assert read_choice(reply, options) is None, reply


DRUGS = lettered(["Heparin", "Warfarin", "Aspirin", "Alteplase"])
MARKS = [
    "{}",
    "({})",
    "**{}**",
    "\\boxed{{{}}}",
    "$\\boxed{{\\text{{{}}}}}$",
    "<answer>{}</answer>",
]
LINKS = [
    " and ",
    " or ",
    " + ",
    "+",
    ", ",
    " & ",
    "/",
    " plus ",
    " as well as ",
    " and also ",
    "と",
    *(" with ", " combined with ", " followed by ", " and then ", " versus ", " vs "),
    *(". Also ", ". Or ", ". And ", ". Alternatively, ", ".\nIn addition, "),
]


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("mark", MARKS)
def test_two_options_are_no_answer(mark, link):
    for lead in ("", "The answer is ", "Both fit.\n\nAnswer: "):
        for first, second in ("AC", "DB"):
            reply = lead + mark.format(first) + link + mark.format(second)
            assert read_choice(reply, DRUGS) is None, reply


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("\\boxed{A} (Heparin) and \\boxed{C} (Aspirin)", None),
        ("\\[ \\boxed{A} \\quad \\text{and} \\quad \\boxed{C} \\]", None),
        ("\\boxed{A}\n\\boxed{C}", None),
        ("\\boxed{A} or C", None),
        ("\\boxed{A + C}", None),
        ("\\boxed{A \\& C}", None),
        ("Heparin + Aspirin", None),
        ("a + c", None),
        ("Answer: A (or possibly C)", None),
        ("Answer: A and Answer: C", None),
        ("\\boxed{A}, or alternatively \\boxed{C}", None),
        ('{"answer": ["A", "C"]}', None),
        ("\\boxed{A}. Wait, that is wrong: \\boxed{C}", "C"),
        ("Not \\boxed{A} but \\boxed{C}", "C"),
        ("\\boxed{C} \\boxed{C}", "C"),
        ("\\boxed{C} and A is wrong.", "C"),
        ("Leaving out A and B, answer: C", "C"),
        ("C, and also A is wrong.", "C"),
        ("Answer: A\nAlternatively, the answer is C.", None),
        ("答えはAです。またはCです。", None),
        ("Answer: A. Or rather, C.", "C"),
        ("\\boxed{A}. Or rather, \\boxed{C}.", "C"),
        ("Answer: A, with C as a close second.", "A"),
        ("Answer: A. Also, C is wrong.", "A"),
        ("Answer: A. Alternatively, C could serve in renal failure.", "A"),
        ("\\boxed{A} looks tempting, but I go with \\boxed{C}.", "C"),
        ("Hepatitis A vs B calls for aspirin.", "C"),
        ("If not A then C.", "C"),
        ("If not \\boxed{A}, then \\boxed{C}.", "C"),
        ("At first \\boxed{A}. Then \\boxed{C}.", "C"),
    ],
)
def test_a_second_option_is_a_hedge_or_a_correction(reply, letter):
    assert read_choice(reply, DRUGS) == letter
