"""Leaving a program's random numbers as they would have been."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np


@contextmanager
def keeping_random_state() -> Iterator[None]:
    """Of Python, NumPy and torch. It imports no torch, and starts no GPU."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            for devices in (torch.cuda, torch.xpu):
                if devices.is_initialized():
                    undo.callback(devices.set_rng_state_all, devices.get_rng_state_all())
                else:  # they would have started from the program's seed
                    undo.callback(devices.manual_seed_all, torch.initial_seed())
            if torch.backends.mps.is_available():
                undo.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())
        else:
            undo.callback(_unseed_torch)
        yield


def _unseed_torch() -> None:
    if torch := sys.modules.get("torch"):
        torch.seed()
