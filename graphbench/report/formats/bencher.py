"""Bencher Metric Format, which `bencher run --adapter json` reads."""

import json

from graphbench.report.metrics import RUN
from graphbench.report.summary import Summary
from graphbench.report.trend import feed

_SCALE = 1e6  # Bencher's own `latency` is in nanoseconds. The same factor turns MB into bytes


def render(summary: Summary, full: bool) -> str:
    measure = "latency" if summary.metric is RUN else summary.metric.name
    results = {}
    for benchmark in feed.latest_run(summary).benchmarks:
        value = benchmark.value * _SCALE
        figures = {"value": value}
        if benchmark.uncertainty is not None:
            factor = 1 + benchmark.uncertainty
            figures |= {"lower_value": value / factor, "upper_value": value * factor}
        results[benchmark.name] = {measure: figures}
    return json.dumps(results, indent=2) + "\n"
