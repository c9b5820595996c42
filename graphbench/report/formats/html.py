"""One page that loads nothing. docs/page.md describes it.

The template holds the report as plain tables, and Jinja escapes all that goes into it. The script
redraws the report from `page/data.py`, for whatever the reader selects.
"""

import hashlib
from base64 import b64encode
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from graphbench.report import findings, order_effect
from graphbench.report.formats.page import data
from graphbench.report.headline import headline_of, recommendation
from graphbench.report.methods import methods
from graphbench.report.plots import drawing
from graphbench.report.privacy import public_suite
from graphbench.report.summary import Summary
from graphbench.report.tables import by_algorithm, overall, tone_of
from graphbench.text import printable

# The last of them starts the others.
_SCRIPTS = ("ranking", "dom", "answer", "tables", "evidence", "plots", "downloads", "page")


def template(name: str) -> Template:
    """A template of this folder, which escapes everything but `Markup`."""
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
    )
    return environment.get_template(name)


def render(summary: Summary, full: bool) -> str:
    script, vega = _own_script(), drawing.script()
    return template("page/page.html.jinja").render(
        summary=summary,
        full=full,
        overall=overall,
        by_algorithm=by_algorithm,
        tone_of=tone_of,
        tally=findings.tally(summary.statuses),
        recommendation=recommendation(summary),
        headlines={section: headline_of(section, summary.store) for section in summary.sections},
        notes=[findings.RANKING_NOTE, *findings.footnotes(summary, full)],
        orders=order_effect.findings(summary),
        unranked=findings.unranked(summary),
        shrink_commands=findings.shrink_commands(summary),
        methods=methods(summary),
        suite=public_suite(summary),
        data=data.of(summary, full),
        script=Markup(script),
        vega=Markup(vega),
        script_digests=Markup(f"{_digest(script)} {_digest(vega)}"),
    )


def _own_script() -> str:
    """The files in one function, so that their names stay out of a notebook that shows the page."""
    texts = (files(__package__).joinpath(f"page/{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return "\n".join(['(() => {\n"use strict";', *texts, "})();"])


def _digest(script: str) -> str:
    """How the page's security policy names a script that may run."""
    return f"'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
