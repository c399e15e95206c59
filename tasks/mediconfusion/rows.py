"""The pairs of `dataset.json`. Their captions give the answers away, and are never read."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from medtasks.data.fields import Identifier, Text, TextList
from medtasks.data.rows import Row
from medtasks.data.source import Item

_Letter = Annotated[Literal["A", "B"], BeforeValidator(lambda value: str(value).strip().upper())]


class Pair(Row):
    id: Identifier
    question: Text
    option_a: Text = Field(alias="option_A")
    option_b: Text = Field(alias="option_B")
    im_1_local: Identifier
    im_2_local: Identifier
    im_1_correct: _Letter
    im_2_correct: _Letter
    category_1: TextList = Field(default_factory=list)
    category_2: TextList = Field(default_factory=list)

    def as_items(self) -> list[Item]:
        sides = (
            (self.im_1_local, self.im_1_correct, self.category_1),
            (self.im_2_local, self.im_2_correct, self.category_2),
        )
        return [
            {
                "id": f"{self.id}_{side}",
                "pair": self.id,
                "question": self.question,
                "options": [self.option_a, self.option_b],
                "target": key,
                "images": [image],
                "categories": categories,
            }
            for side, (image, key, categories) in enumerate(sides, 1)
        ]
