"""`medtasks contamination`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click
from tabulate import tabulate

from medtasks.cli import printing
from medtasks.cli.options import data_dir_option, json_option

if TYPE_CHECKING:
    from medtasks.contamination.findings import Finding

_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.option("--tasks", required=True, help="Tasks or groups, separated by commas.")
@click.option("--model", default="hf", help="The harness's back end.")
@click.option("--model_args", default="", help="As for lm_eval.")
@click.option("--batch_size", default="1", help="As for lm_eval.")
@click.option("--device", default="cuda:0", help="As for lm_eval; the CPU where there is no GPU.")
@click.option("--apply_chat_template", "chat", is_flag=True, help="For a local hidden-option test.")
@click.option(
    "--test",
    "tests",
    multiple=True,
    type=click.Choice(["item-order", "option-order", "hidden-option"]),
    help="Repeatable. Default: item-order with log-likelihoods, else hidden-option.",
)
@click.option("--items", default=500, type=_POSITIVE, help="At most so many of each data set.")
@click.option("--shuffles", default=10, type=_POSITIVE, help="For each run of items or options.")
@click.option("--reply-tokens", default=256, type=_POSITIVE, help="Reasoning models need more.")
@click.option("--seed", default=1234)
@data_dir_option
@json_option
def contamination(
    tasks: str,
    model: str,
    model_args: str,
    batch_size: str,
    device: str,
    chat: bool,
    tests: Sequence[str],
    data_dir: Path | None,
    as_json: bool,
    **effort: int,
) -> None:
    """Test whether a model has seen the tasks' items."""
    from medtasks.contamination.findings import EFFECTS, LIMITS, examine, subjects
    from medtasks.contamination.outcome import Effort
    from medtasks.harness.probe import probe

    examined = subjects([name.strip() for name in tasks.split(",")], data_dir)
    with (
        redirect_stdout(sys.stderr),
        probe(model, model_args, chat=chat, batch_size=batch_size, device=device) as asked,
    ):
        findings = examine(asked, examined, tests, Effort(**effort))
    if as_json:
        rows = [asdict(found) | {"verdict": found.verdict} for found in findings]
        click.echo(printing.as_json({"findings": rows, "notes": [EFFECTS, LIMITS]}))
    else:
        headers = ("Task", "Test", "Units", "Effect", "95% interval", "p", "p (Holm)", "Finding")
        table = tabulate(map(_cells, findings), headers, disable_numparse=True)
        click.echo(f"{table}\n\n{EFFECTS}\n{LIMITS}")


def _cells(found: Finding) -> tuple[object, ...]:
    if found.undefined:
        return found.label, found.test, *("-",) * 5, found.verdict
    return (
        *(found.label, found.test, found.units, f"{found.effect:.3f}"),
        "-" if found.low is None else f"{found.low:.3f} to {found.high:.3f}",
        *(f"{p_value:.2g}" for p_value in (found.p_value, found.p_holm)),
        found.verdict,
    )
