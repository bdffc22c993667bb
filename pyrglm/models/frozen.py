"""Records whose arrays cannot be written to, also after pickling or copying."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array


class FrozenArrays:
    """A base for frozen dataclasses. They must own their arrays."""

    def __post_init__(self) -> None:
        for value in self.__dict__.values():
            kind = type(value)
            if kind is np.ndarray:
                value.setflags(False)
            elif kind is csc_array:
                value.data.setflags(False)
                value.indices.setflags(False)
                value.indptr.setflags(False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()
