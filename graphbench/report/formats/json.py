"""The summary as JSON, for other programs. docs/reports.md describes the keys."""

import json
from dataclasses import asdict, fields
from typing import Any

from graphbench.report import order_effect
from graphbench.report.cell import Cell
from graphbench.report.grouping import Column
from graphbench.report.headline import headline_of, recommendation
from graphbench.report.methods import methods
from graphbench.report.metrics import FIRST_ANSWER, RUN
from graphbench.report.ranking import Standings
from graphbench.report.summary import Row, Section, Summary
from graphbench.stats.caveats import in_order
from graphbench.stats.samples import Timing
from graphbench.stats.speedup import Speedup


def render(summary: Summary, full: bool) -> str:
    method, effect = methods(summary), order_effect.of_summary(summary)
    document = {
        "statistic": summary.statistic,
        "metric": summary.metric.name,
        "recommendation": str(recommendation(summary)),
        "ranking": _ranking(summary.standings),
        "order_effect": effect and asdict(effect),
        "algorithms": [_section(section, summary) for section in summary.sections],
        "cells": [cell_fields(*place) for place in summary.cells()],
        "methods": method.paragraph,
        "commands": method.commands,
    }
    return json.dumps(document, indent=2) + "\n"


def cell_fields(section: Section, row: Row, column: Column, cell: Cell) -> dict[str, Any]:
    example = cell.records[-1]
    times = cell.samples if section.metric.unit == "ms" else cell.runs
    timing = times.timing if times else None
    speedup, effect = _speedup(cell.speedup), order_effect.of_section(section)
    if column is row.baseline and cell.ranked:
        speedup["speedup"] = 1.0
    return {
        "algorithm": example.algorithm,
        "graph": row.name,
        "vertices": example.graph.vertices,
        "arcs": example.graph.arcs,
        "column": column.name,
        "driver": example.driver,
        "params": example.params,
        "version": example.version,
        "machine": example.machine.host,
        "threads": example.threads,
        "label": example.label,
        "status": cell.status.value,
        "detail": cell.detail,
        "marks": [caveat.name.lower() for caveat in in_order(cell.caveats)],
        **(asdict(timing) if timing else dict.fromkeys(field.name for field in fields(Timing))),
        **({"mteps": cell.mteps} if cell.steps and section.metric is RUN else {}),
        "baseline": row.baseline.name if row.baseline else None,
        **speedup,
        "algorithm_params": example.algorithm_params,
        "iterations": cell.iterations,
        "ms_per_iteration": cell.ms_per_iteration,
        "own_code": column.is_own,
        "metric": section.metric.name,
        "value": cell.value,
        "value_at_equal_work": cell.ranked_value,
        "work_factor": cell.steps.factor if cell.steps else None,
        "unit": section.metric.unit,
        "pays_off_at": row.queries_to_pay_off(column) if section.metric is FIRST_ANSWER else None,
        "quality_name": cell.quality.name if cell.quality else None,
        "quality": cell.quality.mean if cell.quality else None,
        "quality_stddev": cell.quality.stddev if cell.quality else None,
        "disconnected": cell.disconnected,
        "slowdown": row.standings.entries[column].slowdown,
        "order": example.order,
        "winner_holds": effect.winner_holds if effect else None,
        "largest_spread": effect.largest_spread if effect else None,
    }


def _section(section: Section, summary: Summary) -> dict[str, Any]:
    headline, effect = headline_of(section, summary.store), order_effect.of_section(section)
    winner = headline.leader if headline.standing == "winner" else None
    overall = {column: section.overall(column) for column in section.compared}
    return {
        "algorithm": section.example.algorithm,
        "algorithm_params": section.example.algorithm_params,
        "finding": str(headline),
        "fastest": winner and winner.name,
        "standing": headline.standing,
        "ranking": _ranking(section.standings),
        "order_effect": effect and asdict(effect),
        "settled_by": headline.command,
        "baseline": section.baseline.name if section.baseline else None,
        "overall": [{"column": c.name, **_speedup(gain)} for c, gain in overall.items() if gain],
        "overall_graphs": [row.name for row in section.rows if row not in section.left_out],
        "left_out": [row.name for row in section.left_out],
        "left_out_because": {row.name: why for row, why in section.left_out.items()},
    }


def _ranking(standings: Standings) -> list[dict[str, Any]]:
    return [
        {
            "column": column.name,
            "driver": column.driver,
            "rank": entry.rank,
            "yardstick": entry.is_yardstick,
            "score": entry.score,
            "slowdown": entry.slowdown,
            "solved": entry.solved,
            "workloads": entry.total,
            "failure": entry.failure or None,
            "best": column in standings.bold,
        }
        for column, entry in standings.entries.items()
    ]


def _speedup(speedup: Speedup | None) -> dict[str, float | None]:
    low, high = (speedup.interval if speedup else None) or (None, None)
    return {
        "speedup": speedup.estimate if speedup else None,
        "speedup_low": low,
        "speedup_high": high,
    }
