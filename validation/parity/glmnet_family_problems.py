"""The table of simulated multinomial, mgaussian, Cox and family-object problems. It needs no R."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pyrglm import families
from validation import simulation
from validation.parity.glmnet_problems import (
    ALPHAS,
    LARGE_SHAPES,
    OPTIONS,
    SHAPES,
    Problem,
    seeded,
    simulated,
)


class Model(NamedTuple):
    options: dict[str, Any]
    draw: Callable[[np.random.Generator, Any], Any]  # y, given x


def _drawn(distribution: str, **arguments: Any) -> Callable[[np.random.Generator, Any], Any]:
    return partial(simulation.response, family=distribution, **arguments)


def _class_names(rng: np.random.Generator, x: Any) -> np.ndarray:
    return np.array(["mid", "low", "Top"])[simulation.response(rng, x, "multinomial")]


def _class_counts(rng: np.random.Generator, x: Any, classes: int = 3) -> np.ndarray:
    likeliest = np.eye(classes)[simulation.response(rng, x, "multinomial", responses=classes)]
    return likeliest + rng.poisson(0.4 + likeliest)


def _far_from_zero(rng: np.random.Generator, x: Any) -> np.ndarray:
    """A response that keeps the optimum inside the domain of any power link."""
    return 6 + simulation.response(rng, x, "gamma")


def _cox(ties: str, **form: Any) -> Model:
    return Model({"family": "cox", "cox_ties": ties}, partial(simulation.survival, **form))


# Each is the function of this name in `pyrglm.families` and in R, with its arguments and its y.
FAMILY_OBJECTS: dict[str, tuple[str, dict[str, Any], Callable[..., Any]]] = {
    "gaussian()": ("gaussian", {}, _drawn("gaussian")),
    "binomial()": ("binomial", {}, _drawn("binomial")),
    "poisson()": ("poisson", {}, _drawn("poisson")),
    "quasipoisson": ("quasipoisson", {}, _drawn("negative binomial")),
    "probit": ("binomial", {"link": "probit"}, _drawn("binomial")),
    "cloglog counts": ("binomial", {"link": "cloglog"}, partial(_class_counts, classes=2)),
    "cauchit counts": ("quasibinomial", {"link": "cauchit"}, partial(_class_counts, classes=2)),
    "gamma log": ("gamma", {"link": "log"}, _drawn("gamma")),
    "gamma inverse": ("gamma", {}, _far_from_zero),
    "inverse gaussian": ("inverse_gaussian", {}, _far_from_zero),
    "gaussian log": ("gaussian", {"link": "log"}, _far_from_zero),
    "poisson sqrt": ("poisson", {"link": "sqrt"}, _far_from_zero),
    "poisson identity": ("poisson", {"link": "identity"}, _far_from_zero),
    "negative binomial": ("negative_binomial", {"theta": 3}, _drawn("negative binomial")),
    "negative binomial 5": ("negative_binomial", {"theta": 5}, _drawn("poisson")),
    "tweedie": ("tweedie", {"var_power": 1.5, "link_power": 0}, _drawn("tweedie")),
}
BEYOND_CVXPY = ("probit", "cloglog counts", "cauchit counts", "gaussian log")

_GROUPED = {"family": "multinomial", "type_multinomial": "grouped"}
MODELS: dict[str, Model] = {
    "multinomial": Model({"family": "multinomial"}, _drawn("multinomial")),
    "multinomial of four": Model({"family": "multinomial"}, _drawn("multinomial", responses=4)),
    "multinomial labels": Model({"family": "multinomial"}, _class_names),
    "multinomial counts": Model({"family": "multinomial"}, _class_counts),
    "grouped": Model(_GROUPED, _drawn("multinomial")),
    "grouped counts": Model(_GROUPED, partial(_class_counts, classes=4)),
    "mgaussian": Model({"family": "mgaussian"}, _drawn("mgaussian")),
    "mgaussian scaled": Model(
        {"family": "mgaussian", "standardize_response": True}, _drawn("mgaussian")
    ),
    "cox": _cox("breslow", tied=True),
    "cox untied": _cox("breslow"),
    "cox efron": _cox("efron", tied=True),
    "cox strata": _cox("breslow", tied=True, strata=3),
    "cox start-stop": _cox("breslow", tied=True, late_entry=True),
    "cox start-stop strata efron": _cox("efron", tied=True, late_entry=True, strata=3),
    **{
        name: Model({"family": getattr(families, function)(**arguments)}, draw)
        for name, (function, arguments, draw) in FAMILY_OBJECTS.items()
    },
}

# One model of each kind gets every shape and option. The rest differ from it only in y or the link.
MAIN_MODELS = ("multinomial", "grouped", "mgaussian", "cox efron", "negative binomial")
_MIXTURES_PER_MODEL = 5

# Further down a wide path R needs millions of passes to converge. The judges need no R, and
# `glmnet_families` has them follow such paths to the end.
_OPTIONS = OPTIONS | {"top of the path": lambda rng, n, p: {"nlambda": 12, "lambda_min_ratio": 0.2}}

# cvxpy's Cox problem has a cone for each event and row at risk, so it gets shapes of its own.
_COX_ROWS = 40
_SMALL_SHAPES = {
    "small": partial(simulation.autoregressive, n=_COX_ROWS, p=5),
    "small sparse": partial(simulation.scattered, n=_COX_ROWS, p=6, density=0.5),
}


def modelled(model: str, shape: str, *option_names: str, **options: Any) -> Problem:
    """Draw a problem for one of `MODELS`, with a shape and options of the first table."""
    rng = seeded(model, shape, *option_names)
    x = (SHAPES | _SMALL_SHAPES | LARGE_SHAPES)[shape](rng)
    y = MODELS[model].draw(rng, x)
    if model in FAMILY_OBJECTS:
        options = {"nlambda": 13} | options  # R fits these in R code, about 15 ms a lambda
    for name in option_names:
        options = _OPTIONS[name](rng, *x.shape) | options
    options |= MODELS[model].options
    if "offset" in options and options["family"] in ("multinomial", "mgaussian"):
        width = y.shape[1] if y.ndim == 2 else len(set(y))
        options["offset"] = np.column_stack([np.roll(options["offset"], k) for k in range(width)])
    if options["family"] == "multinomial" and option_names != ("defaults",):
        options = {"nlambda": 20} | options  # R needs up to 50 ms a lambda to converge on these
    is_large = shape in LARGE_SHAPES or (options["family"] == "cox" and len(y) > _COX_ROWS)
    return Problem(x, y, options, cvxpy_points=0 if is_large or model in BEYOND_CVXPY else 1)


def any_model(model: str, *row: str, **options: Any) -> Problem:
    """A problem from this table or from the first."""
    if model in MODELS:
        return modelled(model, *row, **options)
    return replace(simulated(model, *row, **options), cvxpy_points=1)


def table() -> Iterator[tuple[str, Callable[[], Problem]]]:
    """Every model dense and sparse; the main ones with every shape and option, and mixtures."""
    for model in MODELS:
        rows = [("tall", "defaults"), ("sparse", "weights", "alpha 0.5")]
        if model.startswith("cox"):
            rows += [("small", "weights", "offset"), ("small sparse", "alpha 0.5", "limits")]
        if model in MAIN_MODELS:
            rows += _main_rows(model)
        for row in rows:
            yield ", ".join((model, *row)), partial(modelled, model, *row)


def _main_rows(model: str) -> Iterator[tuple[str, ...]]:
    shapes = [shape for shape in SHAPES if shape != "tall"]
    for index, shape in enumerate(shapes):
        yield shape, ALPHAS[index % 2], "top of the path" if "wide" in shape else "short grid"
    yield "very wide", "top of the path"
    yield from ((shape, alpha, "short grid") for shape in ("tall", "wide") for alpha in ALPHAS[2:])
    others = [name for name in OPTIONS if name not in ALPHAS]
    if model.startswith("cox"):
        others.remove("no intercept")
    yield from ((("tall", "sparse")[index % 2], name) for index, name in enumerate(others))
    for index in range(_MIXTURES_PER_MODEL):
        rng = seeded(model, str(index))
        shape, alpha = rng.choice(shapes), rng.choice(ALPHAS[:2])
        grid = "top of the path" if "wide" in shape else "short grid"
        yield shape, alpha, grid, *rng.choice(others, 4, replace=False)
