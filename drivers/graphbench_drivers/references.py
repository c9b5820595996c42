"""The drivers that offer to check others. Each ranks itself for a graph's vertices plus arcs.

The lowest rank is asked first, and None declines. The core imports this, so it imports nothing.
"""

NETWORKX_LIMIT = 250_000  # past it, NetworkX takes longer than compiling


def networkx(size: int) -> int | None:
    return 10 if size <= NETWORKX_LIMIT else None


def native(size: int) -> int:
    return 30 if size <= NETWORKX_LIMIT else 10


def scipy(size: int) -> int:
    return 20
