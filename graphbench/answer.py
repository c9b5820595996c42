"""What a system computed, and how it did so, as far as a fair check needs to know."""

from __future__ import annotations

import math
from dataclasses import InitVar, dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

DAMPING = 0.85
TOLERANCE = 1e-6
MAX_ITERATIONS = 200
LARGEST_EXACT_INTEGER = 2**53  # in float64
EXACT_BELOW = {"float32": 2**24, "float64": LARGEST_EXACT_INTEGER}


def most_steps(iterations: int | None, damping: float) -> int:
    """Return the step at which PageRank ends even if it has not converged."""
    return iterations or math.ceil(MAX_ITERATIONS * max(1, math.log(DAMPING) / math.log(damping)))


@dataclass(frozen=True)
class StoppingRule:
    """How a system's PageRank iterates, where it cannot follow graphbench's rule.

    It stops when the change between iterates, summed (`l1`), at its largest (`max`) or at its
    largest as a share of the old rank (`relative`), falls below the threshold. The rank of
    vertices without arcs is spread evenly, dropped, or sent to one extra vertex that links to all.
    """

    norm: Literal["l1", "max", "relative"]
    threshold: float
    dangling: Literal["spread", "dropped", "extra-vertex"] = "spread"

    @property
    def is_looser(self) -> bool:
        """Whether it can stop before graphbench's rule does, and so do less work."""
        return self.norm == "max" or self.threshold > TOLERANCE

    def __str__(self) -> str:
        change = {"l1": "L1", "max": "largest", "relative": "largest relative"}[self.norm]
        extra = {
            "spread": "",
            "dropped": ", and drops the rank of dangling vertices",
            "extra-vertex": ", and links dangling vertices to an extra vertex",
        }[self.dangling]
        if not self.threshold:  # as with a fixed number of steps
            return extra.removeprefix(", and ") or "takes a fixed number of steps"
        return f"stops when the {change} change is under {self.threshold:g}{extra}"


class Figure(NamedTuple):
    """One of the numbers that sum up a result, as a program printed it."""

    name: str
    value: float
    print_error: float = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Answer:
    """As much of a result as a system reveals. The algorithm's kind of answer says which field."""

    # What was computed
    values: NDArray[Any] | None = None
    """One for each vertex, for the kinds `Values` and `Partition`."""
    vertices: NDArray[Any] | None = None
    """The vertices that `values` belong to, if they are not all the vertices in order."""
    parents: NDArray[Any] | None = None
    """A tree, as each vertex's parent. The root is its own parent, and -1 is outside the tree."""
    edges: NDArray[Any] | None = None
    """A row for each edge with its two ends, in any order, for the kind `EdgeSet`."""
    number: float | None = None
    """The whole answer, for the kind `Number`."""
    figures: tuple[Figure, ...] = ()
    """Entries of the algorithm's summary, for a system that prints little else."""

    # How it was computed
    iterations: int | None = None
    """The steps that it took, if the system says."""
    scale: float = 1
    """`values` are this many times the result. Only an algorithm that allows a scale reads it."""
    limit: float = math.inf
    """The smallest distance or count that overflows the system's types."""
    precision: Literal["float64", "float32"] = "float64"
    """The arithmetic that the system used."""
    digits: int | None = None
    """The significant digits that `values` or `number` were printed with, if they were."""
    decimals: int | None = None
    """The places after the point that they were printed with, in place of `digits`."""
    rule: StoppingRule | None = None
    """The system's own stopping rule, if it cannot follow the problem's."""
    solver: str = ""
    """Another method that converges to the same result, as the words "is solved by ..."."""

    # What the system says about it
    objection: str = ""
    """What the system's own validation found, if it failed. That alone makes the answer wrong."""
    assurance: str = ""
    """What the system's own validation found, if it passed."""
    suspect: str = ""
    """The likely cause, should the answer prove wrong."""

    # Shorthand keywords, which are not stored: `triangles` sets `number`, and the rest add figures.
    triangles: InitVar[float | None] = None
    reached: InitVar[int | None] = None
    reached_arcs: InitVar[int | None] = None
    components: InitVar[int | None] = None

    def __post_init__(self, triangles: float | None, *counts: int | None) -> None:
        named = zip(("reached", "reached_arcs", "components"), counts, strict=True)
        figures = [Figure(name, float(count)) for name, count in named if count is not None]
        number = self.number if triangles is None else triangles
        object.__setattr__(self, "number", None if number is None else float(number))
        object.__setattr__(self, "figures", (*self.figures, *figures))

    @property
    def numbers(self) -> Vector:
        """The `values` in float64, which are empty if there are none."""
        return np.asarray([] if self.values is None else self.values, np.float64)

    @property
    def is_rounded_in_print(self) -> bool:
        """Whether printing may have changed its numbers. 17 digits hold any float64."""
        return self.decimals is not None or (self.digits is not None and self.digits < 17)

    @property
    def is_exact(self) -> bool:
        """Whether it is fit to check other answers against."""
        is_printed_short = self.decimals is not None or (self.digits or 16) < 16
        return self.precision == "float64" and not (is_printed_short or self.rule)

    def parts(self) -> tuple[str, list[NDArray[Any]]]:
        """Split it into its arrays and a text of everything else, to compare or hash it."""
        arrays = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return repr(vars(self) | {k: v.shape for k, v in arrays.items()}), list(arrays.values())

    def as_plain_data(self) -> Answer:
        """Copy it into NumPy's and Python's types, which the system cannot write to again."""
        return replace(
            self,
            iterations=None if self.iterations is None else int(self.iterations),
            values=None if self.values is None else _copied(self.values),
            vertices=None if self.vertices is None else np.array(self.vertices, np.int64),
            parents=None if self.parents is None else np.array(self.parents, np.float64),
            edges=None if self.edges is None else np.array(self.edges, np.float64),
        )

    def at_revealed(self, vector: NDArray[Any]) -> NDArray[Any]:
        """Return the entries of a whole `vector` that line up with `values`."""
        return vector if self.vertices is None else vector[self.vertices]

    def whole(self, count: int) -> Vector | None:
        """Return the values in the order of the vertices, if all `count` are revealed."""
        if self.numbers.shape != (count,):
            return None
        return self.numbers if self.vertices is None else self.numbers[np.argsort(self.vertices)]

    def print_error(self, numbers: Vector | float | None = None) -> Vector | float:
        """Return half the last printed digit of each of `numbers`, by default of each value."""
        margin = 1 + 1e-6  # a tie may round either way
        if self.decimals is not None:
            return 0.5 * 10.0**-self.decimals * margin
        if self.digits is None:
            return 0.0
        sizes: Vector = np.abs(self.numbers if numbers is None else np.asarray(numbers))
        has_digits = np.isfinite(sizes) & (sizes > 0)
        leading = np.floor(np.log10(np.where(has_digits, sizes, 1)))
        return np.where(has_digits, 0.5 * 10 ** (leading + 1 - self.digits) * margin, 0)

    def errors(self, expected: Vector) -> Vector:
        """Return how far each revealed value is from a finite result."""
        gaps: Vector = np.abs(self.numbers - self.at_revealed(expected))
        return gaps


def _copied(values: NDArray[Any]) -> NDArray[Any]:
    """Copy the values as float64, unless that would merge 64-bit labels that differ."""
    given = np.asarray(values)
    if given.dtype.kind in "iu" and given.size:
        largest = max(int(given.max()), -int(given.min()))
        if largest > LARGEST_EXACT_INTEGER:
            return given.copy()
    return given.astype(np.float64)
