"""The bases of results. Their arrays cannot be written to, also after pickling or copying."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from scipy.sparse import csc_array

from pyrglm.atomic import FilePath

if TYPE_CHECKING:
    from pyrglm.interop.comparison import Comparison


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

    def save(self, path: FilePath) -> None:
        """Write this result to a file that `pyrglm.load` reads, in this or a later version.

        The file holds arrays and JSON, and no code. It is replaced in one step or not at all.
        """
        from pyrglm.saving.archive import save

        save(self, path)


class FittedModel(FrozenArrays):
    """A base for the results of fitting functions."""

    def compare_with_r(self, x: Any, y: Any = None, **data: Any) -> "Comparison":
        """Make the same fit in your own R, at its default accuracy and then to convergence.

        It needs R, the model's R package and pyrglm's extra `r`.

        Parameters
        ----------
        x, y
            The data of the fit. Leave out y if the model has none.
        **data
            Any other data that the fit's `verify` takes, such as `weights`.

        Returns
        -------
        Comparison
            It prints the R code that ran, how far each run is from this fit, and which side
            has the lower objective.
        """
        from pyrglm.interop.comparison import compare

        return compare(self, x, y, data)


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
