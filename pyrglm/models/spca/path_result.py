"""The result of `spca_path`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.options import choice, flag, suggests_arguments, whole_number
from pyrglm.models.spca.components import component_names
from pyrglm.models.spca.result import SpcaFit
from pyrglm.models.spca.verify import report
from pyrglm.results.frozen import FrozenArrays
from pyrglm.results.tables import Printed, Summary, format_column

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class SpcaPath(Printed, FrozenArrays):
    """L fits of k components to p variables. It is immutable.

    Attributes
    ----------
    alpha : array, shape (L,)
        Descending.
    fits : list of SpcaFit
        One for each alpha, with its scores, `predict` and plot.
    loadings : array, shape (p, k, L)
    pev, nonzero : array, shape (k, L)
        Each component's adjusted share of the variance, and its number of variables.
    """

    call: str
    alpha: Floats
    fits: list[SpcaFit]

    @property
    def loadings(self) -> Floats:
        return np.stack([fit.loadings for fit in self.fits], axis=-1)

    @property
    def pev(self) -> Floats:
        return np.stack([fit.pev for fit in self.fits], axis=-1)

    @property
    def nonzero(self) -> Ints:
        return np.stack([fit.nonzero for fit in self.fits], axis=-1)

    def summary(self) -> "pd.DataFrame":
        """For each alpha: the components in use, their non-zero loadings and their total `pev`."""
        return report(**self._totals())

    def verify(self, x: Any) -> "pd.DataFrame":
        """`SpcaFit.verify`, with a row for each alpha."""
        rows = self.fits[0]._reread(x)
        kkt, objective = zip(*(fit._check(rows) for fit in self.fits), strict=True)
        return report(alpha=self.alpha, kkt=kkt, objective=objective)

    @suggests_arguments
    def plot(
        self,
        type: str = "variance",
        component: int = 0,
        label: bool = True,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Axes":
        """Draw the path against -log(alpha), with the non-zero loadings counted along the top.

        Parameters
        ----------
        type : {"variance", "loadings"}
            Each component's `pev` and their total, or the loadings of one component.
        component : int
            Its position, from 0.
        label : bool
            Whether to name the curves.
        ax : Matplotlib axes, optional
        main, xlab, ylab : str, optional
        """
        from pyrglm.plots.axes import Titles, lambda_axis
        from pyrglm.plots.path import plot_path

        if not self.alpha.any():
            raise ValueError("There is nothing to plot against log(alpha): the only alpha is 0.")
        nonzero, pev = self.nonzero, self.pev
        component = whole_number(component, "component", 0, len(pev) - 1)
        if choice(type, "type", ("variance", "loadings")) == "variance":
            curves = np.vstack([pev, pev.sum(axis=0)]), "Adjusted proportion of variance"
            names, sizes = [*component_names(len(pev)), "Total"], nonzero.sum(axis=0)
        else:
            loadings = self.loadings[:, component]
            used = np.flatnonzero(loadings.any(axis=1))
            curves = loadings[used], f"Loadings of PC{component + 1}"
            variables = self.fits[0]._names()
            names, sizes = [str(variables[i]) for i in used], nonzero[component]
        axis = lambda_axis(self.alpha, -1)[0], "\N{MINUS SIGN}log(alpha)"
        titles = Titles(main, xlab, ylab)
        return plot_path(axis, curves, names, sizes, flag(label, "label"), ax, titles, {})

    def _totals(self) -> dict[str, np.ndarray]:
        nonzero = self.nonzero
        return {
            "alpha": self.alpha,
            "components": np.count_nonzero(nonzero, axis=0),
            "nonzero": nonzero.sum(axis=0),
            "pev": self.pev.sum(axis=0),
        }

    def _summary(self) -> Summary:
        totals = self._totals()
        columns = {
            "Alpha": format_column(self.alpha.tolist(), 3),
            "Components": list(map(str, totals["components"])),
            "Nonzero": list(map(str, totals["nonzero"])),
            "%Var": [f"{100 * share:.2f}" for share in totals["pev"]],
        }
        return Summary([f"Call:  {self.call}"], list(map(str, range(len(self.fits)))), columns, [])
