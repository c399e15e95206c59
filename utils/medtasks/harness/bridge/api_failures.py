"""Failures of the harness's own API client: with their cause and remedy, and without the key."""

import asyncio
import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from json import JSONDecodeError
from traceback import walk_tb
from typing import Any

import aiohttp
import requests

from medtasks.base.redaction import Secrets, without_secrets
from medtasks.errors import ServiceError

_LOGGERS = ("lm_eval.models.api_models", "lm_eval.models.litellm_llms")
_SERVERS_WORDS = re.compile(r"(error message:|Response text:|Exception:).*", re.DOTALL)


@contextmanager
def discreet_failures(model_args: Mapping[str, Any]) -> Iterator[None]:
    """Both repairs below, for an API model that is yet to be built."""
    address, header = str(model_args.get("base_url") or ""), model_args.get("header")
    keys = {name: value for name, value in os.environ.items() if name.endswith("_API_KEY")}
    secrets = Secrets(address, keys | (dict(header) if isinstance(header, Mapping) else {}))
    with explaining_failures(address), discreet_log(secrets):
        yield


@contextmanager
def explaining_failures(base_url: object) -> Iterator[None]:
    """Without the error's own text, which can quote the key."""
    try:
        yield
    except (
        requests.RequestException,
        aiohttp.ClientError,
        asyncio.TimeoutError,
        JSONDecodeError,
    ) as error:
        cause = f"status {status}" if (status := status_of(error)) else type(error).__name__
        address = without_secrets(base_url or "the server")
        raise ServiceError(
            f"A request failed ({cause}). Check that {address} is up and takes this model and key."
        ) from None


def status_of(error: Exception) -> int | None:
    response = getattr(error, "response", error)
    return getattr(response, "status_code", None) or getattr(response, "status", None)


@contextmanager
def discreet_log(secrets: Secrets, *, withholds: bool = False) -> Iterator[None]:
    """That client logs a failed request with its headers, and all that the server said of it."""

    def redact(record: logging.LogRecord) -> bool:
        record.msg, record.args = secrets.out_of_error(record.getMessage()), None
        if withholds:
            record.msg = _SERVERS_WORDS.sub(
                r"\1 (left out, as it may quote the prompt)", record.msg
            )
        return True

    # Never removed: asyncio logs an abandoned request when it is collected, even after the run.
    logging.getLogger("asyncio").addFilter(_is_not_abandoned_request)
    loggers = list(map(logging.getLogger, _LOGGERS))
    for logger in loggers:
        logger.addFilter(redact)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(redact)


def _is_not_abandoned_request(record: logging.LogRecord) -> bool:
    """The client has logged such a failure already, where the key was taken out."""
    frames = walk_tb(record.exc_info[2] if record.exc_info else None)
    return all(frame.f_globals.get("__name__") not in _LOGGERS for frame, _ in frames)
