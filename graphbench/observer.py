"""How a run tells its caller what is going on."""

from functools import cached_property

from graphbench.results.record import Record


class Observer:
    """Receives the events of a run, and ignores them. Subclasses show or log them.

    No method is called during a measurement.
    """

    def note(self, message: str) -> None:
        """Tell the user something."""

    def once(self, message: str) -> None:
        """Give a note, unless the same one has been given before."""
        if message not in self._said:
            self._said.add(message)
            self.note(message)

    @cached_property
    def _said(self) -> set[str]:
        return set()

    def raised(self, message: str) -> None:
        """A driver or a build has failed. The message is a traceback or a log, of many lines."""

    def downloading(self, name: str, done_bytes: int, total_bytes: int | None) -> None:
        """A download is starting, or more of it has arrived."""

    def planned(self, cases: int, arcs: int) -> None:
        """This many more cases will be run. `arcs` is the sum of their graphs' sizes."""

    def starting(self, step: str) -> None:
        """A step that takes time is starting."""

    def spending(self, step: str, spent_s: float, budget_s: float) -> None:
        """A step is starting, in a command that measures until its budget is spent."""

    def waiting(self, step: str, done: int, cases: int) -> None:
        """Slurm jobs have finished `done` of their cases."""

    def finished(self, record: Record) -> None:
        """A case has its verdict."""
