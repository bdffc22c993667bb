"""Eight lambdas at once on sparse columns, whose rows and columns are stored by length."""

import numpy as np
import pytest
from scipy import sparse

import pyrglm
from pyrglm.compiled.lanes import LANES
from pyrglm.designs.sparse_rows import BLOCK, by_rows
from pyrglm.families.callback import EXCHANGED
from pyrglm.solver import forms


def ragged(n):
    """Columns of every length from 0 to 79, a full column, and a row of 79 entries."""
    rng = np.random.default_rng(0)
    x = np.zeros((n, 81))
    for j in range(1, 80):
        x[[n - 1, *rng.choice(n - 1, j - 1, replace=False)], j] = rng.normal(size=j)
    x[:, 80] = rng.normal(2, size=n)
    x[5:25, 80] = 0
    return x


def test_rows_stay_in_their_blocks_and_keep_their_entries():
    n, lines = 2 * BLOCK + 3, np.arange(81)[::-1].copy()
    x, factor = sparse.csc_array(ragged(n)), np.linspace(1, 2, 81)
    rows = by_rows((x.data, x.indices, x.indptr.astype(np.int64)), n, lines, factor)
    stored = sparse.csr_array((rows.values, rows.slots, rows.bounds), x.shape)
    assert stored.has_sorted_indices
    np.testing.assert_array_equal(np.sort(rows.order), np.arange(n))
    np.testing.assert_array_equal(rows.order // BLOCK, np.arange(n) // BLOCK)
    np.testing.assert_array_equal(stored.toarray(), (x.toarray()[:, lines] * factor)[rows.order])


@pytest.mark.parametrize(
    "family", ["gaussian", "poisson", pyrglm.families.binomial("probit")], ids=str
)
def test_ragged_columns_are_solved_over_several_blocks_of_rows(family, monkeypatch):
    monkeypatch.setattr(forms, "choose_form", lambda *_: "residual")
    monkeypatch.setattr("pyrglm.solver.walker.LARGEST_MATRIX", 0)  # no other form steps in
    n, rng = EXCHANGED // LANES + BLOCK + 3, np.random.default_rng(1)
    x = sparse.csc_array(ragged(n))
    y = (x @ rng.normal(size=81) / 3 + rng.normal(size=n) > 0.5).astype(float)
    given = {"weights": rng.integers(0, 4, n), "offset": rng.normal(size=n) / 4}
    fit = pyrglm.glmnet(x, y, family=family, nlambda=20, lambda_min_ratio=0.02, **given)
    assert fit.jerr == 0
    assert fit.df[-1] > 40
    assert fit.verify(x, y, **given)["kkt"].max() <= 1e-6
