"""A text file, compressed or not, as blocks of whole lines."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from xopen import xopen

from graphbench.errors import InputError

T = TypeVar("T")

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_BLOCK_CHARACTERS = 1 << 20
_MAX_LINE_CHARACTERS = 1 << 20
_THREADS = min(8, os.cpu_count() or 1)


@dataclass(frozen=True)
class Block:
    path: Path
    first_line: int
    text: str


def line_error(path: Path, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: {cause}")


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def blocks(path: Path, first_line: int = 1) -> Iterator[Block]:
    """The file from `first_line` on. Bytes that are not UTF-8 become U+FFFD."""
    try:
        with (
            xopen(path, "rb", threads=0) as raw,
            io.TextIOWrapper(raw, encoding="utf-8-sig", errors="replace") as file,
        ):
            line = 1
            while text := file.read(_BLOCK_CHARACTERS):
                rest = file.readline(_MAX_LINE_CHARACTERS)
                text += rest
                _require_text(Block(path, line, text), len(rest))
                lines = text.count("\n")
                if line >= first_line:
                    yield Block(path, line, text)
                elif line + lines >= first_line:
                    yield Block(path, first_line, text.split("\n", first_line - line)[-1])
                line += lines
    except (InputError, MemoryError):
        raise
    except EOFError as error:
        raise InputError(
            f"{path}: the compressed file is cut short. Download or copy it again."
        ) from error
    except Exception as error:  # each decompressor has an exception of its own
        raise InputError(
            f"{path}: the file is damaged, or not compressed as its name says ({error}). "
            "Download or copy it again."
        ) from error


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    for block in blocks(path):
        if not block.text.isspace():
            for number, line in enumerate(block.text.split("\n"), block.first_line):
                if stripped := line.strip():
                    yield number, stripped


def head(path: Path) -> list[str]:
    return [line for _, line in islice(numbered_lines(path), 20)]


def parse_blocks(path: Path, first_line: int, parse: Callable[[Block], T]) -> Iterator[T]:
    """Parse blocks on several threads, with only a few in memory, and yield them in order."""
    with ThreadPoolExecutor(_THREADS) as pool:
        pending: deque[Future[T]] = deque()
        for block in blocks(path, first_line):
            pending.append(pool.submit(parse, block))
            if len(pending) > 2 * _THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _require_text(block: Block, overhang: int) -> None:
    if (position := block.text.find("\0")) >= 0:
        raise line_error(
            block.path,
            block.first_line + block.text.count("\n", 0, position),
            "a NUL byte: this is UTF-16, a binary file or an unfinished download. "
            "Save it as UTF-8 text, or download it again.",
        )
    if overhang == _MAX_LINE_CHARACTERS:
        raise line_error(
            block.path,
            block.first_line + block.text.count("\n", 0, -1),
            "the line is over a million characters long. A graph file has one edge a line.",
        )
