"""How many threads a call uses, and waiting for them."""

import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def resolve_n_jobs(n_jobs: int | None) -> int:
    """A count of threads: None and -1 mean the process's cores, -2 all but one, and so on."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    return max(1, _cores() + 1 + (n_jobs or -1))


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def wait_for(futures: Iterable[Future[Any]]) -> None:
    """Wait for all of these, and raise the first error.

    It wakes now and then, because Ctrl-C does not end a wait once Polars has been imported.
    """
    pending = set(futures)
    while pending:
        done, pending = wait(pending, 0.1, FIRST_EXCEPTION)
        for future in done:
            future.result()


@cache
def _blas_libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


class _Callers:
    """BLAS has one limit for the process: the first caller in sets it, the last out restores it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.count = 0
        self.lowered: list[tuple[Any, int]] = []


_callers = _Callers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _Callers.__init__(_callers))


@contextmanager
def blas_threads(limit: int) -> Iterator[None]:
    """Hold BLAS to at most `limit` threads. A lower limit that the user has set stays."""
    with _callers.lock:
        _callers.count += 1
        for library in _blas_libraries():
            if (before := library.get_num_threads()) > limit:
                _callers.lowered.append((library, before))
                library.set_num_threads(limit)
    try:
        yield
    finally:
        with _callers.lock:
            _callers.count -= 1
            while _callers.count <= 0 and _callers.lowered:
                library, before = _callers.lowered.pop()
                library.set_num_threads(before)
