"""Every tolerance of the parity checks, with its reason."""

from enum import Enum


class Tolerance(Enum):
    """A compared quantity: the largest error allowed, and why."""

    VERIFY = 1e-6, "what 'exact' means: `fit.verify`, at every lambda"
    KKT = 1e-6, "the same conditions, from the reference layer, in case `verify` is wrong"
    LAMBDA = 1e-9, "relative; the grid follows from the null fit, which both sides solve fully"
    ROUGH_LAMBDA = 2e-5, "relative; grpreg stops its null GLM early, and SGL a root at alpha 0.5"
    ROUGH_INTERCEPT = 4e-4, "glinternet leaves 0.01 in a binomial score, whose slope is 25 or so"
    PATH_LENGTH = 0, "converged solvers meet a stopping rule at the same step"
    R_GAVE_UP = 0.5, "share of a path that R ran out of passes for; the judges still cover it"
    COEFFICIENTS_R = 1e-5, "of the largest; a violation of 1e-6 grows with the conditioning"
    COEFFICIENTS_CVXPY = 1e-5, "as against R; cvxpy's own error is usually under 1e-8"
    OBJECTIVE = 1e-10, "excess over R's or cvxpy's, relative; second order in the violation"
    DEV_RATIO = 1e-6, "absolute; first order in the violation, and a tenth of the default fdev"
    NULLDEV = 1e-9, "relative; a closed form, or a converged fit of the intercept"
    DF = 0, "a count; R's coefficients below 1e-12 of the largest are rounding, and count as 0"
    PREDICTION = 1e-5, "of the largest; `coef` and `predict` inherit the coefficients' error"
    CV_CURVE = 1e-5, "of the largest; `cvm`, `cvsd`, `cvlo` and `cvup` are means of predictions"
    FORMULA = 1e-10, "of the largest; the same formula on the same numbers, with no solver"
    TRANSFER = 1e-12, "of the largest; one fit, predicting on both sides of a file"
    R_STEPS = 1e-8, "solver='r' against default R: the same steps, so only rounding differs"
    IDENTICAL = 0, "folds, random draws, chosen positions, labels, printed tables and errors"

    def __init__(self, limit: float, reason: str) -> None:
        self.limit = limit
        self.reason = reason
