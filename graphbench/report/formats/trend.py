"""A trend in the terminal, and as Markdown, JSON, CSV or a page."""

from __future__ import annotations

import json
from base64 import b64encode
from typing import Any

from rich.console import Group

from graphbench.report.formats import markdown, table
from graphbench.report.outline import Block, Statement, Statements, footnote
from graphbench.report.trend import words
from graphbench.report.trend.lines import Line, Point, Trend
from graphbench.results.export import csv_text
from graphbench.stats.trend import Change
from graphbench.text import counted

FORMATS = ("table", "markdown", "html", "json", "csv")
_EVENTS = "Steps and failures"
_MOST_EVENTS = 10


def render(name: str, trend: Trend, *, full: bool) -> str:
    if name == "table":
        return table.as_text(lambda width: on_terminal(trend, width, full=full))
    if name == "markdown":
        return "# Benchmark trend\n\n" + markdown.draw(_outline(trend, full=True))
    return {"html": _page, "json": _json, "csv": _csv}[name](trend)


def on_terminal(trend: Trend, width: int, *, full: bool) -> Group:
    return table.draw(_outline(trend, full=full), width)


def _outline(trend: Trend, *, full: bool) -> list[Block]:
    lines = trend.lines if full else words.notable(trend)
    answer, *rest = words.findings(trend)
    events = [Statement(text, label=word) for word, text in words.events(trend)]
    notes = [words.note(trend)] if lines else []
    if hidden := len(trend.lines) - len(lines):
        notes.append(f"--full adds the {counted(hidden, 'line')} in which no change was found.")
    if not full and len(events) > _MOST_EVENTS:
        notes.append(f"--full lists all {len(events):,} steps and failures.")
        events = events[:_MOST_EVENTS]
    return [
        Statements([Statement(" ".join(rest), claim=answer)]),
        Statements(events, _EVENTS),
        *words.latest_tables(trend, lines),
        footnote(*notes),
    ]


def _page(trend: Trend) -> str:
    from graphbench.report.formats import html
    from graphbench.report.plots import drawing
    from graphbench.report.trend import plots

    drawn = {
        algorithm: (plot, b64encode(drawing.draw(plot, "svg")).decode())
        for algorithm, plot in plots.by_algorithm(trend).items()
    }
    return html.template("trend.html.jinja").render(
        headline=" ".join(words.findings(trend)),
        events_title=_EVENTS,
        events=words.events(trend),
        tables=words.latest_tables(trend, trend.lines),
        plots=drawn,
        note=words.note(trend),
    )


def _json(trend: Trend) -> str:
    def line_fields(line: Line) -> dict[str, Any]:
        noise = words.detectable(line.latest)
        return _names(line) | {
            "in_latest_run": line in trend.current,
            "verdict": words.verdict(trend, line),
            "recent": line.latest and line.latest.before,
            "change_percent": _percent(line.latest),
            "detectable_percent": noise and 100 * noise,
            "points": [_point_fields(line, point) for point in line.points],
        }

    fields = {
        "finding": " ".join(words.findings(trend)),
        "differs": bool(words.changes_in_latest(trend)),
        "by": trend.by,
        "statistic": trend.statistic,
        "metric": trend.metric.name,
        "unit": trend.metric.unit,
        "lines": [line_fields(line) for line in trend.lines],
    }
    return json.dumps(fields, indent=2) + "\n"


def _csv(trend: Trend) -> str:
    return csv_text(
        _names(line)
        | _point_fields(line, point)
        | {
            "metric": trend.metric.name,
            "unit": trend.metric.unit,
            "verdict": words.verdict(trend, line) if point is line.points[-1] else None,
        }
        for line in trend.lines
        for point in line.points
    )


def _names(line: Line) -> dict[str, Any]:
    return {
        "algorithm": line.algorithm,
        "graph": line.graph,
        "column": line.column.name,
        "setting": line.column.settings[0],
        "machine": line.points[-1].record.machine.host,
        "threads": line.column.threads,
    }


def _point_fields(line: Line, point: Point) -> dict[str, Any]:
    record = point.record
    return {
        "started_at": point.started_at.isoformat(),
        "run": record.run,
        "version": record.version,
        "commit": record.versions.get("commit"),
        "label": record.label,
        "status": point.cell.status,
        "detail": point.cell.detail,
        "disturbed": point.cell.is_disturbed,
        "value": point.value,
        "step_percent": _percent(line.step_at(point)),
    }


def _percent(change: Change | None) -> float | None:
    return 100 * (change.after / change.before - 1) if change else None
