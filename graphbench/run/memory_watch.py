"""Holding a worker and its children to --memory-limit.

It goes by resident memory, seen from outside. A limit on address space would be exact, but CUDA
and thread pools reserve many gigabytes that they never touch.
"""

import time
from contextlib import suppress

import psutil

from graphbench.driver.interface import OutOfMemory
from graphbench.text import byte_size

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_BETWEEN_CENSUSES = 0.25  # finding the children means reading every process's entry


class MemoryWatch:
    def __init__(self, pid: int, limit_bytes: int | None) -> None:
        self._pid, self._limit_bytes = pid, limit_bytes
        self._family: list[psutil.Process] = []
        self._counted_at = 0.0
        self.seconds_between_looks = _SECONDS_BETWEEN_LOOKS if limit_bytes else 1.0

    def look(self) -> None:
        if self._limit_bytes:
            self.require_within(self.resident_bytes())

    def resident_bytes(self) -> int:
        if time.monotonic() - self._counted_at > _SECONDS_BETWEEN_CENSUSES:
            self._counted_at = time.monotonic()
            with suppress(psutil.Error):
                worker = psutil.Process(self._pid)
                self._family = [worker, *worker.children(recursive=True)]
        return sum(map(_resident_bytes, self._family))

    def require_within(self, used_bytes: int) -> None:
        if self._limit_bytes and used_bytes > self._limit_bytes:
            raise OutOfMemory(
                f"it used more than the limit of {byte_size(self._limit_bytes)}. "
                "Raise --memory-limit"
            )


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0
