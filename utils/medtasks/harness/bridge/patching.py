"""Applying a repair only where the harness looks as the repair expects."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import lm_eval
from packaging.specifiers import SpecifierSet

from medtasks.errors import MedtasksError

SUPPORTED_HARNESS = SpecifierSet(">=0.4.13.dev0,<0.5", prereleases=True)


def misfit(cause: str) -> MedtasksError:
    return MedtasksError(
        f"medtasks' repairs do not fit lm-eval {lm_eval.__version__}: {cause}. "
        "Run `pip install lm-eval==0.4.13`, or upgrade medtasks."
    )


def require_supported_harness() -> None:
    if lm_eval.__version__ not in SUPPORTED_HARNESS:
        raise misfit("they are written for 0.4.13 and its patch releases")


def takes(function: Callable[..., Any], *parameters: str) -> bool:
    return set(parameters) <= set(inspect.signature(function).parameters)


def required(owner: object, name: str, *parameters: str) -> Callable[..., Any]:
    """The function `owner.name`, which must take `parameters`."""
    function: Callable[..., Any] | None = getattr(owner, name, None)
    if function is None or not takes(function, *parameters):
        raise misfit(f"it has no {name}({', '.join(parameters)})")
    return function


def require_attributes(owner: object, *names: str) -> None:
    if missing := [name for name in names if not hasattr(owner, name)]:
        raise misfit(f"its {getattr(owner, '__name__', type(owner).__name__)} has no {missing[0]}")


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    """Shadow an attribute of one object for a while; its class and other objects stay stock."""
    require_attributes(owner, name)
    own = vars(owner)
    had_own, previous = name in own, own.get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if had_own:
            setattr(owner, name, previous)
        else:
            delattr(owner, name)
