"""How a run tells its caller what is going on."""

from graphbench.results.record import Record


class Observer:
    """Ignores everything. No method is called while a measurement is under way."""

    def note(self, message: str) -> None:
        """Something that the user should know."""

    def downloading(self, name: str, done_bytes: int, total_bytes: int | None) -> None:
        """Called before the first byte, and as more arrive."""

    def planned(self, cases: int) -> None:
        """How many records the run will give."""

    def starting(self, step: str) -> None:
        """The next thing that takes time."""

    def finished(self, record: Record) -> None:
        """A case has its verdict."""
