"""Loading the graphs, and submitting the cases that are left to run as one job array."""

from __future__ import annotations

import math
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain
from typing import Any

from filelock import FileLock

from graphbench.errors import InputError
from graphbench.failures import log_tail
from graphbench.graph import cache
from graphbench.inputs import specs
from graphbench.measure import answer_files
from graphbench.measure.recording import new_id
from graphbench.observer import Observer
from graphbench.plan.expansion import PlannedWorkload
from graphbench.plan.suite import Suite
from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.schedule.loading import load_workloads
from graphbench.schedule.planning import plan_workloads
from graphbench.schedule.remaining import Remaining, keys_of, resumable
from graphbench.schedule.round import Round
from graphbench.slurm.batch import Batch, folder_of
from graphbench.slurm.collect import collect
from graphbench.slurm.job import run_job
from graphbench.systems.finder import Systems
from graphbench.text import counted, listed

_MOST_JOBS = 1000  # Slurm's default limit on an array


def submit(
    suite: Suite, store: Store, observer: Observer, *, resume: bool
) -> tuple[list[Batch], list[Record]]:
    """Send out what is left to run. Returns the batches to wait for, and the resumed records.

    The batches are the new one, and any earlier ones that have cases of the plan under way.
    """
    _require_slurm()
    if any(plan.precision for plan in suite.plans):
        raise InputError(
            "--precision decides on rounds as it goes, which jobs cannot. Use --rounds."
        )
    with Systems(observer) as systems:
        planned = plan_workloads(suite.plans, systems, observer, is_here=False)
    answer_files.make_folders(suite.plans)
    store.require_writable()
    folder_of(store).mkdir(exist_ok=True)
    # Without the lock, two commands at once would both submit the same missing cases.
    with FileLock(folder_of(store) / "submitting.lock"):
        earlier = Batch.all_of(store) if resume else []
        active = [state.job for state in collect(earlier, store).jobs if state.is_active]
        under_way = {key for job in active for key in job.cases}
        stored = store.records_so_far(resumable(planned)) if resume else []
        remaining = Remaining(stored, under_way, is_here=False)
        rounds = remaining.rounds(planned, load_workloads(planned, observer))
        for note in [*remaining.notes(), *_notes_on_unknown_builds(planned, remaining.reused)]:
            observer.note(note)
        awaited = {
            job.files.folder for job in active if not remaining.awaited.isdisjoint(job.cases)
        }
        if awaited:
            observer.note(
                f"Leaving {counted(len(remaining.awaited), 'case')} to jobs in the queue."
            )
        batches = [batch for batch in earlier if batch.folder in awaited]
        if rounds:
            run = remaining.run_to_resume() or new_id()
            batches.append(_send(rounds, suite, run, store, observer))
    return batches, remaining.reused


def _notes_on_unknown_builds(
    planned: Sequence[PlannedWorkload], reused: Sequence[Record]
) -> Iterator[str]:
    """Warn of resumed drivers that cannot start on this node, whose version is thus unknown."""
    systems = [system for workload in planned for system in workload.systems]
    names = {system.name for system in systems if not system.backend}
    names &= {record.setting for record in reused if record.version}
    if names:
        yield (
            f"{listed(sorted(names))} cannot run here, so a new build would go unnoticed. "
            "After a rebuild, give it a new --label."
        )


def _split_into_jobs(rounds: Sequence[Round]) -> list[list[Round]]:
    """Keep each workload in one job, so that the drivers that are compared share a node."""
    by_workload: dict[object, list[Round]] = defaultdict(list)
    for round_ in rounds:
        workload = round_.workload
        by_workload[workload.facts.fingerprint, str(workload.algorithm)].append(round_)
    groups = list(by_workload.values())
    per_job = math.ceil(len(groups) / _MOST_JOBS)
    return [list(chain(*groups[i : i + per_job])) for i in range(0, len(groups), per_job)]


def _send(
    rounds: Sequence[Round], suite: Suite, run: str, store: Store, observer: Observer
) -> Batch:
    import submitit

    jobs = [_without_secrets(job) for job in _split_into_jobs(rounds)]
    batch = Batch.create(store, [_manifest_entry(job) for job in jobs])
    with cache.writing():
        cache.claims().keep_while_exists(batch.claims)
    threads = max((plan.threads for plan in suite.plans if plan.threads), default=None)
    executor = submitit.SlurmExecutor(batch.folder / "logs")
    executor.update_parameters(job_name=batch.name, **suite.request.for_submitit(threads))
    try:
        sent = executor.map_array(run_job, jobs, [run] * len(jobs), [j.files for j in batch.jobs])
    except submitit.core.utils.FailedJobError as error:
        shutil.rmtree(batch.folder)
        raise InputError(
            f"Slurm refused the jobs ({log_tail(str(error))}). Check that `sinfo` works here, and "
            "that the suite's [slurm] table suits this cluster."
        ) from error
    cases = counted(sum(len(job.cases) for job in batch.jobs), "case")
    array = sent[0].job_id.partition("_")[0]
    observer.note(f"Sent {cases} in {counted(len(sent), 'job')}, as Slurm job {array}.")
    return batch


def _without_secrets(rounds: Sequence[Round]) -> list[Round]:
    """Remove the secrets in URLs, since a job is sent as a file. Its graphs are cached by now."""
    plans = {id(round_.plan): replace(round_.plan, graphs=(), exclusions=()) for round_ in rounds}
    workloads = {
        workload: replace(workload, given=specs.without_secrets(workload.given))
        for workload in {round_.workload for round_ in rounds}
    }
    return [
        replace(round_, plan=plans[id(round_.plan)], workload=workloads[round_.workload])
        for round_ in rounds
    ]


def _manifest_entry(rounds: Sequence[Round]) -> dict[str, Any]:
    first, *others = dict.fromkeys(str(round_.workload) for round_ in rounds)
    return {
        "title": f"{first} and {len(others)} more" if others else first,
        "cases": [key for round_ in rounds for key in keys_of(round_)],
        "has_named_drivers": any(round_.plan.drivers for round_ in rounds),
    }


def _require_slurm() -> None:
    if not all(map(shutil.which, ("sbatch", "squeue", "srun"))):
        raise InputError("Slurm's commands are not on the PATH. Use --slurm on a login node.")
    if not find_spec("submitit"):
        raise InputError("--slurm needs submitit. In graphbench's checkout: pip install '.[slurm]'")
