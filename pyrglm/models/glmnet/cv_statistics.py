"""A cross-validated curve, and the choice among such curves for the relaxed lasso."""

from dataclasses import dataclass
from typing import NamedTuple

from pyrglm.arrays import Floats, Ints
from pyrglm.results.frozen import FrozenArrays


class Folding(NamedTuple):
    """The arguments of R's `cv.glmnet` that repeat a cross-validation."""

    foldid: Ints
    grouped: bool
    alignment: str


@dataclass(frozen=True, eq=False)
class CvStatistics(FrozenArrays):
    """The measure along the path, with the fields that `CvGlmnetFit` describes."""

    lambda_: Floats
    cvm: Floats
    cvsd: Floats
    cvup: Floats
    cvlo: Floats
    nzero: Ints


@dataclass(frozen=True, eq=False, repr=False)
class RelaxedCv(FrozenArrays):
    """Cross-validation over lambda and gamma together.

    The `min` pair has the best measure. The `1se` pair has the largest lambda, and then the
    largest gamma, within one standard error of it.

    Attributes
    ----------
    statlist : list of CvStatistics
        One for each gamma.
    gamma : array
        In increasing order.
    index : array, shape (2, 2)
        A row each for the min and 1se pairs: the positions of lambda and of gamma, from 0.
    lambda_min, lambda_1se, gamma_min, gamma_1se : float
    nzero_min, nzero_1se : int
    """

    statlist: list[CvStatistics]
    gamma: Floats
    index: Ints

    @property
    def lambda_min(self) -> float:
        return float(self.statlist[0].lambda_[self.index[0, 0]])

    @property
    def lambda_1se(self) -> float:
        return float(self.statlist[0].lambda_[self.index[1, 0]])

    @property
    def gamma_min(self) -> float:
        return float(self.gamma[self.index[0, 1]])

    @property
    def gamma_1se(self) -> float:
        return float(self.gamma[self.index[1, 1]])

    @property
    def nzero_min(self) -> int:
        return int(self.statlist[0].nzero[self.index[0, 0]])

    @property
    def nzero_1se(self) -> int:
        return int(self.statlist[0].nzero[self.index[1, 0]])

    def __repr__(self) -> str:
        names = ("lambda_min", "gamma_min", "lambda_1se", "gamma_1se")
        return f"RelaxedCv({', '.join(f'{name}={getattr(self, name):.4g}' for name in names)})"
