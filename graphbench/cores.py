"""Which cores this process may use, and which of them to use first."""

from __future__ import annotations

import os
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from graphbench import cgroups

_SYSTEM = Path("/")


class Quota(NamedTuple):
    cores: float
    statistics: Path  # the file that tells how long the group was throttled


def allowed() -> set[int]:
    """The cores that this process may run on, which a scheduler may have restricted."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def usable() -> int:
    """How many threads are worth starting. More than a container's quota would be throttled."""
    limit = quota()
    return min(len(allowed()), max(1, int(limit.cores))) if limit else len(allowed())


def chosen(count: int) -> list[int]:
    """The cores to which a worker with this many threads is pinned."""
    return _in_order(frozenset(allowed()))[:count]


@cache
def _in_order(cores: frozenset[int]) -> list[int]:
    """Take one hardware thread of each core first, and fill one NUMA node before the next."""
    nodes, sibling_index, seen = {}, {}, Counter[str]()
    for core in sorted(cores):
        folder = _SYSTEM / f"sys/devices/system/cpu/cpu{core}"
        nodes[core] = min((node.name for node in folder.glob("node*")), default="")
        siblings = cgroups.read(folder / "topology/thread_siblings_list") or str(core)
        sibling_index[core] = seen[siblings]
        seen[siblings] += 1
    node_sizes = Counter(nodes.values())
    return sorted(
        cores, key=lambda core: (sibling_index[core], -node_sizes[nodes[core]], nodes[core], core)
    )


@cache
def quota() -> Quota | None:
    """The tightest CPU quota on this process's control group and those above it."""
    quotas = []
    for folder in cgroups.folders("cpu"):
        match cgroups.numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [granted, period]:  # a group without a quota has only a period
                quotas.append(Quota(granted / period, folder / "cpu.stat"))
    return min(quotas, default=None)
