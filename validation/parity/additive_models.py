"""Spline bases, and sparse additive models of the rat eye data, against grpreg."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import pyrglm
import reference_r
from validation.parity.gaps import Case, Gap, case, close, same
from validation.parity.glmnet_problems import seeded
from validation.parity.grpreg_cv import cross_validation
from validation.parity.grpreg_paths import whole_path
from validation.parity.grpreg_problems import GroupProblem
from validation.parity.tolerances import Tolerance

# conda-forge has gglasso for no R that has grpreg, so its data are read from the other R's library.
_GGLASSO_LIBRARY = Path(__file__).parents[2] / ".envs/r45/lib/R/library"
_BASES = (
    {},
    {"df": 4},
    {"df": 6},
    {"type": "bs"},
    {"type": "bs", "df": 7},
    {"type": "bs", "df": 4, "degree": 1},
)


def cases() -> Iterator[Case]:
    for options in _BASES:
        yield case(f"additive: expand_spline {options}", _additive, _curved, **options)
    for df in (1, 2):  # grpreg fails on these
        yield case(f"additive: natural splines, df {df}", _natural_splines, _curved, df=df)
    for penalty in ("grLasso", "grMCP"):
        yield case(f"additive: bardet, {penalty}", whole_path, partial(_bardet, penalty))
    make = partial(_bardet, "grLasso")
    yield case("additive: bardet, cv", cross_validation, make, seed=1, nfolds=3, nlambda=15)


def _bardet(penalty: str) -> GroupProblem:
    """The expression of 20 genes in 120 rats, each gene in five B-spline columns."""
    library = None if reference_r.is_installed("gglasso") else _GGLASSO_LIBRARY
    data = reference_r.dataset("bardet", "gglasso", library)
    options = {"lambda_min": 0.05}
    return GroupProblem(
        data["x"], data["y"], np.arange(1, 21).repeat(5), "gaussian", penalty, options
    )


def _curved() -> GroupProblem:
    rng = seeded("additive")
    x = np.column_stack(
        [rng.uniform(-2, 2, (90, 2)), rng.exponential(size=90), rng.normal(size=90)]
    )
    y = np.sin(2 * x[:, 0]) + x[:, 1] ** 2 + rng.normal(0, 0.5, 90)
    return GroupProblem(x, y, None, "gaussian", "grLasso", {"nlambda": 12, "lambda_min": 0.02})


def _natural_splines(problem: GroupProblem, df: int) -> Iterator[Gap]:
    expected = np.hstack([reference_r.call("splines", "ns", each, df=df) for each in problem.x.T])
    yield close(Tolerance.FORMULA, "basis", pyrglm.expand_spline(problem.x, df=df).x, expected)


def _additive(problem: GroupProblem, **options: Any) -> Iterator[Gap]:
    basis, r_basis = (each.expand_spline(problem.x, **options) for each in (pyrglm, reference_r))
    yield close(Tolerance.FORMULA, "basis", basis.x, r_basis.x)
    fit = replace(problem, x=basis).call(pyrglm)
    r_fit = replace(problem, x=r_basis).call(reference_r, **reference_r.GRPREG_CONVERGED)
    yield close(Tolerance.COEFFICIENTS_R, "beta", fit.beta, r_fit.beta)
    newx = 1.3 * problem.x[:20]  # some of it is beyond the boundary knots
    yield close(Tolerance.PREDICTION, "predict", fit.predict(newx), r_fit.predict(newx))
    for kind in ("contrast", "conditional"):
        view = {"lambda_": fit.lambda_[8], "partial": True, "type": kind}
        axes = fit.plot_spline("V1", ax=Figure().subplots(), **view)
        drawn = [line.get_xydata() for line in axes.lines]
        drawn += [np.asarray(points.get_offsets()) for points in axes.collections]
        r_drawn = r_fit.plot_spline("V1", **view)
        yield same(
            "the sizes of what is drawn", *(sorted({*map(len, each)}) for each in (drawn, r_drawn))
        )
        for expected in r_drawn:
            gaps = (
                close(Tolerance.PREDICTION, f"plot_spline, {kind}", each, expected)
                for each in drawn
            )
            yield min(gaps, key=lambda gap: gap.error)
