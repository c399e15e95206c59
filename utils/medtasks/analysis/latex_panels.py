"""A grid's columns as `tabular`s that fit the page. Widths are in ems, and heights in lines."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from medtasks.analysis.grids import Entry, Grid
from medtasks.analysis.latex_text import breakable, escaped, lines_in, pieces, width_of

GAP = 0.6
_BOLD = 1.16
_WRAPPED_LINES, _WIDEST_WRAPPED = 3, 10  # a column is not narrowed past both
_MOST_REPEATED, _WIDEST_REPEATED = 3, 20  # the columns that name a row, in every panel
_ALIGNED = {"left": r"\raggedright", "right": r"\raggedleft", "center": r"\centering"}


class Size(NamedTuple):
    """A size of type, and the page in its ems and lines."""

    name: str
    width: float
    height: float
    small: float  # against it: an interval's type, and the caption's
    caption: float


class Block(NamedTuple):
    source: str
    height: float


def panels(grid: Grid, size: Size) -> list["Panel"]:
    """The fewest that fit, with the columns shared out evenly."""
    columns = range(len(grid.head[0]))
    names = 1
    while (
        names < min(_MOST_REPEATED, len(columns) - 1)
        and len({tuple(row[:names]) for row in grid.body}) < len(grid.body)
        and Panel(grid, size, columns[: names + 1]).least_width < _WIDEST_REPEATED
    ):
        names += 1
    others, found = columns[names:], [Panel(grid, size, columns)]
    while len(found) < len(others) and any(each.least_width > size.width for each in found):
        count = len(found) + 1
        edges = [math.ceil(len(others) * n / count) for n in range(count + 1)]
        found = [
            Panel(grid, size, [*columns[:names], *others[start:end]])
            for start, end in pairwise(edges)
        ]
    return found


@dataclass(frozen=True)
class Panel:
    grid: Grid
    size: Size
    columns: Sequence[int]

    @property
    def least_width(self) -> float:
        return _across([least for least, *_ in self._ranges])

    def blocks(self, room: float) -> Iterator[Block]:
        """A `tabular` for as many rows as that height holds, and so on."""
        head = [*self._group_rows(), *(self._row(row, is_head=True) for row in self.grid.head)]
        groups = self.grid.row_groups or [""] * len(self.grid.body)
        rows: list[Block] = []
        for number, (group, entries) in enumerate(zip(groups, self.grid.body, strict=True)):
            row = self._row(entries)
            if rows and 2 + sum(each.height for each in (*head, *rows, row)) > room:
                yield self._tabular(head, rows)
                rows = []
            if group and not (rows and group == groups[number - 1]):
                name = self._cell(Entry(group), _across(self._widths), "left", "t")
                rows.append(
                    Block(
                        rf"\multicolumn{{{len(self.columns)}}}{{@{{}}l}}{{\itshape {name}}} \\", 1
                    )
                )
            rows.append(row)
        yield self._tabular(head, rows)

    @cached_property
    def _groups(self) -> list[tuple[str, list[int]]]:
        """Each name above the columns, with their places in this panel."""
        names = self.grid.column_groups
        places = range(len(self.columns)) if names else ()
        return [(name, [*own]) for name, own in groupby(places, lambda n: names[self.columns[n]])]

    @cached_property
    def _ranges(self) -> list[list[float]]:
        """For each column the least width, one that suits its cells, and that of no wrapping."""
        ranges = []
        for column in self.columns:
            head, body = ([row[column] for row in own] for own in (self.grid.head, self.grid.body))
            cells = max(map(self._width, body))
            least = max(
                min(cells / _WRAPPED_LINES, _WIDEST_WRAPPED), *map(self._least, head + body)
            )
            whole = max(cells, *map(self._width, head))
            ranges.append([least, min(cells, _WIDEST_WRAPPED), whole])
        for name, places in self._groups:
            for step, needed in ((0, self._least(Entry(name))), (2, self._width(Entry(name)))):
                lacking = max(needed - _across([ranges[place][step] for place in places]), 0)
                for place in places:
                    ranges[place][step] += lacking / len(places)
        return ranges

    @cached_property
    def _widths(self) -> list[float]:
        """Spare room goes to the cells, and then to the heads: to the narrowest first."""
        widths, *steps = ([*each] for each in zip(*self._ranges, strict=True))
        for wanted in steps:
            while narrow := [n for n, width in enumerate(widths) if width < wanted[n]]:
                place = min(narrow, key=widths.__getitem__)
                more = min(wanted[place] - widths[place], 0.25)
                if _across(widths) + more > self.size.width:
                    return widths
                widths[place] = min(widths[place] + 0.25, wanted[place])
        return widths

    @cached_property
    def _sides(self) -> list[str]:
        sides = self.grid.sides
        return [sides[column] for column in self.columns]

    def _group_rows(self) -> Iterator[Block]:
        names, rules, height = [], [], 1
        for name, places in self._groups:
            width = _across([self._widths[place] for place in places])
            side = "c@{}" if places[-1] + 1 == len(self.columns) else "c"
            span = rf"\multicolumn{{{len(places)}}}{{{side}}}"
            names.append(name and f"{span}{{{self._cell(Entry(name), width, 'center', 'b')}}}")
            rules.append(name and rf"{span}{{\hrulefill}}")
            height = max(height, lines_in(name, width))
        if names:
            yield Block(rf"{' & '.join(names)} \\[-2ex]", height)
            yield Block(rf"{' & '.join(rules)} \\", 0.4)

    def _row(self, entries: Sequence[Entry], *, is_head: bool = False) -> Block:
        own = [entries[column] for column in self.columns]
        cells = [
            self._cell(entry, width, side, "b" if is_head else "t")
            for entry, width, side in zip(own, self._widths, self._sides, strict=True)
        ]
        height = max(
            lines_in(entry.text, width) + 0.7 * bool(entry.small)
            for entry, width in zip(own, self._widths, strict=True)
        )
        return Block(" & ".join(cells) + r" \\", height)

    def _tabular(self, head: Sequence[Block], rows: Sequence[Block]) -> Block:
        lines = [
            rf"\begin{{tabular}}{{@{{}}{''.join(side[0] for side in self._sides)}@{{}}}}",
            r"\toprule",
            *(row.source for row in head),
            r"\midrule",
            *(row.source for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return Block("\n".join(lines), 2 + sum(row.height for row in (*head, *rows)))

    def _width(self, entry: Entry) -> float:
        line = width_of(entry.text) * (_BOLD if entry.bold else 1) + self.size.small * width_of(
            entry.footnotes
        )
        return max(line, self.size.small * width_of(entry.small))

    def _least(self, entry: Entry) -> float:
        *first, last = pieces(entry.text) or [""]
        return max([*map(width_of, first), self._width(entry._replace(text=last))])

    def _cell(self, entry: Entry, width: float, side: str, line: str) -> str:
        """`line` is the one that stands level with its neighbours: the top or the bottom."""
        wraps = self._width(entry) > width + 1e-6
        text = breakable(entry.text) if wraps else escaped(entry.text)
        text = rf"\textbf{{{text}}}" if entry.bold else text
        marks = entry.footnotes and rf"\textsuperscript{{{entry.footnotes}}}"
        if entry.small:
            return rf"\smallbelow{{{text}{marks}}}{{{escaped(entry.small)}}}"
        if wraps:
            return (
                rf"\parbox[{line}]{{{width:.2f}em}}{{{_ALIGNED[side]}\strut {text}{marks}\strut}}"
            )
        return text + marks


def _across(widths: Sequence[float]) -> float:
    return sum(widths) + GAP * (len(widths) - 1)
