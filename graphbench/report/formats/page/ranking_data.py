"""The summary as plain data, from which ranking.js ranks any selection of it."""

from dataclasses import asdict
from typing import Any

from graphbench.report import cell, findings, headline, ranking
from graphbench.report.summary import DEFAULT_BASELINE, Row, Summary
from graphbench.stats import lead
from graphbench.status import Status


def of(summary: Summary) -> dict[str, Any]:
    """The summary has to be whole, so that a column's index is its place in the list."""
    return {
        "rules": {
            "penalty": ranking.PENALTY,
            "shades": ranking.SHADES,
            "level": lead.LEVEL,
            "narrow": lead.NARROW,
            "failures": cell.FAILURES,
            "not_run": cell.NOT_RUN,
            "unsupported": Status.UNSUPPORTED,
            "discredited": cell.DISCREDITED,
            "below_measure": cell.BELOW_MEASURE,
            "always_mentioned": headline.ALWAYS_MENTIONED,
            "named_at_most": findings.NAMED_AT_MOST,
            "default_baseline": DEFAULT_BASELINE,
        },
        "sentences": headline.sentences(summary.metric),
        "columns": [
            {"name": c.name, "driver": c.driver, "family": c.family, "is_own": c.is_own}
            for c in summary.columns
        ],
        "sections": [
            {
                "algorithm": section.name,
                "title": section.title,
                "quality": section.quality,
                "baseline": section.baseline.index if section.baseline else None,
                "rows": [_row(row) for row in section.rows],
            }
            for section in summary.sections
        ],
    }


def _row(row: Row) -> dict[str, Any]:
    return {
        "name": row.name,
        "graph": row.graph.name,
        "cells": {
            column.index: {
                "value": row.value(column),
                "failure": row.failure(column),
                "marks": own.marks,
                "quality": own.quality.mean if own.quality else None,
            }
            for column, own in row.cells.items()
        },
        "leads": {
            f"{column.index} {rival.index}": asdict(ahead)
            for column in row.cells
            for rival in row.cells
            if column is not rival and (ahead := row.lead(column, rival))
        },
    }
