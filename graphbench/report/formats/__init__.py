"""The report formats. Each is a module with `render(summary, full) -> str`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from graphbench.errors import InputError, unknown

if TYPE_CHECKING:
    from graphbench.report.summary import Summary

FORMATS = {
    "table": (".txt",),
    "markdown": (".md",),
    "csv": (".csv",),
    "json": (".json",),
    "latex": (".tex",),
    "html": (".html", ".htm"),
    "bencher": (),
    "github-benchmark": (),
}
FEEDS = ("bencher", "github-benchmark")  # the latest run, for a service that hosts trends
_NOT_TEXT = (".docx", ".eps", ".jpg", ".ods", ".parquet", ".pdf", ".png", ".svg", ".xls", ".xlsx")


def choose(name: str | None, output: Path | None, *, as_json: bool) -> str:
    """The format that is named, else the one that the file's ending suggests."""
    if as_json and name not in (None, "json"):
        raise InputError(f"--json and --format {name} contradict each other. Use one.")
    if as_json:
        return "json"
    if name is None:
        suffix = output.suffix.lower() if output else ""
        if suffix in _NOT_TEXT:
            raise InputError(
                f"this is text, and would not open as {suffix}. Choose another ending, such as "
                ".md or .json. A report is also .html, .tex or .csv, and --plots DIR draws it."
            )
        return next((known for known, suffixes in FORMATS.items() if suffix in suffixes), "table")
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    return name


def render(name: str, summary: "Summary", *, full: bool) -> str:
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    text: str = module.render(summary, full)
    return text
