"""Replacing a user's file whole, or not at all."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from graphbench.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write. It, and whatever is written beside it, is moved once all is complete."""
    try:
        if path.exists() and not path.is_file():  # a device or a pipe, which has no past to keep
            yield path
            return
        target = path.resolve() if path.is_symlink() else path
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".graphbench-", dir=target.parent) as folder:
            yield Path(folder, target.name)
            for file in list(Path(folder).iterdir()):
                if (old := target.with_name(file.name)).exists():
                    shutil.copymode(old, file)
                file.replace(old)
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {error.strerror or error}. Check its folder, permissions and "
            "free space, or name another."
        ) from error
