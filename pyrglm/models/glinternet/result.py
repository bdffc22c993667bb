"""The result of `glinternet`."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.pair_variables import CATCAT
from pyrglm.formulas.fitting import FormulaResult
from pyrglm.inputs.frames import Names, require_same_index
from pyrglm.inputs.options import choice, flag, suggests_arguments, whole_number
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.family_rules import NAMED
from pyrglm.models.glinternet import coefficients
from pyrglm.models.glinternet.coding import Coding
from pyrglm.models.glinternet.coefficients import ActiveSet, GlinternetCoef
from pyrglm.models.glinternet.effects import effects_table
from pyrglm.models.glinternet.model import GlinternetModel, PairPath
from pyrglm.models.glinternet.solutions import Solutions
from pyrglm.models.glinternet.verify import check
from pyrglm.models.groups.data import GroupData, remembered_data
from pyrglm.models.predictions import on_scale, read_new_offset
from pyrglm.results.frozen import FrozenDict
from pyrglm.results.tables import NOT_CONVERGED_NOTE, Printed, Summary, format_column, heading
from pyrglm.solver.pair_candidates import Candidates
from pyrglm.solver.stopping import NOT_CONVERGED, TOO_MANY

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_STOP_REASONS = {NOT_CONVERGED: "not converged", TOO_MANY: "num_to_find"}
_NOTES = {"not converged": [NOT_CONVERGED_NOTE]}
_SAME_LAMBDA = 1e-12  # relative


@dataclass(frozen=True, eq=False, repr=False)
class GlinternetFit(Printed, FormulaResult):
    """A path of L hierarchical models for n rows of p variables. It is immutable.

    As in R, positions in results count within a type: with `num_levels` [1, 3, 1, 2], the
    categorical variable 1 is column 3. `effects` gives names in their place.

    Attributes
    ----------
    lambda_, obj_value : array, shape (L,)
    fitted : array, shape (n, L)
        On the scale of the response.
    active_set : list of ActiveSet
        The non-zero groups under `cat`, `cont`, `catcat`, `contcont` and `catcont`.
    betahat : list of arrays
        On the raw scale of x: the intercept, and then each active group in that order.
    num_levels : array, shape (p,)
    levels : dict
        The labels of each column that came as a factor, by name.
    family, screen_limit, weights, offset
        The checked arguments. `screen_limit` is None where it has no effect.
    kkt : array, shape (L,)
        The accuracy that the solver reached; `verify` recomputes it independently.
    stop_reason : {"complete", "num_to_find", "not converged"}
    classnames : array or None
        For binomial, the two classes. The second is modelled.
    feature_names : tuple or None
    nobs : int
    """

    lambda_: Floats
    obj_value: Floats
    fitted: Floats
    family: str
    screen_limit: int | None
    kkt: Floats
    stop_reason: str
    classnames: np.ndarray | None
    weights: Floats | None
    offset: Floats | None
    call: str
    _coding: Coding
    _candidates: Candidates
    _solutions: Solutions
    _cox_ties: str

    @property
    def nobs(self) -> int:
        return len(self.fitted)

    @property
    def num_levels(self) -> Ints:
        return self._coding.num_levels

    @property
    def feature_names(self) -> Names | None:
        return self._coding.names

    @property
    def levels(self) -> dict[Any, tuple[Any, ...]]:
        by_name = zip(self.feature_names or (), self._coding.labels, strict=False)
        return FrozenDict((name, tuple(labels)) for name, labels in by_name if labels)

    @property
    def active_set(self) -> list[ActiveSet]:
        return list(self._blocks[0])

    @property
    def betahat(self) -> list[Floats]:
        return list(self._blocks[1])

    @suggests_arguments
    def coef(self, lambda_index: Any = None) -> Any:
        """R's main effects and interactions: a `GlinternetCoef`, or a list of them.

        The intercept is `betahat[i][0]`. With it, these effects on raw x give the predictions.

        Parameters
        ----------
        lambda_index : int or array, optional
            Positions in the path, from 0. By default, all.
        """
        if lambda_index is None:
            lambda_index = range(len(self.lambda_))
        if np.ndim(lambda_index):
            return [self._coef(self._position(k))[1] for k in lambda_index]
        return self._coef(self._position(lambda_index))[1]

    @suggests_arguments
    def effects(self, lambda_index: int = -1) -> "pd.DataFrame":
        """The intercept and the effects of `coef` as one table, labelled by names and levels.

        Parameters
        ----------
        lambda_index : int
            A position in the path, from 0. By default, the last.

        Returns
        -------
        DataFrame, one row per term
            `kind`, `variable`, `level`, `variable_2`, `level_2` and `coefficient`.
        """
        intercept, coef = self._coef(self._position(lambda_index))
        return effects_table(coef, intercept, self._coding)

    @suggests_arguments
    def predict(
        self,
        x: Any,
        type: str = "response",
        lambda_: ArrayLike | None = None,
        new_offset: ArrayLike | None = None,
    ) -> np.ndarray:
        """Predict for new rows: shape (m,) for one lambda, and (m, lambdas) for several.

        Parameters
        ----------
        x : array, sparse matrix or data frame, shape (m, p)
            A frame's columns are matched by name, and its factors' levels by label.
        type : {"response", "link", "class"}
            The mean (for binomial, the probability of the second class, and for Cox, the relative
            risk); the linear predictor; or the likelier class.
        lambda_ : float or array, optional
            Values on the path; there is no interpolation. By default, all.
        new_offset : array, shape (m,)
            Needed if the fit has an offset.
        """
        kind = choice(type, "type", ("response", "link", "class"))
        if kind == "class" and self.classnames is None:
            raise ValueError("type='class' needs a binomial model.")
        require_same_index(x=x, new_offset=new_offset)
        at, matrix = self._on_path(lambda_), self._coding.encode(x, "x")
        offset = read_new_offset(self.offset, new_offset, ("new_offset", "x"), len(matrix))
        eta = self._solutions.linear_predictor(matrix, offset, at)
        return on_scale(eta, kind, self.family, self.classnames)

    @suggests_arguments
    def verify(
        self, x: Any, y: Any, weights: ArrayLike | None = None, offset: ArrayLike | None = None
    ) -> "pd.DataFrame":
        """Check each solution against every candidate pair, with none of the solver's code.

        `screen_limit` is not applied, so `kkt` shows what that heuristic has missed.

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
            optimality conditions, over max(lambda, 1e-4 lambda_max).
        """
        import pandas as pd

        data = self._read_again(x, y, weights, offset)
        kkt, objective = check(self._solutions, self.lambda_, data, self._candidates)
        return pd.DataFrame({"lambda_": self.lambda_, "objective": objective, "kkt": kkt})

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
        """Draw the norm of each group along the path.

        Parameters
        ----------
        label : bool
            Name the curves.
        sign_lambda : {-1, 1}
            Against -log(lambda), or log(lambda).
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's lines, such as `linewidth`.
        """
        from pyrglm.plots.axes import Titles, lambda_axis
        from pyrglm.plots.interactions import counting_groups
        from pyrglm.plots.path import plot_path

        names, solutions = self._coding.variable_names(), self._solutions
        members = zip(*solutions.scaling.layout.members(solutions.groups), strict=True)
        labels = [":".join(str(names[j]) for j in sorted({a, b})) for a, b in members]
        axis, titles = lambda_axis(self.lambda_, sign_lambda), Titles(main, xlab, ylab)
        curves, sizes = (solutions.norms, "Norm of the group"), self._counts().sum(axis=0)
        return counting_groups(
            plot_path(axis, curves, labels, sizes, flag(label, "label"), ax, titles, style)
        )

    @suggests_arguments
    def plot_interactions(
        self,
        lambda_index: int = -1,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Axes":
        """Draw the chosen variables on a ring, with a line for each pair, as wide as its norm.

        Parameters
        ----------
        lambda_index : int
            A position in the path, from 0. By default, the last.
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        """
        from pyrglm.plots.axes import Titles
        from pyrglm.plots.interactions import Ring, plot_ring

        solutions, layout = self._solutions, self._solutions.scaling.layout
        norms = solutions.norms[:, self._position(lambda_index)]
        keys, names = solutions.groups[norms > 0], self._coding.variable_names()
        nodes, ends = np.unique(np.concatenate(layout.members(keys)), return_inverse=True)
        is_pair = layout.kinds(keys) >= CATCAT
        edges = ends.reshape(2, -1).T[is_pair], norms[norms > 0][is_pair]
        ring = Ring([str(names[j]) for j in nodes], nodes < layout.categorical, *edges)
        return plot_ring(ring, ax, Titles(main, xlab, ylab))

    def _read_again(self, x: Any, y: Any, weights: Any = None, offset: Any = None) -> GroupData:
        require_same_index(x=x, y=y, weights=weights, offset=offset)
        rows = self._coding.encode(x, "x"), y, weights, offset
        return remembered_data(self, *rows, self.family, True, self._cox_ties)

    def _summary(self) -> Summary:
        columns = {
            "lambda": format_column(self.lambda_.tolist(), 3),
            "objValue": format_column(self.obj_value.tolist(), 3),
        }
        for kind, counts in zip(ActiveSet._fields, self._counts().tolist(), strict=True):
            columns[kind] = [str(count) for count in counts]
        lines = heading(self.call, self.family, self.classnames) + self.formula_heading
        rows = [str(k) for k in range(len(self.lambda_))]
        return Summary(lines, rows, columns, _NOTES.get(self.stop_reason, []))

    def _counts(self) -> Ints:
        """Of the active groups, by kind and solution."""
        solutions = self._solutions
        kinds = solutions.scaling.layout.kinds(solutions.groups)
        return (kinds == np.arange(len(ActiveSet._fields))[:, None]) @ (1 * (solutions.norms > 0))

    def _block(self, k: int) -> tuple[ActiveSet, Floats]:
        active = coefficients.active_set(self._solutions, k)
        beta = coefficients.betahat(self._solutions, k)
        for array in (*active, beta):
            array.setflags(write=False)
        return active, beta

    @cached_property
    def _blocks(self) -> list[list[Any]]:
        return list(map(list, zip(*map(self._block, range(len(self.lambda_))), strict=True)))

    def _coef(self, k: int) -> tuple[float, GlinternetCoef]:
        (active, beta), layout = self._block(k), self._solutions.scaling.layout
        return float(beta[0]), coefficients.split_effects(layout, active, beta)

    def _position(self, lambda_index: Any) -> int:
        count = len(self.lambda_)
        return whole_number(lambda_index, "lambda_index", -count, count - 1) % count

    def _on_path(self, lambda_: Any) -> slice | Ints:
        if lambda_ is None:
            return slice(None)
        wanted = as_penalties(lambda_, "lambda_")
        at = np.abs(wanted[:, None] - self.lambda_).argmin(axis=1)
        if (is_off := np.abs(wanted - self.lambda_[at]) > _SAME_LAMBDA * wanted).any():
            k = at[is_off.argmax()]
            raise ValueError(
                f"lambda_={wanted[is_off][0]:g} is not on the path. The nearest is lambda_[{k}], "
                f"about {self.lambda_[k]:g}. Pass that, or fit again with this lambda_."
            )
        return at


def make_fit(model: GlinternetModel, path: PairPath) -> GlinternetFit:
    data = model.data
    eta = path.coefficients.linear_predictor(np.asarray(data.x), data.offset, slice(None))
    with np.errstate(over="ignore"):  # a row of weight 0 may have any prediction
        fitted = NAMED[data.family].mean(eta)
    return GlinternetFit(
        lambda_=path.lambda_,
        obj_value=path.objective,
        fitted=fitted,
        family=data.family,
        screen_limit=model.screen_limit,
        kkt=path.kkt,
        stop_reason=_STOP_REASONS.get(path.verdict, "complete"),
        classnames=data.response.labels,
        weights=data.weights if np.count_nonzero(data.weights != 1) else None,
        offset=data.offset,
        call=f"glinternet(x, y, family={data.family!r})",
        _coding=model.coding,
        _candidates=model.candidates,
        _solutions=path.coefficients,
        _cox_ties=data.cox_ties,
    )
