"""What the results of sparse PCA share: loadings, adjusted variance, scores and the plot."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Matrix
from pyrglm.inputs.columns import names_or_default
from pyrglm.inputs.frames import Names
from pyrglm.inputs.matrices import as_new_matrix
from pyrglm.inputs.options import suggests_arguments, whole_number
from pyrglm.models.spca.data import Shift
from pyrglm.results.frozen import FittedModel
from pyrglm.results.tables import Printed, Summary

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SPANNED = 1e-13  # a component with less of its own variance left adds nothing


def component_names(k: int) -> list[str]:
    return [f"PC{j + 1}" for j in range(k)]


def adjusted_variances(loadings: Floats, covariance: Floats) -> Floats:
    """What each unit-length component adds to those before it, given B' G B.

    These are the squared pivots of a Cholesky factor that passes over columns of zeros.
    """
    left, added = covariance.copy(), np.zeros(len(covariance))
    for j, squared_length in enumerate(np.einsum("ij,ij->j", loadings, loadings)):
        if (pivot := left[j, j]) > _SPANNED * covariance[j, j]:
            added[j] = pivot / squared_length
            left -= left[j, :, None] * (left[j] / pivot)
    return added


class Projection(NamedTuple):
    """Scores are (x - center) @ weights."""

    center: Shift
    weights: Floats
    few: Ints | None  # the columns in use, if it pays to take just those

    def scores(self, x: Matrix) -> Floats:
        center, weights, few = self
        if center is False:
            return x @ weights
        if not isinstance(x, np.ndarray):
            return x @ weights - center @ weights
        if few is not None:
            return (x[:, few] - center[few]) @ weights[few]
        return (x - center) @ weights


@dataclass(frozen=True, eq=False, repr=False)
class Components(Printed, FittedModel):
    """k sparse components of p variables."""

    call: str
    loadings: Floats
    transform: Floats
    center: Shift
    scale: Shift
    feature_names: Names | None
    solver: str
    n_iter: int
    converged: bool

    @property
    def nonzero(self) -> Ints:
        """The number of variables in each component."""
        return np.count_nonzero(self.loadings, axis=0)

    def coef(self) -> "pd.DataFrame":
        """The loadings, with a row for each variable and a column for each component."""
        import pandas as pd

        names = pd.Index(self._names(), tupleize_cols=False)
        return pd.DataFrame(self.loadings, names, component_names(len(self.loadings.T)), copy=True)

    @suggests_arguments
    def predict(self, newx: Any) -> Floats:
        """The scores of new rows, shape (m, k): (newx - center) / scale @ loadings.

        Parameters
        ----------
        newx : array, data frame or sparse matrix, shape (m, p)
            A frame's columns are matched by name. A vector is one row.
        """
        x = as_new_matrix(newx, "newx", self.feature_names, len(self.loadings))
        return self._projection().scores(x)

    def _projection(self) -> Projection:
        weights = self.loadings if self.scale is False else self.loadings / self.scale[:, None]
        used = np.flatnonzero(weights.any(axis=1))
        return Projection(self.center, weights, used if 4 * len(used) < len(weights) else None)

    @suggests_arguments
    def plot(
        self,
        most_variables: int = 30,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Axes":
        """Draw the loadings as a grid of coloured cells, in which zeros are blank.

        Parameters
        ----------
        most_variables : int
            Of more variables than this, each component shows its largest loadings.
        ax : Matplotlib axes, optional
        main, xlab, ylab : str, optional
        """
        from pyrglm.plots.axes import Titles
        from pyrglm.plots.loadings import plot_loadings

        return plot_loadings(
            self.loadings,
            list(map(str, self._names())),
            component_names(len(self.loadings.T)),
            whole_number(most_variables, "most_variables", 1),
            ax,
            Titles(main, xlab, ylab),
        )

    def summary(self) -> "pd.DataFrame":
        """The variance that the components explain, with a column for each."""
        import pandas as pd

        return pd.DataFrame(self._measures(), component_names(len(self.loadings.T))).T

    @abstractmethod
    def _measures(self) -> dict[str, np.ndarray]:
        """The rows of the summary."""

    def _adjusted_measures(self, pev: Floats) -> dict[str, np.ndarray]:
        return {
            "Adjusted proportion": pev,
            "Cumulative adjusted": pev.cumsum(),
            "Non-zero loadings": self.nonzero,
        }

    def _names(self) -> Names:
        return names_or_default(self.feature_names, len(self.loadings))

    def _summary(self) -> Summary:
        measures = self._measures()
        columns = {
            name: [format(row[j], ".3f" if row.dtype == float else "") for row in measures.values()]
            for j, name in enumerate(component_names(len(self.loadings.T)))
        }
        notes = ["The fit did not converge."] * (not self.converged)
        return Summary([f"Call:  {self.call}"], list(measures), columns, notes)
