"""The plots, one of each kind for each algorithm. Only ranked times are drawn."""

from __future__ import annotations

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from graphbench.errors import unknown
from graphbench.report.cell import Cell, letters
from graphbench.report.grouping import Column
from graphbench.report.summary import Row, Section, Summary
from graphbench.stats.speedup import CONFIDENCE
from graphbench.stats.times import Timing
from graphbench.text import printable

FILE_TYPES = ("pdf", "svg", "png")

# Okabe and Ito's colour-blind-safe palette, with an olive for the yellow that white would swallow.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999933")
_MARKERS = "os^DvPX<>"  # one more than colours, so that 72 drivers differ in one or the other
_WIDTH_INCHES, _HEIGHT_INCHES = 5.2, 3.2
_MOST_POINTS = 200
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "text.parse_math": False,  # a name with $ in it stays text
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "graphbench",
}


@dataclass(frozen=True)
class Plot:
    name: str
    description: str
    content: bytes


def colour(column: Column) -> str:
    return _COLOURS[column.index % len(_COLOURS)]


def files(summary: Summary, file_types: list[str]) -> Iterator[tuple[str, bytes]]:
    """Every plot in each of the types, with a name for its file."""
    for file_type in file_types:
        if file_type not in FILE_TYPES:
            raise unknown("plot format", file_type, FILE_TYPES)
        for section in summary.sections:
            for plot in draw(summary, section, file_type):
                yield f"{quote(plot.name, safe='')}.{file_type}", plot.content


def draw(summary: Summary, section: Section, file_type: str) -> Iterator[Plot]:
    """Each plot that has something to show."""
    for name, (title, description, plot) in _PLOTS.items():
        with canvas(f"{section.title}: {title}") as (figure, axes):
            if not (columns := plot(axes, section, f"{summary.statistic} time (ms)")):
                continue
            if plot is not _warmup:  # which names its drivers on the axis
                _legend(figure, section, columns)
            content = saved(figure, file_type)
        yield Plot(f"{name}-{re.sub('[:=]', '-', section.algorithm)}", description, content)


@contextmanager
def canvas(title: str) -> Iterator[tuple[Figure, Axes]]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does|No artists")
        figure = Figure((_WIDTH_INCHES, _HEIGHT_INCHES), layout="constrained")
        yield figure, figure.add_subplot(title=title)


def saved(figure: Figure, file_type: str) -> bytes:
    content = io.BytesIO()
    undated: Any = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_type)
    figure.savefig(content, format=file_type, dpi=200, metadata=undated)
    return content.getvalue()


def _speedups(axes: Axes, section: Section, _: str) -> list[Column]:
    rows = [row for row in section.rows if any(cell.speedup for cell in row.cells.values())]
    if not rows or section.baseline is None:
        return []
    columns = [c for c in section.compared if c is not section.baseline]
    for order, column in enumerate(columns):
        offset = 0.7 * ((order + 0.5) / len(columns) - 0.5)
        found = [
            (place + offset, speedup)
            for place, row in enumerate(rows)
            if column in row.cells and (speedup := row.cells[column].speedup)
        ]
        sure = [(y, *speedup.interval) for y, speedup in found if speedup.interval]
        axes.hlines(*np.reshape(sure, (-1, 3)).T, color=colour(column), linewidth=1.2)
        _dots(axes, column, [(speedup.estimate, y) for y, speedup in found])
    axes.axvline(1, color="#555555", linewidth=0.8)
    axes.set_xscale("log")
    _plain_ticks(axes.xaxis, "×")
    axes.set_xlabel(f"speed-up over {_short(section.baseline.name)}")
    _lanes(axes, [_short(row.subject.name) for row in rows], 0.2 + 0.03 * len(columns))
    return columns


def _scaling(axes: Axes, section: Section, time_label: str) -> list[Column]:
    return _scatter(axes, section, "arcs", time_label, lambda row, _: row.subject.graph.arcs)


def _building(axes: Axes, section: Section, time_label: str) -> list[Column]:
    return _scatter(axes, section, "build time (ms)", time_label, lambda _, t: t.build_ms)


def _warmup(axes: Axes, section: Section, _: str) -> list[Column]:
    for place, column in enumerate(section.compared):
        warmups, timed = [], []
        for record in (
            record for _, cell, _ in _ranked(section, column) for record in cell.records
        ):
            typical = float(np.median(record.times_ms))
            warmups += [sample / typical for sample in record.warmup_ms if sample]
            timed += [sample / typical for sample in record.times_ms]
        _dots(axes, column, [(x, place - 0.17) for x in _thinned(warmups)], markerfacecolor="none")
        _dots(axes, column, [(x, place + 0.17) for x in _thinned(timed)], alpha=0.45)
    if section.compared:
        axes.set_xscale("log")
        _plain_ticks(axes.xaxis, "×")
        axes.set_xlabel("time over the case's median (hollow: warm-up)")
        _lanes(axes, [_label(section, column) for column in section.compared], 0.4)
    return section.compared


def _profile(axes: Axes, section: Section, _: str) -> list[Column]:
    if len(section.compared) < 2:
        return []
    ratios: dict[Column, list[float]] = {column: [] for column in section.compared}
    for row in section.rows:
        ranked = {c: s for c in section.compared if row.pair(c, c) and (s := row.cells[c].ranked)}
        shared = frozenset.intersection(*(s.sources for s in ranked.values())) if ranked else None
        times = {c: samples.time_ms(shared) for c, samples in ranked.items() if shared}
        for column, time_ms in times.items():
            ratios[column].append(time_ms / min(times.values()))
    end = 1.5 * max((ratio for each in ratios.values() for ratio in each), default=1)
    for column, each in ratios.items():
        shares = np.arange(len(each) + 1) / len(section.rows)
        axes.step(
            [1, *sorted(each), end], [*shares, shares[-1]], where="post", color=colour(column)
        )
        _dots(axes, column, list(zip(sorted(each), shares[1:], strict=True)), markersize=3.5)
    axes.set(xscale="log", ylim=(-0.03, 1.03), ylabel="graphs")
    axes.set_xlabel("within this factor of the fastest")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _plain_ticks(axes.xaxis, "×")
    axes.grid()
    return section.compared


def _scatter(
    axes: Axes,
    section: Section,
    x_label: str,
    y_label: str,
    x_of: Callable[[Row, Timing], float | None],
) -> list[Column]:
    drawn = []
    for column in section.compared:
        timings = _ranked(section, column)
        if points := [(x, t.time_ms) for row, _, t in timings if (x := x_of(row, t))]:
            _dots(axes, column, points)
            drawn.append(column)
    if drawn:
        axes.set(xscale="log", yscale="log", xlabel=x_label, ylabel=y_label)
        _plain_ticks(axes.xaxis)
        _plain_ticks(axes.yaxis)
        axes.grid()
    return drawn


def _ranked(section: Section, column: Column) -> list[tuple[Row, Cell, Timing]]:
    return [
        (row, row.cells[column], pair[0].timing)
        for row in section.rows
        if (pair := row.pair(column, column))
    ]


def _look(column: Column) -> dict[str, Any]:
    marker = _MARKERS[column.index % len(_MARKERS)]
    return {"color": colour(column), "marker": marker, "markersize": 4.5, "linestyle": "none"}


def _dots(axes: Axes, column: Column, points: list[tuple[float, float]], **style: Any) -> None:
    axes.plot(*np.reshape(points, (-1, 2)).T, **_look(column) | style)


def _lanes(axes: Axes, names: list[str], inches_each: float) -> None:
    """One labelled lane for each name, top down, in a figure tall enough for them."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    for place in range(1, len(names), 2):
        axes.axhspan(place - 0.5, place + 0.5, color="#f4f4f4", zorder=0)
    assert isinstance(axes.figure, Figure)
    axes.figure.set_figheight(min(60, max(1.9, 1.2 + inches_each * len(names))))


def _plain_ticks(axis: Axis, unit: str = "") -> None:
    """Label a log axis with ordinary numbers, however few decades it spans."""

    def plain(value: float, _: object) -> str:
        scale, suffix = next(
            s for s in ((1e9, "G"), (1e6, "M"), (1e3, "k"), (0, "")) if value >= s[0]
        )
        return f"{value / (scale or 1):g}{suffix}{unit}"

    low, high = axis.get_view_interval()
    steps = (1,) if high / low > 300 else (1, 2, 5) if high / low > 8 else range(1, 10)
    axis.set_major_locator(LogLocator(subs=tuple(steps)))
    axis.set_major_formatter(FuncFormatter(plain))
    axis.set_minor_formatter(NullFormatter())


def _legend(figure: Figure, section: Section, columns: list[Column]) -> None:
    labels = [_label(section, column) for column in columns]
    across = max(1, min(4, 64 // (6 + max(map(len, labels)))))
    handles = [Line2D([], [], **_look(column)) for column in columns]
    figure.legend(handles, labels, loc="outside lower center", ncols=across, frameon=False)
    lines = sum(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.2 * -(-lines // across))


def _label(section: Section, column: Column) -> str:
    marks = letters({mark for _, cell, _ in _ranked(section, column) for mark in cell.marks})
    return (
        _short(column.name)
        + " (graphbench's own)" * column.is_own
        + (f" [{marks}]" if marks else "")
    )


def _short(name: str) -> str:
    return textwrap.fill(printable(name), 30, max_lines=3, placeholder="...")


def _thinned(samples: list[float]) -> list[float]:
    """Evenly spaced order statistics, the extremes among them."""
    if len(samples) <= _MOST_POINTS:
        return samples
    return list(np.quantile(samples, np.linspace(0, 1, _MOST_POINTS), method="nearest"))


_PLOTS: dict[str, tuple[str, str, Callable[[Axes, Section, str], list[Column]]]] = {
    "speedup": (
        "speed-up",
        f"Speed-up on each graph. A bar is the {CONFIDENCE:.0%} interval, given enough rounds.",
        _speedups,
    ),
    "scaling": ("time against graph size", "One point for each driver and graph.", _scaling),
    "profile": (
        "performance profile",
        "The share of graphs on which a driver is this close to the fastest. Higher is better.",
        _profile,
    ),
    "warmup": ("warm-up and timed runs", "How far first runs are from the rest.", _warmup),
    "build": ("build against run", "What it costs to get ready, beside one run.", _building),
}
