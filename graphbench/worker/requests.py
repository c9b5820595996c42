"""The worker process: the only place where a backend's code runs. It answers requests.

It may run in a user's environment, so it may need no library but NumPy.
"""

from __future__ import annotations

import gc
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from typing import Any, Protocol

from graphbench import failures
from graphbench.call import Call
from graphbench.driver import Driver, LibraryDriver, Measurement, Problem
from graphbench.errors import InputError
from graphbench.graph.canonical import GraphBytes, GraphFiles
from graphbench.instruments.answers import timed_answer
from graphbench.worker.interpreter import Python
from graphbench.worker.own_call import CallingDriver
from graphbench.worker.stepping import SteppedDriver

# Given a request's name, it returns the context in which that request is answered.
RequestHook = Callable[[str], AbstractContextManager[object]]


class DriverCode(Protocol):
    """What a worker needs of a `systems.Origin`, which documents each member."""

    @property
    def python(self) -> Python: ...
    @property
    def import_key(self) -> str | bytes: ...
    def import_early(self, algorithm: str | None) -> None: ...
    def redact(self, message: str) -> str: ...


class Runnable(Protocol):
    """What a worker needs of a `systems.System`, which documents each member."""

    @property
    def origin(self) -> DriverCode: ...
    def create_driver(self) -> Driver: ...
    def watch_loads(self, driver: Driver, *, is_only_driver: bool) -> RequestHook: ...


@dataclass(frozen=True)
class PackedProblem:
    """A problem in a form that is cheap to send: the worker maps the graph for itself."""

    algorithm: str
    graph: GraphFiles | GraphBytes
    file: Path | None
    fields: Mapping[str, Any]  # the other fields of the Problem
    call: Call | None = None  # the user's function, which stands in for the driver's `solve`


# Freeing takes a collection of the whole process, which costs far more than a small case does.
_SIZE_WORTH_FREEING = 200_000  # vertices plus arcs


class Requests:
    """What a supervisor may ask for, by method name."""

    _started: Driver
    _driver: Driver  # the same, unless a problem of the user's own has a call for it
    _steps: Iterator[Measurement | None] | None = None

    def __init__(self) -> None:
        self._hook: RequestHook = nullcontext
        self._import_keys: set[str | bytes] = set()  # of every driver that it has started
        self._size_held = 0  # of the graphs that were built and not yet freed

    def describe(self, probe: Callable[[], object]) -> object:
        return probe()

    def start(self, system: Runnable, algorithm: str, frees: bool = True) -> None:
        if frees and self._size_held > _SIZE_WORTH_FREEING:
            gc.unfreeze()  # or the previous driver's graph would never be freed
            self._size_held = 0
        self._import_keys.add(system.origin.import_key)
        self._driver = self._started = system.create_driver()
        self._hook = system.watch_loads(self._driver, is_only_driver=len(self._import_keys) == 1)
        self._driver.start(algorithm)

    def prepare(self, packed: PackedProblem) -> float | None:
        problem = Problem(packed.algorithm, packed.graph.open(), packed.file, **packed.fields)
        self._size_held += problem.graph.vertices + problem.graph.arcs
        self._driver = CallingDriver(self._started, packed.call) if packed.call else self._started
        return self._driver.prepare(problem)

    def measure(self, source: int | None, warmup: int, runs: int) -> Measurement:
        measurement = self._driver.measure(source, warmup, runs)
        return replace(measurement, answer=measurement.answer.as_plain_data())

    def time_answer(self, source: int | None, pause_ms: float) -> float:
        """Solve once, pause, and return the milliseconds that `answer` then takes."""
        assert isinstance(self._driver, LibraryDriver)
        result = self._driver.solve(source)
        self._driver.synchronize()
        if pause_ms:
            time.sleep(pause_ms / 1e3)
        _, answer_ms = timed_answer(self._driver.answer, result)
        return answer_ms

    def step(self, source: int | None, warmup: int, runs: int) -> Measurement | None:
        """Like `measure`, but a run at a time: only the last step gives the measurement."""
        assert isinstance(self._driver, SteppedDriver)
        steps = self._steps or self._driver.measure_in_steps(source, warmup, runs)
        self._steps = None
        measurement = next(steps)
        if measurement is None:
            self._steps = steps
        return measurement

    def reply(self, name: str, arguments: Sequence[object]) -> object:
        """The result of a request, or the exception that the supervisor should raise."""
        try:
            with nullcontext() if name == "start" else self._hook(name):
                return getattr(self, name)(*arguments)
        except Exception as error:
            if fault := failures.own_fault(error):
                return InputError(str(fault))
            failure = failures.from_exception(error)
            # A driver's own subclass could not be unpickled without importing the driver.
            plain = failures.BY_STATUS[failure.status](str(failure), reason=failure.reason)
            plain.frames = failure.frames
            return plain


def _path(text: str) -> Path:
    return Path(text)


# One version of Python cannot unpickle another's paths.
ForkingPickler.register(type(Path()), lambda path: (_path, (str(path),)))


def serve(descriptor: int) -> None:
    os.set_inheritable(descriptor, False)
    connection, requests = Connection(descriptor), Requests()
    with suppress(EOFError):
        while True:
            connection.send(requests.reply(*connection.recv()))
