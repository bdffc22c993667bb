"""The result of `cv_glasso`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.matrices import as_new_matrix
from pyrglm.inputs.options import suggests_arguments
from pyrglm.models.glasso.moments import moments_of
from pyrglm.models.glasso.result import GlassoFit
from pyrglm.results.frozen import FittedModel
from pyrglm.results.tables import Printed, Summary, cv_summary

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class CvGlassoFit(Printed, FittedModel):
    """A graphical lasso with a chosen penalty. It is immutable.

    Attributes
    ----------
    fit, fit_1se : GlassoFit
        On all the rows, at `lambda_min` and at `lambda_1se`.
    criterion : str
    index : (int, int)
        The positions of those two in `rholist`.
    rholist : array of shape (k,)
        In ascending order.
    cvm, cvsd : arrays of shape (k,), or None under "ebic"
        Minus the log-likelihood of a held-out row: its mean, and that mean's standard error.
    ebic, n_edges : arrays of shape (k,)
        Of the fits on all the rows.
    foldid : array of shape (n,), or None
        Each row's fold, if no row was held out twice.
    weights : array of shape (n,), or None
    mean : array of shape (p,)
        Of the columns of x.
    """

    fit: GlassoFit
    fit_1se: GlassoFit
    criterion: str
    index: tuple[int, int]
    rholist: Floats
    cvm: Floats | None
    cvsd: Floats | None
    ebic: Floats
    n_edges: Ints
    foldid: np.ndarray | None
    weights: Floats | None = None
    mean: Floats | None = None

    @property
    def lambda_min(self) -> float:
        """The largest rho at which the criterion is least."""
        return float(self.rholist[self.index[0]])

    @property
    def lambda_1se(self) -> float:
        """The largest rho within one standard error of that. Under "ebic", `lambda_min`."""
        return float(self.rholist[self.index[1]])

    @property
    def w(self) -> Floats:
        return self.fit.w

    @property
    def wi(self) -> Floats:
        return self.fit.wi

    def partial_correlations(self) -> "pd.DataFrame":
        """Those of `fit`."""
        return self.fit.partial_correlations()

    def edges(self) -> "pd.DataFrame":
        """Those of `fit`."""
        return self.fit.edges()

    @suggests_arguments
    def verify(self, x: Any) -> "pd.DataFrame":
        """`GlassoFit.verify` of `fit`, from the data."""
        matrix = as_new_matrix(x, "x", self.fit.feature_names, len(self.wi))
        if self.weights is not None and len(self.weights) != matrix.shape[0]:
            raise ValueError(f"x has {matrix.shape[0]} rows, but the fit has {len(self.weights)}.")
        return self.fit.verify(moments_of(matrix, self.weights).covariance)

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
        """Draw the criterion, and mark the choice. `fit.plot` draws the network.

        Parameters
        ----------
        sign_lambda : {-1, 1}
            Against -log(rho), or log(rho).
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's markers, such as `color`.
        """
        from pyrglm.plots.axes import Titles
        from pyrglm.plots.cv import plot_cv
        from pyrglm.plots.network import rho_axis, say_edges

        axis, titles = rho_axis(self.rholist, sign_lambda), Titles(main, xlab, ylab)
        marks, errors = {"lambda_min": self.index[0]}, np.zeros(len(self.rholist))
        if self.cvsd is not None:
            marks["lambda_1se"], errors = self.index[1], self.cvsd
        measure = self._measure()
        return say_edges(plot_cv(axis, measure, errors, self.n_edges, marks, ax, titles, style))

    def _measure(self) -> tuple[Floats, str]:
        if self.cvm is None:
            return self.ebic, "Extended BIC"
        return self.cvm, "Negative log-likelihood of a held-out row"

    def _summary(self) -> Summary:
        (measure, name), at = self._measure(), list(self.index)
        columns = {"Rho": self.rholist, "Index": np.arange(len(measure)), "Measure": measure}
        columns |= {} if self.cvsd is None else {"SE": self.cvsd}
        columns["Edges"] = self.n_edges
        lines = [f"Graphical lasso on {len(self.wi)} variables", f"Measure: {name}"]
        summary = cv_summary(lines, {title: each[at].tolist() for title, each in columns.items()})
        if self.cvsd is None:
            firsts = {title: cells[:1] for title, cells in summary.columns.items()}
            summary = summary._replace(rows=["min"], columns=firsts)
        if self.index[0] == 0 and len(measure) > 1 and self.lambda_min:
            return summary._replace(notes=["The least rho is the best; smaller may be better."])
        return summary
