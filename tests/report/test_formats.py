import csv
import io
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import record, rounds, store

from graphbench import Status

NAMES = [
    "<script>alert(1)</script>",
    "=1+1",
    "[red]",
    "a_b%&",
    r"$\x{^~#|*`",
    "Zoë 图",
    "\x1b[2J\n",
]
SHOWN = [*NAMES[:-1], r"\x1b[2J\n"]


def awkward_study():
    for name in NAMES:
        yield from rounds("a", [2, 2.1, 2.2], graph=name)
        yield from rounds("b", [1, 1.1, 1.5], graph=name, label=NAMES[0], command=f"run {name}")
        yield record("c", [], graph=name, status=Status.CRASHED, detail=name)


def small_study():
    return rounds("networkx", [9, 10, 11]) + rounds("scipy", [1, 1.1, 1.2])


def large_study():
    chance = random.Random(0)
    drivers = ["networkx", "scipy", "cugraph", "gunrock:advance_load_balance=merge_path", *"wxyz"]
    for graph in range(30):
        for number, driver in enumerate(drivers):
            times = [1.4**graph / (1 + number) * chance.uniform(0.9, 1.1) for _ in range(3)]
            status = Status.WRONG if (graph, number) == (3, 3) else Status.VERIFIED
            yield from rounds(
                driver, times, graph=f"graph-{graph}", arcs=int(1000 * 1.5**graph), status=status
            )


@pytest.mark.parametrize("study", [awkward_study, large_study])
def test_the_terminal_report_fits_80_columns_and_pipes_as_plain_text(cli, study):
    store(study())
    printed = cli("report --full").out
    assert max(map(len, printed.splitlines())) <= 80
    assert not {"\x1b", "…"} & set(printed)
    if study is awkward_study:
        assert all(name in printed for name in SHOWN)


def test_names_stay_text_in_markdown(cli):
    store(awkward_study())
    tokens = MarkdownIt("js-default", {"html": True}).parse(
        cli("report --format markdown --full").out
    )
    pieces = [piece for token in tokens for piece in token.children or ()]
    assert {piece.type for piece in pieces} == {"text", "strong_open", "strong_close"}
    assert set(SHOWN) <= {piece.content for piece in pieces}


def test_names_stay_text_in_csv_and_json(cli):
    store(awkward_study())
    rows = list(csv.DictReader(io.StringIO(cli("report --format csv").out)))
    assert {row["graph"] for row in rows} == {"'=1+1" if name == "=1+1" else name for name in SHOWN}
    cells = cli("report --json").json["cells"]
    assert {cell["graph"] for cell in cells} == set(NAMES)
    assert [row["time_ms"] for row in rows] == [str(cell["time_ms"] or "") for cell in cells]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("study", [awkward_study, large_study])
def test_latex_compiles_alone_and_in_a_paper(cli, study):
    store(study())
    assert cli("report --full --output alone.tex").code == cli("report --output part.tex").code == 0
    preamble = r"\documentclass{article}\usepackage{booktabs}"
    paper = preamble + r"\begin{document}\input{part}\typeout{AFTER}\end{document}"
    Path("paper.tex").write_text(paper)
    logs = {}
    for name in ("alone", "paper"):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", name]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        logs[name] = done.stdout
    assert "AFTER" in logs["paper"]
    assert "Overfull" not in logs["alone"]
    assert "too large" not in logs["alone"]
    if study is awkward_study:
        assert r"a\_b\%\&" in Path("alone.tex").read_text()


def test_plots_are_saved_in_each_type_and_a_driver_keeps_its_colour(cli):
    store(awkward_study())
    store(rounds("b", [1, 2, 3], algorithm="tc", label=NAMES[0]))
    assert cli("report --algo bfs --plots all --plot-format pdf,png").code == 0
    kinds = ["build", "profile", "scaling", "speedup", "warmup"]
    for suffix, magic in (("pdf", b"%PDF"), ("png", b"\x89PNG")):
        assert all(
            Path(f"all/{kind}-bfs.{suffix}").read_bytes().startswith(magic) for kind in kinds
        )
    assert cli("report --plots svg --plot-format svg").code == 0
    pictures = {file.stem: file.read_text() for file in Path("svg").iterdir()}
    assert all("#d55e00" in picture for picture in pictures.values())
    assert "#0072b2" not in pictures["scaling-tc"]
    assert cli("report --plots x --plot-format bmp").code == 2


def test_a_report_imports_no_backend():
    store(small_study())
    code = (
        "import sys; sys.modules.update(networkx=None, graphbench_drivers=None);"
        "from graphbench.cli.app import main; main()"
    )
    assert b"scipy is fastest" in subprocess.check_output([sys.executable, "-c", code, "report"])


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize("study", [small_study, large_study, awkward_study])
def test_the_page_in_a_browser_at_desktop_and_phone_width(cli, study):
    from playwright.sync_api import sync_playwright

    store(study())
    assert cli("report --output page.html").code == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width, height in ((1280, 800), (375, 667)):
            page = browser.new_page(viewport={"width": width, "height": height}, offline=True)
            requests = []
            page.on("request", lambda request, seen=requests: seen.append(request.url))
            page.goto(Path("page.html").absolute().as_uri())
            page.get_by_text("Warm-up, every statistic").click()

            assert [url for url in requests if not url.startswith("data:")] == [page.url]
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert (
                page.evaluate(
                    "document.querySelector('#answer').getBoundingClientRect().bottom + scrollY"
                )
                < height
            )
            assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 5
            assert page.locator("script").count() == 0
            if study is awkward_study:
                assert set(SHOWN) <= set(page.locator("td").all_inner_texts())
            elif study is large_study:
                assert "wrong" in page.inner_text("#failures")
            else:
                assert "scipy is fastest" in page.inner_text("#answer")
