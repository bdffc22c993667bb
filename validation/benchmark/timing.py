"""One timing rule for every contestant. The peers' environments import it too."""

import time
from collections.abc import Callable
from typing import Any

_BUDGET_SECONDS = 0.7
_MOST_CALLS = 100


def timed(function: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def fastest(timed_call: Callable[[], tuple[float, Any]]) -> tuple[float, Any]:
    """The least time over repeated calls that each return (seconds, result), and a result."""
    times: list[float] = []
    while sum(times) < _BUDGET_SECONDS and len(times) < _MOST_CALLS:
        seconds, result = timed_call()
        times.append(seconds)
    return min(times), result
