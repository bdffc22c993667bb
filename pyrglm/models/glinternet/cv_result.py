"""The result of `cv_glinternet`."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats, Ints
from pyrglm.formulas.fitting import FormulaResult
from pyrglm.inputs.options import choice, suggests_arguments
from pyrglm.models.glinternet.coefficients import ActiveSet, GlinternetCoef
from pyrglm.models.glinternet.result import GlinternetFit
from pyrglm.results.tables import Printed, Summary, cv_summary, heading
from pyrglm.selection.curves import Curve

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_LAMBDA_TYPES = ("lambdaHat", "lambdaHat1Std", "lambda.min", "lambda.1se")


@dataclass(frozen=True, eq=False, repr=False)
class CvGlinternetFit(Printed, FormulaResult):
    """A cross-validated path of L hierarchical models. It is immutable.

    The methods take a `lambda_type`: "lambdaHat", "lambdaHat1Std", "lambda.min" or "lambda.1se".

    Attributes
    ----------
    glinternet_fit : GlinternetFit
        The fit to all rows.
    lambda_, cv_err, cv_err_std : array, shape (L,)
        The mean of the folds' losses, and their standard deviation.
    lambda_hat, lambda_min : float
        Both are the largest lambda at the least `cv_err`.
    lambda_hat1_std : float
        The largest lambda within one standard deviation of that. As in R, it is `lambda_hat` if
        every lambda is.
    lambda_1se : float
        The largest lambda within one standard error, which is `cv_err_std / sqrt(n_folds)`.
    fitted, active_set, betahat
        Those at `lambda_hat`: a vector, and as in R two lists of one.
    n_folds : int
        How many were scored.
    foldid : array, shape (n,)
        Each row's fold, or None if a splitter holds a row out twice.
    r_squared : array, shape (L,), or None
        For gaussian: 1 less the cross-validated squared error over the variance of y.
    num_levels, family
    """

    glinternet_fit: GlinternetFit
    cv_err: Floats
    cv_err_std: Floats
    n_folds: int
    foldid: np.ndarray | None
    r_squared: Floats | None
    _measure: str

    @property
    def lambda_(self) -> Floats:
        return self.glinternet_fit.lambda_

    @property
    def num_levels(self) -> Ints:
        return self.glinternet_fit.num_levels

    @property
    def family(self) -> str:
        return self.glinternet_fit.family

    @property
    def lambda_hat(self) -> float:
        return float(self.lambda_[self._position("lambdaHat")])

    lambda_min = lambda_hat

    @property
    def lambda_hat1_std(self) -> float:
        return float(self.lambda_[self._position("lambdaHat1Std")])

    @property
    def lambda_1se(self) -> float:
        return float(self.lambda_[self._position("lambda.1se")])

    @property
    def fitted(self) -> Floats:
        return self.glinternet_fit.fitted[:, self._position("lambdaHat")]

    @property
    def active_set(self) -> list[ActiveSet]:
        return [self.glinternet_fit._block(self._position("lambdaHat"))[0]]

    @property
    def betahat(self) -> list[Floats]:
        return [self.glinternet_fit._block(self._position("lambdaHat"))[1]]

    @suggests_arguments
    def coef(self, lambda_type: str = "lambdaHat") -> GlinternetCoef:
        """`coef` of the full fit, at the chosen lambda."""
        return self.glinternet_fit.coef(self._position(lambda_type))

    @suggests_arguments
    def effects(self, lambda_type: str = "lambdaHat") -> "pd.DataFrame":
        """`effects` of the full fit, at the chosen lambda."""
        return self.glinternet_fit.effects(self._position(lambda_type))

    @suggests_arguments
    def predict(
        self,
        x: Any,
        type: str = "response",
        lambda_type: str = "lambdaHat",
        new_offset: ArrayLike | None = None,
    ) -> np.ndarray:
        """`predict` of the full fit, at the chosen lambda."""
        chosen = self.lambda_[self._position(lambda_type)]
        return self.glinternet_fit.predict(x, type, chosen, new_offset)

    @suggests_arguments
    def verify(
        self, x: Any, y: Any, weights: ArrayLike | None = None, offset: ArrayLike | None = None
    ) -> "pd.DataFrame":
        """`verify` of the full fit."""
        return self.glinternet_fit.verify(x, y, weights, offset)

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
        """Draw `cv_err` with bars of `cv_err_std`, and mark `lambda_hat` and `lambda_hat1_std`.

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
        from pyrglm.plots.interactions import counting_groups

        axis, titles = lambda_axis(self.lambda_, sign_lambda), Titles(main, xlab, ylab)
        chosen = map(self._position, _LAMBDA_TYPES)
        marks = dict(zip(("lambda_hat", "lambda_hat1_std"), chosen, strict=False))
        loss, sizes = (self.cv_err, self._measure), self.glinternet_fit._counts().sum(axis=0)
        return counting_groups(
            plot_cv(axis, loss, self.cv_err_std, sizes, marks, ax, titles, style)
        )

    @suggests_arguments
    def plot_interactions(
        self,
        lambda_type: str = "lambdaHat",
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Axes":
        """`plot_interactions` of the full fit, at the chosen lambda."""
        at = self._position(lambda_type)
        return self.glinternet_fit.plot_interactions(at, ax=ax, main=main, xlab=xlab, ylab=ylab)

    def _summary(self) -> Summary:
        fit, rows = self.glinternet_fit, list(_LAMBDA_TYPES[:2])
        columns = {
            "lambda": self.lambda_,
            "index": np.arange(len(self.lambda_)),
            "cvErr": self.cv_err,
            "cvErrStd": self.cv_err_std,
            **dict(zip(ActiveSet._fields, fit._counts(), strict=True)),
        }
        at = [self._position(row) for row in rows]
        lines = heading(f"cv_{fit.call}", fit.family, fit.classnames) + self.formula_heading
        lines.append(f"Measure: {self._measure}, over {self.n_folds} folds")
        chosen = {title: values[at].tolist() for title, values in columns.items()}
        return cv_summary(lines, chosen)._replace(rows=rows)

    def _position(self, lambda_type: str) -> int:
        kind = choice(lambda_type, "lambda_type", _LAMBDA_TYPES)
        spread = self.cv_err_std / (math.sqrt(self.n_folds) if kind == "lambda.1se" else 1.0)
        best, simplest = Curve(self.cv_err, spread, False, 0, False).choose()
        if kind == "lambdaHat1Std":
            return best if self.cv_err.max() <= self.cv_err[best] + spread[best] else simplest
        return simplest if kind == "lambda.1se" else best
