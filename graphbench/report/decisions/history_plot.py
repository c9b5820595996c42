"""The plot of a history: a panel for each workload, with time against commit."""

from __future__ import annotations

from functools import partial

from graphbench.decide.history import History
from graphbench.decide.history_timeline import State
from graphbench.report.plots import chart
from graphbench.report.plots.chart import Plot, Point
from graphbench.text import printable

_KEYS = {
    "change": "Dotted line: a change.",
    "unsettled": "Grey band: unsettled.",
    "wrong": "Orange diamond: wrong.",
    "unusable": "Grey square: unusable.",
}
_BAND = {"type": "rect", "color": "#000000", "opacity": 0.07}


def plot(history: History) -> Plot:
    events = _events(history)
    points: list[Point] = []
    for workload, times in (_times(history) or {"nothing was timed": {}}).items():
        own = [{"kind": "time", "place": place, "ms": ms} for place, ms in times.items()]
        points += [point | {"workload": workload} for point in own + events]
    x = {
        "field": "place",
        "type": "quantitative",
        "title": printable(f"commits after {history.commits[0]}"),
        "scale": {"domain": [0, len(history.commits) - 1], "nice": False, "padding": 8},
        "axis": {"tickMinStep": 1, "format": "d", "grid": False},
    }
    y = chart.axis("ms", "time (ms)", log=False)
    y["scale"] = {"zero": True}
    layer = partial(chart.layer, x=x)
    upright = {"type": "text", "angle": 270, "align": "left", "y": "height", "dx": 6, "dy": -5}
    panel = {
        "height": 90,
        "layer": [
            layer("unsettled", _BAND, x2={"field": "end"}),
            layer("change", chart.CHANGE),
            layer("wrong", chart.WRONG),
            layer("unusable", chart.MISSING),
            layer("time", {"type": "line", "point": True, "color": chart.BLUE}, y=y),
            layer("change", upright, text={"field": "text"}),
        ],
    }
    kinds = {event["kind"] for event in events}
    caption = " ".join(key for kind, key in _KEYS.items() if kind in kinds)
    caption = caption if points else "Nothing was timed."
    title = f"{history.driver}: time against commit"
    return Plot("history", title, caption, points, lambda w: chart.panels(panel, "workload", w))


def _events(history: History) -> list[Point]:
    """What every panel shows beside its times."""
    events: list[Point] = [
        {"kind": "unsettled", "place": start, "end": end} for start, end in history.doubts
    ]
    kinds = {State.WRONG: "wrong", State.UNUSABLE: "unusable"}
    for place, check in history.checked.items():
        if check.state in kinds:
            events.append({"kind": kinds[check.state], "place": place})
    for place in dict.fromkeys(change.place for change in history.changes):
        verdicts = ", ".join(change.verdict for change in history.changes if change.place == place)
        text = f"{verdicts} {history.commits[place].hash[:7]}"
        events.append({"kind": "change", "place": place, "text": text})
    return events


def _times(history: History) -> dict[str, dict[int, float]]:
    """Each workload's time by commit, as the one before it divided by their paired speed-up.

    That leaves out any drift in the machine's own speed.
    """
    lines: dict[str, dict[int, float]] = {}
    for (older, newer), comparison in history.steps.items():
        for workload in comparison.workloads:
            if workload.samples and workload.speedup:
                line = lines.setdefault(printable(f"{workload.algorithm} on {workload.graph}"), {})
                before = line.setdefault(older, workload.samples[0].value)
                line[newer] = before / workload.speedup.estimate
    return lines
