"""Sending requests to a worker, and enforcing its limits of time and memory."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from graphbench.driver import Measurement
from graphbench.failures import Failure, TimedOut, Unsupported
from graphbench.worker.limits import MemoryWatch, Resources
from graphbench.worker.requests import DriverCode, PackedProblem, Runnable
from graphbench.worker.servers import Servers

Result = TypeVar("Result")

_START_SECONDS = 300
_TIMEOUT_MESSAGES = {
    "describe": "the backend did not say within {seconds} whether it can run",
    "start": "starting the backend took over {seconds}",
    "prepare": "building the graph took over {seconds}. Raise --timeout",
    "step": "a run took over {seconds}. Raise --timeout, unless it hangs",
    "time_answer": "a run took over {seconds}. Raise --timeout, unless it hangs",
    "measure": "its runs took over {seconds}. Raise --timeout, unless it hangs",
}


class Worker:
    """A worker process. Any request may raise a Failure; `is_sound` says if it can take more."""

    _origin: DriverCode  # of the driver that it was last given

    def __init__(
        self,
        servers: Servers,
        resources: Resources,
        origin: DriverCode,
        algorithm: str | None = None,
        round_number: int = 1,
    ) -> None:
        self.is_sound = True
        self._fork = servers.fork(resources, origin, algorithm, round_number)
        self._connection = self._fork.connection
        self._memory = MemoryWatch(self._fork.child.keeper_pid, resources.memory_limit)

    def close(self) -> None:
        self._fork.close()

    @property
    def resident_bytes(self) -> int:
        return self._memory.resident_bytes()

    def describe(
        self, origin: DriverCode, probe: Callable[[], Result], settings: int
    ) -> Callable[[], Result]:
        """Call `probe`, which tries this many settings, in the worker. Wait as for `start`."""
        self._origin = origin
        return self._ask(_START_SECONDS + settings, "describe", probe)

    def start(self, system: Runnable, algorithm: str, *, frees: bool = True) -> Callable[[], None]:
        """Import and compile, which does not count towards a case's timeout.

        It returns a function that waits for the result, so that several workers can start at once.
        With `frees`, large earlier graphs are freed, by a collection of a tenth of a second.
        """
        self._origin = system.origin
        return self._ask(_START_SECONDS, "start", system, algorithm, frees)

    def prepare(self, task: PackedProblem, timeout: float) -> float | None:
        build_ms: float | None = self._ask(timeout, "prepare", task)()
        return build_ms

    def measure(self, source: int | None, warmup: int, runs: int, timeout: float) -> Measurement:
        return self._accept(self._ask(timeout, "measure", source, warmup, runs)())

    def step(
        self, source: int | None, warmup: int, runs: int, timeout: float
    ) -> Measurement | None:
        """Let a program do one run. Only the last step returns the measurement."""
        measurement = self._ask(timeout, "step", source, warmup, runs)()
        if measurement is None:
            self.is_sound = False  # it holds the program, and can take only the next step
            return None
        return self._accept(measurement)

    def _accept(self, measurement: Measurement) -> Measurement:
        """Check the peak memory, which may have come between two checks, and redact the notes."""
        self.is_sound = False
        self._memory.require_within(measurement.peak_memory_bytes or 0)
        self.is_sound = True
        return replace(measurement, notes=tuple(map(self._origin.redact, measurement.notes)))

    def time_answer(self, source: int | None, pause_ms: float, timeout: float) -> float:
        answer_ms: float = self._ask(timeout, "time_answer", source, pause_ms)()
        return answer_ms

    def _ask(self, timeout: float, request: str, *arguments: object) -> Callable[[], Any]:
        self.is_sound = False
        with suppress(OSError):  # waiting for the reply will tell how it died
            self._connection.send((request, arguments))

        def wait() -> Any:
            try:
                reply = self._reply(timeout, request)
                self.is_sound = isinstance(reply, Unsupported) or not isinstance(reply, Failure)
                if isinstance(reply, Exception):
                    raise reply
            except Failure as failure:
                failure.args = (self._origin.redact(str(failure)),)
                raise
            return reply

        return wait

    def _reply(self, timeout: float, request: str) -> object:
        deadline, interval = time.monotonic() + timeout, self._memory.seconds_between_checks
        try:
            while not self._connection.poll(min(interval, max(0, deadline - time.monotonic()))):
                if self._fork.child.has_ended:  # but a child of it keeps the socket open
                    raise self._fork.failure()
                if request != "start":  # compiling is no part of a case
                    self._memory.check()
                if time.monotonic() >= deadline:
                    raise TimedOut(_TIMEOUT_MESSAGES[request].format(seconds=f"{timeout:g} s"))
            return self._connection.recv()
        except (EOFError, OSError):
            raise self._fork.failure() from None
