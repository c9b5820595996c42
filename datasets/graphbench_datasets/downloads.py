"""The datasets that are on this machine, and the checksums that later downloads must match."""

from __future__ import annotations

import hashlib
import json
import re
import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from graphbench_datasets import DatasetError, Unusable, archives, builtin, urls
from graphbench_datasets.catalog import Dataset

_SUITESPARSE_INDEX = "https://sparse.tamu.edu/files/ssstats.csv"

Check = Callable[[Path], None]  # raises DatasetError unless the graph file is the expected one

_WEB_PAGE = re.compile(rb"\W{0,200}<(!doctype|html|head|body|script|\?xml|!--)", re.IGNORECASE)


class Downloads:
    """A folder with a subfolder for each dataset, which appears only once it is complete."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._checksums = root / "checksums.json"

    def file(self, dataset: Dataset) -> Path | None:
        """Return the graph file, or None if the dataset is not here."""
        files = list(self._folder(dataset.key).glob("*"))
        return archives.graph_file(files) if files else None

    def recorded(self) -> dict[str, dict[str, Any]]:
        """Return the URL, size and SHA-256 of each dataset's first download, by its key."""
        if not self._checksums.exists():
            return {}
        try:
            entries = json.loads(self._checksums.read_bytes()).items()
            return {key: {**entry, "sha256": entry["sha256"]} for key, entry in entries}
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise DatasetError(
                f"{self._checksums} is damaged ({error}). Restore it, or delete it to start anew."
            ) from error

    def redact_old_entries(self) -> None:
        """Rename the downloads of earlier releases, whose keys and folders held a URL's query."""
        for old, entry in self.recorded().items():
            if "://" in old and (new := urls.key(old)) != old:
                with suppress(FileNotFoundError):  # it was removed, or another process came first
                    self._folder(old).rename(self._folder(new))
                Path(f"{self._folder(old)}.lock").unlink(missing_ok=True)
                self._record({old: None, new: entry | {"url": new}})

    def is_in_suitesparse(self, dataset: Dataset) -> bool:
        """Look for the dataset in the collection's index, without sending its name to the host."""
        from graphbench_datasets import transfer

        self._root.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self._root) as folder:
            index = Path(folder, "index.csv")
            transfer.download(transfer.mirrored(_SUITESPARSE_INDEX), index, lambda *_: None)
            rows = index.read_text(errors="replace").splitlines()
        return any(row.split(",")[:2] == dataset.key.split("/") for row in rows)

    def obtain(
        self, dataset: Dataset, progress: Callable[[int, int | None], None], check: Check
    ) -> Path:
        """Return the graph file, and download and check it first if it is not here."""
        if dataset.provider == "url":
            self.redact_old_entries()
        if file := self.file(dataset):
            return file
        with self._lock(dataset):
            if file := self.file(dataset):  # another process was getting it
                return file
            if dataset.url:
                self._download(dataset, dataset.url, progress, check)
            else:
                with _drafting(self._folder(dataset.key)) as draft:
                    draft.mkdir()
                    builtin.write(dataset.name, draft)
        return archives.graph_file(self._folder(dataset.key).iterdir())

    def add(self, dataset: Dataset, archive: Path, check: Check) -> Path:
        """Take a file that the user fetched, with the same checks as for a download."""
        if dataset.url is None:
            raise DatasetError(f"{dataset.name} comes with NetworkX, and needs no archive.")
        if not archive.is_file():
            raise DatasetError(f"there is no file {archive}. Check the path.")
        self.redact_old_entries()
        with self._lock(dataset):
            self._install(dataset, archive, check)
        return archives.graph_file(self._folder(dataset.key).iterdir())

    def remove(self, dataset: Dataset, *, forget: bool) -> bool:
        """Delete the files, and with `forget` the checksum too. Return whether there were any."""
        with self._lock(dataset):
            folders = [self._folder(dataset.key), self._transfer_folder(dataset)]
            was_here = any(folder.exists() for folder in folders)
            for folder in folders:
                shutil.rmtree(folder, ignore_errors=True)
            if forget and dataset.key in self.recorded():
                self._record({dataset.key: None})
                return True
            return was_here

    def _download(
        self, dataset: Dataset, url: str, progress: Callable[[int, int | None], None], check: Check
    ) -> None:
        from graphbench_datasets import transfer

        if urls.is_redacted(url):
            raise DatasetError(
                f"the query of {urls.public(url)} was not stored, since it may be secret. "
                f"Put it back in place of {urls.REDACTED}."
            )
        folder = self._transfer_folder(dataset)
        folder.mkdir(exist_ok=True)
        archive, address = folder / dataset.file_name, transfer.mirrored(url)
        other_ways = (
            "Set GRAPHBENCH_MIRROR to a host that has the same paths, or fetch the file some "
            f"other way and run: graphbench datasets import {shlex.quote(dataset.key)} FILE"
        )
        try:
            with FileLock(self._root / "transfer.lock"):  # the hosts ask for one at a time
                transfer.download(address, archive, progress)
        except DatasetError as error:
            raise DatasetError(f"cannot download {dataset.name}: {error} {other_ways}") from error
        try:
            self._install(dataset, archive, check)
        except Unusable:
            shutil.rmtree(folder)
            raise
        except DatasetError as error:
            advice = f" {other_ways}" if _is_web_page(archive) else ""
            raise DatasetError(f"{error} The download is kept as {archive}.{advice}") from error
        shutil.rmtree(folder)

    def _install(self, dataset: Dataset, archive: Path, check: Check) -> None:
        if _is_web_page(archive):
            raise DatasetError(
                f"{archive.name} is a web page, perhaps a login or a block, and not the dataset."
            )
        with archive.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        first = self.recorded().get(dataset.key, {}).get("sha256", digest)
        if digest != first:
            raise DatasetError(
                f"{dataset.name} has changed: its SHA-256 was {first} at first, and is now "
                f"{digest}. To accept that, run `graphbench datasets remove --forget "
                f"{shlex.quote(dataset.key)}` and get it again."
            )
        with _drafting(self._folder(dataset.key)) as draft:
            draft.mkdir()
            if archives.is_archive(dataset.file_name):
                archives.unpack(archive, dataset.contents, draft)
            else:
                is_unpacked = dataset.file_name == f"{archive.name}.gz"  # some browsers unpack it
                shutil.copyfile(
                    archive, draft / (archive.name if is_unpacked else dataset.file_name)
                )
            check(archives.graph_file(draft.iterdir()))
            entry = {"url": dataset.public_url, "bytes": archive.stat().st_size, "sha256": digest}
            self._record({dataset.key: entry})

    def _record(self, changes: dict[str, dict[str, Any] | None]) -> None:
        with FileLock(self._root / "checksums.lock"):
            entries = {key: entry for key, entry in (self.recorded() | changes).items() if entry}
            with _drafting(self._checksums) as draft:
                draft.write_text(json.dumps(entries, indent=2, sort_keys=True))

    def _lock(self, dataset: Dataset) -> FileLock:
        self._root.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{self._folder(dataset.key)}.lock")

    def _folder(self, key: str) -> Path:
        # The hash keeps apart names that differ only in case, on file systems that would not.
        digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:12]
        readable = re.sub(r"[^\w-]", "_", key)[-40:]
        return self._root / f"{readable}-{digest}"

    def _transfer_folder(self, dataset: Dataset) -> Path:
        return Path(f"{self._folder(dataset.key)}.download")


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    """Yield a draft of a file or folder, and rename it to `path` if the block succeeds.

    This package cannot import the core's `files.replacing`. The caller holds a lock on `path`.
    """
    drafts = Path(f"{path}.partial")
    shutil.rmtree(drafts, ignore_errors=True)  # left by a process that was killed
    drafts.mkdir()
    try:
        yield drafts / path.name
        shutil.rmtree(path, ignore_errors=True)  # renaming replaces a file, but not a folder
        (drafts / path.name).replace(path)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _is_web_page(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    return bool(_WEB_PAGE.match(start)) and b"<graphml" not in start
