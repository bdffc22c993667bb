"""Fits to files several times the memory that they may use, each in a new process. Linux only."""

import math
import multiprocessing
import resource
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

import pyrglm
from pyrglm.inputs.large import as_blocks
from validation.benchmark.memory import status_bytes
from validation.benchmark.tables import markdown_line, markdown_table
from validation.benchmark.timing import timed

ALLOWED = 500_000_000  # bytes of private memory, on top of the process's own before the fit
SHAPES = {"wide": (1400, 360_000), "tall": (2_000_000, 250)}  # 2 GB each, in float32
_CHUNKS = {"wide": (1400, 3000), "tall": (20_000, 250)}
_SIGNALS = 20


class Case(NamedTuple):
    shape: str
    store: str
    family: str
    function: str = "glmnet"
    nlambda: int = 100
    share: float = 1.0  # of the longer side


CASES = (
    Case("wide", "memmap", "gaussian"),
    Case("wide", "memmap", "binomial"),
    Case("wide", "Dask", "gaussian"),
    Case("tall", "memmap", "gaussian", "cv_glmnet"),
    Case("tall", "Dask", "gaussian", "cv_glmnet"),
    Case("tall", "memmap", "binomial", nlambda=10),
)
SCALING = [
    Case(shape, "memmap", "gaussian", nlambda=5, share=share)
    for shape in SHAPES
    for share in (0.1, 0.3, 1.0)
]


class Outcome(NamedTuple):
    size: int
    lambdas: int
    seconds: float
    pass_seconds: list[float]
    peak: int
    kkt: float


def large_data_tables() -> str:
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, mp_context=spawn, max_tasks_per_child=1) as pool,
    ):
        for shape in SHAPES:
            _write(Path(folder), shape)
        fits = list(pool.map(partial(_measure, Path(folder), True), CASES))
        sizes = list(pool.map(partial(_measure, Path(folder), False), SCALING))
    lines = (
        markdown_line(
            "{} {} x {}, {}, `{}`, {}".format(
                case.shape, *SHAPES[case.shape], case.family, case.function, case.store
            ),
            f"{fit.lambdas}",
            f"{len(fit.pass_seconds)}",
            f"{fit.peak / 1e6:.0f}",
            f"{fit.seconds:.1f}",
            f"{fit.kkt:.0e}",
        )
        for case, fit in zip(CASES, fits, strict=True)
    )
    by_size = (
        markdown_line(
            case.shape,
            f"{fit.size / 1e6:.0f}",
            f"{(longest := max(fit.pass_seconds)):.2f}",
            f"{longest / fit.size * 1e9:.2f}",
        )
        for case, fit in zip(SCALING, sizes, strict=True)
    )
    return "\n\n".join(
        (
            markdown_table(("fit", "lambdas", "passes", "peak (MB)", "seconds", "kkt"), lines),
            markdown_table(("x", "size (MB)", "longest pass (s)", "seconds per GB"), by_size),
        )
    )


def _write(folder: Path, shape: str) -> None:
    """Independent normal columns, along the longer side of the file; and their signal."""
    rng, is_wide = np.random.default_rng(8), shape == "wide"
    x = np.lib.format.open_memmap(folder / f"{shape}.npy", "w+", np.float32, SHAPES[shape], is_wide)
    for part in np.array_split(x.T if is_wide else x, 100):
        rng.standard_normal(dtype=np.float32, out=part)
    x.flush()
    np.save(folder / f"{shape}-signal.npy", x[:, :_SIGNALS] @ rng.normal(size=_SIGNALS))


def _chunk(path: Path, block_info: Any) -> np.ndarray:
    place = tuple(slice(*ends) for ends in block_info[None]["array-location"])
    return np.array(np.load(path, mmap_mode="r")[place])


def _data(folder: Path, case: Case) -> tuple[Any, np.ndarray]:
    x = np.load(path := folder / f"{case.shape}.npy", mmap_mode="r")
    kept = slice(int(case.share * max(x.shape)))
    x = x[:, kept] if case.shape == "wide" else x[kept]
    rng, signal = np.random.default_rng(9), np.load(folder / f"{case.shape}-signal.npy")[: len(x)]
    y = signal + signal.std() * rng.normal(size=len(x)) / 2
    if case.store == "Dask":
        import dask.array as da

        chunks = da.core.normalize_chunks(_CHUNKS[case.shape], x.shape)
        x = da.map_blocks(partial(_chunk, path), chunks=chunks, meta=np.empty((0, 0), x.dtype))
    return x, y > 0 if case.family == "binomial" else y


def _measure(folder: Path, verifies: bool, case: Case) -> Outcome:
    x, y = _data(folder, case)
    fit = partial(getattr(pyrglm, case.function), family=case.family, n_jobs=1)
    corner = (slice(200), slice(6000)) if case.shape == "wide" else (slice(6000), slice(200))
    fit(x[corner], y[corner[0]], nlambda=5)  # loads the compiled code
    kind, passes = type(as_blocks(x, "x")), []
    reduce, done, before = kind.reduce, threading.Event(), status_bytes("RssAnon")
    peaks = [before]

    def clocked(*arguments: Any) -> Any:
        seconds, results = timed(lambda: reduce(*arguments))
        passes.append(seconds)
        return results

    def watch() -> None:
        while not done.wait(0.005):
            peaks[0] = max(peaks[0], status_bytes("RssAnon"))

    (watcher := threading.Thread(target=watch)).start()
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (status_bytes("VmData") + ALLOWED, hard))
    try:
        with patch.object(kind, "reduce", clocked):
            seconds, found = timed(lambda: fit(x, y, nlambda=case.nlambda))
    finally:
        done.set()
        watcher.join()
    resource.setrlimit(resource.RLIMIT_DATA, (hard, hard))
    path = getattr(found, "glmnet_fit", found)
    kkt = path.verify(x, y)["kkt"].max() if verifies else math.nan
    return Outcome(x.nbytes, len(path.lambda_), seconds, passes, peaks[0] - before, kkt)
