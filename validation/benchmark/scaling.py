"""How each model's time and memory grow from a usual problem to one of ten times the size."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

from validation.benchmark.calls import CALLS, Call
from validation.benchmark.tables import markdown_line, markdown_table, milliseconds
from validation.benchmark.timing import SHORT, fastest

Shape = tuple[int, int]

_TALL = (2000, 40), (20_000, 40)
_WIDE = (100, 1000), (100, 10_000)
_WIDE_BY_PAIRS = (100, 200), (100, 632)


def scaling_table() -> str:
    lines = (
        markdown_line(
            name,
            *_growth(call, *_TALL),
            *_growth(call, *_WIDE_BY_PAIRS if call.by_pairs else _WIDE),
        )
        for name, call in CALLS.items()
    )
    titles = "tall (ms)", "10 x the rows", "peak", "wide (ms)", "10 x the columns", "peak"
    return markdown_table(("call", *titles), lines)


def _growth(call: Call, usual: Shape, large: Shape) -> tuple[str, str, str]:
    x, y = call.data(*large)
    first, second = partial(call.fit, *call.data(*usual)), partial(call.fit, x, y)
    first()  # loads the compiled code
    second()
    before, after = (fastest(fit, SHORT)[0] for fit in (first, second))
    return milliseconds(before), f"{after / before:.1f}", f"{_peak_bytes(second) / x.nbytes:.1f}"


def _peak_bytes(fit: Callable[[], Any]) -> int:
    """Compiled code allocates nothing, so Python's own count misses only LAPACK's workspace."""
    tracemalloc.start()
    fit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
