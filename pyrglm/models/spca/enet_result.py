"""The result of `enet_spca`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.models.spca.components import Components
from pyrglm.models.spca.data import Gram, Rows, read_gram, reread_rows
from pyrglm.models.spca.verify import report, violation

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class EnetSpcaFit(Components):
    """k sparse components of p variables. It is immutable.

    Attributes
    ----------
    loadings : array, shape (p, k)
        B, with columns of unit length or all 0. `coef` labels it.
    norms : array, shape (k,)
        The lengths that those columns had.
    transform : array, shape (p, k)
        A, with orthonormal columns.
    pev : array, shape (k,)
        The adjusted share of the variance: what each component adds to those before it.
    var_all : float
        The trace of G. For data it is a sum of squares.
    penalties : array, shape (k,)
        The l1 penalties: `para`, or those that its counts led to.
    center, scale : array of shape (p,), or False
        Both are False for a Gram matrix, so `predict` then takes its rows as they are.
    type, k, para, sparse, lambda_, solver
        The checked arguments.
    nonzero : array, shape (k,)
    n_iter : int
    converged : bool
        Under solver="r", whether R's rule ended the rounds.
    feature_names, vn : tuple or None
    """

    norms: Floats
    pev: Floats
    var_all: float
    penalties: Floats
    type: str
    k: int
    para: Floats
    sparse: str
    lambda_: float

    @property
    def vn(self) -> Any:
        return self.feature_names

    def verify(self, x: Any) -> "pd.DataFrame":
        """Recompute from the data how far the fit is from a fixed point.

        One row, with `objective` and `kkt`, which is as for `SpcaFit.verify` at `penalties`.

        Parameters
        ----------
        x : array, data frame or sparse matrix
            The data or the Gram matrix of the fit.
        """
        kkt, objective = self._check(self._reread(x))
        return report(kkt=kkt, objective=objective)

    def _reread(self, x: Any) -> Rows | Gram:
        names, p = self.feature_names, len(self.loadings)
        if self.type == "predictor":
            return reread_rows(x, names, p, self.center, self.scale, drop_missing=False)
        gram = read_gram(x)
        if len(gram.matrix) != p or (names is not None and gram.names not in (None, names)):
            raise ValueError(f"x must have the fit's {p} variables, in the same order.")
        return gram

    def _check(self, data: Rows | Gram) -> tuple[float, float]:
        a, b = self.transform, self.loadings * self.norms
        aim, image = data.gram_times(a), data.gram_times(b)
        kkt = violation(a, b, aim, image, image, self.penalties / 2, self.lambda_)
        penalty = self.lambda_ * np.vdot(b, b) + np.abs(b).sum(axis=0) @ self.penalties
        return kkt, float(data.trace + np.vdot(b, image - 2 * aim) + penalty)

    def _measures(self) -> dict[str, np.ndarray]:
        return self._adjusted_measures(self.pev)
