"""Refusing a job that cannot fit before any of it is allocated."""

import resource
from contextlib import suppress
from pathlib import Path

import psutil

from graphbench.errors import InputError
from graphbench.text import byte_size

_CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


def usable_bytes() -> int:
    """The least of the free memory, the container's limit and what `ulimit -v` leaves."""
    limits = [psutil.virtual_memory().available]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(path.read_text()))
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        limits.append(max(0, address_space - psutil.Process().memory_info().vms))
    return min(limits)


def require_memory(needed_bytes: int, purpose: str) -> None:
    usable = usable_bytes()
    if needed_bytes > usable:
        raise InputError(
            f"{purpose} would take about {byte_size(needed_bytes)} of memory, and "
            f"{byte_size(usable)} is free. Use a smaller graph or a larger machine."
        )
