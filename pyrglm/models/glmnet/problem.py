"""One checked glmnet problem and its solved path, as plain numbers."""

from dataclasses import dataclass
from typing import Literal

from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Floats, Matrix

StopReason = Literal["complete", "devmax", "fdev", "dfmax", "pmax", "not converged"]


@dataclass(frozen=True)
class GlmnetProblem:
    """All that decides a path. Rows of weight 0 take no part, which is how a fold is fitted."""

    x: Matrix
    y: Floats  # binomial: the share of the modelled class
    weights: Floats  # raw; binomial counts: times the row total
    offset: Floats | None
    family: str
    alpha: float
    lambda_: Floats | None  # the user's, in decreasing order
    nlambda: int
    lambda_min_ratio: float
    standardize: bool
    intercept: bool
    penalty_factor: Floats  # finite, and rescaled to sum to p
    excluded: Bools
    lower_limits: Floats  # one per column, on the scale of x
    upper_limits: Floats
    dfmax: int
    pmax: int
    fdev: float
    devmax: float
    mnlam: int
    kkt_tol: float


@dataclass(frozen=True)
class GlmnetPath:
    """The solutions on the scale of x, one per lambda."""

    lambda_: Floats
    a0: Floats
    beta: csc_array  # variables by lambdas, with no stored zeros
    dev_ratio: Floats
    nulldev: float
    kkt: Floats  # the accuracy reached, on the scale of `verify`
    npasses: int
    stop_reason: StopReason
    failed_lambda: float | None = None  # where the accuracy fell farthest short, if it did
    failed_kkt: float | None = None  # and the accuracy reached there
