"""The pack's keys in the harness's `--metadata`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError, field_validator

from medtasks.errors import MedtasksError


class Settings(BaseModel, frozen=True):
    """The harness mixes the model's arguments, keys included, into metadata: these alone stay."""

    data_dir: Path | None = None
    subset: PositiveInt | None = None
    draws: PositiveInt | None = None  # for tasks that sample
    repeats: PositiveInt | None = None  # how often each item is asked, in place of the YAML's
    reasoning_tokens: NonNegativeInt = 16_384  # beside a task's cap, for a model that reasons
    allow_missing: bool = False
    fold_system: bool = False
    reuse_prefixes: bool | None = None  # None: with images, or in half precision
    continuous_batching: bool | Literal["auto"] = False  # "auto": in float32 on a CPU
    chooses_concurrency: bool = False  # as `medtasks run` does, unless num_concurrent is given
    # Model arguments, which tell a user's value from the harness's default.
    max_images: int | None = None
    image_max_side: PositiveInt | None = None
    image_width: int | None = None
    image_height: int | None = None
    max_retries: int | None = None
    num_concurrent: int | None = None
    timeout: float | None = None
    enable_thinking: bool | None = None
    chat_template_args: dict[str, Any] | None = None

    @property
    def template_arguments(self) -> dict[str, Any]:
        return template_arguments(self)

    @property
    def leaves_concurrency_open(self) -> bool:
        return self.chooses_concurrency and self.num_concurrent is None

    @field_validator(
        "subset", "draws", "repeats", "reasoning_tokens", "image_max_side", mode="before"
    )
    @classmethod
    def _not_a_switch(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("it should be a number")
        return value

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> "Settings":
        try:
            return cls.model_validate(metadata)
        except ValidationError as error:
            fault = error.errors()[0]
            raise MedtasksError(
                f"--metadata has {fault['loc'][0]}={fault['input']!r}. {fault['msg']}."
            ) from None


def template_arguments(holder: object) -> dict[str, Any]:
    """For the chat template, from these settings or from a model that keeps them alike."""
    thinking = getattr(holder, "enable_thinking", None)
    switch = {} if thinking is None else {"enable_thinking": thinking}
    return {**(getattr(holder, "chat_template_args", None) or {}), **switch}
