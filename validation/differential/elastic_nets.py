"""Random calls of `glmnet`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import pyrglm
import reference_r
from pyrglm import families, reference
from pyrglm.interop.counterpart import for_r
from pyrglm.reference.glmnet_terms import as_dense, coefficients
from validation.differential import draws
from validation.differential.call import Call, compared_step, without
from validation.differential.draws import pick, some_of, sometimes

FAMILIES = ("gaussian", "binomial", "poisson")

# Each has its kind of y, and whether cvxpy can state its deviance.
FAMILY_OBJECTS = {
    "probit": (families.binomial("probit"), "binomial", False),
    "cloglog": (families.binomial("cloglog"), "binomial", False),
    "logit": (families.quasibinomial(), "binomial", True),
    "identity": (families.gaussian(), "gaussian", True),
    "quasipoisson": (families.quasipoisson(), "poisson", True),
    "negative binomial": (families.negative_binomial(3), "poisson", True),
    "tweedie": (families.tweedie(1.5, 0), "poisson", True),
    "gamma": (families.gamma("log"), "gamma", True),
    "gamma inverse": (families.gamma(), "gamma", True),
    "inverse gaussian": (families.inverse_gaussian("log"), "gamma", False),
}
_OF_THE_PATH = ("lambda_", "nlambda", "lambda_min_ratio", "relax", "dfmax", "fdev")
_R_EFFORT = {"thresh": 1e-14, "maxit": 20_000, "epsnr": 1e-12, "mxitnr": 50}


def family_options(rng: Generator, family: str) -> dict[str, Any]:
    if family == "grouped":
        return {"family": "multinomial", "type_multinomial": "grouped"}
    if family == "cox":
        return {"family": family, "cox_ties": rng.choice(["breslow", "efron"])}
    return {"family": FAMILY_OBJECTS[family][0] if family in FAMILY_OBJECTS else family}


def random_call(
    seed: Any, names: Sequence[str] = FAMILIES, shape: tuple[int, int] | None = None
) -> tuple[Any, Any, dict[str, Any]]:
    """x, y and the common options. The default shapes are large enough for every form of step."""
    rng = np.random.default_rng(seed)
    n, p = shape or (rng.choice([20, 45, 160, 500]), rng.choice([1, 3, 20, 70, 350, 1100]))
    kind = rng.choice([*draws.KINDS, "sparse", "sparse"])
    x = draws.columns(rng, n, p, kind)
    family, alpha = rng.choice(names), rng.choice([1, 1, 0.5, 0.05, 0])
    y = draws.response(rng, x, FAMILY_OBJECTS[family][1] if family in FAMILY_OBJECTS else family)
    options = {"alpha": alpha, **family_options(rng, family)}
    classes = (y.max() + 1,) if family in ("multinomial", "grouped") else ()
    if kind != "sparse":
        x = x * 10.0 ** rng.integers(-3, 4, p) if sometimes(rng) else x
        x = np.asfortranarray(x) if sometimes(rng, 0.5) else x
    options |= draws.row_options(rng, y.shape if family == "mgaussian" else (n, *classes))
    if sometimes(rng) and p > 2:
        factors = rng.uniform(0.2, 3, p)
        factors[rng.integers(p)] = 0
        options["penalty_factor"] = factors
    if sometimes(rng):
        options["lower_limits"] = rng.choice([0, -0.05])
    if sometimes(rng):
        options["upper_limits"] = 0.1
    if sometimes(rng):
        options["standardize"] = False
    if sometimes(rng) and family != "cox":
        options["intercept"] = False
    if sometimes(rng):
        options["lambda_"] = 10.0 ** rng.uniform(-3, 0, rng.choice([1, 4]))
    elif sometimes(rng, 0.5):
        options["nlambda"] = rng.choice([3, 10, 30])
    return x, y, options


def glmnet_call(names: Sequence[str], seed: int) -> Call:
    """`random_call` on a smaller and rougher x, with the rarer options too."""
    rng, n, p = draws.start(names[0], seed)
    family = pick(rng, names)
    x, y, options = random_call(rng, [family], (n, p))
    x = draws.roughened(rng, x, rescale=options.get("standardize", True))
    y = draws.in_any_units(rng, y, family)
    options |= some_of(rng, 0.1, relax=[True], dfmax=[1, 5], fdev=[0], lambda_min_ratio=[0.2, 1e-3])
    if p > 2:
        options |= some_of(rng, 0.1, exclude=[rng.choice(p, p // 3, replace=False)])
    if family == "mgaussian":
        options |= some_of(rng, standardize_response=[True])
    rivals = {"R": partial(_objectives, _by_r, x, y, options)} if p > 1 else {}
    if family not in FAMILY_OBJECTS or FAMILY_OBJECTS[family][2]:
        rivals["cvxpy"] = partial(_objectives, reference.glmnet, x, y, options)
    return Call(pyrglm.glmnet, {"x": x, "y": y}, options, rivals)


def _by_r(x: Any, y: Any, **options: Any) -> Any:
    return reference_r.glmnet(**for_r(x=x, y=y, **options, **_R_EFFORT))


def _objectives(solve: Any, x: Any, y: Any, options: Any, fit: Any) -> tuple[float, float]:
    x, options, k = draws.dense(x), without(options, *_OF_THE_PATH), compared_step(fit.lambda_)
    lambda_ = fit.lambda_[[k]]

    def objective(path: Any, step: int) -> float:
        a0 = getattr(path, "a0", None)
        a0 = np.zeros(1) if a0 is None else as_dense(a0)[..., [step]]
        beta = coefficients(path)[..., [step]].swapaxes(0, 1)
        solution = reference.ReferencePath(lambda_, a0, beta)
        return reference.glmnet_objective(solution, x, y, **options).item()

    return objective(fit, k), objective(solve(x, y, lambda_=lambda_, **options), 0)
