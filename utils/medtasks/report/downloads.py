"""Files that stand in the page as links, and so need no script."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from medtasks.analysis.formats import as_csv, as_latex
from medtasks.report.drawing import Figure
from medtasks.summaries import Table


class Download(NamedTuple):
    kind: str
    file_name: str
    url: str


def of_figure(figure: Figure) -> list[Download]:
    return [_download("SVG", figure.title, "svg", "image/svg+xml", figure.standalone())]


def of_table(table: Table, for_latex: Sequence[Table] = (), model: str = "") -> list[Download]:
    """The byte order mark makes Excel read the CSV as UTF-8."""
    name = f"{model} {table.title}"
    return [
        _download("CSV", name, "csv", "text/csv", "\ufeff" + as_csv([table])),
        _download("LaTeX", name, "tex", "application/x-tex", as_latex(for_latex or [table])),
    ]


def _download(kind: str, title: str, suffix: str, media_type: str, text: str) -> Download:
    name = "-".join(re.findall(r"\w+", title))[:100]
    content = quote(text + "\n", safe=" ,:;=/(){}\\", errors="backslashreplace")
    return Download(kind, f"{name}.{suffix}", f"data:{media_type};charset=utf-8,{content}")
