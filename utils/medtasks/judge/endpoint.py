"""The judge's endpoint, as the user names it in the environment. There is no default."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_cache_path
from pydantic import (
    BaseModel,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)

from medtasks.errors import MedtasksError

_PREFIX = "MEDTASKS_JUDGE_"


class Endpoint(BaseModel, frozen=True):
    model: str
    url: str
    key: SecretStr = SecretStr("")
    concurrency: PositiveInt = 8
    timeout: PositiveFloat = 120
    retries: NonNegativeInt = 5
    cache: Path = Field(default_factory=lambda: user_cache_path("medtasks") / "judge")

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        """Messages and cache keys hold the address, so it must hold no secret."""
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("it should look like https://host/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError(f"it should end in /v1, with any key in {_PREFIX}KEY")
        return url.rstrip("/").removesuffix("/chat/completions")

    @classmethod
    def from_environment(cls) -> "Endpoint":
        given = {
            name: value
            for name in cls.model_fields
            if (value := os.environ.get(_PREFIX + name.upper(), "").strip())
        }
        if not {"model", "url"} <= given.keys():
            raise MedtasksError(
                f"This needs a judge. Set {_PREFIX}MODEL, {_PREFIX}URL (ending in /v1) and, if "
                f"the server wants one, {_PREFIX}KEY. Questions and responses will be sent there."
            )
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            raise MedtasksError(f"{_PREFIX}{str(fault['loc'][0]).upper()}: {cause}.") from None
