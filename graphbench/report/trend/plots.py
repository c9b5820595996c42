"""A plot for each algorithm, with a panel for each line, so that each has a scale of its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from graphbench.report.plots import chart
from graphbench.report.plots.chart import Plot, Spec
from graphbench.report.trend import words
from graphbench.report.trend.lines import Line, Point, Trend
from graphbench.text import printable

_LINE = {"type": "line", "color": chart.BLUE, "point": {"color": chart.BLUE, "size": 9}}
_RING = {"type": "point", "color": "#000000", "size": 70}
_KEYS = {
    "step": "Dotted line: a step.",
    "differs": "Ring: the latest differs from the recent ones.",
    "wrong": "Orange diamond: wrong or mistimed.",
    "missing": "Grey square: no checked figure.",
}
_PANEL_WIDTH = 160  # at least, in points


def by_algorithm(trend: Trend) -> dict[str, Plot]:
    lines: dict[str, list[Line]] = defaultdict(list)
    for line in trend.lines:
        lines[line.algorithm].append(line)
    return {algorithm: _plot(trend, own) for algorithm, own in lines.items()}


def _plot(trend: Trend, lines: list[Line]) -> Plot:
    # Commits are numbered and not made categories, so that every layer puts them in one order.
    # The lines' numbers lie far apart, or a tick in a panel's margin would name another's commit.
    stride = 2 * max(len(line.points) for line in lines)
    places: dict[Point, float] = {
        point: number * stride + place
        for number, line in enumerate(lines)
        for place, point in enumerate(line.points)
    }
    commits = {str(place): _short(point) for point, place in places.items()}
    if trend.by == "date":
        places, commits = {point: 1000 * point.started_at.timestamp() for point in places}, {}
    points = [
        mark | {"panel": printable(f"{line.graph}: {line.column.name}"), "x": places[point]}
        for line in lines
        for point in line.points
        for mark in _marks(line, point)
    ]
    x: Spec = {"field": "x", "title": None, "axis": {"grid": False, "labelOverlap": "greedy"}}
    x["axis"] |= {"tickCount": 4, "labelSeparation": 4, "labelFlush": False}
    if trend.by == "commit":
        x |= {"type": "quantitative", "scale": {"zero": False, "nice": False, "padding": 8}}
        x["axis"] |= {"tickMinStep": 1, "labelExpr": "commits[datum.value] || ''"}
    else:
        x |= {"type": "temporal", "scale": {"type": "utc", "padding": 8}}
    y = chart.axis("value", trend.metric.unit, log=False) | {"scale": {"zero": True}}
    layer = partial(chart.layer, x=x)
    size_of_step = {"type": "text", "align": "left", "y": "height", "dx": 2, "dy": -10}
    panel = {
        "params": [{"name": "commits", "value": commits}],
        "height": 60,
        "layer": [
            layer("value", _LINE, y=y),
            layer("differs", _RING, y=y),
            layer("step", chart.CHANGE),
            layer("wrong", chart.WRONG),
            layer("missing", chart.MISSING),
            layer("step", size_of_step, text={"field": "text"}),
        ],
    }
    kinds = {point["kind"] for point in points}
    algorithm = lines[0].algorithm
    return Plot(
        f"trend-{chart.file_stem(algorithm)}",
        f"{algorithm}: {trend.metric.noun} against {trend.by}",
        " ".join(key for kind, key in _KEYS.items() if kind in kinds),
        points,
        lambda width: chart.panels(panel, "panel", width, across=width // _PANEL_WIDTH),
    )


def _marks(line: Line, point: Point) -> Iterator[chart.Point]:
    yield {"kind": "value", "value": point.value}  # without a figure, the line has a gap
    if not point.value:
        yield {"kind": "wrong" if point.cell.status.is_discredited else "missing"}
    if step := line.step_at(point):
        yield {"kind": "step", "text": words.percent(step)}
    if point is line.points[-1] and line.latest and line.latest.is_real:
        yield {"kind": "differs", "value": point.value}


def _short(point: Point) -> str:
    return printable(point.revision[:7] if "commit" in point.record.versions else point.revision)
