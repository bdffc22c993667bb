"""The peak memory that a fit needs on top of its data, each in a new process. Linux only."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pyrglm
from validation.benchmark.rows import Row

ROWS = (
    Row("wide", "gaussian", 500, 50_000, "independent", order="C"),
    Row("wide", "binomial", 500, 50_000, "independent"),
    Row("tall", "gaussian", 250_000, 100, "independent"),
    Row("tall", "binomial", 250_000, 100, "independent", order="C"),
)


class MemoryUse(NamedTuple):
    name: str
    x_bytes: int
    extra_bytes: int


def memory_use() -> list[MemoryUse]:
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, mp_context=spawn, max_tasks_per_child=1) as pool:
        return list(pool.map(_measure, ROWS))


def _measure(row: Row) -> MemoryUse:
    x, y = row.data()
    corner = x[: row.n // 5, : row.p // 5].copy(order=row.order)
    pyrglm.glmnet(corner, y[: len(corner)], family=row.family, n_jobs=1)  # loads the compiled code
    Path("/proc/self/clear_refs").write_text("5")  # restarts the record of the peak
    before = status_bytes("VmRSS")
    pyrglm.glmnet(x, y, family=row.family, n_jobs=1)
    return MemoryUse(row.name, x.nbytes, status_bytes("VmHWM") - before)


def status_bytes(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(rf"{field}:\s+(\d+) kB", status)[0])
