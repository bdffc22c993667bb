"""The clustering and the cluster lassos against the same compositions in R.

Those that need SGL or standGL run where the package is installed. Everywhere, "cugl" and "csgl"
also face SGL's recorded fits.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import pyrglm
import reference_r
from pyrglm.reference import ReferencePath
from pyrglm.reference.cluster import cluster_terms
from reference_r.clustering import cluster_history
from validation.parity import cluster_in_r
from validation.parity.cluster_in_r import Rows
from validation.parity.gaps import Case, Gap, case, close, same
from validation.parity.glmnet_problems import seeded
from validation.parity.recordings import FILES, Recording
from validation.parity.tolerances import Tolerance

_BOTH = ("gaussian", "binomial")
_SHAPES = {"tall": (80, 5), "wide": (40, 16)}  # rows and clusters
# The method, its R package, its composition, the families, and their shared options.
_COMPOSITIONS = (
    ("crl", "glmnet", cluster_in_r.crl, _BOTH, {}),
    ("crl+lasso", "glmnet", cluster_in_r.crl_lasso, _BOTH, {"cluster_lambda": [9, 0.15, 0.05]}),
    ("cgl", "grpreg", cluster_in_r.cgl_by_grpreg, _BOTH, {}),
    ("cgl", "standGL", cluster_in_r.cgl_by_stand_gl, _BOTH[:1], {}),
    ("ridged-cgl", "SGL", cluster_in_r.ridged_cgl, _BOTH, {"ridge": 0.2}),
    ("cugl", "SGL", cluster_in_r.csgl, _BOTH, {}),
    ("csgl", "SGL", cluster_in_r.csgl, _BOTH, {"alpha": 0.6}),
)
_RECORDED = ("sgl_linear_default", "sgl_linear_group_lasso", "sgl_logit_default")


def cases() -> Iterator[Case]:
    for method, rows in product(("canonical", "correlation"), (60, 12)):
        make = partial(_columns, seeded("clusters", str(rows)), rows, 5)
        yield case(f"cluster_features: {method}, {rows} rows", _same_history, make, method=method)
    for method, package, compose, families, options in _COMPOSITIONS:
        if package in ("SGL", "standGL") and not reference_r.is_installed(package):
            continue
        for family, shape in product(families, _SHAPES):
            name = f"cluster_lasso: {method} by {package}, {family}, {shape}"
            composition = {"method": method, "compose": compose, "options": options}
            measure = _no_worse_than_sgl if package == "SGL" else _same_fit
            yield case(name, measure, partial(_rows, family, shape), **composition)
    for family in _BOTH:
        name = f"cluster_lasso: crl by cv.glmnet, {family}"
        yield case(name, _same_as_cv_glmnet, partial(_rows, family, "tall"))
    for file in (file for file in FILES if file.stem in _RECORDED):
        name = f"cluster_lasso: recorded {file.stem.replace('_', ' ')}"
        yield case(name, _same_as_recorded, partial(Recording.read, file))


def _columns(rng: np.random.Generator, n: int, count: int) -> tuple[Any, Any]:
    """Clusters of 2 to 4 columns, in shuffled order and on uneven scales, with their labels."""
    labels = rng.permutation(np.arange(count).repeat(2 + np.arange(count) % 3))
    x = rng.normal(size=(n, count))[:, labels] + 0.6 * rng.normal(size=(n, len(labels)))
    return (x + rng.normal(size=len(labels))) * rng.uniform(0.5, 3, len(labels)), labels + 1


def _rows(family: str, shape: str) -> Rows:
    rng = seeded("cluster lasso", family, shape)
    x, labels = _columns(rng, *_SHAPES[shape])
    y = (x[:, :4] - x[:, :4].mean(axis=0)) @ [0.6, -0.5, 0.4, 0.3] + rng.normal(size=len(x))
    return Rows(x, y if family == "gaussian" else 1.0 * (y > 0), family, labels)


def _same_history(columns: tuple[Any, Any], method: str) -> Iterator[Gap]:
    x = columns[0]
    (partitions, rho), ours = cluster_history(x, method), pyrglm.cluster_features(x, method)
    yield close(Tolerance.FORMULA, "rho", ours.rho, rho)
    cut = rho.argmin() if method == "canonical" else np.diff(rho).argmin() + 1
    yield same("the default cut", ours.labels + 1, partitions[cut])
    for tau in np.linspace(rho.min() + 1e-6, 0.99, 4):
        labels = pyrglm.cluster_features(x, method, tau).labels
        yield same(f"the cut at {tau:.2f}", labels + 1, partitions[(rho <= tau).argmax()])


def _arguments(rows: Rows, method: str, options: Any) -> tuple[dict[str, Any], Any]:
    """pyrglm's options, and lambdas across the path."""
    given = {"clusters": rows.clusters, "family": rows.family, **options}
    top = pyrglm.cluster_lasso(rows.x, rows.y, method, nlambda=1, **given).lambda_[0]
    return given, top * np.geomspace(0.9, 0.1, 5)


def _same_fit(rows: Rows, method: str, compose: Callable[..., Any], options: Any) -> Iterator[Gap]:
    given, lambdas = _arguments(rows, method, options)
    cv = pyrglm.cv_cluster_lasso(rows.x, rows.y, method, lambda_=lambdas, nfolds=4, seed=1, **given)
    in_r = partial(compose, lambdas=lambdas, **options)
    yield Gap(Tolerance.VERIFY, "verify", cv.verify(rows.x, rows.y)["kkt"].max())
    yield close(Tolerance.COEFFICIENTS_R, "coef", cv.fit.coef(), in_r(rows))
    cvm, cvsd = cluster_in_r.cross_validated(rows, in_r, cv.foldid)
    yield close(Tolerance.CV_CURVE, "cvm", cv.cvm, cvm)
    yield close(Tolerance.CV_CURVE, "cvsd", cv.cvsd, cvsd)
    yield close(Tolerance.CV_CURVE, "the least loss", cvm[cv.index[0]], cvm.min())


def _no_worse_than_sgl(
    rows: Rows, method: str, compose: Callable[..., Any], options: Any
) -> Iterator[Gap]:
    """SGL stalls short of its optimum at some lambdas. There, pyrglm's objective must be lower."""
    given, lambdas = _arguments(rows, method, options)
    fit = pyrglm.cluster_lasso(rows.x, rows.y, method, lambda_=lambdas, **given)
    terms, table = cluster_terms(rows.x, rows.y, method, **given), compose(rows, lambdas, **options)
    theirs = ReferencePath(lambdas, table[0], table[1:])
    yield Gap(Tolerance.KKT, "kkt", terms.kkt(fit).max())
    yield Gap(
        Tolerance.OBJECTIVE, "excess", max(terms.objective(fit) / terms.objective(theirs) - 1)
    )
    converged = terms.kkt(theirs) <= Tolerance.COEFFICIENTS_R.limit
    yield Gap(Tolerance.R_GAVE_UP, "lambdas at which SGL stalled", 1 - converged.mean())
    yield close(Tolerance.COEFFICIENTS_R, "coef", fit.coef().loc[:, converged], table[:, converged])


def _same_as_cv_glmnet(rows: Rows) -> Iterator[Gap]:
    """With no scaling, every fold has the same means: the seed, grid and choices must agree too."""
    means = np.column_stack([rows.x[:, columns].mean(axis=1) for columns in rows.members])
    given = {"family": rows.family, "standardize": False, "seed": 3, "nfolds": 6}
    grid = {"nlambda": 12, "lambda_min_ratio": 0.02}
    ours = pyrglm.cv_cluster_lasso(rows.x, rows.y, "crl", clusters=rows.clusters, **given, **grid)
    path = reference_r.glmnet(means, rows.y, family=rows.family, standardize=False, fdev=0, **grid)
    yield close(Tolerance.LAMBDA, "lambda_", ours.lambda_, path.lambda_)
    cv = reference_r.cv_glmnet(
        means, rows.y, lambda_=path.lambda_, **given, **reference_r.CONVERGED
    )
    for name in ("cvm", "cvsd"):
        yield close(Tolerance.CV_CURVE, name, getattr(ours, name), getattr(cv, name))
    yield same("index", np.add(ours.index, 1), cv.index)


def _same_as_recorded(recording: Recording) -> Iterator[Gap]:
    """SGL's columns have length 1, and ours have a mean square of 1."""
    given, theirs = recording.arguments, recording.results
    x, alpha = given["x"], given.get("alpha", 0.95)
    fit = pyrglm.cluster_lasso(
        x,
        given["y"],
        **({"method": "csgl", "alpha": alpha} if alpha else {"method": "cugl"}),
        clusters=given["index"],
        family={"linear": "gaussian", "logit": "binomial"}[given["type"]],
        lambda_=theirs["lambdas"] * np.sqrt(len(x)),
    )
    beta = theirs["beta"] / theirs["x_transform.x_scale"][:, None]
    yield close(Tolerance.COEFFICIENTS_R, "beta", fit.beta, beta)
