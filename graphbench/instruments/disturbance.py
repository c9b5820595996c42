"""Whether other work took time from a run, judged by Linux's counters and never by its speed."""

from __future__ import annotations

import os
import re
import resource
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from graphbench import cores

WAITED = "other work took its cores"
STOLEN = "the host gave its cores to another machine"
THROTTLED = "other work used up its container's CPU quota"

_MIN_LOST_SHARE = 0.05  # of a run's wall time
_MIN_STOLEN_SHARE = 0.1
_MIN_LOST_SECONDS = 3e-4
_WAKING_SECONDS = 5e-5  # each wake-up counts as this much waiting, even on an idle core
_PREEMPTED_SECONDS = 1e-3  # about the shortest time that another task runs for
_TICK_SECONDS = 1 / os.sysconf("SC_CLK_TCK")
_IDLE, _IOWAIT, _STEAL = 3, 4, 7  # columns of /proc/stat
_MOST_BYTES = 2048 + 256 * (os.cpu_count() or 1)  # enough for /proc/stat's line on each core

# The time, the tables of the threads, the cores and the quota, our CPU time and our children's use.
Reading = tuple[float, dict[str, bytes], bytes, bytes, float, resource.struct_rusage]


@cache
def has_evidence() -> bool:
    """Whether the kernel keeps the scheduler's statistics."""
    return any(map(int, _read("/proc/thread-self/schedstat").split()))


@dataclass(frozen=True)
class Counts:
    """The system's counters at one moment. All but `preemptions` are in seconds."""

    now: float
    threads: dict[str, tuple[float, float]]  # how long each has run, and waited for a core
    used: float  # by this process and the children that have ended
    preemptions: int  # of those children
    idle: float  # of our cores
    stolen: float
    throttled: float

    @classmethod
    def parsed(cls, reading: Reading) -> Counts:
        now, schedules, cores_table, quota_table, own_s, children = reading
        threads = {}
        for name, schedule in schedules.items():
            with suppress(ValueError):  # a thread that had just ended
                ran, waited, turns = map(int, schedule.split())
                threads[name] = ran / 1e9, waited / 1e9 - turns * _WAKING_SECONDS
        lines = re.findall(rb"^cpu(\d+) (.*)", cores_table, re.M)
        allowed = cores.allowed()
        ticks = [list(map(int, line.split())) for core, line in lines if int(core) in allowed]
        idle = sum(row[_IDLE] + row[_IOWAIT] for row in ticks) * _TICK_SECONDS
        stolen = sum(row[_STEAL] for row in ticks) * _TICK_SECONDS
        used = own_s + children.ru_utime + children.ru_stime
        return cls(now, threads, used, children.ru_nivcsw, idle, stolen, _throttled(quota_table))


def read() -> Reading | None:
    """The counters, if there are any. Parsing them now would cool the next run's caches."""
    if not has_evidence():
        return None
    now, quota = time.monotonic(), cores.quota()
    names = os.listdir("/proc/self/task")  # noqa: PTH208 (pathlib is slower)
    return (
        now,
        {name: _read(f"/proc/self/task/{name}/schedstat") for name in names},
        _read("/proc/stat").partition(b"\nintr")[0],
        _read(quota.statistics) if quota else b"",
        time.process_time(),
        resource.getrusage(resource.RUSAGE_CHILDREN),
    )


def between(before: Reading | None, after: Reading | None) -> str | None:
    """What disturbed the work between two readings: "" for nothing, None if it cannot be known."""
    if not (before and after):
        return None
    return cause(Counts.parsed(before), Counts.parsed(after), len(cores.allowed()))


def cause(before: Counts, after: Counts, core_count: int) -> str:
    """WAITED, STOLEN or THROTTLED, or "" if nothing disturbed the work between two counts."""
    wall, used = after.now - before.now, after.used - before.used
    threshold = max(_MIN_LOST_SECONDS, _MIN_LOST_SHARE * wall)
    quota = cores.quota()
    if quota and after.throttled - before.throttled > threshold:
        # Work that uses up the quota itself is not disturbed by others.
        return "" if used > 0.8 * quota.cores * wall else THROTTLED

    changes = []  # how long each active thread ran and waited
    for name, (ran, waited) in after.threads.items():
        ran_before, waited_before = before.threads.get(name, (0, 0))
        if ran > ran_before or waited > waited_before:
            changes.append((ran - ran_before, waited - waited_before))
    lost = max((waited for _, waited in changes), default=0)
    lost = max(lost, (after.preemptions - before.preemptions) * _PREEMPTED_SECONDS)
    busy, stolen = wall * core_count - (after.idle - before.idle), after.stolen - before.stolen
    is_all_seen = used - sum(ran for ran, _ in changes) < max(0.2 * wall, _TICK_SECONDS)
    if len(changes) > core_count or after.preemptions > before.preemptions or not is_all_seen:
        # Its threads may have waited for each other. Count only the CPU time of other processes.
        lost = min(lost, busy - stolen - used - _TICK_SECONDS * core_count**0.5)
    if lost > threshold:
        return WAITED
    surely_stolen = stolen - _TICK_SECONDS * core_count  # each core's count may be a tick off
    return STOLEN if surely_stolen > _MIN_STOLEN_SHARE * max(busy, wall) else ""


def seconds_waited() -> float:
    """How long this thread has waited for a core so far, or 0 if the system does not tell."""
    return int(_read("/proc/thread-self/schedstat").split()[1]) / 1e9 if has_evidence() else 0


def _throttled(quota_table: bytes) -> float:
    match = re.search(rb"throttled_(usec|time) (\d+)", quota_table)
    return int(match[2]) / (1e6 if match[1] == b"usec" else 1e9) if match else 0


def _read(path: str | Path) -> bytes:
    """A file of the kernel's, which is empty if it has gone. Python's `open` does far more work."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, _MOST_BYTES)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
