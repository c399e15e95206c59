"""Each case is model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medtasks.replies.open_answer import read_open_answer
from medtasks.replies.open_grading import Outcome, grade_open_answer


def outcome(reply, gold, question=""):
    return grade_open_answer(read_open_answer(reply, question), gold, question)


PLANE, MODALITY = "Along which plane was the MRI cut?", "Which modality made this picture?"
CELL, SIZE = "Name the cell under the arrow.", "How wide is the nodule?"
ORGAN, SLIDE = "Which is heavier here, kidney or liver?", "What is on the left slide?"


@pytest.mark.parametrize(
    ("question", "gold", "reply"),
    [
        ("", "Nucleolus", "The nucleolus."),
        ("", "Nucleolus", "Nucleoli"),
        ("", "Lung", "lungs"),
        ("", "Metastasis", "Metastases"),
        ("", "One", "1"),
        ("", "25", "twenty-five"),
        ("", "Brain edema", "Cerebral oedema"),
        ("", "cyst, hydatid", "The MRI shows a hydatid cyst."),
        ("", "Collagen type IV", "It is composed of type 4 collagen (a network)."),
        ("", "nf (neurofibroma)", "Neurofibromas"),
        ("", "Transient ischemic attack (TIA)", "TIA"),
        ("", "Osteon (Haversian system)", "Osteon"),
        ("", "Melanin - a pigment that shields the nucleus", "It is melanin."),
        ("", "Green/blue", "Blue"),
        ("", "Not seen", "It is not visible in this image."),
        ("", "Liver and spleen", "The two are:\n1. Spleen - on the left\n2. Liver - on the right"),
        (
            "",
            "diverticulitis",
            "The CT shows a thick wall and stranded fat, suggesting diverticulitis.",
        ),
        (
            "",
            "Halo nevus",
            "**Final Diagnosis:** Halo naevus. A definitive diagnosis is by biopsy.",
        ),
        ("", "Discoid eczema", "Nummular eczema or discoid eczema"),
        ("", "Tension pneumothorax", "Pneumothorax, specifically tension pneumothorax"),
        (PLANE, "sagittal", "Sagittal plane."),
        (PLANE, "sagittal", "It is in the **sagittal plane**. That parts left from right."),
        (PLANE, "sagittal", "This is a sagittal T2-weighted MRI of the lumbar spine."),
        (PLANE, "axial", "Axial (or transverse) plane"),
        (MODALITY, "us - ultrasound", "Ultrasound"),
        (MODALITY, "xr - plain film", "This is a chest X-ray."),
        (MODALITY, "ct w/contrast (iv)", "CT scan with intravenous contrast"),
        (SIZE, "2.5 cm", "The nodule measures approximately 25 mm."),
        (SIZE, "6 to 9 µm", "Between 6 and 9 microns"),
        (ORGAN, "Liver", "The liver is heavier than the kidney."),
        (SLIDE, "Thyroid", "The left slide shows **thyroid tissue**, recognisable by its colloid."),
        (CELL, "Monocyte", "The cell under the arrow is a monocyte, a type of white blood cell."),
        (
            CELL,
            "Monocyte",
            "This cell has a folded nucleus and much grey cytoplasm. It is a monocyte.",
        ),
        (CELL, "Monocyte", "It is not a lymphocyte, but a monocyte."),
        (CELL, "Monocyte", "A lymphocyte. Wait, it is a monocyte."),
        (CELL, "Monocyte", "<think>A basophil?</think>\\boxed{\\text{Monocyte}}"),
        (CELL, "Monocyte", "Monocyte\n\nQuestion: And this one?\nAnswer: Basophil"),
        (CELL, "Monocyte", '{"cell": "monocyte", "confidence": 0.9}'),
        (CELL, "Monocyte", '{"reason": "It is no basophil", "answer": "monocyte"}'),
        (CELL, "Monocyte", "### Answer\nMonocyte\n### Reasoning\nIts nucleus is folded."),
        (CELL, "Monocyte", "I can't be certain, but this looks like a monocyte."),
    ],
)
def test_spelling_and_wording_make_no_difference(question, gold, reply):
    assert outcome(reply, gold, question) is Outcome.RIGHT


@pytest.mark.parametrize(
    ("question", "gold", "reply"),
    [
        ("", "Pneumothorax", "There is no pneumothorax."),
        ("", "Pneumothorax", "Pneumothorax: absent"),
        ("", "Pneumothorax", "Pneumothorax (absent)"),
        ("", "Left lung", "Right lung"),
        ("", "Left lung", "Both lungs"),
        ("", "Acute cholecystitis", "Chronic cholecystitis"),
        ("", "Keratinized epithelium", "Non-keratinised epithelium"),
        ("", "Collagen type IV", "Type I collagen"),
        ("", "Endometrium (secretory)", "Endometrium (menstrual)"),
        ("", "2", "1 or 2"),
        ("", "Lung", "I'm sorry, I can't help with that."),
        ("", "Lung", ""),
        ("", "", "Lung"),
        (MODALITY, "mr - t2 weighted", "T1-weighted MRI"),
        (SIZE, "2.5 cm", "2.5 mm"),
        (SIZE, "6 to 9 µm", "6 to 12 µm"),
        (ORGAN, "Kidney", "The liver is heavier than the kidney."),
        (SLIDE, "Left atrium", "The left slide is the right atrium."),
        (CELL, "Monocyte", "Monocyte/basophil"),
        (CELL, "Monocyte", "A monocyte. It could also be a macrophage."),
        (CELL, "Monocyte", "A monocyte. Actually, it is a lymphocyte."),
        (CELL, "Monocyte", "Monocyte, basophil, myeloblast"),
    ],
)
def test_what_contradicts_the_gold_answer_or_hedges_is_wrong(question, gold, reply):
    assert outcome(reply, gold, question) is Outcome.WRONG


@pytest.mark.parametrize(
    ("question", "gold", "reply"),
    [
        ("", "Tinea", "Tinea pedis"),
        ("", "Tension pneumothorax", "Pneumothorax"),
        ("", "Carcinoma", "Carcinoma in situ"),
        ("", "Head", "Head of the pancreas"),
        ("", "Ileum", "Ileus"),
        ("", "Psoriasis", "Lichen planus (psoriasis)"),
        ("", "Psoriasis", "Perhaps psoriasis"),
        ("", "aml (angiomyolipoma)", "AML (acute myeloid leukemia)"),
        ("", "Left lung, right", "Right lung, left"),
        ("", "They carry oxygen to the tissues", "Gas exchange"),
        (ORGAN, "Kidney", "The kidney is lighter than the liver."),
        (SLIDE, "Left atrium", "The left slide is an atrium."),
    ],
)
def test_what_the_rule_cannot_tell_earns_nothing(question, gold, reply):
    assert outcome(reply, gold, question) is Outcome.UNDECIDED


PIECES = (
    *("liver", "not ", " or ", "(", ")", "**", "Answer:", "\n", ". ", ", ", " - ", " is ", "1"),
    *("{", '"', "肝", "IV", "µm", "but ", "actually, ", "?", ":", "- ", "a ", "#", "/", "hundred"),
)


@given(*[st.lists(st.sampled_from(PIECES), max_size=14).map("".join)] * 3)
def test_any_text_is_graded_and_without_the_gold_word_earns_nothing(reply, gold, question):
    assert outcome(reply, gold, question) in Outcome
    assert outcome(reply, "spleen", question) is not Outcome.RIGHT
