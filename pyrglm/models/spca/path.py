"""`spca_path`: sparse PCA along a grid of penalties."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.options import choice, flag, number, suggests_arguments, whole_number
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.spca.components import component_names
from pyrglm.models.spca.result import SpcaFit
from pyrglm.models.spca.run import announced, read_request, solve, threads_for
from pyrglm.models.spca.settings import read_stopping
from pyrglm.models.spca.verify import report
from pyrglm.pca.spectrum import Spectrum
from pyrglm.progress import Progress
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


@suggests_arguments
def spca_path(
    x: Any,
    k: int | None = None,
    alpha: Any = None,
    beta: float = 1e-4,
    center: bool = True,
    scale: bool = False,
    max_iter: int = 1000,
    tol: float = 1e-5,
    *,
    weights: Any = None,
    nalpha: int = 20,
    alpha_min_ratio: float = 1e-3,
    solver: str = "exact",
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
) -> SpcaPath:
    """`spca` for each alpha of a grid, from one decomposition of x.

    Each fit starts from the principal components, so it is the one that `spca` gives for its alpha.

    Parameters
    ----------
    x, k, beta, center, scale, max_iter, tol, weights, solver, kkt_tol
        As for `spca`.
    alpha : sequence of float, optional
        The lasso penalties. They are fitted in descending order.
    nalpha, alpha_min_ratio
        The default grid has `nalpha` log-spaced values. It runs from about the least alpha that
        selects nothing, down to `alpha_min_ratio` times that.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in slow interactive work.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = np.repeat(rng.normal(size=(100, 2)) * [3, 2], 3, axis=1) + rng.normal(size=(100, 6))
    >>> path = pyrglm.spca_path(x, k=2, alpha=[0.01, 1])
    >>> path.nonzero
    array([[0, 3],
           [0, 3]])
    """
    stopping = read_stopping(solver, max_iter, tol, kkt_tol, "tol")
    count = whole_number(nalpha, "nalpha", 1)
    if not (ratio := number(alpha_min_ratio, "alpha_min_ratio", 0, 1)):
        raise ValueError("alpha_min_ratio must be positive.")
    given = None if alpha is None else -np.sort(-as_penalties(alpha, "alpha"))
    request = read_request("spca", x, k, beta, center, scale, stopping, True, weights)
    with threads_for(request.rows):
        spectrum = request.rows.spectrum(request.k)
        grid = _largest_alpha(spectrum) * np.geomspace(1, ratio, count) if given is None else given
        fits = []
        with Progress("spca_path", len(grid), progress) as bar:
            for value in grid.tolist():
                fits.append(solve(request, spectrum, value))
                bar.advance(1)
        announced(request, next((fit for fit in fits if not fit.converged), fits[0]))
    return SpcaPath(f"spca_path(x, k={request.k}, beta={request.beta:g})", grid, fits)


def _largest_alpha(spectrum: Spectrum) -> float:
    """The largest gradient at B = 0, for any A among the leading components."""
    pulls = spectrum.start * spectrum.values[: spectrum.start.shape[1]]
    return 1.001 * float(np.linalg.norm(pulls, axis=1).max())  # exactly there, B fades slowly
