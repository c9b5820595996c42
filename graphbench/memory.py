"""How much memory is free, and refusing work that cannot fit before it allocates any."""

import resource
from pathlib import Path

import psutil

from graphbench import cgroups
from graphbench.errors import InputError
from graphbench.text import byte_size

# The names of version 2 come first, then those of version 1. A group has only one set.
_LIMIT_FILES = ("memory.max", "memory.high", "memory.limit_in_bytes")
_USAGE_FILES = ("memory.current", "memory.usage_in_bytes")


def usable_bytes() -> int:
    """The least of the free memory, and of what the control groups and `ulimit -v` leave."""
    left = [psutil.virtual_memory().available]
    for folder in cgroups.folders("memory"):
        left += _left_in_group(folder)
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        left.append(address_space - psutil.Process().memory_info().vms)
    return max(0, min(left))


def _left_in_group(folder: Path) -> list[int]:
    """What each of a group's limits leaves. Caches that the kernel can drop count as free."""
    rows = map(str.split, cgroups.read(folder / "memory.stat").splitlines())
    statistics = {name: int(value) for name, value in rows}
    limits = cgroups.numbers(folder, *_LIMIT_FILES)
    if inherited := statistics.get("hierarchical_memory_limit"):  # from groups that may be hidden
        limits.append(inherited)
    # Version 1 counts the groups below this one only under "total_".
    cached = sum(
        statistics.get(f"total_{name}", statistics.get(name, 0))
        for name in ("active_file", "inactive_file", "slab_reclaimable")
    )
    used = max(0, sum(cgroups.numbers(folder, *_USAGE_FILES)) - cached)
    return [limit - used for limit in limits]


def has_room_for_another(resident_bytes: int) -> bool:
    """Whether a second process of this size would fit, with half as much again to spare."""
    return 1.5 * resident_bytes <= usable_bytes()


def require_memory(needed_bytes: int, purpose: str) -> None:
    usable = usable_bytes()
    if needed_bytes > usable:
        raise InputError(
            f"{purpose} would take about {byte_size(needed_bytes)} of memory, and "
            f"{byte_size(usable)} is free. Use a smaller graph, a larger machine, or a higher "
            "memory limit for the job or container."
        )
