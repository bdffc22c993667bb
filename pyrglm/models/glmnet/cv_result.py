"""The result of `cv_glmnet`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.options import choice
from pyrglm.models.frozen import FrozenArrays
from pyrglm.models.glmnet import printing
from pyrglm.models.glmnet.result import GlmnetFit
from pyrglm.models.tables import Summary

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_CHOSEN = ("lambda.min", "lambda.1se")


@dataclass(frozen=True, eq=False, repr=False)
class CvGlmnetFit(FrozenArrays):
    """A cross-validated path of L lambdas. It is immutable.

    Attributes
    ----------
    lambda_ : array, shape (L,)
    cvm, cvsd, cvup, cvlo : array, shape (L,)
        The cross-validated measure, its standard error, and `cvm` plus and minus that.
    nzero : array, shape (L,)
        The number of non-zero coefficients of the full fit.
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
        With `keep=True`: each row's linear predictor from the fold that left it out.
    foldid : array, shape (n,), or None
        With `keep=True`: each row's fold.
    """

    lambda_: Floats
    cvm: Floats
    cvsd: Floats
    cvup: Floats
    cvlo: Floats
    nzero: Ints
    name: str
    type_measure: str
    glmnet_fit: GlmnetFit
    lambda_min: float
    lambda_1se: float
    index: tuple[int, int]
    r_squared: Floats | None
    fit_preval: Floats | None
    foldid: np.ndarray | None

    @property
    def call(self) -> str:
        """The call, with the model's arguments that differ from their defaults."""
        return printing.describe_call("cv_glmnet", self.glmnet_fit.settings)

    def coef(
        self, s: ArrayLike | str = "lambda.1se", exact: bool = False, **data: Any
    ) -> "pd.Series | pd.DataFrame":
        """`GlmnetFit.coef` of the full fit. `s` may also be "lambda.1se" or "lambda.min"."""
        coefficients: Any = self.glmnet_fit.coef(self._lambdas(s), exact, **data)
        if isinstance(s, str):
            coefficients.name = choice(s, "s", _CHOSEN)
        return coefficients

    def predict(
        self,
        newx: Any = None,
        s: ArrayLike | str = "lambda.1se",
        type: str = "link",
        exact: bool = False,
        newoffset: ArrayLike | None = None,
        **data: Any,
    ) -> Any:
        """`GlmnetFit.predict` of the full fit. `s` may also be "lambda.1se" or "lambda.min"."""
        if type == "coefficients":
            return self.coef(s, exact, **data)
        return self.glmnet_fit.predict(newx, self._lambdas(s), type, exact, newoffset, **data)

    def verify(self, x: Any, y: Any, **data: Any) -> "pd.DataFrame":
        """`GlmnetFit.verify` of the full fit."""
        return self.glmnet_fit.verify(x, y, **data)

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

        return plot_cv(
            lambda_axis(self.lambda_, sign_lambda),
            (self.cvm, self.name),
            self.cvsd,
            self.nzero,
            dict(zip(("lambda_min", "lambda_1se"), self.index, strict=True)),
            ax,
            Titles(main, xlab, ylab),
            style,
        )

    def __repr__(self) -> str:
        return self._summary().text()

    def _repr_html_(self) -> str:
        return self._summary().html()

    def _summary(self) -> Summary:
        lines = [*printing.heading(self.call, self.glmnet_fit.classnames), f"Measure: {self.name}"]
        return printing.cv_summary(
            lines, list(self.index), self.lambda_, self.cvm, self.cvsd, self.nzero
        )

    def _lambdas(self, s: Any) -> Any:
        if isinstance(s, str):
            return self.lambda_[self.index[_CHOSEN.index(choice(s, "s", _CHOSEN))]]
        return [self._lambdas(item) for item in s] if isinstance(s, list | tuple) else s
