"""Each family's loss per row, as a cvxpy expression in the linear predictor, and its mean."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from pyrglm.arrays import Floats


class Loss(NamedTuple):
    per_row: Callable[[Any, Floats, Any], Any]  # of cvxpy, y and eta
    mean: Callable[[Floats], Floats]  # the loss has the derivative mean(eta) - y


LOSSES = {
    "gaussian": Loss(lambda cp, y, eta: cp.square(y - eta) / 2, lambda eta: eta),
    "binomial": Loss(lambda cp, y, eta: cp.logistic(eta) - cp.multiply(y, eta), expit),
    "poisson": Loss(lambda cp, y, eta: cp.exp(eta) - cp.multiply(y, eta), np.exp),
}
