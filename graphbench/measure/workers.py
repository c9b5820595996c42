"""Where a round gets its worker process."""

from __future__ import annotations

from dataclasses import replace

from graphbench.schedule.round import Round
from graphbench.worker import supervisor
from graphbench.worker.servers import Servers
from graphbench.worker.supervisor import Worker

# From this size on, the memory of idle servers is worth more than the imports that they save.
_LARGE_GRAPH_ARCS = 10**8


class FreshWorkers:
    """A new process for every round, so that no time depends on what ran before."""

    def __init__(self, servers: Servers) -> None:
        self._servers = servers

    def take(self, round_: Round, lets_threads_sleep: bool) -> Worker:
        if round_.workload.facts.arcs > _LARGE_GRAPH_ARCS:
            self._servers.keep_at_most(1)
        origin, algorithm = round_.system.origin, round_.workload.algorithm.name
        resources = replace(round_.plan.resources, lets_threads_sleep=lets_threads_sleep)
        return supervisor.Worker(self._servers, resources, origin, algorithm, round_.number)

    def give_back(self, worker: Worker) -> None:
        worker.close()


class ReusedWorkers(FreshWorkers):
    """One process for all the rounds of one setting, which is quicker if only verdicts count."""

    _idle: Worker | None = None

    def take(self, round_: Round, lets_threads_sleep: bool) -> Worker:
        worker, self._idle = self._idle, None
        # Threads that spin would make small cases take seconds on a busy machine.
        return worker or super().take(round_, lets_threads_sleep=True)

    def give_back(self, worker: Worker) -> None:
        self.close()
        if worker.is_sound:
            self._idle = worker
        else:
            worker.close()

    def close(self) -> None:
        if self._idle:
            self._idle.close()
        self._idle = None
