"""Tables as LaTeX that fits an article's page, and needs no package.

Text wraps in its column. Columns that still do not fit go in a panel below, and what does not fit
the page's height is continued on the next.
"""

from collections.abc import Iterator, Sequence

from medtasks.analysis.grids import Grid
from medtasks.analysis.latex_panels import GAP, Block, Size, panels
from medtasks.analysis.latex_text import lines_in, prose
from medtasks.summaries import Table

# The page of `article`. The widths hold at 11 pt too.
_SIZES = (Size("footnotesize", 38.8, 56, 0.82, 1.25), Size("scriptsize", 42.2, 67, 0.87, 1.5))
_DEFINITIONS = r"""% With booktabs these are its rules.
\providecommand{\toprule}{\hline\noalign{\vskip2pt}}
\providecommand{\midrule}{\noalign{\vskip1pt}\hline\noalign{\vskip2pt}}
\providecommand{\bottomrule}{\hline}
\providecommand{\smallbelow}[2]{\begin{tabular}[t]{@{}c@{}}#1\\[-.9ex]\tiny#2\end{tabular}}"""


def as_latex(tables: Sequence[Table | Grid]) -> str:
    """Japanese or Chinese text needs an engine and a font that have it."""
    return "\n\n".join([_DEFINITIONS, *(each for t in tables for each in _floats(Grid.of(t)))])


def _floats(grid: Grid) -> Iterator[str]:
    """In the smaller type only where that saves a page or a panel."""
    layouts = {size: _pages(grid, size) for size in _SIZES}
    size = min(layouts, key=lambda size: (len(layouts[size]), sum(map(len, layouts[size]))))
    pages = layouts[size]
    notes = [rf"\textsuperscript{{{letter}}}{prose(text)}." for letter, text in grid.footnotes]
    notes += [prose(note.replace("`", "")) for note in grid.notes]
    title = rf"\caption{{{prose(grid.caption)}}}"
    again = rf"\addtocounter{{table}}{{-1}}\caption[]{{{prose(_continued(grid))}}}"
    for page in pages:
        below = notes if page is pages[-1] else []
        lines = [
            rf"\begin{{table*}}[htbp]\centering\{size.name}\setlength{{\tabcolsep}}{{{GAP / 2}em}}",
            (title if page is pages[0] else again) + r"\smallskip",
            "\n\\par\\medskip\n".join(block.source for block in page),
            *([rf"\par\smallskip\raggedright {' '.join(below)}"] if below else []),
            r"\end{table*}",
        ]
        yield "\n".join(lines)


def _pages(grid: Grid, size: Size) -> list[list[Block]]:
    caption, again = (
        size.caption * lines_in(f"Table 10: {text}", size.width / size.caption)
        for text in (grid.caption, _continued(grid))
    )
    notes = lines_in(" ".join([*map(" ".join, grid.footnotes), *grid.notes]), size.width)
    room = size.height - max(caption, again + notes)
    blocks = [block for panel in panels(grid, size) for block in panel.blocks(room)]
    pages: list[list[Block]] = [[]]
    used = caption
    for block in blocks:
        height = block.height + notes * (block is blocks[-1])
        if pages[-1] and used + height > size.height:
            pages.append([])
            used = again
        pages[-1].append(block)
        used += height
    return pages


def _continued(grid: Grid) -> str:
    return f"{grid.caption.partition('. ')[0]} (continued)"
