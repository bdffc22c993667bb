"""The result of `glmnet`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.atomic import FilePath
from pyrglm.families import Family
from pyrglm.formulas.fitting import FormulaResult
from pyrglm.inputs.frames import Names
from pyrglm.inputs.options import flag, number, reject_unknown
from pyrglm.models.coefficients import split_columns
from pyrglm.models.glmnet import prediction, printing
from pyrglm.models.glmnet.problem import GlmnetPath, StopReason
from pyrglm.models.glmnet.refit import DATA_ARGUMENTS, read_again
from pyrglm.models.glmnet.request import Request
from pyrglm.models.glmnet.settings import Settings
from pyrglm.models.glmnet.solutions import solutions_of, used_variables
from pyrglm.models.glmnet.verify import check_optimality
from pyrglm.results.frozen import FrozenDict
from pyrglm.results.tables import Printed, Summary, heading

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class GlmnetFit(Printed, FormulaResult):
    """An elastic net path of L solutions for p variables. It is immutable, and holds no x or y.

    Attributes
    ----------
    a0 : array, shape (L,), or None
        The intercepts: shape (K, L) for K classes or responses, and None for Cox.
    beta : sparse array, shape (p, L)
        The coefficients, on the scale of x. For multinomial and mgaussian, a dict by label.
    lambda_ : array, shape (L,)
        In decreasing order.
    dev_ratio : array, shape (L,)
        The share of the null deviance that is explained.
    nulldev : float
    npasses : int
        The solver's count of its work.
    nobs : int
    labels : array or None
        The classes or the responses. Of two classes, the second is modelled.
    feature_names : tuple or None
        The column names of x, if it had any.
    kkt : array, shape (L,)
        The accuracy that the solver reached; `verify` recomputes it independently.
    stop_reason : {"complete", "fdev", "devmax", "dfmax", "pmax", "not converged"}
        Why the path ends where it does.
    settings : Settings
        The checked arguments.
    relaxed : GlmnetFit or None
        With `relax=True`: the unpenalised refits, at the lambdas that have one.
    refit_of : GlmnetFit or None
        For those refits: the penalised fit.
    terms : Terms or None
        For a fit to a formula, whose methods then take raw frames: its levels and knots.
    """

    a0: Floats | None
    beta: Any
    lambda_: Floats
    dev_ratio: Floats
    nulldev: float
    npasses: int
    nobs: int
    labels: np.ndarray | None
    feature_names: Names | None
    kkt: Floats
    stop_reason: StopReason
    settings: Settings
    relaxed: "GlmnetFit | None" = None
    refit_of: "GlmnetFit | None" = None
    made_by: str = "glmnet"

    @property
    def df(self) -> Ints:
        """The number of variables with a non-zero coefficient at each lambda."""
        return _read_only(np.diff(used_variables(self.beta).indptr))

    @property
    def dfmat(self) -> Ints | None:
        """For multinomial and mgaussian: the non-zero coefficients by label and lambda, (K, L)."""
        if isinstance(self.beta, csc_array):
            return None
        return _read_only(np.diff([block.indptr for block in self.beta.values()]))

    @property
    def dim(self) -> tuple[int, int]:
        """(p, L)."""
        beta = self.beta if isinstance(self.beta, csc_array) else next(iter(self.beta.values()))
        return beta.shape

    @property
    def family(self) -> str | Family:
        return self.settings.family

    @property
    def classnames(self) -> np.ndarray | None:
        """The `labels`, if they are classes."""
        return None if self.family == "mgaussian" else self.labels

    @property
    def grouped(self) -> bool:
        """Whether each variable enters for all classes or responses at once."""
        return self.settings.grouped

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
        return printing.describe_call(self.made_by, self.settings)

    def deviance(self) -> Floats:
        """The deviance at each lambda, shape (L,)."""
        return (1 - self.dev_ratio) * self.nulldev

    def coef(
        self, s: ArrayLike | None = None, exact: bool = False, *, gamma: ArrayLike = 1, **data: Any
    ) -> Any:
        """The coefficients, intercept first: a Series for one lambda, else (p + 1, lambdas).

        Cox has no intercept. Multinomial and mgaussian give a dict of these by label.

        Parameters
        ----------
        s : float or array, optional
            The lambdas; by default the path's own. Between those, coefficients are interpolated
            linearly in lambda. Beyond them the nearest end is used, with a warning.
        exact : bool
            Solve at `s`, and do not interpolate.
        gamma : float or array
            For a relaxed fit: gamma times the penalised coefficients, plus 1 - gamma times the
            refit. Several values give a list of results.
        **data
            With `exact`, the `x` and `y` of the fit. The fit remembers its other arguments.

        Examples
        --------
        >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1]], [1.0, 3.0, 3.0, 5.0]
        >>> pyrglm.glmnet(x, y).coef(s=0, exact=True, x=x, y=y).round(6).tolist()[1:]
        [1.0, 1.0]
        """
        reject_unknown(data, ("s", "exact", "gamma", *DATA_ARGUMENTS), "coef")
        return prediction.predict(self, prediction.Query(s, gamma, exact, data), "coefficients")

    def predict(
        self,
        newx: Any = None,
        s: ArrayLike | None = None,
        type: str = "link",
        exact: bool = False,
        newoffset: ArrayLike | None = None,
        *,
        gamma: ArrayLike = 1,
        **data: Any,
    ) -> Any:
        """Predict for new rows: shape (m,) for one lambda, and (m, lambdas) for several.

        For K classes or responses, the link and the response are (m, K) and (m, K, lambdas).

        Parameters
        ----------
        newx : array, sparse matrix or data frame, shape (m, p)
            A frame's columns are matched by name, if the fit has names.
        s : float or array, optional
            As in `coef`.
        type : {"link", "response", "class", "coefficients", "nonzero"}
            The linear predictor; the mean (for binomial, the probability of the second class,
            and for Cox, the relative risk); the likeliest class; `coef(s)`; or a list, by lambda,
            of the positions of the non-zero coefficients (for ungrouped multinomial, a dict of
            such lists). The last two need no `newx`.
        exact, gamma
            As in `coef`.
        newoffset : array, shape (m,) or (m, K)
            Needed if the fit has an offset.
        **data
            As in `coef`.

        Examples
        --------
        >>> fit = pyrglm.glmnet([[1, 0], [2, 1], [3, 0], [4, 1]], [1.0, 3.0, 3.0, 5.0])
        >>> fit.predict([[5, 0], [6, 1]], s=0.1).round(1)
        array([4.9, 6.7])
        """
        known = ("newx", "s", "type", "exact", "newoffset", "gamma", *DATA_ARGUMENTS)
        reject_unknown(data, known, "predict")
        query = prediction.Query(s, gamma, exact, data)
        return prediction.predict(self, query, type, newx, newoffset)

    def survfit(
        self,
        s: ArrayLike | None = None,
        x: Any = None,
        y: Any = None,
        newx: Any = None,
        newstrata: Any = None,
        newoffset: ArrayLike | None = None,
        *,
        exact: bool = False,
        gamma: ArrayLike = 1,
        **data: Any,
    ) -> Any:
        """Survival curves of a Cox model: `SurvivalCurves` for one lambda, else a list of them.

        Parameters
        ----------
        s, exact, gamma
            As in `coef`.
        x, y
            The data of the fit, which give the baseline hazard.
        newx : array, sparse matrix or data frame, shape (m, p), optional
            A curve for each row. By default, one curve at the mean linear predictor.
        newstrata : labels of shape (m,)
            Each new row's stratum. By default, each gets a curve in every stratum.
        newoffset : array, shape (m,)
            Needed with `newx` if the fit has an offset.
        **data
            `weights` and `offset`, to use in place of those that the fit remembers.

        Examples
        --------
        >>> x, y = [[0], [1], [0], [1], [1]], pyrglm.surv([5, 2, 3, 1, 4], [0, 1, 1, 1, 1])
        >>> curves = pyrglm.glmnet(x, y, "cox").survfit(s=0.1, x=x, y=y, newx=[[0], [1]])
        >>> curves.surv.shape
        (5, 2)
        """
        known = ("s", "newx", "newstrata", "newoffset", "exact", "gamma", *DATA_ARGUMENTS)
        reject_unknown(data, known, "survfit")
        query = prediction.Query(s, gamma, exact, {"x": x, "y": y, **data})
        return prediction.predict_survival(self, query, newx, newstrata, newoffset)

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
            on the standardised scale, over max(lambda, 1e-4 lambda_max). Where the penalty is on
            the norm of a variable's coefficients, so is the violation. `relaxed.verify` checks
            the refits, as fits at a lambda of 0 on their own variables.

        Examples
        --------
        >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1]], [1.0, 3.0, 3.0, 5.0]
        >>> bool(pyrglm.glmnet(x, y).verify(x, y)["kkt"].max() < 1e-6)
        True
        """
        import pandas as pd

        reject_unknown(data, DATA_ARGUMENTS, "verify")
        fitted = read_again({"x": x, "y": y, **data}, self)
        allowed = None
        if (penalised := self.refit_of) is not None:
            allowed = used_variables(penalised.beta)[:, np.isin(penalised.lambda_, self.lambda_)]
        solutions = solutions_of(self.a0, self.beta)
        kkt, objective = check_optimality(*fitted, self.lambda_, solutions, allowed)
        return pd.DataFrame({"lambda_": self.lambda_, "objective": objective, "kkt": kkt})

    def to_rds(self, path: FilePath) -> None:
        """Write a glmnet object for R's `readRDS`, which R's `predict`, `coef` and `plot` accept.

        It needs no R. The file is replaced in one step or not at all.
        """
        from pyrglm.interop.glmnet_to_r import glmnet_object
        from pyrglm.interop.rds_writing import write_rds

        write_rds(glmnet_object(self), path)

    def plot(
        self,
        xvar: str = "lambda",
        label: bool = False,
        sign_lambda: int = -1,
        type_coef: str = "coef",
        *,
        gamma: float = 1,
        ax: Any = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> Any:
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
        type_coef : {"coef", "2norm"}
            For multinomial and mgaussian: a panel for each class or response, returned as an
            array of axes; or one, of the norm of each variable's coefficients.
        gamma : float
            As in `coef`.
        ax : Axes, or one for each panel, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's lines, such as `linewidth`.
        """
        from pyrglm.models.glmnet.plotting import path_axis, plot_solutions
        from pyrglm.plots.axes import Titles

        (solutions,) = prediction.solve(self, prediction.Query(None, number(gamma, "gamma")))
        axis = path_axis(self, solutions, xvar, sign_lambda, gamma)
        titles = Titles(main, xlab, ylab)
        return plot_solutions(
            self, solutions, axis, type_coef, flag(label, "label"), ax, titles, style
        )

    def _summary(self) -> Summary:
        lines = heading(self.call, self.family, self.classnames) + self.formula_heading
        return printing.path_summary(lines, self)


def make_fit(request: Request, path: GlmnetPath) -> GlmnetFit:
    problem, labels = request.problem, request.response.labels
    return from_path(path, len(problem.y), labels, request.columns, request.settings)


def from_path(
    path: GlmnetPath,
    nobs: int,
    labels: np.ndarray | None,
    columns: Names | None,
    settings: Settings,
    refit_of: GlmnetFit | None = None,
) -> GlmnetFit:
    beta: Any = path.beta
    if labels is not None and path.a0.ndim == 2:
        beta = FrozenDict(zip(labels.tolist(), split_columns(beta, len(labels)), strict=True))
    return GlmnetFit(
        None if settings.family == "cox" else path.a0,
        beta,
        path.lambda_,
        path.dev_ratio,
        path.nulldev,
        path.npasses,
        nobs,
        labels,
        columns,
        path.kkt,
        path.stop_reason,
        settings,
        refit_of=refit_of,
    )


def _read_only(counts: np.ndarray) -> Ints:
    counts = counts.astype(np.int64)
    counts.setflags(write=False)
    return counts
