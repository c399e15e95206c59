"""The readers of final letters, labels, lists of names and tagged words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medtasks.replies.choice import read_choice
from medtasks.replies.labels import read_labels
from medtasks.replies.name_lists import normalised, read_names, read_names_after_bar
from medtasks.replies.tagged_words import read_tagged_mentions

OPTIONS = {"A": "Small molecule", "B": "Biotech", "C": "Vaccine", "D": "Gene therapy"}
LABELS = {"cell death": ("CD",), "growth and spread": ("A", "metastasis"), "ageing": ("AG",)}


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("A is too small, and C is wrong.\n\nANSWER: B", "B"),
        ("ANSWER: A\nWait, that is wrong.\n**ANSWER:** **C**", "C"),
        ("ANSWER: A\nOn reflection the answer is (D).", "D"),
        ("ANSWER: $B$", "B"),
        ("'ANSWER: B'", "B"),
        ("answer: b", "B"),
        ("ANSWER:\nB", "B"),
        ("ANSWER: B. Biotech", "B"),
        ("ANSWER: B\nA vaccine would be wrong, and so would option D.", "B"),
        ("Let me restate it.\nQuestion: What is it?\nIt is a protein.\nANSWER: B", "B"),
        ("ANSWER: B\n\nQuestion: And the next?\nANSWER: C", "B"),
        (" B\n\nQuestion: And the next?\nAnswer: C", "B"),
        ("The answer is a vaccine.", "C"),
        ("D) Gene therapy", "D"),
        ("biotech", "B"),
        ("<think>ANSWER: A</think>ANSWER: D", "D"),
        ("<think>ANSWER: A", None),
        ("ANSWER: A or B", None),
        ("ANSWER: A, B", None),
        ("ANSWER: A\nANSWER: E", None),
        ("ANSWER: $LETTER", None),
        ("", None),
    ],
)
def test_a_final_letter(reply, letter):
    assert read_choice(reply, OPTIONS) == letter


@given(st.lists(st.sampled_from(["A", "Vaccine", "ANSWER: C", "not B", "\n", "wait", "?"])))
def test_the_last_answer_line_decides_whatever_precedes_it(words):
    assert read_choice(" ".join(words) + "\nANSWER: D", OPTIONS) == "D"


@pytest.mark.parametrize(
    ("reply", "labels"),
    [
        ("Cell death; Growth & spread", {"cell death", "growth and spread"}),
        ("(AG), (A)", {"ageing", "growth and spread"}),
        ("3.\n- 1) dying", {"ageing", "cell death"}),
        ("1, 3 and 7", {"ageing", "cell death"}),
        ("2 apply:\n1. Ageing\n2. **Metastasis**", {"ageing", "growth and spread"}),
        ("A CD study, of 3 mice.\n1.5 mg", set()),
    ],
)
def test_several_labels(reply, labels):
    assert read_labels(reply, LABELS) == labels


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        ("Drugs:\n1. **Aspirin** - for pain\n2) Codeine: at night\n- aspirin", "aspirin codeine"),
        ("Ibuprofen (Advil, Motrin), Codeine; water.", "ibuprofen codeine water"),
        ("5-Hydroxytryptophan\nInsulin, Aspart (Novolog)", "5hydroxytryptophan insulinaspart"),
        ("<think>Aspirin</think>None.", ""),
    ],
)
def test_a_list_of_names(reply, names):
    assert read_names(reply) == names.split()


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        ("7 | <recognized entities> \n7 | <Gout>, heart-failure.", {"gout", "heartfailure"}),
        ("7 | cleft lip, palate, gout", {"cleftlippalate", "gout"}),
        ("7 | none", set()),
        ("7 |", set()),
        ("None.", set()),
        ("It mentions gout.", None),
        ("", None),
    ],
)
def test_names_after_a_bar(reply, names):
    assert read_names_after_bar(reply, {"cleftlippalate"}) == names


@pytest.mark.parametrize(
    ("reply", "mentions"),
    [
        ("heart\tB-Disease\nfailure\ti-disease\nand\tO\ngout\tI", ["heart failure", "gout"]),
        ("```\ngout B\nasthma   B\n```", ["gout", "asthma"]),
        ("| Word | Tag |\n|--|--|\n| gout | **B** |", ["gout"]),
        ("heart\tB\naspirin\tB-Chemical\nfailure\tI", ["heart", "failure"]),
        ("the\tO", []),
        ("They lack vitamin B", None),
        ("", None),
    ],
)
def test_tagged_words(reply, mentions):
    assert read_tagged_mentions(reply, "Disease") == mentions


@given(st.text("AB1|:,.()\t\n -é*", max_size=60))
def test_any_text_is_read_to_something_allowed(reply):
    assert read_choice(reply, OPTIONS) in (*OPTIONS, None)
    assert read_labels(reply, LABELS) <= set(LABELS)
    names = [*read_names(reply), *(read_names_after_bar(reply, {"ab"}) or ())]
    assert all(name and name == normalised(name) for name in names)
    assert all(set(name) <= {*reply, " "} for name in read_tagged_mentions(reply, "X") or ())
