"""A process group and a scratch folder that end with graphbench, even if that is killed."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

# It leads the group and waits for its input to close, which happens however graphbench ends.
_GUARD = 'read _; rm -rf -- "$1"; kill -s KILL 0'
_LOG_TAIL_BYTES = 4096


@contextmanager
def guarded() -> Iterator[tuple[int, Path]]:
    with (
        TemporaryDirectory(prefix="graphbench-", ignore_cleanup_errors=True) as scratch,
        subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "graphbench-guard", scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        ) as guard,
    ):
        try:
            yield guard.pid, Path(scratch)
        finally:
            kill(guard.pid)


def kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def tail_of(log: Path) -> str:
    with suppress(OSError), log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
        return file.read().decode(errors="replace")
    return ""
