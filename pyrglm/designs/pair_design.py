"""The design of all main effects and pairs, of which only the groups asked for are written out.

A line is one cell of one term. Groups that have a term in common share its lines.
"""

from abc import abstractmethod
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.sparse import csr_array

from pyrglm.arrays import Floats, Ints, peak, runs
from pyrglm.designs.columns import Storage
from pyrglm.designs.dense import dense_lines
from pyrglm.designs.design import Design, StoredDesign
from pyrglm.designs.pair_variables import CONTCONT, FLAT_PRODUCT, Variables
from pyrglm.designs.sparse import SparseStorage

_FIRST_ROOM = 1 << 22  # entries; pages that are never touched cost nothing
_BATCH = 1 << 16  # entries of the terms that are written at a time


class Batch(NamedTuple):
    """Terms to store. Their cells are counted in one sequence, and so are their lines."""

    terms: Ints
    scales: Floats  # what standardises each term
    used: Ints  # the cells that have a line
    variances: Floats  # of those lines, once standardised
    lines: Ints | None  # terms by rows, unless each term has but one
    values: Floats  # likewise


class PairDesign(Design):
    """`p` bounds the columns of all the groups. The other attributes cover those listed so far.

    Columns are centred, and products of continuous variables standardised. A cell that has no row
    has no column. Column j belongs to the group `groups[j]`, and is the cell `cells[j]` of the term
    `terms[j]`, times `scaling[0, j]`, plus `scaling[1, j]`.
    """

    blocked = None  # x is in memory

    def __init__(self, variables: Variables, weights: Floats, width: int) -> None:
        super().__init__((len(weights), width), weights, True)
        self.variables = variables
        self.groups = self.terms = self.cells = self._lines = np.empty(0, np.int64)
        self.factor = self.shift = np.empty(0)
        self._spans: dict[int, tuple[int, int]] = {}  # of a term's lines: the first, and how many
        self._line_cells, self._line_scaling = self.cells, np.empty((2, 0))
        self.moves = 0  # of the storage to a larger one

    def extend(self, groups: Ints) -> Ints:
        """List these groups' columns. Returns their bounds, counted from the first of them."""
        terms, owners = self.variables.layout.terms_of(groups)
        new = np.array(list(dict.fromkeys(t for t in terms.tolist() if t not in self._spans)))
        step = max(_BATCH // self.n, 1)
        for start in range(0, len(new), step):
            self._add_terms(new[start : start + step])
        firsts, counts = np.array([self._spans[term] for term in terms.tolist()]).T
        lines, owners = runs(firsts, counts), owners.repeat(counts)
        self._lines = np.append(self._lines, lines)
        self.groups = np.append(self.groups, groups[owners])
        self.terms = np.append(self.terms, terms.repeat(counts))
        self.cells = self._line_cells[self._lines]
        self.scaling = self._line_scaling.take(self._lines, axis=1)
        self.factor, self.shift = self._standardizing()
        return owners.searchsorted(np.arange(len(groups) + 1))

    def _standardizing(self) -> tuple[Floats, Floats]:
        """What takes the stored values to the columns."""
        return self.scaling[0], self.scaling[1]

    def _add_terms(self, terms: Ints) -> None:
        variables, weights, first = self.variables, self.weights, len(self._line_cells)
        values, widths = variables.values(terms), variables.layout.cell_counts(terms)
        starts = widths.cumsum() - widths
        if widths.max() == 1:
            lines, used = None, starts
        else:
            cells = variables.cells(terms) + starts[:, None]
            is_used = np.bincount(cells.ravel()) > 0
            lines, used = (is_used.cumsum() - 1)[cells], is_used.nonzero()[0]
        weighted = values * weights
        means, squares = _by_line(lines, weighted), _by_line(lines, weighted * values)
        bounds = np.append(used.searchsorted(starts), len(used))
        counts, factor, variances = np.diff(bounds), np.ones(len(used)), squares - means * means
        is_product = variables.layout.kinds(terms) == CONTCONT
        at = bounds[:-1][is_product]
        variances[at] = spreads = np.square(values[is_product] - means[at, None]) @ weights
        factor[at] = np.where(spreads > FLAT_PRODUCT, spreads, np.inf) ** -0.5
        variances *= factor * factor
        self._write(first, Batch(terms, factor[bounds[:-1]], used, variances, lines, values))
        spans = zip((first + bounds[:-1]).tolist(), counts.tolist(), strict=True)
        self._spans.update(zip(terms.tolist(), spans, strict=True))
        self._line_cells = np.append(self._line_cells, used - starts.repeat(counts))
        self._line_scaling = np.append(self._line_scaling, [factor, -means * factor], axis=1)

    @abstractmethod
    def _write(self, first: int, batch: Batch) -> None:
        """Store these terms as the lines from `first` on."""

    @abstractmethod
    def _matrix(self) -> Any:
        """The stored values, with a column for each row of x."""

    def _by_column(self, stored: Floats) -> Floats:
        """From the products of `_matrix` to those of the columns, before they are scaled."""
        return stored[self._lines]

    def _by_stored(self, beta: Floats) -> Floats:
        """The transpose of `_by_column`."""
        return np.bincount(self._lines, beta, len(self._line_cells)).astype(float, copy=False)

    @property
    def base(self) -> StoredDesign:
        return cast(StoredDesign, self)  # the solver asks it only for its shape, and `blocked`

    def predict(self, beta: Floats) -> Floats:
        return self._by_stored(beta * self.factor) @ self._matrix() + self.shift @ beta

    def scores(self, residual: Floats) -> Floats:
        products = self._by_column(self._matrix() @ residual)
        return products * self.factor + self.shift * residual.sum()

    def gram(self, columns: Ints) -> Floats:
        matrix, factor, shift = self._matrix(), self.factor[columns], self.shift[columns]
        gram = (matrix * self.weights) @ matrix.T
        gram = self._by_column(gram.toarray() if self.is_sparse else gram)[columns]
        return self._by_column(gram.T)[columns] * np.outer(factor, factor) - np.outer(shift, shift)

    def gram_rounding(self) -> float:
        return 1e-15 * (1 + peak(self.shift) ** 2)

    def place(self, storage: Storage, rooms: Ints, columns: Ints) -> Ints:
        return self._lines[columns]


class DensePairDesign(PairDesign):
    rows_per_block = 4096

    def __init__(self, variables: Variables, weights: Floats, width: int) -> None:
        super().__init__(variables, weights, width)
        self._values = np.zeros((first_room(width, self.n), self.n))

    def _write(self, first: int, batch: Batch) -> None:
        count, lines, values = len(batch.used), batch.lines, batch.values
        if first + count > len(self._values):
            self._values, self.moves = longer(self._values, first, first + count), self.moves + 1
        if lines is None:
            self._values[first : first + count] = values
        else:
            self._values[first:][lines, np.arange(self.n)] = values

    def _matrix(self) -> Floats:
        return self._values[: len(self._line_cells)]

    def storage(self, capacity: int) -> Storage:
        return dense_lines(self._values)

    def rooms(self, capacity: int) -> int:
        return len(self._values)

    def rooms_of(self, slots: Ints, columns: Ints, capacity: int) -> Ints:
        return self._lines[columns]

    def affords_singles(self, capacity: int) -> bool:
        return True

    def column_cost(self) -> float:
        return 0.15 * self.n


class SparsePairDesign(PairDesign):
    """Every term stores n values."""

    is_sparse = True

    def __init__(self, variables: Variables, weights: Floats, width: int) -> None:
        super().__init__(variables, weights, width)
        self.rows_per_block, room = self.n, min(_FIRST_ROOM, width * self.n)
        bounds = np.zeros(min(room, width) + 1, np.int64)
        self._storage = SparseStorage(np.empty(room), np.empty(room, np.int32), bounds)

    def _write(self, first: int, batch: Batch) -> None:
        count, lines, values = len(batch.used), batch.lines, batch.values
        entries, rows, bounds = self._storage
        start, end = bounds[first], bounds[first] + values.size
        if end > len(entries) or first + count >= len(bounds):
            entries, rows = longer(entries, start, end), longer(rows, start, end)
            bounds = longer(bounds, first + 1, first + count + 1)
            self._storage, self.moves = SparseStorage(entries, rows, bounds), self.moves + 1
        flat = np.arange(count).repeat(self.n) if lines is None else lines.ravel()
        order = flat.astype(np.min_scalar_type(count)).argsort(kind="stable")
        entries[start:end], rows[start:end] = values.ravel()[order], order % self.n
        bounds[first + 1 : first + count + 1] = start + np.bincount(flat).cumsum()

    def _matrix(self) -> Any:
        entries, rows, bounds = self._storage
        count = len(self._line_cells)
        stored = entries[: bounds[count]], rows[: bounds[count]], bounds[: count + 1]
        return csr_array(stored, (count, self.n))

    def storage(self, capacity: int) -> Storage:
        return self._storage

    def column_cost(self) -> float:
        lengths = np.diff(self._storage.bounds[: len(self._line_cells) + 1])
        return 0.7 * float(lengths[self._lines].mean()) + 5


def _by_line(lines: Ints | None, values: Floats) -> Any:
    return values.sum(axis=1) if lines is None else np.bincount(lines.ravel(), values.ravel())


def first_room(width: int, n: int) -> int:
    """How many dense lines to start with."""
    return min(width, _FIRST_ROOM // n + 1, 8 * n)


def longer(array: Any, kept: int, needed: int) -> Any:
    longer = np.zeros((max(2 * needed, len(array)), *array.shape[1:]), array.dtype)
    longer[:kept] = array[:kept]
    return longer
