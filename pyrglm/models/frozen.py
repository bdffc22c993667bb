"""Records whose arrays cannot be written to, also after pickling or copying."""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
from scipy.sparse import csc_array


class FrozenDict(dict[Any, Any]):
    """A dict that cannot be changed."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("This dict belongs to a result, and is read-only. Change a copy.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


class FrozenArrays:
    """A base for frozen dataclasses. They must own their arrays."""

    def __post_init__(self) -> None:
        _freeze(self.__dict__.values())

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()


def _freeze(values: Iterable[Any]) -> None:
    for value in values:
        kind = type(value)
        if kind is np.ndarray:
            value.setflags(False)
        elif kind is csc_array:
            value.data.setflags(False)
            value.indices.setflags(False)
            value.indptr.setflags(False)
        elif kind is FrozenDict:
            _freeze(value.values())
        elif kind is list or hasattr(kind, "_fields"):
            _freeze(value)
