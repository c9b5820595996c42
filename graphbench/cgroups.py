"""Linux's control groups, of version 1 and 2, in which containers and schedulers set limits."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

_SYSTEM = Path("/")


@cache
def folders(controller: str) -> tuple[Path, ...]:
    """The folders of this process's group and of every visible group above it.

    A limit on any of them applies. Slurm limits the job, and runs its tasks in groups below it.
    """
    groups = {}
    for line in read(_SYSTEM / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            groups["cgroup2"] = PurePosixPath(path)
        elif controller in controllers.split(","):
            groups["cgroup"] = PurePosixPath(path)
    visible: list[Path] = []
    for file_system, top, mount_point in _mounts(controller):
        group = groups.get(file_system)
        # A path with ".." lies outside the namespace, so no visible group is above it.
        if group and group.is_relative_to(top) and ".." not in group.parts:
            below = group.relative_to(top)
            visible += [mount_point / path for path in (below, *below.parents)]
    return tuple(visible)


def _mounts(controller: str) -> Iterator[tuple[str, str, Path]]:
    """Each mount that may hold the controller: its type, its top group and its folder.

    In a container, the top group is often the container's own, and not the root of the tree.
    """
    for line in read(_SYSTEM / "proc/self/mountinfo").splitlines():
        mount = re.fullmatch(r"(?:\S+ ){3}(\S+) /(\S*) .* - (cgroup2?) \S* (\S+)", line)
        if not mount:
            continue
        top, mount_point, file_system, options = map(_unescape, mount.groups())
        if file_system == "cgroup2" or controller in options.split(","):
            yield file_system, top, _SYSTEM / mount_point


def _unescape(field: str) -> str:
    """The kernel writes a space or a backslash in a mount's path as an octal escape."""
    return re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), field)


def read(path: Path) -> str:
    """The text of one of the kernel's files, or "" if this system does not show it."""
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def numbers(folder: Path, *names: str) -> list[int]:
    """The numbers in the files that exist, without "max" and -1, which mean no limit."""
    return [int(word) for name in names for word in read(folder / name).split() if word.isdigit()]
