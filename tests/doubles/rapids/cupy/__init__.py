from cupy import cuda

__all__ = ["cuda"]
__version__ = "double"
