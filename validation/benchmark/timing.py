"""One timing rule for every contestant. The peers' environments import it too."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

BUDGET_SECONDS = 0.7
MOST_CALLS = 100


class Budget(NamedTuple):
    seconds: float
    fewest_calls: int

    def allows_more(self, times: list[float]) -> bool:
        has_time = sum(times) < self.seconds and len(times) < MOST_CALLS
        return has_time or len(times) < self.fewest_calls


USUAL = Budget(BUDGET_SECONDS, 1)
SHORT = Budget(0.15, 3)  # one collection of garbage can use up so short a time


def timed(function: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def fastest(function: Callable[[], Any], budget: Budget = USUAL) -> tuple[float, Any]:
    """The least time over repeated calls of `function`, and its last result."""
    times: list[float] = []
    while budget.allows_more(times):
        seconds, result = timed(function)
        times.append(seconds)
    return min(times), result


def fastest_in_r(call: Callable[[], Any], budget: Budget = USUAL) -> tuple[float, Any]:
    """As `fastest`, but of the time that a call of `reference_r` spends inside R."""
    times: list[float] = []
    while budget.allows_more(times):
        times.append((fit := call()).seconds)
    return min(times), fit
