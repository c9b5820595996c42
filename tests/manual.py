"""Runs the `sh` and `python` blocks of a page of the manual, as a reader would."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT


def blocks(page, *languages):
    """The language and the text of each code block in one of these languages."""
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```", page.read_text(), re.M | re.S)


def run_examples(page, cli):
    """Run the page's blocks in order, in the working folder.

    Every command has to exit with 0, unless its line ends in a comment such as `# exits with 3`.
    """
    _write_the_files_that_it_describes(page)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    # One page goes through the installed command. The others save the time that it takes to start.
    in_this_process = page.name != "results.md"
    for language, text in blocks(page, "sh", "python"):
        if language == "python":
            subprocess.run([sys.executable, "-c", text], check=True)
            continue
        for line in text.replace("\\\n", "").splitlines():
            code = int(line.partition("# exits with ")[2] or 0)
            if line.startswith("graphbench ") and in_this_process:
                outcome = cli("", *shlex.split(line, comments=True)[1:])
                assert outcome.code == code, f"{line}\n{outcome.err}"
            else:
                assert subprocess.call(["sh", "-c", line], env=environment) == code, line


def _write_the_files_that_it_describes(page):
    if page.name == "suites.md":
        Path("study.toml").write_text("".join(text for _, text in blocks(page, "toml")))
    if page.name in ("own-system.md", "paper.md"):
        if not shutil.which("cc"):
            pytest.skip("there is no C compiler")
        shutil.copytree(ROOT / "docs" / "examples" / "own-program", ".", dirs_exist_ok=True)
    if page.name == "paper.md":
        (_, table), (_, suite) = blocks(page, "toml")
        assert table == Path("graphbench.toml").read_text()
        Path("paper.toml").write_text(suite)
    if page.name == "own-problem.md":
        pytest.importorskip("igraph")
        shutil.copytree(page.parent / "examples" / "own-problem", ".", dirs_exist_ok=True)
    if page.name in ("tutorial.md", "wrong-answer.md"):
        pytest.importorskip("sknetwork")
    # These two guides download a graph. A tiny file of the same name and layout stands in for it.
    if page.name == "wrong-answer.md":
        Path("wiki-Vote.txt").write_text("30\t3\n30\t28\n3\t28\n")
    if page.name == "choose-a-library.md":
        pytest.importorskip("igraph")
        pytest.importorskip("networkit")
        Path("facebook_edges.csv").write_text("id_1,id_2\n0,1\n0,2\n1,2\n2,3\n3,4\n3,0\n")
        shutil.copytree(page.parents[1] / "examples" / "own-problem", ".", dirs_exist_ok=True)
