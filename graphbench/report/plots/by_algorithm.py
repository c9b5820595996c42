"""The plots of one algorithm, one of each kind.

Only what is ranked is drawn, at equal work. The plot of quality shows the poorer cells too.
Each point names its column and its graph, which is how the page filters them.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from graphbench.report.cell import Cell
from graphbench.report.grouping import Column
from graphbench.report.plots import chart
from graphbench.report.plots.chart import GREY, Plot, Point, Spec, axis
from graphbench.report.ranking import lead
from graphbench.report.summary import Row, Section
from graphbench.stats.caveats import Caveat
from graphbench.stats.samples import Timing
from graphbench.stats.speedup import CONFIDENCE, Speedup
from graphbench.text import printable

_View = Callable[[int], Spec]

_MOST_SAMPLES = 15  # of one cell
_AXIS_WIDTH = 50
_BARS = f"Bars: {CONFIDENCE:.0%} intervals, dotted if they go beyond the axis."


def of_section(section: Section) -> list[Plot]:
    """Each plot that has something to show."""
    kinds = _quality, _speedup, _scaling, _threads, _profile, _memory, _warmup, _build
    return [plot for kind in kinds if (plot := kind(section)).points]


def _speedup(section: Section) -> Plot:
    """A lane for each graph, and a last one for the table's overall line."""

    def point(column: Column, graph: str, baseline: Column, speedup: Speedup) -> Point:
        low, high = speedup.interval or (None, None)
        place = {"column": column.index, "graph": graph, "baseline": baseline.index}
        return place | {"ratio": speedup.estimate, "low": low, "high": high}

    points = [
        point(column, row.name, row.baseline, cell.speedup)
        for row, column, cell in _ranked(section)
        if cell.speedup and row.baseline
    ]
    if section.baseline and len(section.rows) > 1:
        overall = {column: section.overall(column) for column in section.compared}
        points += [point(c, "overall", section.baseline, own) for c, own in overall.items() if own]
    labels = _labels(section)
    graphs = {name: chart.wrapped(name) for name in (*(r.name for r in section.rows), "overall")}
    over = {column: chart.wrapped(f"over {column.name}") for column in section.columns}
    lane_width = chart.widest([*graphs.values(), *over.values()])
    lines = chart.lane_height(graphs.values()) + chart.lane_height(over.values())
    y = chart.lanes("lane", "split(datum.value, '\\n')", lane_width)
    y["axis"]["grid"] = True
    # The axis names the baseline, unless the lanes have different ones. The page can change which.
    baselines = "pluck(data('points'), 'baseline')"
    is_shared = f"span(extent({baselines})) == 0"
    names = {str(column.index): printable(column.name) for column in section.columns}
    shared = f"({is_shared} ? ' over ' + baseline_names[{baselines}[0]] : ' (higher is better)')"
    x = axis("ratio", None, unit="×")
    x["title"] = {"signal": f"'{section.metric.ratio}' + {shared}"}
    in_lane = {"y": y, "yOffset": {"field": "column", "scale": {"type": "point", "padding": 1}}}

    def view(width: int) -> Spec:
        return {
            "params": [{"name": "baseline_names", "value": names}],
            "transform": [
                chart.lookup("graph", [{"graph": g, "name": name} for g, name in graphs.items()]),
                chart.lookup("baseline", [{"baseline": c.index, "over": over[c]} for c in over]),
                {
                    "calculate": f"datum.name + ({is_shared} ? '' : '\\n' + datum.over)",
                    "as": "lane",
                },
            ],
            "height": {"step": max(lines, 5 * len(section.compared)), "for": "position"},
            "layer": [
                {
                    "data": {"values": [{"ratio": 1}]},
                    "mark": {"type": "rule", "color": GREY},
                    "encoding": {"x": x},
                },
                {
                    "encoding": in_lane | {"x": x},
                    "layer": [
                        _intervals("x", chart.driver_colour(labels)),
                        chart.driver_dots(labels, width - lane_width - 12),
                    ],
                },
            ],
        }

    return _plot(section, "speedup", section.metric.ratio, _BARS, points, view)


def _intervals(channel: str, colour: Spec) -> Spec:
    """A layer of bars from `low` to `high`, cut short so that the estimates set the scale."""
    ends = [{"op": op, "field": "ratio", "as": op} for op in ("min", "max")]
    is_cut = "datum.start > datum.low || datum.end < datum.high"
    return {
        "transform": [
            {"joinaggregate": ends},
            {"filter": "isValid(datum.low)"},
            {"calculate": "max(datum.low, datum.min / 2)", "as": "start"},
            {"calculate": "min(datum.high, datum.max * 2)", "as": "end"},
        ],
        "mark": {"type": "rule", "strokeDash": {"expr": f"{is_cut} ? [1, 2] : [1, 0]"}},
        "encoding": {
            channel: {"field": "start"},
            f"{channel}2": {"field": "end"},
            "stroke": colour,
        },
    }


def _quality(section: Section) -> Plot:
    """A panel for each graph, since both time and quality differ far more between graphs."""
    points = [
        _at(row, column)
        | {
            "panel": printable(row.name),
            "value": cell.value,
            "quality": cell.quality.mean,
            "low": cell.quality.mean - (cell.quality.stddev or 0),
            "high": cell.quality.mean + (cell.quality.stddev or 0),
            "is_poorer": Caveat.POORER in cell.caveats,
        }
        for row in section.rows
        for column, cell in row.cells.items()
        if cell.quality and cell.value and cell.has_rank and Caveat.EMULATED not in cell.caveats
    ]
    labels = _labels(section)
    fading = {"opacity": {"condition": {"test": "datum.is_poorer", "value": 0.4}, "value": 1}}
    bars = {"y": {"field": "low"}, "y2": {"field": "high"}, "stroke": chart.driver_colour(labels)}

    def view(width: int) -> Spec:
        panel = {
            "encoding": {
                "x": axis("value", _measure(section)),
                "y": axis("quality", section.quality, log=False),
            },
            "layer": [
                {"mark": "rule", "encoding": bars | fading},
                {"encoding": fading, "layer": [chart.driver_dots(labels, width - _AXIS_WIDTH)]},
            ],
        }
        across = min(len(section.rows), width // chart.ONE_COLUMN)
        return chart.panels(panel, "panel", width, across=across)

    caption = (
        "Up and to the left is better. Bars: the standard deviation over rounds. "
        "Faded: poorer, and so not ranked."
    )
    title = f"{section.quality} against {section.metric.noun}"
    return _plot(section, "quality", title, caption, points, view)


def _threads(section: Section) -> Plot:
    families: dict[int, list[Column]] = defaultdict(list)
    for column in section.compared if section.metric.unit == "ms" else ():
        families[column.family].append(column)
    points, labels = [], {}
    for first, *others in families.values():
        family = sorted([first, *others], key=lambda column: column.threads)
        for row in section.rows if others else ():
            gains = [each.speedup for c in family[1:] if (each := lead(c, family[0], [[row]]))]
            if len(gains) < len(others):  # a line joins means over the same graphs
                continue
            labels[first] = chart.label(first, name=first.family_name)
            points += [
                _at(row, column)
                | {
                    "family": first.index,
                    "threads": column.threads,
                    "ideal": column.threads / family[0].threads,
                    "log": math.log(gain.estimate),
                    "square": gain.interval and math.log(gain.interval[1] / gain.estimate) ** 2,
                }
                for column, gain in zip(family, [Speedup(1, None), *gains], strict=True)
            ]
    x, colour = axis("threads", "threads"), chart.driver_colour(labels, "family")
    x["axis"] = {"values": sorted({point["threads"] for point in points}), "format": "d"}
    totals = {"log": "mean", "square": "sum"}

    def view(width: int) -> Spec:
        return {
            "transform": [
                {
                    "aggregate": [
                        *({"op": op, "field": field, "as": field} for field, op in totals.items()),
                        {"op": "valid", "field": "square", "as": "known"},
                        {"op": "count", "as": "graphs"},
                    ],
                    "groupby": ["family", "threads", "ideal"],
                },
                {"calculate": "exp(datum.log)", "as": "ratio"},
                {"calculate": "exp(sqrt(datum.square) / datum.graphs)", "as": "factor"},
                {"calculate": "datum.ratio * datum.factor", "as": "high"},
                {
                    "calculate": "datum.known < datum.graphs ? null : datum.ratio / datum.factor",
                    "as": "low",
                },
            ],
            "encoding": {"x": x, "y": axis("ratio", "speed-up", unit="×")},
            "layer": [
                {
                    "mark": {"type": "line", "color": "#bbbbbb"},
                    "encoding": {"y": {"field": "ideal"}, "detail": {"field": "family"}},
                },
                {"mark": "line", "encoding": {"stroke": colour}},
                _intervals("y", colour),
                chart.driver_dots(labels, width - _AXIS_WIDTH, "family"),
            ],
        }

    caption = f"Over each driver's fewest threads, as a geometric mean. Grey: ideal. {_BARS}"
    plot = _plot(section, "threads", "speed against threads", caption, points, view)
    return replace(plot, labels=labels)


def _profile(section: Section) -> Plot:
    points = [
        _at(row, column) | {"slowdown": row.standings.entries[column].slowdown}
        for row in section.rows
        for column in section.compared
        if row.standings.leader and len(section.compared) > 1
    ]
    labels = _labels(section)
    y = axis("share", "share of graphs", log=False)
    y |= {"scale": {"domain": [0, 1]}, "axis": {"format": "%", "tickCount": 4}}
    totals = [
        {"op": "distinct", "field": "graph", "as": "graphs"},
        {"op": "max", "field": "slowdown", "as": "worst"},
    ]
    steps = [{"op": "row_number", "as": "count"}, {"op": "lead", "field": "slowdown", "as": "next"}]
    corners = {
        "slowdown": "[datum.slowdown, datum.slowdown, datum.next || 1.5 * datum.worst]",
        "share": "[(datum.count - 1) / datum.graphs, datum.share, datum.share]",
    }

    def view(width: int) -> Spec:
        return {
            "transform": [
                {"joinaggregate": totals},
                {"filter": "isValid(datum.slowdown)"},
                {"window": steps, "groupby": ["column"], "sort": [{"field": "slowdown"}]},
                {"calculate": "datum.count / datum.graphs", "as": "share"},
            ],
            "encoding": {"x": axis("slowdown", "within this factor of the best", unit="×"), "y": y},
            "layer": [
                {
                    "transform": [
                        *({"calculate": each, "as": f"{key}s"} for key, each in corners.items()),
                        {"flatten": [f"{key}s" for key in corners], "as": list(corners)},
                    ],
                    "mark": "line",
                    "encoding": {
                        "stroke": chart.driver_colour(labels),
                        "order": {"field": "count"},
                    },
                },
                chart.driver_dots(labels, width - _AXIS_WIDTH),
            ],
        }

    caption = "Up and to the left is better. A failure never counts."
    return _plot(section, "profile", "performance profile", caption, points, view)


def _warmup(section: Section) -> Plot:
    points = []
    for row, column, cell in _ranked(section):
        warmups, timed = [], []
        for record in cell.records:
            if typical := float(np.median(record.times_ms)):
                warmups += [sample / typical for sample in record.warmup_ms if sample]
                timed += [sample / typical for sample in record.times_ms if sample]
        for is_timed, ratios in ((False, warmups), (True, timed)):
            place = _at(row, column) | {"is_timed": is_timed}
            points += [place | {"ratio": round(ratio, 4) or ratio} for ratio in _thinned(ratios)]
    labels = _labels(section)
    colour = chart.driver_colour(labels) | {"legend": None}
    mark = {
        "type": "circle",
        "size": 16,
        "opacity": 1,
        "strokeWidth": 0.7,
        "fillOpacity": {"expr": "datum.is_timed ? 0.5 : 0"},
        "yOffset": {"expr": "datum.is_timed ? 3 : -3"},
    }
    view = {
        "height": {"step": max(18, chart.lane_height(labels.values()))},
        "mark": mark,
        "encoding": {
            "x": axis("ratio", "time over the median run's", unit="×"),
            "y": chart.driver_lanes(labels) | {"sort": "ascending"},
            "fill": colour,
            "stroke": colour,
        },
    }
    caption = "Hollow: warm-up. Filled: timed."
    return _plot(section, "warmup", "warm-up and timed runs", caption, points, lambda _: view)


def _scaling(section: Section) -> Plot:
    title = f"{section.metric.noun} against graph size"
    axes = "arcs", _measure(section)
    return _scatter(section, "scaling", title, axes, lambda row, value, _: (row.graph.arcs, value))


def _build(section: Section) -> Plot:
    def position(_: Row, __: float, runs: Timing) -> tuple[float, float]:
        return runs.build_ms or 0, runs.time_ms

    axes = "build time (ms)", "run time (ms)"
    return _scatter(section, "build", "build against run", axes, position)


def _memory(section: Section) -> Plot:
    def position(row: Row, _: float, runs: Timing) -> tuple[float, float]:
        is_in_scaling_plot = section.metric.unit == "MB"
        return row.graph.arcs, 0 if is_in_scaling_plot else (runs.peak_memory_bytes or 0) / 1e6

    return _scatter(section, "memory", "peak memory", ("arcs", "MB"), position)


def _scatter(
    section: Section,
    kind: str,
    title: str,
    axes: tuple[str, str],
    position: Callable[[Row, float, Timing], tuple[float, float]],
) -> Plot:
    points = []
    for row, column, cell in _ranked(section):
        if cell.ranked and cell.scaled_timing:
            x, y = position(row, cell.ranked.value, cell.scaled_timing)
            if x and y:  # a log axis has no place for 0
                points.append(_at(row, column) | {"x": x, "y": y})
    labels = _labels(section)

    def view(width: int) -> Spec:
        return {
            "encoding": {"x": axis("x", axes[0]), "y": axis("y", axes[1])},
            "layer": [chart.driver_dots(labels, width - _AXIS_WIDTH)],
        }

    return _plot(section, kind, title, "One point for each driver and graph.", points, view)


def _plot(
    section: Section, kind: str, title: str, caption: str, points: list[Point], view: _View
) -> Plot:
    name = f"{kind}-{chart.file_stem(section.algorithm)}"
    return Plot(name, f"{section.title}: {title}", caption, points, view, _labels(section))


def _ranked(section: Section) -> Iterator[tuple[Row, Column, Cell]]:
    for row in section.rows:
        yield from ((row, column, cell) for column, cell in row.cells.items() if not cell.obstacle)


def _at(row: Row, column: Column) -> Point:
    return {"column": column.index, "graph": row.name}


def _labels(section: Section) -> dict[Column, str]:
    entries = section.standings.entries
    return {column: chart.label(column, entries[column].marks) for column in section.columns}


def _measure(section: Section) -> str:
    return f"{section.statistic} ({section.metric.unit})"


def _thinned(samples: list[float]) -> list[float]:
    """Thin many samples out to evenly spaced quantiles, which include the extremes."""
    if len(samples) <= _MOST_SAMPLES:
        return samples
    quantiles = np.quantile(samples, np.linspace(0, 1, _MOST_SAMPLES), method="nearest")
    return list(map(float, quantiles))
