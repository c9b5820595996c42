"""Injects a fault, through an audit hook, where graphbench writes a file or starts a process."""

import os
import signal
import sys
from functools import cache
from pathlib import Path

import graphbench

_CORE = f"{Path(graphbench.__file__).parent}/"
_EVENTS = {"os.mkdir", "os.rename", "os.symlink", "sqlite3.connect", "subprocess.Popen"}
_ACTIVE = []


class Faults:
    """Raises OSError(number) the first time that `place`, such as "files.py:replacing", is reached.

    With no number it kills the process instead. With no place it only collects `places`.
    """

    def __init__(self, place=None, number=None):
        self.place, self.number, self.places = place, number, {}

    def __enter__(self):
        _install_hook()
        _ACTIVE.append(self)
        return self

    def __exit__(self, *_):
        _ACTIVE.clear()

    def meet(self, place):
        self.places[place] = None
        if self.place and place.startswith(self.place):
            _ACTIVE.clear()
            if self.number is None:
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(self.number, os.strerror(self.number))


def _hook(event, arguments):
    is_write = event == "open" and _ACTIVE and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if _ACTIVE and (is_write or event in _EVENTS):
        frame = sys._getframe(1)
        while frame and not frame.f_code.co_filename.startswith((_CORE, "<frozen importlib")):
            frame = frame.f_back
        if frame and (file := frame.f_code.co_filename).startswith(_CORE):
            _ACTIVE[0].meet(f"{file.removeprefix(_CORE)}:{frame.f_code.co_name}:{frame.f_lineno}.")


for _function in (_hook, Faults.meet):  # so that a fault seems to come from the system call itself
    _function.__code__ = _function.__code__.replace(co_filename="<frozen faults>")


@cache
def _install_hook():
    """Not on import, since it slows the whole process and cannot be removed."""
    sys.addaudithook(_hook)
