"""Writing the files of a bug report, without replacing any of the user's."""

from __future__ import annotations

import os
import re
from pathlib import Path

from graphbench.driver import Problem
from graphbench.errors import InputError
from graphbench.failures import Failure
from graphbench.files import replacing
from graphbench.fuzz.bug_report import answers
from graphbench.fuzz.bug_report.command import commands
from graphbench.fuzz.bug_report.page import Page
from graphbench.fuzz.bug_report.script import MOST_EDGES_SHOWN, script
from graphbench.fuzz.shrink import Shrunk
from graphbench.fuzz.trial import Trial
from graphbench.graph.writers import WRITERS
from graphbench.systems.program_command import PIVOTS_FILE
from graphbench.systems.system import System

_REPORT = "report.md"
_NAMES = {
    *(_REPORT, "expected.txt", "found.txt", "reproduce.py", "reproduce.sh", PIVOTS_FILE),
    *("graph.png", "graph.v", "graph.properties"),
    *(f"graph{w.suffix_for(weighted=has)}" for w in WRITERS.values() for has in (False, True)),
}
# A report ends by listing its files, so that a later one may replace those, and no others.
_FILE_LIST = "<!-- graphbench wrote: {} -->"
_EXIT_STATUS = "# The exit status does not show the fault. Compare what it gives with report.md."


def write(folder: Path, system: System, shrunk: Shrunk, threads: int) -> Path:
    """Write the folder, in place of any earlier report there, and return the path of its page."""
    earlier = require_writable(folder)
    page, trial = Page(system, shrunk, threads), shrunk.trial
    with replacing(folder / _REPORT) as report:
        draft = report.parent
        problem = _write_problem(draft, system, trial)
        _write_answers(draft, page)
        _write_reproduction(draft, page, problem)
        graph = trial.graph
        if graph.vertices <= answers.MOST_VERTICES_SHOWN and graph.edges <= MOST_EDGES_SHOWN:
            from graphbench.fuzz.bug_report.picture import draw  # NetworkX is slow to import

            (draft / "graph.png").write_bytes(draw(trial, page.rows))
        names = sorted({_REPORT, *(file.name for file in draft.iterdir())})
        text = f"{page.render(names)}\n\n{_FILE_LIST.format(' '.join(names))}\n"
        report.write_text(text, encoding="utf-8")
    for name in earlier.difference(names):
        (folder / name).unlink()
    return folder / _REPORT


def require_writable(folder: Path) -> set[str]:
    """Refuse a folder in which a report would replace a user's file. Call it before long work.

    It returns the names of an earlier report's files.
    """
    if os.path.exists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a bug report is a folder. Name another output.")
    present = {name for name in _NAMES if os.path.lexists(folder / name)}
    ours = set()
    if os.path.isfile(folder / _REPORT) and os.access(folder / _REPORT, os.R_OK):
        text = (folder / _REPORT).read_text(encoding="utf-8", errors="replace")
        if listed := re.search(_FILE_LIST.format("(.*)") + r"\s*\Z", text):
            ours = {
                name for name in present & {*listed[1].split()} if not (folder / name).is_symlink()
            }
    if others := present - ours:
        raise InputError(
            f"{folder / min(others)} is no part of an earlier bug report, and is left as it is. "
            "Name another output."
        )
    return present


def _write_problem(folder: Path, system: System, trial: Trial) -> Problem:
    """Write the graph, also in the format that the system reads. Return what its driver gets."""
    algorithm, graph, file = trial.algorithm, trial.graph, None
    WRITERS["mtx"].write(graph, folder / "graph.mtx")
    if file_format := system.traits.file_formats.get(algorithm.name):
        file = WRITERS[file_format].write_into(folder.absolute(), graph)
    if trial.pivots or (system.traits.is_process and algorithm.name == "bc"):
        sources = trial.pivots or [trial.source or 0]
        (folder / PIVOTS_FILE).write_text("".join(f"{vertex}\n" for vertex in sources))
    return Problem(
        algorithm.name, graph, file, **algorithm.problem_fields(trial.pivots, trial.seed)
    )


def _write_answers(folder: Path, page: Page) -> None:
    expected = answers.expected_lines(page.trial, page.expected)
    found = answers.found_lines(page.trial, page.outcome.found)
    for name, comments, lines in (
        ("expected.txt", [] if expected else ["Nothing to list."], expected),
        ("found.txt", [page.detail], found),
    ):
        comments += ["Vertices count from 0."] if lines else []
        text = "\n".join([*(f"# {comment}" for comment in comments), *lines, ""])
        (folder / name).write_text(text, encoding="utf-8")


def _write_reproduction(folder: Path, page: Page, problem: Problem) -> None:
    system, trial = page.system, page.trial
    if not system.traits.is_process:
        params = {key: page.public(value) for key, value in system.setting.public_params.items()}
        page.code, page.needs = script(system, trial, problem, params, page.rows)
        (folder / "reproduce.py").write_text(page.code, encoding="utf-8")
        return
    try:
        page.code = commands(system, problem, trial.source, page.threads, page.public)
        if page.outcome.found:
            page.code = f"{_EXIT_STATUS}\n{page.code}"
    except Failure as failure:
        page.code = f"# The driver failed before it gave a command: {page.sentence(str(failure))}\n"
    (folder / "reproduce.sh").write_text(page.code, encoding="utf-8")
