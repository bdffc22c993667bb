"""Solutions in terms of standardised variables, from which predictions lose no digits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.pair_variables import Layout, Variables
from pyrglm.models.coefficients import Blend
from pyrglm.selection.scoring import Predictor

_BLOCK = 1 << 17  # entries of the terms that are formed at a time


class Scaling(NamedTuple):
    """A continuous variable is z = (x - origin - shift) / scale. A constant one has scale inf."""

    layout: Layout
    order: Ints  # the column of each variable
    origin: Floats  # a value that the variable takes
    shift: Floats
    scale: Floats

    def variables(self, x: Floats) -> Variables:
        count = self.layout.categorical
        codes = x.T[self.order[:count]].astype(np.int32, order="C")
        z = np.ascontiguousarray(x.T[self.order[count:]])
        z -= self.origin[:, None]
        z -= self.shift[:, None]
        z /= self.scale[:, None]
        return Variables(self.layout, codes, z)


def scaling_of(x: Floats, shares: Floats, layout: Layout, order: Ints) -> Scaling:
    """By the weighted means and standard deviations. Every share is positive."""
    gaps = x.T[order[layout.categorical :]]
    origin = gaps[:, shares.argmax()].copy()
    gaps -= origin[:, None]
    shift = gaps @ shares
    gaps -= shift[:, None]
    reach = np.maximum(gaps.max(axis=1), -gaps.min(axis=1))
    gaps /= np.where(reach > 0, reach, 1.0)[:, None]  # so that no square overflows
    scale = reach * np.sqrt(np.square(gaps, out=gaps) @ shares)
    return Scaling(layout, order, origin, shift, np.where(reach > 0, scale, np.inf))


class Solutions(NamedTuple):
    """L solutions, for the groups that some of them use.

    A column is one cell of one of a group's terms. Group g has the columns from bounds[g] up to
    bounds[g + 1], and a cell that is not among them has the coefficient 0.
    """

    scaling: Scaling
    a0: Floats
    groups: Ints  # keys
    norms: Floats  # groups by solutions, on the scale of the penalty
    bounds: Ints
    columns: Ints  # the key of each one's term
    cells: Ints
    values: Floats  # columns by solutions

    def linear_predictor(self, x: Floats, offset: Floats | None, at: slice | Ints) -> Floats:
        """Rows by these solutions. x holds codes."""
        layout, values = self.scaling.layout, self.values[:, at]
        used = values.any(axis=1)
        terms, owners = np.unique(self.columns[used], return_inverse=True)
        widths, count = layout.cell_counts(terms), np.count_nonzero(used)
        starts = widths.cumsum() - widths
        # Groups that share a cell add their coefficients. The last line serves all other cells.
        cells, lines = np.unique(starts[owners] + self.cells[used], return_inverse=True)
        merge = csr_array((np.ones(count), (lines, np.arange(count))), (len(cells) + 1, count))
        by_line, line_of = np.asarray(merge @ values[used]), np.full(widths.sum(), len(cells))
        line_of[cells] = np.arange(len(cells))
        plain, split = widths == 1, widths > 1
        eta = np.empty((len(x), values.shape[1]))
        step = max(_BLOCK // max(len(terms), x.shape[1]), 64)
        for start in range(0, len(x), step):
            variables, out = self.scaling.variables(x[start : start + step]), eta[start:][:step]
            np.matmul(variables.values(terms[plain]).T, by_line[line_of[starts[plain]]], out=out)
            if width := np.count_nonzero(split):
                places = line_of[variables.cells(terms[split]) + starts[split, None]]
                rows = variables.values(terms[split]).T.ravel(), places.T.ravel()
                bounds = np.arange(len(out) + 1) * width
                out += csr_array((*rows, bounds), (len(out), len(by_line))) @ by_line
        eta += self.a0[at]
        return eta if offset is None else eta + offset[:, None]

    def predictor(self, x: Floats, offset: Floats | None, blend: Blend) -> Predictor:
        """For held-out rows."""

        def predict(rows: Ints, at: slice | Ints) -> Iterator[tuple[Ints, Floats]]:
            yield rows, self.linear_predictor(x[rows], None if offset is None else offset[rows], at)

        return blend.after(predict)
