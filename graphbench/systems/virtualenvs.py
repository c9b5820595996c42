"""Virtual environments, which give a Python driver another release or revision of its library."""

from __future__ import annotations

import json
import os
import sys
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from graphbench.failures import BuildFailed, Failure
from graphbench.graph import cache
from graphbench.systems.python_class import PythonClass
from graphbench.worker import children
from graphbench.worker.interpreter import variables_for

# This is a script because the base Python, which runs it, need not be graphbench's.
_CREATE = """
import importlib.util, json, pathlib, site, sys, venv
folder, first = pathlib.Path(sys.argv[1]), json.loads(sys.argv[2])
shared = site.getsitepackages() + [entry for entry in sys.path if entry.endswith("-packages")]
venv.create(folder, symlinks=True, with_pip=not importlib.util.find_spec("pip"))
own = next(folder.glob("lib/*/site-packages"))
(own / "graphbench.pth").write_text("\\n".join(dict.fromkeys(first + shared)))
"""


@dataclass(frozen=True)
class Environment:
    """It falls back on its base Python's packages, so that only what is installed in it differs."""

    folder: Path

    @property
    def python(self) -> str:
        return str(self.folder / "bin" / "python")

    @property
    def site_packages(self) -> Path:
        return next(self.folder.glob("lib/*/site-packages"))

    def create(self, base: str | None = None, further_folders: Sequence[Path] = ()) -> None:
        """`base` is a Python, or None for graphbench's own. Raises a Failure."""
        own = [] if base else [entry for entry in sys.path if entry.endswith("-packages")]
        first = json.dumps([*map(str, further_folders), *own])
        self.folder.mkdir(exist_ok=True)
        command = [base or sys.executable, "-E", "-c", _CREATE, str(self.folder), first]
        children.run(command, self.folder)

    def install_command(self, requirement: str) -> list[str]:
        quiet = ["--quiet", "--no-input", "--disable-pip-version-check"]
        return [self.python, "-P", "-m", "pip", "install", *quiet, requirement]

    def activated(self, variables: Mapping[str, str]) -> dict[str, str]:
        """These variables, changed so that `python` in a build means this environment's."""
        return variables_for(self.python, variables) | {"VIRTUAL_ENV": str(self.folder)}


def at_release(origin: PythonClass, release: str, announce: Callable[[], None]) -> PythonClass:
    """The driver with this release of its library, which pip installs once, in the cache."""
    name = f"{origin.package}-{release}-{cache.key(sys.executable, sys.version)[:12]}"
    environment = Environment(cache.root() / cache.VERSIONS / name)

    def fill(folder: Path) -> None:
        announce()
        try:
            environment.create()
            command = environment.install_command(f"{origin.package}=={release}")
            children.run(command, folder, environment.activated(os.environ))
        except Failure as failure:
            message = f"cannot install {origin.package} {release}: {failure}"
            raise BuildFailed(message, failure.log) from None

    cache.prepare(environment.folder, fill)
    python = replace(origin.python, executable=environment.python, lent=(origin.top_module,))
    return replace(origin, python=python, cached=environment.folder)


def is_package(folder: Path) -> bool:
    """Whether pip can install it. Many a pyproject.toml holds only the settings of tools."""
    if (folder / "setup.py").is_file():
        return True
    try:
        tables = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))
    except OSError:
        return False
    except ValueError:
        return True  # pip will say what is wrong with it
    return bool(tables.keys() & {"build-system", "project"})


def at_checkout(origin: PythonClass, folder: Path, environment: Environment | None) -> PythonClass:
    """The driver with its code from a checkout, or from the environment it was installed in."""
    python = replace(origin.python, folders=(str(folder),))
    modules = _modules_in(folder) | _modules_in(folder / "src")
    if environment:
        modules |= _modules_in(environment.site_packages)
        lent = tuple(name for name in python.lent if name not in modules)  # or ours would win
        python = replace(python, executable=environment.python, folders=(), lent=lent)
    return replace(origin, python=python, revision_modules=tuple(sorted(modules - {"graphbench"})))


def _modules_in(folder: Path) -> set[str]:
    packages = [file.parent for file in folder.glob("*/__init__.py")]
    paths = [*packages, *folder.glob("*.py"), *folder.glob("*.so")]
    names = (path.name.split(".")[0] for path in paths)
    return set(filter(str.isidentifier, names))
