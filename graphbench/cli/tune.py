"""`graphbench tune`: search a driver's parameters for the fastest setting."""

from typing import Annotated

import typer

from graphbench.cli import options
from graphbench.cli.option_groups import OptionGroup, OptionValues, with_option_groups
from graphbench.cli.options import option
from graphbench.plan.options import RUN_ONLY_OPTIONS, CompareOptions, Options


@with_option_groups
def tune(
    start: Annotated[
        str,
        options.driver_argument(
            "DRIVER", "The driver to tune. With NAME:key=value, the search starts at those values."
        ),
    ],
    values: Annotated[OptionValues, OptionGroup(Options, without=RUN_ONLY_OPTIONS)],
    compare_values: Annotated[
        OptionValues,
        OptionGroup(
            CompareOptions,
            without=("metric", "fail_if_slower", "statistic", "rank_unchecked"),
            defaults={"budget": 120},
        ),
    ],
    param: Annotated[
        list[str] | None,
        option(
            "--param",
            "NAME[=A,B]",
            "Search only this parameter, or only these values of it. May be repeated.",
        ),
    ] = None,
    format_name: options.ComparisonFormat = None,
    destination: options.Output = None,
    store: options.StorePath = options.DEFAULT_STORE,
    as_json: options.Json = False,
) -> None:
    """Find the parameter values that make a driver fastest.

    The best setting is then compared with the default one, to confirm the gain. `graphbench
    drivers` lists the parameters. Stored measurements are reused, so running the command again
    continues the search.

    \b
    Example:
      graphbench tune native --algo sssp --graph kron:16,grid:16
    """
    from graphbench.cli import comparison_output, exit_codes, output
    from graphbench.cli.progress import Display
    from graphbench.decide.tune import tune
    from graphbench.decide.tune_search import NoBaseline
    from graphbench.driver.parameters import Setting
    from graphbench.files import require_replaceable
    from graphbench.plan.plan import Plan
    from graphbench.report.decisions import tuning as tuning_report
    from graphbench.results.store import Store
    from graphbench.status import Status

    output_format = options.comparison_format(format_name, destination, as_json)
    plan = Plan(**values, drivers=[Setting.parse(start)], command=options.typed_command())
    require_replaceable(destination, plan.input_files)
    plan = plan.allowing_unused("seed")  # the seed also decides the order of the search
    try:
        with exit_codes.on_early_end(), Display() as display:
            tuning = tune(
                plan, param or (), CompareOptions(**compare_values), Store(store), display
            )
    except NoBaseline as error:
        output.error(str(error))
        is_wrong = error.status is Status.WRONG
        raise typer.Exit(exit_codes.WRONG if is_wrong else exit_codes.FAILED) from error

    redact = not output.is_own_terminal(output_format, destination)
    view = tuning_report.view(tuning, redact=redact)
    if output_format == "json":
        output.show_json(tuning_report.fields(tuning), destination)
        if destination:
            comparison_output.log(view)
    else:
        comparison_output.show(view, output_format, destination)
    codes = [
        exit_codes.for_comparison(comparison, is_gate=False) for comparison in tuning.confirmations
    ]
    raise typer.Exit(min(filter(None, codes), default=0))
