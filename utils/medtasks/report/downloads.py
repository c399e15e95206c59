"""Files that stand in the page as links, and so need no script."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from medtasks.analysis.formats import as_csv
from medtasks.analysis.grids import Grid
from medtasks.analysis.latex import as_latex
from medtasks.report.drawing import Figure
from medtasks.summaries import Table


class Download(NamedTuple):
    kind: str
    file_name: str
    url: str


def of_figure(figure: Figure) -> list[Download]:
    return [_download("SVG", figure.title, "svg", "image/svg+xml", figure.standalone())]


def of_table(table: Table, for_latex: Sequence[Grid] = (), model: str = "") -> list[Download]:
    """`model` is for a table that does not name its own. The byte order mark is for Excel."""
    named = table
    if model:
        named = replace(table, title=f"{model}: {table.title}")
        table = replace(table, rows=[{**row, "run": model} for row in table.rows])
    return [
        _download("CSV", named.title, "csv", "text/csv", "\ufeff" + as_csv([table])),
        _download("LaTeX", named.title, "tex", "application/x-tex", as_latex(for_latex or [named])),
    ]


def _download(kind: str, title: str, suffix: str, media_type: str, text: str) -> Download:
    name = "-".join(re.findall(r"\w+", title))[:150]
    content = quote(text + "\n", safe=" ,:;=/(){}\\", errors="backslashreplace")
    return Download(kind, f"{name}.{suffix}", f"data:{media_type};charset=utf-8,{content}")
