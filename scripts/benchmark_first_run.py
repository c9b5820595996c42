"""The first result from a fresh clone, beside that of an earlier revision.

Usage: .venv/bin/python scripts/benchmark_first_run.py [REVISION]

It clones HEAD and the revision, by default the first release.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from targets import Target, conclude

_ROOT = Path(__file__).resolve().parent.parent
_REPEATS = 7  # by turns, so that the machine's drift falls on both


def main() -> None:
    revisions = (sys.argv[1:] or ["60b2421"])[0], "HEAD"
    with TemporaryDirectory() as scratch:
        clones = [_clone(each, Path(scratch, str(place))) for place, each in enumerate(revisions)]
        first = [_seconds(clone) for clone in clones]
        megabytes = [sum(f.lstat().st_blocks for f in each.rglob("*")) * 512e-6 for each in clones]
        turns = [[_seconds(clone) for clone in clones] for _ in range(_REPEATS)]
    again = [median(column) for column in zip(*turns, strict=True)]
    for row in zip(revisions, first, megabytes, again, strict=True):
        print("{}: {:.1f} s and {:.0f} MB, and {:.1f} s again".format(*row))
    conclude(
        Target("time to the first result, over the earlier", first[1] / first[0], 0.5),
        Target("disk, over the earlier", megabytes[1] / megabytes[0], 0.5),
        Target("the same command again, over the earlier", again[1] / again[0], 0.4),
    )


def _clone(revision: str, folder: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", _ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", revision], cwd=folder, check=True)
    return folder


def _seconds(clone: Path) -> float:
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GRAPHBENCH_")}
    start = time.perf_counter()
    subprocess.run(
        ["scripts/graphbench", "run"],
        cwd=clone,
        env=kept | {"GRAPHBENCH_CACHE": f"{clone}/cache"},
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
