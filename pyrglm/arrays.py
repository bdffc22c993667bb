"""Names for the array types that pass between layers."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Contiguous float64 in C or Fortran order, or CSC float64 with sorted, distinct entries.
Matrix = Floats | csc_array
