"""The commands' output, as text."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click
from tabulate import tabulate

from medtasks.log import release_warnings

if TYPE_CHECKING:
    from medtasks.inventory.listing import Listing


def as_json(document: object) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def show(text: str) -> None:
    """After the warnings, so that the answer is what stays on the screen."""
    release_warnings()
    click.echo(text)


def show_json(document: object) -> None:
    show(as_json(document))


def task_table(listings: Sequence[Listing]) -> str:
    rows = [(each.name, each.kind, ", ".join(each.needs) or "-", each.data) for each in listings]
    return tabulate(rows, headers=("Name", "Kind", "Needs", "Data"))
