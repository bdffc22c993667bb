"""Categorical and continuous variables, and the terms that two of them make.

Variables are numbered with the categorical ones first. The key of a pair a <= b is a p + b, where
a = b stands for a main effect. A key names both a term and the group that is built around it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyrglm.arrays import Floats, Ints

CAT, CONT, CATCAT, CONTCONT, CATCONT = range(5)
# The root of the number of terms in a group of each kind.
GROUP_WEIGHTS = np.sqrt([1.0, 1.0, 1.0, 3.0, 2.0])
# A product of standardised variables counts as constant if its variance is at most this.
FLAT_PRODUCT = 1e-14

_KINDS = np.array([[CATCAT, CATCONT, CONTCONT], [CAT, CAT, CONT]])


class Layout(NamedTuple):
    """What each variable is."""

    levels: Ints  # 1 for a continuous variable
    categorical: int  # how many are

    def keys(self, one: Ints, other: Ints) -> Ints:
        return np.minimum(one, other) * len(self.levels) + np.maximum(one, other)

    def members(self, keys: Ints) -> tuple[Ints, Ints]:
        return np.divmod(keys, len(self.levels))

    def kinds(self, keys: Ints) -> Ints:
        first, second = self.members(keys)
        continuous = 1 * (first >= self.categorical) + (second >= self.categorical)
        return _KINDS[1 * (first == second), continuous]

    def cell_counts(self, terms: Ints) -> Ints:
        first, second = self.members(terms)
        return self.levels[first] * np.where(first == second, 1, self.levels[second])

    def terms_of(self, groups: Ints) -> tuple[Ints, Ints]:
        """The terms of these groups, in order, and for each the position of its group."""
        (first, second), kinds = self.members(groups), self.kinds(groups)
        terms = np.array([self.keys(first, first), self.keys(second, second), groups]).T
        is_part = np.array([kinds >= CONTCONT, kinds == CONTCONT, kinds >= CAT]).T
        return terms[is_part], is_part.nonzero()[0]


class Variables(NamedTuple):
    """Some rows of x, with a row here for each variable."""

    layout: Layout
    codes: NDArray[np.int32]
    z: Floats  # the continuous variables, standardised

    def cells(self, terms: Ints) -> Ints:
        """Terms by rows: the one cell where the row is not 0. The first level runs fastest."""
        (first, second), count = self.layout.members(terms), self.layout.categorical
        cells = np.zeros((len(terms), self.z.shape[1]), np.int64)
        has_one, has_two = first < count, (second < count) & (first != second)
        cells[has_one] = self.codes[first[has_one]]
        cells[has_two] += self.layout.levels[first[has_two], None] * self.codes[second[has_two]]
        return cells

    def values(self, terms: Ints) -> Floats:
        """Terms by rows: the value in that cell, which is the product of the continuous members."""
        (first, second), count = self.layout.members(terms), self.layout.categorical
        has_one, has_two = second >= count, (first >= count) & (first != second)
        if np.count_nonzero(has_one) == len(terms):
            values = self.z[second - count]
        else:
            values = np.ones((len(terms), self.z.shape[1]))
            values[has_one] = self.z[second[has_one] - count]
        values[has_two] *= self.z[first[has_two] - count]
        return values

    def varying(self) -> Ints:
        """The variables that take two values."""
        levels_vary = (self.codes != self.codes[:, :1]).any(axis=1)
        return np.concatenate((levels_vary, self.z.any(axis=1))).nonzero()[0]
