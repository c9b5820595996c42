"""What else the machine is doing, and the state of its GPU."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import psutil
import pynvml

from graphbench import cores
from graphbench.observer import Observer
from graphbench.results.record import BUSY_CORES
from graphbench.text import listed
from graphbench.worker.limits import visible_gpu

_SAMPLE_SECONDS = 0.15
_SECONDS_BETWEEN_CHECKS = 30


class Conditions:
    """Looks for other work on the processors and the GPU, for records and warnings."""

    def __init__(self) -> None:
        self.busy_cores: float | None = None
        self._checked_at: float | None = None
        self._warned: set[str] = set()

    def check(self, device: int | None, observer: Observer) -> None:
        """Sample the load, and warn once each of a busy CPU or GPU. No worker may be alive."""
        if self._checked_at and time.monotonic() - self._checked_at < _SECONDS_BETWEEN_CHECKS:
            return
        self._checked_at = time.monotonic()
        self.busy_cores = _busy_cores()
        warnings = {}
        if self.busy_cores >= BUSY_CORES:
            warnings["cpu"] = f"The machine is busy: other work takes {self.busy_cores:.1f} cores."
        if pids := self._gpu_processes(device):
            warnings["gpu"] = f"Another process holds the GPU: {listed(map(_process_name, pids))}."
        for kind in warnings.keys() - self._warned:
            observer.note(f"{warnings[kind]} Times may be slow or noisy.")
        self._warned |= warnings.keys()

    def gpu(self, device: int | None) -> dict[str, Any] | None:
        """The GPU's model, driver and clock speeds, with None for any that it does not report."""
        if (handle := self._handle(device)) is None:
            return None
        clocks = {"sm": pynvml.NVML_CLOCK_SM, "memory": pynvml.NVML_CLOCK_MEM}
        facts = {
            "model": _ask(pynvml.nvmlDeviceGetName, handle),
            "driver": _ask(pynvml.nvmlSystemGetDriverVersion),
        }
        for name, clock in clocks.items():
            facts[f"{name}_mhz"] = _ask(pynvml.nvmlDeviceGetClockInfo, handle, clock)
            facts[f"max_{name}_mhz"] = _ask(pynvml.nvmlDeviceGetMaxClockInfo, handle, clock)
        return facts

    @cached_property
    def _has_nvml(self) -> bool:
        try:
            pynvml.nvmlInit()
        except pynvml.NVMLError:
            return False
        return True

    def _handle(self, device: int | None) -> Any:
        if not (self._has_nvml and (name := visible_gpu(device or 0))):
            return None
        if name.isdecimal():
            return _ask(pynvml.nvmlDeviceGetHandleByIndex, int(name))
        return _ask(pynvml.nvmlDeviceGetHandleByUUID, name)

    def _gpu_processes(self, device: int | None) -> list[int]:
        if (handle := self._handle(device)) is None:
            return []
        processes = _ask(pynvml.nvmlDeviceGetComputeRunningProcesses, handle) or []
        return [process.pid for process in processes]


def _ask(query: Callable[..., Any], *arguments: object) -> Any:
    """The answer to an NVML query, or None if it fails."""
    try:
        return query(*arguments)
    except pynvml.NVMLError:
        return None


def _busy_cores() -> float:
    """How many cores' worth of other work runs on the cores that this process may use."""
    loads = psutil.cpu_percent(_SAMPLE_SECONDS, percpu=True)
    ours = cores.allowed()
    return round(sum(load for core, load in enumerate(loads) if core in ours) / 100, 1)


def _process_name(pid: int) -> str:
    try:
        return f"{psutil.Process(pid).name()} (pid {pid})"
    except psutil.Error:  # a container cannot see the host's processes
        return f"pid {pid}"
