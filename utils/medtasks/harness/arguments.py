"""The harness's `--model_args`."""

from typing import Any


def parsed_model_arguments(text: str) -> dict[str, Any]:
    from lm_eval.utils import simple_parse_args_string  # most callers never get here

    return dict(simple_parse_args_string(text))
