from types import SimpleNamespace

from rapids_double import logged


def enable_statistics():
    pass


@logged
def push_statistics():
    pass


def pop_statistics():
    return SimpleNamespace(current_bytes=1000, peak_bytes=4000)
