"""The result of `glasso`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.columns import in_column_order, names_or_default
from pyrglm.inputs.frames import Names, is_pandas
from pyrglm.inputs.labels import as_labels
from pyrglm.inputs.options import choice, flag, number, suggests_arguments
from pyrglm.models.glasso.network import count_edges, find_edges
from pyrglm.models.glasso.request import Penalty, read_symmetric
from pyrglm.models.glasso.verify import check
from pyrglm.results.frozen import FittedModel
from pyrglm.results.tables import Printed, Summary, format_column

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_EDGES_SHOWN = 5
_MOST_LABELS = 60


@dataclass(frozen=True, eq=False, repr=False)
class GlassoFit(Printed, FittedModel):
    """A graphical lasso at one penalty. It is immutable.

    Attributes
    ----------
    w, wi : arrays of shape (p, p)
        The covariance, and its sparse inverse. Under `approx`, zeros and the regressions' slopes.
    loglik : float
        -nobs / 2 times the objective, penalty included. NaN without `nobs`, or under `approx`.
    errflag : int
        1 if the fit warned that it fell short of `kkt_tol`, and otherwise 0.
    del_, niter
        The accuracy reached, as a bound on `verify`'s `kkt`; and the sweeps over the columns.
    rho, zero, penalize_diagonal, approx
        The problem that was solved. `zero` has a pair of positions in each row.
    feature_names : tuple or None
        The columns of s, if it was a data frame.
    """

    w: Floats
    wi: Floats
    loglik: float
    errflag: int
    approx: bool
    del_: float
    niter: int
    rho: float | Floats
    zero: Ints | None
    penalize_diagonal: bool
    feature_names: Names | None

    @property
    def n_edges(self) -> int:
        return count_edges(self.wi, self.approx)

    def partial_correlations(self) -> "pd.DataFrame":
        """Each pair's correlation given all the other variables: -wi_ij / sqrt(wi_ii wi_jj).

        Under `approx` it is the signed geometric mean of the pair's two slopes, and 0 unless
        they have one sign. The diagonal is 1.
        """
        import pandas as pd

        first, second, values = find_edges(self.wi, self.approx)
        matrix, names = np.eye(len(self.wi)), self._names()
        matrix[first, second] = matrix[second, first] = values
        return pd.DataFrame(matrix, names, names, copy=False)

    def edges(self) -> "pd.DataFrame":
        """The pairs with a partial correlation, strongest first.

        The columns are `source`, `target` and `partial_correlation`.
        """
        import pandas as pd

        (first, second, values), names = find_edges(self.wi, self.approx), self._names()
        ends = {"source": names.take(first), "target": names.take(second)}
        return pd.DataFrame({**ends, "partial_correlation": values})

    @suggests_arguments
    def verify(self, s: Any) -> "pd.DataFrame":
        """Check wi against s, with code that shares nothing with the solver.

        Parameters
        ----------
        s
            The covariance matrix of the fit.

        Returns
        -------
        DataFrame of one row
            `objective` and `kkt`: the largest violation of the optimality conditions, from a
            fresh inverse of wi, over the entry's own penalty. With entry (i, j) divided by
            sqrt(w_ii w_jj), no penalty counts as less than 1e-4 of the largest |s_ij|, i != j.
        """
        import pandas as pd

        matrix = read_symmetric(s, "s", self.feature_names, len(self.wi))
        return pd.DataFrame([self._check(matrix)], columns=["objective", "kkt"])

    @suggests_arguments
    def plot(
        self,
        layout: str = "spring",
        label: bool | None = None,
        groups: Any = None,
        threshold: float = 0.0,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Axes":
        """Draw the network. An edge's width and colour show its partial correlation.

        Parameters
        ----------
        layout : {"spring", "circle"}
            Strongly linked variables close together; or on a circle, by group and in order.
        label : bool, optional
            Whether to name the variables. By default, if there are at most 60.
        groups : labels of shape (p,), optional
            They colour the variables. A Series may give them by name.
        threshold : float
            Weaker partial correlations are left out.
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        """
        from pyrglm.plots.axes import Titles
        from pyrglm.plots.network import plot_network

        p, layout = len(self.wi), choice(layout, "layout", ("spring", "circle"))
        is_named = p <= _MOST_LABELS if label is None else flag(label, "label")
        names = [str(name) for name in self._names()] if is_named else None
        first, second, values = find_edges(self.wi, self.approx)
        shown = np.abs(values) >= number(threshold, "threshold", 0)
        if groups is not None:
            if np.size(groups) != p:
                raise ValueError(f"groups has {np.size(groups)} labels for {p} variables.")
            if self.feature_names is not None and is_pandas(groups):
                labels = groups.index.tolist()
                order = in_column_order(np.arange(p), labels, "groups", self.feature_names)
                groups = groups.iloc[order]
            groups = as_labels(groups, "groups", p)
        pairs, titles = np.c_[first, second][shown], Titles(main, xlab, ylab)
        return plot_network(p, pairs, values[shown], names, groups, layout, ax, titles)

    def _names(self) -> "pd.Index":
        import pandas as pd

        return pd.Index(names_or_default(self.feature_names, len(self.wi)), tupleize_cols=False)

    def _check(self, s: Floats) -> tuple[float, float]:
        penalties = Penalty(self.rho, self.zero, self.penalize_diagonal).matrix(len(s))
        return check(s, penalties, self.wi, self.approx)

    def _summary(self) -> Summary:
        p, (first, second, values) = len(self.wi), find_edges(self.wi, self.approx)
        names, shown = names_or_default(self.feature_names, p), slice(_EDGES_SHOWN)
        rho = ("", "by variable", "by entry")[np.ndim(self.rho)] or f"= {self.rho:.4g}"
        heading = (
            f"{title(self.approx)} on {p} variables, rho {rho}: "
            f"{len(values)} of {p * (p - 1) // 2} edges"
        )
        rows = [f"{names[i]} - {names[j]}" for i, j in zip(first[shown], second, strict=False)]
        cells = format_column(values[shown].tolist(), 3) if rows else ["0"]
        notes = [f"The {_EDGES_SHOWN} strongest are shown; edges() lists all."]
        notes = notes if len(values) > _EDGES_SHOWN else []
        return Summary([heading], rows or ["every pair"], {"Partial correlation": cells}, notes)


def title(approx: bool) -> str:
    return "Neighbourhood selection" if approx else "Graphical lasso"
