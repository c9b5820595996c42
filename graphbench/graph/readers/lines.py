"""Reading a text file, compressed or not, as blocks of whole lines."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from xopen import xopen

from graphbench.errors import InputError
from graphbench.graph.options import CutShort
from graphbench.memory import require_memory

T = TypeVar("T")

SHORT_LINE = 1 << 20  # the most characters in a line that holds one edge
LONG_LINE = 1 << 26  # and in one that may hold all of a vertex's neighbours, or the whole file
NOT_DECODED = (
    "does not fit the file's encoding, which is told from its first MiB. A file in Windows-1252 "
    "with no accent there is taken for UTF-8. Save it as UTF-8 (in Excel, as CSV UTF-8)."
)

_BLOCK_CHARACTERS = 1 << 20
_PIECE_BYTES = 1 << 22
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
_ENCODING_SAMPLE_BYTES = 1 << 20
_ALWAYS_ALLOWED_BYTES = 1 << 25
_MAX_COMPRESSION = 200
_BYTES_WHEN_PARSED = 40  # for each character of JSON or GML, once it is in dictionaries
_THREADS = min(8, os.cpu_count() or 1)


@dataclass(frozen=True)
class Block:
    path: Path
    first_line: int
    text: str


def line_error(
    path: Path, line: int, cause: str, kind: type[InputError] = InputError
) -> InputError:
    return kind(f"{path}, line {line}: {cause}")


def most_unpacked_bytes(packed_bytes: int) -> int:
    return max(_ALWAYS_ALLOWED_BYTES, _MAX_COMPRESSION * packed_bytes)


def too_compressed(path: Path, advice: str = "unpack it yourself") -> InputError:
    return InputError(
        f"{path} unpacks to over {_MAX_COMPRESSION} times its size, as no real graph does. "
        f"If it is one, {advice}."
    )


@contextmanager
def opened(path: Path) -> Iterator[tuple[BinaryIO, Callable[[int], None]]]:
    """Yield the file, unpacked, and a function to call with the total of bytes read so far.

    That function refuses a decompression bomb.
    """
    try:
        with path.open("rb") as packed, xopen(packed, "rb", threads=0) as file:

            def check_unpacked_size(unpacked: int) -> None:
                if unpacked > most_unpacked_bytes(packed.tell()):
                    raise too_compressed(path)

            yield file, check_unpacked_size
    except (InputError, MemoryError):
        raise
    except EOFError as error:
        raise CutShort(
            f"{path}: the compressed file is cut short. Download or copy it again."
        ) from error
    except Exception as error:  # each decompressor has an exception of its own
        raise InputError(
            f"{path}: the file is damaged, or not compressed as its name says ({error}). "
            "Download or copy it again."
        ) from error


def _as_text(file: Any) -> io.TextIOWrapper:
    """Decode the whole file in the encoding that its start shows.

    Bytes that do not fit become U+FFFD. That is harmless in a comment, but could make two names
    one, so the readers refuse a name that holds it.
    """
    buffered = io.BufferedReader(file, _ENCODING_SAMPLE_BYTES)
    return io.TextIOWrapper(buffered, _encoding(buffered.peek()), errors="replace")


@lru_cache(1)  # a reader opens its file several times
def _encoding(start: bytes) -> str:
    if start.isascii() and b"\0" not in start:  # it may go on as UTF-8
        return "utf-8"
    import chardet  # which is slow to import, and to run

    encoding = chardet.detect(
        start,
        max_bytes=_ENCODING_SAMPLE_BYTES,
        include_encodings=_ENCODINGS,
        compat_names=False,
    )["encoding"]
    # A binary file has no encoding, and fails later.
    return "utf-8" if encoding is None or encoding == "ascii" else encoding


def blocks(path: Path, first_line: int = 1, longest: int = SHORT_LINE) -> Iterator[Block]:
    """Yield the file from `first_line` on."""
    with opened(path) as (raw, check_unpacked_size), _as_text(raw) as file:
        line, characters = 1, 0
        while text := file.read(_BLOCK_CHARACTERS):
            rest = file.readline(longest)
            text += rest
            _require_text(Block(path, line, text), len(rest), longest)
            characters += len(text)
            check_unpacked_size(characters)
            # This is three times as fast as text.count, and lets the parsing threads run.
            lines = int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n")))
            if line >= first_line:
                yield Block(path, line, text)
            elif line + lines >= first_line:
                yield Block(path, first_line, text.split("\n", first_line - line)[-1])
            line += lines


def pieces(path: Path) -> Iterator[bytes]:
    """Yield the file's bytes, unpacked."""
    with opened(path) as (file, check_unpacked_size):
        size = 0
        while piece := file.read(_PIECE_BYTES):
            size += len(piece)
            check_unpacked_size(size)
            yield piece


def require_whole(path: Path) -> None:
    """Unpack a compressed file to its end, which shows whether it was cut short."""
    deque(pieces(path), maxlen=0)


def whole_text(path: Path, language: str) -> str:
    """Return all of a file's text, unless parsing that much would fill the memory."""
    texts, characters = [], 0
    for block in blocks(path, 1, LONG_LINE):
        texts.append(block.text)
        characters += len(block.text)
        require_memory(characters * _BYTES_WHEN_PARSED, f"{path}: parsing this much {language}")
    return "".join(texts)


def whole_bytes(path: Path, memory_per_byte: int) -> bytes:
    """Return the unpacked file, for a library that needs this much memory to parse a byte."""
    contents = io.BytesIO()
    for piece in pieces(path):
        contents.write(piece)
        require_memory(contents.tell() * memory_per_byte, f"{path}: parsing this much of it")
    return contents.getvalue()


def is_compressed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith((b"\x1f\x8b", b"BZh", b"\xfd7zX", b"\x28\xb5\x2f\xfd"))


def numbered_lines(path: Path, longest: int = SHORT_LINE) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, stripped, with their numbers."""
    for block in blocks(path, 1, longest):
        if not block.text.isspace():
            for number, line in enumerate(block.text.split("\n"), block.first_line):
                if stripped := line.strip():
                    yield number, stripped


def beginning(path: Path) -> str:
    with opened(path) as (raw, _), _as_text(raw) as file:
        return file.read(1 << 16).lstrip()


def parse_blocks(
    path: Path, first_line: int, parse: Callable[[Block], T], longest: int = SHORT_LINE
) -> Iterator[T]:
    """Parse blocks on several threads, with only a few in memory, and yield them in order."""
    # Once glibc has freed an array this large, it keeps the memory of smaller ones for reuse.
    # Otherwise it gives each block's arrays back to the kernel, which doubles the time.
    np.empty(8 * _BLOCK_CHARACTERS, np.uint8)
    with ThreadPoolExecutor(_THREADS) as pool:
        pending: deque[Future[T]] = deque()
        for block in blocks(path, first_line, longest):
            pending.append(pool.submit(parse, block))
            if len(pending) > 2 * _THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _require_text(block: Block, overhang: int, longest: int) -> None:
    if (position := block.text.find("\0")) >= 0:
        raise line_error(
            block.path,
            block.first_line + block.text.count("\n", 0, position),
            "a NUL byte. If it is a stray one, delete it. Otherwise this is a binary file, an "
            "unfinished download, or UTF-16 without its byte-order mark: save it as UTF-8 text, "
            "or download it again.",
        )
    if overhang == longest:
        raise line_error(
            block.path,
            block.first_line + block.text.count("\n", 0, -1),
            f"the line is over {longest:,} characters long. Check that the file has line breaks.",
        )
