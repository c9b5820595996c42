"""Starting child processes that cannot outlive graphbench, because each runs under a keeper."""

from __future__ import annotations

import marshal
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import mkdtemp

from graphbench import failures
from graphbench.failures import Failure
from graphbench.status import Reason
from graphbench.worker import keeper

_DYING_SECONDS = 30
_LOG_TAIL_BYTES = 8192


class Child:
    """graphbench's handle on a child, on its scratch folder and on the keeper of both."""

    def __init__(self, parent_folder: Path | None = None) -> None:
        self.scratch = Path(mkdtemp(prefix="graphbench-", dir=parent_folder))
        self._socket, self.keepers_socket = socket.socketpair()
        self._reports = b""
        self._keeper_has_ended = False
        self._keeper_process: subprocess.Popen[bytes] | None = None

    def start(
        self,
        command: Sequence[str],
        folder: Path,
        variables: Mapping[str, str],
        passed: Sequence[int] = (),
    ) -> None:
        """Run a command under a new keeper. It inherits the file descriptors in `passed`."""
        control = self.keepers_socket.fileno()
        job = list(command), str(folder), dict(variables), control, str(self.scratch), [*passed]
        with self.keepers_socket:
            self._keeper_process = subprocess.Popen(
                [sys.executable, "-I", "-S", keeper.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[control, *passed],
                process_group=0,
            )
        assert self._keeper_process.stdin is not None
        with self._keeper_process.stdin as pipe:
            marshal.dump(job, pipe)

    def keeper_pid(self) -> int | None:
        """None until the keeper has started."""
        return self._report(0, timeout=0)

    def exit_status(self, timeout: float | None = 0) -> int | None:
        """None if the child is still running, or if its keeper was killed."""
        return self._report(2, timeout)

    @property
    def has_ended(self) -> bool:
        return self.exit_status() is not None or self._keeper_has_ended

    def failure(self, who: str) -> Failure:
        """Wait for the child to end, and describe that by its exit status and its last output."""
        status = self.exit_status(_DYING_SECONDS)
        if status is None:
            return Failure(f"{who} stopped answering", reason=Reason.DIED)
        log, tail = self.scratch / "log", ""
        with suppress(OSError), log.open("rb") as file:
            skipped = file.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
            tail = ("..." if skipped else "") + file.read().decode(errors="replace")
        failure = failures.from_exit(who, status, tail)
        failure.log = tail
        return failure

    def close(self) -> None:
        """Have the keeper kill the child and its descendants, and wait until they are gone."""
        self.keepers_socket.close()
        with self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_WR)
            if self._keeper_process or self.keeper_pid():
                while self._receive(_DYING_SECONDS):
                    pass
            self._keeper_has_ended = True
        child_pid = self._report(1, timeout=0)
        if child_pid and self.exit_status() is None:  # in case the keeper itself was killed
            keeper.kill_group(child_pid)
        if self._keeper_process:
            self._keeper_process.kill()
            self._keeper_process.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _report(self, line: int, timeout: float | None) -> int | None:
        """The number on this line of what the keeper writes, if it arrives in time."""
        while self._reports.count(b"\n") <= line:
            if not self._receive(timeout):
                return None
        return int(self._reports.split()[line])

    def _receive(self, timeout: float | None) -> bool:
        if self._keeper_has_ended or not wait([self._socket], timeout):
            return False
        received = self._socket.recv(64)
        self._reports += received
        self._keeper_has_ended = not received
        return bool(received)


def run(command: Sequence[str], folder: Path, variables: Mapping[str, str] = os.environ) -> None:
    """Run a build or an installer to its end. If it fails, raise a Failure with its last output."""
    with closing(Child()) as child:
        child.start(command, folder, variables)
        if child.exit_status(timeout=None) != 0:
            raise child.failure(Path(command[0]).name)
