"""The arguments that restrict which pairs compete."""

from typing import Any

import numpy as np

from pyrglm.inputs.columns import as_positions
from pyrglm.inputs.frames import is_frame
from pyrglm.models.glinternet.coding import Coding
from pyrglm.solver.pair_candidates import Candidates


def read_candidates(leaders: Any, pairs: Any, coding: Coding) -> Candidates:
    """From `interaction_candidates` and `interaction_pairs`."""
    p, layout, variable_of = len(coding.num_levels), coding.layout, coding.order.argsort()
    if leaders is not None and pairs is not None:
        raise ValueError("Give interaction_candidates or interaction_pairs, but not both.")
    is_leader = np.full(p, leaders is None)
    is_leader[variable_of[as_positions(leaders, "interaction_candidates", coding.names, p)]] = True
    if pairs is None:
        return Candidates(layout, is_leader)
    pairs = pairs.to_numpy() if is_frame(pairs) else pairs
    rows = np.array(list(pairs) if isinstance(pairs, set | zip) else pairs, dtype=object)
    if rows.size and rows.shape != (2,) and rows.shape[1:] != (2,):
        raise ValueError(
            f"interaction_pairs needs two columns of x in each row, but its shape is {rows.shape}."
        )
    rows = rows.reshape(-1, 2)
    columns = as_positions(rows, "interaction_pairs", coding.names, p)
    if len(columns) != rows.size:
        raise ValueError("interaction_pairs uses a name that several columns of x have.")
    one, other = variable_of[columns].reshape(-1, 2).T
    if (is_self := one == other).any():
        raise ValueError(
            f"interaction_pairs has {tuple(rows[is_self.argmax()])}, which pairs a column with "
            "itself. The model has no squared terms."
        )
    keys = layout.keys(one, other)
    listed, counts = np.unique(keys, return_counts=True)
    if len(listed) < len(keys):
        first, again = (keys == listed[(counts > 1).argmax()]).nonzero()[0][:2]
        raise ValueError(
            f"interaction_pairs repeats the pair {tuple(rows[first])}, in rows {first} and {again}."
        )
    return Candidates(layout, is_leader, listed)
