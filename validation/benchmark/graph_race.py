"""The graphical lasso's rows, and their race against glasso, glassoFast and huge at defaults."""

import math
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pyrglm
import reference_r
from pyrglm.reference import glasso_kkt
from validation.benchmark.race import ROOT, Race, Timing
from validation.benchmark.timing import BUDGET_SECONDS, MOST_CALLS, fastest, fastest_in_r
from validation.graphs import correlations, rows_from_graph, stock_returns

GRAPH_PEERS = ("glassoFast", "huge")

_RSCRIPT = ROOT / ".envs/glassofast/bin/Rscript"
_MOST_FOR_GLASSO = 500  # variables; on more it would take longer than all the rest
# rho, in units of the sampling error sqrt(log(p) / n).
_STRENGTHS = {"sparse": 1.3, "banded": 1.3, "dense": 0.4}


class GraphRow(NamedTuple):
    kind: str
    p: int

    @property
    def name(self) -> str:
        return f"{self.kind}, p = {self.p}"

    def problem(self) -> tuple[np.ndarray, float]:
        """Correlations, of 2p rows if they are drawn, and rho."""
        if self.kind == "stocks":
            return correlations(stock_returns()[:, : self.p]), 0.3
        x = rows_from_graph(self.kind, 2 * self.p, self.p, seed=1)
        return correlations(x), _STRENGTHS[self.kind] * math.sqrt(math.log(self.p) / len(x))


GRAPHS = [
    *(GraphRow(kind, p) for kind in ("sparse", "banded") for p in (50, 150, 400, 1000, 2000)),
    *(GraphRow("dense", p) for p in (50, 150, 400)),
    GraphRow("stocks", 452),
]


def race(row: GraphRow, peers: Sequence[str]) -> Race:
    s, rho = row.problem()

    def judged(seconds: float, wi: np.ndarray) -> Timing:
        return Timing(seconds, glasso_kkt(wi, s, rho))

    native_call = partial(pyrglm.glasso, s, rho, n_jobs=1)
    native_call()  # compiles, or loads the compiled code
    seconds, fit = fastest(native_call)
    native, in_r, timings = judged(seconds, fit.wi), None, {}
    if row.p <= _MOST_FOR_GLASSO:
        seconds, fit = fastest_in_r(partial(reference_r.glasso, s, rho))
        in_r = judged(seconds, fit.wi)
    if "glassoFast" in peers:
        timings["glassoFast"] = judged(*_time_glassofast(s, rho))
    if "huge" in peers:
        seconds, fit = fastest_in_r(partial(reference_r.huge_glasso, s, rho))
        timings["huge"] = judged(seconds, fit.icov[0])
    return Race(row, native, in_r, timings)


def _time_glassofast(s: np.ndarray, rho: float) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        s.tofile(f"{folder}/s")
        settings = map(str, (len(s), rho, BUDGET_SECONDS, MOST_CALLS))
        command = [_RSCRIPT, Path(__file__).with_name("glassofast.R"), folder, *settings]
        # This process's own R has set variables that would mislead another.
        clean = {"PATH": "/usr/bin:/bin", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run(command, env=clean, check=True)
        saved = np.fromfile(f"{folder}/fit")
    return saved[0], saved[1:].reshape(s.shape)
