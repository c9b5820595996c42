"""`graphbench history`: find the commits that changed a program's speed or answers."""

from pathlib import Path
from typing import Annotated

import typer

from graphbench.cli import options
from graphbench.cli.option_groups import OptionGroup, OptionValues, with_option_groups
from graphbench.cli.options import option
from graphbench.plan.options import (
    DEFAULT_BUDGET_SECONDS,
    DEFAULT_MARGIN_PERCENT,
    RUN_ONLY_OPTIONS,
    Amount,
    CompareOptions,
    Options,
)


@with_option_groups
def history(
    driver: Annotated[
        str,
        options.driver_argument("DRIVER", "A driver that has a `repository` in graphbench.toml."),
    ],
    span: Annotated[
        str,
        typer.Argument(metavar="A..B", help="The range of commits to search, such as v1.0..main."),
    ],
    values: Annotated[OptionValues, OptionGroup(Options, without=(*RUN_ONLY_OPTIONS, "runs"))],
    compare_values: Annotated[
        OptionValues,
        OptionGroup(
            CompareOptions,
            without=("metric", "fail_if_slower"),
            defaults={"budget": DEFAULT_BUDGET_SECONDS},
        ),
    ],
    margin: Annotated[
        float, option("--margin", "PERCENT", "Ignore changes in time that are smaller than this.")
    ] = DEFAULT_MARGIN_PERCENT,
    destination: Annotated[
        Path | None,
        option("--output", "FILE", "Plot the time at each commit, to a .pdf, .svg or .png file."),
    ] = None,
    store: options.StorePath = options.DEFAULT_STORE,
    as_json: options.Json = False,
) -> None:
    """Find the commits that made a program slower, faster or wrong.

    Commits are built and measured outside your working tree. Running the command again continues
    the search. The exit code is 3 if a commit gives a wrong answer, and 4 if none could be
    measured.

    \b
    Example:
      graphbench history mine v1.0..main --algo bfs --graph kron:18 --output history.png
    """
    from rich.text import Text

    from graphbench import schema
    from graphbench.cli import comparison_output, exit_codes, output
    from graphbench.cli.progress import Display
    from graphbench.decide.history import history
    from graphbench.driver.parameters import Setting
    from graphbench.errors import unknown
    from graphbench.files import require_replaceable
    from graphbench.plan.plan import Plan
    from graphbench.report.decisions import TONES, history_plot
    from graphbench.report.decisions import history as history_report
    from graphbench.report.plots.drawing import FILE_TYPES, draw
    from graphbench.report.privacy import Redactor
    from graphbench.report.terminal import STYLES
    from graphbench.results.store import Store
    from graphbench.status import Status
    from graphbench.text import printable

    if destination and destination.suffix[1:].lower() not in FILE_TYPES:
        raise unknown("plot format", destination.suffix[1:], FILE_TYPES)
    compare_options = CompareOptions(
        **compare_values, fail_if_slower=schema.checked(margin, Amount, "--margin")
    )
    plan = Plan(**values, drivers=[Setting.parse(driver)], runs=1, command=options.typed_command())
    require_replaceable(destination, plan.input_files)
    with exit_codes.on_early_end(), Display() as display:
        outcome = history(plan, span, compare_options, Store(store), display)
    redacted = Redactor([commit.worst for commit in outcome.checked.values()]).history(outcome)
    if as_json or not output.is_own_terminal("table", None):
        outcome = redacted

    if as_json:
        output.show_json(history_report.fields(outcome))
        for remark in history_report.remarks(outcome):
            output.note(remark)
    else:
        rows = [
            (
                Text(change.verdict, f"bold {STYLES[TONES[change.verdict]]}"),
                Text.assemble(
                    f"{outcome.commits[change.place]} ",
                    (printable(outcome.commits[change.place].subject), "bold"),
                    f"\n{printable(history_report.explanation(outcome, change))}",
                ),
            )
            for change in outcome.changes
        ]
        if rows:
            output.show(output.table(["", ""], rows))
            output.emit("\n")
        comparison_output.show(history_report.view(outcome), "table", None)
    if destination:
        output.save(draw(history_plot.plot(redacted), destination.suffix[1:].lower()), destination)
        output.note(f"Wrote {destination}")
    statuses = {commit.worst.status for commit in outcome.checked.values()}
    if Status.WRONG in statuses:
        raise typer.Exit(exit_codes.WRONG)
    if Status.MISTIMED in statuses or not any(
        commit.is_timed for commit in outcome.checked.values()
    ):
        raise typer.Exit(exit_codes.FAILED)
