"""Anderson acceleration, which makes steps from a stale Hessian converge like a Krylov method."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, dot

_DEPTH = 6


@with_methods
class Anderson(NamedTuple):
    """Changes between successive steps, made orthogonal, and between their end points."""

    steps: Floats  # the last row is the latest step itself
    targets: Floats
    norms: Floats

    def mix(self, seen: int, beta: Floats, target: Floats) -> None:
        """Improve the target of a step from beta, given the number of steps seen before it."""
        size, row = len(beta), (seen + _DEPTH - 1) % _DEPTH
        step_change, target_change = self.steps[row][:size], self.targets[row][:size]
        step, last_target = self.steps[_DEPTH][:size], self.targets[_DEPTH]
        for j in range(size):
            new_step = get(target, j) - get(beta, j)
            put(step_change, j, new_step - get(step, j))
            put(target_change, j, get(target, j) - get(last_target, j))
            put(step, j, new_step)
            put(last_target, j, get(target, j))
        kept = min(seen, _DEPTH)
        for k in range(kept):
            if k != row:
                overlap = dot(step_change, self.steps[k]) / self.norms[k]
                add_scaled(step_change, -overlap, self.steps[k])
                add_scaled(target_change, -overlap, self.targets[k])
        self.norms[row] = dot(step_change, step_change) + 1e-12 * dot(step, step) + 1e-300
        for k in range(kept):
            add_scaled(target, -dot(step, self.steps[k]) / self.norms[k], self.targets[k])


def empty_anderson(capacity: int) -> Anderson:
    steps, targets = np.zeros((2, _DEPTH + 1, capacity))
    return Anderson(steps, targets, np.empty(_DEPTH))
