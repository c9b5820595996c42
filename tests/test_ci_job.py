"""The GitHub Actions job that the manual gives."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

[JOB] = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs/guides/ci.md").read_text(), re.M | re.S)
TABLE = """[drivers.mine]
algorithms = ["tc"]
repository = "."
build = "true"
command = ["sh", "mine.sh", "{runs}", "{answer}", "{graph}"]
time = 'took (?P<ms>[0-9.]+)'
"""


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_it_passes_actionlint():
    subprocess.run(["actionlint", "-"], input=JOB, text=True, check=True)


def test_it_needs_nothing_that_a_fork_is_denied():
    assert not re.search(r"secrets\.|vars\.|github\.token|: write|pull_request_target", JOB)


def test_its_steps_put_the_cause_in_the_log_and_the_summary():
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@localhost"]
    subprocess.run([*git, "init", "--quiet", "--initial-branch=trunk"], check=True)
    Path("graphbench.toml").write_text(TABLE)
    for total in (45, 44):
        Path("mine.sh").write_text(f"echo {total} > $2; for _ in $(seq $1); do echo took 5; done")
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "--quiet", "-m", "Count"], check=True)
    base = subprocess.check_output([*git, "rev-parse", "HEAD~1"], text=True).strip()
    variables = os.environ | {"BASE": base, "GITHUB_STEP_SUMMARY": "summary"}
    _install, gate, publish = re.findall(r"run: (.+)", JOB)
    gate = gate.replace("graphbench", f"{sys.executable} -m graphbench", 1)
    gate = re.sub(r"--graph \S+", "--graph karate", gate)

    done = subprocess.run(gate, shell=True, env=variables, capture_output=True, text=True)
    subprocess.run(publish, shell=True, env=variables, check=True)
    assert done.returncode == 3
    for shown in (done.stderr, Path("summary").read_text()):
        assert "wrong" in shown
        assert "44 triangles, expected 45" in shown


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_nightly_job_passes_actionlint():
    [job] = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs/trends.md").read_text(), re.M | re.S)
    subprocess.run(["actionlint", "-"], input=job, text=True, check=True)
