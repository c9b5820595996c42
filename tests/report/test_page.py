"""The page, in a real browser."""

import csv
import io
import json
import random
import shutil
import tomllib
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import ANY
from urllib.parse import urlencode

import pytest
from studies import SHOWN, awkward_study, selected
from support import chromium, record, rounds

from graphbench import Status, render
from graphbench.report import plots
from graphbench.report.headline import headline_of, recommendation
from graphbench.report.summary import summarize
from graphbench.results.record import GraphFacts
from graphbench.text import figure

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")

LAPTOP = {"width": 1280, "height": 720}
PHONE = {"width": 375, "height": 667}
STRIP = {"width": 900, "height": 50}  # with no plot in view, which is quicker


def study():
    """`other` is fastest on g and crashes on h, so scipy is the one to pick."""
    for name in "gh":
        graph = GraphFacts(name, 100, 2000, False, name.encode().hex(), 0, 0, origin=name)
        yield from rounds("networkx", [80, 80, 80], graph=graph)
        yield from rounds("scipy", [8, 8, 8], graph=graph, set_aside_ms=[123.0], disturbed=[])
        if name == "g":
            yield from rounds("other", [2, 2, 2], graph=graph)
        else:
            yield record("other", [], graph=graph, status=Status.CRASHED, detail="it fell <over>")


def varied_study():
    """Near ties and wide leads, failures, gaps, few rounds, thread counts and a yardstick."""
    chance = random.Random(26)
    settings = [(name, 8) for name in ("networkx", "native", "a", "b", "c", "d")] + [("a", 1)]
    failures = Status.WRONG, Status.TIMEOUT, Status.UNSUPPORTED, Status.MISTIMED
    for algorithm in ("bfs", "sssp", "tc"):
        for size, graph in enumerate("ghijk", 1):
            for driver, threads in settings:
                case = {"algorithm": algorithm, "graph": graph, "arcs": 1000 * size}
                case |= {"threads": threads}
                typical = size * chance.choice([1, 1, 1.02, 1.2, 3, 150])
                count, spread = chance.choice([1, 3, 3, 3, 3]), chance.choice([0.005, 0.005, 0.2])
                times = [typical * chance.uniform(1, 1 + spread) for _ in range(count)]
                if (luck := chance.random()) < 0.08:
                    yield record(driver, [], status=chance.choice(failures), **case)
                elif luck < 0.94:
                    yield from rounds(driver, times, disturbed=[0] if luck > 0.88 else [], **case)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser):
    """One for all the tests, since Chromium takes a second to open each."""
    return browser.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return {"folder": tmp_path_factory.mktemp("page")}


@pytest.fixture
def opened(tab, files):
    """Opens a study's page. An error in its script, or a request for more, fails the test."""
    faults, listening = [], ExitStack()

    def open_page(records=study, view="", viewport=LAPTOP, color_scheme="light", page=tab):
        if records not in files:
            files[records] = files["folder"] / f"{records.__name__}.html"
            files[records].write_text(render(records(), "html"), encoding="utf-8")
        url = files[records].as_uri()
        page.set_default_timeout(60_000)
        page.goto("about:blank")  # or a change of view alone would not load the page anew
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme)
        listeners = {
            "pageerror": lambda error: faults.append(error),
            "console": lambda message: message.type == "error" and faults.append(message),
            "request": lambda r: r.url.startswith((url, "blob:")) or faults.append(r),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
            listening.callback(page.remove_listener, event, listener)
        page.goto(url + view)
        return page

    with listening:
        yield open_page
        tab.goto("about:blank")
    assert faults == []


def choose(page, kind, name, is_chosen):
    page.click(f"[data-kind={kind}] summary")
    page.set_checked(f"[name={kind}][value={name}]", is_chosen)
    page.keyboard.press("Escape")


def ranking(page):
    return page.locator("#ranking .name").all_inner_texts()


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.suggested_filename, Path(download.value.path()).read_text("utf-8")


READ_VIEW = """(address) => {
  history.replaceState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  const each = (root, selector, read) => [...root.querySelectorAll(selector)].map(read);
  const text = (root, selector) => root.querySelector(selector)?.textContent ?? null;
  const isBold = (node) => getComputedStyle(node).fontWeight === "700";
  // As one string, since Playwright is slow to pass thousands of values.
  return JSON.stringify({
    recommendation: [text(document, "h1"), text(document, ".why")],
    sentences: each(document, "#sentences dd", (dd) => (
      text(dd, "b") + dd.childNodes[1].data
    )),
    ranking: each(document, "#ranking tbody tr", (tr) => [
      text(tr, ".rank"), text(tr, ".name"), text(tr, ".score"), isBold(tr.querySelector(".name")),
      each(tr, ".matrix span", (span) => [span.textContent, isBold(span)]),
    ]),
    tables: each(document, ".beside table", (table) => each(table, "tbody tr", (tr) => [
      text(tr, ".name"), each(tr, ".figure", (td) => [text(td, ".ratio"), isBold(td)]),
    ])),
    plots: Object.fromEntries(each(document, "figure", (figure) => (
      [figure.dataset.plot, figure.spec.datasets.points]
    ))),
  });
}"""


def expected_view(summary):
    """What READ_VIEW should find, by Python's own ranking."""

    def ranking_line(column, entry):
        standings = [section.standings for section in summary.sections]
        return [
            str(entry.rank or ""),
            column.name,
            f"{figure(entry.score)}×" if entry.score else "–",
            column in summary.standings.bold,
            [[own.entries[column].text, column in own.bold] for own in standings],
        ]

    def table_cell(row, column):
        ratio = "baseline" if column is row.baseline and row.value(column) else None
        if column in row.cells and (speedup := row.cells[column].speedup):
            ratio = f"{figure(speedup.estimate)}× speed-up"
        return [ratio, column in row.standings.bold]

    def table(section):
        columns = (column for column in section.standings.entries if column in section.columns)
        return [[c.name, [table_cell(row, c) for row in section.rows]] for c in columns]

    def points(plot):
        plain = json.loads(json.dumps(plot.points), parse_float=lambda x: pytest.approx(float(x)))
        # A family goes by the first of its columns, which the page may hide.
        return [point | {"family": ANY} if "family" in point else point for point in plain]

    advice = recommendation(summary)
    return {
        "recommendation": [advice.title, advice.evidence],
        "sentences": [str(headline_of(section)) for section in summary.sections],
        "ranking": [ranking_line(*pair) for pair in summary.standings.entries.items()],
        "tables": [table(section) for section in summary.sections],
        "plots": {plot.name: points(plot) for plot in plots.of_report(summary)},
    }


def test_ranking_sentences_bold_type_and_plots_are_pythons_under_any_selection(opened):
    page = opened(varied_study, viewport=STRIP)
    whole = summarize(list(varied_study()))
    chance, titles = random.Random(1), set()

    def some(items):
        return chance.sample(items, chance.randint(1, len(items)))

    for _ in range(24):
        columns, graphs, sections = some(whole.columns), some("ghijk"), some(whole.sections)
        summary = replace(whole, sections=[s for s in whole.sections if s in sections])
        summary = selected(summary, columns, graphs)
        view = {"driver": [column.name for column in columns], "graph": graphs}
        view["algorithm"] = [section.algorithm for section in sections]
        if chance.random() < 0.5:
            baseline = chance.choice(columns)
            summary = replace(summary, sections=[s.over(baseline) for s in summary.sections])
            view["baseline"] = baseline.name
        found = json.loads(page.evaluate(READ_VIEW, f"#{urlencode(view, doseq=True)}"))
        for part, expected in expected_view(summary).items():
            assert found[part] == expected, (part, view)
        titles.add(found["recommendation"][0])
    assert len(titles) > 5


def test_the_controls_change_the_answer_and_the_address_keeps_it(opened):
    page = opened()
    assert ranking(page) == ["scipy", "other", "networkx"]
    assert "scipy" in page.inner_text("h1")
    assert page.locator("#sentences").bounding_box()["y"] < 600

    page.click("#sentences >> text=BFS")
    top = page.locator("#algorithm-0").bounding_box()["y"]
    choose(page, "graph", "h", False)
    assert page.locator("#algorithm-0").bounding_box()["y"] == pytest.approx(top, abs=2)
    choose(page, "driver", "networkx", False)
    page.select_option("[name=baseline]", "scipy")
    shown = page.inner_text("#answer")
    page.reload()
    assert page.inner_text("#answer") == shown
    assert ranking(page) == ["other", "scipy"]
    assert "other" in page.inner_text("h1")
    assert page.locator("#ranking .gain span").all_inner_texts() == ["4.00×"]
    assert "4.00× as fast as the baseline" in page.inner_text("#sentences")
    assert "crashed" not in page.inner_text("#failures")
    page.click("text=Reset")
    assert ranking(page) == ["scipy", "other", "networkx"]
    page.go_back()
    page.wait_for_selector("#ranking .gain")


def test_downloads_follow_the_selection(opened):
    view = "#driver=scipy&driver=other&graph=g&baseline=scipy"
    page = opened(view=view)
    kept = [r for r in study() if r.driver != "networkx" and r.graph.name == "g"]
    expected = render(kept, "csv", baseline="scipy")

    def parsed(text):
        rows = csv.DictReader(io.StringIO(text))
        numbers = "speedup", "speedup_low", "speedup_high", "slowdown"
        return [row | {key: round(float(row[key] or 0), 9) for key in numbers} for row in rows]

    name, text = saved(page, "button:text-is('Save CSV')")
    assert name == "bfs.csv"
    for found, row in zip(parsed(text), parsed(expected), strict=True):
        assert found == row
    name, text = saved(page, "button:text-is('Save LaTeX')")
    assert "other & \\textbf{2.00} \\\\\nscipy & 8.00 \\\\\n\\bottomrule" in text
    name, text = saved(page, "[data-plot=speedup-bfs] button")
    assert (name, "other" in text, "networkx" in text) == ("speedup-bfs.svg", True, False)
    name, text = saved(page, "#save-suite")
    assert [part["graphs"] for part in tomllib.loads(text)["part"]][:2] == [["g"], ["h"]]
    page.click("text=Copy the methods")
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()").startswith("Measured on 2026")


def test_on_a_phone_labels_stay_in_view_and_evidence_opens_at_its_top(opened):
    page = opened(varied_study, viewport=PHONE, color_scheme="dark")
    table = page.locator("#figures-0")
    table.evaluate("(t) => { t.scrollLeft = 999; scrollBy(0, t.getBoundingClientRect().top + 60) }")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    controls = page.locator("#controls").bounding_box()
    assert controls["y"] == 0
    assert table.locator("thead").bounding_box()["y"] == pytest.approx(controls["height"], abs=2)
    assert table.evaluate("(t) => t.scrollLeft") > 0
    assert table.locator("tbody th").last.bounding_box()["x"] >= 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    dialog = page.locator("dialog")
    for place in (0, 1):
        table.locator("button:has(.ratio)").nth(place).click()
        assert dialog.evaluate("(d) => d.scrollTop") == 0
        assert dialog.evaluate("(d) => (d.scrollTop = 999, d.scrollTop)") > 0
        page.click("text=Close")
        page.wait_for_url(lambda url: "cell" not in url)


def test_a_number_opens_to_its_evidence_from_the_keyboard(opened):
    page = opened(viewport=PHONE)
    page.focus("#figures-0")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    facts = "scipy: BFS on g", "verified", "networkx", "all of it", "20.0 ms", "50.0 MB", "123"
    text, address = page.inner_text("dialog"), page.evaluate("location.hash")
    assert [fact for fact in facts if fact not in text] == []
    page.keyboard.press("Escape")
    assert not page.is_visible("dialog")
    assert page.evaluate("document.activeElement.matches('#figures-0 button')")
    assert opened(view=address, viewport=STRIP).inner_text("dialog") == text


def test_users_text_stays_text(opened):
    page = opened(awkward_study, viewport=PHONE)
    assert set(SHOWN) <= set(page.locator("#figures-0 thead th").all_text_contents())
    page.locator("td.bad button").first.click()
    assert SHOWN[0] in page.inner_text("dialog")
    page.keyboard.press("Escape")
    assert "'=1+1" in saved(page, "button:text-is('Save CSV')")[1]
    assert r"a\_b\%\&" in saved(page, "button:text-is('Save LaTeX')")[1]
    assert "&lt;script&gt;" in saved(page, "[data-plot=speedup-bfs] button")[1]
    assert page.locator("main script, dialog script, form script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_it_reads_without_a_script(opened, browser):
    page = opened(page=browser.new_page(offline=True, java_script_enabled=False))
    assert "scipy" in page.inner_text("h1")
    assert "networkx" in page.inner_text("#ranking")
    assert "80.0" in page.inner_text("#algorithm-0")
    assert "it fell <over>" in page.inner_text("#failures")
    assert tomllib.loads(page.inner_text("#suite"))["algorithms"] == ["bfs"]
    assert not page.is_visible("#controls")
