"""What `cv_sgl` and `cv_stand_gl` share: held-out losses that are summed over the folds."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats, Ints
from pyrglm.families.cox import cox_losses
from pyrglm.formulas.fitting import FormulaResult
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.options import choice, suggests_arguments
from pyrglm.models.folding import r_folds
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.path_fit import PathFit
from pyrglm.results.tables import Printed, Summary, cv_summary, heading
from pyrglm.selection.cross_validation import CrossValidated
from pyrglm.selection.folds import Fold, FoldRule, fold_labels, make_folds
from pyrglm.selection.measures import JointMeasure, Measure, RowMeasure

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Fit = TypeVar("Fit", bound=PathFit)

_CHOSEN = ("lambda.min", "lambda.1se")
_NAMES = {
    "gaussian": "Half the squared error",
    "binomial": "Negative log-likelihood",
    "cox": "Negative log partial likelihood",
}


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
        loss = self._loss, _NAMES[self.fit._family]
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
        return cv_summary([*lines, f"Measure: {_NAMES[fit._family]}"], chosen)

    def _positions(self, lam: Any) -> Any:
        if isinstance(lam, str):
            return self.index[_CHOSEN.index(choice(lam, "lam", _CHOSEN))]
        return [self._positions(item) for item in lam] if isinstance(lam, list | tuple) else lam


def read_folds(data: GroupData, arguments: dict[str, Any], rule: FoldRule) -> list[Fold]:
    """From a CV function's arguments, by name."""
    by_row = ("x", "y", "weights", "offset", "foldid", "stratify")
    require_same_index(**{name: arguments[name] for name in by_row})
    given = (arguments[name] for name in ("nfold", "foldid", "seed", "stratify"))
    nfold, foldid, seed, stratify = given
    return make_folds(data.x, data.outcomes(), nfold, foldid, seed, stratify, rule)


def held_out_loss(data: GroupData) -> Measure:
    name, efron = _NAMES[data.family], data.cox_ties == "efron"
    if data.family == "cox":
        return JointMeasure(name, lambda y, eta, weights: cox_losses(y, weights, efron, eta)[0])
    if data.family == "binomial":
        return RowMeasure(name, lambda y, eta: np.logaddexp(0.0, eta) - y * eta)
    return RowMeasure(name, lambda y, eta: 0.5 * np.square(y - eta))


def shared_cv_fields(
    data: GroupData, folds: list[Fold], scored: CrossValidated[Any], at: Ints
) -> dict[str, Any]:
    """The fields of `PathCv` after the fit, with the lambdas in the order `at`."""
    sums = np.array([score.weight * score.mean for score, *_ in scored.scores])
    loss, error = sums.sum(axis=0), sums.std(axis=0, ddof=1) * math.sqrt(len(sums))
    curve = scored.curves[0]._replace(mean=loss, standard_error=error)
    index = tuple(at.argsort()[list(curve.choose())].tolist())
    r_squared = None
    if data.family == "gaussian":
        shares, y = data.shares, data.y if data.offset is None else data.y - data.offset
        y = y - y[shares.argmax()]
        if variance := shares @ np.square(y - shares @ y):
            r_squared = 1 - 2 * scored.curves[0].mean[at] / variance
    is_once = np.bincount(np.concatenate([fold.test for fold in folds])).max() == 1
    foldid = fold_labels(folds, len(data.weights)) if is_once else None
    hidden = {
        "_loss": loss[at],
        "_loss_sd": error[at],
        "_r_folds": r_folds(folds, len(data.weights)),
    }
    return {"index": index, "r_squared": r_squared, "foldid": foldid, **hidden}
