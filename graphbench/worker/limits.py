"""What a worker may use: cores, a GPU and memory."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from graphbench.failures import OutOfMemory
from graphbench.status import Reason
from graphbench.text import byte_size
from graphbench.worker.interpreter import Python, variables_for

_THREAD_LIMITS = (
    "BLIS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",
    "OPENBLAS_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# Idle threads spin briefly before they sleep. With no spinning at all, each parallel step of a run
# pays for a wake-up, which can make the faster of two settings look slower.
_SLEEPING_THREADS = {
    "OMP_WAIT_POLICY": "passive",
    "GOMP_SPINCOUNT": "3000",
    "KMP_BLOCKTIME": "1",
    "OPENBLAS_THREAD_TIMEOUT": "4",
}
_SECONDS_BETWEEN_CHECKS = 0.05
_SECONDS_BETWEEN_LISTINGS = 0.25  # finding the children means reading every process's entry


def visible_gpu(device: int) -> str:
    """The index or UUID of a GPU. As in CUDA, `device` counts among the visible ones."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return str(device)
    gpus = visible.split(",")
    return gpus[device].strip() if device < len(gpus) else ""


@dataclass(frozen=True)
class Resources:
    threads: int
    device: int | None = None
    memory_limit: int | None = None  # bytes, for a worker and its children together
    lets_threads_sleep: bool = False  # so that an idle worker takes no time from another

    def environment(self, python: Python) -> dict[str, str]:
        variables = dict.fromkeys(_THREAD_LIMITS, str(self.threads))
        # Or CUDA would number the GPUs differently from nvidia-smi and the records.
        variables["CUDA_DEVICE_ORDER"] = os.environ.get("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
        if self.lets_threads_sleep:
            variables |= _SLEEPING_THREADS
        if self.device is not None:
            variables["CUDA_VISIBLE_DEVICES"] = visible_gpu(self.device)
        inherited = dict(os.environ)
        if python.executable:
            inherited = variables_for(python.executable, inherited)
        return inherited | variables | dict(python.variables)


class MemoryWatch:
    """Enforces the memory limit on the resident memory of a worker and its children.

    A limit on address space would be exact, but CUDA and thread pools reserve many gigabytes that
    they never touch.
    """

    def __init__(self, keeper_pid: Callable[[], int | None], limit_bytes: int | None) -> None:
        self._keeper_pid, self._limit_bytes = keeper_pid, limit_bytes
        self._processes: list[psutil.Process] = []
        self._listed_at = 0.0
        self.seconds_between_checks = _SECONDS_BETWEEN_CHECKS if limit_bytes else 1.0

    def check(self) -> None:
        if self._limit_bytes:
            self.require_within(self.resident_bytes())

    def resident_bytes(self) -> int:
        if time.monotonic() - self._listed_at > _SECONDS_BETWEEN_LISTINGS:
            with suppress(psutil.Error):
                if pid := self._keeper_pid():
                    self._listed_at = time.monotonic()
                    self._processes = psutil.Process(pid).children(recursive=True)
        total = 0
        for process in self._processes:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def require_within(self, used_bytes: int) -> None:
        if self._limit_bytes and used_bytes > self._limit_bytes:
            raise OutOfMemory(
                f"it used more than the limit of {byte_size(self._limit_bytes)}. "
                "Raise --memory-limit",
                reason=Reason.MEMORY_LIMIT,
            )
