"""Turning a task's items into the prompts that a back end takes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from medtasks.base.settings import Settings
from medtasks.benchmark import IMAGE_PLACE, Prompt
from medtasks.data.images import ImageFile
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.harness.task.backend import Backend
from medtasks.harness.task.conversation import ChatMessage, Conversation
from medtasks.harness.task.system_role import has_system_role
from medtasks.task_spec import TaskSpec

ChatTemplate = Callable[..., Any]


class Question(NamedTuple):
    """One way of asking an item."""

    context: Any
    images: list[ImageFile]


@dataclass(frozen=True)
class Questions:
    """For one run of one task."""

    spec: TaskSpec
    settings: Settings
    wording: Wording
    prompts: Mapping[str, Sequence[Prompt]]  # by item id
    demonstrations: Mapping[str, Sequence[Item]]
    images: Mapping[str, ImageFile]
    backend: Backend | None
    chat_template: ChatTemplate | None
    multi_turn: bool
    users_instruction: str
    answer_delimiter: str
    demonstration_delimiter: str

    @cached_property
    def has_instruction(self) -> bool:
        return any(prompts[0].instruction for prompts in self.prompts.values())

    @cached_property
    def uses_system_role(self) -> bool:
        has_text = self.has_instruction or self.users_instruction or self.spec.description
        if self.settings.fold_system or not (has_text and self.chat_template):
            return False
        images = list(self.images.values())[:1]  # some templates object only with images
        question = f"question{IMAGE_PLACE * len(images)}"
        return has_system_role(lambda chat: self._as_chat(chat, images), question)

    def moves_images(self) -> bool:
        """Whether images that belong among the text end up elsewhere."""
        placed = any(prompts[0].images for prompts in self.prompts.values())
        if not (placed and self.chat_template and self.backend):
            return False
        return not self.backend.keeps_images_in_place()

    def about(self, item: Item) -> list[Question]:
        shown = [
            (self.spec.render(each, self.spec.hooks.prompt(each, self.wording)), each["target"])
            for each in self.demonstrations.get(item["id"], ())
        ]
        return [self._question(item, prompt, shown) for prompt in self.prompts[item["id"]]]

    def _question(self, item: Item, prompt: Prompt, shown: Sequence[tuple[str, str]]) -> Question:
        images, question = self._images(item, prompt), self.spec.render(item, prompt)
        if prompt.images is None:
            question += IMAGE_PLACE * len(images)
        drops_line = prompt.drop_first_line and "doc_to_text" not in self.spec.changed
        conversation = Conversation(
            user_instruction=self.users_instruction,
            description=self.spec.describe(item, prompt),
            instruction=prompt.instruction,
            header=prompt.header,
            demonstrations=shown,
            question=question.partition("\n")[2] if drops_line else question,
            answer_delimiter=self.answer_delimiter,
            demonstration_delimiter=self.demonstration_delimiter,
        )
        if self.chat_template is None:
            text = conversation.as_text()
            return Question(self.backend.text_prompt(text) if self.backend else text, images)
        chat = conversation.as_chat(multi_turn=self.multi_turn, system_role=self.uses_system_role)
        return Question(self._as_chat(chat, images), images)

    def _images(self, item: Item, prompt: Prompt) -> list[ImageFile]:
        if not (self.spec.has_images and self.backend):
            return []
        shown = item["images"] if prompt.images is None else prompt.images
        place = f"Item {item['id']} of {self.spec.name}"
        self.backend.check_image_count(len(shown), place, self.settings.max_images)
        return [self.images[image] for image in shown]

    def _as_chat(self, chat: list[ChatMessage], images: list[ImageFile]) -> Any:
        assert self.chat_template
        return self.backend.chat_prompt(chat, images) if self.backend else self.chat_template(chat)
