import re
import subprocess
import sys
import tomllib

import pytest
import typer
from support import ROOT

from graphbench.cli.app import app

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


def test_a_first_run_needs_neither_of_the_libraries_that_the_launcher_puts_off():
    code = (
        "import sys; sys.modules.update(pyarrow=None, matplotlib=None); import graphbench.__main__"
    )
    subprocess.run([sys.executable, "-c", code, "run", "--driver", "scipy"], check=True)


def commands(command, *path):
    yield " ".join(path)
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, *path, name)


@pytest.mark.parametrize("command", list(commands(typer.main.get_command(app))))
def test_help_has_an_example(cli, command):
    assert f"Example: graphbench {command}" in cli(f"{command} --help").words


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("tu", "tune"),
        ("run --driver scipy,gun", "scipy,gunrock"),
        ("compare scipy cu", "cugraph"),
        ("run --algo s", "sssp"),
        ("datasets info kar", "karate"),
        ("report --format la", "latex"),
    ],
)
def test_the_shell_completes_commands_and_names(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_GRAPHBENCH_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"graphbench {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli("").out.split() == [offered]
