"""`graphbench tune`."""

import json
from typing import Annotated

import typer

from graphbench.cli import options
from graphbench.cli.options import Many, option


def tune(
    context: typer.Context,
    start: Annotated[
        str, options.driver_argument("D", "NAME, or NAME:key=value to start from there.")
    ],
    algo: options.Algorithms = None,
    graph: options.Graphs = None,
    budget: options.Budget = 120,
    param: Annotated[
        Many, option("--param", "NAME[=A,B]", "Search only this, or only these values of it.")
    ] = None,
    cutoff: options.Cutoff = 10,
    source: options.Source = None,
    sources: options.SeveralSources = None,
    warmup: options.Warmup = 1,
    runs: options.Runs = 5,
    timeout: options.Timeout = 600,
    memory_limit: options.MemoryLimit = None,
    threads: options.Threads = None,
    device: options.Device = None,
    weights: options.Weights = "file",
    undirected: options.Undirected = False,
    seed: options.Seed = 1,
    reference: options.Reference = None,
    label: options.Label = None,
    format_name: options.ShortFormat = None,
    destination: options.Output = None,
    config: options.Config = None,
    store: options.StorePath = options.DEFAULT_STORE,
    as_json: options.Json = False,
) -> None:
    """Find a driver's fastest setting, and confirm it against the default.

    Stored measurements are reused, so running it again goes on where it stopped.

    \b
    Example:
      graphbench tune native --algo sssp --graph kron:16,grid:16
    """
    fields = options.plan_fields(context, locals())

    from graphbench.cli import deciding, measuring, output
    from graphbench.decide import views
    from graphbench.decide.compare import Terms
    from graphbench.decide.comparison import DEFAULT_MARGIN
    from graphbench.decide.tune import NoBaseline, tune
    from graphbench.driver.parameters import Setting
    from graphbench.results.store import Store
    from graphbench.run.plan import Plan
    from graphbench.status import Status

    chosen = options.short_format(format_name, destination, as_json)
    terms = Terms(DEFAULT_MARGIN, budget, cutoff)
    plan = Plan(**fields, drivers=[Setting.parse(start)])
    try:
        with measuring.watched() as display:
            tuning = tune(
                plan, param or (), terms, measuring.typed_command(), Store(store), display
            )
    except NoBaseline as error:
        output.error(str(error))
        is_wrong = error.status is Status.WRONG
        raise typer.Exit(measuring.WRONG if is_wrong else measuring.FAILED) from error

    if chosen == "json":
        output.deliver(json.dumps(views.tuning_fields(tuning), indent=2) + "\n", destination)
    else:
        deciding.show(views.of_tuning(tuning), chosen, destination)
    codes = [deciding.exit_code(each, is_gate=False) for each in tuning.confirmations]
    raise typer.Exit(min(filter(None, codes), default=0))
