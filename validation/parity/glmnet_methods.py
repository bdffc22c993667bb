"""`coef`, `predict`, `deviance` and the printed table against R's."""

import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import pyrglm
from pyrglm.interop.counterpart import for_r
from validation.parity.gaps import Case, Gap, case, close, dense, same
from validation.parity.glmnet_paths import converged_r, on_one_grid
from validation.parity.glmnet_problems import Problem, simulated
from validation.parity.real_data import REAL_PROBLEMS
from validation.parity.tolerances import Tolerance

_ROWS = (
    ("tall", "defaults"),
    ("wide", "alpha 0.5"),
    ("sparse", "weights", "offset"),
    ("uneven scales", "factors", "unstandardised"),
    ("tall", "non-negative", "short grid"),
)
_REPEATED_FOR_EXACT = ("penalty_factor", "lower_limits", "upper_limits")


def cases() -> Iterator[Case]:
    problems = {
        ", ".join((family, *row)): partial(simulated, family, *row)
        for family in ("gaussian", "binomial", "poisson", "labels")
        for row in _ROWS
    }
    for name, make in (problems | REAL_PROBLEMS).items():
        yield case(f"methods: {name}", compare_methods, make)


def table_rows(result: Any, row_start: str) -> list[list[str]]:
    """The printed rows that begin with the pattern `row_start`, split into cells."""
    return [line.split() for line in str(result).splitlines() if re.match(row_start, line)]


def new_rows(problem: Problem, rows: slice = slice(15)) -> dict[str, Any]:
    """The arguments that predict some of the problem's own rows."""
    new = {"newx": problem.x[rows]}
    if "offset" in problem.options:
        new["newoffset"] = problem.options["offset"][rows]
    return new


def compare_methods(problem: Problem) -> Iterator[Gap]:
    problem = on_one_grid(problem)
    fit, r_fit = pyrglm.glmnet(problem.x, problem.y, **problem.options), converged_r(problem)
    path = r_fit.lambda_
    between = np.sqrt(path[:-1] * path[1:])[[-1, 1, len(path) // 3]]  # not in order
    new = new_rows(problem)

    choices = {"all": None, "one": between[0], "between": between, "outside": [9 * path[0], 0.0]}
    for name, s in choices.items():
        with warnings.catch_warnings(action="ignore" if name == "outside" else "error"):
            yield from _predictions(f"{name} s", fit, r_fit, problem, new, s=s)

    refit, ours = {"s": between, "exact": True}, problem.data
    data = for_r(**ours)
    data |= {key: problem.options[key] for key in _REPEATED_FOR_EXACT if key in problem.options}
    yield close(
        Tolerance.PREDICTION, "exact coef", fit.coef(**refit, **ours), r_fit.coef(**refit, **data)
    )
    yield close(
        Tolerance.PREDICTION,
        "exact predict",
        fit.predict(**new, **refit, **ours),
        r_fit.predict(**new, **refit, **data),
    )

    yield from _nonzero(fit, r_fit, problem, between)
    yield close(Tolerance.DEV_RATIO, "deviance", fit.deviance(), r_fit.deviance(), r_fit.nulldev)
    yield from _printed(fit, r_fit)


def _nonzero(fit: Any, r_fit: Any, problem: Problem, s: Any) -> Iterator[Gap]:
    """From R's coefficients: its own "nonzero" varies by version, and can count the intercept."""
    r_beta = dense(r_fit.coef(s=s))[..., -problem.x.shape[1] :, :]
    ours = fit.predict(type="nonzero", s=s)
    if problem.family == "multinomial" and problem.options.get("type_multinomial") != "grouped":
        by_class = zip(ours.values(), r_beta, strict=True)
    else:
        by_class = [(ours, r_beta if r_beta.ndim == 2 else r_beta.any(axis=0))]
    for lists, beta in by_class:
        for columns, r_column in zip(lists, beta.T, strict=True):
            yield same("nonzero", columns, np.flatnonzero(r_column))


def _predictions(
    what: str, fit: Any, r_fit: Any, problem: Problem, new: dict[str, Any], s: Any
) -> Iterator[Gap]:
    yield close(Tolerance.PREDICTION, f"coef, {what}", fit.coef(s=s), r_fit.coef(s=s))
    for kind in ("link", "response", "coefficients"):
        ours, theirs = (each.predict(**new, s=s, type=kind) for each in (fit, r_fit))
        yield close(Tolerance.PREDICTION, f"predict {kind}, {what}", ours, theirs)
    if problem.options.get("family") == "binomial" and np.size(problem.y) == len(problem.y):
        ours, theirs = (each.predict(**new, s=s, type="class") for each in (fit, r_fit))
        # Balanced classes give the null model a link of 0, where rounding picks R's class.
        clear = abs(r_fit.predict(**new, s=s)).squeeze() > 1e-14
        theirs = theirs.squeeze().astype(ours.dtype)
        yield same(f"predict class, {what}", ours[clear], theirs[clear])
    if problem.family == "multinomial" and np.ndim(problem.y) == 1:
        ours, theirs = (each.predict(**new, s=s, type="class") for each in (fit, r_fit))
        second, first = np.sort(r_fit.predict(**new, s=s), axis=1).swapaxes(0, 1)[-2:]
        clear = (first - second).squeeze() > 1e-14
        yield same(
            f"predict class, {what}", ours[clear], theirs.squeeze().astype(ours.dtype)[clear]
        )


def _printed(fit: Any, r_fit: Any) -> Iterator[Gap]:
    yield same("printed header", table_rows(fit, r"\s+Df"), table_rows(r_fit, r"\s+Df"))
    ours, theirs = (np.array(table_rows(each, r"\s*\d+ ")) for each in (fit, r_fit))
    yield same("printed positions", ours[:, 0].astype(int), theirs[:, 0].astype(int) - 1)
    # R's first solution can hold one coefficient of rounding size, which its Df counts.
    yield same("printed first row", ours[0, 2:], theirs[0, 2:])
    yield same("printed table", ours[1:, 1:], theirs[1:, 1:])
