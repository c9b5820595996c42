"""What has become of each job. It asks squeue, since sacct needs accounting to be set up."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphbench.errors import InputError
from graphbench.failures import log_tail
from graphbench.slurm.batch import Batch, Job

_ENDINGS = {
    "CANCELLED": "cancelled",
    "PREEMPTED": "pre-empted",
    "TIMEOUT": "out of time",
    "DEADLINE": "out of time",
    "OUT_OF_MEMORY": "out of memory",
    "FAILED": "failed",
    "NODE_FAIL": "lost",
    "BOOT_FAIL": "lost",
    "COMPLETED": "lost",  # it exited without writing its conclusion
}
_CAUSES_IN_A_LOG = {
    "": "CANCELLED",
    "SIGNAL": "CANCELLED",  # from 25.05 on: "DUE to SIGNAL Terminated"
    "TIME": "TIMEOUT",
    "PREEMPTION": "PREEMPTED",
    "NODE": "NODE_FAIL",
    "TASK": "FAILED",
}
_LAST_LINE_OF_A_LOG = re.compile(r"\*\*\* JOB .* CANCELLED AT \S+(?: DUE (?:TO|to) ([A-Z]+))?")
# Slurm keeps no trace of an array's job that is cancelled before it starts.
_NO_LOG = (
    "it left no log. Either it was cancelled while it was queued, or its node cannot write to the "
    "store's folder."
)
_SQUEUE_TIMEOUT_SECONDS = 120


class NoAnswer(InputError):
    """Slurm's controller cannot be reached just now."""


@dataclass(frozen=True)
class JobState:
    job: Job
    id: str | None
    state: str
    done: int
    detail: str = ""
    notes: Sequence[str] = ()
    is_resumed: bool = False

    @property
    def is_active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def is_broken(self) -> bool:
        """Whether it ended with cases missing, which no later run has taken over."""
        return not (self.is_active or self.state == "done" or self.is_resumed)


def states(batch: Batch) -> list[JobState]:
    """Return each job's state. Slurm is asked first: if it says ended, the files are complete."""
    final_states = [job.files.final_state() for job in batch.jobs]
    queue, logs = ({}, {}) if all(final_states) else (_queue(batch.name), batch.logs())
    jobs = []
    for index, (job, final_state) in enumerate(zip(batch.jobs, final_states, strict=True)):
        if final_state:
            jobs.append(JobState(job, **final_state))
        else:
            job_id, slurm_state = queue.get(index, (None, None))
            jobs.append(_state(job, logs.get(index), job_id, slurm_state))
    return jobs


def _state(job: Job, log: Path | None, job_id: str | None, slurm_state: str | None) -> JobState:
    end, done = job.files.conclusion(), len(job.files.lines())
    job_id = job_id or (log.name.removesuffix("_0_log.out") if log else None)
    if end:
        detail = end["error"]
        state = "failed" if detail else "done"
    elif slurm_state and slurm_state not in _ENDINGS:
        return JobState(job, job_id, "queued" if slurm_state == "PENDING" else "running", done)
    else:
        text = log.read_text(errors="replace") if log else ""
        if not slurm_state and (match := _LAST_LINE_OF_A_LOG.search(text)):
            slurm_state = _CAUSES_IN_A_LOG.get(match[1] or "")
        state = "done" if done == len(job.cases) else _ENDINGS.get(slurm_state or "", "lost")
        detail = ""
        if state in ("failed", "lost"):
            detail = f"see {log}" if log else _NO_LOG
    facts: dict[str, Any] = {"id": job_id, "state": state, "done": done, "detail": detail}
    facts["notes"] = end["notes"] if end else []
    if state != "lost":  # a lost job may yet turn up
        job.files.save_final_state(**facts)
    return JobState(job, **facts)


def _queue(name: str) -> dict[int, tuple[str, str]]:
    """The id and state of each job that Slurm still knows, by its place in the array."""
    if not shutil.which("squeue"):  # the folder may have been copied off the cluster
        return {}
    command = ["squeue", "--noheader", "--all", "--array", "--states=all", f"--name={name}"]
    try:
        listing = subprocess.run(
            [*command, "--format=%K %i %T"],
            capture_output=True,
            text=True,
            timeout=_SQUEUE_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise NoAnswer("squeue does not answer. Try again later.") from None
    if listing.returncode:
        raise NoAnswer(f"squeue failed: {log_tail(listing.stderr)}. Try again later.")
    rows = [line.split() for line in listing.stdout.splitlines()]
    return {int(place) if place.isdecimal() else 0: (id_, state) for place, id_, state in rows}
