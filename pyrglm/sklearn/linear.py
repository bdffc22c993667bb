"""Models whose solution is an intercept and a coefficient for each column."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from pyrglm.arrays import Floats
from pyrglm.inputs.matrices import as_new_source
from pyrglm.models.coefficients import Coefficients
from pyrglm.sklearn.supervised import Model, Solved


class Linear(Model):
    _solution: Coefficients  # its last axis runs over the classes or responses

    @property
    def coef_(self) -> Floats:
        """On the scale of X: (p,), or (K, p) for K responses or classes; (1, p) for two classes."""
        self._require_fit()
        coef = np.zeros((len(self._solution.a0), self._width()))
        coef[:, self._solution.columns] = self._solution.values.T
        coef.setflags(write=False)
        return coef[0] if self._is_flat() else coef

    @property
    def intercept_(self) -> float | Floats:
        """A number, or one for each row of `coef_`."""
        self._require_fit()
        return float(self._solution.a0[0]) if self._is_flat() else self._solution.a0.copy()

    def _is_flat(self) -> bool:
        return len(self._solution.a0) == 1 and not isinstance(self, ClassifierMixin)

    def _width(self) -> int:
        return self.n_features_in_

    def _solution_at(self, fit: Any, position: int) -> Coefficients:
        return solution_at(fit._solutions, position)

    def _keep(self, solved: list[Solved]) -> None:
        parts = [self._solution_at(each.fit, each.position) for each in solved]
        self._solution = parts[0] if len(parts) == 1 else Coefficients.joined(parts)

    def _link(self, x: Any) -> Floats:
        rows = as_new_source(x, "X", self._names, self.n_features_in_)
        return self._solution.linear_predictor(rows, None)


def solution_at(path: Coefficients, position: int) -> Coefficients:
    """One solution of a path with one response, on the columns that it uses."""
    if len(path.a0) == 1:
        return path
    a0, columns, values = path
    used = values[:, position].nonzero()[0]
    return Coefficients(a0[[position]], columns[used], values[used, position, None])
