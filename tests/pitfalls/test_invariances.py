"""Changes to the data that must not change the result, on seeded random problems."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse

from tests.interface.examples import make_data
from tests.pitfalls.entry import assert_same
from tests.pitfalls.rows import row

LAMBDAS = [0.2, 0.14, 0.1, 0.07]  # too large for a wide fit to interpolate its rows


class Problem:
    """Correlated columns with zeros and uneven scales; scattered groups; weights with zeros."""

    def __init__(self, entry, n, p):
        self.entry, self.rng = entry, np.random.default_rng([n, p])
        x, y = make_data(entry.family, n, p, seed=n)
        x *= self.rng.uniform(0.5, 1.5, (n, p))
        x[:, 1::3] += x[:, :-1:3] * self.rng.uniform(0.5, 2, p)[1::3]
        self.given = {
            "x": x * self.rng.uniform(0.5, 2, p),
            "y": y,
            "weights": 1.0 * self.rng.integers(1, 4, n) * (self.rng.random(n) < 0.9),
            "folds": np.arange(n) % 3,
            "group": self.rng.permutation(p) // 3 + 1,
        }

    def numbers(self, new=None, store=np.asarray, **changes):
        """Of the fit with these changes, on the `new` rows or else on the first ones."""
        entry, given = self.entry, self.given | changes
        new = self.given["x"] if new is None else new
        if entry.takes("lambdas"):
            given["lambdas"] = LAMBDAS
        given["x"] = store(entry.prepare(given["x"]))
        return entry.numbers(entry.fit(**given, kkt_tol=1e-9), store(new))

    def by_rows(self, rows, **changes):
        return self.numbers(**{k: v[rows] for k, v in self.given.items() if k != "group"} | changes)


def permuting_rows(problem, expected):
    assert_same(problem.by_rows(problem.rng.permutation(len(problem.given["y"]))), expected)


def permuting_columns(problem, expected):
    order = problem.rng.permutation(len(problem.given["group"]))
    x = problem.given["x"][:, order]
    found = problem.numbers(x, x=x, group=problem.given["group"][order])
    if problem.entry.by_column:
        found, expected = ((np.sort(it[0], axis=None), it[1]) for it in (found, expected))
    assert_same(found, expected)


def rescaling_a_column(problem, expected):
    x = problem.given["x"].copy()
    x[:, 0] *= 10 ** problem.rng.uniform(1, 4)
    assert_same(problem.numbers(x, x=x), expected)


def repeating_rows(problem, expected):
    if problem.entry.takes("weights"):
        counts = problem.given["weights"].astype(int)
        assert_same(problem.by_rows(np.arange(len(counts)).repeat(counts), weights=None), expected)


def storing_sparsely(problem, expected):
    assert_same(problem.numbers(store=sparse.csr_array), expected)


CHANGES = {
    "rows": permuting_rows,
    "columns": permuting_columns,
    "rescaled column": rescaling_a_column,
    "repeated rows": repeating_rows,
    "sparse": storing_sparsely,
}
SHAPES = {"tall": (70, 6), "wide": (48, 54)}


@cache
def solved(entry, shape):
    problem = Problem(entry, *shape)
    return problem, problem.numbers()


CASES = {f"{shape} {name}": (SHAPES[shape], CHANGES[name]) for shape in SHAPES for name in CHANGES}


@pytest.mark.filterwarnings("ignore:The path ends .* the model is saturated")
@row("invariance", "x", cases=CASES)
def test_invariance(entry, case):
    shape, change = case
    change(*solved(entry, shape))
