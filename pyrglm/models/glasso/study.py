"""The fits behind `cv_glasso`: a path on all the rows or without a fold, and its scores."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Matrix, take_rows
from pyrglm.crew import Crew
from pyrglm.inputs.options import number, whole_number
from pyrglm.models.glasso.moments import Moments, mean_loss, moments_of
from pyrglm.models.glasso.network import count_edges
from pyrglm.models.glasso.request import Penalty
from pyrglm.models.glasso.result import GlassoFit
from pyrglm.models.glasso.run import Model
from pyrglm.selection.cross_validation import Advance
from pyrglm.selection.no_response import Split


class ScoredPath(NamedTuple):
    """By rho."""

    losses: Floats
    edges: Ints
    kkt: Floats


class Study(NamedTuple):
    x: Matrix
    weights: Floats | None
    whole: Moments
    model: Model
    penalty: Penalty  # but for its rho
    standardize: bool

    def total(self) -> float:
        return self.x.shape[0] if self.weights is None else float(self.weights.sum())

    def grid(self, nrho: Any, ratio: Any) -> Floats:
        s, n, p = self.whole.covariance, self.total(), self.x.shape[1]
        ratio = (0.01 if n > p else 0.05) if ratio is None else number(ratio, "rho_min_ratio", 0, 1)
        if not ratio:
            raise ValueError("rho_min_ratio must be above 0.")
        penalties = self._penalty_at(1.0, s).matrix(p)
        np.fill_diagonal(penalties, np.inf)
        top = (np.abs(s) / penalties).max()
        # The margin keeps rounding from leaving an edge at the largest value.
        return (top * (1 + 1e-12) or 1.0) * np.geomspace(1, ratio, whole_number(nrho, "nrho", 1))

    def follow(self, crew: Crew, fold: Split | None, rhos: Floats, advance: Advance) -> ScoredPath:
        """Fit without a fold and score on it; or with no fold, fit and score on all the rows."""
        (mean, s), scored = self.whole, self.whole
        if fold is not None:
            (mean, s), scored = self._moments(fold.train), self._moments(fold.test)
        products, varies = scored.about(mean), self.whole.covariance.diagonal() > 0
        rows = []
        for rho in rhos.tolist():
            try:
                _, wi, kkt, _ = self.model.solve(s, self._penalty_at(rho, s), crew)
            except ValueError as error:
                used = "all the rows" if fold is None else f"the rows outside fold {fold.label}"
                raise ValueError(f"{error} This is with rho={rho:.6g}, on {used}.") from None
            rows.append((mean_loss(products, wi, varies), count_edges(wi, False), kkt))
            advance(1)
        return ScoredPath(*map(np.array, zip(*rows, strict=True)))

    def fit(self, rho: float, crew: Crew) -> GlassoFit:
        penalty = self._penalty_at(float(rho), s := self.whole.covariance)
        solution = self.model.solve(s, penalty, crew)
        return self.model.fit(s, penalty, solution, self.total(), crew)

    def _moments(self, rows: Ints) -> Moments:
        x = take_rows(self.x, rows) if isinstance(self.x, np.ndarray) else self.x[rows]
        return moments_of(x, None if self.weights is None else self.weights[rows])

    def _penalty_at(self, rho: float, s: Floats) -> Penalty:
        """A column that is constant on the rows behind s takes its scale from all the rows."""
        if not self.standardize:
            return self.penalty._replace(rho=rho)
        variances = np.where(s.diagonal() > 0, s.diagonal(), self.whole.covariance.diagonal())
        return self.penalty._replace(rho=on_correlations(rho, variances))


def on_correlations(rho: float, variances: Floats) -> Floats:
    """The vector of penalties on a covariance that amounts to rho on its correlations."""
    return rho * np.where(variances > 0, variances, 1.0)
