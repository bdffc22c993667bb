"""The seven methods, each tuned on a replicate's validation set."""

from collections.abc import Iterable
from typing import Any

import numpy as np

import pyrglm
from pyrglm.arrays import Floats
from validation.cluster_study.design import Replicate

Tuned = tuple[float, Floats]  # the validation error, and the coefficients after the intercept

_SGL_PATH = {"nlambda": 20, "lambda_min_ratio": 0.1}  # the default of R's SGL


def fit_all(replicate: Replicate) -> dict[str, Floats]:
    """Each method's intercept and coefficients."""
    lasso, cugl = _elastic_net(replicate, 1.0), _cluster_lasso(replicate, "cugl", **_SGL_PATH)
    nets = [_elastic_net(replicate, alpha) for alpha in (0.2, 0.5, 0.8)]
    sparse = [_cluster_lasso(replicate, "csgl", alpha=alpha, **_SGL_PATH) for alpha in (0.5, 0.95)]
    tuned = {
        "Lasso": lasso,
        "CRL": _cluster_lasso(replicate, "crl"),
        "CRL+Lasso": _cluster_lasso(replicate, "crl+lasso", n_cluster_lambda=50, nlambda=50),
        "CGL": _cluster_lasso(replicate, "cgl", lambda_min_ratio=0.05),
        "CUGL": cugl,
        "CSGL": _best([cugl, *sparse]),
        "EN": _best([lasso, *nets]),
    }
    return {name: coefficients for name, (_, coefficients) in tuned.items()}


def _best(candidates: Iterable[Tuned]) -> Tuned:
    return min(candidates, key=lambda candidate: candidate[0])


def _elastic_net(replicate: Replicate, alpha: float) -> Tuned:
    fit, (x, y) = pyrglm.glmnet(replicate.design.x, replicate.y, alpha=alpha), replicate.validation
    errors = np.square(y[:, None] - fit.predict(x)).mean(axis=0)
    return errors.min(), fit.coef(s=fit.lambda_[errors.argmin()]).to_numpy()


def _cluster_lasso(replicate: Replicate, method: str, **options: Any) -> Tuned:
    (_, x, clusters), _, y, validation = replicate
    cv = pyrglm.cv_cluster_lasso(x, y, method, clusters=clusters, validation=validation, **options)
    return cv.cvm[cv.index[0]], cv.coef().to_numpy()
