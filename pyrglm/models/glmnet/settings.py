"""All that decides a fit apart from x and y, and the problem that it poses on given data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.blocks import Source
from pyrglm.families import Family
from pyrglm.inputs.columns import as_positions, per_column
from pyrglm.inputs.frames import Names
from pyrglm.inputs.matrices import in_memory
from pyrglm.inputs.responses import Response
from pyrglm.inputs.vectors import as_offset, as_weights
from pyrglm.models.glmnet.control import Control
from pyrglm.models.glmnet.problem import GlmnetProblem
from pyrglm.results.frozen import FrozenArrays

# The settings that follow the rows or the columns of x. None stands for R's default.
DATA_SETTINGS = ("weights", "offset", "exclude", "penalty_factor", "lower_limits", "upper_limits")


@dataclass(frozen=True, eq=False)
class Settings(FrozenArrays):
    """The checked arguments of a fit. The result keeps them for `verify` and exact refits."""

    family: str | Family
    alpha: float
    lambda_: Floats | None  # the user's, in decreasing order
    nlambda: int
    lambda_min_ratio: float | None
    standardize: bool
    intercept: bool
    control: Control
    weights: Floats | None = None
    offset: Floats | None = None
    exclude: Ints | None = None
    penalty_factor: Floats | None = None  # as given: not rescaled, and infinite to exclude
    lower_limits: Floats | None = None
    upper_limits: Floats | None = None
    standardize_response: bool = False
    type_multinomial: str = "ungrouped"
    cox_ties: str = "breslow"
    relax: bool = False
    maxp: int | None = None
    unknown: tuple[str, ...] = ()  # of a fit from R: the settings whose values its file lacks

    @property
    def grouped(self) -> bool:
        """Whether the penalty is on the norm of each variable's coefficients."""
        by_choice = self.family == "multinomial" and self.type_multinomial == "grouped"
        return by_choice or self.family == "mgaussian"


def read_data_settings(
    arguments: Mapping[str, Any], columns: Names | None, p: int, response: Response
) -> dict[str, Any]:
    """Those of `DATA_SETTINGS` that are given, checked."""
    n = len(response.values)
    read: dict[str, Any] = {}
    if (weights := arguments.get("weights")) is not None:
        read["weights"] = as_weights(weights, n)
    if (offset := arguments.get("offset")) is not None:
        read["offset"] = as_offset(offset, "offset", n, response.column_labels)
    if (exclude := arguments.get("exclude")) is not None and not callable(exclude):
        read["exclude"] = as_positions(exclude, "exclude", columns, p)
    if (factors := arguments.get("penalty_factor")) is not None:
        read["penalty_factor"] = per_column(factors, "penalty_factor", columns, p, 1.0)
    for name, unbounded in (("lower_limits", -math.inf), ("upper_limits", math.inf)):
        value = arguments.get(name)
        if value is None or (type(value) is float and value == unbounded):
            continue
        limits = read[name] = per_column(value, name, columns, p, unbounded)
        if (wrong := limits * np.sign(unbounded) < 0).any():
            raise ValueError(
                f"{name} must allow a coefficient of 0, but is {limits[wrong][0]:g} at "
                f"column {wrong.argmax()}."
            )
    return read


def pose(x: Source, response: Response, settings: Settings) -> GlmnetProblem:
    """The problem for the solver. It shares no array with `settings`, whose arrays are frozen."""
    n, p = x.shape
    control = settings.control
    penalty_factor, excluded = penalised_columns(settings.penalty_factor, settings.exclude, p)
    dfmax = p + 1 if control.dfmax is None else control.dfmax
    pmax = 2 * dfmax + 20 if isinstance(settings.family, str) else p  # an object ignores dfmax
    return GlmnetProblem(
        x=x if control.r_steps is None else in_memory(x, 'solver="r"'),
        y=response.values,
        weights=response.weighted(settings.weights),
        offset=None if settings.offset is None else settings.offset.copy(),
        family=settings.family,
        alpha=settings.alpha,
        lambda_=None if settings.lambda_ is None else settings.lambda_.copy(),
        nlambda=settings.nlambda,
        lambda_min_ratio=smallest_ratio(settings, n, p),
        standardize=settings.standardize,
        intercept=settings.intercept and settings.family != "cox",
        penalty_factor=penalty_factor,
        excluded=excluded,
        lower_limits=_filled(settings.lower_limits, p, -math.inf),
        upper_limits=_filled(settings.upper_limits, p, math.inf),
        dfmax=dfmax,
        pmax=min(pmax if control.pmax is None else control.pmax, p),
        fdev=control.fdev,
        devmax=control.devmax,
        mnlam=control.mnlam,
        kkt_tol=control.kkt_tol,
        r_steps=control.r_steps,
        grouped=settings.grouped,
        standardize_response=settings.standardize_response and settings.family == "mgaussian",
        cox_ties=settings.cox_ties,
    )


def smallest_ratio(settings: Settings, n: int, p: int) -> float:
    """The last lambda over the first, for a fit to n rows."""
    ratio = settings.lambda_min_ratio
    if ratio is None:
        ratio = 0.01 if n < p else 1e-4
    return max(ratio, settings.control.eps)


def penalised_columns(given: Floats | None, exclude: Ints | None, p: int) -> tuple[Floats, Bools]:
    """R's penalty factors, which sum to p with an excluded column counting 1, and the excluded."""
    factors = _filled(given, p, 1.0)
    excluded = np.zeros(p, dtype=bool) if given is None else factors == np.inf
    if exclude is not None:
        excluded[exclude] = True
    if given is not None:
        factors[excluded] = 1.0
        np.maximum(factors, 0.0, out=factors)
        if not factors.any():
            raise ValueError("penalty_factor is zero for every column; to fit that, use lambda_=0.")
        factors *= p / factors.sum()
    return factors, excluded


def _filled(given: Floats | None, size: int, default: float) -> Floats:
    if given is not None:
        return given.copy()
    values = np.empty(size)
    values.fill(default)
    return values
