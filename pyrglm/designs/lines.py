"""Products with chosen rows ("lines") of a C-ordered array: the hot loops of dense work.

Each takes four lines at a time, over the positions from `start` that its vector covers.
Given arrays of eight columns in place of vectors, each does eight products in one pass.
"""

from pyrglm.arrays import Ints, Numbers
from pyrglm.compiled.jit import inlined, inner
from pyrglm.compiled.lanes import LANES, get, load, put, store, total, zero_entry, zero_lanes


@inlined
def four_lines(
    values: Numbers, lines: Ints, t: int, start: int
) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """Lines t to t + 3, from `start`. The last line repeats to fill the four."""
    last = len(lines) - 1
    return (
        values[get(lines, t)][start:],
        values[get(lines, min(t + 1, last))][start:],
        values[get(lines, min(t + 2, last))][start:],
        values[get(lines, min(t + 3, last))][start:],
    )


@inner
def add_lines(values: Numbers, lines: Ints, coef: Numbers, start: int, out: Numbers) -> None:
    """out[i] += sum over t of coef[t] * values[lines[t], start + i]."""
    count, length, zero = len(lines), len(out), zero_entry(out)
    whole = length & -LANES if out.ndim == 1 else 0
    for t in range(0, count, 4):
        a, b, c, d = four_lines(values, lines, t, start)
        ca = get(coef, t)
        cb = get(coef, t + 1) if t + 1 < count else zero
        cc = get(coef, t + 2) if t + 2 < count else zero
        cd = get(coef, t + 3) if t + 3 < count else zero
        if out.ndim == 1:
            for i in range(0, whole, LANES):
                first = load(out, i) + ca * load(a, i) + cb * load(b, i)
                store(out, i, first + cc * load(c, i) + cd * load(d, i))
        for rest in range(length & (LANES - 1) if out.ndim == 1 else length):
            i = whole + rest
            put(
                out,
                i,
                get(out, i) + ca * get(a, i) + cb * get(b, i) + cc * get(c, i) + cd * get(d, i),
            )


@inner
def dot_lines(values: Numbers, lines: Ints, start: int, vector: Numbers, out: Numbers) -> None:
    """out[t] = sum over i of values[lines[t], start + i] * vector[i]."""
    last, length = len(lines) - 1, len(vector)
    whole = length & -LANES if vector.ndim == 1 else 0
    for t in range(0, last + 1, 4):
        a, b, c, d = four_lines(values, lines, t, start)
        sa = sb = sc = sd = zero_entry(vector)
        if vector.ndim == 1:
            la = lb = lc = ld = zero_lanes(vector)
            for i in range(0, whole, LANES):
                eight = load(vector, i)
                la += eight * load(a, i)
                lb += eight * load(b, i)
                lc += eight * load(c, i)
                ld += eight * load(d, i)
            sa, sb, sc, sd = total(la), total(lb), total(lc), total(ld)
        elif vector.itemsize == 4:
            # In single precision, four sums are too few to keep the multipliers busy.
            la = lb = lc = ld = zero_entry(vector)
            whole = length - length % 2
            for i in range(0, whole, 2):
                entry, after = get(vector, i), get(vector, i + 1)
                sa, la = sa + entry * get(a, i), la + after * get(a, i + 1)
                sb, lb = sb + entry * get(b, i), lb + after * get(b, i + 1)
                sc, lc = sc + entry * get(c, i), lc + after * get(c, i + 1)
                sd, ld = sd + entry * get(d, i), ld + after * get(d, i + 1)
            sa, sb, sc, sd = sa + la, sb + lb, sc + lc, sd + ld
        for rest in range(length & (LANES - 1) if vector.ndim == 1 else length - whole):
            i = whole + rest
            entry = get(vector, i)
            sa += entry * get(a, i)
            sb += entry * get(b, i)
            sc += entry * get(c, i)
            sd += entry * get(d, i)
        put(out, t, sa)
        put(out, min(t + 1, last), sb)
        put(out, min(t + 2, last), sc)
        put(out, min(t + 3, last), sd)
