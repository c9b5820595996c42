"""Waiting for jobs, and merging what they wrote into the store."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.run import resuming
from graphbench.run.observer import Observer
from graphbench.study.slurm.batch import Batch, workload_key
from graphbench.study.slurm.progress import JobState, NoAnswer, states

_LONGEST_PAUSE_SECONDS = 30


@dataclass(frozen=True)
class Collected:
    jobs: list[JobState]
    records: list[Record]
    added: int


def collect(batches: Sequence[Batch], store: Store) -> Collected:
    """Collecting twice changes nothing, since the store knows each record by its id."""
    jobs = [state for batch in batches for state in states(batch)]
    records = [record for state in jobs for record in state.job.files.records()]
    added = store.add(records) if records else 0
    if any(job.is_broken for job in jobs):
        jobs = _with_resumed_marked(jobs, resuming.stored(store))
    return Collected(jobs, records, added)


def wait(batches: Sequence[Batch], observer: Observer) -> None:
    start = time.monotonic()
    while True:
        with suppress(NoAnswer):
            jobs = [state for batch in batches for state in states(batch)]
            if not any(job.is_active for job in jobs):
                return
            observer.waiting(tally(jobs), sum(j.done for j in jobs), sum(j.job.cases for j in jobs))
        time.sleep(min(_LONGEST_PAUSE_SECONDS, 0.5 + (time.monotonic() - start) / 20))


def _with_resumed_marked(jobs: list[JobState], stored: list[Record]) -> list[JobState]:
    """A job is made up for by a later one on its workloads, or by a later run here."""
    sent_at = {key: job.job.sent_at for job in jobs for key in job.job.workloads}
    for record in (each for each in stored if each.made_by == "run" and not each.job):
        key = workload_key(record.graph.fingerprint, record.algorithm)
        sent_at[key] = max(sent_at.get(key, ""), record.started_at)
    return [
        replace(job, is_resumed=all(sent_at[key] > job.job.sent_at for key in job.job.workloads))
        if job.is_broken
        else job
        for job in jobs
    ]


def tally(jobs: Sequence[JobState]) -> str:
    counts = Counter(job.state for job in jobs)
    return "jobs: " + ", ".join(f"{count:,} {state}" for state, count in counts.items())
