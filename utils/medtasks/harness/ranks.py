"""Several processes that share a run's items."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from medtasks.errors import MedtasksError

Part = TypeVar("Part")
Outcome = TypeVar("Outcome")


def is_first_rank() -> bool:
    """Known before any model is built."""
    return os.environ.get("RANK", "0") == "0"


def on_first_rank(lm: Any, own: list[Part], work: Callable[[list[Part]], Outcome]) -> Outcome:
    """Do `work` once, on the parts of all ranks. Each must call this, and gets the outcome."""
    if lm.world_size == 1:
        return work(own)
    from torch.distributed import broadcast_object_list

    gathered = lm.gather_object(own, dst=0)
    shared: list[Any] = [None, None]
    if lm.rank == 0:
        try:
            shared[0] = work([part for parts in gathered for part in parts])
        except MedtasksError as error:
            shared[1] = error
    broadcast_object_list(shared, src=0)
    outcome: Outcome = shared[0]
    if shared[1]:
        raise shared[1]
    return outcome
