"""The cache: folders of derived files, which are made again if they are incomplete or damaged."""

import json
import mmap
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import xxhash
from filelock import FileLock
from numpy.typing import NDArray

from graphbench.errors import InputError
from graphbench.files import CannotWrite, remove_drafts, replacing, size_on_disk
from graphbench.graph.claims import Claims

DOWNLOADS = "datasets"
GRAPHS = "parsed-graphs"  # the folder of graphs, each with all that is derived from it
VERSIONS = "versions"  # the folder of checkouts and environments
SCRIPTS = "scripts"  # the folder of the scripts that pages embed. These are never claimed
MIRROR = "mirror-"  # how the name of a remote repository's copy begins
DELETED_TOO_OFTEN = "the cache keeps being deleted. Stop that, and run this again."

_TRIES = 3
_MANIFEST = "manifest.json"
_PIECE_BYTES = 1 << 24
_SIZE = "graphbench-size"

_claims_on = cache(Claims)


@dataclass(frozen=True)
class CacheEntry:
    folder: Path
    checksums: dict[str, str]  # by file name


def root() -> Path:
    chosen = os.environ.get("GRAPHBENCH_CACHE") or platformdirs.user_cache_dir("graphbench")
    return Path(chosen).expanduser().absolute()


def key(*parts: object) -> str:
    """Return a short name for anything that has a stable `repr`."""
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())[:24]


def checksum(path: Path) -> str:
    """Hash the file's contents, on several threads. This detects edits and damage, not forgery."""
    with path.open("rb") as file, ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        size = os.fstat(file.fileno()).st_size

        def hash_piece(start: int) -> str:
            length = min(_PIECE_BYTES, size - start)
            with mmap.mmap(file.fileno(), length, offset=start, access=mmap.ACCESS_READ) as piece:
                return xxhash.xxh3_128_hexdigest(piece)

        each = pool.map if size > _PIECE_BYTES else map  # a small file is not worth a thread
        return key(*each(hash_piece, range(0, size, _PIECE_BYTES)))


def array_checksum(array: NDArray[Any]) -> str:
    return xxhash.xxh3_128_hexdigest(np.ascontiguousarray(array).data)


def lookup(folder: Path) -> CacheEntry | None:
    """Return the entry at `folder`, or None unless every file in it is as it was written."""
    _claim(folder)
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        checksums = {name: checksum(folder / name) for name in manifest["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return None
    _note_use(folder / _MANIFEST)
    return CacheEntry(folder, checksums) if manifest == _manifest(checksums) else None


def obtain(folder: Path, fill: Callable[[Path], object]) -> CacheEntry:
    """Return the entry at `folder`. If there is none, `fill` first writes it into an empty folder.

    If several processes want the same entry, the first makes it and the others wait.
    """
    if entry := lookup(folder):
        return entry
    with writing():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            return lookup(folder) or _make(folder, fill)


def prepare(folder: Path, fill: Callable[[Path], object]) -> None:
    """Like `obtain`, for checkouts and environments, which cannot be moved or checksummed.

    `fill` writes in place, and a marker beside the folder says when it has finished. If the cache
    is deleted meanwhile, it starts again, so that the failure is not blamed on a driver.
    """
    ready, begun = Path(f"{folder}.ready"), Path(f"{folder}.begun")
    for _ in range(_TRIES):
        _claim(folder)
        with writing():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if ready.exists() and folder.is_dir():
                    _note_use(ready)
                    return
                ready.unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                begun.touch()
                try:
                    fill(folder)
                    begun.replace(ready)
                    _note_use(ready)
                    return
                except Exception:
                    if begun.exists() and folder.is_dir():
                        raise
                finally:
                    _note_growth(folder)
    raise InputError(DELETED_TOO_OFTEN)


def claims() -> Claims:
    return _claims_on(root())


def last_used(folder: Path) -> float:
    """When the entry was last asked for, in seconds since the epoch, or 0 if it is unfinished."""
    for stamp in (Path(f"{folder}.ready"), folder / _MANIFEST):
        with suppress(OSError):
            return stamp.stat().st_mtime
    return 0


def recorded_size() -> int | None:
    """A running total of the entries' bytes, which saves measuring a cache that is not full."""
    try:
        return int((root() / _SIZE).read_bytes())
    except (OSError, ValueError):
        return None


def record_size(size_bytes: int) -> None:
    """The caller must hold the lock of the claims."""
    (root() / _SIZE).write_text(str(size_bytes))


@contextmanager
def writing() -> Iterator[None]:
    """Turn a failed write into an error that says what to do about a full or read-only cache."""
    try:
        yield
    except (OSError, CannotWrite) as error:
        cause = error.cause if isinstance(error, CannotWrite) else error.strerror or error
        raise InputError(
            f"cannot write to the cache in {root()}: {cause}. Free some space "
            "with `graphbench datasets clean`, or set GRAPHBENCH_CACHE to another folder."
        ) from error


def _make(folder: Path, fill: Callable[[Path], object]) -> CacheEntry:
    remove_drafts(folder)
    shutil.rmtree(folder, ignore_errors=True)  # a damaged entry
    with replacing(folder) as draft:
        draft.mkdir()
        fill(draft)
        files = sorted(filter(Path.is_file, draft.rglob("*")))
        checksums = {str(file.relative_to(draft)): checksum(file) for file in files}
        (draft / _MANIFEST).write_text(json.dumps(_manifest(checksums)))
        # Meanwhile, another process may have cached something that it derived from the old entry.
        shutil.rmtree(folder, ignore_errors=True)
    _note_growth(folder)
    return CacheEntry(folder, checksums)


def _claim(folder: Path) -> None:
    """Keep the graph or the build that `folder` belongs to, and all in it, from being evicted."""
    if folder.is_relative_to(root()):
        parts = folder.relative_to(root()).parts
        if parts[0] in (GRAPHS, VERSIONS):
            claims().add("/".join(parts[:2]))


def _note_use(stamp: Path) -> None:
    with suppress(OSError):  # a cache may be read-only
        os.utime(stamp)


def _note_growth(folder: Path) -> None:
    if (root() / _SIZE).exists():
        added = size_on_disk(folder)
        with suppress(OSError), claims().lock():
            if (size := recorded_size()) is not None:
                record_size(size + added)


def _manifest(checksums: dict[str, str]) -> dict[str, object]:
    return {"files": checksums, "seal": key(checksums)}
