"""The Gram form: the Newton system on the free coefficients, by an updated Cholesky factor."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import add_scaled, assign, clear
from pyrglm.solver.cholesky import Cholesky, empty_factor
from pyrglm.solver.losses import GramLoss, RowLoss

_HOLE = -1
_POSITIONS, _HOLES, _KNOWN = range(3)


@with_methods
class GramSystem(NamedTuple):
    """Hessian + diag(ridge), over the free slots."""

    hessian: Floats
    known: Bools  # the slots between which the Hessian is filled in
    known_slots: Ints
    factor: Cholesky
    slot_at: Ints  # for each position of the factor
    counts: Ints

    @brief
    def restart(self, loss: GramLoss | RowLoss, lam: float) -> None:
        """Hold no slots, and take the loss's current curvature."""
        self.counts[_POSITIONS] = self.counts[_HOLES] = 0
        if loss.freeze():
            for t in range(self.counts[_KNOWN]):
                self.known[get(self.known_slots, t)] = False
            self.counts[_KNOWN] = 0

    @brief
    def admit(self, loss: GramLoss | RowLoss, slots: Ints, ridge: Floats, face: Floats) -> None:
        self.learn(loss, slots, face)
        size, joining = self.counts[_POSITIONS], self.factor.joining
        if 8 * self.counts[_HOLES] > size or size + len(slots) > len(self.slot_at):
            size = self.compact()
        for first in range(0, len(slots), LANES):
            count = min(LANES, len(slots) - first)
            for lane in range(count):
                put(self.slot_at, size + lane, get(slots, first + lane))
            clear(joining[: size + count])
            for lane in range(count):
                slot = get(slots, first + lane)
                row = self.hessian[slot]
                for i in range(size + count):
                    other = get(self.slot_at, i)
                    joining[i, lane] = 0.0 if other == _HOLE else get(row, other)
                joining[size + lane, lane] += get(ridge, slot)
            self.factor.extend(size, count)
            size += count
        self.counts[_POSITIONS] = size

    @brief
    def learn(self, loss: GramLoss | RowLoss, slots: Ints, face: Floats) -> None:
        """Fill in the Hessian for the slots. Spare lanes go to the slots nearest to entering."""
        before = count = self.counts[_KNOWN]
        for t in range(len(slots)):
            slot = get(slots, t)
            if not self.known[slot]:
                self.known[slot], self.known_slots[count] = True, slot
                count += 1
        while (count - before) % LANES:
            nearest, gap = -1, np.inf
            for slot in range(len(face)):
                if abs(get(face, slot)) < gap and not self.known[slot]:
                    nearest, gap = slot, abs(get(face, slot))
            if nearest < 0:
                break
            self.known[nearest], self.known_slots[count] = True, nearest
            count += 1
        self.counts[_KNOWN] = count
        loss.cross(self.known_slots[:count], before, self.hessian)

    def compact(self) -> int:
        """Close the holes in the factor, and return its size."""
        upper, inverse, kept = self.factor.upper, self.factor.inverse_diagonal, 0
        size = self.counts[_POSITIONS]
        for i in range(size):
            if get(self.slot_at, i) != _HOLE:
                source, target, count = upper[i], upper[kept], kept
                for k in range(i, size):
                    put(target, count, get(source, k))
                    count += get(self.slot_at, k) != _HOLE
                inverse[kept], self.slot_at[kept] = inverse[i], self.slot_at[i]
                kept += 1
        self.counts[_HOLES] = 0
        return kept

    @brief
    def release(self, loss: GramLoss | RowLoss, slots: Ints, ridge: Floats) -> None:
        size = self.counts[_POSITIONS]
        for t in range(len(slots)):
            i = size - 1
            while get(self.slot_at, i) != get(slots, t):
                i -= 1
            self.slot_at[i], self.factor.inverse_diagonal[i] = _HOLE, 0.0
            self.counts[_HOLES] += 1
            assign(self.factor.vector[i + 1 : size], self.factor.upper[i][i + 1 :])
            self.factor.update(i + 1, 1.0, self.factor.vector[:size])
            while size > 0 and get(self.slot_at, size - 1) == _HOLE:
                size -= 1
                self.counts[_HOLES] -= 1
        self.counts[_POSITIONS] = size

    def solve(self, loss: GramLoss | RowLoss, lam: float, rhs: Floats, step: Floats) -> None:
        vector, unit = self.factor.vector[: self.counts[_POSITIONS]], 1e-300
        for i in range(len(vector)):
            slot = get(self.slot_at, i)
            unit += 0.0 if slot == _HOLE else abs(get(rhs, slot))
        for i in range(len(vector)):
            slot = get(self.slot_at, i)
            put(vector, i, 0.0 if slot == _HOLE else get(rhs, slot) * (1 / unit))
        self.factor.substitute(vector)
        clear(step)
        for i in range(len(vector)):
            if get(self.slot_at, i) != _HOLE:
                put(step, get(self.slot_at, i), get(vector, i) * unit)

    def couple(self, loss: GramLoss | RowLoss, slots: Ints, moves: Floats, rhs: Floats) -> None:
        """Take from the right-hand side what moving these slots does to the free ones."""
        for t in range(len(slots)):
            slot = get(slots, t)
            add_scaled(rhs, -get(moves, slot), self.hessian[slot])

    def overheads(self, loss: GramLoss | RowLoss, size: int, free: int) -> tuple[float, float]:
        """About how many nanoseconds a Newton step and a restart take."""
        evaluation, hessian = loss.costs(size, free)
        return evaluation + 0.15 * free * free, hessian + (0.01 * free + 3.0) * free * free


def gram_system(capacity: int, gram: Floats | None, jitter: float) -> GramSystem:
    """An empty system, on a complete Gram matrix or on a Hessian that it fills in as needed."""
    return GramSystem(
        np.zeros((capacity, capacity)) if gram is None else gram,
        np.zeros(capacity, np.bool_) if gram is None else ~np.zeros(capacity, np.bool_),
        np.empty(capacity, np.int64),
        empty_factor(capacity, jitter),
        np.empty(capacity, np.int64),
        np.zeros(3, np.int64),
    )


def forget(system: GramSystem, slots: Ints) -> None:
    """Drop the Hessian's rows for slots that now hold other columns. None of them is free."""
    if count := system.counts[_KNOWN]:
        system.known[slots] = False
        listed = system.known_slots[:count]
        kept = listed[system.known[listed]]
        system.known_slots[: len(kept)] = kept
        system.counts[_KNOWN] = len(kept)
