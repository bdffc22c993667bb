"""Coefficients as labelled pandas objects."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from pyrglm.inputs.columns import names_or_default
from pyrglm.inputs.frames import Names
from pyrglm.models.coefficients import Coefficients

if TYPE_CHECKING:
    import pandas as pd


def coefficient_tables(
    solutions: Coefficients, names: Names | None, p: int, has_a0: bool, labels: list[str]
) -> "list[pd.Series | pd.DataFrame]":
    """One for each response, with a column for each of `labels`."""
    import pandas as pd

    a0, columns, values = solutions
    index = _default_rows(p, has_a0).copy(deep=True) if names is None else _rows(names, has_a0)
    table = np.zeros((len(index), *a0.shape))
    table[:has_a0], table[columns + has_a0] = a0, values
    parts = table.reshape(len(index), -1, len(labels)).swapaxes(0, 1)
    if len(labels) == 1:
        return [pd.Series(part[:, 0], index=index, name=labels[0]) for part in parts]
    return [pd.DataFrame(part, index=index, columns=labels, copy=False) for part in parts]


def _rows(names: Names, has_a0: bool) -> "pd.Index":
    import pandas as pd

    return pd.Index(["(Intercept)"] * has_a0 + [*names], tupleize_cols=False)


@lru_cache(maxsize=4)
def _default_rows(p: int, has_a0: bool) -> "pd.Index":
    """Spelling V1, V2, ... takes longer than all else in `coef`."""
    return _rows(names_or_default(None, p), has_a0)
