"""The shell commands with which a bug report runs a program as its driver does."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from graphbench.driver import Problem
from graphbench.systems.program_driver import ProgramTable, invocation
from graphbench.systems.system import System
from graphbench.worker import supervisor
from graphbench.worker.limits import Resources
from graphbench.worker.servers import Servers

_PUBLIC_FOLDERS = ("/bin/", "/dev/", "/usr/bin/")


def commands(
    system: System, problem: Problem, source: int | None, threads: int, public: Callable[[str], str]
) -> str:
    """Ask the driver, in a worker. `public` hides what is private in a word."""
    origin = system.origin
    ask = partial(invocation, origin, system.setting.params, problem, source)
    with (
        closing(Servers()) as servers,
        closing(supervisor.Worker(servers, Resources(threads), origin)) as worker,
    ):
        found = worker.describe(origin, ask, 1)()

    def typed(word: str, *, is_program: bool) -> str:
        if isinstance(origin, ProgramTable):
            word = word.replace(f"{origin.folder}/", "./")
        if word.startswith(_PUBLIC_FOLDERS):
            return word
        if is_program and Path(word).is_absolute():
            name = Path(word).name
            word = name if shutil.which(name) == word else f"./{name}"
        return public(word)

    lines = [f"export OMP_NUM_THREADS={threads}"]
    for name, value in found.variables.items():
        if value is None:
            lines.append(
                f"# Export {name!r} as well. Its value is left out, since it may be secret."
            )
        else:
            lines.append(shlex.join(["export", f"{name}={public(value)}"]))
    for command in found.commands:
        words = (typed(word, is_program=not place) for place, word in enumerate(command))
        lines.append(shlex.join(words))
    return "\n".join(lines) + "\n"
