"""`graphbench report`: make tables and plots from stored records."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphbench.cli import completion, options
from graphbench.cli.option_groups import OptionGroup, OptionValues, with_option_groups
from graphbench.cli.options import option
from graphbench.plan.options import CompareOptions
from graphbench.results.selection import Selection


@with_option_groups
def report(
    format_name: Annotated[
        str | None,
        option(
            "--format",
            "FORMAT",
            "table, markdown, csv, json, latex, html, bencher or github-benchmark.  "
            "[default: from --output's extension, or table]",
            autocompletion=completion.report_formats,
        ),
    ] = None,
    destination: options.Output = None,
    baseline: Annotated[str | None, options.flag("baseline")] = None,
    statistic: Annotated[
        str, option("--statistic", "NAME", "How to sum up the runs of a case: median, min or mean.")
    ] = "median",
    metric: Annotated[
        str,
        option(
            "--metric",
            "NAME",
            "What to compare: run (the time of one run), first-answer (the time to load "
            "the graph and run once) or memory (the peak).",
        ),
    ] = "run",
    group_by: Annotated[
        list[str] | None,
        option(
            "--group-by",
            "FIELD",
            "Split results by a field of the record or a driver parameter.",
        ),
    ] = None,
    full: Annotated[
        bool,
        typer.Option(
            "--full", help="Also show each graph's times and statistics, memory, and the methods."
        ),
    ] = False,
    is_compact: Annotated[
        bool,
        typer.Option(
            "--compact", help="Give only the one table that a paper prints, one number a cell."
        ),
    ] = False,
    names: Annotated[
        Path | None,
        option("--names", "SUITE", "Take the display names of drivers and graphs from this suite."),
    ] = None,
    trend: Annotated[
        bool,
        typer.Option(
            "--trend", help="Follow each driver through the stored runs, and judge the latest."
        ),
    ] = False,
    trend_by: Annotated[
        str | None, option("--trend-by", "AXIS", "For --trend: date or commit.  [default: date]")
    ] = None,
    plots: Annotated[
        Path | None, option("--plots", "DIR", "Also save the plots in this folder.")
    ] = None,
    plot_format: Annotated[
        list[str] | None,
        option("--plot-format", "FORMAT", "For --plots: pdf, svg or png.  [default: pdf]"),
    ] = None,
    rank_unchecked: Annotated[bool, options.flag("rank_unchecked", CompareOptions)] = False,
    *,
    filters: Annotated[OptionValues, OptionGroup(Selection)],
    store: options.StorePath = options.DEFAULT_STORE,
    as_json: options.Json = False,
) -> None:
    """Rank the stored results, and make tables, a web page or plots of them.

    Nothing is measured. A time is ranked only if its answer was checked and found right. Output
    that goes to a file or a pipe leaves out private names and paths.

    \b
    Example:
      graphbench report --baseline scipy --output report.html
      graphbench report --compact --output table.tex --plots figures
    """
    from graphbench.cli import output, report_trend
    from graphbench.errors import InputError
    from graphbench.plan.display_names import DisplayNames
    from graphbench.report import formats
    from graphbench.report.formats import compact
    from graphbench.report.privacy import public_summary
    from graphbench.report.summary import summarize
    from graphbench.results.selection import default_records
    from graphbench.results.store import Store
    from graphbench.text import counted, split_commas

    if plot_format and not plots:
        raise InputError("--plot-format needs a folder for the plots. Add --plots DIR.")
    output_format = formats.choose(format_name, destination, as_json=as_json)
    if trend_by and not trend:
        raise InputError("--trend-by has no effect alone. Add --trend.")
    given: dict[str, object] = {
        "--trend": trend,
        "--baseline": baseline,
        "--full": full,
        "--compact": is_compact,
        "--plots": plots,
    }
    given |= {"--group-by": group_by, "--rank-unchecked": rank_unchecked}
    report_trend.check_options(output_format, given)
    if is_compact:
        compact.check(output_format, full=full)
    records = Selection(**filters).require(Store(store))
    is_private = output.is_own_terminal(output_format, destination) and not plots
    stored = records
    if filters:  # a public copy learns the names to hide from every record, selected or not
        only_tunings = is_private and not names
        stored = Store(store).records((lambda h: h.made_by != "run") if only_tunings else None)
    if names:
        stored = DisplayNames.from_suite(names).rename(stored, output.note)
        selected = {record.id for record in records}
        records = [record for record in stored if record.id in selected]
    shown = records if "made_by" in filters else default_records(records)
    if len(shown) < len(records):
        left_out = counted(len(records) - len(shown), "record")
        output.note(f"Leaving out {left_out} of compare, tune and history; --made-by shows them.")
    pooling: dict[str, Any] = {
        "statistic": statistic,
        "group_by": split_commas(group_by or ()),
        "metric": metric,
        "rank_unchecked": rank_unchecked,
    }
    file_types = split_commas(plot_format or ["pdf"])
    if trend:
        outputs = output_format, destination, plots, file_types
        report_trend.report(shown, stored, *outputs, full=full, by=trend_by or "date", **pooling)
        return
    summary_options: dict[str, Any] = pooling | {
        "baseline": baseline,
        "store": None if store == options.DEFAULT_STORE else str(store),
        "tunings": [record for record in stored if record.tuning],
    }
    if is_private:
        summary = summarize(shown, **summary_options)
    else:
        summary = public_summary(shown, stored=stored, **summary_options)
    if output_format in formats.FEEDS:
        report_trend.note_gaps_and_doubts(summary)
    else:
        report_trend.suggest(shown)

    if plots:
        from graphbench.report.plots import of_report
        from graphbench.report.plots.drawing import files

        output.save_plots(dict(files(of_report(summary), file_types)), plots)
    if output_format == "table" and destination is None:
        from graphbench.report.formats import table

        width = output.stdout.width
        output.show(
            compact.for_terminal(summary, width)
            if is_compact
            else table.report(summary, width, full=full)
        )
    elif is_compact:
        output.deliver(compact.render(output_format, summary, destination), destination)
    else:
        output.deliver(formats.render(output_format, summary, full=full), destination)
