"""The arguments that say when a sparse PCA fit stops."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.inputs.options import choice, number, whole_number
from pyrglm.models.running import tightened
from pyrglm.models.spca.verify import PENALTY_FLOOR
from pyrglm.pca.pace import Goal
from pyrglm.pca.spectrum import Spectrum
from pyrglm.warn import ConvergenceWarning, warn

MOST_STEPS = 500_000
_MARGIN = 4  # between the last step and the violation that is left after it
_LARGEST_YARDSTICK = 1e-3  # the curvature can be as low as the ridge, whatever the l1 penalty is
_ROUNDING = 4e-15


class Stopping(NamedTuple):
    solver: str
    max_iter: int
    tol: float  # R's
    kkt_tol: float

    def goal(self, spectrum: Spectrum, l1: float) -> Goal:
        """For an l1 penalty on the scale of the spectrum."""
        if self.solver == "r":
            return Goal(True, self.tol, self.max_iter)
        yardstick = max(l1, PENALTY_FLOOR * np.abs(spectrum.start[:, 0]).max())
        step = self.kkt_tol * min(yardstick, _LARGEST_YARDSTICK) / _MARGIN
        return Goal(False, float(max(step, _ROUNDING)), max(self.max_iter, MOST_STEPS))

    def warn_unfinished(self, what: str, steps: int, kkt: float) -> None:
        """A `tol` that is not positive asks R's steps to run to the limit."""
        if self.solver == "r" and self.tol <= 0:
            return
        limit = "max_iter ends R's steps" if self.solver == "r" else f"kkt_tol is {self.kkt_tol:g}"
        warn(
            f"{what} did not converge in {steps} steps, reaching an accuracy of {kkt:.2g} where "
            f"{limit}.",
            ConvergenceWarning,
        )


def read_stopping(solver: Any, max_iter: Any, tol: Any, kkt_tol: Any, tol_name: str) -> Stopping:
    solver = choice(solver, "solver", ("exact", "r"))
    tol = -math.inf if isinstance(tol, float) and tol == -math.inf else number(tol, tol_name)
    kkt_tol = tightened(number(kkt_tol, "kkt_tol", 0, 1), tol)
    return Stopping(solver, whole_number(max_iter, "max_iter", 1), tol, kkt_tol)


def read_k(k: Any, largest: int) -> int:
    return largest if k is None else min(whole_number(k, "k", 1), largest)
