"""The result of `cluster_features`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.columns import names_or_default
from pyrglm.inputs.frames import Names, list_some
from pyrglm.results.frozen import FrozenArrays
from pyrglm.results.tables import Printed, Summary, format_column

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_PRINTED_CLUSTERS = 10
_PRINTED_COLUMNS = 3
_MEASURES = {"canonical": "canonical correlation", "correlation": "mean absolute correlation"}


@dataclass(frozen=True, eq=False, repr=False)
class FeatureClusters(Printed, FrozenArrays):
    """A partition of p columns into q clusters, and the merges behind it. It is immutable.

    Attributes
    ----------
    labels : array, shape (p,)
        Each column's cluster, from 0, in the order of first appearance.
    sizes, condition_numbers : array, shape (q,)
        Each cluster's count of columns, and the ratio of the extreme singular values of its
        standardised columns. That is infinite if they are dependent or constant.
    n_clusters : int
    merges : array, shape (m, 2)
        The whole history: each row has the first columns of two clusters that merge. Constant
        columns take no part.
    rho : array, shape (m,)
        The correlation of those two clusters: the largest in the partition before they merge.
    n_merges : int
        How many of the merges `labels` has made.
    method, tau
        The checked arguments.
    feature_names : tuple or None
    """

    labels: Ints
    condition_numbers: Floats
    merges: Ints
    rho: Floats
    n_merges: int
    method: str
    tau: float | None
    feature_names: Names | None

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels)

    @property
    def n_clusters(self) -> int:
        return len(self.condition_numbers)

    def summary(self) -> "pd.DataFrame":
        """A row for each cluster: its `size`, its `condition_number` and its `columns`."""
        import pandas as pd

        table = {"size": self.sizes, "condition_number": self.condition_numbers}
        return pd.DataFrame({**table, "columns": self._members()}).rename_axis("cluster")

    def plot(
        self,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        **style: Any,
    ) -> "Axes":
        """Draw the largest correlation between two clusters as they merge, and mark the cut.

        Parameters
        ----------
        ax : Axes, optional
            By default, those of a new figure.
        main, xlab, ylab : str, optional
            The title and the axis labels.
        **style
            Properties of Matplotlib's lines, such as `color`.
        """
        from pyrglm.plots.axes import Titles
        from pyrglm.plots.merges import plot_merges

        heights, titles = (self.rho, f"Largest {_MEASURES[self.method]}"), Titles(main, xlab, ylab)
        return plot_merges(len(self.labels), heights, self.n_clusters, self.tau, ax, titles, style)

    def _members(self) -> list[list[Any]]:
        members: list[list[Any]] = [[] for _ in range(self.n_clusters)]
        names = names_or_default(self.feature_names, len(self.labels))
        for label, name in zip(self.labels.tolist(), names, strict=True):
            members[label].append(name)
        return members

    def _summary(self) -> Summary:
        sizes, members = self.sizes, self._members()
        shown = (-sizes).argsort(kind="stable")[:_PRINTED_CLUSTERS]
        cut = "" if self.tau is None else f", tau={self.tau:g}"
        line = f"Columns: {len(self.labels)}. Clusters: {self.n_clusters}."
        if self.n_merges < len(self.rho):
            line += f" Largest {_MEASURES[self.method]} left: {self.rho[self.n_merges]:.3f}."
        columns = {
            "Size": [str(size) for size in sizes[shown]],
            "Condition": format_column(self.condition_numbers[shown].tolist(), 3),
            "Columns": [list_some(members[r], _PRINTED_COLUMNS) for r in shown],
        }
        notes = [f"These are the {len(shown)} largest; summary() has all."]
        lines = [f"Call:  cluster_features(x, method={self.method!r}{cut})", line]
        return Summary(lines, list(map(str, shown)), columns, notes * (len(shown) < len(sizes)))
