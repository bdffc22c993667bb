"""Names for the array types that pass between layers, and a few quick operations on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Numbers = NDArray[Any]  # for compiled loops that serve several precisions
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Contiguous float64 in C or Fortran order, or CSC float64 with sorted, distinct entries.
Matrix = Floats | csc_array


def take_rows(x: Floats, rows: Ints) -> Floats:
    """x[rows], in the order of x, which is several times faster than indexing in Fortran order."""
    return x.T.take(rows, axis=1).T if x.flags.f_contiguous else x.take(rows, axis=0)


def runs(starts: Ints, lengths: Ints) -> Ints:
    """The ranges with these starts and lengths, joined."""
    return np.arange(lengths.sum()) + (starts - lengths.cumsum() + lengths).repeat(lengths)


def peak(vector: Floats) -> float:
    """The largest absolute value. On short vectors argmax takes a fraction of max's time."""
    sizes = np.abs(vector)
    return float(sizes[sizes.argmax()])
