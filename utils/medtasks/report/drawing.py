"""An SVG figure, which stands in the page, or alone with its title and notes."""

import math
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

WIDTH = 420
LINE = 14  # from one line of text to the next
_FONT, _MARGIN = 12, 12
# The light colours stand in the figure, and page.css has dark ones for these classes.
_INKS = {"ink": "#1b2330", "faint": "#5d6878", "rule": "#dde1e7", "paper": "#ffffff"}
# Okabe and Ito's colours, which most colour-blind readers can tell apart, and a violet.
_COLOURS = ("#1583c4", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8561c5")
_SHAPES = (
    "m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0-{d} 0",
    "m-{r}-{r}h{d}v{d}h-{d}z",
    "m0-{r}l{r} {d}h-{d}z",
    "m0-{r}l{r} {r}l-{r} {r}l-{r}-{r}z",
)


def colour_of(series: int | None) -> str:
    """None is for what no run of the page gave."""
    return "#8792a2" if series is None else _COLOURS[series % len(_COLOURS)]


def width_of(text: str) -> float:
    """An estimate on the wide side, as the reader's font is unknown."""
    return _FONT * sum(1 if unicodedata.east_asian_width(c) in "WF" else 0.6 for c in text)


def wrapped(text: str, width: float) -> list[str]:
    return textwrap.wrap(text, max(int(len(text) * width / (width_of(text) or 1) + 1e-6), 1))


class Figure:
    def __init__(self, title: str, notes: Sequence[str] = (), width: float = WIDTH) -> None:
        self.title, self.notes = title, list(filter(None, notes))
        self.width, self.height = math.ceil(width), 0.0
        self._body = Element("g")

    @property
    def is_wide(self) -> bool:
        return self.width > WIDTH

    def add(self, tag: str, hint: str = "", **attributes: object) -> Element:
        return _add(self._body, tag, hint, attributes)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        ink: str = "faint",
        anchor: str = "start",
        **more: object,
    ) -> None:
        """`y` is the middle of the line."""
        place = {"x": x, "y": y + 4, "text_anchor": anchor}
        self.add("text", "", class_=ink, fill=_INKS.get(ink, ink), **place, **more).text = _legal(
            text
        )

    def rule(self, x: float, y: float, right: float, down: float, *, dashed: bool = False) -> None:
        ink, dashes = ("faint", "4 3") if dashed else ("rule", None)
        path = f"M{x:.1f} {y:.1f}l{right:.1f} {down:.1f}"
        self.add("path", d=path, class_=f"{ink}-line", stroke=_INKS[ink], stroke_dasharray=dashes)

    def marker(
        self,
        x: float,
        y: float,
        series: int | None,
        hint: str = "",
        radius: float = 4.0,
        *,
        hollow: bool = False,
    ) -> None:
        """When the colours are used up, the shape changes."""
        shape = _SHAPES[-1 if series is None else series // len(_COLOURS) % len(_SHAPES)]
        path = f"M{x:.1f} {y:.1f}" + shape.format(r=radius, d=2 * radius)
        fill = _INKS["paper"] if hollow else colour_of(series)
        look = {"fill": fill, "stroke": colour_of(series), "class_": "paper" if hollow else None}
        self.add("path", hint, d=path, **look)

    def legend(self, series: Mapping[str, int]) -> None:
        """Below what is drawn so far."""
        x, y = 0.0, self.height + LINE / 2
        for name, number in series.items():
            if x and x + width_of(name) + 16 > self.width:
                x, y = 0, y + LINE + 2
            self.marker(x + 5, y, number)
            for index, line in enumerate(wrapped(name, self.width - 16)):
                y += LINE * bool(index)
                self.text(x + 14, y, line, "ink")
            x += width_of(name) + 24
        self.height = y + LINE if series else self.height

    def inline(self) -> str:
        root = _root(self.width, self.height, role="img", aria_label=self.title)
        root.append(self._body)
        return tostring(root, encoding="unicode")

    def standalone(self) -> str:
        title = wrapped(self.title, self.width / 1.1)
        notes = [line for note in self.notes for line in wrapped(note, self.width * 1.25)]
        top = _MARGIN + LINE * (len(title) + 0.5)
        width, height = self.width + 2 * _MARGIN, top + self.height + LINE * len(notes) + _MARGIN
        root = _root(width, height, xmlns="http://www.w3.org/2000/svg", width=width, height=height)
        SubElement(root, "title").text = _legal(self.title)
        _add(root, "rect", "", {"width": width, "height": height, "fill": _INKS["paper"]})
        for start, lines, look in (
            (_MARGIN - 4, title, {"fill": _INKS["ink"], "font_weight": "bold"}),
            (top + self.height, notes, {"fill": _INKS["faint"], "font_size": _FONT - 2}),
        ):
            for number, line in enumerate(lines, 1):
                place = {"x": _MARGIN, "y": start + LINE * number}
                _add(root, "text", "", {**place, **look}).text = _legal(line)
        _add(root, "g", "", {"transform": f"translate({_MARGIN} {top})"}).append(self._body)
        return tostring(root, encoding="unicode")


def _root(across: float, down: float, **attributes: object) -> Element:
    font = {"font_family": "Helvetica, Arial, sans-serif", "font_size": _FONT}
    return _add(Element(""), "svg", "", {"viewBox": f"0 0 {across} {down}", **font, **attributes})


def _add(parent: Element, tag: str, hint: str, attributes: Mapping[str, object]) -> Element:
    written = {
        name.strip("_").replace("_", "-"): f"{v:.5g}" if isinstance(v, float) else _legal(str(v))
        for name, v in attributes.items()
        if v is not None
    }
    element = SubElement(parent, tag, written)
    if hint:
        SubElement(element, "title").text = _legal(hint)
    return element


def _legal(text: str) -> str:
    """XML has no way to write a control character."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
