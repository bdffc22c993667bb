"""A loss written in Python, called from compiled code through a shared buffer."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner
from pyrglm.compiled.lanes import padded

Terms = Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]

# The buffer holds eta, the three terms, and then the request.
EXCHANGED = 8192
LOSS, SLOPE, BEND, _REQUEST = (part * EXCHANGED for part in range(1, 5))
_ADDRESS = _REQUEST + 3


@intrinsic
def _call(typing: Any, address: Any) -> Any:
    """Call the function whose address has the bits of this double."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = ir.FunctionType(ir.VoidType(), ()).as_pointer()
        builder.call(builder.inttoptr(builder.bitcast(args[0], ir.IntType(64)), pointer), ())

    return types.none(address), build


@inner
def ask(exchange: Floats, first: int, end: int, width: int) -> None:
    """Have the terms filled in for these rows, each with `width` values of eta."""
    exchange[_REQUEST], exchange[_REQUEST + 1], exchange[_REQUEST + 2] = first, end, width
    _call(exchange[_ADDRESS])


class Callback:
    """Answers requests on `exchange` while it lives. An exception waits for `raise_failure`."""

    def __init__(self, terms: Terms, y: Floats, weights: Floats) -> None:
        self.exchange = np.empty(_ADDRESS + 1)
        self._failures: list[BaseException] = []
        answers = _answers(terms, y, weights, self.exchange, self._failures)
        next(answers)
        self._function = ctypes.CFUNCTYPE(None)(answers.__next__)
        self.exchange[_ADDRESS:] = np.frombuffer(bytes(self._function))

    def raise_failure(self) -> None:
        if self._failures:
            raise self._failures[0]


def _answers(
    terms: Terms, y: Floats, weights: Floats, exchange: Floats, failures: list[BaseException]
) -> Iterator[None]:
    """A generator resumes inside its `try`, where a function would meet Ctrl-C ahead of it."""
    absent = np.ones(padded(len(y)), np.bool_)
    absent[: len(y)] = weights == 0
    y = np.where(absent, y[weights.argmax()], np.resize(y, len(absent)))
    parts, request = exchange[:_REQUEST].reshape(4, -1), exchange[_REQUEST:_ADDRESS]
    try:
        while True:
            yield
            first, end, width = map(int, request.tolist())
            part, rows = parts[:, : (end - first) * width], y[first:end]
            if width > 1:
                part, rows = part.reshape(4, -1, width), rows[:, None]
            part[1], part[2], part[3] = terms(rows, part[0])
            part[1:, absent[first:end]] = 0.0
    except GeneratorExit:
        raise
    except BaseException as error:
        failures.append(error)
    parts[1:3], parts[3] = 0.0, 1.0  # a flat loss, on which the solver soon stops
    while True:
        yield
