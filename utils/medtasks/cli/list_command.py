"""`medtasks list`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click
from tabulate import tabulate

from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option

if TYPE_CHECKING:
    from medtasks.inventory.listing import Listing

_ABOUT_DATA = "Data says only whether the files are there: `medtasks data check` reads them."
_ABOUT_MISSING = "`medtasks data fetch` downloads what is public."


@click.command("list")
@click.argument("pattern", required=False)
@click.option("--all", "every_name", is_flag=True, help="List every task, group and tag.")
@data_dir_option
@json_option
def list_command(
    pattern: str | None, every_name: bool, data_dir: Path | None, as_json: bool
) -> None:
    """List the main tasks, or those that match PATTERN, with their sizes and needs."""
    from medtasks.inventory.listing import Inventory

    inventory = Inventory(data_dir)
    is_overview = not (pattern or every_name or as_json)
    names = inventory.matching(pattern) if pattern else inventory.names
    listings = inventory.listings(
        list(inventory.featured) if is_overview else names, read_rows=as_json
    )
    if as_json:
        printing.show_json([asdict(listing) for listing in listings])
        return
    notes = [_ABOUT_DATA, *[_ABOUT_MISSING] * any(each.data == "missing" for each in listings)]
    if is_overview:
        notes.append(
            f"`medtasks list PATTERN` and `--all` show the other {len(names) - len(listings):,} "
            "names: data sets, templates and controls."
        )
    printing.show("\n".join([_table(listings, described=is_overview), "", *notes]))


def _table(listings: Sequence[Listing], *, described: bool) -> str:
    rows = [
        {
            "Name": each.name,
            "Items": "-" if each.items is None else f"{each.items:,}",
            "Needs": ", ".join(each.needs) or "-",
            "Data": each.data,
            **({"What it is": each.description} if described else {"Kind": each.kind}),
        }
        for each in listings
    ]
    return tabulate(rows, headers="keys", disable_numparse=True, colalign=("left", "right"))
