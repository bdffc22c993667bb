"""The result of `cv_cluster_lasso`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.models.cluster.result import ClusterLassoFit
from pyrglm.models.groups.path_cv import PathCv
from pyrglm.results.tables import Summary, cv_summary, heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class CvClusterLassoFit(PathCv[ClusterLassoFit]):
    """The L solutions of a cluster lasso, scored on held-out rows. It is immutable.

    Attributes
    ----------
    cvm, cvsd : array, shape (L,)
        The measure and its standard error: between folds, or between the rows of a validation
        set. There the AUC and Cox's measures have none, and `cvsd` is NaN.
    name : str
        Of the measure.
    lambda_, lambdas : array, shape (L,)
    lambda_min, lambda_1se : float
        The lambda of the best solution, and the largest on its path that is within one standard
        error of it.
    cluster_lambda_min : float or None
        For "crl+lasso", the first stage's penalty in both those solutions.
    index : (int, int)
        Their positions in `fit`, from 0.
    fit : ClusterLassoFit
        The fit to all rows of x.
    clusters : array, shape (p,)
        Each column's label.
    foldid : array, shape (n,)
        Each row's fold; None for a validation set, or if a splitter holds a row out twice.
    r_squared : array, shape (L,), or None
        For gaussian: 1 less the held-out squared error over the variance of that y.
    """

    name: str
    _held_out: str  # in words

    @property
    def cvm(self) -> Floats:
        return self._loss

    @property
    def cvsd(self) -> Floats:
        return self._loss_sd

    @property
    def lambda_(self) -> Floats:
        return self.lambdas

    @property
    def clusters(self) -> np.ndarray:
        return self.fit.clusters

    @property
    def cluster_lambda_min(self) -> float | None:
        lambdas = self.fit.cluster_lambda
        return None if lambdas is None else float(lambdas[self.index[0]])

    def plot(
        self,
        sign_lambda: int = -1,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> "Axes":
        """Draw the measure with its standard errors, and mark `lambda_min` and `lambda_1se`.

        For "crl+lasso" that is along the best solution's path, with the others in grey.

        Parameters
        ----------
        sign_lambda : {-1, 1}
            Against -log(lambda), or log(lambda).
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's markers, such as `color`.
        """
        from pyrglm.plots.axes import Titles, lambda_axis
        from pyrglm.plots.cv import plot_cv

        length = self.fit._length
        best = self.index[0] // length
        at = slice(best * length, (best + 1) * length)
        axis, titles = lambda_axis(self.lambdas[at], sign_lambda), Titles(main, xlab, ylab)
        marks = {"lambda_min": self.index[0] % length, "lambda_1se": self.index[1] % length}
        measure, sizes = (self.cvm[at], self.name), self.fit.df[at]
        ax = plot_cv(axis, measure, self.cvsd[at], sizes, marks, ax, titles, style)
        others = np.delete(self.cvm.reshape(-1, length), best, axis=0)
        ax.plot(axis[0], others.T, color="0.85", linewidth=0.7, zorder=0)
        return ax

    def _summary(self) -> Summary:
        fit, at = self.fit, list(self.index)
        lines = heading(f"cv_{fit.call}", fit.family, fit.classnames) + self.formula_heading
        columns = {
            "Cluster lambda": fit.cluster_lambda,
            "Lambda": self.lambdas,
            "Index": np.arange(len(self.lambdas)),
            "Measure": self.cvm,
            "SE": self.cvsd,
            "Nonzero": fit.df,
            "Clusters": fit.ngroups,
        }
        chosen = {key: values[at].tolist() for key, values in columns.items() if values is not None}
        return cv_summary([*lines, f"Measure: {self.name}, on {self._held_out}"], chosen)
