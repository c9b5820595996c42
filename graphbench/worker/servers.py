"""The pool of fork servers, and the handle on a worker that was forked from one."""

from __future__ import annotations

import os
import pickle
import socket
import sys
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path

from graphbench import cores
from graphbench.failures import Failure
from graphbench.memory import usable_bytes
from graphbench.worker.children import Child
from graphbench.worker.interpreter import Python
from graphbench.worker.limits import Resources
from graphbench.worker.requests import DriverCode

# The cores are narrowed before any import, since libraries size their thread pools as they load.
_BOOTSTRAP = """
import os, sys
if sys.version_info < (3, 11):
    sys.exit("graphbench needs Python 3.11 or newer, and this is " + sys.version.split()[0])
_, descriptor, cores, *folders = sys.argv
sys.path = list(dict.fromkeys(folders + list(filter(None, sys.path))))
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, map(int, cores.split()))
from graphbench.worker.fork_server import serve
serve(int(descriptor))
"""
# Forks share their server's address layout and hash seed. Both affect speed, so rounds rotate.
_SERVERS_PER_DRIVER = 3
_MAX_SERVERS = 32
_BYTES_PER_SERVER = 10**9  # several times what one holds


class Servers:
    """Starts fork servers on demand, and closes the least recently used when there are too many."""

    def __init__(self) -> None:
        self._in_use: dict[Hashable, _Server] = {}  # the most recently used comes last
        self._started: list[_Server] = []

    def fork(
        self, resources: Resources, origin: DriverCode, algorithm: str | None, round_number: int
    ) -> Fork:
        rotation = round_number % _SERVERS_PER_DRIVER
        key = replace(resources, memory_limit=None), origin.python, origin.import_key, rotation
        server = self._in_use.pop(key, None)
        if server and (server.is_retired or server.child.has_ended):
            server.retire()
            server = None
        by_memory = usable_bytes() // _BYTES_PER_SERVER + 8
        by_descriptors = os.sysconf("SC_OPEN_MAX") // 10
        self.keep_at_most(min(_MAX_SERVERS, by_memory, by_descriptors))
        if server is None:
            server = _Server(resources, origin.python)
            self._started.append(server)
        self._in_use[key] = server
        return Fork(server, pickle.dumps((origin, algorithm)))

    def keep_at_most(self, count: int) -> None:
        while len(self._in_use) > count:
            oldest = next(iter(self._in_use))
            self._in_use.pop(oldest).retire()

    def close(self) -> None:
        self._in_use.clear()
        while self._started:
            self._started.pop().close()


class _Server:
    def __init__(self, resources: Resources, python: Python) -> None:
        self.child = Child()
        self.open_forks: set[Fork] = set()
        self.is_retired = False
        self.socket, servers_socket = socket.socketpair()
        scratch = self.child.scratch
        with servers_socket:
            descriptor = servers_socket.fileno()
            chosen_cores = " ".join(map(str, cores.chosen(resources.threads)))
            command = [python.executable or sys.executable, "-c", _BOOTSTRAP]
            command += [str(descriptor), chosen_cores, *_import_path(python, scratch)]
            variables = resources.environment(python) | {"TMPDIR": str(scratch)}
            self.child.start(command, Path(), variables, [descriptor])

    def retire(self) -> None:
        """Fork no more. Closing would kill its workers too, so that waits for the last of them."""
        self.is_retired = True
        if not self.open_forks:
            self.close()

    def close(self) -> None:
        if self.socket.fileno() >= 0:
            self.socket.close()
            self.child.close()


class Fork:
    """A worker's process, which starts as soon as its server has finished importing."""

    def __init__(self, server: _Server, imports: bytes) -> None:
        self._server = server
        # A cleaner of old temporary files may have removed the folder.
        server.child.scratch.mkdir(mode=0o700, exist_ok=True)
        self.child = Child(server.child.scratch)
        server.open_forks.add(self)
        our_socket, workers_socket = socket.socketpair()
        self.connection = Connection(our_socket.detach())
        with (
            workers_socket,
            self.child.keepers_socket as keepers_socket,
            Connection(os.dup(server.socket.fileno())) as requests,
            suppress(OSError),  # if the server has died, waiting for a reply will tell how
        ):
            requests.send(imports)
            requests.send(str(self.child.scratch))
            descriptors = [workers_socket.fileno(), keepers_socket.fileno()]
            socket.send_fds(server.socket, [b"."], descriptors)

    def failure(self) -> Failure:
        """Why the worker died. If it never started, then the import killed its server."""
        dead = self.child if self.child.keeper_pid() else self._server.child
        return dead.failure("the worker")

    def close(self) -> None:
        import_may_hang = self.child.keeper_pid() is None
        self.child.close()
        self.connection.close()
        self._server.open_forks.discard(self)
        if import_may_hang or self._server.is_retired:
            self._server.retire()


def _import_path(python: Python, scratch: Path) -> list[str]:
    """Another environment gets links to our own packages, and none of the libraries beside them."""
    if not python.executable:
        return [*python.folders, *sys.path]
    links = scratch / "lent"
    links.mkdir()
    for name in {"graphbench", *python.lent}:
        spec = find_spec(name)
        if spec and spec.origin:
            file = Path(spec.origin)
            target = file.parent if spec.submodule_search_locations else file
            (links / target.name).symlink_to(target)
    return [*python.folders, str(links)]
