"""The result of `glmnet`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.columns import names_or_default
from pyrglm.inputs.frames import Names, require_same_index
from pyrglm.inputs.matrices import as_new_matrix
from pyrglm.inputs.options import choice, flag, reject_unknown
from pyrglm.inputs.vectors import as_penalties, as_vector
from pyrglm.models.coefficients import Coefficients, interpolate
from pyrglm.models.frozen import FrozenArrays
from pyrglm.models.glmnet import printing
from pyrglm.models.glmnet.problem import GlmnetPath, StopReason
from pyrglm.models.glmnet.refit import DATA_ARGUMENTS, read_again, solve_at
from pyrglm.models.glmnet.request import Request
from pyrglm.models.glmnet.responses import FAMILIES
from pyrglm.models.glmnet.settings import Settings
from pyrglm.models.glmnet.verify import check_optimality
from pyrglm.models.tables import Summary
from pyrglm.warn import warn

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_PREDICTION_TYPES = ("link", "response", "coefficients", "nonzero", "class")
_END_SLACK = 1e-9  # an s this close to an end of the path is not outside it


@dataclass(frozen=True, eq=False, repr=False)
class GlmnetFit(FrozenArrays):
    """An elastic net path of L solutions for p variables. It is immutable, and holds no x or y.

    Attributes
    ----------
    a0 : array, shape (L,)
        The intercepts.
    beta : sparse array, shape (p, L)
        The coefficients, on the scale of x.
    lambda_ : array, shape (L,)
        In decreasing order.
    dev_ratio : array, shape (L,)
        The share of the null deviance that is explained.
    nulldev : float
    npasses : int
        The solver's count of its work.
    nobs : int
    classnames : array, shape (2,), or None
        For binomial. The second is the class that is modelled.
    feature_names : tuple or None
        The column names of x, if it had any.
    kkt : array, shape (L,)
        The accuracy that the solver reached; `verify` recomputes it independently.
    stop_reason : {"complete", "fdev", "devmax", "dfmax", "pmax", "not converged"}
        Why the path ends where it does.
    settings : Settings
        The checked arguments.
    """

    a0: Floats
    beta: csc_array
    lambda_: Floats
    dev_ratio: Floats
    nulldev: float
    npasses: int
    nobs: int
    classnames: np.ndarray | None
    feature_names: Names | None
    kkt: Floats
    stop_reason: StopReason
    settings: Settings

    @property
    def df(self) -> Ints:
        """The number of non-zero coefficients at each lambda."""
        df = np.diff(self.beta.indptr).astype(np.int64)
        df.setflags(write=False)
        return df

    @property
    def dim(self) -> tuple[int, int]:
        """The shape of `beta`."""
        return self.beta.shape

    @property
    def family(self) -> str:
        return self.settings.family

    @property
    def offset(self) -> bool:
        """Whether the model has an offset."""
        return self.settings.offset is not None

    @property
    def jerr(self) -> int:
        """R's code: 0; -k if the k-th lambda did not converge; -10000 - k if it passed `pmax`."""
        k = len(self.lambda_) + 1
        return {"not converged": -k, "pmax": -10000 - k}.get(self.stop_reason, 0)

    @property
    def call(self) -> str:
        """The call, with the arguments that differ from their defaults."""
        return printing.describe_call("glmnet", self.settings)

    def deviance(self) -> Floats:
        """The deviance at each lambda, shape (L,)."""
        return (1 - self.dev_ratio) * self.nulldev

    def coef(
        self, s: ArrayLike | None = None, exact: bool = False, **data: Any
    ) -> "pd.Series | pd.DataFrame":
        """The coefficients, intercept first: a Series for one lambda, else (p + 1, lambdas).

        Parameters
        ----------
        s : float or array, optional
            The lambdas; by default the path's own. Between those, coefficients are interpolated
            linearly in lambda. Beyond them the nearest end is used, with a warning.
        exact : bool
            Solve at `s`, and do not interpolate.
        **data
            With `exact`, the `x` and `y` of the fit. The fit remembers its other arguments.

        Examples
        --------
        >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1]], [1.0, 3.0, 3.0, 5.0]
        >>> pyrglm.glmnet(x, y).coef(s=0, exact=True, x=x, y=y).round(6).tolist()[1:]
        [1.0, 1.0]
        """
        import pandas as pd

        reject_unknown(data, ("s", "exact", *DATA_ARGUMENTS), "coef")
        lambdas = None if s is None else as_penalties(s, "s")
        a0, columns, values = self._solutions(lambdas, exact, data)
        table = np.zeros((self.dim[0] + 1, len(a0)))
        table[0], table[columns + 1] = a0, values
        variables = names_or_default(self.feature_names, self.dim[0])
        names = pd.Index(["(Intercept)", *variables], tupleize_cols=False)
        if lambdas is None:
            labels = [f"s{k}" for k in range(len(a0))]
        else:
            labels = [f"s={value:.7g}" for value in lambdas]
        if len(labels) == 1:
            return pd.Series(table[:, 0], index=names, name=labels[0])
        return pd.DataFrame(table, index=names, columns=labels, copy=False)

    def predict(
        self,
        newx: Any = None,
        s: ArrayLike | None = None,
        type: str = "link",
        exact: bool = False,
        newoffset: ArrayLike | None = None,
        **data: Any,
    ) -> Any:
        """Predict for new rows: shape (m,) for one lambda, and (m, lambdas) for several.

        Parameters
        ----------
        newx : array, sparse matrix or data frame, shape (m, p)
            A frame's columns are matched by name, if the fit has names.
        s : float or array, optional
            As in `coef`.
        type : {"link", "response", "class", "coefficients", "nonzero"}
            The linear predictor; the mean (for binomial, the probability of the second class);
            the likelier class; `coef(s)`; or a list, by lambda, of the positions of the non-zero
            coefficients. The last two need no `newx`.
        exact : bool
            As in `coef`.
        newoffset : array, shape (m,)
            Needed if the fit has an offset.
        **data
            As in `coef`.

        Examples
        --------
        >>> fit = pyrglm.glmnet([[1, 0], [2, 1], [3, 0], [4, 1]], [1.0, 3.0, 3.0, 5.0])
        >>> fit.predict([[5, 0], [6, 1]], s=0.1).round(1)
        array([4.9, 6.7])
        """
        known = ("newx", "s", "type", "exact", "newoffset", *DATA_ARGUMENTS)
        reject_unknown(data, known, "predict")
        kind = choice(type, "type", _PREDICTION_TYPES)
        if kind == "coefficients":
            return self.coef(s, exact, **data)
        if kind == "class" and self.classnames is None:
            raise ValueError(f"type='class' is for family='binomial', not {self.family!r}.")
        solutions = self._solutions(None if s is None else as_penalties(s, "s"), exact, data)
        if kind == "nonzero":
            return [solutions.columns[values != 0] for values in solutions.values.T]
        require_same_index(newx=newx, newoffset=newoffset)
        x = as_new_matrix(newx, "newx", self.feature_names, self.dim[0])
        eta = solutions.linear_predictor(x, self._new_offset(newoffset, x.shape[0]))
        if eta.shape[1] == 1:
            eta = eta[:, 0]
        if kind == "class" and self.classnames is not None:
            return self.classnames[(eta > 0).astype(np.intp)]
        return FAMILIES[self.family].mean(eta) if kind == "response" else eta

    def verify(self, x: Any, y: Any, **data: Any) -> "pd.DataFrame":
        """Check each solution against the data, with code that shares nothing with the solver.

        Parameters
        ----------
        x, y
            The data of the fit.
        **data
            `weights`, `offset` and the like, to use in place of those that the fit remembers.

        Returns
        -------
        DataFrame, one row per lambda
            `lambda_`, `objective` and `kkt`: the largest violation of the optimality conditions
            on the standardised scale, over max(lambda, 1e-4 lambda_max).

        Examples
        --------
        >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1]], [1.0, 3.0, 3.0, 5.0]
        >>> bool(pyrglm.glmnet(x, y).verify(x, y)["kkt"].max() < 1e-6)
        True
        """
        import pandas as pd

        reject_unknown(data, DATA_ARGUMENTS, "verify")
        fitted = read_again(
            {"x": x, "y": y, **data}, self.settings, self.feature_names, self.dim[0]
        )
        kkt, objective = check_optimality(*fitted, self.lambda_, self.a0, self.beta)
        return pd.DataFrame({"lambda_": self.lambda_, "objective": objective, "kkt": kkt})

    def plot(
        self,
        xvar: str = "lambda",
        label: bool = False,
        sign_lambda: int = -1,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> "Axes":
        """Draw each coefficient along the path, with the number of non-zero ones on top.

        Parameters
        ----------
        xvar : {"lambda", "norm", "dev"}
            Against -log(lambda), the L1 norm of the coefficients, or the deviance explained.
        label : bool
            Name the curves, by column name or else by position. If they do not all fit, those
            that end farthest from zero are named.
        sign_lambda : {-1, 1}
            1 plots against log(lambda).
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's lines, such as `linewidth`.
        """
        from pyrglm.plots.axes import Titles, lambda_axis
        from pyrglm.plots.path import plot_path

        _, columns, values = Coefficients.from_path(self.a0, self.beta)
        if choice(xvar, "xvar", ("lambda", "norm", "dev")) == "lambda":
            axis = lambda_axis(self.lambda_, sign_lambda)
        elif xvar == "norm":
            axis = np.abs(values).sum(axis=0), "L1 norm"
        else:
            axis = self.dev_ratio, "Fraction of deviance explained"
        names = self.feature_names or range(self.dim[0])
        return plot_path(
            axis,
            values,
            [str(names[j]) for j in columns],
            self.df,
            flag(label, "label"),
            ax,
            Titles(main, xlab, ylab),
            style,
        )

    def __repr__(self) -> str:
        return self._summary().text()

    def _repr_html_(self) -> str:
        return self._summary().html()

    def _summary(self) -> Summary:
        heading = printing.heading(self.call, self.classnames)
        return printing.path_summary(
            heading, self.df, self.dev_ratio, self.lambda_, self.stop_reason
        )

    def _solutions(self, s: Floats | None, exact: bool, data: dict[str, Any]) -> Coefficients:
        path: GlmnetFit | GlmnetPath = self
        if flag(exact, "exact") and s is not None and not np.isin(s, self.lambda_).all():
            if data.get("x") is None or data.get("y") is None:
                raise ValueError("exact=True fits again, so it needs the data: pass x= and y=.")
            fitted = read_again(data, self.settings, self.feature_names, self.dim[0])
            path = solve_at(s, self.lambda_, fitted)
        elif s is not None:
            _warn_if_outside(s, self.lambda_)
        solutions = Coefficients.from_path(path.a0, path.beta)
        return solutions if s is None else solutions.blended(interpolate(path.lambda_, s))

    def _new_offset(self, newoffset: ArrayLike | None, n: int) -> Floats | None:
        if not self.offset:
            if newoffset is not None:
                warn("newoffset is ignored, because the model was fitted without an offset.")
            return None
        if newoffset is None:
            raise ValueError("The model has an offset, so predictions need newoffset.")
        return as_vector(newoffset, "newoffset", n, "newx")


def make_fit(request: Request, path: GlmnetPath) -> GlmnetFit:
    return GlmnetFit(
        path.a0,
        path.beta,
        path.lambda_,
        path.dev_ratio,
        path.nulldev,
        path.npasses,
        len(request.problem.y),
        request.response.classnames,
        request.columns,
        path.kkt,
        path.stop_reason,
        request.settings,
    )


def _warn_if_outside(s: Floats, lambdas: Floats) -> None:
    outside = (s > lambdas[0] * (1 + _END_SLACK)) | (s < lambdas[-1] * (1 - _END_SLACK))
    if outside.any():
        warn(
            f"s={s[outside][0]:g} is outside the path, which runs from {lambdas[0]:g} to "
            f"{lambdas[-1]:g}, so the nearest end is used. To fit at s, pass exact=True with "
            "x= and y=."
        )
