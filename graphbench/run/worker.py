"""The worker process: the only place where a backend's code runs. It acts on request."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path

from graphbench.driver import Backend, Driver, Measurement, Parameter, Problem, failures, registry
from graphbench.driver.parameters import Setting
from graphbench.graph.stored import StoredGraph


@dataclass(frozen=True)
class Task:
    """A problem in a form that is cheap to send: the worker maps the graph for itself."""

    algorithm: str
    graph: StoredGraph
    file: Path | None
    tolerance: float


class Requests:
    """What a supervisor may ask for, by method name."""

    _driver: Driver

    def load(self, name: str) -> tuple[tuple[Parameter, ...], bool]:
        driver = registry.load(name)
        return tuple(driver.parameters), driver.reads_file

    def probe(self, setting: Setting) -> Backend:
        return registry.load(setting.driver)(setting.params).probe()

    def prepare(self, setting: Setting, task: Task) -> float | None:
        self._driver = registry.load(setting.driver)(setting.params)
        problem = Problem(task.algorithm, task.graph.open(), task.file, task.tolerance)
        return self._driver.prepare(problem)

    def measure(self, source: int | None, warmup: int, runs: int) -> Measurement:
        measurement = self._driver.measure(source, warmup, runs)
        return replace(measurement, answer=measurement.answer.as_plain_data())


def serve(descriptor: int) -> None:
    os.set_inheritable(descriptor, False)
    connection, requests = Connection(descriptor), Requests()
    with suppress(EOFError):
        while True:
            name, arguments = connection.recv()
            try:
                connection.send(getattr(requests, name)(*arguments))
            except Exception as error:
                failure = failures.of_exception(error)
                # A driver's own subclass could not be unpickled without importing the driver.
                connection.send(failures.BY_STATUS[failure.status](str(failure)))
