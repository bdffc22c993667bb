"""sgl and stand_gl on a seeded grid, against the optimality conditions and cvxpy. It needs no R."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import pyrglm
from pyrglm.reference import ReferencePath
from pyrglm.reference.sparse_group import sgl_terms, stand_gl_terms
from validation import simulation
from validation.parity.gaps import Case, Gap, case, close, dense
from validation.parity.glmnet_problems import seeded
from validation.parity.grpreg_comparisons import coefficients, is_beyond_cvxpy, steps_of
from validation.parity.grpreg_problems import SHAPES
from validation.parity.tolerances import Tolerance

_OBJECTIVE_OPTIONS = ("x", "y", "index", "weights", "offset")
_SGL_OPTIONS = (*_OBJECTIVE_OPTIONS, "type", "alpha", "standardize", "cox_ties")
_STAND_GL_OPTIONS = (*_OBJECTIVE_OPTIONS, "family", "is_pen")
_SHAPES = ("correlated", "wide", "uneven scales", "shuffled labels", "rank-deficient", "sparse")


def cases() -> Iterator[Case]:
    for kind, (number, shape) in product(("linear", "logit", "cox"), enumerate(_SHAPES)):
        options = {"type": kind, "alpha": (0.95, 0.5, 0.0, 1.0, 2 / 3, 0.05)[number]}
        options |= {"cox_ties": "efron"} if (kind, number % 2) == ("cox", 1) else {}
        options |= {"standardize": False} if number == 2 else {}
        yield _case("sgl", shape, number in (1, 2, 5), options)
    for alpha, ties in ((0.95, "breslow"), (0.4, "efron"), (0.0, "breslow")):
        yield _case(
            "sgl", "few rows", alpha < 0.5, {"type": "cox", "alpha": alpha, "cox_ties": ties}
        )
    for kind, (number, shape) in product(("linear", "logit", "ridge"), enumerate(_SHAPES)):
        yield _case("stand_gl", shape, number in (1, 2, 5), {"family": kind, "nlam": 20})


def _case(function: str, shape: str, weighted: bool, options: dict[str, Any]) -> Case:
    described = [f"{k} {v:.2g}" if isinstance(v, float) else f"{k} {v}" for k, v in options.items()]
    name = ", ".join([shape, *described, *["weights and offset"] * weighted])
    make = partial(_simulated, function, shape, weighted, options)
    return case(f"{function} path: {name}", _fitted, make, function=function)


def _simulated(function: str, shape: str, weighted: bool, options: Any) -> dict[str, Any]:
    kind = options.get("type") or options["family"]
    rng = seeded(function, shape, kind)
    x, index = SHAPES[shape](rng)
    n, options = x.shape[0], dict(options)
    if kind == "cox":
        y = simulation.survival(rng, x, 4, tied=True)
    else:
        y = simulation.response(rng, x, "binomial" if kind == "logit" else "gaussian", 4)
    if weighted:
        options |= {"weights": rng.uniform(0.3, 2, n), "offset": rng.normal(0, 0.3, n)}
    if function == "stand_gl" and shape in ("uneven scales", "shuffled labels"):
        options["is_pen"] = np.append(0, rng.uniform(0.5, 2, len(set(index)) - 1))
    return {"x": x, "y": y, "index": index, **options}


def _fitted(arguments: dict[str, Any], function: str) -> Iterator[Gap]:
    return exactness(getattr(pyrglm, function)(**arguments), arguments)


def exactness(fit: Any, arguments: dict[str, Any]) -> Iterator[Gap]:
    """`verify`, the reference layer's conditions, and cvxpy half way down the path."""
    x, is_sgl = arguments["x"], "type" in arguments
    verified = fit.verify(x, arguments["y"])
    yield close(Tolerance.VERIFY, "verify", verified["kkt"], 0 * fit.lambdas, scale=1)
    if arguments.get("family") == "ridge":
        yield _ridged_fixed_point(fit, arguments)
        return
    state, names = (sgl_terms, _SGL_OPTIONS) if is_sgl else (stand_gl_terms, _STAND_GL_OPTIONS)
    terms = state(**{name: arguments[name] for name in names if name in arguments})
    table = fit.coef().to_numpy()
    path = ReferencePath(fit.lambdas, table[0] * terms.intercept, table[-x.shape[1] :])
    yield Gap(Tolerance.KKT, "optimality conditions", terms.kkt(path).max())
    if is_sgl and "lambdas" not in arguments:
        yield close(Tolerance.LAMBDA, "first lambda", fit.lambdas[0], terms.lambda_max())
    if is_beyond_cvxpy(x, arguments.get("type")):
        return
    ours = steps_of(path, [len(fit.lambdas) // 2])
    exact = terms.solve(ours.lambda_)
    yield from coefficients(ours, exact, x, Tolerance.COEFFICIENTS_CVXPY, "cvxpy")


def _ridged_fixed_point(fit: Any, arguments: dict[str, Any]) -> Gap:
    """How far R's update of any one group would move its fitted values, over lambda."""
    roots = np.sqrt(arguments.get("weights", np.ones(len(arguments["y"]))))
    x, y = roots[:, None] * dense(arguments["x"]), arguments["y"] - arguments.get("offset", 0)
    alpha, index, moves = arguments.get("alpha", 0.95), arguments["index"], []
    residuals = (roots * y)[:, None] - x @ fit.beta
    for number, label in enumerate(dict.fromkeys(index)):
        columns, beta = x[:, index == label], fit.beta[index == label]
        strength = fit.lambdas * (arguments["is_pen"][number] if "is_pen" in arguments else 1)
        basis, lengths, _ = np.linalg.svd(columns, full_matrices=False)
        kept = lengths[:, None] ** 2 / (lengths[:, None] ** 2 + (1 - alpha) * strength)
        ridged = basis @ (kept * (basis.T @ (residuals + columns @ beta)))
        share = 1 - alpha * strength * np.sqrt(kept.sum(axis=0)) / np.linalg.norm(ridged, axis=0)
        moves.append(np.linalg.norm(np.maximum(share, 0) * ridged - columns @ beta, axis=0))
    return Gap(Tolerance.KKT, "fixed point", np.max(moves / fit.lambdas))
