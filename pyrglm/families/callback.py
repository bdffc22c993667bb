"""A loss written in Python, called from compiled code through a shared buffer."""

from collections.abc import Callable

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.hooks import REQUEST_SIZE, Hook
from pyrglm.compiled.lanes import padded

Terms = Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]

# The buffer holds eta, the three terms, and then the request.
EXCHANGED = 8192
LOSS, SLOPE, BEND, _REQUEST = (part * EXCHANGED for part in range(1, 5))


def answer_terms(terms: Terms, y: Floats, weights: Floats) -> tuple[Floats, Hook]:
    """The buffer, and its hook. A request names a run of rows, and each one's count of eta."""
    exchange, absent = np.empty(_REQUEST + REQUEST_SIZE), np.ones(padded(len(y)), np.bool_)
    absent[: len(y)] = weights == 0
    y = np.where(absent, y[weights.argmax()], np.resize(y, len(absent)))
    parts = exchange[:_REQUEST].reshape(4, -1)

    def answer(first: int, end: int, width: int) -> None:
        part, rows = parts[:, : (end - first) * width], y[first:end]
        if width > 1:
            part, rows = part.reshape(4, -1, width), rows[:, None]
        part[1], part[2], part[3] = terms(rows, part[0])
        part[1:, absent[first:end]] = 0.0

    def flatten() -> None:
        parts[1:3], parts[3] = 0.0, 1.0  # a loss on which the solver soon stops

    return exchange, Hook(exchange, answer, flatten)
