"""`graphbench compare`."""

import json
from typing import Annotated

import typer

from graphbench.cli import options
from graphbench.cli.options import option


def compare(
    context: typer.Context,
    base: Annotated[str, options.driver_argument("BASE", "NAME or NAME:key=value.")],
    variant: Annotated[str, options.driver_argument("VARIANT", "Likewise.")],
    algo: options.Algorithms = None,
    graph: options.Graphs = None,
    budget: options.Budget = 60,
    fail_if_slower: Annotated[
        float | None,
        option("--fail-if-slower", "PERCENT", "Act as a gate, with this margin in place of 5%."),
    ] = None,
    cutoff: options.Cutoff = 10,
    labels: Annotated[
        bool, typer.Option("--labels", help="BASE and VARIANT are labels of stored runs.")
    ] = False,
    source: options.Source = None,
    sources: options.SeveralSources = None,
    warmup: options.Warmup = 1,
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
    """Decide whether VARIANT is faster than BASE, slower, or the same.

    The exit code is 3 for a wrong answer and 4 if a side failed. With --fail-if-slower it is 5
    if a workload is slower, and 6 if a slowdown beyond the margin could not be ruled out.

    \b
    Example:
      graphbench compare native native:delta=8 --algo sssp --graph kron:16
      graphbench compare old new --fail-if-slower 5 --format markdown
    """
    fields = options.plan_fields(context, locals())

    from graphbench.cli import deciding, measuring, output
    from graphbench.decide import views
    from graphbench.decide.compare import Terms, compare
    from graphbench.decide.comparison import DEFAULT_MARGIN
    from graphbench.decide.labels import compare_labels
    from graphbench.driver.parameters import Setting
    from graphbench.results.selection import Selection
    from graphbench.results.store import Store
    from graphbench.run.plan import Plan

    chosen = options.short_format(format_name, destination, as_json)
    margin = DEFAULT_MARGIN if fail_if_slower is None else fail_if_slower / 100
    terms, spent_s = Terms(margin, budget, cutoff), None
    if labels:
        selection = Selection(algorithms=algo or (), graphs=graph or ())
        records = selection.require(Store(store).records())
        comparison = compare_labels(records, base, variant, margin)
    else:
        plan = Plan(**fields, drivers=[Setting.parse(base), Setting.parse(variant)], runs=1)
        with measuring.watched() as display:
            comparison, spent_s = compare(
                plan, terms, measuring.typed_command(), Store(store), display
            )

    view = views.of_comparison(comparison)
    if chosen == "json":
        found = views.comparison_fields(comparison) | {"spent_s": spent_s and round(spent_s, 1)}
        output.deliver(json.dumps(found, indent=2) + "\n", destination)
        for remark in view.remarks:
            output.note(remark)
    else:
        deciding.show(view, chosen, destination)
    raise typer.Exit(deciding.exit_code(comparison, is_gate=fail_if_slower is not None))
