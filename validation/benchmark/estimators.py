"""What a scikit-learn estimator costs over the function beneath it, for the same work."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np

import pyrglm
from pyrglm import sklearn as estimators
from validation.benchmark.tables import markdown_line, markdown_table

SIZES = ((100, 10), (4000, 60))
_SECONDS = 0.08  # for a pair of calls, though they run at least three times
_LAMBDA, _NLAMBDA, _RATIO, _FOLDS = 0.05, 10, 0.1, 3
_TUNING = {"nlambda": _NLAMBDA, "lambda_min_ratio": _RATIO, "cv": _FOLDS}


class Pair(NamedTuple):
    estimator: Any
    y: Any
    fit: Callable[..., Any]  # of the penalty
    tune: Callable[[], Any] | None
    predict: Callable[[Any], Any] | None  # of the result of `fit`
    lambda_: float = _LAMBDA


def pairs(n: int, p: int) -> tuple[np.ndarray, list[Pair]]:
    rng = np.random.default_rng(n)
    x, group = rng.normal(size=(n, p)), 1 + np.arange(p) // 5
    y = x[:, :5].sum(axis=1) + 2 * rng.normal(size=n)
    x[:, 1:5] += x[:, :1]  # so that there are components and edges to find
    records = np.rec.fromarrays([rng.random(n) < 0.7, rng.exponential(np.exp(-y / 3))])
    outcomes, found = np.asarray(records), []
    for kind, family, response in (("Regressor", "gaussian", y), ("Classifier", "binomial", y > 0)):
        found += _supervised(kind, family, x, response, group)
    covariance = estimators.GlassoCovariance(standardize=False)
    grid = {"nrho": _NLAMBDA, "rho_min_ratio": _RATIO, "nfolds": _FOLDS, "seed": 0}
    return x, [
        *found,
        _glmnet(estimators.GlmnetCox(), "cox", x, outcomes, "link"),
        Pair(
            covariance,
            None,
            lambda rho: pyrglm.glasso(np.cov(x.T, bias=True), rho, n),
            partial(pyrglm.cv_glasso, x, standardize=False, **grid),
            None,
        ),
        Pair(
            estimators.SpcaTransformer(),
            None,
            partial(pyrglm.spca, x, 2),
            None,
            lambda fit: fit.predict(x),
            0.01,
        ),
    ]


def _drawing(family: str) -> dict[str, Any]:
    return {"seed": 0, "stratify": family != "gaussian"}


def _glmnet(estimator: Any, family: str, x: Any, y: Any, scale: str) -> Pair:
    grid = {"nlambda": _NLAMBDA, "lambda_min_ratio": _RATIO, "nfolds": _FOLDS, **_drawing(family)}
    return Pair(
        estimator,
        y,
        lambda at: pyrglm.glmnet(x, y, family, lambda_=at),
        partial(pyrglm.cv_glmnet, x, y, family=family, **grid),
        lambda fit: fit.predict(x, type=scale),
    )


def _supervised(kind: str, family: str, x: Any, y: Any, group: Any) -> list[Pair]:
    def made(model: str, **parameters: Any) -> Any:
        return getattr(estimators, model + kind)(**parameters)

    scale, sgl_type = ("response", "linear") if family == "gaussian" else ("class", "logit")
    drawing, unit = _drawing(family), len(x) ** -0.5
    grid = {"family": family, "nlambda": _NLAMBDA, "nfolds": _FOLDS, **drawing}
    sgl_grid = {"nlam": _NLAMBDA, "min_frac": _RATIO, "nfold": _FOLDS, **drawing}
    pair_grid = {"n_lambda": _NLAMBDA, "lambda_min_ratio": _RATIO, "n_folds": _FOLDS, **drawing}

    def predict(fit: Any) -> Any:
        return fit.predict(x, type=scale)

    return [
        _glmnet(made("Glmnet"), family, x, y, scale),
        Pair(
            made("Grpreg", group=group),
            y,
            lambda at: pyrglm.grpreg(x, y, group, family=family, lambda_=at),
            partial(pyrglm.cv_grpreg, x, y, group, lambda_min=_RATIO, **grid),
            predict,
        ),
        Pair(
            made("Sgl", index=group),
            y,
            lambda at: pyrglm.sgl(x, y, group, sgl_type, lambdas=at),
            partial(pyrglm.cv_sgl, x, y, group, sgl_type, **sgl_grid),
            predict,
            _LAMBDA * unit,
        ),
        Pair(
            made("Additive"),
            y,
            lambda at: pyrglm.grpreg(pyrglm.expand_spline(x), y, family=family, lambda_=at),
            lambda: pyrglm.cv_grpreg(pyrglm.expand_spline(x), y, lambda_min=_RATIO, **grid),
            predict,
        ),
        Pair(
            made("Glinternet"),
            y,
            lambda at: pyrglm.glinternet(x, y, 1, at, family=family),
            partial(pyrglm.cv_glinternet, x, y, 1, family=family, **pair_grid),
            lambda fit: fit.predict(x, scale, fit.lambda_[-1]),
            _LAMBDA * unit,
        ),
        Pair(
            made("ClusterLasso", method="crl"),
            y,
            lambda at: pyrglm.cluster_lasso(x, y, "crl", family=family, lambda_=at),
            partial(pyrglm.cv_cluster_lasso, x, y, "crl", lambda_min_ratio=_RATIO, **grid),
            predict,
        ),
    ]


def _ratio(ours: Callable[[], Any], beneath: Callable[[], Any]) -> float:
    """The median over pairs of calls, which a busy machine slows alike."""
    beneath()  # loads the compiled code
    ratios: list[float] = []
    end = time.perf_counter() + _SECONDS
    while len(ratios) < 3 or time.perf_counter() < end:
        ratios.append(_seconds(ours) / _seconds(beneath))
    return median(ratios)


def _seconds(call: Callable[[], Any]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def _ratios(x: np.ndarray, pair: Pair) -> list[float | None]:
    model, tuned, predicted = pair.estimator, None, None
    model.set_params(kkt_tol=1e-6)  # the functions' default
    fit = partial(model.fit, x, pair.y)
    if pair.tune:
        model.set_params(**_TUNING)
        tuned = _ratio(fit, pair.tune)
    model.set_params(lambda_=pair.lambda_)
    given = _ratio(fit, partial(pair.fit, pair.lambda_))
    if pair.predict:
        method = model.transform if hasattr(model, "transform") else model.predict
        predicted = _ratio(partial(method, x), partial(pair.predict, pair.fit(pair.lambda_)))
    return [given, tuned, predicted]


def estimator_table() -> str:
    """The estimator's time over the function's."""
    cells: dict[str, list[str]] = {}
    with warnings.catch_warnings(action="ignore"):
        for size in SIZES:
            x, found = pairs(*size)
            for pair in found:
                row = cells.setdefault(type(pair.estimator).__name__, [])
                row += ["" if each is None else f"{each:.2f}" for each in _ratios(x, pair)]
    titles = [f"{call}, {n} x {p}" for n, p in SIZES for call in ("fit", "CV", "predict")]
    lines = [markdown_line(name, *row) for name, row in sorted(cells.items())]
    return markdown_table(("time over the function's", *titles), lines)
