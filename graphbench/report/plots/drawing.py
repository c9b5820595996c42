"""Draws plots as files, and gives the page the script that draws them in a browser."""

from __future__ import annotations

import functools
import logging
import re
import resource
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import vl_convert

from graphbench.errors import InputError, unknown
from graphbench.graph import cache
from graphbench.report.plots.chart import ONE_COLUMN, TWO_COLUMNS, Plot
from graphbench.report.plots.font_fallback import outlined

FILE_TYPES = ("pdf", "svg", "png")

_PIXELS_AN_INCH = 216
_SCRIPT_FILE = "vega.js"
# vl-convert's JavaScript engine reserves this much, uses little of it, and aborts if it cannot.
_ADDRESS_SPACE_BYTES = 72 * 10**9
_TOO_LITTLE_SPACE = (
    "Plots cannot be drawn under a limit on address space of less than 72 GB, though they use "
    "little memory. Lift it with `ulimit -v unlimited`, or copy the store to another machine."
)
_SIZE = re.compile(r'width="([\d.]+)" height="([\d.]+)" viewBox="[^"]*"')


def files(plots: Iterable[Plot], file_types: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Every plot in each of the types and at both widths, with a name for its file."""
    for file_type in file_types:
        if file_type not in FILE_TYPES:
            raise unknown("plot format", file_type, FILE_TYPES)
    for plot in plots:
        for suffix, width in (("", TWO_COLUMNS), ("-column", ONE_COLUMN)):
            svg = _svg(plot, width)
            for file_type in file_types:
                yield f"{plot.name}{suffix}.{file_type}", converted(svg, file_type)


def draw(plot: Plot, file_type: str, width: int = TWO_COLUMNS) -> bytes:
    return converted(_svg(plot, width), file_type)


def converted(svg: str, file_type: str) -> bytes:
    """A file from an SVG whose unit is the point."""
    if file_type == "svg":
        return re.sub(r'(width|height)="([\d.]+)"', r'\1="\2pt"', svg, count=2).encode()
    svg = outlined(svg)
    if file_type == "pdf":
        # It uses nothing newer than 1.5, and pdflatex warns of any later version.
        return vl_convert.svg_to_pdf(svg).replace(b"%PDF-1.7", b"%PDF-1.5", 1)
    return vl_convert.svg_to_png(svg, ppi=_PIXELS_AN_INCH)


@functools.cache
def script() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script, which defines `vegaEmbed`.

    Bundling takes seconds, so it is kept in the cache. It is empty if it cannot be made here,
    since a page is still of use without its plots.
    """
    if _lacks_address_space():
        logging.getLogger("graphbench").warning(_TOO_LITTLE_SPACE)
        return ""

    def write(folder: Path) -> None:
        (folder / _SCRIPT_FILE).write_text(_bundle(), encoding="utf-8")

    folder = cache.root() / cache.SCRIPTS / cache.key(version("vl-convert-python"))
    try:
        return (cache.obtain(folder, write).folder / _SCRIPT_FILE).read_text(encoding="utf-8")
    except (InputError, OSError):  # a report needs no cache that can be written
        return _bundle()


def _bundle() -> str:
    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


def _lacks_address_space() -> bool:
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return limit != resource.RLIM_INFINITY and limit < _ADDRESS_SPACE_BYTES


def _svg(plot: Plot, width: int) -> str:
    """The plot at exactly this width. Panels come out a little narrower, and gain a margin."""
    if _lacks_address_space():
        raise InputError(_TOO_LITTLE_SPACE)
    svg = vl_convert.vegalite_to_svg(plot.spec(width), allowed_base_urls=[])

    def resized(size: re.Match[str]) -> str:
        across, down = max(width, float(size[1])), float(size[2])
        return f'width="{width}" height="{down * width / across:g}" viewBox="0 0 {across} {down}"'

    svg = re.sub(r'<rect width="[\d.]+"', '<rect width="100%"', svg, count=1)  # the background
    return _SIZE.sub(resized, svg, count=1)
