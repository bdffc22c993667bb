"""R's SGL and standGL packages. Their results are R's own, faults included."""

from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.special import logit

from reference_r.results import RResult
from reference_r.session import call, r_arguments, run, set_seed

# These take each package as near to its optimum as it goes. A tighter `thresh` makes SGL worse.
SGL_CONVERGED = MappingProxyType({"thresh": 1e-6, "maxit": 10**4, "step": 500})
STAND_GL_CONVERGED = MappingProxyType({"thresh": 1e-11, "maxit": 10**5})


def sgl(x: Any, y: Any, index: Any, **options: Any) -> RResult:
    """Return R's `SGL(list(x = x, y = y), index, ...)`. For "cox", y is (n, 2): time and status.

    >>> sgl(x, y, index, type="logit", **SGL_CONVERGED).beta
    """
    return _fit("SGL", "SGL", (_data(x, y, options), index), options)


def cv_sgl(x: Any, y: Any, index: Any, seed: int | None = None, **options: Any) -> RResult:
    """Return R's `set.seed(seed); cvSGL(...)`, with the arguments of `sgl`."""
    return _fit("SGL", "cvSGL", (_data(x, y, options), index), options, seed)


def predict_sgl(fit: RResult, new_x: Any, lam: int) -> Any:
    """Return R's `predictSGL`, with `lam` counted from 0."""
    return call("SGL", "predictSGL", fit.r_object, new_x, lam + 1)


def stand_gl(y: Any, x: Any, index: Any, **options: Any) -> RResult:
    """Return R's `standGL(y, X, index, ...)`.

    >>> stand_gl(y, x, index, family="ridge", **STAND_GL_CONVERGED).beta
    """
    return _fit("standGL", "standGL", (y, x, index), options)


def cv_stand_gl(y: Any, x: Any, index: Any, seed: int | None = None, **options: Any) -> RResult:
    """Return R's `set.seed(seed); cv.standGL(y, X, index, ...)`."""
    return _fit("standGL", "cv.standGL", (y, x, index), options, seed)


def right_intercept(fit: RResult, y: np.ndarray, type: str) -> Any:
    """SGL's intercept, repaired: R reflects a logit one about that of the empty model."""
    return 2 * logit(y.mean()) - fit.intercept if type == "logit" else fit.intercept


def right_beta(fit: RResult, x: np.ndarray, index: np.ndarray, family: str) -> Any:
    """standGL's beta, repaired: R leaves a logit group times the root of its Gram matrix."""
    beta = fit.beta
    if family == "logit":
        for group in (index == label for label in np.unique(index)):
            inverse = np.linalg.pinv(x[:, group])
            directions, lengths, _ = np.linalg.svd(inverse, full_matrices=False)
            beta[group] = directions * lengths @ directions.T @ beta[group]
    return beta


def _data(x: Any, y: Any, options: dict[str, Any]) -> dict[str, Any]:
    if options.get("type") == "cox":
        return {"x": x, "time": y[:, 0], "status": y[:, 1]}
    return {"x": x, "y": y}


def _fit(
    package: str, function: str, data: Any, options: dict[str, Any], seed: int | None = None
) -> RResult:
    set_seed(seed)
    return RResult(*run(package, function, data, r_arguments(options)))
