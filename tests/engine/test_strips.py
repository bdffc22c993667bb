"""The loops over strips, against NumPy at every length of the last strip."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pyrglm.compiled.jit import kernel
from pyrglm.compiled.strips import HALF
from pyrglm.compiled.vectors import aligned_lines, sum_within
from pyrglm.designs.columns import narrow_rows
from pyrglm.designs.lines import add_lines, dot_lines
from pyrglm.designs.row_gram import gram_by_rows


@kernel
def products(values, lines, coef, vector, sums, dots):
    add_lines(values, lines, coef, 0, sums)
    dot_lines(values, lines, 0, vector, dots)


@kernel
def group_sums(bounds, left, right, out):
    sum_within(bounds, left, right, out)


@pytest.mark.parametrize(
    ("stored", "dtype", "lanes", "tolerance"),
    [
        (np.float64, np.float64, (), 1e-13),
        (np.float64, np.float64, (8,), 1e-13),
        (np.float32, np.float32, (), 1e-5),
        (np.float32, np.float32, (8,), 1e-5),
        (HALF, np.float32, (), 1e-2),
    ],
)
def test_products_with_lines(stored, dtype, lanes, tolerance):
    rng = np.random.default_rng(0)
    for length in range(36):
        exact, lines = rng.normal(size=(9, length)), rng.permutation(9)[: 1 + length % 7]
        values = exact if stored is np.float64 else aligned_lines(9, length, stored)
        if values is not exact:
            narrow_rows(exact, values)
        coef, vector = (rng.normal(size=(k, *lanes)).astype(dtype) for k in (len(lines), length))
        sums, dots = np.ones((length + 2, *lanes), dtype), np.empty_like(coef)
        products(values, lines, coef, vector, sums[:length], dots)
        assert_allclose(sums[:length], 1 + exact[lines].T @ coef, atol=tolerance)
        assert (sums[length:] == 1).all()
        assert_allclose(dots, exact[lines] @ vector, atol=tolerance)


def test_narrow_copies_stay_finite():
    out = aligned_lines(1, 2, HALF)
    narrow_rows(np.array([[1e300, -1e300]]), out)
    values = out.view(np.float16) if HALF is np.uint16 else out
    assert np.isfinite(values).all()
    assert values[0, 0] == -values[0, 1] >= 6e4


def test_sums_within_runs():
    rng = np.random.default_rng(0)
    sizes = rng.permutation(20) + 1
    bounds = np.append(0, sizes.cumsum())
    (left, right), out = rng.normal(size=(2, bounds[-1])), np.empty(bounds[-1] + 8)
    group_sums(bounds, left, right, out)
    assert_allclose(out[:-8], np.add.reduceat(left * right, bounds[:-1]).repeat(sizes))


@pytest.mark.parametrize("p", [1, 7, 8, 21])
def test_the_gram_matrix_by_rows(p):
    rng = np.random.default_rng(p)
    x, weights, center = rng.normal(size=(150, p)) + 50, rng.random(150), rng.random(p) + 50
    x.setflags(write=False)
    rows = np.sort(rng.choice(150, 131, replace=False))
    centred = x[rows] - center
    expected = centred.T * weights[rows] @ centred
    assert_allclose(gram_by_rows(x, rows, weights, center), expected, atol=1e-10)
