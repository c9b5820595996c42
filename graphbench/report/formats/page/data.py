"""What the page's script reads: the data that it ranks by, and all that it shows of each part."""

import csv
import io
from typing import Any

from graphbench.report import plots
from graphbench.report.cell import Cell
from graphbench.report.findings import notes_on_work
from graphbench.report.formats.json import cell_fields
from graphbench.report.formats.latex import OPENING
from graphbench.report.formats.latex_text import escape
from graphbench.report.formats.page import evidence, ranking_data
from graphbench.report.grouping import Column
from graphbench.report.plots import chart
from graphbench.report.ranking import SHADES
from graphbench.report.summary import Row, Section, Summary
from graphbench.report.tables import tone_of
from graphbench.results.export import csv_text
from graphbench.status import Status
from graphbench.text import figure

Json = dict[str, Any]


def of(summary: Summary, full: bool) -> Json:
    data = ranking_data.of(summary)
    columns = zip(data["columns"], summary.columns, strict=True)
    sections = zip(data["sections"], summary.sections, strict=True)
    metric = summary.metric
    return data | {
        "columns": [ranked | _column(column) for ranked, column in columns],
        "sections": [_section(ranked, section) for ranked, section in sections],
        "plots": [_plot(plot, chart.TWO_COLUMNS) for plot in plots.of_summary(summary)],
        "words": {key: getattr(metric, key) for key in ("noun", "unit", "ratio", "gain_phrase")},
        "shade_labels": [*(f"under {limit:g}×" for limit in SHADES), "more"],
        "bad_failures": [s.replace("_", " ") for s in Status if tone_of(s) == "bad"],
        "samples_header": evidence.SAMPLES_HEADER,
        "csv_header": next((list(cell_fields(*place)) for place in summary.cells()), []),
        "latex_opening": OPENING,
        "is_full": full,
    }


def _column(column: Column) -> Json:
    return {
        "colour": chart.colour(column),
        "symbol": chart.symbol(column),
        "threads": column.threads,
        "latex": escape(column.name),
        "csv": _csv_values({"name": column.name})[0],
    }


def _section(ranked: Json, section: Section) -> Json:
    caption = " ".join(["Bold is the best, and any within 5% of it.", *notes_on_work(section)])
    rows = zip(ranked["rows"], section.rows, strict=True)
    return ranked | {
        "stem": chart.file_stem(section.algorithm),
        "measure": section.measure,
        "caption": caption,
        "latex": escape(f"{section.title}. {section.measure} in {section.metric.unit}. {caption}"),
        "rows": [_row(own, section, row) for own, row in rows],
        "plots": [_plot(plot, chart.ONE_COLUMN) for plot in plots.of_section(section)],
    }


def _row(ranked: Json, section: Section, row: Row) -> Json:
    cells = {c.index: ranked["cells"][c.index] | _cell(section, row, c) for c in row.cells}
    return ranked | {"latex": escape(row.name), "cells": cells}


def _cell(section: Section, row: Row, column: Column) -> Json:
    cell = row.cells[column]
    text, aside = _text_and_aside(cell, row.value(column), row.failure(column))
    marks = [word for word in cell.marks if word != row.failure(column)]
    return {
        "text": text,
        "aside": aside,
        "shown_marks": marks,
        "latex": escape(f"{text} ({', '.join(marks)})" if marks else text),
        "detail": cell.detail,
        "statistics": list(evidence.statistics(cell).items()),
        "evidence": evidence.of_cell(section, row, column),
        "csv": _csv_values(cell_fields(section, row, column, cell)),
    }


def _text_and_aside(cell: Cell, value: float | None, failure: str) -> tuple[str, str]:
    """The ranked figure or why there is none, and what else a reader needs to judge it."""
    asides = [f"{cell.quality.name} {cell.quality.mean:z.4f}"] if cell.quality else []
    if cell.upper_bound:
        asides.append(f"under {figure(cell.upper_bound)}")
    elif cell.value and cell.value != value:
        asides.append(f"measured {figure(cell.value)}")
    return figure(value) if value else failure, ", ".join(asides)


def _plot(plot: chart.Plot, width: int) -> Json:
    kind = plot.name.partition("-")[0]
    return {"name": plot.name, "kind": kind, "title": plot.title, "spec": plot.spec(width)}


def _csv_values(fields: Json) -> list[str]:
    """The values as the CSV format writes them, which a spreadsheet will not execute."""
    _, values = csv.reader(io.StringIO(csv_text([fields])))
    return values
