"""The drivers that offer to check others. Each ranks itself for a graph's vertices plus arcs.

The lowest rank is asked first, and None declines. The core imports this, so it imports nothing.
"""

NETWORKX_LIMIT = 250_000  # past it, NetworkX takes longer than compiling
_LAST_RESORT_LIMIT = 10_000_000  # and past this, gigabytes


def networkx(size: int) -> int | None:
    if size > _LAST_RESORT_LIMIT:
        return None
    return 10 if size <= NETWORKX_LIMIT else 50


def native(size: int) -> int:
    return 30 if size <= NETWORKX_LIMIT else 10


def scipy(size: int) -> int:
    return 20


def optional(size: int) -> int:
    """Where it is installed, it settles what the first two leave open."""
    return 40
