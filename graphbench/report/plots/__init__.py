"""A summary's plots, described in Vega-Lite for both the page and the files of --plots."""

from graphbench.report.plots.by_algorithm import of_section
from graphbench.report.plots.chart import Plot
from graphbench.report.plots.overall import of_summary
from graphbench.report.summary import Summary

__all__ = ["of_report", "of_section", "of_summary"]


def of_report(summary: Summary) -> list[Plot]:
    return of_summary(summary) + [plot for each in summary.sections for plot in of_section(each)]
