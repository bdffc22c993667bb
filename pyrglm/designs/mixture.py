"""New columns that are each a combination of one run of old columns: a block-diagonal matrix."""

from typing import Any, NamedTuple

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import kernel, with_methods
from pyrglm.compiled.lanes import get, put, zero_entry
from pyrglm.compiled.vectors import clear, summed
from pyrglm.designs.lines import add_lines
from pyrglm.designs.sparse import SparseStorage


@with_methods
class Mixture(NamedTuple):
    """New column c combines sizes[c] old ones from firsts[c], by the values from starts[c]."""

    values: Floats
    starts: Ints
    firsts: Ints
    sizes: Ints

    def recipe_of(self, c: int) -> slice:
        start = get(self.starts, c)
        return slice(start, start + get(self.sizes, c))

    def run_of(self, c: int) -> slice:
        first = get(self.firsts, c)
        return slice(first, first + get(self.sizes, c))

    def combine(self, c: int, old: Floats) -> Any:
        recipe, run = self.values[self.recipe_of(c)], old[self.run_of(c)]
        value = zero_entry(old)
        for j in range(len(recipe)):
            value += get(run, j) * get(recipe, j)
        return value


@kernel
def mix(mixture: Mixture, old: Floats, out: Floats) -> None:
    """From the old columns' products with a vector to the new columns'."""
    for c in range(len(out)):
        put(out, c, mixture.combine(c, old))


@kernel
def mix_lanes(
    mixture: Mixture, old: Floats, factor: Floats, levels: Floats, residuals: Floats, out: Floats
) -> None:
    """As `mix` for eight, with factors on the old columns and levels on the new. Consumes old."""
    for j in range(len(old)):
        put(old, j, get(old, j) * get(factor, j))
    total = summed(residuals)
    for c in range(len(out)):
        put(out, c, mixture.combine(c, old) + total * get(levels, c))


@kernel
def mix_lines(
    mixture: Mixture, columns: Ints, old: Floats, lines: Ints, rooms: Ints, start: int, out: Floats
) -> None:
    """Make these new columns in rooms of out, from `start`. Old column j is old[lines[j]]."""
    for t in range(len(columns)):
        c, target = columns[t], out[rooms[t]][start : start + old.shape[1]]
        recipe, used = mixture.values[mixture.recipe_of(c)], mixture.sizes[c]
        while used and get(recipe, used - 1) == 0:  # most blocks are triangular
            used -= 1
        clear(target)
        add_lines(old, lines[mixture.run_of(c)][:used], recipe, 0, target)


@kernel
def unmix(mixture: Mixture, columns: Ints, beta: Floats, lines: Ints, out: Floats) -> None:
    """Add rows of these new columns' coefficients to the old ones': j's are out[:, lines[j]]."""
    for t in range(len(columns)):
        recipe = mixture.values[mixture.recipe_of(columns[t])]
        first = lines[mixture.firsts[columns[t]]]
        for k in range(len(beta)):
            coefficient, target = beta[k, t], out[k][first:]
            if coefficient != 0:
                for j in range(len(recipe)):
                    put(target, j, get(target, j) + coefficient * get(recipe, j))


@with_methods
class MixedStorage(NamedTuple):
    """Mixtures of sparse columns. Adjacent lines of one run share a pass over its columns."""

    values: Floats  # the factors of the old columns
    mixture: Mixture
    sparse: SparseStorage
    order: Ints  # the line in `sparse` of each old column
    run: Floats  # scratch, for the longest run
    run_lanes: Floats

    def focus(self, lines: Ints) -> None:
        pass

    def add(self, lines: Ints, coef: Floats, start: int, out: Floats) -> None:
        mixture, run = self.mixture, self.run if out.ndim == 1 else self.run_lanes
        clear(run[: get(mixture.sizes, get(lines, 0)) if len(lines) else 0])
        for t in range(len(lines)):
            line, after = get(lines, t), get(lines, min(t + 1, len(lines) - 1))
            recipe = mixture.values[mixture.recipe_of(line)]
            factors = self.values[mixture.run_of(line)]
            for j in range(len(recipe)):
                put(run, j, get(run, j) + get(coef, t) * (get(recipe, j) * get(factors, j)))
            if t == len(lines) - 1 or get(mixture.firsts, after) != get(mixture.firsts, line):
                self.sparse.add(self.order[mixture.run_of(line)], run, 0, out)
                clear(run[: get(mixture.sizes, after)])

    def dots(self, lines: Ints, start: int, vector: Floats, out: Floats) -> None:
        mixture, run, first = self.mixture, self.run if out.ndim == 1 else self.run_lanes, -1
        for t in range(len(lines)):
            line, value = get(lines, t), zero_entry(out)
            recipe = mixture.values[mixture.recipe_of(line)]
            factors = self.values[mixture.run_of(line)]
            if get(mixture.firsts, line) != first:
                first = get(mixture.firsts, line)
                self.sparse.dots(self.order[mixture.run_of(line)], 0, vector, run)
            for j in range(len(recipe)):
                value += get(run, j) * (get(recipe, j) * get(factors, j))
            put(out, t, value)

    def add_line(self, line: int, scale: float, start: int, lane: int, out: Floats) -> None:
        mixture = self.mixture
        recipe, first = mixture.values[mixture.recipe_of(line)], get(mixture.firsts, line)
        for j in range(len(recipe)):
            share = scale * get(recipe, j) * get(self.values, first + j)
            self.sparse.add_line(get(self.order, first + j), share, 0, lane, out)

    def square(
        self, line: int, factor: float, shift: float, weights: Floats, total: float
    ) -> float:
        return total
