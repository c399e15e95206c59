"""Yes or no as a sentence. The replies are model-written and model-labelled."""

import pytest

from medtasks.replies.choice import read_polarity

CASES = [
    ("Is the margin well-defined?", "yes", ["The margin is well-defined."]),
    ("Is the cyst homogenous?", "yes", ["The cyst is homogeneous."]),
    ("Is there a risk of rupture?", "no", ["There is no risk of rupture."]),
    (
        "Is there an acute infarction?",
        "no",
        [
            "There is no infarction.",
            "No hemorrhage, mass or infarction.",
            "No acute infarction is seen in the image.",
            "The MRI does not show any signs of acute infarction.",
            "An acute infarction is not present.",
            "The brain looks normal, without acute infarction.",
            "There isn't an acute infarction.",
            "There is no hemorrhage, mass, or acute infarction.",
            "Acute infarction is absent.",
            "The image shows no evidence of an infarct.",
            "I do not see an acute infarction.",
            "I can't see any acute infarction.",
            "Negative for acute infarction.",
        ],
    ),
    (
        "Is there an acute infarction?",
        "yes",
        [
            "There is an acute infarction in the left MCA territory.",
            "The image shows an acute infarct.",
            "Acute infarction is present, with no hemorrhage.",
            "There is no hemorrhage, but there is an acute infarction.",
            "There is no hemorrhage and an acute infarction is seen.",
            "The findings are consistent with acute infarction.",
        ],
    ),
    (
        "Is there an acute infarction?",
        None,
        [
            "An acute infarction is an area of dead tissue caused by lost blood supply.",
            "There may be an acute infarction.",
            "An acute infarction cannot be excluded.",
            "There is a chronic infarction.",
            "There is no acute hemorrhage.",
            "There is no acute or chronic hemorrhage.",
            "It is not possible to tell if there is an acute infarction.",
            "The image is a brain MRI.",
            "To diagnose an acute infarction, DWI is needed.",
            "Acute infarction appears as a bright area on DWI.",
        ],
    ),
    (
        "Does the liver look normal ?",
        "yes",
        [
            "The liver appears normal in size and shape.",
            "The liver is unremarkable.",
            "The liver does not show any abnormalities.",
            "The liver looks healthy.",
        ],
    ),
    (
        "Does the liver look normal ?",
        "no",
        ["The liver appears abnormal.", "The liver does not look normal."],
    ),
    (
        "Is there any abnormality in the spleen?",
        "no",
        ["The spleen appears normal.", "There are no abnormalities in the spleen."],
    ),
    (
        "Does the picture contain liver?",
        "yes",
        [
            "The picture contains the liver.",
            "The liver is visible in this CT.",
            "The image shows the liver and the spleen.",
        ],
    ),
    (
        "Does the picture contain liver?",
        "no",
        [
            "The liver is not visible.",
            "The picture does not contain the liver.",
            "The image shows the lungs, not the liver.",
        ],
    ),
    (
        "Does the X-ray image show signs of Pneumothorax?",
        "no",
        ["There is no pneumothorax.", "The chest X-ray does not show any signs of pneumothorax."],
    ),
    (
        "Does the X-ray image show signs of Pneumothorax?",
        "yes",
        ["There is a right-sided pneumothorax.", "The X-ray shows signs of pneumothorax."],
    ),
    ("Does the X-ray image show signs of Pneumothorax?", None, ["This is not an X-ray."]),
    ("is this a ct scan?", "yes", ["This is a CT scan of the abdomen.", "The image is a CT."]),
    ("is this a ct scan?", "no", ["This is an MRI, not a CT scan."]),
    ("Is the mass calcified?", "no", ["The mass is not calcified.", "The mass is non-calcified."]),
    ("Is the mass calcified?", None, ["There is no mass effect.", "The mass is round."]),
    (
        "Is the heart enlarged?",
        "yes",
        [
            "The heart is mildly enlarged with no effusion.",
            "There is enlargement of the heart.",
            "It is enlarged.",
        ],
    ),
    (
        "Is the heart enlarged?",
        "no",
        ["It is not enlarged.", "There is no enlargement of the heart."],
    ),
    (
        "Is the heart enlarged?",
        None,
        ["The liver is enlarged.", "The heart is not visible.", "The liver is not enlarged."],
    ),
    (
        "Does the image show Cancer-associated Stroma (STR)?",
        "yes",
        ["The image shows cancer-associated stroma."],
    ),
    (
        "Is the left lung bigger than the right lung?",
        None,
        ["The right lung is bigger than the left lung."],
    ),
    (
        "Is a pneumothorax present in the left apex?",
        None,
        [
            "There is a pneumothorax in the right apex.",
            "There is no pneumothorax in the right apex.",
        ],
    ),
    ("Is a pneumothorax present in the left apex?", "no", ["There is no pneumothorax."]),
    (
        "Are there more than 14 nuclei in the histopathology image?",
        None,
        ["There are 14 nuclei.", "There are no more than 20 nuclei."],
    ),
    (
        "Are there more than 14 nuclei in the histopathology image?",
        "yes",
        ["There are more than 14 nuclei."],
    ),
    ("梗塞はありますか？", "no", ["梗塞は認められません。"]),
    ("梗塞はありますか？", "yes", ["左葉に梗塞があります。"]),
    ("是否有梗死？", "no", ["图像中未见梗死。"]),
    ("是否有梗死？", "yes", ["可见梗死。"]),
    (
        "Is there an effusion?",
        "yes",
        [
            '{"answer": "yes"}',
            '{"answer": true}',
            "**Yes**, there is.",
            "Yes\n\nNo pneumothorax.",
            "【回答】はい",
            "Answer: Yes. There is no doubt; no, really, it is large.",
            "Yes, there is a small effusion. There is no effusion on the left.",
        ],
    ),
]


@pytest.mark.parametrize(
    ("question", "polarity", "reply"),
    [(*case, reply) for *case, replies in CASES for reply in replies],
)
def test_reading(question, polarity, reply):
    assert read_polarity(reply, question) == polarity
