from types import SimpleNamespace

from rapids_double import FAULT, logged


def _count():
    if FAULT == "no_gpu":
        raise RuntimeError("cudaErrorInsufficientDriver: CUDA driver version is insufficient")
    return 1


@logged
def synchronize():
    pass


@logged
def set_allocator(allocator):
    pass


runtime = SimpleNamespace(
    getDeviceCount=_count,
    getDeviceProperties=lambda device: {"name": b"Imaginary GPU"},
    deviceSynchronize=synchronize,
)
