"""Reading what Gunrock leaves behind. It exits with 0 after most failures, so all is demanded."""

import json
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphbench.driver import Failure, Graph, Output
from graphbench.driver.failures import last_words

REPORT_FILE = "report.json"
PRINTED_VALUES = 40


def missing(output: Output, what: str) -> Failure:
    said = last_words(output.stderr.strip() or output.stdout) or "nothing"
    return Failure(f"{output.program} exited with status 0 but gave no {what}. It said: {said}")


def field(output: Output, pattern: str, what: str, text: str | None = None) -> str:
    """The pattern's group, from the start of a line of stdout or of the given part of it."""
    match = re.search(rf"^{pattern}", output.stdout if text is None else text, re.MULTILINE)
    if match is None:
        raise missing(output, what)
    return match[1]


def numbers(output: Output, words: Any, what: str) -> NDArray[np.float64]:
    try:
        return np.array(words, np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise missing(output, f"readable {what}") from None


def report(output: Output, key: str) -> dict[str, Any]:
    """The JSON report, which has to hold `key`."""
    try:
        found = json.loads((output.folder / REPORT_FILE).read_text(errors="replace"))
    except (OSError, ValueError):
        raise missing(output, "JSON report") from None
    if not isinstance(found, dict) or found.get(key) is None:
        raise missing(output, f"{key} in its JSON report")
    return found


def first_vertices(graph: Graph) -> NDArray[np.intp]:
    return np.arange(min(PRINTED_VALUES, graph.vertices))


def misreading(graph: Graph, vertices: object, arcs: object) -> str:
    """An objection, if Gunrock reports another graph than the one it was given."""
    if vertices in (None, graph.vertices) and arcs in (None, graph.arcs):
        return ""
    return (
        f"Gunrock read {vertices} vertices and {arcs} arcs from a file of "
        f"{graph.vertices} and {graph.arcs}"
    )
