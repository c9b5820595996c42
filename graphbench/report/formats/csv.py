"""The summary as CSV: a row for each algorithm, graph and driver, with the JSON format's keys."""

from graphbench.report.formats.json import cell_fields
from graphbench.report.summary import Summary
from graphbench.results.export import csv_text


def render(summary: Summary, full: bool) -> str:
    return csv_text(cell_fields(*place) for place in summary.cells())
