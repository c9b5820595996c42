"""Finding Gunrock's programs, and telling their release from their --help."""

import os
import subprocess
from enum import Enum
from pathlib import Path
from tempfile import TemporaryDirectory

from graphbench.driver import Output, Unavailable
from graphbench.driver.failures import last_words

VARIABLE = "GRAPHBENCH_GUNROCK_DIR"
NAMES = ("bfs", "sssp", "pr", "tc", "bc")  # those whose help says most come first

_HELP_SECONDS = 30


class Release(Enum):
    V1 = "1.x"
    V2 = "2.x"
    V2_0 = "2.0.0"
    V2_1 = "2.1.0"
    V2_2 = "2.2.0"
    MAIN = "main"


def find(folder_name: str) -> dict[str, Path]:
    """The programs in a folder, or in its bin/."""
    if not folder_name:
        raise Unavailable(
            f"{VARIABLE} is not set. Build Gunrock as github.com/gunrock/gunrock describes, and "
            "set it to the folder that holds bfs, sssp, pr and tc"
        )
    folder = Path(folder_name).expanduser().absolute()
    for place in (folder, folder / "bin", folder / "build" / "bin"):
        if found := {name: place / name for name in NAMES if os.path.isfile(place / name)}:
            return found
    raise Unavailable(
        f"{folder} holds none of bfs, sssp, pr and tc. Set dir or {VARIABLE} to bin/ of a build"
    )


def identify(programs: dict[str, Path]) -> Release:
    name, program = next(iter(programs.items()))
    try:
        with TemporaryDirectory() as folder:
            output = Output.of([str(program), "--help"], Path(folder), _HELP_SECONDS)
    except subprocess.TimeoutExpired:
        raise Unavailable(f"{program} --help hangs. Check that it is Gunrock's") from None
    text = output.stdout
    if "--graph-type" in text or "--graph-file" in text:
        return Release.V1
    if "--market" not in text:
        raise Unavailable(
            f"{program} --help shows neither of Gunrock's dialects "
            f"({last_words(output.stderr or text) or 'it prints nothing'}). "
            f"Check that dir or {VARIABLE} names a Gunrock build that runs here"
        )
    if "--enable_uniquify" in text:
        return Release.MAIN
    if "--advance_load_balance" in text:
        return Release.V2_2
    if "DAWN" in text:
        return Release.V2_1
    return Release.V2_0 if name in ("bfs", "sssp") else Release.V2
