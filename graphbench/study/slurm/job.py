"""What runs on a node."""

from __future__ import annotations

import os
import signal
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from graphbench.driver import Unavailable
from graphbench.errors import InputError
from graphbench.results.machine import this_machine
from graphbench.results.record import Record
from graphbench.run.assignments import Assignment
from graphbench.run.machine_lock import machine_to_ourselves
from graphbench.run.observer import Observer
from graphbench.run.outline import Rosters, rosters, version_notes
from graphbench.run.recording import Session
from graphbench.run.runner import perform
from graphbench.status import Status
from graphbench.study.slurm.batch import JobFiles
from graphbench.text import printable

_SECONDS_FOR_A_SIGNAL_TO_ARRIVE = 2


def run_job(assignments: Sequence[Assignment], run: str, files: JobFiles) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # submitit would ignore it
    log = _Log(files)
    machine = this_machine(cluster=os.environ.get("SLURM_CLUSTER_NAME", "slurm"))
    session = Session(run=run, machine=machine, job=_job_id())
    try:
        with machine_to_ourselves(log):
            roster_for = rosters()
            here = deque(_on_this_node(each, roster_for, log) for each in assignments)
            perform(here, roster_for, session, log.keep, log)
    except (InputError, Unavailable) as error:
        files.conclude(error=str(error), notes=log.notes)
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGTERM) from None
    else:
        files.conclude(notes=log.notes)


class _Log(Observer):
    def __init__(self, files: JobFiles) -> None:
        self.notes: list[str] = []
        self._files, self._last_detail = files, ""

    def note(self, message: str) -> None:
        self.notes.append(message)
        self.starting(message)

    def starting(self, step: str) -> None:
        print(printable(step), flush=True)

    def keep(self, record: Record) -> None:
        # Slurm ends a job by signalling its processes one by one. If the worker comes first, that
        # must not go down as the driver's failure.
        may_be_slurm = not (record.status.ranked or record.status is Status.UNSUPPORTED)
        if may_be_slurm and record.detail != self._last_detail:
            time.sleep(_SECONDS_FOR_A_SIGNAL_TO_ARRIVE)
        self._last_detail = record.detail
        self._files.append(record)


def _on_this_node(assignment: Assignment, roster_for: Rosters, log: _Log) -> Assignment:
    """Availability is decided here, since the node that submitted may have no GPU."""
    plan, folder = assignment.plan, assignment.workload.loaded.stored.structure.folder
    if not folder.is_dir():
        raise InputError(
            f"the node cannot see {folder}. Set GRAPHBENCH_CACHE to a shared folder, and leave "
            "it uncleaned while jobs wait."
        )
    settings = [turn.contender.setting for turn in assignment.turns]
    found = roster_for(plan.config, plan.device).named(settings)
    for note in version_notes(plan, found):
        if note not in log.notes:
            log.note(note)
    turns = [replace(t, contender=each) for t, each in zip(assignment.turns, found, strict=True)]
    turns = [turn for turn in turns if turn.contender.backend or not turn.was_unavailable]
    return replace(assignment, turns=turns)


def _job_id() -> str | None:
    if array := os.environ.get("SLURM_ARRAY_JOB_ID"):
        return f"{array}_{os.environ['SLURM_ARRAY_TASK_ID']}"
    return os.environ.get("SLURM_JOB_ID")
