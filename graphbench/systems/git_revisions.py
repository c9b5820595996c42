"""A driver at a git revision: built in a cached checkout, and never in the user's own tree."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from graphbench.errors import InputError
from graphbench.failures import BuildFailed, Failure
from graphbench.graph import cache
from graphbench.systems import virtualenvs
from graphbench.systems.driver_origin import Origin, RepositorySpec
from graphbench.systems.program_driver import ProgramTable
from graphbench.systems.python_class import PythonClass
from graphbench.systems.redaction import redacted
from graphbench.text import url_without_secrets
from graphbench.worker import children

# Inside a hook, these would point every git command at the user's own tree and index.
_GIT_LOCATIONS = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE|SHALLOW_FILE)"
)


class Commit(NamedTuple):
    hash: str
    subject: str

    def __str__(self) -> str:
        return self.hash[:12]


class Repository:
    def __init__(self, source: RepositorySpec) -> None:
        self._source = source
        self._name = self._redacted(source.repository)
        self._variables = {k: v for k, v in os.environ.items() if not _GIT_LOCATIONS.fullmatch(k)}
        self._variables["GIT_TERMINAL_PROMPT"] = "0"

    @cached_property
    def _folder(self) -> Path:
        """A local repository, which is only read, or an up-to-date mirror of a remote one."""
        address = self._source.repository
        if Path(address).is_absolute():
            return Path(address)
        mirror = cache.root() / cache.VERSIONS / f"{cache.MIRROR}{cache.key(address)}"
        cache.prepare(mirror, lambda to: self._git(to, "init", "--quiet", "--bare"))
        heads = ["+HEAD:refs/heads/_", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
        self._git(mirror, "fetch", "--quiet", "--", address, *heads)
        self._git(mirror, "symbolic-ref", "HEAD", "refs/heads/_")
        return mirror

    def resolve(self, revision: str) -> str:
        """The revision's full hash. A CI job's clone often has a branch only as origin/NAME."""
        self._query("rev-parse", "--git-dir")
        for name in (revision, f"origin/{revision}"):
            words = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"]
            if commit := self._git(self._folder, *words, may_fail=True):
                return commit
        raise InputError(
            f"{self._name} has no revision {revision!r}. Check the name or, in a shallow clone, "
            "fetch it first."
        )

    def between(self, span: str) -> list[Commit]:
        """The commits of A..B, and A before them. A merged branch counts as its merge commit."""
        start, dots, end = span.partition("..")
        if not (dots and start) or end.startswith("."):
            raise InputError(f"{span!r} is not a range. Write it like v1.0..main or HEAD~20..HEAD.")
        first, last = self.resolve(start), self.resolve(end or "HEAD")
        if first == last or self._query("rev-list", "--max-count=1", f"{last}..{first}"):
            raise InputError(f"{start} does not come before {end or 'HEAD'}. Name the older first.")
        mainline = self._query("rev-list", "--first-parent", "--parents", f"{first}..{last}")
        oldest, *parents = mainline.splitlines()[-1].split()
        if parents[:1] != [first]:  # its changes would be blamed on an unrelated commit
            fork = self._query("merge-base", first, oldest)
            raise InputError(
                f"{start} is on a branch that was merged into {end or 'HEAD'}, and not on its own "
                f"line. Start from where that branch left it: {fork[:12]}."
            )
        log = ("log", "--format=%H %s", "--no-show-signature")
        later = self._query(*log, "--first-parent", "--reverse", f"{first}..{last}").split("\n")
        lines = [self._query(*log, "--max-count=1", first), *later]
        return [Commit(*line.partition(" ")[::2]) for line in lines]

    @property
    def has_changes(self) -> bool:
        words = ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]
        return bool(self._git(self._folder, *words, may_fail=True))

    def built(self, origin: Origin, commit: str, announce: Callable[[], None]) -> Origin:
        """The origin at this commit, which is built once. Raises BuildFailed if that fails."""
        key_parts: tuple[object, ...] = (self._source,)
        if isinstance(origin, PythonClass):  # whose environment is made from a certain Python
            key_parts += (origin.python.executable or (sys.executable, sys.version),)
        checkout = cache.root() / cache.VERSIONS / f"{commit[:12]}-{cache.key(*key_parts)[:12]}"
        folder = checkout / self._query("rev-parse", "--show-prefix")
        # Inside .git, the environment is hidden from builds.
        environment = virtualenvs.Environment(checkout / ".git" / "environment")

        def fill(checkout: Path) -> None:
            announce()
            self._check_out(commit, checkout)
            commands, variables = [*self._source.builds], self._variables
            if isinstance(origin, PythonClass) and virtualenvs.is_package(folder):
                # The checkout stays on the import path, since the driver may not be packaged.
                with self._building(commit, ["python", "-m", "venv"]):
                    environment.create(origin.python.executable, [folder])
                commands.append(tuple(environment.install_command(".")))
                variables = environment.activated(variables)
            for command in commands:
                self._build(command, folder, commit, variables)

        cache.prepare(checkout, fill)
        if isinstance(origin, PythonClass):
            is_installed = environment.folder.exists()
            origin = virtualenvs.at_checkout(origin, folder, environment if is_installed else None)
        elif isinstance(origin, ProgramTable):
            origin = replace(origin, folder=folder)
        return replace(origin, commit=commit, cached=checkout)

    def _check_out(self, commit: str, checkout: Path) -> None:
        """The checkout borrows the repository's objects, and gets its tags for `git describe`."""
        common = self._folder / self._query("rev-parse", "--git-common-dir")
        kind = self._query("rev-parse", "--show-object-format")
        self._git(checkout, "init", "--quiet", "--template=", f"--object-format={kind}")
        (checkout / ".git/objects/info/alternates").write_bytes(os.fsencode(common / "objects"))
        self._git(checkout, "fetch", "--quiet", "--tags", "--update-shallow", str(common), commit)
        self._git(checkout, "-c", "core.hooksPath=/dev/null", "checkout", "--quiet", commit)
        if (checkout / ".gitmodules").exists():  # whose addresses may be relative to origin's
            origin = self._git(self._folder, "remote", "get-url", "origin", may_fail=True)
            self._git(checkout, "remote", "add", "origin", origin or self._source.repository)
            update = ["git", "submodule", "update", "--init", "--recursive"]
            self._build(update, checkout, commit, self._variables)

    def _build(
        self, command: Sequence[str], folder: Path, commit: str, variables: dict[str, str]
    ) -> None:
        with self._building(commit, command):
            children.run(command, folder, variables | dict(self._source.variables))

    @contextmanager
    def _building(self, commit: str, command: Sequence[str]) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            cause = self._redacted(f"{failure}. The command was `{shlex.join(command)}`")
            message = f"{commit[:12]} does not build: {cause}"
            raise BuildFailed(message, self._redacted(failure.log)) from None

    def _redacted(self, text: str) -> str:
        text = re.sub(r"://\S+", lambda url: url_without_secrets(url[0]), text)
        return redacted(text, self._source.secrets)

    def _query(self, *words: str) -> str:
        return self._git(self._folder, *words)

    def _git(self, folder: Path, *words: str, may_fail: bool = False) -> str:
        try:
            done = subprocess.run(
                ["git", "-C", folder, *words],
                env=self._variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise InputError(f"cannot run git: {error.strerror}. Install it.") from error
        if done.returncode and not may_fail:
            cause = self._redacted(" ".join(done.stderr.split()).rstrip("."))
            raise InputError(f"git cannot read {self._name}: {cause}. Check repository.")
        return "" if done.returncode else done.stdout.removesuffix("\n")
