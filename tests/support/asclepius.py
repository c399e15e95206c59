"""What the real Asclepius rows look like in a request."""

from tests.support.shared import shared_json


def image_ids(row):
    return tuple(image for image in (row["image_id"], row["image_id2"]) if image)


def user_text(row):
    if 2710 <= row["question_id"] <= 2859:
        return shared_json("asclepius/prompts.json")["report_prompt"]
    return f"Question:\n{row['question']}\nAnswer:\n"


SENTENCES = (
    *("The image shows {}.", "The answer is {}.", "**{}**", "This is {}.", "I think it's {}."),
    *("Answer: {}\n\nExplanation: it looks typical.", "It is most likely {}.", "{} is shown here."),
    *("Based on the image, it appears to be **{}**.", "{}, as seen in the image."),
    "The findings are consistent with {}. Please consult a doctor.",
    "Sure! Here is my answer:\n\n{}",
)


def is_short(row):
    """Whether it is an open question whose gold answer is a few words."""
    is_open = row["question_type"].lower() in (
        "open-question",
        "closed_modality",
        "closed_location",
    )
    return is_open and len(str(row["answer"]).split()) <= 5 and "\n" not in str(row["answer"])
