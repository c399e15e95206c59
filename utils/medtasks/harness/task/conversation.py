"""Putting an instruction, demonstrations and an item together, as plain text or as a chat."""

from collections.abc import Sequence
from dataclasses import dataclass

ChatMessage = dict[str, str]


@dataclass(frozen=True)
class Conversation:
    user_instruction: str  # the harness's --system_instruction
    description: str  # the key of that name in the task's YAML
    instruction: str
    header: str
    demonstrations: Sequence[tuple[str, str]]  # question and answer
    question: str
    answer_delimiter: str
    demonstration_delimiter: str

    def as_text(self) -> str:
        return self._system_prefix() + self._single_turn()

    def as_chat(self, *, multi_turn: bool, system_role: bool) -> list[ChatMessage]:
        """Without a system role, its text opens the first user turn."""
        if multi_turn:
            turns = [text for pair in self.demonstrations for text in pair] + [self.question]
            turns[0] = self.header + turns[0]
        else:
            turns = [self._single_turn()]
        system = self._system_prefix()
        if not system_role:
            turns[0] = system + turns[0]
        messages = [
            {"role": "assistant" if index % 2 else "user", "content": text}
            for index, text in enumerate(turns)
        ]
        if system and system_role:
            messages.insert(0, {"role": "system", "content": system.strip()})
        return messages

    def _system_prefix(self) -> str:
        users = f"{self.user_instruction}\n\n" if self.user_instruction else ""
        runs_on = self.description and not self.description[-1].isspace()
        return users + self.description + ("\n\n" if runs_on else "") + self.instruction

    def _single_turn(self) -> str:
        shown = "".join(
            question + self.answer_delimiter + answer + self.demonstration_delimiter
            for question, answer in self.demonstrations
        )
        return self.header + shown + self.question
