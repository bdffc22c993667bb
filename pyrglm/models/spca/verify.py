"""How far A and B are from a fixed point, in plain NumPy from the data."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

PENALTY_FLOOR = 1e-4  # of the penalty that would empty B


def violation(
    a: Floats, b: Floats, aim: Floats, image: Floats, cross: Floats, l1: Any, ridge: float
) -> float:
    """The largest violation of either step's conditions, over max(l1, 1e-4 of the largest).

    B's gradient is image - aim + ridge B, and A must be a polar factor of `cross`. For the squared
    loss `aim` is G A, and the other two are G B. `l1` is a number, or one for each column.
    """
    pull = aim - image - ridge * b
    in_b = np.where(b == 0, np.abs(pull) - l1, np.abs(pull - l1 * np.sign(b))).clip(0)
    _, values, right = np.linalg.svd(cross, full_matrices=False)
    in_a = np.abs(cross - a @ (right.T * values) @ right)
    yardstick = np.maximum(l1, PENALTY_FLOOR * np.abs(aim).max())
    skew = np.abs(a.T @ a - np.eye(a.shape[1])).max()
    return float(max((np.maximum(in_a, in_b) / yardstick).max(), skew))


def report(**columns: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({name: np.atleast_1d(values) for name, values in columns.items()})
