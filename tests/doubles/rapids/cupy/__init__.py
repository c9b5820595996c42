from types import SimpleNamespace

import numpy as np

from cupy import cuda

__all__ = ["asarray", "cuda"]
__version__ = "double"


def asarray(values):
    """Like a real device array, it has to be fetched before NumPy can read it."""
    return SimpleNamespace(get=np.array(values).copy)
