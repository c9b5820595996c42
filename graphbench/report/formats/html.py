"""One page that needs no network and runs no script. Jinja escapes all that goes into it."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from graphbench.report import findings, plots, tables
from graphbench.report.cell import Mark
from graphbench.report.methods import methods
from graphbench.report.summary import Summary
from graphbench.text import printable


def render(summary: Summary, full: bool) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
    )
    sections = [
        {
            "name": section.algorithm,
            "title": section.title,
            "lead": findings.lead(section),
            "columns": section.columns,
            "comparison": tables.comparison(section, summary.statistic),
            "details": tables.details(section, summary.statistic, costs=True),
            "plots": [
                (plot, b64encode(plot.content).decode())
                for plot in plots.draw(summary, section, "svg")
            ],
        }
        for section in summary.sections
    ]
    return environment.get_template("page.html.jinja").render(
        summary=summary,
        graphs=len({row.subject.graph.fingerprint for _, row, _, _ in summary.cells()}),
        tally=findings.tally(summary.statuses),
        sections=sections,
        problems=findings.problems(summary),
        footnotes=findings.footnotes(summary),
        methods=methods(summary),
        marks={mark.letter: mark for mark in Mark},
        colour=plots.colour,
        tone_of=tables.tone_of,
        full=full,
    )
