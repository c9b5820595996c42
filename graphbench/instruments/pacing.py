"""Holding a program between two of its runs, so that two programs can alternate single runs.

Its output goes to a terminal, which makes it print line by line. While that terminal's flow is
stopped, the program blocks in the call that prints a run's time, after it has read its clock.
"""

from __future__ import annotations

import os
import re
import select
import subprocess
import termios
import time
import tty
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from graphbench.failures import Unsupported
from graphbench.instruments import programs

_MIN_SLEEP_SECONDS = 0.0003


class CannotPace(Unsupported):
    """The pauses would count in the program's times, or it behaves differently on a terminal."""


class UnpausedTime(NamedTuple):
    """How long a program ran unpaused. That time includes every run from index `first_run` on."""

    seconds: float
    first_run: int


class PacedOutput(NamedTuple):
    returncode: int
    printed: str  # stdout and stderr together
    peak_bytes: int | None
    unpaused: UnpausedTime


class Terminal:
    """A pseudo-terminal whose flow can be stopped, which blocks whoever writes to it."""

    def __init__(self) -> None:
        with ExitStack() as cleanup:
            self._reading_end, self.writing_end = os.openpty()
            cleanup.callback(os.close, self._reading_end)
            cleanup.callback(os.close, self.writing_end)
            self._tester = os.open(
                os.ttyname(self.writing_end), os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY
            )
            cleanup.callback(os.close, self._tester)
            tty.setraw(self.writing_end)
            self.close = cleanup.pop_all().close
        self.printed = bytearray()

    def flow(self, is_on: bool) -> None:
        termios.tcflow(self.writing_end, termios.TCOON if is_on else termios.TCOOFF)

    def read(self, timeout: float) -> bool:
        if is_ready := bool(select.select([self._reading_end], [], [], timeout)[0]):
            self.printed += os.read(self._reading_end, 1 << 16)
        return is_ready

    @property
    def holds_a_writer(self) -> bool:
        """On Linux, a blocked writer keeps a lock that even an empty write needs."""
        try:
            os.write(self._tester, b"")
        except BlockingIOError:
            return True
        return False


@cache
def is_possible() -> bool:
    """Whether this system's terminals block a writer, and show that they do."""
    with suppress(OSError, termios.error), closing(Terminal()) as terminal:
        terminal.flow(False)
        writer = Thread(target=os.write, args=(terminal.writing_end, b"."))
        writer.start()
        deadline = time.monotonic() + 0.5
        _wait_until(lambda: terminal.holds_a_writer or time.monotonic() > deadline)
        works = terminal.holds_a_writer
        terminal.flow(True)
        writer.join()
        return works
    return False


def run(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    time_line: re.Pattern[str],
    runs: int,
) -> Generator[None, None, PacedOutput]:
    """Run a program, and yield whenever it is held between two runs."""
    if not is_possible():
        raise CannotPace("this system's terminals cannot hold a program")
    with closing(Terminal()) as terminal:
        outputs = terminal.writing_end, terminal.writing_end
        with programs.started(command, folder, variables, *outputs) as running:
            process = running.process
            unpaused = yield from _hold_after_each_run(process, terminal, time_line, runs)
            peak_bytes = running.wait()
    printed = terminal.printed.decode(errors="replace")
    return PacedOutput(process.returncode, printed, peak_bytes, unpaused)


def _hold_after_each_run(
    process: subprocess.Popen[bytes], terminal: Terminal, time_line: re.Pattern[str], runs: int
) -> Generator[None, None, UnpausedTime]:
    def has_ended() -> bool:
        return bool(os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))

    runs_done = bytes_read = 0
    first_run, unpaused_s, start = runs, 0.0, time.monotonic()
    while not has_ended():
        terminal.read(0.005)
        if terminal.printed.find(b"\n", bytes_read) < 0 or runs_done >= runs:
            continue
        terminal.flow(False)
        while terminal.read(0):  # if it shares our core, it may have printed more meanwhile
            pass
        end = terminal.printed.rfind(b"\n") + 1
        is_first = runs_done == 0
        for line in terminal.printed[bytes_read:end].decode(errors="replace").splitlines():
            if time_line.search(line):
                runs_done += 1
            elif 0 < runs_done < runs:
                raise CannotPace("it prints more than its times, perhaps while its clock runs")
        bytes_read = end
        if is_first:  # on a busy machine, it may have done several runs before we looked
            start, first_run = time.monotonic(), runs_done + 1
        if 0 < runs_done < runs:
            if is_first:
                _require_memory_for_two(process)
            _wait_until(lambda: terminal.holds_a_writer or has_ended())
            unpaused_s += time.monotonic() - start
            yield
            start = time.monotonic()
        elif runs_done:
            unpaused_s += time.monotonic() - start
        terminal.flow(True)
    if 0 < runs_done < runs:  # it did its last runs and ended before we looked again
        unpaused_s += time.monotonic() - start
    while terminal.read(0):
        pass
    return UnpausedTime(unpaused_s, first_run)


def _wait_until(condition: Callable[[], bool]) -> None:
    """Poll less and less often, so as not to disturb a long run."""
    start = time.monotonic()
    while not condition():
        time.sleep(max(_MIN_SLEEP_SECONDS, (time.monotonic() - start) / 30))


def _require_memory_for_two(process: subprocess.Popen[bytes]) -> None:
    import psutil  # here, because a worker in a user's environment may have only NumPy

    from graphbench.memory import has_room_for_another

    with suppress(psutil.Error):
        if not has_room_for_another(psutil.Process(process.pid).memory_info().rss):
            raise CannotPace("two copies of it do not fit in memory")
