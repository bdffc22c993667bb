"""Small fits whose only purpose is to compile the solvers and leave them in numba's cache.

The solver picks its form from the shape of the problem, so each model is fitted on several shapes.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

import pyrglm
from pyrglm.arrays import Floats

# Rows, columns, and the share of entries that sparse x has.
_SHAPES = ((200, 12, 0.5), (60, 400, 0.2), (900, 640, 0.02))
_SHORT_PATH: dict[str, Any] = {"nlambda": 12, "lambda_min_ratio": 0.1}
_PLAIN_FAMILIES = ("gaussian", "binomial", "poisson")
_NAMED_FAMILIES = (*_PLAIN_FAMILIES, "multinomial", "mgaussian", "cox")


class _Data(NamedTuple):
    x: Any
    signal: Floats

    @property
    def dense(self) -> Floats:
        return self.x if isinstance(self.x, np.ndarray) else self.x.toarray()

    @property
    def groups(self) -> np.ndarray:
        return 1 + np.arange(self.x.shape[1]) // 4

    def y(self, family: str) -> Any:
        signal = self.signal
        if family == "cox":
            return pyrglm.surv(np.exp(-signal), np.arange(len(signal)) % 4 > 0)
        return {
            "gaussian": signal,
            "binomial": signal > 0,
            "poisson": np.floor(np.exp(signal)),
            "multinomial": np.digitize(signal, [-0.4, 0.4]),
            "mgaussian": np.column_stack([signal, np.abs(signal)]),
        }[family]


def _data_sets(with_sparse: bool) -> Iterator[_Data]:
    rng = np.random.default_rng(0)
    for n, p, density in _SHAPES:
        x = rng.normal(size=(n, p))
        forms: list[Any] = [x, np.asfortranarray(x)]
        if with_sparse:
            forms.append(sparse.csc_array(x * (rng.random((n, p)) < density)))
        for form in forms:
            signal = form[:, :8].sum(axis=1) + rng.normal(size=n)
            yield _Data(form, (signal - signal.mean()) / signal.std())


def _elastic_nets(data: _Data, y: Any, **options: Any) -> None:
    for alpha in (1, 0.02, 0):
        cv = pyrglm.cv_glmnet(data.x, y, nfolds=3, seed=1, alpha=alpha, **_SHORT_PATH, **options)
    cv.predict(data.x)


def _named_family(family: str, data: _Data) -> None:
    y = data.y(family)
    _elastic_nets(data, y, family=family)
    if family in _PLAIN_FAMILIES:  # on to where most columns are in the model
        pyrglm.glmnet(data.x, y, family=family, alpha=0.02, nlambda=30, lambda_min_ratio=1e-3)
        pyrglm.glmnet(data.x, y, family=family, alpha=0, lower_limits=0, **_SHORT_PATH)
    if family == "multinomial":
        _elastic_nets(data, y, family=family, type_multinomial="grouped")
    fit = pyrglm.glmnet(data.x, y, family=family, relax=True, nlambda=4, lambda_min_ratio=0.5)
    pyrglm.assess_glmnet(fit, data.x, y)


def _family_objects(data: _Data) -> None:
    families = pyrglm.families
    _elastic_nets(data, data.y("binomial"), family=families.binomial(link="probit"))
    _elastic_nets(data, np.exp(data.signal), family=families.gamma(link="log"))


def _r_solver(data: _Data) -> None:
    for family in _NAMED_FAMILIES:
        pyrglm.glmnet(data.x, data.y(family), family=family, solver="r", **_SHORT_PATH)
    probit = pyrglm.families.binomial(link="probit")
    pyrglm.glmnet(data.x, data.y("binomial"), family=probit, solver="r", **_SHORT_PATH)


def _grpreg(data: _Data) -> None:
    for penalty in ("grLasso", "grMCP", "gel"):
        options: dict[str, Any] = {"penalty": penalty, "nlambda": 8, "lambda_min": 0.3, "nfolds": 3}
        for family in _PLAIN_FAMILIES:
            pyrglm.cv_grpreg(data.x, data.y(family), data.groups, family=family, seed=1, **options)
        pyrglm.cv_grpsurv(data.x, data.y("cox"), data.groups, seed=1, **options)
    pyrglm.gbridge(data.x[:, :12], data.y("gaussian"), data.groups[:12], nlambda=5)


def _sgl(data: _Data) -> None:
    options: dict[str, Any] = {"nlam": 6, "nfold": 3, "seed": 1}
    for kind, family in {"linear": "gaussian", "logit": "binomial", "cox": "cox"}.items():
        pyrglm.cv_sgl(data.x, data.y(family), data.groups, type=kind, min_frac=0.3, **options)
    for kind, family in {"linear": "gaussian", "logit": "binomial", "ridge": "gaussian"}.items():
        y = data.y(family)
        pyrglm.cv_stand_gl(y, data.x, data.groups, family=kind, min_lam_frac=0.3, **options)


def _glinternet(data: _Data) -> None:
    x = data.dense[:, :30]
    mixed = np.column_stack([x, x[:, :2] > 0]), [1] * x.shape[1] + [2, 2]
    options: dict[str, Any] = {"n_lambda": 8, "lambda_min_ratio": 0.1, "n_folds": 3, "seed": 1}
    for family in ("gaussian", "binomial"):
        for columns, levels in ((x, 1), mixed):
            pyrglm.cv_glinternet(columns, data.y(family), levels, family=family, **options)


def _cluster_lassos(data: _Data) -> None:
    pyrglm.cluster_features(data.x[:, :12])
    for family in ("gaussian", "binomial"):
        for method in ("crl+lasso", "cgl", "ridged-cgl", "csgl"):
            options = {"clusters": data.groups, "family": family, **_SHORT_PATH}
            pyrglm.cluster_lasso(data.x, data.y(family), method, **options)


def _glasso(data: _Data) -> None:
    s = np.cov(data.dense[:40, :60], rowvar=False)
    pyrglm.glassopath(s, [1e-4, 0.1])
    pyrglm.glasso(s, 0.1, approx=True)


def _sparse_pca(data: _Data) -> None:
    x = data.x[:100, :80]
    pyrglm.spca(x, 2, alpha=0.01)
    pyrglm.rspca(x, 2, alpha=0.01, seed=1)
    pyrglm.robspca(x, 2, alpha=0.01, gamma=2)
    pyrglm.enet_spca(x, 2, [1, 1])
    pyrglm.enet_spca(x, 2, [3, 2], sparse="varnum")


def _random_numbers(_: _Data) -> None:
    rng = pyrglm.RRandom(1)
    for n in (10, 5000):
        rng.rnorm(n), rng.rexp(n), rng.rbinom(n, 100, 0.5), rng.rpois(n, 20)
        for replace in (False, True):
            rng.sample(n, n, replace), rng.sample(n, n, replace, prob=rng.runif(n))


MODELS: dict[str, Callable[[_Data], None]] = {
    **{family: partial(_named_family, family) for family in _NAMED_FAMILIES},
    "families": _family_objects,
    "solver-r": _r_solver,
    "grpreg": _grpreg,
    "sgl": _sgl,
    "glinternet": _glinternet,
    "cluster": _cluster_lassos,
    "glasso": _glasso,
    "spca": _sparse_pca,
    "random": _random_numbers,
}


def warm_up(model: str, with_sparse: bool) -> None:
    """Compile what one of `MODELS` needs for dense x, and perhaps for sparse x."""
    with warnings.catch_warnings(action="ignore"):  # about fits that nobody will use
        for data in _data_sets(with_sparse):
            MODELS[model](data)
