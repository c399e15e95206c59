"""The provenance record: what a results file says of one task's data, prompts, judge and losses."""

from typing import Any, Literal

from pydantic import BaseModel

from medtasks.base.completion import Rejection, Usage

FORMAT = 1

DataStatus = Literal["sample", "partial", "custom", "unverified", "official"]  # least trusted first


class TaskUsage(Usage, frozen=True):
    requests: int | None = None


class Caps(BaseModel):
    max_gen_toks: int | None = None
    reasoning_tokens: int = 0
    lowered_to: int | None = None


class Decoding(BaseModel, extra="allow"):
    """As it was sent, with any other generation argument. None: not sent."""

    do_sample: bool = False
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    repetition_penalty: float | None = None
    max_gen_toks: int | None = None
    until: list[str] = []


class ExamSide(BaseModel):
    cases: int
    made: int
    agreed: int


class Exam(BaseModel):
    passed: bool
    agreement: float
    right: ExamSide
    wrong: ExamSide


class Record(BaseModel, extra="allow"):
    """docs/data.md explains each key. Only those that were set are saved."""

    format: int = FORMAT
    pack_version: str | None = None
    # The data
    data: DataStatus = "custom"
    checksum: str = ""
    items: int = 0
    subset: int | None = None
    items_left_out: int = 0
    items_without_images: int = 0
    images: int = 0
    image_checksum: str | None = None
    demonstration_checksum: str | None = None
    caveat: str | None = None
    confidential: bool = False
    # A user's own task
    benchmark: str | None = None
    based_on: str | None = None
    changed: dict[str, Any] = {}
    # The prompts
    wording: str | None = None
    wording_checksum: str | None = None
    chat: bool | None = None
    instruction: str | None = None
    chat_template_args: dict[str, Any] = {}
    reasoning_closed: bool = False
    images_moved: bool = False
    image_max_side: int | None = None
    prompts_cut: int = 0
    # The responses
    decoding: Decoding | None = None
    seed: int | None = None
    draws: int | None = None
    repeats: int = 1
    caps: Caps = Caps()
    thinking: bool | None = None
    route: str | None = None
    served_model: str | None = None
    changed_fields: dict[str, str | None] = {}
    usage: TaskUsage = TaskUsage()
    items_scored: int | None = None
    rejected: int = 0
    rejected_items: dict[str, Rejection] = {}
    failed: int = 0
    empty: int = 0
    error_texts: int = 0
    other_model: int = 0
    unknown_finish: int = 0
    unknown_finish_reasons: list[str] = []
    lost_items: dict[str, str] = {}
    replies: int = 0
    cut_off: int = 0  # of the replies
    cut_off_items: int | None = None
    at_cap: int = 0
    looping: int = 0
    # The scores
    judge: str | None = None
    judge_wording: str | None = None
    judge_changed_fields: dict[str, str | None] | None = None
    judge_failures: int = 0
    judge_exam: Exam | None = None
    reread: dict[str, Any] = {}
    repeat_scores: dict[str, list[float | None]] = {}
    undefined: dict[str, str] = {}

    @property
    def own(self) -> dict[str, Any]:
        """The keys that a benchmark has added."""
        return self.model_extra or {}

    def add(self, part: "Record") -> None:
        """Take over all that is set in the other."""
        for name in [*part.model_fields_set, *part.own]:
            setattr(self, name, getattr(part, name))

    def joined(self, part: "Record") -> "Record":
        whole = self.model_copy()
        whole.add(part)
        return whole

    def as_saved(self) -> dict[str, Any]:
        saved = self.model_dump(exclude_unset=True)
        return {key: value for key, value in saved.items() if value or key not in _ONLY_IF_ANY}


_ONLY_IF_ANY = frozenset(
    {"looping", "repeat_scores"}
    | {"benchmark", "based_on", "changed", "caveat", "subset", "route", "chat_template_args"}
    | {"reasoning_closed", "prompts_cut", "rejected_items", "changed_fields", "undefined"}
    | {"unknown_finish_reasons", "lost_items", "image_max_side"}
)
