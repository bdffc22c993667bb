"""R's glmnet package, versions 4.1 and 5."""

from types import MappingProxyType
from typing import Any

import numpy as np

from reference_r.results import RResult
from reference_r.session import call, package_version, r_arguments, run, set_seed

# Pass `**CONVERGED` to run R until it stops moving; its error falls as the root of `thresh`.
CONVERGED = MappingProxyType({"thresh": 1e-22, "maxit": 10**9, "epsnr": 1e-15, "mxitnr": 100})

# On other families R can circle for ever just above `thresh`. It should give up, not hang.
_SETTLING_FAMILIES = ("gaussian", "binomial", "poisson")
_MOST_PASSES = 2 * 10**6
# At lambda 0 this brings R's Cox solver within 1e-10 of the optimum. It never meets 1e-18.
_UNPENALISED_COX = 1e-16

_PATH_CONTROLS = ("fdev", "devmax", "mnlam", "eps", "epsnr", "mxitnr")
_FIT_CONTROLS = ("thresh", "maxit", "dfmax", "pmax", "epsnr", "mxitnr")


def converged(family: Any, unpenalised: bool = False) -> dict[str, Any]:
    """`CONVERGED`, with the limits that keep R from hanging on this family."""
    control = dict(CONVERGED)
    if family not in _SETTLING_FAMILIES:
        control["maxit"] = _MOST_PASSES
    if family == "cox" and unpenalised:
        control["thresh"] = _UNPENALISED_COX
    return control


def glmnet(x: Any, y: Any, **options: Any) -> RResult:
    """Return R's `glmnet(x, y, ...)` for a dense or sparse x of shape (n, p).

    Options have snake_case names, control values are plain keywords, and `exclude` counts from 0,
    whether it is a list or a function of x, y and weights.

    >>> fit = glmnet(x, y, family="binomial", alpha=0.5, **CONVERGED)
    >>> fit.lambda_, fit.beta, fit.coef(s=0.01)
    """
    return _fit("glmnet", x, y, options)


def cv_glmnet(x: Any, y: Any, seed: int | None = None, **options: Any) -> RResult:
    """Return R's `set.seed(seed); cv.glmnet(x, y, ...)`, with options as for `glmnet`.

    >>> cv_glmnet(x, y, seed=1, type_measure="mae").lambda_min
    """
    set_seed(seed)
    return _fit("cv.glmnet", x, y, options)


def relax_glmnet(fit: RResult, x: Any, y: Any, **options: Any) -> RResult:
    """Return R's `relax.glmnet(fit, x, y, ...)`. R wants the fit's options again."""
    return _fit("relax.glmnet", x, y, {"fit": fit.r_object, **options})


def big_glm(x: Any, y: Any, **options: Any) -> RResult:
    """Return R's `bigGlm(x, y, ...)`, with options as for `glmnet`."""
    return _fit("bigGlm", x, y, options)


def _fit(function: str, x: Any, y: Any, options: dict[str, Any]) -> RResult:
    arguments = r_arguments({"x": x, "y": y, **options})
    if "exclude" in arguments:
        arguments["exclude"] = _counted_from_one(arguments["exclude"])
    has_control_list = int(package_version("glmnet").partition(".")[0]) >= 5
    if has_control_list and arguments.keys() & _FIT_CONTROLS:
        arguments["control"] = _take(arguments, _FIT_CONTROLS)

    # The path's controls go through R's session: 4.1 has no other way, and 5.0 leaks a
    # per-call `fdev` into the session when a limit is 0.
    control = _take(arguments, _PATH_CONTROLS)
    before = call("glmnet", "glmnet.control")
    setting = run("glmnet", "glmnet.control", (), control).requests if control else ()
    try:
        outcome = run("glmnet", function, (), arguments)
        return RResult(*outcome._replace(requests=setting + outcome.requests))
    finally:
        call("glmnet", "glmnet.control", **{name: before[name] for name in control})


def _take(arguments: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: arguments.pop(name) for name in names if name in arguments}


def _counted_from_one(exclude: Any) -> Any:
    if not callable(exclude):
        return np.asarray(exclude, dtype=np.int64) + 1
    return lambda x, y, weights: _counted_from_one(exclude(x, y, weights))
