"""Hashing files of code: the user's own by content, and installed distributions by release."""

from __future__ import annotations

import base64
import csv
import hashlib
import re
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from os.path import realpath
from pathlib import Path

_SYSTEM_FOLDERS = [
    f"{top}/{name}" for top in ("", "/usr") for name in ("lib", "lib64", "bin", "sbin")
]
_HARNESS = ("graphbench", "graphbench_datasets", "graphbench_drivers")
_IN_SITE_PACKAGES = re.compile(r"(.*/(?:site|dist)-packages)/(.+)")


def fingerprints(files: Iterable[str], *, with_releases: bool) -> list[str]:
    """A hash for each file of the user's, and for each installed distribution that counts.

    A published release counts only `with_releases`. A file that was edited in one always counts.
    """
    distributions, others = _group_by_distribution(file for file in files if not is_platform(file))
    hashes = [d.fingerprint for d in distributions if with_releases or d.is_local_build]
    for file in others:
        if content := content_hash(file):
            hashes.append(f"{Path(file).name} {content}")
    return hashes


def digest(parts: Iterable[object]) -> str:
    """One hash of all the parts, whatever their order."""
    return hashlib.sha256(repr(sorted(map(repr, parts))).encode()).hexdigest()


def is_platform(file: str) -> bool:
    """Whether a file is the operating system's, Python's or graphbench's, and so not a driver's."""
    if file.startswith(_folders_of_system_and_harness()):
        return True
    return file.startswith(_python_prefixes()) and not _is_in_site_packages(file)


def _is_in_site_packages(file: str) -> bool:
    return "-packages/" in file and bool(_IN_SITE_PACKAGES.match(file))


def is_users_own(file: str) -> bool:
    return not (_is_in_site_packages(file) or is_platform(file))


@cache
def _folders_of_system_and_harness() -> tuple[str, ...]:
    specs = filter(None, map(find_spec, _HARNESS))
    harness = [folder for spec in specs for folder in spec.submodule_search_locations or ()]
    return tuple(f"{realpath(folder)}/" for folder in (*_SYSTEM_FOLDERS, *harness))


@cache
def _python_prefixes() -> tuple[str, ...]:
    """How the paths of the interpreter and its library start. conda has system libraries too."""
    base = realpath(sys.base_prefix)
    places = [f"{realpath(sysconfig.get_path('stdlib'))}/", f"{base}/lib/libpython"]
    places += [f"{realpath(prefix)}/bin/python" for prefix in (base, sys.prefix)]
    return (*places, f"{base}/lib/") if Path(base, "conda-meta").is_dir() else tuple(places)


def content_hash(file: str) -> str:
    """The SHA-256 as a distribution's RECORD writes it, or "" if the file cannot be read."""
    try:
        stat = Path(file).stat()
        return _hash_once(file, stat.st_ino, stat.st_size, stat.st_ctime_ns)
    except OSError:
        return ""


@cache
def _hash_once(file: str, *_cache_key: int) -> str:
    with Path(file).open("rb") as opened:
        sha256 = hashlib.file_digest(opened, "sha256").digest()
    return f"sha256={base64.urlsafe_b64encode(sha256).decode().rstrip('=')}"


@dataclass(frozen=True)
class _Distribution:
    folder: Path  # its .dist-info
    hashes: dict[str, str]  # by path from site-packages, as they were installed
    installed_at: float

    @property
    def is_local_build(self) -> bool:
        """Whether it came from a folder, a file or git, so that its version number says little."""
        installer = self.folder / "INSTALLER"
        if installer.exists() and installer.read_bytes().strip() == b"conda":
            return False  # conda's releases are all built from a folder
        return (self.folder / "direct_url.json").exists()

    @property
    def fingerprint(self) -> str:
        """Scripts and metadata are left out, since they hold the path that it was installed to."""
        elsewhere = ("../", f"{self.folder.name}/")
        code = sorted(h for name, h in self.hashes.items() if h and not name.startswith(elsewhere))
        return hashlib.sha256(repr((self.folder.name, code)).encode()).hexdigest()

    def is_unchanged(self, file: str, name: str) -> bool:
        try:
            is_older = Path(file).stat().st_mtime <= self.installed_at
        except OSError:
            return True  # as for a module whose file was never on disk
        return is_older or content_hash(file) == self.hashes[name]


def _group_by_distribution(files: Iterable[str]) -> tuple[list[_Distribution], set[str]]:
    """The distributions that own any of the files, and the files that are edited or unowned."""
    remaining = set(files)
    by_site: dict[str, dict[str, str]] = defaultdict(dict)
    for file in remaining:
        if match := _IN_SITE_PACKAGES.match(file):
            by_site[match[1]][match[2]] = file
    owners = []
    for site, files_by_name in by_site.items():
        for distribution in _distributions(site, {name.split("/")[0] for name in files_by_name}):
            names = files_by_name.keys() & distribution.hashes.keys()
            if names:
                owners.append(distribution)
            for name in names:
                if distribution.is_unchanged(files_by_name[name], name):
                    remaining.discard(files_by_name[name])
    return owners, remaining


def _distributions(site: str, top_names: set[str]) -> Iterator[_Distribution]:
    """The distributions with files under these names. importlib.metadata would take seconds."""
    for record in Path(site).glob("*.dist-info/RECORD"):
        text = "\n" + record.read_text(encoding="utf-8", errors="replace")
        if any(f"\n{name}" in text for name in top_names):
            hashes = {row[0]: row[1] for row in csv.reader(text.splitlines()) if len(row) > 1}
            yield _Distribution(record.parent, hashes, record.stat().st_mtime)
