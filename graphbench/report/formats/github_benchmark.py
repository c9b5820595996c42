"""The JSON that github-action-benchmark reads with `tool: customSmallerIsBetter`."""

import json

from graphbench.report.metrics import RUN
from graphbench.report.summary import Summary
from graphbench.report.trend import feed
from graphbench.report.trend.lines import revision_of
from graphbench.text import printable


def render(summary: Summary, full: bool) -> str:
    metric = summary.metric
    results = []
    for benchmark in feed.latest_run(summary).benchmarks:
        record = benchmark.record
        verdict = f"{record.status}, disturbed" if benchmark.is_disturbed else record.status
        result = {
            # The action has one series for each name, so each metric needs names of its own.
            "name": benchmark.name if metric is RUN else f"{benchmark.name}/{metric.name}",
            "unit": metric.unit,
            "value": benchmark.value,
            "extra": printable(f"{summary.statistic}, {verdict}, at {revision_of(record)}"),
        }
        if benchmark.uncertainty is not None:
            result["range"] = f"± {benchmark.uncertainty:.1%}"
        results.append(result)
    return json.dumps(results, indent=2) + "\n"
