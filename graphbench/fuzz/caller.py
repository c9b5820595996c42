"""Putting trials to one system, in a worker that is kept for as long as it is sound."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from graphbench.answer import TOLERANCE, Answer
from graphbench.failures import Failure
from graphbench.fuzz.trial import Trial
from graphbench.graph.canonical import GraphBytes
from graphbench.graph.writers import WRITERS
from graphbench.systems.system import System
from graphbench.worker import supervisor
from graphbench.worker.limits import Resources
from graphbench.worker.requests import PackedProblem
from graphbench.worker.servers import Servers

# A worker may never free a graph that it has built, so it is replaced after this many vertices
# and arcs. A graph counts as at least `_LEAST_SIZE`.
_SIZE_PER_WORKER = 4_000_000
_LEAST_SIZE = 1000


class Caller:
    def __init__(
        self, system: System, servers: Servers, resources: Resources, tolerance: float = TOLERANCE
    ) -> None:
        self._system, self._servers, self._tolerance = system, servers, tolerance
        # Threads that spin would make small cases take seconds on a busy machine.
        self._resources = replace(resources, lets_threads_sleep=True)
        self._worker: supervisor.Worker | None = None
        self._folder: TemporaryDirectory[str] | None = None
        self._started = ""  # the algorithm that the worker is ready for
        self._last: Trial | None = None  # whose graph the worker still has
        self._size_built = 0
        self._began = 0.0
        self.seconds = 0.0  # that the last answer took, without starting a worker
        self.output = ""  # that a program printed along with the last answer
        self.first_start_seconds: dict[str, float] = {}  # by algorithm, for imports and compiling

    def answer(self, trial: Trial, timeout: float) -> Answer:
        """Make the trial's calls, and return the last one's answer. It may raise a Failure."""
        if refusal := self._system.refusal(trial.algorithm):
            raise refusal
        last, self._last, self._began = self._last, None, time.monotonic()
        try:
            if self._worker and last and _follows(trial, last):
                worker = self._worker
            else:
                worker = self._build(trial, timeout)
                for source in trial.earlier:
                    worker.measure(source, 0, 1, timeout)
            measurement = worker.measure(trial.source, 0, 1, timeout)
        except Failure:
            if self._worker and not self._worker.is_sound:
                self.close()
            raise
        self._last, self.seconds = trial, time.monotonic() - self._began
        self.output = measurement.output
        return measurement.answer

    def close(self) -> None:
        """End the worker. The next trial gets a new one."""
        if self._worker:
            self._worker.close()
        if self._folder:
            self._folder.cleanup()
        self._worker = self._folder = self._last = None
        self._started, self._size_built = "", 0

    def _build(self, trial: Trial, timeout: float) -> supervisor.Worker:
        system, name = self._system, trial.algorithm.name
        if self._size_built > _SIZE_PER_WORKER:
            self.close()
        self._size_built += max(_LEAST_SIZE, trial.graph.vertices + trial.graph.arcs)
        if not self._worker:
            self._worker = supervisor.Worker(self._servers, self._resources, system.origin, name)
        if self._started != name:
            wait_until_started = self._worker.start(system, name, frees=False)
            wait_until_started()
            self._started = name
            self.first_start_seconds.setdefault(name, time.monotonic() - self._began)
        fields = trial.algorithm.problem_fields(trial.pivots, trial.seed, self._tolerance)
        call = system.traits.call(trial.algorithm)
        problem = PackedProblem(name, GraphBytes.of(trial.graph), self._file(trial), fields, call)
        self._began = time.monotonic()
        self._worker.prepare(problem, timeout)
        return self._worker

    def _file(self, trial: Trial) -> Path | None:
        """Write the graph for a system that reads a file. Each graph has a folder of its own."""
        file_format = self._system.traits.file_formats.get(trial.algorithm.name)
        if not file_format:
            return None
        if self._folder:
            self._folder.cleanup()
        self._folder = TemporaryDirectory(prefix="graphbench-")
        return WRITERS[file_format].write_into(Path(self._folder.name), trial.graph)


def _follows(trial: Trial, last: Trial) -> bool:
    """Whether the calls that have to come before this trial's are the very ones just made."""
    return (
        trial.graph is last.graph
        and (trial.algorithm, trial.pivots, trial.seed) == (last.algorithm, last.pivots, last.seed)
        and trial.earlier == (*last.earlier, last.source)
    )
