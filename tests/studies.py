"""Made-up stores for the reports."""

import random
from dataclasses import replace

from support import record, rounds

from graphbench import Status

NAMES = [
    "<script>alert(1)</script>",
    "=1+1",
    "[red]",
    "a_b%&",
    r"$\x{^~#|*`",
    "Zoë 图",
    "\x1b[2J\n",
]
SHOWN = [*NAMES[:-1], r"\x1b[2J\n"]


def awkward_study():
    for name in NAMES:
        yield from rounds("a", [2, 2.1, 2.2], graph=name)
        yield from rounds("b", [1, 1.1, 1.5], graph=name, label=NAMES[0], command=f"run {name}")
        yield record("c", [], graph=name, status=Status.CRASHED, detail=name)


def small_study():
    return rounds("networkx", [9, 10, 11]) + rounds("scipy", [1, 1.1, 1.2])


def large_study():
    chance = random.Random(0)
    drivers = ["networkx", "scipy", "cugraph", "gunrock:advance_load_balance=merge_path", *"wxyz"]
    for graph in range(30):
        for number, driver in enumerate(drivers):
            times = [1.4**graph / (1 + number) * chance.uniform(0.9, 1.1) for _ in range(3)]
            status = Status.WRONG if (graph, number) == (3, 3) else Status.VERIFIED
            yield from rounds(
                driver, times, graph=f"graph-{graph}", arcs=int(1000 * 1.5**graph), status=status
            )


def selected(summary, columns, graphs):
    """The summary as the page cuts it down. No cell's verdict, figure or marks change."""
    shown = [column for column in summary.columns if column in columns]
    sections = []
    for section in summary.sections:
        rows = [
            replace(row, cells=cells, all_columns=shown)
            for row in section.rows
            if row.name in graphs and (cells := {c: row.cells[c] for c in row.cells if c in shown})
        ]
        if rows:
            kept = [column for column in shown if column is section.baseline]
            sections.append(replace(section, rows=rows).with_baseline(kept))
    baseline = summary.baseline if summary.baseline in shown else None
    return replace(summary, columns=shown, sections=sections, baseline=baseline)
