"""The result of `glassopath`."""

import math
import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.columns import names_or_default
from pyrglm.inputs.frames import Names
from pyrglm.inputs.options import flag, suggests_arguments
from pyrglm.models.glasso.network import count_edges, partial_correlations_at
from pyrglm.models.glasso.request import read_symmetric
from pyrglm.models.glasso.result import GlassoFit, title
from pyrglm.results.frozen import FittedModel
from pyrglm.results.tables import Printed, Summary, format_column

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_CURVES = 500


@dataclass(frozen=True, eq=False, repr=False)
class GlassoPath(Printed, FittedModel):
    """Graphical lassos at several penalties. `path[k]` is the `GlassoFit` at `rholist[k]`.

    `rholist` ascends, as in R. `w` and `wi` have the shape (p, p, len(rholist)); `errflag`, `del_`
    and `niter` have an entry for each rho. They mean what they do in `GlassoFit`.
    """

    w: Floats
    wi: Floats
    approx: bool
    rholist: Floats
    errflag: Ints
    del_: Floats
    niter: Ints
    penalize_diagonal: bool
    feature_names: Names | None

    @property
    def n_edges(self) -> Ints:
        return np.array([count_edges(self.wi[..., k], self.approx) for k in range(len(self))])

    def __len__(self) -> int:
        return len(self.rholist)

    def __getitem__(self, position: int) -> GlassoFit:
        k = operator.index(position)
        if not -len(self) <= k < len(self):
            raise IndexError(f"There is no position {k}: the path has {len(self)} values of rho.")
        return GlassoFit(
            w=self.w[..., k],
            wi=self.wi[..., k],
            loglik=math.nan,
            errflag=int(self.errflag[k]),
            approx=self.approx,
            del_=float(self.del_[k]),
            niter=int(self.niter[k]),
            rho=float(self.rholist[k]),
            zero=None,
            penalize_diagonal=self.penalize_diagonal,
            feature_names=self.feature_names,
        )

    @suggests_arguments
    def verify(self, s: Any) -> "pd.DataFrame":
        """`GlassoFit.verify` at each rho: the columns are `rho`, `objective` and `kkt`."""
        import pandas as pd

        matrix = read_symmetric(s, "s", self.feature_names, len(self.wi))
        rows = [(rho, *self[k]._check(matrix)) for k, rho in enumerate(self.rholist)]
        return pd.DataFrame(rows, columns=["rho", "objective", "kkt"])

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
        """Draw the partial correlations along the path: the 500 that grow largest.

        Parameters
        ----------
        label : bool
            Whether to name the curves.
        sign_lambda : {-1, 1}
            Against -log(rho), or log(rho).
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's lines, such as `linewidth`.
        """
        from pyrglm.plots.axes import Titles
        from pyrglm.plots.network import rho_axis, say_edges
        from pyrglm.plots.path import plot_path

        rows, columns = np.nonzero(np.triu(self.wi.any(axis=2), 1))
        curves = partial_correlations_at(self.wi, rows, columns, self.approx)[:, ::-1]
        kept = np.argsort(-np.abs(curves).max(axis=1), kind="stable")[:_MOST_CURVES]
        variables = names_or_default(self.feature_names, len(self.wi))
        names = [f"{variables[rows[e]]} - {variables[columns[e]]}" for e in kept]
        axis, titles = rho_axis(self.rholist[::-1], sign_lambda), Titles(main, xlab, ylab)
        values, sizes = (curves[kept], "Partial correlation"), self.n_edges[::-1]
        label = flag(label, "label")
        return say_edges(plot_path(axis, values, names, sizes, label, ax, titles, style))

    def _summary(self) -> Summary:
        columns = {
            "Rho": format_column(self.rholist.tolist(), 4),
            "Edges": [str(count) for count in self.n_edges],
        }
        heading = f"{title(self.approx)} on {len(self.wi)} variables"
        return Summary([heading], [str(k) for k in range(len(self))], columns, [])
