"""What the results of `cv_sgl`, `cv_stand_gl` and `cv_cluster_lasso` share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats, Ints
from pyrglm.formulas.fitting import FormulaResult
from pyrglm.inputs.options import suggests_arguments
from pyrglm.models.groups.held_out import LOSS_NAMES
from pyrglm.models.groups.path_fit import PathFit
from pyrglm.results.tables import Printed, Summary, cv_summary, heading
from pyrglm.selection.curves import read_rule

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Fit = TypeVar("Fit", bound=PathFit)


@dataclass(frozen=True, eq=False, repr=False)
class PathCv(Printed, FormulaResult, Generic[Fit]):
    """A cross-validated path. It is immutable."""

    fit: Fit
    index: tuple[int, int]
    r_squared: Floats | None
    foldid: np.ndarray | None
    _loss: Floats
    _loss_sd: Floats
    _r_folds: Ints | None = field(default=None, kw_only=True)

    @property
    def lambdas(self) -> Floats:
        return self.fit.lambdas

    @property
    def lambda_min(self) -> float:
        """The largest lambda at the least loss."""
        return float(self.lambdas[self.index[0]])

    @property
    def lambda_1se(self) -> float:
        """The largest lambda within one standard error of the least loss."""
        return float(self.lambdas[self.index[1]])

    @suggests_arguments
    def coef(self, lam: ArrayLike | str = "lambda.min") -> "pd.Series | pd.DataFrame":
        """`coef` of the full fit. `lam` may also be "lambda.min" or "lambda.1se"."""
        return self.fit.coef(self._positions(lam))

    @suggests_arguments
    def predict(
        self,
        new_x: Any,
        lam: ArrayLike | str = "lambda.min",
        type: str = "response",
        new_offset: ArrayLike | None = None,
    ) -> np.ndarray:
        """`predict` of the full fit. `lam` may also be "lambda.min" or "lambda.1se"."""
        return self.fit.predict(new_x, self._positions(lam), type, new_offset)

    @suggests_arguments
    def verify(
        self, x: Any, y: Any, weights: ArrayLike | None = None, offset: ArrayLike | None = None
    ) -> "pd.DataFrame":
        """`verify` of the full fit."""
        return self.fit.verify(x, y, weights, offset)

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
        """Draw the loss with its standard errors, and mark `lambda_min` and `lambda_1se`.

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

        axis, titles = lambda_axis(self.lambdas, sign_lambda), Titles(main, xlab, ylab)
        marks = dict(zip(("lambda_min", "lambda_1se"), self.index, strict=True))
        loss = self._loss, LOSS_NAMES[self.fit._family]
        return plot_cv(axis, loss, self._loss_sd, self.fit.df, marks, ax, titles, style)

    def _summary(self) -> Summary:
        fit, at = self.fit, list(self.index)
        lines = heading(f"cv_{fit.call}", fit._family, fit.classnames) + self.formula_heading
        columns = {
            "Lambda": self.lambdas,
            "Index": np.arange(len(self.lambdas)),
            "Measure": self._loss,
            "SE": self._loss_sd,
            "Nonzero": fit.df,
            "Groups": fit.ngroups,
        }
        chosen = {title: values[at].tolist() for title, values in columns.items()}
        return cv_summary([*lines, f"Measure: {LOSS_NAMES[fit._family]}"], chosen)

    def _positions(self, lam: Any) -> Any:
        if isinstance(lam, str):
            return self.index[read_rule(lam, "lam")]
        return [self._positions(item) for item in lam] if isinstance(lam, list | tuple) else lam
