"""The result of `cv_grpreg` and `cv_grpsurv`, and its summary."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats, Ints
from pyrglm.formulas.fitting import FormulaResult
from pyrglm.inputs.options import suggests_arguments
from pyrglm.models.grpreg import printing
from pyrglm.models.grpreg.prediction import describe
from pyrglm.models.grpreg.result import GrpregFit, GrpsurvFit
from pyrglm.results.frozen import FrozenArrays
from pyrglm.results.tables import Printed, Summary
from pyrglm.selection.concordance import concordance
from pyrglm.selection.curves import read_rule

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class CvGrpregSummary(FrozenArrays):
    """What cross-validation says of each lambda. It prints the figures at `min`.

    Attributes
    ----------
    penalty, model : str
    n, p, min : int
    d : tuple
        The shape of the fit's `beta`.
    lambda_, cve, r_squared, snr, nvars, ngroups : array, shape (L,)
        `snr` is the signal-to-noise ratio, (null_dev - cve) / cve, and at least 0.
    sigma, pe : array, shape (L,), or None
        For gaussian, the root of `cve`; for binomial, the share of rows misclassified.
    """

    penalty: str
    model: str
    n: int
    p: int
    d: tuple[int, ...]
    min: int
    lambda_: Floats
    cve: Floats
    r_squared: Floats
    snr: Floats
    nvars: Ints
    ngroups: Ints
    sigma: Floats | None
    pe: Floats | None
    heading: tuple[str, ...]

    def __repr__(self) -> str:
        at = self.min
        figures = [
            f"Nonzero coefficients: {self.nvars[at]}",
            f"Nonzero groups: {self.ngroups[at]}",
            f"Cross-validation error of {self.cve[at]:.2f}",
            f"Maximum R-squared: {self.r_squared.max():.2f}",
            f"Maximum signal-to-noise ratio: {self.snr.max():.2f}",
        ]
        if self.sigma is not None:
            figures.append(f"Scale estimate (sigma) at lambda.min: {self.sigma[at]:.3f}")
        if self.pe is not None:
            figures.append(f"Prediction error at lambda.min: {self.pe[at]:.3f}")
        title = f"At minimum cross-validation error (lambda={self.lambda_[at]:.4f}):"
        return "\n".join([*self.heading, title, "-" * 49, *(f"  {line}" for line in figures)])


@dataclass(frozen=True, eq=False, repr=False)
class CvGrpregFit(Printed, FormulaResult):
    """A cross-validated path, at the L lambdas that every fold reached. It is immutable.

    Attributes
    ----------
    lambda_, cve, cvse : array, shape (L,)
        The mean held-out deviance of a row (for Cox, of an event), and its standard error.
    fit : GrpregFit
        The fit to all rows. Its path may be longer; `positions` places these lambdas in it.
    index : (int, int)
        The positions of `lambda_min` and `lambda_1se`, from 0. `min` is the first.
    lambda_min, lambda_1se : float
        The lambda of the lowest `cve`, and the largest within one standard error of that.
    null_dev : float
        The mean deviance of the unpenalised part alone, on all rows. For Cox, the first `cve`.
    r_squared : array, shape (L,)
        1 - cve / null_dev for gaussian, and otherwise 1 - exp(cve - null_dev); at least 0.
    pe : array, shape (L,), or None
        For binomial: the share of rows misclassified.
    fold : array, shape (n,), or None
        Each row's fold, unless a splitter holds a row out more than once.
    y : array, shape (n, L), or None
        With `return_y=True`: each row's fitted mean from the fold that left it out. For Cox,
        which always has it, the centred linear predictors in the order of `fit.time`.
    """

    lambda_: Floats
    cve: Floats
    cvse: Floats
    fit: GrpregFit
    positions: Ints
    index: tuple[int, int]
    null_dev: float
    pe: Floats | None
    fold: np.ndarray | None
    y: Floats | None
    _r_folds: Ints | None

    @property
    def min(self) -> int:
        return self.index[0]

    @property
    def lambda_min(self) -> float:
        return float(self.lambda_[self.index[0]])

    @property
    def lambda_1se(self) -> float:
        return float(self.lambda_[self.index[1]])

    @property
    def r_squared(self) -> Floats:
        return self.explained(self.cve)

    def explained(self, errors: Floats) -> Floats:
        """The R-squared that goes with these values of `cve`."""
        if self.fit.family == "gaussian":
            return np.maximum(1 - errors / self.null_dev, 0.0)
        return 1 - np.exp(np.minimum(errors - self.null_dev, 0.0))

    def signal_to_noise(self, errors: Floats) -> Floats:
        """The signal-to-noise ratio that goes with these values of `cve`."""
        return np.maximum(self.null_dev - errors, 0.0) / np.maximum(errors, 1e-300)

    @suggests_arguments
    def coef(
        self, lambda_: ArrayLike | str | None = None, which: Any = None, drop: bool = True
    ) -> Any:
        """`GrpregFit.coef` of the full fit. `lambda_` is "lambda.min" unless given.

        It may also be "lambda.1se".
        """
        return self.fit.coef(*self._choose(lambda_, which), drop)

    @suggests_arguments
    def predict(
        self,
        x: Any = None,
        lambda_: ArrayLike | str | None = None,
        which: Any = None,
        type: str = "link",
        *,
        newoffset: ArrayLike | None = None,
    ) -> Any:
        """`GrpregFit.predict` of the full fit, with `lambda_` as in `coef`."""
        return self.fit.predict(x, type, *self._choose(lambda_, which), newoffset=newoffset)

    def summary(self) -> CvGrpregSummary:
        """The size of the model and how well it predicts, at each lambda."""
        fit = self.fit
        return CvGrpregSummary(
            fit.penalty,
            printing.model_name(fit),
            fit.n,
            len(fit.group),
            fit.beta.shape,
            self.min,
            self.lambda_,
            self.cve,
            self.r_squared,
            self.signal_to_noise(self.cve),
            describe(fit, fit.solutions, "nvars")[self.positions],
            describe(fit, fit.solutions, "ngroups")[self.positions],
            np.sqrt(self.cve) if fit.family == "gaussian" else None,
            self.pe,
            tuple(printing.heading(fit)),
        )

    def auc(self) -> Floats:
        """For Cox: the concordance of the held-out linear predictors, at each lambda."""
        if not isinstance(fit := self.fit, GrpsurvFit) or self.y is None:
            raise ValueError("auc is for the result of cv_grpsurv.")
        is_scored = ~np.isnan(self.y[:, 0])
        rows = fit.order[is_scored]
        return concordance(fit.rows.y[rows], self.y[is_scored], fit.rows.weights[rows])

    @suggests_arguments
    def verify(
        self, x: Any, y: Any, weights: ArrayLike | None = None, offset: ArrayLike | None = None
    ) -> "pd.DataFrame":
        """`GrpregFit.verify` of the full fit."""
        return self.fit.verify(x, y, weights, offset)

    def plot(
        self,
        log_l: bool = True,
        type: str = "cve",
        selected: bool = True,
        vertical_line: bool = True,
        col: Any = "tab:red",
        *,
        ax: Any = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> Any:
        """Draw a cross-validated measure with its standard errors.

        Parameters
        ----------
        log_l : bool
            Against log(lambda), and not lambda.
        type : {"cve", "rsq", "scale", "snr", "pred", "all"}
            The error, R-squared, sigma (gaussian), the signal-to-noise ratio, or the share
            misclassified (binomial). "all" draws each that applies, and gives an array of axes.
        selected : bool
            Show the number of groups along the top.
        vertical_line : bool
            Mark `lambda_min` and `lambda_1se`.
        col : colour
            Of the points.
        ax : Axes, optional
            By default, those of a new figure. For "all", one for each panel.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's markers.
        """
        from pyrglm.models.grpreg.plotting import Titles, plot_cv_fit

        titles, style = Titles(main, xlab, ylab), {"color": col} | style
        return plot_cv_fit(self, log_l, type, selected, vertical_line, ax, titles, style)

    def plot_spline(
        self,
        variable: Any,
        lambda_: ArrayLike | str | None = None,
        which: Any = None,
        *args: Any,
        **options: Any,
    ) -> "Axes":
        """`GrpregFit.plot_spline` of the full fit, with `lambda_` as in `coef`."""
        return self.fit.plot_spline(variable, *self._choose(lambda_, which), *args, **options)

    def _summary(self) -> Summary:
        return printing.cv_summary(self)

    def _choose(self, lambda_: Any, which: Any) -> tuple[Any, Any]:
        if isinstance(lambda_, str):
            chosen = self.index[read_rule(lambda_, "lambda_")]
            return None, self.positions[chosen]
        return lambda_, self.positions[self.min] if which is None else which
