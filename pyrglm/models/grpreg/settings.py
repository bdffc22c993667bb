"""What a fit remembers of its call."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.inputs.frames import Names
from pyrglm.inputs.groups import Grouping
from pyrglm.models.grpreg.penalty import Penalty
from pyrglm.results.frozen import FrozenArrays
from pyrglm.splines.expansion import SplineExpansion

StopReason = Literal["complete", "saturated", "dfmax", "gmax", "not converged"]


class Grid(NamedTuple):
    """How the lambdas are chosen, and where the path ends."""

    lambda_: Floats | None  # the user's, in the user's order
    nlambda: int
    lambda_min: float
    log_lambda: bool
    lambda_max: float | None  # the user's, for the group bridge
    first_raise: float  # added to the first lambda
    dfmax: float
    gmax: float


@dataclass(frozen=True, eq=False)
class Rows(FrozenArrays):
    """What each row of the regression has. With r responses, a row of x is r adjacent rows."""

    y: Floats  # binomial: 1 for the modelled class; Cox: a survival table
    weights: Floats
    offset: Floats | None


class Settings(NamedTuple):
    groups: Grouping  # of the columns of x
    columns: Names | None
    responses: np.ndarray | None  # the labels of the columns of a matrix y
    splines: SplineExpansion | None
    penalty: Penalty
    grid: Grid

    @property
    def response_count(self) -> int:
        return 1 if self.responses is None else len(self.responses)


def is_group_zero(levels: np.ndarray) -> Bools:
    """As in R, False is a label like any other."""
    if levels.dtype.kind in "iuf":
        return levels == 0
    return np.array([level is not False and level in (0, "0") for level in levels.tolist()])
