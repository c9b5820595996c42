"""Results go to stdout or a file, and everything else to stderr."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from graphbench.errors import InputError
from graphbench.text import printable

stdout = Console(highlight=False, markup=False, emoji=False)
stderr = Console(stderr=True, highlight=False, markup=False, emoji=False)


def note(message: str) -> None:
    stderr.print(printable(message), soft_wrap=True)


def error(message: str) -> None:
    stderr.print(Text.assemble(("error: ", "bold red"), printable(message)), soft_wrap=True)


def show(renderable: RenderableType) -> None:
    with stdout.capture() as capture:
        stdout.print(renderable, crop=False)
    emit("".join(f"{line.rstrip()}\n" for line in capture.get().splitlines()))


def show_json(value: object) -> None:
    emit(json.dumps(value, indent=2) + "\n")


def emit(text: str) -> None:
    try:
        sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def deliver(text: str, path: Path | None) -> None:
    if path is None:
        emit(text)
    else:
        save(text.encode(), path)
        note(f"Wrote {path}")


def save(content: bytes, path: Path) -> None:
    try:
        if path.is_file():
            with path.open("rb") as file:
                if file.read(15) == b"SQLite format 3":
                    raise InputError(
                        f"{path} is a database, and is left as it is. Name another file."
                    )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as failure:
        raise InputError(f"cannot write {path}: {failure.strerror}. Name another.") from failure


def table(
    header: Sequence[str], rows: Iterable[Sequence[str | Text]], *, numeric: Sequence[str] = ()
) -> Table:
    """A plain table. Long text folds, and is never cut."""
    drawn = Table(
        box=box.SIMPLE_HEAD,
        show_header=any(header),
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        header_style="",
        border_style="dim",
    )
    for name in header:
        is_number = name in numeric
        drawn.add_column(name, justify="right" if is_number else "left", overflow="fold")
        drawn.columns[-1].no_wrap = is_number
    for row in rows:
        drawn.add_row(*(cell if isinstance(cell, Text) else Text(printable(cell)) for cell in row))
    return drawn
