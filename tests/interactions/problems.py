"""Small seeded problems with interactions, and judges that share nothing with the solver."""

import numpy as np
import pandas as pd

from pyrglm.reference.interactions import InteractionProblem
from validation.interactions import simulate

LEVELS = np.array([1, 3, 1, 2, 1, 4])
SHORT = {"n_lambda": 8, "lambda_min_ratio": 0.05}


def small(family="gaussian", n=80, levels=LEVELS, seed=0):
    """The continuous columns are neither centred nor scaled."""
    x, y = simulate(np.random.default_rng(seed), n, levels, family)
    return np.where(np.asarray(levels) == 1, 2 * x + 1, x), y


def as_frame(x):
    """`LEVELS` as text, booleans and a Categorical, whose levels are in the order of the codes."""
    codes = x.astype(int)
    return pd.DataFrame(
        {
            "age": x[:, 0],
            "arm": np.array(["control", "Drug", "placebo"])[codes[:, 1]],
            "dose": x[:, 2],
            "smokes": codes[:, 3] == 1,
            "mass": x[:, 4],
            "stage": pd.Categorical.from_codes(codes[:, 5], [40, 30, 20, 10]),
        }
    )


def reference_kkt(fit, x, y, **options):
    """Of `betahat`, on the expanded matrix."""
    problem = InteractionProblem(x, y, fit.num_levels, fit.family, **options)
    return problem.terms.kkt(problem.path_of(fit)).max()


def column_pairs(fit, k):
    """The active pairs, as sets of columns."""
    cat, cont = np.flatnonzero(fit.num_levels > 1), np.flatnonzero(fit.num_levels == 1)
    kinds = zip(fit.active_set[k][2:], ((cat, cat), (cont, cont), (cat, cont)), strict=True)
    return {frozenset((one[a], other[b])) for rows, (one, other) in kinds for a, b in rows}
