"""`graphbench drivers check`: look for a graph on which a driver fails."""

from typing import Annotated

import typer

from graphbench.cli import options
from graphbench.cli.option_groups import OptionGroup, OptionValues, with_option_groups
from graphbench.plan.options import CheckOptions, Options

_OPTIONS = ("seed", "threads", "device", "timeout", "config")


@with_option_groups
def check(
    driver: Annotated[
        str, options.driver_argument("DRIVER", "The driver to check, as NAME or NAME:key=value.")
    ],
    check_values: Annotated[OptionValues, OptionGroup(CheckOptions)],
    values: Annotated[OptionValues, OptionGroup(Options, only=_OPTIONS, defaults={"timeout": 60})],
    as_json: options.Json = False,
) -> None:
    """Look for a graph on which a driver is wrong, crashes or hangs.

    It begins with twelve graphs that have isolated vertices, zero weights, hubs and the like. Then
    it searches through small random graphs, and large ones that cross limits such as 2^16. Nothing
    is stored. The exit code is 3 for a wrong answer, and 4 if a case failed or nothing ran.

    \b
    Example:
      graphbench drivers check gunrock
      graphbench drivers check mine --algo sssp --budget 600 --output bugs
    """
    from graphbench.cli import check_output, exit_codes, output
    from graphbench.cli.progress import Display
    from graphbench.fuzz import bug_report, conformance
    from graphbench.fuzz.check import Check
    from graphbench.measure.bench import Stopped, open_bench, stoppable

    chosen = CheckOptions(**check_values)
    if chosen.output:
        bug_report.require_writable(chosen.output)
    try:
        with (
            exit_codes.on_early_end(),
            Display(is_brief=True) as display,
            open_bench("run", None, display) as bench,
        ):
            plan = conformance.plan(driver, chosen.algorithms, values, bench.systems)
            checking = Check(plan, chosen, bench)
            with stoppable(bench.records):
                checking.run()
        records = bench.records
        exit_code = exit_codes.for_records(records, has_named_drivers=True)
        verdict = check_output.verdict(records, exit_code)
    except Stopped as stop:
        records, exit_code = stop.records, exit_codes.explain_stop(stop, can_resume=False)
        verdict = "was checked only in part"
    check_output.show(records, checking, as_json=as_json)
    output.note(f"{driver} {verdict}.")
    raise typer.Exit(exit_code)
