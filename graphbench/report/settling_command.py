"""The command that adds the rounds which would settle a close result."""

import shlex
from collections import defaultdict
from pathlib import Path
from typing import Any, cast

from graphbench.graph.sources import RULES
from graphbench.orders import GIVEN
from graphbench.plan.options import Options
from graphbench.report.grouping import Column
from graphbench.report.metrics import RUN
from graphbench.report.summary import Section
from graphbench.results.record import Record
from graphbench.stats.caveats import Caveat
from graphbench.stats.speedup import MIN_ROUNDS

_PRECISION_PERCENT = 2  # of two times, at which their ratio's interval fits within the margin


def settling_command(section: Section, columns: list[Column], store: str | None) -> str | None:
    """The command that adds rounds to these cells, or None if its records would not pool."""
    rows = [row for row in section.rows if all(map(row.value, columns))]
    cells = [row.cells[column] for row in rows for column in columns]
    if not cells or any(Caveat.OUTDATED in cell.caveats for cell in cells):
        return None
    records, first = [cell.records[0] for cell in cells], cells[0].records[0]
    if not all(r.command and r.graph.origin and r.made_by == "run" for r in records):
        return None
    is_disturbed = any(cell.is_disturbed for cell in cells)
    sources = list(dict.fromkeys(str(record.source) for record in cells[0].records))
    # A graph without weights of its own is on record as random, whatever was asked for.
    used = (record.weights or "file" for record in records)
    weights = next((kind for kind in used if kind != "random"), "random")
    rounds = max(cell.samples.rounds(cell.samples.sources) for cell in cells if cell.samples)
    seed = next((record.seed for record in records if record.order == "random"), first.seed)
    # A command runs each of its settings on each of its graphs, so those must belong together.
    batches: dict[tuple[int, str | None, tuple[str, ...]], list[Record]] = defaultdict(list)
    for row in rows:
        own = [row.cells[column].records[0] for column in columns]
        for threads, label in dict.fromkeys((record.threads, record.label) for record in own):
            settings = (r.setting for r in own if (r.threads, r.label) == (threads, label))
            batches[threads, label, tuple(dict.fromkeys(settings))].append(own[0])
    commands = []
    for (threads, label, drivers), own in batches.items():
        orders = list(dict.fromkeys(record.order for record in own))
        options = Options(
            drivers=list(drivers),
            algorithms=[section.algorithm],
            graphs=list(dict.fromkeys(record.graph.origin for record in own)),
            source=sources if first.source_rule in ("named", "published") else (),
            sources=len(sources) if len(sources) > 1 and first.source_rule in RULES else None,
            warmup=first.protocol.warmup,
            runs=first.protocol.runs,
            rounds=max(MIN_ROUNDS, 2 * rounds),
            precision=_PRECISION_PERCENT if section.metric is RUN else None,
            threads=threads,
            device=first.protocol.device,
            weights=cast(Any, weights),
            undirected=first.graph.made_undirected,
            order=[] if orders == [GIVEN] else [",".join(orders)],
            seed=seed,
            label=label,
            config=Path(first.protocol.config) if first.protocol.config else None,
        )
        # Disturbed rounds would stay in the pool, so they call for a new store.
        where = "quiet.db" if is_disturbed else store
        more = ["--resume", "--store", where] if where else ["--resume"]
        commands.append(f"{options.as_command(with_defaults=False)} {shlex.join(more)}")
    return " && ".join(commands)
