import re
import subprocess
import sys
import tomllib

import pytest
from support import ROOT

SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_every_package_is_listed_for_the_wheel():
    folders = SETTINGS["tool"]["setuptools"]["package-dir"].values()
    found = {
        ".".join(file.parent.relative_to((ROOT / folder).parent).parts)
        for folder in folders
        for file in (ROOT / folder).rglob("*.py")
    }
    assert found == set(SETTINGS["tool"]["setuptools"]["packages"])


def test_every_dependency_is_pinned():
    pinned = set(re.findall(r"^([\w-]+)==", (ROOT / "constraints.txt").read_text().lower(), re.M))
    assert {re.match(r"[\w-]+", line)[0] for line in SETTINGS["project"]["dependencies"]} <= pinned


def test_help_loads_nothing_heavy():
    code = "import sys, graphbench.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "scipy", "pyarrow", "matplotlib", "networkx"} & set(loaded)


@pytest.mark.parametrize(
    "command",
    [
        "",
        "run",
        "report",
        "compare",
        "tune",
        "results suite",
        "results collect",
        "results merge",
        "datasets import",
        "drivers check",
    ],
)
def test_help_has_an_example(cli, command):
    assert f"Example: graphbench {command}" in cli(f"{command} --help").words
