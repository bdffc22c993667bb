"""What the results of `sgl` and `stand_gl` share: solutions that are picked by position."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats, Ints
from pyrglm.formulas.fitting import FormulaResult
from pyrglm.inputs.frames import Names, require_same_index
from pyrglm.inputs.groups import Grouping
from pyrglm.inputs.matrices import as_new_source
from pyrglm.inputs.options import choice, flag, suggests_arguments
from pyrglm.inputs.values import as_dense_numbers
from pyrglm.models.coefficient_tables import coefficient_tables
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.data import GroupData, remembered_data
from pyrglm.models.groups.path import GroupPath
from pyrglm.models.predictions import on_scale, read_new_offset
from pyrglm.results.tables import NOT_CONVERGED_NOTE, Printed, Summary, format_column, heading
from pyrglm.solver.stopping import NOT_CONVERGED

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class PathFit(Printed, FormulaResult):
    """A path of L solutions for p variables. It is immutable, and holds no x or y."""

    lambdas: Floats
    kkt: Floats
    stop_reason: str
    nobs: int
    classnames: np.ndarray | None
    feature_names: Names | None
    weights: Floats | None
    offset: Floats | None
    call: str
    _solutions: Coefficients
    _grouping: Grouping
    _family: str
    _has_intercept: bool
    _cox_ties: str

    @property
    def index(self) -> np.ndarray:
        """Each column's group, as it was given."""
        return self._grouping.levels[self._grouping.codes]

    @property
    def df(self) -> Ints:
        """The number of non-zero coefficients at each lambda."""
        return np.count_nonzero(self._solutions.values, axis=0)

    @property
    def ngroups(self) -> Ints:
        """The number of groups with a non-zero coefficient at each lambda."""
        used = np.zeros((len(self._grouping.levels), len(self.lambdas)), bool)
        rows, at = self._solutions.values.nonzero()
        used[self._grouping.codes[self._solutions.columns[rows]], at] = True
        return used.sum(axis=0)

    @cached_property
    def beta(self) -> Floats:
        beta = self._dense()
        beta.setflags(write=False)
        return beta

    @suggests_arguments
    def coef(self, lam: ArrayLike | None = None) -> "pd.Series | pd.DataFrame":
        """The coefficients on the scale of x: a Series for one lambda, else a column for each.

        The intercept comes first, if the model has one.

        Parameters
        ----------
        lam : int or array, optional
            Positions in the path, from 0. By default, all.
        """
        at, p = self._positions(lam), len(self._grouping.codes)
        has_a0 = self._has_intercept and self._family != "cox"
        labels = [f"s{k}" for k in at.tolist()]
        return coefficient_tables(self._take(at), self.feature_names, p, has_a0, labels)[0]

    @suggests_arguments
    def predict(
        self,
        new_x: Any,
        lam: ArrayLike | None = None,
        type: str = "response",
        new_offset: ArrayLike | None = None,
    ) -> np.ndarray:
        """Predict for new rows: shape (m,) for one lambda, and (m, lambdas) for several.

        Parameters
        ----------
        new_x : array, sparse matrix or data frame, shape (m, p)
            On the scale of x. A frame's columns are matched by name, if the fit has names.
        lam : int or array, optional
            Positions in the path, from 0. By default, all.
        type : {"response", "link", "class"}
            The mean (for logit, the probability of the second class, and for Cox, the risk
            relative to the mean row of x); the linear predictor; or the likelier class.
        new_offset : array, shape (m,)
            Needed if the fit has an offset.
        """
        kind = choice(type, "type", ("response", "link", "class"))
        if kind == "class" and self.classnames is None:
            raise ValueError("type='class' needs a logit model.")
        require_same_index(new_x=new_x, new_offset=new_offset)
        x = as_new_source(new_x, "new_x", self.feature_names, len(self._grouping.codes))
        offset = read_new_offset(self.offset, new_offset, ("new_offset", "new_x"), x.shape[0])
        eta = self._take(self._positions(lam)).linear_predictor(x, offset)
        return on_scale(eta, kind, self._family, self.classnames)

    @suggests_arguments
    def verify(
        self, x: Any, y: Any, weights: ArrayLike | None = None, offset: ArrayLike | None = None
    ) -> "pd.DataFrame":
        """Check each solution against the data, with code that shares nothing with the solver.

        Parameters
        ----------
        x, y
            The data of the fit.
        weights, offset
            To use in place of those that the fit remembers.

        Returns
        -------
        DataFrame, one row per lambda
            `lambda_`, `objective` and `kkt`: the largest 2-norm of a group's violations of the
            optimality conditions, on the penalty's scale, over max(lambda, 1e-4 lambda_max).
        """
        import pandas as pd

        kkt, objective = self._check(self._read_again(x, y, weights, offset))
        return pd.DataFrame({"lambda_": self.lambdas, "objective": objective, "kkt": kkt})

    def plot(
        self,
        label: bool = False,
        sign_lambda: int = -1,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> "Axes":
        """Draw each coefficient along the path, on the scale of x, with a colour for each group.

        Parameters
        ----------
        label : bool
            Name the curves, by column name or else by position.
        sign_lambda : {-1, 1}
            Against -log(lambda), or log(lambda).
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's lines, such as `linewidth`.
        """
        from matplotlib.colors import to_hex

        from pyrglm.plots.axes import Titles, lambda_axis, start_plot
        from pyrglm.plots.path import plot_path

        at = (-self.lambdas).argsort(kind="stable")
        _, columns, values = self._take(at)
        variables = self.feature_names or range(len(self._grouping.codes))
        axis, titles = lambda_axis(self.lambdas[at], sign_lambda), Titles(main, xlab, ylab)
        curves, names = (values, "Coefficients"), [str(variables[j]) for j in columns]
        ax = start_plot(ax, titles, axis[1], curves[1], style)
        if len(columns):
            groups = np.unique(self._grouping.codes[columns], return_inverse=True)[1]
            ax.set_prop_cycle(color=[to_hex(f"C{group}") for group in groups])
        return plot_path(axis, curves, names, self.df[at], flag(label, "label"), ax, titles, style)

    @abstractmethod
    def _check(self, data: GroupData) -> tuple[Floats, Floats]:
        """`kkt` and the objective."""

    def _read_again(self, x: Any, y: Any, weights: Any = None, offset: Any = None) -> GroupData:
        require_same_index(x=x, y=y, weights=weights, offset=offset)
        matrix = as_new_source(x, "x", self.feature_names, len(self._grouping.codes))
        options = self._family, self._has_intercept, self._cox_ties
        return remembered_data(self, matrix, y, weights, offset, *options)

    def _summary(self) -> Summary:
        columns = {
            "Lambda": format_column(self.lambdas.tolist(), 4),
            "Nonzero": [str(count) for count in self.df],
            "Groups": [str(count) for count in self.ngroups],
        }
        is_cut = self.stop_reason == "not converged"
        notes = [NOT_CONVERGED_NOTE] * is_cut
        rows = [str(k) for k in range(len(self.lambdas))]
        lines = heading(self.call, self._family, self.classnames) + self.formula_heading
        return Summary(lines, rows, columns, notes)

    def _take(self, at: Ints) -> Coefficients:
        a0, columns, values = self._solutions
        return Coefficients(a0[at], columns, values.take(at, axis=1))

    def _positions(self, lam: Any) -> Ints:
        every = np.arange(len(self.lambdas))
        if lam is None:
            return every
        given = as_dense_numbers(lam, "lam").ravel()
        if not len(given) or not ((given >= 0) & (given < len(every)) & (given % 1 == 0)).all():
            raise ValueError(
                f"lam must give positions in the path, from 0 to {len(every) - 1}, not {lam!r}."
            )
        return given.astype(np.int64)

    def _dense(self) -> Floats:
        """The coefficients on the scale of x, (p, L)."""
        beta = np.zeros((len(self._grouping.codes), len(self.lambdas)))
        beta[self._solutions.columns] = self._solutions.values
        return beta


def shared_fields(
    call: str, data: GroupData, grouping: Grouping, path: GroupPath, at: Ints
) -> dict[str, Any]:
    """The fields of `PathFit`, with the solutions in the order `at`."""
    a0, columns, values = path.coefficients
    used = values.any(axis=1)
    return {
        "lambdas": path.lambda_[at],
        "kkt": path.kkt[at],
        "stop_reason": "not converged" if path.solved.verdict == NOT_CONVERGED else "complete",
        "nobs": len(data.weights),
        "classnames": data.response.labels,
        "feature_names": data.columns,
        "weights": data.weights if np.count_nonzero(data.weights != 1) else None,
        "offset": data.offset,
        "call": call,
        "_solutions": Coefficients(a0[at], columns[used], values[used].take(at, axis=1)),
        "_grouping": grouping,
        "_family": data.family,
        "_has_intercept": data.intercept,
        "_cox_ties": data.cox_ties,
    }
