"""The columns that stand for the levels of a factor."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import column_names, is_pandas
from pyrglm.inputs.labels import spelt
from pyrglm.inputs.options import choice
from pyrglm.inputs.vectors import as_table

_NAMED = ("contr.treatment", "contr.poly", "contr.sum", "contr.helmert")


def read_contrasts(
    value: Any, name: str, levels: tuple[Any, ...]
) -> tuple[Floats | None, list[str]]:
    """A matrix of levels by columns, and the columns' names.

    Indicators need no matrix: they are those of the last levels, one for each name.
    """
    k, names = len(levels), [spelt(level) for level in levels]
    if value is False:
        return None, names
    if not isinstance(value, str):
        if is_pandas(value) and set(value.index) == set(levels):
            value = value.loc[list(levels)]
        matrix = as_table(value, f"The contrasts of {name}", k, "its list of levels")
        return matrix, list(map(str, column_names(value) or range(1, matrix.shape[1] + 1)))
    numbers = [str(j) for j in range(1, k)]
    match choice(value, f"The contrasts of {name}", _NAMED):
        case "contr.poly":
            return _polynomial(k), [".L", ".Q", ".C", *(f"^{j}" for j in range(4, k))][: k - 1]
        case "contr.sum":
            return np.vstack([np.eye(k - 1), -np.ones(k - 1)]), numbers
        case "contr.helmert":
            return np.diag(np.arange(k))[:, 1:] - np.triu(np.ones((k, k - 1))), numbers
    return None, names[1:]


def _polynomial(k: int) -> Floats:
    """Orthonormal on k equal steps. They are the eigenvectors of their recurrence (Golub and Welsch
    1969), which stay accurate at any degree."""
    degrees = np.arange(1.0, k)
    links = degrees * np.sqrt((k * k - degrees**2) / (4 * degrees**2 - 1))
    vectors = np.linalg.eigh(np.diag(links, -1)).eigenvectors
    return (vectors[1:] * np.sign(vectors[0])).T
