"""The graphical lasso against converged R and cvxpy, on drawn and real data; and R's faults."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import pyrglm
import reference_r
from pyrglm import reference
from reference_r import GLASSO_CONVERGED
from validation.graphs import correlations, pitprops, rows_from_graph, stock_returns
from validation.parity.gaps import Case, Gap, case, close, same
from validation.parity.tolerances import Tolerance

_MOST_FOR_CVXPY = 13  # variables
_VARIANTS = ("scalar", "vector", "matrix", "zero", "free diagonal", "approx", "approx and zero")


def cases() -> Iterator[Case]:
    shapes = {"sparse": (40, 12), "banded": (15, 40), "dense": (90, 30)}
    for (kind, shape), variant in product(shapes.items(), _VARIANTS):
        yield case(
            f"glasso: {kind}, {variant}", _fit, partial(_drawn, kind, *shape), variant=variant
        )
    for variant in _VARIANTS:
        yield case(f"glasso: pitprops, {variant}", _fit, pitprops, variant=variant)
    yield case("glasso: pitprops, zero and no penalty", _fit, pitprops, variant="zero", rho=0.0)
    yield case("glasso: 452 stocks", _fit, partial(_stocks, 452), variant="scalar", rho=0.45)
    for variant in ("free diagonal", "approx"):
        yield case(f"glasso: 80 stocks, {variant}", _fit, partial(_stocks, 80), variant=variant)
    for name, options in {
        "default": {},
        "unsorted": {"rholist": [0.2, 0.1, 0.3, 0.15], "penalize_diagonal": False},
        "approx": {"rholist": [0.2, 0.1], "approx": True},
    }.items():
        yield case(f"glassopath: pitprops, {name}", _path, pitprops, **options)
    yield case("glasso: a warm start from R's fit", _warm, partial(_drawn, "dense", 90, 30))
    yield case("cv_glasso: 25 stocks", _cross_validated, lambda: stock_returns()[:300, :25])
    yield case("glasso: compare_with_r", _compared, partial(rows_from_graph, "dense", 40, 12, 1))
    yield case("glasso: where R is wrong", _faults, partial(_drawn, "sparse", 200, 100))


def _drawn(kind: str, n: int, p: int) -> np.ndarray:
    return np.cov(rows_from_graph(kind, n, p, seed=p) * np.linspace(0.7, 1.5, p), rowvar=False)


def _stocks(count: int) -> np.ndarray:
    return correlations(stock_returns()[:, :count])


def _arguments(p: int, variant: str, rho: float) -> dict[str, Any]:
    rng = np.random.default_rng(p)
    spread = rng.uniform(0.5, 1.5, (p, p))
    rhos = {"vector": rho * spread[0], "matrix": rho * (spread + spread.T) / 2}
    arguments = {"rho": rhos.get(variant, rho), "penalize_diagonal": variant != "free diagonal"}
    if "zero" in variant:
        arguments["zero"] = np.argwhere(np.triu(spread < 0.7, 1))
    return arguments


def _fit(s: np.ndarray, variant: str, rho: float = 0.1) -> Iterator[Gap]:
    arguments, approx = _arguments(len(s), variant, rho), "approx" in variant
    fit = pyrglm.glasso(s, nobs=100, approx=approx, **arguments)
    in_r = reference_r.glasso(s, nobs=100, approx=approx, **arguments, **GLASSO_CONVERGED)
    yield Gap(Tolerance.VERIFY, "verify", fit.verify(s)["kkt"].item())
    yield from _matrices(fit, in_r)
    if not approx:
        yield Gap(Tolerance.KKT, "conditions", reference.glasso_kkt(fit.wi, s, **arguments))
        yield close(Tolerance.OBJECTIVE, "loglik", fit.loglik, in_r.loglik)
    if len(s) <= _MOST_FOR_CVXPY:
        exact = reference.glasso(s, approx=approx, **arguments)
        yield close(Tolerance.COEFFICIENTS_CVXPY, "wi against cvxpy", fit.wi, exact)


def _matrices(fit: Any, in_r: Any) -> Iterator[Gap]:
    yield close(Tolerance.COEFFICIENTS_R, "wi", fit.wi, in_r.wi)
    yield close(Tolerance.COEFFICIENTS_R, "w", fit.w, in_r.w)
    yield same("edges", fit.wi != 0, abs(in_r.wi) > 1e-12 * abs(in_r.wi).max(), Tolerance.DF)
    yield same("errflag", fit.errflag, in_r.errflag)


def _path(s: np.ndarray, **options: Any) -> Iterator[Gap]:
    path = pyrglm.glassopath(s, **options)
    in_r = reference_r.glassopath(s, **options, **GLASSO_CONVERGED)
    yield close(Tolerance.LAMBDA, "rholist", path.rholist, in_r.rholist)
    yield Gap(Tolerance.VERIFY, "verify", path.verify(s)["kkt"].max())
    yield from _matrices(path, in_r)


def _warm(s: np.ndarray) -> Iterator[Gap]:
    rough = reference_r.glasso(s, 0.12)
    start = {"start": "warm", "w_init": rough.w, "wi_init": rough.wi}
    in_r = reference_r.glasso(s, 0.1, **start, **GLASSO_CONVERGED)
    yield from _matrices(pyrglm.glasso(s, 0.1, **start), in_r)


def _cross_validated(x: np.ndarray) -> Iterator[Gap]:
    """R has no such function, so this is a loop over its folds and its fits."""
    cv, (n, p) = pyrglm.cv_glasso(x, nrho=5, rho_min_ratio=0.1, nfolds=3, seed=4), x.shape
    reference_r.call("base", "set.seed", 4)
    foldid = reference_r.call("base", "sample", np.arange(n) % 3 + 1)
    yield same("folds", cv.foldid, foldid)
    losses = np.zeros(len(cv.rholist))
    for fold, (k, rho) in product((1, 2, 3), enumerate(cv.rholist)):
        training = x[foldid != fold]
        z = (x[foldid == fold] - training.mean(axis=0)) / training.std(axis=0)
        wi = reference_r.glasso(correlations(training), rho, **GLASSO_CONVERGED).wi
        constant = p * np.log(2 * np.pi) + np.log(training.var(axis=0)).sum()
        losses[k] += (np.vdot(z @ wi, z) + len(z) * (constant - np.linalg.slogdet(wi)[1])) / (2 * n)
    yield close(Tolerance.CV_CURVE, "cvm", cv.cvm, losses)


def _compared(x: np.ndarray) -> Iterator[Gap]:
    s = correlations(x)
    for fit, data in (
        (pyrglm.glasso(s, np.linspace(0.02, 0.2, 12), zero=(0, 1), penalize_diagonal=False), s),
        (pyrglm.glassopath(s, [0.02, 1.5]), s),
        (pyrglm.glassopath(s, [0.05, 0.1], approx=True), s),
        (pyrglm.cv_glasso(x, [0.01, 0.1], seed=1), x),
    ):
        default, converged = fit.compare_with_r(data).table.itertuples()
        yield Gap(Tolerance.COEFFICIENTS_R, "converged R", converged.coefficient_gap)
        yield same("lower objective", converged.lower, "equal")
        yield same("default R stops short", default.kkt > converged.kkt, True)


def _faults(s: np.ndarray) -> Iterator[Gap]:
    """Each pair is whether R, and then pyrglm, shows the fault."""
    fitters = reference_r.glasso, pyrglm.glasso
    asymmetric = [(wi != wi.T).any() for wi in (fit(s, 0.05).wi for fit in fitters)]
    yield same("asymmetric wi", asymmetric, [True, False])
    overflows = [np.isinf(fit(1e4 * s, 2e3, nobs=200).loglik).any() for fit in fitters]
    yield same("loglik overflows", overflows, [True, False])
    large = 1e12 * np.array([[1, 0.5], [0.5, 1]])
    ignored = [fit(large, 1e9, zero=[[0, 1]]).wi[0, 1] != 0 for fit in fitters]
    yield same("zero is ignored", ignored, [True, False])
