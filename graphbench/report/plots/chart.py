"""What all plots share: their description in Vega-Lite, a driver's look, axes and legends.

A description serves both the page, which swaps its points for the reader's choice, and the files.
So whatever depends on the points, such as lanes, scales and legends, is left for Vega to derive.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any
from urllib.parse import quote

from rich.cells import cell_len

from graphbench.report.grouping import Column
from graphbench.text import printable, qualified

Spec = dict[str, Any]
Point = dict[str, Any]

ONE_COLUMN, TWO_COLUMNS = 240, 504  # in points: 3.33 and 7 inches, as in ACM's and IEEE's templates
GREY, BLUE, ORANGE = "#767676", "#0072b2", "#d55e00"
AS_GIVEN = {"op": "min", "field": "order"}  # sorts by the order of the points
LETTER_WIDTH = 4  # on average, in points
NAME_WIDTH = 120  # only a single word can be wider, and it ends in an ellipsis

# The marks that a history and a trend share.
_AT_THE_FOOT = {"type": "point", "filled": True, "y": "height", "size": 40}
CHANGE = {"type": "rule", "color": GREY, "strokeDash": [1, 2]}
WRONG = _AT_THE_FOOT | {"shape": "diamond", "color": ORANGE}
MISSING = _AT_THE_FOOT | {"shape": "square", "color": GREY}

# Okabe and Ito's colour-blind-safe palette, with an olive for the yellow that white would swallow.
_COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999933")
# More than there are colours, so that up to 11 drivers differ in grey, and 88 in colour.
_MARKERS = {
    "●": "circle",
    "■": "square",
    "▲": "triangle-up",
    "◆": "diamond",
    "▼": "triangle-down",
    "✚": "cross",
    "✖": "M0-.4L.6-1 1-.6.4 0 1 .6.6 1 0 .4-.6 1-1 .6-.4 0-1-.6-.6-1Z",
    "◀": "triangle-left",
    "▶": "triangle-right",
    "★": "M0-1.2L.3-.4 1.1-.4.5.2.7 1 0 .5-.7 1-.5.2-1.1-.4-.3-.4Z",
    "⬟": "M0-1L1-.3.6.9-.6.9-1-.3Z",
}
_FILL_OPACITIES = ("ff", "00", "70", "30", "b0")  # for a driver's thread counts
_PADDING, _PANEL_GAP, _PANEL_AXIS, _LEGEND_KEY = 4, 10, 42, 18
_RIGHT = 8  # half of the last tick's label may stick out
_TEXT = {"labelFontSize": 8, "titleFontSize": 8, "titleFontWeight": "normal"}
_CONFIG = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",  # the first comes with vl-convert
    "aria": False,  # it would read out our fields, and the tables say the same in words
    "view": {"stroke": None, "continuousHeight": 130},
    "title": {"fontSize": 9, "subtitleFontSize": 8, "subtitleColor": "#555555", "offset": 6},
    "axis": _TEXT | {"gridColor": "#e6e6e6", "tickSize": 3, "labelLimit": NAME_WIDTH},
    "legend": _TEXT | {"orient": "bottom", "offset": 8, "labelLimit": NAME_WIDTH, "symbolLimit": 0},
    "header": {"labelFontSize": 8, "labelFontWeight": "bold", "labelPadding": 3},
    "point": {"size": 24, "opacity": 1, "strokeWidth": 0.8},
    "line": {"strokeWidth": 1},
    "text": {"fontSize": 8, "lineBreak": "\n"},
}


@dataclass(frozen=True)
class Plot:
    name: str  # of its file
    title: str
    caption: str  # the key to whatever the legend does not explain
    points: list[Point]
    view: Callable[[int], Spec]  # the marks and encodings, for a width
    labels: Mapping[Column, str] | None = None  # an expression finds their lines as `names[index]`

    def spec(self, width: int) -> Spec:
        view = self.view(width)
        if self.labels:
            lines = {str(c.index): wrapped(text).split("\n") for c, text in self.labels.items()}
            view = view | {"params": [{"name": "names", "value": lines}, *view.get("params", [])]}
        transforms = view.get("transform", [])
        if "facet" not in view:  # Vega-Lite cannot fit panels to a width, so `panels` does
            view = {"width": width, "autosize": {"type": "fit-x", "contains": "padding"}} | view
        letters = int(width / LETTER_WIDTH)
        numbering = {"window": [{"op": "row_number", "as": "order"}]}
        return view | {
            "transform": [numbering, *transforms],
            "title": {
                "text": wrapped(self.title, letters * 4 // 5).split("\n"),
                "subtitle": wrapped(self.caption, letters).split("\n"),
                "anchor": "start",
            },
            "datasets": {"points": self.points},
            "data": {"name": "points"},
            "padding": {"left": _PADDING, "top": _PADDING, "bottom": _PADDING, "right": _RIGHT},
            "config": _CONFIG,
        }


def file_stem(algorithm: str) -> str:
    return quote(re.sub("[:=]", "-", algorithm), safe="")


def colour(column: Column) -> str:
    return _COLOURS[column.family % len(_COLOURS)]


def symbol(column: Column) -> str:
    return list(_MARKERS)[column.family % len(_MARKERS)]


def label(column: Column, marks: Iterable[str] = (), name: str = "") -> str:
    """A column's name with its marks, as words. graphbench's own code is always disclosed."""
    return qualified(name or column.name, [*(["graphbench's"] if column.is_own else []), *marks])


def wrapped(name: str, letters: int = 20) -> str:
    """Break a name into lines, but only after a space or the punctuation between its words."""
    lines = [""]
    for word in re.split(r"(?<=[ :/_-])(?! |\d+\))", printable(name)):
        if lines[-1] and cell_len(lines[-1] + word.rstrip()) > letters:
            lines.append("")
        lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


def widest(labels: Iterable[str]) -> float:
    """About how many points the longest line of these labels takes."""
    lengths = (cell_len(line) for label in labels for line in label.split("\n"))
    return min(NAME_WIDTH, LETTER_WIDTH * max(lengths, default=0))


def axis(field: str, title: str | None, *, log: bool = True, unit: str = "") -> Spec:
    """A numeric x or y, labelled with ordinary numbers however few decades it spans."""
    large = ",~r" if unit else "~s"  # 1,000×, but 1k
    number = f"format(datum.value, abs(datum.value) < 1000 ? '~r' : '{large}')"
    return {
        "field": field,
        "type": "quantitative",
        "title": title,
        "scale": ({"type": "log"} if log else {"zero": False}) | {"nice": False, "padding": 8},
        "axis": {
            "tickCount": 4,
            # On a log scale, Vega gives the minor ticks an empty label.
            "labelExpr": f"datum.label ? {number} + '{unit}' : ''",
            "gridOpacity": {"expr": "datum.label ? 1 : 0"},
            "tickOpacity": {"expr": "datum.label ? 1 : 0"},
            "labelOverlap": "greedy",
            "labelSeparation": 3,
        },
    }


def driver_lanes(labels: Mapping[Column, str]) -> Spec:
    return lanes("column", "names[datum.value]", widest(map(wrapped, labels.values())))


def lanes(field: str, label: str, label_width: float) -> Spec:
    """A y with a lane for each value, in the order of the points. `label` gives a list of lines."""
    label = f"isValid(datum.value) ? {label} : []"  # the last lane's far edge is a tick too
    return {
        "field": field,
        "type": "nominal",
        "sort": AS_GIVEN,
        "title": None,
        "scale": {"type": "band", "padding": 0},
        "axis": {
            "minExtent": label_width,  # vl-convert measures Indic scripts too narrow
            "labelExpr": label,
            "labelOffset": {"expr": f"-5 * (length({label}) - 1)"},  # to centre the lines
            "labelPadding": 4,
            "ticks": False,
            "domain": False,
            "tickBand": "extent",
        },
    }


def lane_height(labels: Iterable[str]) -> int:
    return 4 + 10 * max((wrapped(label).count("\n") + 1 for label in labels), default=1)


def lookup(key: str, table: list[Point]) -> Spec:
    """A transform that gives each point the other fields of its line in the table."""
    fields = [field for field in table[0] if field != key]
    return {"lookup": key, "from": {"data": {"values": table}, "key": key, "fields": fields}}


def layer(kind: str, mark: Spec, **encoding: Spec) -> Spec:
    """A layer of only the points of this kind."""
    only = [{"filter": {"field": "kind", "equal": kind}}]
    return {"transform": only, "mark": mark, "encoding": encoding}


def panels(view: Spec, field: str, width: int, *, across: int = 1) -> Spec:
    """A panel for each value of the field, with scales of its own. The view must encode a y."""
    inner = dict(view)
    shared = {key: inner.pop(key) for key in ("params", "transform") if key in inner}
    each = (width - _PADDING - _RIGHT + _PANEL_GAP) // across - _PANEL_GAP - _PANEL_AXIS
    header = {"labelAnchor": "start", "labelLimit": each}
    return shared | {
        "facet": {"field": field, "sort": AS_GIVEN, "title": None, "header": header},
        "columns": across,
        "spacing": _PANEL_GAP,
        "spec": {"width": each, "height": 70} | inner,
        "resolve": {"scale": {"x": "independent", "y": "independent"}},
    }


def driver_colour(columns: Iterable[Column], field: str = "column") -> Spec:
    return _by_column(field, {column: colour(column) for column in columns})


def driver_dots(labels: Mapping[Column, str], room: float | None, field: str = "column") -> Spec:
    """A layer of each driver's markers, with a legend that is `room` points wide, if any."""
    widths = sorted(
        (_LEGEND_KEY + widest([wrapped(each)]) for each in labels.values()), reverse=True
    )
    across = max(1, sum(total <= (room or 0) for total in accumulate(widths)))
    legend = {
        "title": None,
        "columns": across,
        "columnPadding": 6,
        "symbolSize": 30,
        "symbolStrokeWidth": 0.8,
        "labelExpr": "names[datum.value]",
        "values": {"expr": "domain('size')"},
    }
    looks = {
        "stroke": {column: colour(column) for column in labels},
        "fill": {
            column: colour(column) + _FILL_OPACITIES[column.index_in_family % len(_FILL_OPACITIES)]
            for column in labels
        },
        "shape": {column: _MARKERS[symbol(column)] for column in labels},
    }
    encoding = {
        channel: _by_column(field, look) | {"legend": legend if room else None}
        for channel, look in looks.items()
    }
    # All are one size. This scale is here for its domain, which is the drivers that have a point.
    size = {"field": field, "type": "ordinal", "scale": {"range": [24, 24]}, "legend": None}
    return {"mark": "point", "encoding": encoding | {"size": size}}


def _by_column(field: str, values: Mapping[Column, str]) -> Spec:
    scale = {"domain": [column.index for column in values], "range": list(values.values())}
    return {"field": field, "type": "nominal", "scale": scale}
