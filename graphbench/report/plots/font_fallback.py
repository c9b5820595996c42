"""Draws names in scripts that the plots' own font lacks, as outlines from the installed fonts.

vl-convert would find such fonts by itself, but it overlaps the letters of Indic scripts, picks bold
or serif faces at random, and is silent about missing letters.
"""

from __future__ import annotations

import logging
import re
import shutil
import subprocess
from functools import cache
from typing import Any
from xml.etree import ElementTree

import uharfbuzz

# Any letter but those of Latin, Greek and Cyrillic, punctuation and the minus sign.
_LETTER = r"[^\0-\u052f\u1e00-\u206f\u2212]"
_OTHER_WORDS = re.compile(f"({_LETTER}(?: ?{_LETTER})*)")
_SHARE_BEFORE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}


def outlined(svg: str) -> str:
    """Vega's SVG, with outlines in place of each label that has words in another script."""
    if not shutil.which("fc-match"):
        return svg
    return re.sub(r"<text [^>]*[^/]>.*?</text>", lambda match: _label(match[0]), svg)


def _label(markup: str) -> str:
    if not _OTHER_WORDS.search(markup):
        return markup
    text = ElementTree.fromstring(markup)
    size = float(text.get("font-size", "8").removesuffix("px"))
    group, y = ElementTree.Element("g", text.attrib), 0.0
    for line in list(text) or [text]:
        y += float(line.get("dy", 0))
        glyphs, width = _glyphs(line.text or "", is_bold=text.get("font-weight") == "bold")
        x = -size * width * _SHARE_BEFORE_ANCHOR[text.get("text-anchor", "start")]
        place = f"translate({x} {y}) scale({size} {-size})"
        ElementTree.SubElement(group, "g", transform=place).extend(glyphs)
    return ElementTree.tostring(group, encoding="unicode")


def _glyphs(line: str, *, is_bold: bool) -> tuple[list[ElementTree.Element], float]:
    """The outlines of a line of text, and its width, at a font size of 1."""
    glyphs, x = [], 0.0
    for words in filter(None, _OTHER_WORDS.split(line)):
        font, shaped = _font(words, is_bold), uharfbuzz.Buffer()
        shaped.add_str(words)
        shaped.guess_segment_properties()
        uharfbuzz.shape(font, shaped)
        unit = 1 / font.face.upem
        for glyph, at in zip(shaped.glyph_infos, shaped.glyph_positions, strict=True):
            place = f"translate({x + unit * at.x_offset} {unit * at.y_offset}) scale({unit})"
            glyphs.append(
                ElementTree.Element("path", d=_path(font, glyph.codepoint), transform=place)
            )
            x += unit * at.x_advance
    return glyphs, x


def _path(font: Any, glyph: int) -> str:
    def step(command: str) -> Any:
        return lambda *values: steps.append(command + " ".join(map(str, values[:-1])))

    steps: list[str] = []
    pen = uharfbuzz.DrawFuncs()
    pen.set_move_to_func(step("M"))
    pen.set_line_to_func(step("L"))
    pen.set_quadratic_to_func(step("Q"))
    pen.set_cubic_to_func(step("C"))
    pen.set_close_path_func(step("Z"))
    font.draw_glyph(glyph, pen, None)
    return "".join(steps)


@cache
def _font(words: str, is_bold: bool) -> Any:
    """The installed font that fontconfig finds best for these words."""
    letters = " ".join(f"{ord(letter):x}" for letter in words)
    pattern = f"Liberation Sans,sans-serif:{'bold' if is_bold else 'regular'}:charset={letters}"
    command = ["fc-match", "--format", "%{index}:%{file}", pattern]
    found = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    index, _, file = found.partition(":")
    content = uharfbuzz.Blob.from_file_path(file) if file else uharfbuzz.Blob(b"")
    font = uharfbuzz.Font(uharfbuzz.Face(content, int(index or 0) & 0xFFFF))  # less its variation
    if not all(font.get_nominal_glyph(ord(letter)) for letter in words):
        logging.getLogger("graphbench").warning(
            "No installed font has all of %r, so the plots show boxes in it. Install the Noto "
            "fonts (fonts-noto-core and fonts-noto-cjk on Debian and Ubuntu), and draw them again.",
            words,
        )
    return font
