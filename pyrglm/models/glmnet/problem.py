"""One checked glmnet problem and its solved path, as plain numbers."""

from dataclasses import dataclass
from typing import Any, Literal

from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Floats
from pyrglm.blocks import Source
from pyrglm.models.glmnet.control import RSteps

StopReason = Literal["complete", "devmax", "fdev", "dfmax", "pmax", "not converged"]
SMALLEST_ALPHA = 1e-3  # for the first lambda, which would be infinite for ridge


@dataclass(frozen=True)
class GlmnetProblem:
    """All that decides a path. Rows of weight 0 take no part, which is how a fold is fitted."""

    x: Source
    # Binomial: the share of the modelled class. Multinomial: rows by classes, of shares.
    # Mgaussian: rows by responses. Cox: rows of start (or -inf), stop, event and stratum code.
    y: Floats
    weights: Floats  # raw; counts of classes: times the row total
    offset: Floats | None  # with several responses, shaped like y
    family: Any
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
    r_steps: RSteps | None = None  # for solver="r"
    grouped: bool = False  # multinomial: whether the penalty is on the norm of a variable's row
    standardize_response: bool = False
    cox_ties: str = "breslow"

    @property
    def path_length(self) -> int:
        """The number of lambdas, if the path does not end early."""
        return self.nlambda if self.lambda_ is None else len(self.lambda_)


@dataclass(frozen=True)
class GlmnetPath:
    """The solutions on the scale of x, one per lambda.

    With K responses, a0 is K by L, and beta has K blocks of L columns. Cox's a0 is 0.
    """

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
