"""Plots with two axes: a benchmark's scatter, and a score over the steps of training."""

from collections.abc import Mapping, Sequence

from medtasks.metrics.resampling import Interval
from medtasks.plots import Scatter
from medtasks.report.axes import Axis
from medtasks.report.drawing import LINE, WIDTH, Figure, colour_of, width_of
from medtasks.report.interval_plots import written
from medtasks.summaries import shown

_LEFT, _RIGHT = 54, 22
_CROWD = 100  # of points, from which they are drawn smaller


class _Frame:
    """Two axes with their grid, below what the figure has so far."""

    def __init__(self, figure: Figure, across: Axis, up: Axis, height: int) -> None:
        self._figure, self._across, self._up = figure, across, up
        self.width, self.height, self.top = WIDTH - _LEFT - _RIGHT, height, figure.height + LINE / 2
        self.bottom = self.top + height
        self._labels: list[tuple[float, float, float]] = []  # left, right, middle
        figure.height = self.bottom + 3 * LINE

    def place(self, x: float, y: float) -> tuple[float, float]:
        return (
            _LEFT + self.width * self._across.share(x),
            self.bottom - self.height * self._up.share(y),
        )

    def draw(self, x_label: str, y_label: str, x_scale: int, y_scale: int) -> None:
        figure = self._figure
        for tick in self._across.ticks:
            figure.rule(x := self.place(tick, 0)[0], self.top, 0, self.height)
            figure.text(x, self.bottom + 11, _tick(tick * x_scale), anchor="middle", font_size=11)
        for tick in self._up.ticks:
            figure.rule(_LEFT, y := self.place(0, tick)[1], self.width, 0)
            figure.text(_LEFT - 7, y, _tick(tick * y_scale), anchor="end", font_size=11)
        figure.text(_LEFT + self.width / 2, self.bottom + 30, x_label, anchor="middle")
        turned = f"translate(8 {self.top + self.height / 2}) rotate(-90)"
        figure.text(0, 0, y_label, anchor="middle", transform=turned)

    def label(self, x: float, y: float, text: str) -> None:
        """On whichever side is free. A point that has neither is named under the pointer."""
        width = width_of(text) * 0.8
        for left, anchor in ((x + 8, "start"), (x - 8 - width, "end")):
            if _LEFT <= left <= WIDTH - width and not any(
                left < right and other < left + width and abs(y - middle) < 10
                for other, right, middle in self._labels
            ):
                self.reserve(left, left + width, y)
                self._figure.text(x + (8 if left > x else -8), y, text, "ink", anchor, font_size=10)
                return

    def reserve(self, left: float, right: float, y: float) -> None:
        self._labels.append((left, right, y))


def draw_scatter(plot: Scatter, series: Mapping[str, int]) -> Figure:
    figure = Figure(plot.title, [plot.note])
    xs, ys = [point.x for point in plot.points], [point.y for point in plot.points]
    axes = (Axis.spanning(xs + ys if plot.diagonal else own) for own in (xs, ys))
    frame = _Frame(figure, next(axes), next(axes), 240)
    unit = ", %" * (plot.scale == 100)
    frame.draw(plot.x_label + unit, plot.y_label + unit, plot.scale, plot.scale)
    if plot.diagonal:
        figure.rule(_LEFT, frame.bottom, frame.width, -frame.height, dashed=True)
        figure.text(_LEFT + frame.width - 22, frame.top + 7, "equal", anchor="end", font_size=10)
    for point in plot.points:
        x, y = frame.place(point.x, point.y)
        name = ", ".join(filter(None, [point.run, point.name]))
        values = ", ".join(written(Interval(float(each)), plot.scale) for each in point[:2])
        radius = 2.0 if len(plot.points) > _CROWD else 4.0 if point.run else 3.0
        figure.marker(x, y, series.get(point.run or ""), f"{name}: {values}", radius)
        if point.named_in_plot:
            frame.reserve(x - radius, x + radius, y)
    names = {point.name for point in plot.points if point.run}
    for point in sorted(plot.points, key=lambda point: bool(point.run)):  # runs are in the legend
        # Where every run has one point of the same name, the run's own tells more.
        if point.named_in_plot:
            name = point.run if point.run and len(names) == 1 else point.name
            frame.label(*frame.place(point.x, point.y), name)
    runs = {point.run for point in plot.points}
    figure.legend({run: number for run, number in series.items() if run in runs})
    return figure


def draw_curves(
    figure: Figure,
    curves: Mapping[str, Sequence[tuple[int, Interval]]],
    others: Mapping[str, Interval],
    y_label: str,
    scale: int,
) -> Figure:
    """Each training run's scores by step, with a band; a model without steps as a level line."""
    points = [point for curve in curves.values() for point in curve]
    up = Axis.around(
        [*(end for _, score in points for end in score), *(e.value for e in others.values())]
    )
    frame = _Frame(figure, Axis.around(step for step, _ in points), up, 170)
    frame.draw("step", y_label, 1, scale)

    def path(ends: Sequence[tuple[int, float | None]]) -> str:
        places = (frame.place(step, y) for step, y in ends if y is not None)
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in places)

    legend = {name: number for number, name in enumerate(curves)}
    for number, (name, score) in enumerate(others.items(), len(curves)):
        y, look = frame.place(0, score.value or 0)[1], {"stroke": colour_of(number)}
        figure.add("path", "", d=f"M{_LEFT} {y:.1f}h{frame.width}", stroke_dasharray="4 3", **look)
        figure.marker(_LEFT + frame.width + 6, y, number, f"{name}: {written(score, scale)}", 3)
        legend[f"{name} (dashed, {shown(score.value, scale)})"] = number
    for number, (name, curve) in enumerate(curves.items()):
        band = [*((s, e.low) for s, e in curve), *((s, e.high) for s, e in reversed(curve))]
        figure.add("polygon", points=path(band), fill=colour_of(number), opacity=0.15)
        line = path([(step, score.value) for step, score in curve])
        figure.add("polyline", points=line, fill="none", stroke=colour_of(number), stroke_width=2)
        for step, score in curve:
            hint = f"{name}, step {step:,}: {written(score, scale)}"
            figure.marker(*frame.place(step, score.value or 0), number, hint, 2.5)
    figure.legend(legend)
    return figure


def _tick(value: float) -> str:
    return f"{round(value, 9) + 0:,.10g}"
