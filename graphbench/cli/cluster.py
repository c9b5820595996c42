"""The Slurm side of the command line: `run --slurm` and `results collect`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rich.table import Table
from rich.text import Text

from graphbench.cli import exit_codes, output
from graphbench.cli.progress import Display
from graphbench.errors import InputError
from graphbench.graph import eviction
from graphbench.plan.suite import Suite
from graphbench.report import findings, outline
from graphbench.report.formats import table
from graphbench.report.summary import summarize
from graphbench.results.index import Wanted
from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.results.superseding import current_records
from graphbench.slurm.batch import Batch, folder_of
from graphbench.slurm.collect import collect, tally, wait_for
from graphbench.slurm.progress import JobState
from graphbench.slurm.submit import submit
from graphbench.text import counted

_COLLECT_LATER = (
    "The jobs go on without this command, and `graphbench results collect` fetches their results."
)


def run_on_slurm(
    suite: Suite, store: Store, *, resume: bool, detach: bool
) -> tuple[list[Record], int]:
    """Submit the jobs and wait for them, unless `detach`. Return the records and the exit code."""
    with exit_codes.on_early_end(), Display() as display, eviction.afterwards():
        batches, resumed = submit(suite, store, display, resume=resume)
    if batches:
        output.note(_COLLECT_LATER)
        if detach:
            return [], 0
    is_interrupted = not _wait_to_the_end(batches)
    collected = collect(batches, store)
    by_id = {record.id: record for record in [*resumed, *collected.records]}
    records = current_records(by_id.values())
    if unfinished := [job for job in collected.jobs if job.state != "done"]:
        output.stderr.print(_table(unfinished))
    _print_notes(collected.jobs)
    if is_interrupted:
        return records, exit_codes.INTERRUPTED
    code = exit_codes.for_records(records, has_named_drivers=suite.has_named_drivers)
    return records, code or _exit_code(collected.jobs)


def records_with_uncollected(store: Store, wanted: Wanted) -> list[Record]:
    """Return the stored records and those that jobs have written, without changing the store."""
    jobs = [job for batch in Batch.all_of(store) for job in batch.jobs]
    written = [record for job in jobs for record, _ in job.files.records_with_json()]
    return store.records_so_far(wanted) + written


def collect_before_resuming_here(store: Store) -> None:
    if any(job.is_active for job in collect(Batch.all_of(store), store).jobs):
        raise InputError(
            f"Slurm jobs are still at work for {store.path}, and their cases would be run twice. "
            "Add --slurm, or cancel them."
        )


def collect_and_show(store: Store, *, wait: bool, as_json: bool) -> int:
    if not (batches := Batch.all_of(store)):
        raise InputError(
            f"there are no jobs in {folder_of(store)}. Name the --store that `run --slurm` had."
        )
    is_interrupted = wait and not _wait_to_the_end(batches)
    collected = collect(batches, store)
    jobs, records = collected.jobs, current_records(collected.records)
    summary = summarize(records)
    if as_json:
        output.show_json({"added": collected.added, "jobs": [_json_fields(job) for job in jobs]})
    else:
        output.show(_table(jobs))
        output.show(table.draw(outline.problems(summary), output.stdout.width))
    output.note(f"Added {counted(collected.added, 'record')} to {store.path}; {tally(jobs)}.")
    if records:
        verdicts = findings.tally(summary.statuses)
        output.note(f"Verdicts, one for each driver on each workload: {verdicts}.")
    _print_notes(jobs)
    if is_interrupted:
        return exit_codes.INTERRUPTED
    has_named_drivers = any(job.job.has_named_drivers for job in jobs)
    code = exit_codes.for_records(records, has_named_drivers=has_named_drivers) if records else 0
    return code or _exit_code(jobs)


def _exit_code(jobs: Sequence[JobState]) -> int:
    return exit_codes.FAILED if any(job.is_broken for job in jobs) else 0


def _wait_to_the_end(batches: Sequence[Batch]) -> bool:
    """Wait for the jobs to end. Return False if the user interrupts."""
    try:
        with Display() as display:
            wait_for(batches, display)
    except KeyboardInterrupt:
        output.note(f"Interrupted. {_COLLECT_LATER}")
        return False
    return True


def _print_notes(jobs: Sequence[JobState]) -> None:
    for note in dict.fromkeys(note for job in jobs for note in job.notes):
        output.note(f"From a job: {note}")
    for job in jobs:
        if job.is_broken and job.detail:
            output.note(f"{job.job.title}: {job.detail}")
    if any(job.is_broken for job in jobs):
        output.note("Some cases are missing. Repeat the run with --resume to send only those.")


def _table(jobs: Sequence[JobState]) -> Table:
    rows = [
        (
            job.id or "",
            job.job.title,
            f"{job.done:,}/{len(job.job.cases):,}",
            Text(
                f"{job.state}, resumed" if job.is_resumed else job.state,
                "red" if job.is_broken else "",
            ),
        )
        for job in jobs
    ]
    return output.table(["job", "workload", "cases", "state"], rows, numeric=["cases"])


def _json_fields(job: JobState) -> dict[str, Any]:
    return {
        "id": job.id,
        "workload": job.job.title,
        "state": job.state,
        "resumed": job.is_resumed,
        "done": job.done,
        "cases": len(job.job.cases),
        "detail": job.detail,
    }
