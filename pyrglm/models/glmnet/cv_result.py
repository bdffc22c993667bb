"""The result of `cv_glmnet`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats
from pyrglm.atomic import FilePath
from pyrglm.formulas.fitting import FormulaResult
from pyrglm.inputs.options import choice, flag
from pyrglm.models.glmnet import printing
from pyrglm.models.glmnet.cv_statistics import CvStatistics, Folding, RelaxedCv
from pyrglm.models.glmnet.result import GlmnetFit
from pyrglm.results.tables import Printed, Summary, cv_summary, heading
from pyrglm.selection.curves import RULES, read_rule

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_CHOSEN_GAMMAS = ("gamma.min", "gamma.1se")


@dataclass(frozen=True, eq=False, repr=False)
class CvGlmnetFit(Printed, CvStatistics, FormulaResult):
    """A cross-validated path of L lambdas. It is immutable.

    Attributes
    ----------
    lambda_ : array, shape (L,)
    cvm, cvsd, cvup, cvlo : array, shape (L,)
        The cross-validated measure, its standard error, and `cvm` plus and minus that.
    nzero : array, shape (L,)
        The number of variables in the full fit; for ungrouped multinomial, the median by class.
    name, type_measure : str
        The measure in words, and as `type_measure` spells it.
    glmnet_fit : GlmnetFit
        The fit to all rows.
    lambda_min, lambda_1se : float
        The largest lambda at the best `cvm`, and the largest within one standard error of it.
    index : (int, int)
        Their positions in `lambda_`, from 0.
    r_squared : array, shape (L,), or None
        For gaussian: 1 less the cross-validated squared error over that of the null model.
    fit_preval : array, shape (n, L), or None
        With `keep=True`: each row's linear predictor from the fold that left it out. The shape
        is (n, K, L) for K classes or responses. With `relax`, a list by gamma that ends with 1.
    foldid : array, shape (n,), or None
        With `keep=True`: each row's fold.
    relaxed : RelaxedCv or None
        With `relax=True`: the measure for each gamma, and the chosen pairs of lambda and gamma,
        which `coef` and `predict` use. The fields above are for gamma = 1.
    folding : Folding or None
        How the folds were made and scored, if R's `cv.glmnet` can do the same.
    """

    name: str
    type_measure: str
    glmnet_fit: GlmnetFit
    lambda_min: float
    lambda_1se: float
    index: tuple[int, int]
    r_squared: Floats | None
    fit_preval: Any
    foldid: np.ndarray | None
    relaxed: RelaxedCv | None
    folding: Folding | None

    @property
    def call(self) -> str:
        """The call, with the model's arguments that differ from their defaults."""
        return printing.describe_call("cv_glmnet", self.glmnet_fit.settings)

    def coef(
        self,
        s: ArrayLike | str = "lambda.1se",
        exact: bool = False,
        *,
        gamma: ArrayLike | str | None = None,
        **data: Any,
    ) -> Any:
        """`GlmnetFit.coef` of the full fit. `s` may also be "lambda.1se" or "lambda.min".

        For a relaxed fit, `gamma` may also be "gamma.1se" or "gamma.min". By default it is
        "gamma.min" if `s` is "lambda.min", and otherwise "gamma.1se".
        """
        lambdas, gammas = self._lambdas(s, self._chosen), self._gammas(gamma, s)
        found = self.glmnet_fit.coef(lambdas, exact=exact, gamma=gammas, **data)
        if isinstance(s, str):
            for at_gamma in found if isinstance(found, list) else [found]:
                for series in at_gamma.values() if isinstance(at_gamma, dict) else [at_gamma]:
                    series.name = choice(s, "s", RULES)
        return found

    def predict(
        self,
        newx: Any = None,
        s: ArrayLike | str = "lambda.1se",
        type: str = "link",
        exact: bool = False,
        newoffset: ArrayLike | None = None,
        *,
        gamma: ArrayLike | str | None = None,
        **data: Any,
    ) -> Any:
        """`GlmnetFit.predict` of the full fit, with `s` and `gamma` as in `coef`."""
        if type == "coefficients":
            return self.coef(s, exact=exact, gamma=gamma, **data)
        lambdas, gammas = self._lambdas(s, self._chosen), self._gammas(gamma, s)
        return self.glmnet_fit.predict(
            newx, lambdas, type=type, exact=exact, newoffset=newoffset, gamma=gammas, **data
        )

    def survfit(self, s: ArrayLike | str = "lambda.1se", *args: Any, **options: Any) -> Any:
        """`GlmnetFit.survfit` of the full fit. `s` may also be "lambda.1se" or "lambda.min".

        As in R, those are the choices for gamma = 1, also for a relaxed fit.
        """
        return self.glmnet_fit.survfit(self._lambdas(s, self.index), *args, **options)

    def verify(self, x: Any, y: Any, **data: Any) -> "pd.DataFrame":
        """`GlmnetFit.verify` of the full fit."""
        return self.glmnet_fit.verify(x, y, **data)

    def to_rds(self, path: FilePath) -> None:
        """As `GlmnetFit.to_rds`, for a cv.glmnet object."""
        from pyrglm.interop.glmnet_to_r import cv_glmnet_object
        from pyrglm.interop.rds_writing import write_rds

        write_rds(cv_glmnet_object(self), path)

    def plot(
        self,
        sign_lambda: int = -1,
        *,
        se_bands: bool = True,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> "Axes":
        """Draw the measure with its standard errors, and mark `lambda_min` and `lambda_1se`.

        Parameters
        ----------
        sign_lambda : {-1, 1}
            Against -log(lambda), or log(lambda).
        se_bands : bool
            For a relaxed fit, which has a curve for each gamma: shade their standard errors.
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's markers, such as `color`.
        """
        from pyrglm.plots.axes import Titles, lambda_axis
        from pyrglm.plots.cv import plot_cv, plot_cv_curves

        axis, titles = lambda_axis(self.lambda_, sign_lambda), Titles(main, xlab, ylab)
        marks = dict(zip(("lambda_min", "lambda_1se"), self._chosen, strict=True))
        if self.relaxed is None:
            measure = self.cvm, self.name
            return plot_cv(axis, measure, self.cvsd, self.nzero, marks, ax, titles, style)
        curves = self.relaxed.statlist
        measure = np.array([curve.cvm for curve in curves]), self.name
        errors = np.array([curve.cvsd for curve in curves]) if flag(se_bands, "se_bands") else None
        names = [f"\N{GREEK SMALL LETTER GAMMA} = {gamma:g}" for gamma in self.relaxed.gamma]
        return plot_cv_curves(axis, measure, errors, names, self.nzero, marks, ax, titles, style)

    def _summary(self) -> Summary:
        fit, at = self.glmnet_fit, list(self._chosen)
        lines = heading(self.call, fit.family, fit.classnames)
        lines += [*self.formula_heading, f"Measure: {self.name}"]
        curves: list[CvStatistics] = [self, self]
        columns: dict[str, list[Any]] = {}
        if self.relaxed is not None:
            at_gamma = self.relaxed.index[:, 1].tolist()
            curves = [self.relaxed.statlist[k] for k in at_gamma]
            # R has two columns called Index; the space keeps them apart here.
            columns = {"Gamma": self.relaxed.gamma[at_gamma].tolist(), " Index": at_gamma}
        columns |= {"Lambda": self.lambda_[at].tolist(), "Index": at}
        columns["Measure"] = [curve.cvm[k] for curve, k in zip(curves, at, strict=True)]
        columns["SE"] = [curve.cvsd[k] for curve, k in zip(curves, at, strict=True)]
        return cv_summary(lines, columns | {"Nonzero": self.nzero[at].tolist()})

    @property
    def _chosen(self) -> Sequence[int]:
        """The positions of the two lambdas that the methods use."""
        return self.index if self.relaxed is None else self.relaxed.index[:, 0].tolist()

    def _lambdas(self, s: Any, index: Sequence[int]) -> Any:
        if isinstance(s, str):
            return self.lambda_[index[read_rule(s, "s")]]
        return [self._lambdas(item, index) for item in s] if isinstance(s, list | tuple) else s

    def _gammas(self, gamma: Any, s: Any) -> Any:
        if self.relaxed is None:
            if isinstance(gamma, str):
                raise ValueError(f"gamma={gamma!r} needs a relaxed fit: pass relax=True.")
            return 1 if gamma is None else gamma
        if gamma is None:
            is_min = isinstance(s, str) and choice(s, "s", RULES) == "lambda.min"
            gamma = "gamma.min" if is_min else "gamma.1se"
        if isinstance(gamma, str):
            is_min = choice(gamma, "gamma", _CHOSEN_GAMMAS) == "gamma.min"
            return self.relaxed.gamma_min if is_min else self.relaxed.gamma_1se
        return gamma
