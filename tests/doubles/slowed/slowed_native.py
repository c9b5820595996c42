"""`native` with a planted slowdown, for scripts/benchmark_compare.py."""

from time import perf_counter

from graphbench_drivers.native import Native


class Slowed(Native):
    def solve(self, source):
        start = perf_counter()
        result = super().solve(source)
        end = start + 1.1 * (perf_counter() - start)
        while perf_counter() < end:
            pass
        return result
