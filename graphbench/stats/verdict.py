"""What a speed-up shows. A `margin` of 0.05 is a factor of 1.05 either way."""

import math
from enum import StrEnum

from graphbench.stats.speedup import Speedup


class Verdict(StrEnum):
    FASTER = "faster"
    SLOWER = "slower"
    SAME = "same"
    INCONCLUSIVE = "inconclusive"


def verdict_of(speedup: Speedup | None, margin: float) -> Verdict:
    if speedup is None or speedup.interval is None:
        return Verdict.INCONCLUSIVE
    (low, high), factor = speedup.interval, 1 + margin
    if low > 1 and speedup.estimate > factor:
        return Verdict.FASTER
    if high < 1 and speedup.estimate < 1 / factor:
        return Verdict.SLOWER
    return Verdict.SAME if 1 / factor <= low and high <= factor else Verdict.INCONCLUSIVE


def allows_slowdown(speedup: Speedup | None, margin: float) -> bool:
    return speedup is None or speedup.interval is None or speedup.interval[0] < 1 / (1 + margin)


def is_settled(speedup: Speedup, margin: float) -> bool:
    """Stopping at the first estimate past the margin would let luck decide close calls."""
    if speedup.interval is None or verdict_of(speedup, margin) is Verdict.INCONCLUSIVE:
        return False
    (low, high), factor = speedup.interval, 1 + margin
    return not (low < factor < high or low < 1 / factor < high) or high < low * factor


def resolution(speedup: Speedup | None) -> float | None:
    """The smallest change, as a share, that an interval this wide tells from none."""
    if speedup is None or speedup.interval is None or not speedup.interval[0]:
        return None
    return math.sqrt(speedup.interval[1] / speedup.interval[0]) - 1
