"""Fails the first write or start that one of graphbench's functions makes, by audit hooks."""

import os
import signal
import sys
from pathlib import Path

import graphbench

_CORE = f"{Path(graphbench.__file__).parent}/"
_EVENTS = {"os.mkdir", "os.rename", "os.symlink", "sqlite3.connect", "subprocess.Popen"}
_ACTIVE = []


class Faults:
    """With no place it lists those that it sees. With no error number it kills the process."""

    def __init__(self, place=None, number=None):
        self.place, self.number, self.places = place, number, {}

    def __enter__(self):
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


for _each in (_hook, Faults.meet):  # so that a fault seems to come from the system call itself
    _each.__code__ = _each.__code__.replace(co_filename="<frozen faults>")
sys.addaudithook(_hook)
