"""Options that several commands take."""

from pathlib import Path

import click

from medtasks.base.price import Price

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
data_dir_option = click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    help="The data root. Default: MEDTASKS_DATA, else your cache folder.",
)
price_option = click.option(
    "--price",
    type=Price.parse,
    metavar="IN,OUT",
    help="Add the cost, at these prices for a million prompt tokens and a million output tokens.",
)
