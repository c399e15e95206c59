"""`medtasks data`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option
from medtasks.errors import BadDataError

if TYPE_CHECKING:
    from medtasks.inventory.check import Findings
    from medtasks.inventory.fetch import Fetched


@click.group()
def data() -> None:
    """Work with benchmark data."""


@data.command()
@click.argument("benchmarks", nargs=-1, metavar="[BENCHMARK]...")
@data_dir_option
@json_option
def fetch(benchmarks: Sequence[str], data_dir: Path | None, as_json: bool) -> None:
    """Download all public data, and again any download that has been damaged."""
    from medtasks.inventory.fetch import fetch_data

    results = fetch_data(benchmarks, data_dir)
    _print_then_fail(results, _fetched_text(results), as_json)


def _web_page(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """So that neither a benchmark's name nor the file of cases is taken for it."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{path} must end in .html.")
    return path


@data.command()
@click.argument("benchmarks", nargs=-1, metavar="[BENCHMARK]...")
@data_dir_option
@click.option(
    "--preview",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_web_page,
    metavar="FILE.html",
    help="Write a page that shows each item as the model will see it.",
)
@json_option
def check(
    benchmarks: Sequence[str], data_dir: Path | None, preview: Path | None, as_json: bool
) -> None:
    """Validate every row and image."""
    from medtasks.inventory.check import check_data

    findings = check_data(benchmarks, data_dir)
    text = _findings_text(findings)
    if preview:
        from medtasks.inventory.preview import write_preview

        write_preview(findings, data_dir, preview)
        text += f"\nThe preview is in {preview}."
    _print_then_fail(findings, text, as_json)


def _print_then_fail(results: Mapping[str, Fetched | Findings], text: str, as_json: bool) -> None:
    """The whole report is printed even where some benchmark has errors."""
    document = {name: asdict(each) for name, each in results.items()}
    click.echo(printing.as_json(document) if as_json else text)
    if errors := [error for each in results.values() for error in each.errors]:
        raise BadDataError(errors)


def _fetched_text(results: Mapping[str, Fetched]) -> str:
    lines = []
    for name, each in results.items():
        lines.append(
            f"{name}: {each.downloaded:,} file(s) downloaded to {each.folder}, "
            f"{len(each.errors):,} error(s)"
        )
        lines += [f"  licence of {licence}" for licence in each.licences]
        lines += [f"  not public: {entry}" for entry in each.not_public]
        lines += [f"  warning: {warning}" for warning in each.warnings]
        lines += [f"  error: {error}" for error in each.errors]
    return "\n".join(lines)


def _findings_text(findings: Mapping[str, Findings]) -> str:
    lines = []
    for name, found in findings.items():
        lines.append(f"{name}: {len(found.errors)} error(s), {len(found.warnings)} warning(s)")
        lines += [f"  {task}: {count:,} items" for task, count in found.items.items()]
        lines += [f"  warning: {warning}" for warning in found.warnings]
        lines += [f"  error: {error}" for error in found.errors]
    return "\n".join(lines)
