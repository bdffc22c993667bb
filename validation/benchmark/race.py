"""Runs every contestant on one row, and judges all their answers in the same way."""

import json
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

import pyrglm
import reference_r
from pyrglm.interop.counterpart import for_r
from pyrglm.reference import ReferencePath, glmnet_kkt
from validation.benchmark.group_rows import GroupRow
from validation.benchmark.peers import Job, has_solver
from validation.benchmark.rows import Row
from validation.benchmark.timing import BUDGET_SECONDS, MOST_CALLS, fastest
from validation.parity.glmnet_comparisons import Path as FittedPath
from validation.parity.glmnet_problems import Problem

ROOT = Path(__file__).parents[2]
PEER_PYTHONS = {"adelie": str(ROOT / ".envs/adelie/bin/python"), "sklearn": sys.executable}


@dataclass(frozen=True)
class Timing:
    seconds: float
    kkt: float | None  # None: stopped after `seconds`, with no answer


@dataclass(frozen=True)
class Race:
    row: Row | GroupRow
    native: Timing
    r: Timing
    peers: dict[str, Timing]  # those with a solver for this problem

    @property
    def against_r(self) -> float:
        return self.r.seconds / self.native.seconds

    @property
    def fastest_peer(self) -> Timing | None:
        return min(self.peers.values(), key=lambda timing: timing.seconds, default=None)

    @property
    def against_peers(self) -> float | None:
        return self.fastest_peer and self.fastest_peer.seconds / self.native.seconds


def race(row: Row, peers: Sequence[str]) -> Race:
    x, y = row.data()
    options = row.model.options | {"alpha": row.alpha}
    function = "cv_glmnet" if row.folds else "glmnet"
    arguments = options | ({"nfolds": row.folds, "seed": 1} if row.folds else {})

    def judged(seconds: float, path: Any) -> Timing:
        objective = Problem(x, y, options).objective_options
        return Timing(seconds, glmnet_kkt(path, x, y, **objective).max())

    ours = {"solver": row.solver, "n_jobs": 1, "progress": False}
    native_call = partial(getattr(pyrglm, function), x, y, **ours, **arguments)
    native_call()  # compiles, or loads the compiled code
    seconds, fit = fastest(native_call)
    r_fit = getattr(reference_r, function)(**for_r(x=x, y=y, **arguments))
    r_seconds = r_fit.least_seconds(BUDGET_SECONDS, MOST_CALLS)
    if row.folds:
        fit, r_fit = fit.glmnet_fit, r_fit.glmnet_fit
    # R's first ridge solution is for an infinite lambda by design, which is not held against it.
    judged_from = slice(1 if row.alpha == 0 else 0, None)
    r_timing = judged(r_seconds, FittedPath.of(r_fit, judged_from))

    job = Job(row.family, row.alpha, row.folds, cap_seconds=1 + 1.5 * r_seconds)
    entered = [peer for peer in peers if has_solver(peer, row.family, row.alpha, row.folds)]
    timings = {}
    for peer in entered:
        with tempfile.TemporaryDirectory() as name:
            _save_job(Path(name), job, x, y, r_fit.lambda_)
            answer = _run_peer(peer, Path(name))
        timings[peer] = judged(*answer) if answer else Timing(job.cap_seconds, None)
    return Race(row, judged(seconds, fit), r_timing, timings)


def _save_job(folder: Path, job: Job, x: Any, y: np.ndarray, lambdas: np.ndarray) -> None:
    (folder / "job.json").write_text(json.dumps(job._asdict()))
    if sparse.issparse(x):
        sparse.save_npz(folder / "x.npz", x, compressed=False)
        np.savez(folder / "data.npz", y=y, lambdas=lambdas)
    else:
        np.savez(folder / "data.npz", x=x, y=y, lambdas=lambdas)


def _run_peer(peer: str, folder: Path) -> tuple[float, ReferencePath] | None:
    """The peer's time and path, or None if it reached the cap."""
    command = [PEER_PYTHONS[peer], "-m", "validation.benchmark.peers", peer, str(folder)]
    process = subprocess.run(command, cwd=ROOT, check=False)
    if process.returncode == -signal.SIGALRM:
        return None
    process.check_returncode()
    with np.load(folder / f"{peer}.npz") as saved:
        return float(saved["seconds"]), ReferencePath(saved["lambda_"], saved["a0"], saved["beta"])
