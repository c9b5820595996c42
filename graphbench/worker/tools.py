"""Running a build or an installer, so that nothing of it outlives the command."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from graphbench.driver import Failure, failures
from graphbench.worker.guard import guarded, tail_of


def run(command: Sequence[str], folder: Path, variables: Mapping[str, str] = os.environ) -> None:
    """Raises a Failure with the end of its output."""
    with guarded() as (group, scratch), (scratch / "log").open("wb") as log:
        try:
            status = subprocess.call(
                command,
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=group,
            )
        except OSError as error:
            raise Failure(f"cannot start {command[0]} in {folder}: {error.strerror}") from error
        if status:
            raise failures.of_exit(Path(command[0]).name, status, tail_of(scratch / "log"))
