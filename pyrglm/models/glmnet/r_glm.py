"""A family object on its data, and its unpenalised fit by the steps of R's `glm`."""

import math

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.designs import design_for
from pyrglm.families.glm import Family
from pyrglm.models.glmnet.problem import GlmnetProblem

_GLM_TOLERANCE, _GLM_STEPS = 1e-8, 25


def has_settled(old: float, new: float, tolerance: float) -> bool:
    return abs(new - old) < tolerance * (0.1 + abs(new))


class FamilyRows:
    """Vectors cover the rows `seen`: those of weight 0 are never shown to the family."""

    def __init__(self, problem: GlmnetProblem, weights: Floats) -> None:
        self._problem = problem
        self._family: Family = problem.family
        self.seen = seen = slice(len(weights)) if weights.all() else weights.nonzero()[0]
        self._y, self._weights = problem.y[seen], weights[seen]
        self.offset = np.zeros(len(self._y)) if problem.offset is None else problem.offset[seen]

    def loss(self, eta: Floats) -> float:
        return float(self._weights @ self._family.terms(self._y, eta)[0])

    def fisher(self, eta: Floats) -> tuple[Floats, Floats]:
        """The loss's derivative in each row, and the expectation of its second derivative."""
        link = self._family.link
        with np.errstate(all="ignore"):
            mean, rise = link.linkinv(eta), link.mu_eta(eta)
            ratio = self._weights * rise / self._family.variance(mean)
            slopes, weights = ratio * (mean - self._y), ratio * rise
            is_usable = np.isfinite(slopes + weights)
        return np.where(is_usable, slopes, 0.0), np.where(is_usable, weights, 0.0)

    def glm(self, columns: Ints, total_weight: float) -> Floats:
        """The linear predictor on these columns. Where it stops depends on the total weight."""
        problem, offset, seen = self._problem, self.offset, self.seen
        if not len(columns) and not problem.intercept:
            return offset
        if not len(columns) and problem.offset is None:
            return self._constant()
        with np.errstate(all="ignore"):
            eta = self._family.link.linkfun(self._first_means(total_weight))
        if not math.isfinite(value := self.loss(eta)):
            value = self.loss(eta := self._constant())
        x, (shares, pulls) = problem.x[:, columns], np.zeros((2, len(problem.y)))
        for _ in range(_GLM_STEPS):
            slopes, weights = self.fisher(eta)
            shares[seen] = weights / weights.sum()
            pulls[seen] = (weights * (eta - offset) - slopes) / weights.sum()
            old_value, eta = value, offset + pulls.sum() * problem.intercept
            if len(columns):
                design = design_for(x, shares, bool(problem.intercept))
                gram = design.gram(np.arange(len(columns)))
                beta = np.linalg.lstsq(gram, design.scores(pulls), 1e-14)[0]
                eta += design.predict(np.asarray(beta, np.float64))[seen]
            if not math.isfinite(value := self.loss(eta)):
                raise ValueError(
                    f"solver='r' cannot start {self._family!r} on these data: R's steps to the "
                    "first solution leave the means that the family allows. Use solver='exact'."
                )
            if has_settled(2 * total_weight * old_value, 2 * total_weight * value, _GLM_TOLERANCE):
                break
        return eta

    def _constant(self) -> Floats:
        return np.full(len(self._y), self._family.start(self._y, self._weights))

    def _first_means(self, total_weight: float) -> Floats:
        """Where R's `glm` starts."""
        family, y, counts = self._family, self._y, self._weights * total_weight
        if family.takes_classes:
            return (counts * y + 0.5) / (counts + 1)
        if family.name.endswith("poisson"):
            return y + 0.1
        return y + (y == 0) * (1 / 6 if family.name.startswith("Negative Binomial") else 0.1)
