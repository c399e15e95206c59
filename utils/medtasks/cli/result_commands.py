"""`medtasks report`, `card` and `export`."""

from collections.abc import Sequence
from pathlib import Path

import click

from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option

_RUN = click.Path(path_type=Path)
_FILE = click.Path(path_type=Path, dir_okay=False)
_credentialed_option = click.option(
    "--include-credentialed",
    "credentialed",
    is_flag=True,
    help="Include the text of data that may not be shared: MIMIC, and confidential cases.",
)


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="[LABEL=]RUN...")
@click.option("-o", "--output", type=_FILE, default="report.html", show_default=True)
@click.option("--no-items", is_flag=True, help="Leave out all benchmark content, for sharing.")
@_credentialed_option
@click.option(
    "--image-size",
    type=click.IntRange(min=0),
    default=320,
    show_default=True,
    help="The longest side of the page's images, in pixels; 0 for no images.",
)
@data_dir_option
@json_option
def report(
    runs: Sequence[str],
    output: Path,
    no_items: bool,
    credentialed: bool,
    image_size: int,
    data_dir: Path | None,
    as_json: bool,
) -> None:
    """Write one self-contained HTML page about any number of runs, or a folder of many."""
    from medtasks.report.page import Options, write_report

    if output.suffix.lower() not in (".html", ".htm"):  # as when a RUN follows a bare -o
        raise click.UsageError(f"{output} is no name for a page: end it in .html.")
    write_report(runs, output, Options(not no_items, credentialed, image_size, data_dir))
    click.echo(printing.as_json({"path": str(output)}) if as_json else output)


@click.command()
@click.argument("run", type=_RUN)
@click.option("--readme", type=_FILE, required=True, help="The model card, to edit or create.")
@click.option("--name", help="The model's name, for a card that lists none or several.")
@click.option(
    "--metric", "metrics", multiple=True, metavar="NAME", help="Only this metric. Repeatable."
)
@click.option("--dry-run", is_flag=True, help="Print the card, and leave the file as it is.")
@click.option(
    "--force", is_flag=True, help="Publish, with a label, scores that lost over 2% of items."
)
@json_option
def card(
    run: Path,
    readme: Path,
    name: str | None,
    metrics: Sequence[str],
    dry_run: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Merge a run's scores into a model card's metadata. Nothing is uploaded."""
    from medtasks.publish.card import update_card

    update = update_card(run, readme, name=name, metrics=metrics, dry_run=dry_run, force=force)
    if as_json:
        document = {"path": str(readme), "changed": update.changed, "results": update.results}
        click.echo(printing.as_json(document))
    elif dry_run:
        click.echo(update.text, nl=False)
    else:
        state = "now has" if update.changed else "already had"
        click.echo(f"{readme} {state} the scores of {len(update.results):,} task(s) and group(s).")


@click.command()
@click.argument("run", type=_RUN)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    default="export",
    show_default=True,
)
@click.option(
    "--only",
    "kinds",
    multiple=True,
    type=click.Choice(["leaderboard", "scorers", "items"]),
    help="Write only these files. Repeatable.",
)
@click.option("--name", help="For the leaderboard: the model as org/model.")
@click.option("--dtype", help="For the leaderboard: its precision, such as bfloat16.")
@click.option("--revision", help="For the leaderboard: its commit on the Hub.")
@_credentialed_option
@data_dir_option
@json_option
def export(
    run: Path,
    output: Path,
    kinds: Sequence[str],
    name: str | None,
    dtype: str | None,
    revision: str | None,
    credentialed: bool,
    data_dir: Path | None,
    as_json: bool,
) -> None:
    """Write a run or a folder of models for a leaderboard, the authors' scorers and as CSV."""
    from medtasks.publish.export import export as export_run
    from medtasks.publish.leaderboard import Identity

    identity = Identity(name, dtype, revision)
    paths = export_run(run, output, kinds, identity, data_dir, credentialed=credentialed)
    files = list(map(str, paths))
    click.echo(printing.as_json({"files": files}) if as_json else "\n".join(files))
