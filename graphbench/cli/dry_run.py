"""`run --dry-run`: print what a run would measure and download."""

from collections.abc import Sequence

from rich.cells import cell_len

from graphbench.cli import cluster, exit_codes, output
from graphbench.cli.progress import Display
from graphbench.graph import eviction
from graphbench.orders import in_order
from graphbench.plan.plan import Plan
from graphbench.results.index import Wanted
from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.schedule.preview import Preview, preview
from graphbench.text import counted, listed, printable

_HEADER = ("graph", "algorithm", "driver", "threads", "sources", "rounds", "cases")
_TEXT_COLUMNS = 3  # these are aligned left, and the numbers after them right


def show_dry_run(
    plans: Sequence[Plan], resumed: Store | None, *, is_here: bool, as_json: bool
) -> None:
    def read_stored(wanted: Wanted) -> list[Record]:
        return cluster.records_with_uncollected(resumed, wanted) if resumed else []

    with exit_codes.on_early_end(), Display() as display, eviction.afterwards():
        planned = preview(plans, read_stored, display, is_here=is_here)
    total = sum(row.cases for row in planned.cases)
    for name, obstacle in planned.unavailable.items():
        output.note(f"{name} is unavailable here: {obstacle}.")
    if planned.untried and planned.stored:
        output.note(
            f"A dry run does not start {listed(planned.untried)}, so it assumes that the stored "
            "cases are of the present version. A real run repeats those that are not."
        )
    if as_json:
        downloads = [
            {"name": download.name, "url": download.public_url, "entries": download.entries}
            for download in planned.downloads
        ]
        cases = [vars(row) for row in planned.cases]
        output.show_json(
            {"total": total, "stored": planned.stored, "cases": cases, "downloads": downloads}
        )
        return
    lines = _table(planned) if planned.cases else []
    skipped = f"; {planned.stored:,} are in the store" if planned.stored else ""
    lines.append(f"{counted(total, 'case')} to run{skipped}.")
    for download in planned.downloads:
        size = f" ({download.entries:,} entries)" if download.entries else ""
        lines.append(f"To download: {printable(download.name)}{size}")
    if not planned.downloads:
        lines.append("Nothing to download.")
    output.emit("\n".join(lines) + "\n")


def _table(planned: Preview) -> list[str]:
    """Lay out the table by hand, since Rich takes a millisecond a row and there may be 100,000."""
    rows: list[Sequence[str]] = [_HEADER]
    for row in planned.cases:
        names = [printable(in_order(row.graph, row.order)), row.algorithm, printable(row.driver)]
        counts = [f"{count:,}" if count else "" for count in (row.sources, row.rounds, row.cases)]
        rows.append([*names, str(row.threads or "all"), *counts])
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, text: str) -> str:
        padding = " " * (widths[column] - cell_len(text))
        return text + padding if column < _TEXT_COLUMNS else padding + text

    lines = ["  ".join(padded(column, text) for column, text in enumerate(row)) for row in rows]
    return [*lines, ""]
