"""A worker that answers in the test's own process, and so costs no start. It cannot be stopped.

It does not see what a driver loads as it runs.
"""

import os
import pickle
from contextlib import nullcontext

import pytest

from graphbench.systems import code_files, registry
from graphbench.systems.system import System
from graphbench.worker.limits import MemoryWatch
from graphbench.worker.requests import Requests
from graphbench.worker.supervisor import Worker


class InProcessWorker(Worker):
    resident_bytes = 0

    def __init__(self, servers, resources, origin, *_):
        self.is_sound, self._connection, self._requests = True, self, Requests()
        self._memory = MemoryWatch(os.getpid, None)
        self._variables = dict(resources.environment(origin.python).items() - os.environ.items())
        self._variables.pop("NUMBA_NUM_THREADS", None)  # it cannot change once Numba has started

    def send(self, message):
        self._message = pickle.dumps(message)

    def _reply(self, timeout, request):
        assert timeout >= 3, "a test of timeouts has to be marked `processes`"
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self._variables.items():
                patch.setenv(name, value)
            patch.setattr(code_files, "in_this_process", set)  # which would be all of pytest
            patch.setattr(System, "watch_loads", lambda *_, **__: nullcontext)
            return pickle.loads(pickle.dumps(self._requests.reply(*pickle.loads(self._message))))

    def close(self):
        self._requests = None


def only_installed(monkeypatch, *names):
    """Hide the other drivers, since listing them in real processes imports every library."""
    entry_points = registry.entry_points

    def some(group):
        entries = entry_points(group=group)
        if group != registry.GROUP:
            return entries
        return [entry for entry in entries if entry.name in names]

    monkeypatch.setattr(registry, "entry_points", some)
