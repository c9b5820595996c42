"""Starting a worker, asking it for things, and making sure that nothing of it outlives the run."""

from __future__ import annotations

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from graphbench.driver import Measurement, failures
from graphbench.driver.interface import Failure, TimedOut, Unsupported
from graphbench.driver.origin import Origin, Python
from graphbench.driver.parameters import Setting
from graphbench.driver.system import System
from graphbench.worker import guard
from graphbench.worker.limits import MemoryWatch, Resources
from graphbench.worker.requests import Task

# The cores are narrowed before any import, since libraries size their thread pools as they load.
_BOOTSTRAP = """
import os, sys
if sys.version_info < (3, 11):
    sys.exit("graphbench needs Python 3.11 or newer, and this is " + sys.version.split()[0])
_, descriptor, threads, *folders = sys.argv
sys.path = list(dict.fromkeys(folders + list(filter(None, sys.path))))
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(threads)])
from graphbench.worker.requests import serve
serve(int(descriptor))
"""
_START_SECONDS = 300


class Worker:
    """A worker process. Any request may raise a Failure; `is_sound` says if it can take more."""

    def __init__(self, resources: Resources) -> None:
        self.is_sound, self.resources = True, resources
        with ExitStack() as cleanup:
            group, scratch = cleanup.enter_context(guard.guarded())
            self._log = scratch / "worker.log"
            ours, theirs = socket.socketpair()
            self._connection = cleanup.enter_context(Connection(ours.detach()))
            with theirs, self._log.open("wb") as log:
                python = resources.python
                arguments = [str(theirs.fileno()), str(resources.threads), *_path(python, scratch)]
                self._process = subprocess.Popen(
                    [python.executable or sys.executable, "-c", _BOOTSTRAP, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=resources.environment() | {"TMPDIR": str(scratch)},
                    pass_fds=[theirs.fileno()],
                    process_group=group,
                )
            cleanup.callback(self._kill, group)
            self._memory = MemoryWatch(self._process.pid, resources.memory_limit)
            self._cleanup = cleanup.pop_all()

    def close(self) -> None:
        self._cleanup.close()

    @property
    def resident_bytes(self) -> int:
        return self._memory.resident_bytes()

    def describe(self, origin: Origin, settings: Sequence[Setting]) -> Callable[[], list[System]]:
        """Like `start`, it returns a function that waits, so that several workers can be at it."""
        return self._ask(_START_SECONDS + len(settings), "describe", origin, settings)

    def start(self, system: System, algorithm: str) -> Callable[[], None]:
        """Import and compile, which is not held against a case's timeout."""
        return self._ask(_START_SECONDS, "start", system.origin, system.setting.params, algorithm)

    def prepare(self, task: Task, timeout: float) -> float | None:
        build_ms: float | None = self._ask(timeout, "prepare", task)()
        return build_ms

    def measure(self, source: int | None, warmup: int, runs: int, timeout: float) -> Measurement:
        measurement = self.step(source, warmup, runs, timeout, "measure")
        assert measurement is not None
        return measurement

    def step(
        self, source: int | None, warmup: int, runs: int, timeout: float, request: str = "step"
    ) -> Measurement | None:
        """A worker that holds a program between two runs is fit for nothing but its next step."""
        measurement: Measurement | None = self._ask(timeout, request, source, warmup, runs)()
        self.is_sound = False
        if measurement:
            self._memory.require_within(measurement.peak_memory_bytes or 0)  # between two looks
            self.is_sound = True
        return measurement

    def _ask(self, timeout: float, request: str, *arguments: object) -> Callable[[], Any]:
        self.is_sound = False
        with suppress(OSError):  # waiting for the reply will tell how it died
            self._connection.send((request, arguments))

        def wait() -> Any:
            reply = self._reply(timeout, request)
            self.is_sound = isinstance(reply, Unsupported) or not isinstance(reply, Failure)
            if isinstance(reply, Exception):
                raise reply
            return reply

        return wait

    def _reply(self, timeout: float, request: str) -> object:
        deadline, pause = time.monotonic() + timeout, self._memory.seconds_between_looks
        try:
            while not self._connection.poll(min(pause, max(0, deadline - time.monotonic()))):
                if self._process.poll() is not None:  # and a child of it holds the line open
                    raise self._death()
                if request != "start":  # compiling is no part of a case
                    self._memory.look()
                if time.monotonic() >= deadline:
                    raise TimedOut(_LATE[request].format(seconds=f"{timeout:g} s"))
            return self._connection.recv()
        except (EOFError, OSError):
            raise self._death() from None

    def _death(self) -> Failure:
        try:
            returncode = self._process.wait(timeout=10)
            tail = guard.tail_of(self._log)
        except (subprocess.TimeoutExpired, OSError):
            return Failure("the worker stopped answering")
        return failures.of_exit("the worker", returncode, tail)

    def _kill(self, group: int) -> None:
        descendants = []  # some may have left the group
        with suppress(psutil.Error):
            if self._process.returncode is None:
                descendants = psutil.Process(self._process.pid).children(recursive=True)
        guard.kill(group)
        self._process.kill()
        self._process.wait()
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        # A large process takes a while to give back its memory, or its GPU.
        deadline = time.monotonic() + 30
        while any(map(_is_alive, descendants)) and time.monotonic() < deadline:
            time.sleep(0.005)


StartWorker = Callable[[Resources], Worker]

_LATE = {
    "describe": "the backend did not say within {seconds} whether it can run",
    "start": "starting the backend took over {seconds}",
    "prepare": "building the graph took over {seconds}. Raise --timeout",
    "step": "a run took over {seconds}. Raise --timeout, unless it hangs",
    "measure": "its runs took over {seconds}. Raise --timeout or lower --runs, unless it hangs",
}


def _path(python: Python, scratch: Path) -> list[str]:
    """Another environment is lent our own packages, and none of the libraries beside them."""
    if not python.executable:
        return [*python.folders, *sys.path]
    (lent := scratch / "lent").mkdir()
    for name in {"graphbench", *python.lent}:
        if (spec := find_spec(name)) and spec.origin:
            file = Path(spec.origin)
            whole = file.parent if spec.submodule_search_locations else file
            (lent / whole.name).symlink_to(whole)
    return [*python.folders, str(lent)]


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
