"""`graphbench compare`: measure two settings against each other, or compare two stored labels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from graphbench.cli import options
from graphbench.cli.option_groups import OptionGroup, OptionValues, with_option_groups
from graphbench.errors import InputError
from graphbench.plan.options import RUN_ONLY_OPTIONS, CompareOptions, Options
from graphbench.schema import flags

if TYPE_CHECKING:
    from graphbench.decide.comparison import Comparison
    from graphbench.results.store import Store

_USED_WITH_LABELS = (
    "order",
    "algorithms",
    "graphs",
    "metric",
    "fail_if_slower",
    "statistic",
    "rank_unchecked",
)


@with_option_groups
def compare(
    base: Annotated[
        str,
        options.driver_argument(
            "BASE", "The driver to compare against, as NAME or NAME:key=value."
        ),
    ],
    variant: Annotated[
        str, options.driver_argument("VARIANT", "The driver to judge, written like BASE.")
    ],
    values: Annotated[OptionValues, OptionGroup(Options, without=(*RUN_ONLY_OPTIONS, "runs"))],
    compare_values: Annotated[OptionValues, OptionGroup(CompareOptions)],
    labels: Annotated[
        bool,
        typer.Option(
            "--labels", help="Measure nothing: BASE and VARIANT are the --label of two stored runs."
        ),
    ] = False,
    format_name: options.ComparisonFormat = None,
    destination: options.Output = None,
    store: options.StorePath = options.DEFAULT_STORE,
    as_json: options.Json = False,
) -> None:
    """Decide whether VARIANT is faster than BASE, slower, or the same.

    The two take turns on each workload (an algorithm on a graph) until the answer is clear or
    --budget is spent. Every answer is checked.

    The exit code is 3 for a wrong answer, and 4 if either one failed. With --fail-if-slower it is 5
    if a workload is slower, and 6 if a slowdown of more than that could not be ruled out. With
    --metric memory, read "larger" for "slower".

    \b
    Example:
      graphbench compare native native:delta=8 --algo sssp --graph kron:16
      graphbench compare old new --fail-if-slower 5 --format markdown
      graphbench compare old new --metric memory --fail-if-slower 10
    """
    from graphbench.cli import comparison_output, exit_codes, output
    from graphbench.cli.progress import Display
    from graphbench.decide.compare import compare
    from graphbench.driver.parameters import Setting
    from graphbench.files import require_replaceable
    from graphbench.plan.plan import Plan
    from graphbench.report.decisions import comparison as comparison_report
    from graphbench.results.store import Store

    output_format = options.comparison_format(format_name, destination, as_json)
    redact = not output.is_own_terminal(output_format, destination)
    if labels:
        _refuse_options_for_measuring(values | compare_values)
        # The median is the default here, to agree with a report of the same runs.
        compare_options = CompareOptions(**{"statistic": "median", **compare_values})
        comparison = _compare_stored(base, variant, values, compare_options, Store(store), redact)
    else:
        compare_options = CompareOptions(**compare_values)
        drivers = [Setting.parse(base), Setting.parse(variant)]
        plan = Plan(**values, drivers=drivers, runs=1, command=options.typed_command())
        require_replaceable(destination, plan.input_files)
        with exit_codes.on_early_end(), Display() as display:
            comparison = compare(plan, compare_options, Store(store), display)

    view = comparison_report.view(comparison, redact=redact)
    if output_format == "json":
        output.show_json(comparison_report.fields(comparison), destination)
        comparison_output.log(view)
    else:
        comparison_output.show(view, output_format, destination)
    is_gate = compare_options.fail_if_slower is not None
    raise typer.Exit(exit_codes.for_comparison(comparison, is_gate=is_gate))


def _compare_stored(
    base: str,
    variant: str,
    values: OptionValues,
    compare_options: CompareOptions,
    store: Store,
    redact: bool,
) -> Comparison:
    from graphbench.decide.labels import compare_labels
    from graphbench.report.privacy import Redactor
    from graphbench.results.selection import Selection

    records = Selection(**values).require(store)
    if redact:  # stored records may name other hosts and users
        redactor = Redactor(records)
        records = [redactor.record(record) for record in records]
        base, variant = redactor.value(base), redactor.value(variant)
    return compare_labels(records, base, variant, compare_options)


def _refuse_options_for_measuring(values: OptionValues) -> None:
    known = flags(Options) | flags(CompareOptions)
    unused = [known[name].name for name in values if name not in _USED_WITH_LABELS]
    if unused:
        raise InputError(
            f"--labels compares stored runs and measures nothing. Remove {', '.join(unused)}; "
            "--algo and --graph choose among the runs."
        )
