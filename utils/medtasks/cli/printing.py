"""The commands' output, as text."""

import json

import click

from medtasks.log import release_warnings


def as_json(document: object) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def show(text: str) -> None:
    """After the warnings, so that the answer is what stays on the screen."""
    release_warnings()
    click.echo(text)


def show_json(document: object) -> None:
    show(as_json(document))
