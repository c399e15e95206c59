"""What the real Asclepius rows look like in a request."""

from tests.support.shared import shared_json


def image_ids(row):
    return tuple(image for image in (row["image_id"], row["image_id2"]) if image)


def user_text(row):
    if 2710 <= row["question_id"] <= 2859:
        return shared_json("asclepius/prompts.json")["report_prompt"]
    return f"Question:\n{row['question']}\nAnswer:\n"
