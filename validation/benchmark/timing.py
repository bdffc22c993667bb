"""One timing rule for every contestant. The peers' environments import it too."""

import time
from collections.abc import Callable
from typing import Any

BUDGET_SECONDS = 0.7
SHORT_BUDGET_SECONDS = 0.15  # for the tables of many small calls
MOST_CALLS = 100


def timed(function: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def fastest(function: Callable[[], Any], budget: float = BUDGET_SECONDS) -> tuple[float, Any]:
    """The least time over repeated calls of `function`, and its last result."""
    times: list[float] = []
    while sum(times) < budget and len(times) < MOST_CALLS:
        seconds, result = timed(function)
        times.append(seconds)
    return min(times), result


def fastest_in_r(call: Callable[[], Any], budget: float = BUDGET_SECONDS) -> tuple[float, Any]:
    """As `fastest`, but of the time that a call of `reference_r` spends inside R."""
    times: list[float] = []
    while sum(times) < budget and len(times) < MOST_CALLS:
        times.append((fit := call()).seconds)
    return min(times), fit
