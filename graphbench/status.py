"""What became of a case."""

from collections.abc import Iterable
from enum import StrEnum


class Status(StrEnum):
    """A case's verdict, or the reason it has none. Listed from best to worst."""

    VERIFIED = "verified"
    PARTIAL = "partial"
    UNCHECKED = "unchecked"
    UNSUPPORTED = "unsupported"
    UNAVAILABLE = "unavailable"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    CRASHED = "crashed"
    WRONG = "wrong"

    @property
    def ranked(self) -> bool:
        """Whether the case's times may be compared with another's."""
        return self in _RANKED


_RANKED = frozenset({Status.VERIFIED, Status.PARTIAL})
SEVERITY = {status: rank for rank, status in enumerate(Status)}


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=SEVERITY.__getitem__)
