"""Starting a worker, asking it for things, and making sure that nothing of it outlives the run."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import psutil

from graphbench.driver import Backend, Measurement, failures
from graphbench.driver.interface import Failure, TimedOut, Unsupported
from graphbench.driver.parameters import Value
from graphbench.driver.registry import Origin, Traits
from graphbench.run.memory_watch import MemoryWatch
from graphbench.run.worker import Task

# The cores are narrowed before any import, since libraries size their thread pools as they load.
_BOOTSTRAP = """
import os, sys
_, descriptor, threads, *sys.path = sys.argv
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(threads)])
from graphbench.run.worker import serve
serve(int(descriptor))
"""
# It leads the worker's process group and waits for its input to close. That happens even if
# graphbench is killed with SIGKILL, and whatever state the worker is in.
_GUARD = 'read _; rm -rf -- "$1"; kill -s KILL 0'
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
# A moment's spinning carries a thread from one parallel step of a run to the next. With none, every
# step pays for a wake-up, which has made the faster of two settings look the slower.
_SLEEPING = {
    "OMP_WAIT_POLICY": "passive",
    "GOMP_SPINCOUNT": "3000",
    "KMP_BLOCKTIME": "1",
    "OPENBLAS_THREAD_TIMEOUT": "4",
}
_START_SECONDS = 300
_LOG_TAIL_BYTES = 4096


@dataclass(frozen=True)
class Resources:
    threads: int
    device: int | None = None
    memory_limit: int | None = None  # bytes, for a worker and its children together
    lets_threads_sleep: bool = False  # so that an idle worker takes no time from another

    def environment(self) -> dict[str, str]:
        variables = dict.fromkeys(_THREAD_LIMITS, str(self.threads))
        # Or CUDA would number the GPUs differently from nvidia-smi and the records.
        variables["CUDA_DEVICE_ORDER"] = os.environ.get("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
        if self.lets_threads_sleep:
            variables |= _SLEEPING
        if self.device is not None:
            # Count among the devices that a scheduler has left visible, as CUDA itself would.
            visible = os.environ.get("CUDA_VISIBLE_DEVICES")
            chosen = [str(self.device)] if visible is None else visible.split(",")[self.device :]
            variables["CUDA_VISIBLE_DEVICES"] = chosen[0] if chosen else ""
        return os.environ | variables


class Worker:
    """A worker process. Any request may raise a Failure; `is_sound` says if it can take more."""

    def __init__(self, resources: Resources) -> None:
        self.is_sound = True
        with ExitStack() as cleanup:
            scratch = cleanup.enter_context(
                TemporaryDirectory(prefix="graphbench-", ignore_cleanup_errors=True)
            )
            self._log = Path(scratch, "worker.log")
            guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "graphbench-guard", scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            cleanup.enter_context(guard)
            ours, theirs = socket.socketpair()
            self._connection = cleanup.enter_context(Connection(ours.detach()))
            with theirs, self._log.open("wb") as log:
                arguments = [str(theirs.fileno()), str(resources.threads), *sys.path]
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _BOOTSTRAP, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=resources.environment() | {"TMPDIR": scratch},
                    pass_fds=[theirs.fileno()],
                    process_group=guard.pid,
                )
            cleanup.callback(self._kill, guard.pid)
            self._memory = MemoryWatch(self._process.pid, resources.memory_limit)
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def resident_bytes(self) -> int:
        return self._memory.resident_bytes()

    def traits(self, origin: Origin) -> Traits:
        traits: Traits = self._ask(_START_SECONDS, "traits", origin)
        return traits

    def probe(self, origin: Origin, params: Mapping[str, Value]) -> Backend:
        backend: Backend = self._ask(_START_SECONDS, "probe", origin, params)
        return backend

    def start(self, origin: Origin, params: Mapping[str, Value], algorithm: str) -> None:
        """Import and compile, which is not held against a case's timeout."""
        self._ask(_START_SECONDS, "start", origin, params, algorithm)

    def prepare(self, task: Task, timeout: float) -> float | None:
        build_ms: float | None = self._ask(timeout, "prepare", task)
        return build_ms

    def measure(self, source: int | None, warmup: int, runs: int, timeout: float) -> Measurement:
        measurement: Measurement = self._ask(timeout, "measure", source, warmup, runs)
        self.is_sound = False
        self._memory.require_within(measurement.peak_memory_bytes or 0)  # between two looks
        self.is_sound = True
        return measurement

    def _ask(self, timeout: float, request: str, *arguments: object) -> Any:
        deadline, self.is_sound = time.monotonic() + timeout, False
        pause = self._memory.seconds_between_looks
        try:
            self._connection.send((request, arguments))
            while not self._connection.poll(min(pause, max(0, deadline - time.monotonic()))):
                if self._process.poll() is not None:  # and a child of it holds the line open
                    raise self._death()
                if request != "start":  # compiling is no part of a case
                    self._memory.look()
                if time.monotonic() >= deadline:
                    raise TimedOut(_LATE[request].format(seconds=f"{timeout:g} s"))
            reply = self._connection.recv()
        except (EOFError, OSError):
            raise self._death() from None
        self.is_sound = isinstance(reply, Unsupported) or not isinstance(reply, Failure)
        if isinstance(reply, Failure):
            raise reply
        return reply

    def _death(self) -> Failure:
        try:
            returncode = self._process.wait(timeout=10)
            with self._log.open("rb") as log:
                log.seek(max(0, self._log.stat().st_size - _LOG_TAIL_BYTES))
                tail = log.read().decode(errors="replace")
        except (subprocess.TimeoutExpired, OSError):
            return Failure("the worker stopped answering")
        return failures.of_exit("the worker", returncode, tail)

    def _kill(self, group: int) -> None:
        descendants = []  # some may have left the group
        with suppress(psutil.Error):
            if self._process.returncode is None:
                descendants = psutil.Process(self._process.pid).children(recursive=True)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        # A large process takes a while to give back its memory, or its GPU.
        deadline = time.monotonic() + 30
        while any(map(_is_alive, descendants)) and time.monotonic() < deadline:
            time.sleep(0.005)


class Workers:
    """Hands out a fresh worker each time or, if told to reuse them, the last one that is sound."""

    def __init__(self, resources: Resources, *, reuse: bool = False) -> None:
        self._resources, self._reuse = resources, reuse
        self._idle: Worker | None = None

    @contextmanager
    def one(self) -> Iterator[Worker]:
        worker, self._idle = self._idle or Worker(self._resources), None
        with ExitStack() as ending:
            yield ending.enter_context(worker)
            if self._reuse and worker.is_sound:
                self._idle = worker
                ending.pop_all()

    def close(self) -> None:
        if self._idle:
            self._idle.__exit__()


_LATE = {
    "traits": "importing the driver took over {seconds}",
    "start": "starting the backend took over {seconds}",
    "probe": "the backend did not say within {seconds} whether it can run",
    "prepare": "building the graph took over {seconds}. Raise --timeout",
    "measure": "the warm-up and timed runs took over {seconds}. Raise --timeout, or lower --runs",
}


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
