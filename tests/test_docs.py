"""The manual's `sh` and `python` blocks are run as they stand, and its links are followed."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
from manual import blocks, run_examples
from support import ROOT, record, store

from graphbench import Record

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name
)
def test_the_documented_commands_work(cli, patient, page):
    run_examples(page, cli)


def test_the_tables_for_other_programs_are_valid(cli):
    (_, example), (_, peers), _ = blocks(ROOT / "docs" / "own-system.md", "toml")
    assert example == (ROOT / "docs/examples/own-program/graphbench.toml").read_text()
    Path("peers.toml").write_text(peers)
    drivers = {entry["name"]: entry for entry in cli("drivers --json --config peers.toml").json}
    assert "ligra/apps/BFS" in drivers["ligra"]["detail"]
    assert "gbbs/BFS_main" in drivers["gbbs"]["detail"]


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
    assert {field.name for field in fields(Record)} <= described("results.md")
    assert {*report, *report["algorithms"][0], *report["cells"][0]} <= described("reports.md")
