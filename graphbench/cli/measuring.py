"""What the commands that measure have in common: progress, interruption and the exit code."""

from __future__ import annotations

import typer

from graphbench.cli import output
from graphbench.cli.progress import Display
from graphbench.driver import Unavailable
from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.run.plan import Plan
from graphbench.run.runner import execute
from graphbench.status import Status

WRONG, FAILED, INTERRUPTED = 3, 4, 130


def measure(plan: Plan, store: Store | None) -> tuple[list[Record], int]:
    """The records, all of them or those finished before Ctrl-C, and the exit code."""
    display = Display()
    try:
        with display:
            execute(plan, store, display)
    except Unavailable as error:
        output.error(str(error))
        raise typer.Exit(FAILED) from error
    except KeyboardInterrupt:
        output.note("Interrupted. The cases that had finished are kept.")
        return display.records, INTERRUPTED
    return display.records, _exit_code(display.records, are_named=bool(plan.drivers))


def _exit_code(records: list[Record], *, are_named: bool) -> int:
    statuses = {record.status for record in records}
    failures = {Status.TIMEOUT, Status.CRASHED, Status.OUT_OF_MEMORY}
    if are_named:
        failures.add(Status.UNAVAILABLE)
    if Status.WRONG in statuses:
        return WRONG
    return FAILED if statuses & failures or not any(record.times_ms for record in records) else 0
