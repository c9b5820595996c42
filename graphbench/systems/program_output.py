"""Reading times and an Answer from a table's program: from its output, and its answer file."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from graphbench.algorithms.base import Algorithm
from graphbench.algorithms.pagerank import PageRank
from graphbench.answer import LARGEST_EXACT_INTEGER, Answer, Figure, Vector
from graphbench.driver.interface import Clock
from graphbench.driver.process import Output, Reading
from graphbench.failures import Failure, log_tail
from graphbench.systems.program_command import INTEGER_LIMITS, UNITS_MS, Recipe
from graphbench.text import counted, excerpt, joined

ANSWER_FILE = "answer.txt"

_SAMPLED_VALUES = 10_000
_FLOAT64_DIGITS = 15
_NOT_AN_INTEGER = re.compile(r"\.|\d[eE]")


def read(output: Output, recipe: Recipe, algorithm: Algorithm, vertices: int, runs: int) -> Reading:
    output.require_success()
    printed = f"{output.stdout}\n{output.stderr}"
    said = f"The program said: {log_tail(printed) or 'nothing'}"
    lines = [match.groupdict("") for match in re.finditer(recipe.time, printed, re.MULTILINE)]
    if len(lines) != runs:
        raise Failure(
            f"the time pattern '{recipe.time}' matched {counted(len(lines), 'time')} for "
            f"{counted(runs, 'run')}. Print one time a run, warm-up included, or correct "
            f"the pattern. {said}"
        )
    [unit] = lines[0].keys() & UNITS_MS
    times = [line[unit] for line in lines]
    samples_ms = output.numbers(times, f"times for the pattern '{recipe.time}'") * UNITS_MS[unit]
    answer = _empty_answer(recipe)
    if "answer" in recipe.passed:
        answer = _read_answer_file(output, recipe, algorithm, vertices, said)
    if steps := lines[-1].get("iterations"):
        answer = replace(answer, iterations=int(output.numbers(steps, "iterations")[0]))
    figures = _read_figures(output, recipe, algorithm, said) if recipe.reveals else ()
    if len(figures) > len({figure.name for figure in figures}):
        several = "reveals matches several different numbers, so its pattern may be too loose"
        answer = replace(answer, suspect=joined(answer.suspect, several))
    rule = recipe.pagerank if isinstance(algorithm, PageRank) else None
    answer = replace(answer, figures=figures, rule=rule)
    return Reading(samples_ms.tolist(), answer, _clock(recipe))


def _empty_answer(recipe: Recipe) -> Answer:
    """An answer that only says what the program's type of number can hold."""
    if recipe.precision == "float32":
        return Answer(precision="float32")
    return Answer(limit=INTEGER_LIMITS.get(recipe.precision, np.inf))


def _clock(recipe: Recipe) -> Clock:
    if recipe.same_clock:
        return Clock("wall", f"{recipe.clock}, which is declared to be one whole run")
    return Clock("tool", recipe.clock)


def _read_figures(
    output: Output, recipe: Recipe, algorithm: Algorithm, said: str
) -> tuple[Figure, ...]:
    """Read every distinct number that the `reveals` pattern finds for the algorithm's figures."""
    pattern = re.compile(recipe.reveals, re.MULTILINE)
    matches = list(pattern.finditer(f"{output.stdout}\n{output.stderr}"))
    figures = []
    for name in algorithm.figures:
        if name not in pattern.groupindex:
            continue
        words = dict.fromkeys(match[name] for match in matches if match[name])
        if not words:
            raise Failure(f"the reveals pattern '{recipe.reveals}' found no {name}. {said}")
        for word in words:
            [value] = output.numbers(word, f"{name} for the pattern '{recipe.reveals}'")
            precision = _precision_printed([word]) if _NOT_AN_INTEGER.search(word) else {}
            error = Answer(**precision).print_error(value)
            figures.append(Figure(name, float(value), float(error)))
    return tuple(figures)


def _read_answer_file(
    output: Output, recipe: Recipe, algorithm: Algorithm, vertices: int, said: str
) -> Answer:
    try:
        text = (output.folder / ANSWER_FILE).read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        raise Failure(
            f"{output.program} wrote no answer file. It has to write to the path that it is "
            f"given as {{answer}}. {said}"
        ) from None
    words = text.split()
    try:
        values = np.array(words, np.float64)
    except ValueError as error:
        raise Failure(f"the answer file must hold numbers only: {log_tail(str(error))}") from None
    answer = _empty_answer(recipe)
    if recipe.answer == "parents":
        return replace(answer, parents=values)
    answer = replace(answer, values=values)
    if _NOT_AN_INTEGER.search(text):
        answer = replace(answer, **_precision_printed(_sample(words, values)))
    elif np.abs(values[np.isfinite(values)]).max(initial=0) >= LARGEST_EXACT_INTEGER:
        answer = _with_large_integers(answer, words)
    if len(values) != vertices:
        answer = replace(answer, suspect="the answer file must hold one value a vertex, and no ids")
    try:
        return algorithm.from_file(answer)
    except ValueError as error:
        raise Failure(f"the answer file must hold {error}, not {excerpt(text)}") from None


def _with_large_integers(answer: Answer, words: list[str]) -> Answer:
    """Keep 64-bit labels exact. Larger integers lose digits, since they are read as float64."""
    for kind in (np.int64, np.uint64):
        with suppress(OverflowError, ValueError):
            return replace(answer, values=np.array([int(word) for word in words], kind))
    return replace(answer, digits=_FLOAT64_DIGITS)


def _sample(words: list[str], values: Vector) -> list[str]:
    """Pick enough words to show their format, even if nearly all are 0 or stand for no path."""
    positive = np.flatnonzero(np.isfinite(values) & (values > 0))
    spread = positive[:: len(positive) // _SAMPLED_VALUES + 1]
    return words[:: len(words) // _SAMPLED_VALUES + 1] + [words[place] for place in spread]


def _precision_printed(words: list[str]) -> dict[str, Any]:
    """Find the fewest decimals (%f) or significant digits (%g, %e) that could give the words."""
    numbers = [word for word in words if re.search(r"\d", word) and word != "-1"]
    if not numbers:
        return {}
    fixed = [re.fullmatch(r"[-+]?\d*\.(\d+)", word) for word in numbers]
    places = {len(match[1]) if match else 0 for match in fixed}
    if len(places) == 1 and 0 not in places:
        return {"decimals": places.pop()}
    mantissas = (re.sub(r"[eE].*|\D", "", word).lstrip("0") for word in numbers)
    return {"digits": max(1, *map(len, mantissas))}
