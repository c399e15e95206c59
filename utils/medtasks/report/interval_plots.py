"""Scores with their intervals, a line for each; or for many runs, a grid of shades."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from medtasks.metrics.resampling import Interval
from medtasks.plots import DotPlot
from medtasks.report.axes import Axis
from medtasks.report.drawing import LINE, WIDTH, Figure, colour_of, width_of, wrapped
from medtasks.summaries import shown

MOST_SIDE_BY_SIDE = 3  # more runs than this get one colour, and tables with the runs down
_NAMES, _VALUES, _GAP = 180, 52, 10
_CELL_WIDTH, _CELL_HEIGHT = 46, 22


class Dot(NamedTuple):
    score: Interval
    series: int | None = None
    hollow: bool = False
    name: str = ""


class Line(NamedTuple):
    name: str
    dots: Sequence[Dot]


def written(score: Interval, scale: int) -> str:
    value, low, high = (shown(each, scale) for each in score)
    if score.value is None:
        return "undefined"
    return value if score.low is None else f"{value} ({low} to {high})"


def draw_lines(figure: Figure, lines: Sequence[Line], scale: int) -> Figure:
    left = min(max(width_of(line.name) for line in lines), _NAMES) + _GAP
    span = WIDTH - left - _VALUES
    axis = Axis.spanning(end for line in lines for dot in line.dots for end in dot.score)
    names = [wrapped(line.name, left - _GAP) for line in lines]
    heights = [
        LINE * max(len(name), len(line.dots)) + 6 for name, line in zip(names, lines, strict=True)
    ]
    top, bottom = figure.height, figure.height + sum(heights)
    for tick in axis.ticks:
        figure.rule(x := left + span * axis.share(tick), top, 0, bottom - top)
        figure.text(x, bottom + LINE / 2 + 2, f"{tick * scale:g}", anchor="middle", font_size=11)
    for line, name, height in zip(lines, names, heights, strict=True):
        ink = "faint" if all(dot.series is None for dot in line.dots) else "ink"
        if len(line.dots) > 1:
            figure.rule(0, top, WIDTH, 0)
        for y, text in zip(_middles(top, height, len(name)), name, strict=True):
            figure.text(0, y, text, ink)
        for y, dot in zip(_middles(top, height, len(line.dots)), line.dots, strict=True):
            value, low, high = (
                None if each is None else left + span * axis.share(each) for each in dot.score
            )
            if low is not None and high is not None:
                look = {"stroke": colour_of(dot.series), "stroke_width": 3, "opacity": 0.5}
                figure.add("path", "", d=f"M{low:.1f} {y}H{high:.1f}", **look)
            if value is not None:
                hint = f"{dot.name or line.name}: {written(dot.score, scale)}"
                figure.marker(value, y, dot.series, hint, hollow=dot.hollow)
            figure.text(WIDTH, y, shown(dot.score.value, scale), ink, "end")
        top += height
    figure.height = bottom + LINE + 6
    return figure


def draw_dots(plot: DotPlot, series: Mapping[str, int]) -> Figure:
    if plot.items:
        rows = {f"{name} ({plot.items[name]:,})": dots for name, dots in plot.rows.items()}
        plot = replace(plot, rows=rows, note=f"{plot.note} Numbers of items are in brackets.")
    runs = [run for run in series if any(run in dots for dots in plot.rows.values())]
    if len(runs) > MOST_SIDE_BY_SIDE:
        return _shades(plot, runs)
    figure = Figure(plot.title, [plot.note, "Bars are 95% intervals."])
    figure.legend({run: series[run] for run in runs})
    lines = [
        Line(name, [Dot(dots[run], series[run], name=run) for run in runs if run in dots])
        for name, dots in plot.rows.items()
    ]
    return draw_lines(figure, lines, plot.scale)


def _shades(plot: DotPlot, runs: Sequence[str]) -> Figure:
    left = max(map(width_of, runs)) + _GAP
    slant = max(map(width_of, plot.rows)) * 0.65 + _GAP  # of the headings, across and up
    width = max(left + _CELL_WIDTH * len(plot.rows) + slant, WIDTH)
    figure = Figure(plot.title, [plot.note, "A stronger shade is a higher score."], width)
    values = [d.value for dots in plot.rows.values() for d in dots.values() if d.value is not None]
    lowest, highest = min(values, default=0), max(values, default=0)
    for column, (name, dots) in enumerate(plot.rows.items()):
        x = left + _CELL_WIDTH * (column + 0.5)
        figure.text(0, 0, name, transform=f"translate({x - 4:.1f} {slant - 8:.1f}) rotate(-45)")
        for row, run in enumerate(runs):
            y = slant + _CELL_HEIGHT * (row + 0.5)
            if not column:
                figure.text(0, y, run, "ink")
            if run in dots and (value := dots[run].value) is not None:
                figure.add(
                    "rect",
                    f"{run}, {name}: {written(dots[run], plot.scale)}",
                    x=x - _CELL_WIDTH / 2 + 1,
                    y=y - _CELL_HEIGHT / 2 + 1,
                    width=_CELL_WIDTH - 2,
                    height=_CELL_HEIGHT - 2,
                    fill=colour_of(0),
                    opacity=round(0.05 + 0.6 * (value - lowest) / (highest - lowest or 1), 2),
                )
                text = f"{value * plot.scale:.{1 if highest * plot.scale > 1 else 3}f}"
                figure.text(x, y, text, "ink", "middle", font_size=11, pointer_events="none")
    figure.height = slant + _CELL_HEIGHT * len(runs) + 4
    return figure


def _middles(top: float, height: float, count: int) -> list[float]:
    return [top + height / 2 + LINE * (number - (count - 1) / 2) for number in range(count)]
