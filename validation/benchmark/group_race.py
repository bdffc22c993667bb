"""Runs every contestant on one row with groups, and judges all their answers in the same way."""

import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

import pyrglm
import reference_r
from pyrglm.reference.group_lasso import grpreg_path
from pyrglm.reference.grpreg_terms import grpreg_terms
from pyrglm.reference.sparse_group import sgl_terms
from reference_r.sgl_packages import right_intercept
from validation.benchmark.group_rows import GroupRow
from validation.benchmark.race import PEER_PYTHONS, ROOT, Race, Timing
from validation.benchmark.timing import fastest, fastest_in_r

ADELIE = {"default": "adelie", "tight": "adelie at 1e-06"}


def race(row: GroupRow, peers: Sequence[str]) -> Race:
    x, y, group = row.data()
    ours = partial(getattr(pyrglm, row.function), n_jobs=1, progress=False, **row.options)
    native_call = partial(ours, x, y, group)
    native_call()  # compiles, or loads the compiled code
    seconds, fit = fastest(native_call)
    r_seconds, r_fit = time_r(row, x, y, group)
    if row.folds:
        fit, r_fit = fit.fit, r_fit.fit
    if row.penalty == "SGL":
        return Race(row, *_sgl_timings(row, (x, y, group), (seconds, fit), (r_seconds, r_fit)), {})
    if len(r_fit.lambda_) != len(fit.lambda_):
        raise RuntimeError(f"R fits {len(r_fit.lambda_)} lambdas, and pyrglm {len(fit.lambda_)}.")

    terms = grpreg_terms(x, y, group, row.penalty, row.family)

    def judged(seconds: float, path: Any) -> Timing:
        return Timing(seconds, terms.kkt(grpreg_path(path, row.family)).max())

    timings = {}
    if "adelie" in peers and row.penalty == "grLasso" and row.responses == 1:
        timings = time_adelie(row, (x, y, group), r_fit.lambda_, 2 + r_seconds, judged)
    return Race(row, judged(seconds, fit), judged(r_seconds, r_fit), timings)


def time_r(row: GroupRow, x: Any, y: Any, group: Any) -> tuple[float, Any]:
    """The least time that the call spends inside R, by the rule of `fastest`, and its result."""
    y = reference_r.surv(*y.T) if "grpsurv" in row.function else y
    return fastest_in_r(partial(getattr(reference_r, row.function), x, y, group, **row.options))


def time_adelie(
    row: GroupRow, data: Any, lambdas: Any, cap: float, judged: Callable[[float, Any], Timing]
) -> dict[str, Timing]:
    x, y, group = data
    job = {"x": x, "y": y, "sizes": np.bincount(group)[1:], "lambdas": lambdas}
    timings = dict.fromkeys(ADELIE.values(), Timing(cap, None))
    with tempfile.TemporaryDirectory() as name:
        np.savez(f"{name}/job.npz", **job, family=row.family, folds=row.folds, cap_seconds=cap)
        command = [PEER_PYTHONS["adelie"], "-m", "validation.benchmark.group_peer", name]
        process = subprocess.run(command, cwd=ROOT, check=False)
        if process.returncode != -signal.SIGALRM:
            process.check_returncode()
        for file in Path(name).glob("*.npz"):
            if file.stem in ADELIE:
                with np.load(file) as saved:
                    path = SimpleNamespace(**saved)
                timings[ADELIE[file.stem]] = judged(float(path.seconds), path)
    return timings


def _sgl_timings(row: GroupRow, data: Any, ours: Any, in_r: Any) -> list[Timing]:
    """R's logit intercept is wrong by a known formula, which is not held against it."""
    terms = sgl_terms(*data, row.options["type"])
    (_, fit), (_, r_fit) = ours, in_r
    a, r_a = 0.0, 0.0
    if row.family != "cox":
        a, r_a = fit.intercept, right_intercept(r_fit, data[1], row.options["type"])
    return [
        Timing(seconds, terms.kkt(terms.on_scale_of_x(each.lambdas, level, each.beta)).max())
        for (seconds, each), level in ((ours, a), (in_r, r_a))
    ]
