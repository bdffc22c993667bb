"""The results of `grpreg`, `gbridge` and `grpsurv`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats, Ints
from pyrglm.formulas.fitting import FormulaResult
from pyrglm.inputs.options import flag, suggests_arguments
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.grpreg import criteria, prediction, printing
from pyrglm.models.grpreg.cox import relative_risk
from pyrglm.models.grpreg.settings import Rows, Settings, StopReason, is_group_zero
from pyrglm.models.grpreg.standardized import StandardizedX
from pyrglm.models.predictions import dropped
from pyrglm.results.tables import Printed, Summary

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class GrpregFit(Printed, FormulaResult):
    """A path of L group-penalised fits to n rows and p columns. It is immutable.

    With r responses, the regression has n r rows, of which each row of x gives r adjacent ones.

    Attributes
    ----------
    beta : array, shape (p + 1, L), or (r, p + 1, L)
        The coefficients on the scale of x, with the intercept first.
    lambda_ : array, shape (L,)
    df : array, shape (L,)
        The effective number of parameters.
    linear_predictors : array, shape (n, L)
        With any offset.
    group : array, shape (p,)
        Each column's label.
    group_multiplier : array
        For each group but 0, in the order of `group_labels`.
    family, penalty : str
    alpha, gamma : float
    n : int
    y : array, shape (n,)
        For binomial, 1 for the modelled class.
    classnames : array or None
        For binomial: the two classes. The second is modelled.
    iter : array, shape (L,)
        The solver's steps at each lambda.
    stop_reason : {"complete", "saturated", "dfmax", "gmax", "not converged"}
    xg : StandardizedX or None
        With `return_x=True`: the columns that the penalty acts on.
    """

    beta: Floats
    lambda_: Floats
    linear_predictors: Floats
    df: Floats
    group: np.ndarray
    family: str
    classnames: np.ndarray | None
    iter: Ints
    stop_reason: StopReason
    xg: StandardizedX | None
    # What the methods work from. The last two have an entry for every group of the regression.
    settings: Settings
    rows: Rows
    solutions: Coefficients
    deviances: Floats
    ranks: Ints
    multipliers: Floats

    def __post_init__(self) -> None:
        super().__post_init__()
        for array in (*self.solutions, self.group_labels):
            array.setflags(write=False)

    @property
    def penalty(self) -> str:
        return self.settings.penalty.name

    @property
    def alpha(self) -> float:
        return self.settings.penalty.alpha

    @property
    def gamma(self) -> float:
        return self.settings.penalty.gamma

    @property
    def n(self) -> int:
        return len(self.rows.y)

    @property
    def y(self) -> Floats:
        return self.rows.y

    @property
    def group_labels(self) -> np.ndarray:
        """The distinct labels in sorted order, group 0 included."""
        return self.settings.groups.levels

    @property
    def group_multiplier(self) -> Floats:
        return self.multipliers[: len(self.group_labels)][~is_group_zero(self.group_labels)]

    @property
    def fitted_link(self) -> Floats:
        """`linear_predictors` in the order of the rows of x."""
        return self.linear_predictors

    @suggests_arguments
    def coef(self, lambda_: ArrayLike | None = None, which: Any = None, drop: bool = True) -> Any:
        """The coefficients: a Series for one lambda, and a DataFrame for several.

        With several responses, a dict of those by response.

        Parameters
        ----------
        lambda_ : float or array, optional
            Values within the path. Between two of its lambdas, the fits are interpolated.
        which : int or array, optional
            Positions in the path, from 0, if `lambda_` is not given. By default, all.
        drop : bool
            If False, one lambda gives a DataFrame too.
        """
        return prediction.coefficients(self, prediction.choose(self, lambda_, which), drop)

    @suggests_arguments
    def predict(
        self,
        x: Any = None,
        type: str = "link",
        lambda_: ArrayLike | None = None,
        which: Any = None,
        *,
        newoffset: ArrayLike | None = None,
    ) -> Any:
        """Predict new rows, or describe the model. One lambda has no axis, and needs no list.

        Parameters
        ----------
        x : array, sparse matrix or data frame, shape (m, p)
            A frame is matched by name. For an additive model, the raw variables.
        type : str
            "link", "response" and "class" (binomial) give shape (m, k) for k lambdas, or
            (m, r, k) for r responses. For Cox, "median" gives times in that shape, and "survival"
            and "hazard" a list with a function of time for each row, at one lambda.
            Without x, those three are for the mean row, with a warning.
            The rest need no x: "coefficients"; "vars" and "groups", the positions and labels of
            what is non-zero; "nvars" and "ngroups", their counts; and "norm", the norm of each
            of `group_labels` on the scale of x.
        lambda_, which
            As in `coef`.
        newoffset : array, optional
            Needed if the model has an offset.
        """
        blend = prediction.choose(self, lambda_, which)
        return prediction.predict(self, x, type, blend, newoffset)

    def deviance(self) -> Floats:
        """The deviance at each lambda. For Cox, -2 times the log partial likelihood."""
        return self.deviances.copy()

    @suggests_arguments
    def log_lik(self, df_method: str = "default", reml: bool = False) -> Floats:
        """The log likelihood at each lambda, with all its constants.

        With `reml`, a gaussian model's variance is the residual sum of squares over n - df.
        `df_method="active"` counts the non-zero coefficients for that df.
        """
        df = criteria.degrees_of_freedom(self, df_method)
        return criteria.log_likelihood(self, df, flag(reml, "reml"))

    @suggests_arguments
    def residuals(
        self, lambda_: ArrayLike | None = None, which: Any = None, drop: bool = True
    ) -> Floats:
        """Deviance residuals, of shape (n, k) for k lambdas. The arguments are as in `coef`."""
        eta = prediction.choose(self, lambda_, which).apply(self.fitted_link)
        found = criteria.residuals(self, eta)
        return dropped(found) if flag(drop, "drop") else found

    @suggests_arguments
    def select(
        self, criterion: str = "BIC", df_method: str = "default", smooth: bool = False
    ) -> criteria.Selection:
        """The fit at which an information criterion is lowest.

        Parameters
        ----------
        criterion : {"BIC", "AIC", "GCV", "AICc", "EBIC"}
        df_method : {"default", "active"}
            The degrees of freedom are `df`, or the number of non-zero coefficients.
        smooth : bool
            Choose by a smoothing spline through the criterion.
        """
        return criteria.select(self, criterion, df_method, smooth)

    @suggests_arguments
    def mfdr(self, x: Any = None) -> "pd.DataFrame":
        """The marginal false discovery rate of the groups, with a row for each lambda.

        `s` penalised groups are selected, `ef` of them are expected to be independent of y, and
        `mfdr` is their ratio. Outside the gaussian family it needs `x`, or `return_x=True`.
        """
        from pyrglm.models.grpreg.mfdr import marginal_fdr

        return marginal_fdr(self, x)

    @suggests_arguments
    def verify(
        self, x: Any, y: Any, weights: ArrayLike | None = None, offset: ArrayLike | None = None
    ) -> "pd.DataFrame":
        """How far each fit is from stationary, recomputed from the data without the solver.

        The column `kkt` is the largest violation of the penalty's equations on the standardised
        scale, over max(lambda, 1e-4 lambda_max). The weights and offset default to the fit's.
        """
        from pyrglm.models.grpreg.verify import verify

        return verify(self, x, y, weights, offset)

    def plot(
        self,
        alpha: float = 1.0,
        legend_loc: str | None = None,
        label: bool = False,
        log_l: bool = False,
        norm: bool = False,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> "Axes":
        """Draw the penalised coefficients along the path, with a colour for each group.

        Parameters
        ----------
        alpha : float
            The opacity of the lines.
        legend_loc : str, optional
            Where to put a legend of the groups, in R's words ("topleft") or Matplotlib's.
        label : bool
            Name the curves at the end of the path.
        log_l : bool
            Against log(lambda), and not lambda.
        norm : bool
            Draw each group's norm in place of its coefficients.
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's lines, such as `linewidth`.
        """
        from pyrglm.models.grpreg.plotting import Titles, plot_fit

        titles, style = Titles(main, xlab, ylab), {"alpha": alpha} | style
        return plot_fit(self, legend_loc, label, log_l, norm, ax, titles, style)

    def plot_spline(
        self,
        variable: Any,
        lambda_: ArrayLike | None = None,
        which: Any = None,
        partial: bool = False,
        type: str = "contrast",
        warnings: bool = True,
        points_par: Mapping[str, Any] | None = None,
        add: bool = False,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> "Axes":
        """Draw one variable's function in an additive model, with a curve for each lambda.

        Parameters
        ----------
        variable : str or int
            Its name or position.
        lambda_, which
            As in `coef`. One of them is needed.
        partial : bool
            Add the partial residuals, at the mean of the lambdas.
        type : {"contrast", "conditional"}
            The change in the linear predictor from the variable's mean; or the linear predictor
            itself, with the other variables at their means.
        warnings : bool
            Warn if the variable is not in the model.
        points_par : dict, optional
            Properties of Matplotlib's markers, for the residuals.
        add : bool
            Draw on Matplotlib's current axes.
        ax, main, xlab, ylab, **style
            As in `plot`.
        """
        from pyrglm.models.grpreg.plotting import SplineView, Titles, plot_spline

        points = dict(points_par or {}) if flag(partial, "partial") else None
        view = SplineView(type, points, flag(warnings, "warnings"), flag(add, "add"))
        titles = Titles(main, xlab, ylab)
        return plot_spline(self, variable, lambda_, which, view, ax, titles, style)

    def _summary(self) -> Summary:
        return printing.path_summary(self)


@dataclass(frozen=True, eq=False, repr=False)
class GrpsurvFit(GrpregFit):
    """A `GrpregFit` of Cox's model. `beta` has shape (p, L), since there is no intercept.

    Attributes
    ----------
    order : array, shape (n,)
        The rows of x by time. As in R, the other fields here are in this order.
    time, fail : array, shape (n,)
    linear_predictors, w : array, shape (n, L)
        The centred linear predictors, and their exponentials.
    """

    order: Ints

    @property
    def time(self) -> Floats:
        return self.rows.y[self.order, 1]

    @property
    def fail(self) -> Floats:
        return self.rows.y[self.order, 2]

    @property
    def w(self) -> Floats:
        return relative_risk(self.linear_predictors)

    @property
    def fitted_link(self) -> Floats:
        return self.linear_predictors[np.argsort(self.order)]
