"""How many threads a call uses, and waiting for them."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, TypeVar

from threadpoolctl import OpenBLASController, ThreadpoolController

Result = TypeVar("Result")

_BYTES_PER_THREAD = 1 << 23  # of a pass, from which another thread pays
_allowed: ContextVar[int | None] = ContextVar("threads", default=None)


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


def pass_threads(size: float = float("inf")) -> int:
    """The threads for a pass over so many bytes, within the limit of `blas_threads`."""
    if size < 2 * _BYTES_PER_THREAD:
        return 1
    return int(min(_allowed.get() or _cores(), size / _BYTES_PER_THREAD))


def in_shares(
    work: Callable[[slice], Result], length: int, threads: int, stop: threading.Event | None = None
) -> list[Result]:
    """`work` on equal parts of a range, a thread to each. An error or Ctrl-C sets `stop`."""
    if (threads := min(threads, length)) <= 1:
        return [work(slice(0, length))]
    parts = [slice(k * length // threads, (k + 1) * length // threads) for k in range(threads)]
    with ThreadPoolExecutor(threads - 1, "pyrglm-pass") as executor:
        try:
            futures = [executor.submit(work, part) for part in parts[1:]]
            first = work(parts[0])
            wait_for(futures)
        except BaseException:
            if stop is not None:
                stop.set()
            raise
    return [first, *(future.result() for future in futures)]


@lru_cache(1)
def _blas_libraries(modules: int) -> list[Any]:
    """An import can load another, so the answer is kept only while this count of them holds."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _set_threads(library: Any, count: int) -> None:
    library.set_num_threads(count)
    OpenBLASController.clear_controlling_thread()  # or no other thread could set it again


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
    """Hold BLAS, and this thread's passes over x, to `limit` threads. A lower limit stays."""
    token = _allowed.set(min(limit, _allowed.get() or limit))
    with _callers.lock:
        _callers.count += 1
        for library in _blas_libraries(len(sys.modules)):
            if (before := library.get_num_threads()) > limit:
                _callers.lowered.append((library, before))
                _set_threads(library, limit)
    try:
        yield
    finally:
        _allowed.reset(token)
        with _callers.lock:
            _callers.count -= 1
            while _callers.count <= 0 and _callers.lowered:
                library, before = _callers.lowered.pop()
                _set_threads(library, before)
