"""The result of `spca`, `rspca` and `robspca`."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.models.spca.components import Components, adjusted_variances
from pyrglm.models.spca.data import Rows, reread_rows
from pyrglm.models.spca.verify import report, violation

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class SpcaFit(Components):
    """k sparse components of n rows and p variables. It is immutable.

    Attributes
    ----------
    loadings : array, shape (p, k)
        B. Its columns are not of unit length, and one can be all 0. `coef` labels it.
    transform : array, shape (p, k)
        A, with orthonormal columns. `scores @ transform.T` approximates X.
    scores : array, shape (n, k)
        X B, for the rows that have no missing value.
    pev : array, shape (k,)
        The adjusted share of the variance: what each component adds to those before it.
    eigenvalues, sdev : array, shape (k,)
        R's: the singular values of X'X B over n - 1, descending, and their square roots. They are
        not the variances of the scores.
    var : float
        The sum of the squares of X, over n - 1.
    center, scale : array of shape (p,), or False
    objective : array, shape (n_iter,)
        After each step.
    sparse : array of shape (n, p), or None
        For `robspca`, the outliers S.
    sketch_basis : array of shape (n, l), or None
        For `rspca`, Q. The fit is to Q'X.
    penalty_scale : float
        d^2, which multiplies both penalties.
    alpha, beta, gamma, weights, solver
        The checked arguments. With weights, their sum takes the place of n in n - 1.
    nonzero : array, shape (k,)
    n_iter : int
    converged : bool
        Under solver="r", whether R's rule ended the steps.
    feature_names : tuple or None
    """

    scores: Floats
    eigenvalues: Floats
    var: float
    objective: Floats
    sparse: Floats | None
    sketch_basis: Floats | None
    penalty_scale: float
    alpha: float
    beta: float
    gamma: float | None
    weights: Floats | None = None

    @property
    def sdev(self) -> Floats:
        return np.sqrt(self.eigenvalues)

    @cached_property
    def pev(self) -> Floats:
        counts = np.ones(len(self.scores)) if self.weights is None else self.weights
        covariance = self.scores.T * counts @ self.scores / (counts.sum() - 1)
        pev = adjusted_variances(self.loadings, covariance) / self.var
        pev.setflags(write=False)
        return pev

    def verify(self, x: Any) -> "pd.DataFrame":
        """Recompute from the data how far the fit is from a fixed point.

        One row, with `alpha`, `objective` and `kkt`: the largest violation of the conditions for
        the best B given A and the best A given B, over max(alpha, 1e-4 of the alpha that would
        empty B).

        Parameters
        ----------
        x : array, data frame or sparse matrix
            The data of the fit.
        """
        kkt, objective = self._check(self._reread(x))
        return report(alpha=self.alpha, kkt=kkt, objective=objective)

    def _reread(self, x: Any) -> Rows:
        names, p = self.feature_names, len(self.loadings)
        rows = reread_rows(x, names, p, self.center, self.scale, True, self.weights)
        if rows.n != len(self.scores):
            raise ValueError(f"x has {rows.n} complete rows, but the fit had {len(self.scores)}.")
        return rows

    def _check(self, rows: Rows) -> tuple[float, float]:
        a, b, basis = self.transform, self.loadings, self.sketch_basis
        scores, aimed, trace = rows.times(b), rows.times(a), rows.trace
        if basis is not None:
            scores, aimed = basis @ (basis.T @ scores), basis @ (basis.T @ aimed)
            trace = np.square(rows.transposed_times(basis)).sum()
        cross = image = rows.transposed_times(scores)
        loss = trace / 2 + np.vdot(scores, scores / 2 - aimed)
        if self.gamma is not None:
            residual = rows.dense() - scores @ a.T
            clipped = residual.clip(-self.gamma, self.gamma)
            outliers = residual - clipped
            aimed, cross = aimed - outliers @ a, image - outliers.T @ scores
            loss = np.vdot(clipped, clipped) / 2 + self.gamma * np.abs(outliers).sum()
        l1, ridge = self.alpha * self.penalty_scale, self.beta * self.penalty_scale
        kkt = violation(a, b, rows.transposed_times(aimed), image, cross, l1, ridge)
        return kkt, float(loss + l1 * np.abs(b).sum() + ridge * np.vdot(b, b) / 2)

    def _measures(self) -> dict[str, np.ndarray]:
        return {
            "Explained variance": self.eigenvalues,
            "Standard deviations": self.sdev,
            "Proportion of variance": self.eigenvalues / self.var,
            "Cumulative proportion": self.eigenvalues.cumsum() / self.var,
            **self._adjusted_measures(self.pev),
        }
