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


def main() -> None:
    before, now = (_costs(each) for each in ((sys.argv[1:] or ["60b2421"])[0], "HEAD"))
    limits = {"time to the first result": 0.5, "disk": 0.5, "the same command again": 0.4}
    conclude(
        *(
            Target(f"{name}, over the earlier", ours / theirs, limits[name])
            for name, ours, theirs in zip(limits, now, before, strict=True)
        )
    )


def _costs(revision: str) -> tuple[float, float, float]:
    with TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", _ROOT, folder], check=True)
        subprocess.run(["git", "checkout", "--quiet", revision], cwd=folder, check=True)
        kept = {k: v for k, v in os.environ.items() if not k.startswith("GRAPHBENCH_")}

        def seconds() -> float:
            start = time.perf_counter()
            subprocess.run(
                ["scripts/graphbench", "run"],
                cwd=folder,
                env=kept | {"GRAPHBENCH_CACHE": f"{folder}/cache"},
                check=True,
                capture_output=True,
            )
            return time.perf_counter() - start

        first = seconds()
        megabytes = sum(file.lstat().st_blocks for file in Path(folder).rglob("*")) * 512e-6
        again = median(seconds() for _ in range(3))
    print(f"{revision}: {first:.1f} s and {megabytes:.0f} MB, and {again:.1f} s again", flush=True)
    return first, megabytes, again


if __name__ == "__main__":
    main()
