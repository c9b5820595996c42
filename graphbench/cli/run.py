"""`graphbench run`."""

from pathlib import Path
from typing import Annotated

import typer

from graphbench.cli import options
from graphbench.cli.options import Many, option


def run(
    driver: Annotated[
        Many, option("--driver", "D", "NAME or NAME:key=value.  [default: all that can run]")
    ] = None,
    algo: Annotated[Many, option("--algo", "A", "bfs, sssp, pr or tc.  [default: all]")] = None,
    graph: Annotated[
        Many, option("--graph", "G", "A file, dataset, URL or generator.  [default: kron:10]")
    ] = None,
    source: Annotated[Many, option("--source", "ID", "Start bfs and sssp at this vertex.")] = None,
    sources: Annotated[
        int | None, option("--sources", "N", "Or draw this many sources.  [default: 1]")
    ] = None,
    warmup: Annotated[int, option("--warmup", "N", "Runs of a case before the timed ones.")] = 1,
    runs: Annotated[int, option("--runs", "N", "Timed runs of a case.")] = 5,
    rounds: Annotated[
        int, option("--rounds", "N", "Repeats in fresh processes; intervals need 3.")
    ] = 1,
    timeout: options.Timeout = 600,
    threads: Annotated[
        int | None, option("--threads", "N", "Limit every backend.  [default: all cores]")
    ] = None,
    device: options.Device = None,
    weights: Annotated[
        str, option("--weights", "W", "For sssp: file, abs, unit or random.")
    ] = "file",
    undirected: options.Undirected = False,
    seed: Annotated[int, option("--seed", "N", "For drawn sources and random weights.")] = 1,
    reference: Annotated[
        str | None, option("--reference", "D", "The driver to check answers against.")
    ] = None,
    baseline: options.Baseline = None,
    label: Annotated[str | None, option("--label", "TEXT", "Stored with each record.")] = None,
    answers: Annotated[
        Path | None, option("--answers", "DIR", "Write whole answers here, as `id value` lines.")
    ] = None,
    config: options.Config = None,
    store: options.StorePath = options.DEFAULT_STORE,
    as_json: options.Json = False,
) -> None:
    """Time drivers on graphs, and check every answer.

    --driver, --algo, --graph and --source may be repeated or comma-separated. The exit code is
    2 for bad input, 3 for a wrong answer, and 4 if a case failed or nothing ran.

    \b
    Example:
      graphbench run --driver networkx,scipy --algo bfs --graph kron:14 --rounds 3
    """
    from graphbench.cli import measuring, output
    from graphbench.report.formats import table
    from graphbench.report.summary import summarize
    from graphbench.results import export
    from graphbench.results.store import Store
    from graphbench.run.plan import Plan

    plan = Plan(
        graphs=graph or (),
        drivers=driver or (),
        algorithms=algo or (),
        source_ids=source or (),
        sources=sources,
        warmup=warmup,
        runs=runs,
        rounds=rounds,
        timeout=timeout,
        threads=threads,
        device=device,
        weights=weights,
        undirected=undirected,
        seed=seed,
        reference=reference,
        baseline=baseline,
        label=label,
        answers=answers,
        config=config,
    )
    records, exit_code = measuring.measure(plan, Store(store))
    if as_json:
        output.emit(export.as_json(records))
    if records:
        has_run = any(baseline in (record.driver, record.setting) for record in records)
        summary = summarize(records, baseline=baseline if has_run else None)
        if as_json:
            output.stderr.print(table.problems(summary))
        else:
            output.show(table.after_a_run(summary, output.stdout.width))
        output.note(f"Stored in {store}; `graphbench report` makes tables and plots from it.")
    raise typer.Exit(exit_code)
