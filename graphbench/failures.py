"""The ways in which a case can fail, and making a Failure from an exception or an exit status."""

import errno
import re
import signal
import traceback
from pathlib import Path

import numpy as np

from graphbench.errors import InputError, os_error_as_input_error
from graphbench.status import USUAL_REASONS, Reason, Status


class Failure(Exception):
    """A case ended without an answer. The message gives the cause and the next step."""

    status = Status.CRASHED
    frames: tuple[tuple[str, int, str], ...] = ()  # of a driver's exception: file, line, function
    log = ""  # the end of a failed child's output, of which the message quotes far less

    def __init__(self, *message: object, reason: Reason | None = None) -> None:
        super().__init__(*message)
        self.reason = reason or USUAL_REASONS[self.status]


class Unavailable(Failure):
    """The backend cannot run on this machine."""

    status = Status.UNAVAILABLE


class BuildFailed(Unavailable):
    """A revision could not be built, or a release could not be installed."""

    def __init__(self, message: str, log: str) -> None:
        super().__init__(message, reason=Reason.BUILD_FAILED)
        self.log = log


class Unsupported(Failure):
    """The backend cannot solve this problem."""

    status = Status.UNSUPPORTED


class OutOfMemory(Failure):
    status = Status.OUT_OF_MEMORY


class TimedOut(Failure):
    status = Status.TIMEOUT


class Mistimed(Failure):
    """The clock cannot have covered the work."""

    status = Status.MISTIMED


BY_STATUS = {
    kind.status: kind for kind in (Failure, OutOfMemory, TimedOut, Unavailable, Unsupported)
}

_OUT_OF_MEMORY = re.compile(
    r"bad_alloc|out[ _]of[ _]memory|MemoryError|ErrorMemoryAllocation|cannot allocate memory", re.I
)
_MEMORY_ADVICE = "Try a smaller graph, or a machine with more memory"
_QUOTED_CHARACTERS = 400
_GRAPHBENCH = f"{Path(__file__).parent}/"
_STANDARD_LIBRARY = (str(Path(traceback.__file__).parent), "<frozen")
_NUMPY = str(Path(np.__file__).parent)
_MAX_FRAMES = 30


def from_exception(error: BaseException) -> Failure:
    """The Failure for a driver's exception, with the frames that are not graphbench's."""
    if isinstance(error, Failure):
        return error
    message = log_tail(f"{type(error).__name__}: {error}".removesuffix(": "))
    if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
        return OutOfMemory(f"{message}. {_MEMORY_ADVICE}")
    frames = [
        (frame.filename, frame.lineno or 0, frame.name)
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((_GRAPHBENCH, "<frozen"))
    ]
    place = f" (in {frames[-1][2]}, {Path(frames[-1][0]).name}:{frames[-1][1]})" if frames else ""
    failure = Failure(message + place, reason=Reason.EXCEPTION)
    failure.frames = tuple(frames[-_MAX_FRAMES:])
    return failure


def own_fault(error: Exception) -> InputError | None:
    """The error to show if the driver is not to blame, and otherwise None.

    That is so for bad input, a full disk, or an OSError in graphbench's own code.
    """
    if not isinstance(error, OSError):
        return error if isinstance(error, InputError) else None
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    callers = [
        file for file in files if not file.startswith(_STANDARD_LIBRARY) or "site-packages" in file
    ]
    callers = [file for file in callers if not file.startswith(_NUMPY)]
    is_ours = error.errno in (errno.ENOSPC, errno.EDQUOT) or callers[-1].startswith(_GRAPHBENCH)
    return os_error_as_input_error(error) if is_ours else None


def from_exit(who: str, returncode: int, log: str) -> Failure:
    """The Failure for a process that ended badly. `who` names it, and `log` is its output."""
    output = f": {log_tail(log)}" if log.strip() else ""
    if returncode in (-signal.SIGKILL, 128 + signal.SIGKILL):
        return OutOfMemory(f"{who} was killed, as happens when memory runs out. {_MEMORY_ADVICE}")
    if _OUT_OF_MEMORY.search(output):
        return OutOfMemory(f"{who} ran out of memory{output}. {_MEMORY_ADVICE}")
    if returncode < 0:
        ending = f"died of signal {-returncode} ({signal.strsignal(-returncode)})"
    else:
        ending = f"exited with status {returncode}"
    return Failure(f"{who} {ending}{output}", reason=Reason.DIED)


def log_tail(log: str) -> str:
    """The end of a log, on one line."""
    words = " ".join(log[-100 * _QUOTED_CHARACTERS :].split())
    return words if len(words) <= _QUOTED_CHARACTERS else "..." + words[-_QUOTED_CHARACTERS:]
