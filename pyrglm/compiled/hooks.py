"""Calls from compiled code to Python."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner

REQUEST_SIZE = 4  # three numbers, and the address of what answers


@intrinsic
def _call(typing: Any, address: Any) -> Any:
    """Call the function whose address has the bits of this double."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = ir.FunctionType(ir.VoidType(), ()).as_pointer()
        builder.call(builder.inttoptr(builder.bitcast(args[0], ir.IntType(64)), pointer), ())

    return types.none(address), build


@inner
def ask(exchange: Floats, first: int, second: int, third: int) -> None:
    """Have the `Hook` on this buffer answer, with these arguments."""
    at = len(exchange) - REQUEST_SIZE
    exchange[at], exchange[at + 1], exchange[at + 2] = first, second, third
    _call(exchange[at + 3])


class Hook:
    """Answers requests, which take up the end of `exchange`, for as long as it lives.

    An exception waits for `raise_failure`. From then on `give_up` answers.
    """

    def __init__(
        self, exchange: Floats, answer: Callable[[int, int, int], None], give_up: Callable[[], None]
    ) -> None:
        self._failures: list[BaseException] = []
        answers = _answers(exchange[-REQUEST_SIZE:-1], answer, give_up, self._failures)
        next(answers)
        self._function = ctypes.CFUNCTYPE(None)(answers.__next__)
        exchange[-1:] = np.frombuffer(bytes(self._function))

    def raise_failure(self) -> None:
        if self._failures:
            raise self._failures[0]


def _answers(
    request: Floats,
    answer: Callable[..., None],
    give_up: Callable[[], None],
    failures: list[BaseException],
) -> Iterator[None]:
    """A generator resumes inside its `try`, where a function would meet Ctrl-C ahead of it."""
    try:
        while True:
            yield
            answer(*map(int, request.tolist()))
    except GeneratorExit:
        raise
    except BaseException as error:
        failures.append(error)
    while True:
        give_up()
        yield
