"""Compiled sums of squared products between the terms of listed pairs and eight residuals.

Each loop takes up to four pairs that have the same first member. So `out` has three spare rows.
"""

from typing import NamedTuple

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import inlined, inner, kernel
from pyrglm.compiled.lanes import get, put, zero_entry
from pyrglm.designs.lines import four_lines

SPARE_ROWS = 3
_CANCELLATION = 1e-3  # a variance below this share of the mean square is summed afresh


class SortedLevels(NamedTuple):
    """Level l of variable j has the rows order[j] from edges[firsts[j] + l] to the next edge."""

    codes: Numbers
    order: Numbers
    edges: Ints
    firsts: Ints
    levels: Ints


@inlined
def _end_of_run(first: Ints, t: int) -> int:
    end = t + 1
    while end < min(t + 4, len(first)) and get(first, end) == get(first, t):
        end += 1
    return end


@inner
def _product_variance(left: Floats, right: Floats, weights: Floats) -> float:
    mean = square = 0.0
    for i in range(len(weights)):
        product = get(left, i) * get(right, i)
        mean += get(weights, i) * product
        square += get(weights, i) * product * product
    if square - mean * mean > _CANCELLATION * square:
        return square - mean * mean
    square = 0.0
    for i in range(len(weights)):
        square += get(weights, i) * (get(left, i) * get(right, i) - mean) ** 2
    return square


@kernel
def continuous_squares(
    z: Floats, weights: Floats, flat: float, lanes: Floats, first: Ints, second: Ints, out: Floats
) -> None:
    """For standardised products of two rows of z. The residuals sum to 0."""
    t = 0
    while t < len(first):
        partners, own = second[t : _end_of_run(first, t)], z[get(first, t)]
        a, b, c, d = four_lines(z, partners, 0, 0)
        sa = sb = sc = sd = zero_entry(lanes)
        for i in range(len(own)):
            entry = get(lanes, i) * get(own, i)
            sa += entry * get(a, i)
            sb += entry * get(b, i)
            sc += entry * get(c, i)
            sd += entry * get(d, i)
        put(out, t, sa * sa)
        put(out, t + 1, sb * sb)
        put(out, t + 2, sc * sc)
        put(out, t + 3, sd * sd)
        for partner in partners:
            variance = _product_variance(own, z[partner], weights)
            put(out, t, get(out, t) * (1 / variance if variance > flat else 0.0))
            t += 1


@kernel
def mixed_squares(
    cats: SortedLevels, z: Floats, lanes: Floats, first: Ints, second: Ints, out: Floats
) -> None:
    """For a row of z within each level of a categorical variable."""
    t = 0
    while t < len(first):
        partners, j = second[t : _end_of_run(first, t)], get(first, t)
        order, edges = cats.order[j], cats.edges[get(cats.firsts, j) :]
        a, b, c, d = four_lines(z, partners, 0, 0)
        qa = qb = qc = qd = zero_entry(lanes)
        for level in range(get(cats.levels, j)):
            sa = sb = sc = sd = zero_entry(lanes)
            for k in range(get(edges, level), get(edges, level + 1)):
                i = get(order, k)
                entry = get(lanes, i)
                sa += entry * get(a, i)
                sb += entry * get(b, i)
                sc += entry * get(c, i)
                sd += entry * get(d, i)
            qa, qb, qc, qd = qa + sa * sa, qb + sb * sb, qc + sc * sc, qd + sd * sd
        put(out, t, qa)
        put(out, t + 1, qb)
        put(out, t + 2, qc)
        put(out, t + 3, qd)
        t += len(partners)


@inlined
def _add_to(table: Floats, cell: int, entry: Floats) -> None:
    put(table, cell, get(table, cell) + entry)


@kernel
def categorical_squares(
    cats: SortedLevels, table: Floats, lanes: Floats, first: Ints, second: Ints, out: Floats
) -> None:
    """For the cells of two categorical variables. `table` is 0, with eight rows for any level."""
    t, zero = 0, zero_entry(lanes)
    while t < len(first):
        partners, j = second[t : _end_of_run(first, t)], get(first, t)
        order, edges = cats.order[j], cats.edges[get(cats.firsts, j) :]
        a, b, c, d = four_lines(cats.codes, partners, 0, 0)
        for place in range(4):
            put(out, t + place, zero)
        for level in range(get(cats.levels, j)):
            rows = order[get(edges, level) : get(edges, level + 1)]
            # Each row waits for the sum before it, so two rows in turn go to different places.
            for k in range(0, len(rows), 2):
                i, after = get(rows, k), get(rows, min(k + 1, len(rows) - 1))
                one, two = get(lanes, i), get(lanes, after) if k + 1 < len(rows) else zero
                _add_to(table, 8 * get(a, i), one)
                _add_to(table, 8 * get(b, i) + 1, one)
                _add_to(table, 8 * get(c, i) + 2, one)
                _add_to(table, 8 * get(d, i) + 3, one)
                _add_to(table, 8 * get(a, after) + 4, two)
                _add_to(table, 8 * get(b, after) + 5, two)
                _add_to(table, 8 * get(c, after) + 6, two)
                _add_to(table, 8 * get(d, after) + 7, two)
            # Empty the table by its levels or by these rows, whichever are fewer.
            for place in range(4):
                partner, squares = get(partners, min(place, len(partners) - 1)), zero
                codes, count = cats.codes[partner], get(cats.levels, partner)
                for k in range(min(count, len(rows))):
                    cell = 8 * (k if count <= len(rows) else get(codes, get(rows, k))) + place
                    product = get(table, cell) + get(table, cell + 4)
                    squares += product * product
                    put(table, cell, zero)
                    put(table, cell + 4, zero)
                _add_to(out, t + place, squares)
        t += len(partners)
