"""What a table's program printed, and wrote to its answer file, as times and an Answer."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import numpy as np

from graphbench.algorithms import ALGORITHMS
from graphbench.answer import Answer, Figure
from graphbench.driver.failures import last_words
from graphbench.driver.interface import Clock, Failure, Problem
from graphbench.driver.process import Output, Reading
from graphbench.driver.recipe import UNITS_MS, Recipe
from graphbench.text import counted, excerpt, joined

ANSWER_FILE = "answer.txt"

_SAMPLED_VALUES = 10_000


def read(output: Output, recipe: Recipe, problem: Problem, runs: int) -> Reading:
    output.require_success()
    printed = f"{output.stdout}\n{output.stderr}"
    said = f"The program said: {last_words(printed) or 'nothing'}"
    lines = [found.groupdict("") for found in re.finditer(recipe.time, printed, re.MULTILINE)]
    if len(lines) != runs:
        raise Failure(
            f"the time pattern '{recipe.time}' matched {counted(len(lines), 'time')} for "
            f"{counted(runs, 'run')}. Print one time a run, warm-up included, or correct "
            f"the pattern. {said}"
        )
    [unit] = lines[0].keys() & UNITS_MS
    times = [line[unit] for line in lines]
    samples_ms = output.numbers(times, f"times for the pattern '{recipe.time}'") * UNITS_MS[unit]
    answer = Answer(precision=recipe.precision)
    if "answer" in recipe.passed:
        answer = _from_file(output, recipe, problem, said)
    if steps := lines[-1].get("iterations"):
        answer = replace(answer, iterations=int(output.numbers(steps, "iterations")[0]))

    matches = [found.groupdict() for found in re.finditer(recipe.reveals, printed, re.MULTILINE)]
    figures = []
    for name in ALGORITHMS[problem.algorithm].figures if recipe.reveals else ():
        words = list(dict.fromkeys(each[name] for each in matches if each.get(name)))
        if name in re.compile(recipe.reveals).groupindex and not words:
            raise Failure(f"the reveals pattern '{recipe.reveals}' found no {name}. {said}")
        for word in words:
            [value] = output.numbers(word, f"{name} for the pattern '{recipe.reveals}'")
            error = Answer(**_precision_printed([word])).print_error(value)
            figures.append(Figure(name, float(value), float(error)))
    if len(figures) > len({each.name for each in figures}):
        several = "reveals matches several different numbers, so its pattern may be too loose"
        answer = replace(answer, suspect=joined(answer.suspect, several))
    rule = recipe.pagerank if problem.algorithm == "pr" else None
    answer = replace(answer, figures=tuple(figures), rule=rule)
    return Reading(samples_ms.tolist(), answer, Clock("tool", recipe.clock))


def _from_file(output: Output, recipe: Recipe, problem: Problem, said: str) -> Answer:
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
        raise Failure(f"the answer file must hold numbers only: {last_words(str(error))}") from None
    algorithm, answer = ALGORITHMS[problem.algorithm], Answer(precision=recipe.precision)
    if recipe.answer == "parents":
        return replace(answer, parents=values)
    if re.search(r"\.|\d[eE]", text):
        answer = replace(answer, **_precision_printed(words))
    if len(values) != problem.graph.vertices:
        answer = replace(answer, suspect="the answer file must hold one value a vertex, and no ids")
    try:
        return algorithm.from_file(replace(answer, values=values))
    except ValueError as due:
        raise Failure(f"the answer file must hold {due}, not {excerpt(text)}") from None


def _precision_printed(words: list[str]) -> dict[str, Any]:
    """The significant digits as from %g, which are six at least, or the decimals as from %f."""
    sample = [
        w for w in words[:: len(words) // _SAMPLED_VALUES + 1] if w != "-1" and re.search(r"\d", w)
    ]
    places = {len(found[1]) if (found := re.fullmatch(r"-?\d+\.(\d+)", w)) else 0 for w in sample}
    if len(places) == 1 and min(places) > 1:
        return {"decimals": min(places)}
    mantissas = (re.sub(r"[eE].*|\D", "", word).lstrip("0") for word in sample)
    return {"digits": max(6, max(map(len, mantissas), default=0))}
