"""LaTeX with booktabs. The same file compiles alone, and can be \\input in a paper."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphbench.report import outline
from graphbench.report.formats.latex_text import MACROS, escape
from graphbench.report.outline import Block, Commands, Statement
from graphbench.report.summary import Summary
from graphbench.report.tables import StyledText, TextTable
from graphbench.text import printable

# Inside a document, LaTeX has turned both \documentclass and \usepackage into the same error.
_FRAME = r"""% Compile this file alone, or \input it in a paper that loads booktabs and graphicx.
\ifx\documentclass\usepackage
  \def\graphbenchbegin{}\def\graphbenchend{}
\else
  \def\graphbenchbegin{\documentclass{article}\usepackage[margin=2cm]{geometry}%
    \usepackage{booktabs,graphicx,color,colortbl}\begin{document}}
  \def\graphbenchend{\end{document}}
\fi
\graphbenchbegin
\ifdefined\graphbenchbox\else\newsavebox\graphbenchbox\extrafloats{200}\fi
\def\graphbenchshade#1{\ifdefined\cellcolor\cellcolor[gray]{#1}\fi}
% Given graphicx, shrink the table to a width (#1) or a height (#2).
\def\graphbenchshrink#1#2{\ifdefined\resizebox
  \sbox\graphbenchbox{\resizebox*{#1}{#2}{\usebox\graphbenchbox}}\fi}
% A table that is too wide for a column spans both. One that is too large for the page shrinks.
\long\def\graphbenchtable#1#2#3{%
  \sbox\graphbenchbox{\footnotesize\setlength\tabcolsep{4pt}#2}%
  \ifdim\wd\graphbenchbox>\textwidth\graphbenchshrink\textwidth!\fi
  \ifdim\dimexpr\ht\graphbenchbox+\dp\graphbenchbox>.85\textheight
    \graphbenchshrink!{.85\textheight}\fi
  \def\graphbenchbody{\centering\caption{#1}\smallskip\usebox\graphbenchbox\par\smallskip
    \parbox{\ifdim\wd\graphbenchbox>.7\linewidth\wd\graphbenchbox\else.7\linewidth\fi}%
      {\footnotesize\raggedright#3}}%
  \ifdim\wd\graphbenchbox>\columnwidth
    \begin{table*}[tp]\graphbenchbody\end{table*}%
  \else
    \begin{table}[htbp]\graphbenchbody\end{table}%
  \fi}"""
OPENING = f"{_FRAME}\n{MACROS}"

_CHARACTERS_ACROSS = 140
_NAME_WIDTH = 26  # a longer name is stacked
_HEADING_WIDTH = 12  # and so is a longer heading, if it has spaces
_LINES_DOWN = 36
_GRAY_STEP = 0.06


def render(summary: Summary, full: bool) -> str:
    blocks = outline.with_content(outline.full_report(summary, with_details=full))
    return document([part for block in blocks for part in _parts(block)])


def document(parts: Sequence[str]) -> str:
    return "\n\n".join([OPENING, *parts, r"\graphbenchend"]) + "\n"


def one_float(table: TextTable, notes: str = "", label: str = "") -> str:
    """The whole table, however large. `label` is for \\ref, and is not escaped."""
    caption = escape(" ".join(filter(None, (table.title and f"{table.title}.", table.caption))))
    caption += rf"\label{{{label}}}" if label else ""
    alignment = "".join("l" if table.is_text(i) else "r" for i in range(len(table.header)))
    headings = (_heading(name, side) for name, side in zip(table.header, alignment, strict=True))
    bodies = (
        "\n".join(" & ".join(map(_entry, line)) + r" \\" for line in group)
        for group in table.groups
    )
    return "\n".join(
        [
            rf"\graphbenchtable{{{caption}}}{{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(headings) + r" \\",
            r"\midrule",
            "\n\\addlinespace\n".join(bodies),
            r"\bottomrule",
            rf"\end{{tabular}}}}{{{escape(notes)}}}",
        ]
    )


def _parts(block: Block) -> Iterator[str]:
    if isinstance(block, TextTable):
        yield from _floats(block)
    elif isinstance(block, Commands):
        yield rf"\noindent {escape(block.title)}:"
        yield from map(_command, block.lines)
    else:
        title = rf"\paragraph{{{escape(block.title)}.}} " if block.title else r"\noindent "
        size = r"\footnotesize" if block.is_footnote else ""
        lines = "\\par\n\\noindent ".join(map(_statement, block.lines))
        yield rf"{title}{{\sloppy{size}{{}}{lines}\par}}\medskip"


def _statement(line: Statement) -> str:
    label = line.label.text and rf"\textit{{{escape(line.label.text)}}}:"
    claim = line.claim and rf"\textbf{{{escape(line.claim)}}}"
    return " ".join(filter(None, (label, claim, escape(line.text))))


def _command(command: str) -> str:
    pieces = (escape(piece) for piece in re.split(r"(?<=[/,])", command))
    straight = re.sub(r"(?<!\\)'", r"\\textquotesingle{}", r"\allowbreak{}".join(pieces))
    return rf"\begin{{flushleft}}\small\ttfamily {straight}\end{{flushleft}}"


def _floats(table: TextTable) -> Iterator[str]:
    """As many floats as it takes for each to fit on a page without shrinking."""
    step = max(1, _LINES_DOWN // len(table.groups[0]))
    caption = table.plain_caption
    for part in table.split(_CHARACTERS_ACROSS, _measure):
        for start in range(0, len(part.groups), step):
            yield one_float(
                replace(part, caption=caption, groups=part.groups[start : start + step])
            )
            caption = "Continued."


def _measure(entries: Sequence[StyledText], heading: str) -> int:
    return min(_NAME_WIDTH, max(len(heading), *(len(str(entry)) for entry in entries))) + 2


def _heading(text: str, side: str) -> str:
    lines = [
        line
        for part in re.split(r"(?<=:)(?=[\w-]+=)", printable(text))  # before each parameter
        for line in textwrap.wrap(part, _HEADING_WIDTH, break_long_words=False)
    ]
    fits = len(lines) > 1 and max(map(len, lines)) <= _NAME_WIDTH
    return _stacked(lines, side, "b") if fits else _name(text, "b")


def _name(text: str, anchor: str = "t") -> str:
    if len(text) <= _NAME_WIDTH:
        return escape(text)
    return _stacked(textwrap.wrap(printable(text), _NAME_WIDTH - 4), "l", anchor)


def _stacked(lines: Sequence[str], side: str, anchor: str) -> str:
    """`anchor` is the line that is level with the rest of the row: t for top, b for bottom."""
    body = r"\\".join(map(escape, lines))
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"


def _entry(entry: StyledText) -> str:
    text = _name(entry.text)
    if entry.tone == "best":
        text = rf"\textbf{{{text}}}"
    elif entry.tone in ("bad", "doubtful"):
        text = rf"\textit{{{text}}}"
    if entry.shade:
        text = rf"\graphbenchshade{{{1 - _GRAY_STEP * entry.shade:.2f}}}{text}"
    if re.fullmatch("[†‡§¶]+", entry.remark):  # hung in the margin, so that the digits line up
        return rf"{text}\rlap{{\textsuperscript{{{escape(entry.remark)}}}}}"
    return rf"{text} {{\scriptsize {escape(entry.remark)}}}" if entry.remark else text
