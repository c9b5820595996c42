"""The page, in a real browser."""

import shutil
from pathlib import Path

import pytest
from studies import SHOWN, awkward_study
from support import record, rounds

from graphbench import Status, render

pytestmark = [
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium"),
    pytest.mark.xdist_group("browser"),
]


def study():
    for graph in "gh":
        yield from rounds("networkx", [80, 80, 80], graph=graph)
        yield from rounds("scipy", [8, 8, 8], graph=graph, set_aside_ms=[123.0], disturbed=[])
    yield from rounds("other", [2, 2, 2], graph="g")
    yield record("other", [], graph="h", status=Status.CRASHED, detail="it fell <over>")


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    from playwright.sync_api import sync_playwright

    files = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def open_page(records=study, view="", **options):
            if records not in files:
                files[records] = tmp_path_factory.mktemp("page") / "page.html"
                files[records].write_text(render(records(), "html"), encoding="utf-8")
            page = browser.new_page(offline=True, **options)
            page.set_default_timeout(20_000)
            page.requests = []
            page.on("request", lambda request: page.requests.append(request.url))
            page.goto(files[records].as_uri() + view)
            return page

        yield open_page


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect


@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("records", [study, awkward_study])
def test_it_fits_loads_nothing_and_keeps_text_as_text(opened, expect, records, width):
    page = opened(records, viewport={"width": width, "height": 667})
    assert page.locator("#answer").bounding_box()["y"] < 200
    page.get_by_text("Warm-up, every statistic").click()
    page.select_option("[name=baseline]", index=2)
    page.locator("td.bad button").first.click()
    expect(page.locator("dialog")).to_contain_text(
        SHOWN[0] if records is awkward_study else "<over>"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(i => i.naturalWidth > 0)")
    assert len([url for url in page.requests if not url.startswith(("data:", "blob:"))]) == 1
    assert page.locator("script").count() == 1
    if records is awkward_study:
        assert set(SHOWN) <= set(page.locator("td").all_inner_texts())


def test_its_tables_read_without_a_script(opened):
    page = opened(java_script_enabled=False)
    assert "10.0×" in page.inner_text(".comparison")
    assert "it fell <over>" in page.inner_text("#failures")
    assert not page.is_visible("#view")


def test_a_number_opens_to_its_evidence_from_the_keyboard(opened, expect):
    page = opened()
    page.focus(".comparison .scroll")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    for fact in (
        "scipy: BFS on g",
        "verified",
        "networkx",
        "all of it",
        "20.0 ms",
        "50.0 MB",
        "123",
    ):
        expect(page.locator("dialog")).to_contain_text(fact)
    expect(opened(view=page.url[page.url.index("#") :]).locator("dialog")).to_contain_text("123")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()


def test_the_address_keeps_the_baseline_the_pair_and_the_filters(opened, expect):
    page = opened()
    page.select_option("[name=baseline]", "scipy")
    page.select_option("[name=against]", "other")
    page.get_by_text("Filter", exact=True).click()
    page.check("[name=graph][value=g]")
    page.click("nav >> text=Methods")
    for each in (page, opened(view=page.url[page.url.index("#") :])):
        expect(each.locator(".comparison")).to_contain_text("4.00× (4.00–4.00)")
        expect(each.locator(".comparison th:visible")).to_have_text(["graph", "■scipy", "▲other"])
        expect(each.locator(".comparison [data-graph=h]")).to_be_hidden()
    page.get_by_text("Show all").click()
    expect(page.locator(".comparison")).to_contain_text("40.0×")


def test_tables_and_plots_download_and_the_methods_are_copied(opened):
    page = opened(view="#baseline=scipy", permissions=["clipboard-read", "clipboard-write"])
    starts = {
        "bfs.tex": b"over scipy",
        "bfs.csv": b"algorithm,graph",
        "speedup-bfs.pdf": b"%PDF",
        "speedup-bfs-column.pdf": b"%PDF",
        "speedup-bfs-column.svg": b"<svg",
    }
    for name, content in starts.items():
        with page.expect_download() as download:
            page.click(f"[data-save='{name}']")
        assert download.value.suggested_filename == name
        assert content in Path(download.value.path()).read_bytes()
    page.get_by_text("Copy the methods").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()").startswith("Measured on 2026")


def test_it_is_dark_on_request_and_light_in_print(opened):
    page = opened(color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(20, 23, 27)"
    page.emulate_media(media="print")
    assert (page.evaluate(background), page.is_visible("nav")) == ("rgb(255, 255, 255)", False)
