"""The manual's `sh` and `python` blocks are run as they stand, a page to a folder."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from support import ROOT, record, store

from graphbench import Record

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *languages):
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name
)
def test_the_documented_commands_work(cli, page, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    if page.name == "suites.md":
        Path("study.toml").write_text("".join(text for _, text in blocks(page, "toml")))
    if page.name == "own-system.md":
        if not shutil.which("cc"):
            pytest.skip("there is no C compiler")
        shutil.copytree(ROOT / "docs" / "examples" / "own-program", ".", dirs_exist_ok=True)
        example, (_, peers) = blocks(page, "toml")
        assert example == ("toml", Path("graphbench.toml").read_text())
        Path("peers.toml").write_text(peers)
        assert "there is no program ligra/apps/BFS" in cli("drivers --config peers.toml").words
    for language, text in blocks(page, "sh", "python"):
        for command in text.splitlines() if language == "sh" else [text]:
            if command.startswith("graphbench ") and page.name != "results.md":  # one is for real
                outcome = cli("", *shlex.split(command, comments=True)[1:])
                assert outcome.code == 0, outcome.err
            else:
                interpreter = "sh" if language == "sh" else sys.executable
                subprocess.run([interpreter, "-c", command], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text().lower(), re.M)
            assert anchor in [heading.replace(" ", "-") for heading in headings]


def test_every_key_of_a_record_and_of_a_report_is_described(cli):
    def described(name):
        return set(re.findall(r"`(\w+)`", (ROOT / "docs" / name).read_text()))

    store([record()])
    report = cli("report --json").json
    assert {each.name for each in fields(Record)} <= described("results.md")
    assert {*report, *report["algorithms"][0], *report["cells"][0]} <= described("reports.md")
