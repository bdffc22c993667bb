"""Components that are badly conditioned, or may have no solution: exact lassos, dense checks.

A solution exists exactly if a positive definite w lies within the penalties of s. Where none is
at hand, a ridge on the diagonal makes one, and is then lowered as fast as w's least eigenvalue
allows, while the sweeps push that eigenvalue up again.
"""

import math
from concurrent.futures import CancelledError

import numpy as np

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.compiled.jit import kernel
from pyrglm.graph.block import Block, empty_block, load_component
from pyrglm.graph.certificate import write_precision
from pyrglm.graph.exact_lasso import ExactLasso, empty_exact_lasso
from pyrglm.graph.mixing import Mixer
from pyrglm.graph.optimality import inverse, precision_violation, unit_factor
from pyrglm.graph.problem import OPTIMAL, Problem
from pyrglm.graph.starts import Part, shrunk, start_at
from pyrglm.graph.sweeps import next_relaxation, sweep

_LEAST_EIGENVALUE = 1e-10  # of w; below it, double precision cannot hold wi
_SINGULAR = 1e-15  # times the size: an eigenvalue that is 0 but for rounding
_MOST_SWEEPS = 3000
_MIXED_FROM = 40  # sweeps, after which mixing takes over from overshooting
_SWEEPS_PER_RIDGE = 30
_PATIENCE = 15  # rises in the changes since their least; more while they are above the noise
_NOISE = 1e-11  # a smaller change that does not fall is rounding, which overshooting would amplify


class NoSolutionError(ValueError):
    """The objective has no minimum on these variables."""

    def __init__(self, members: Ints) -> None:
        super().__init__(members)
        self.members = members


@kernel
def load_exactly(problem: Problem, block: Block, members: Ints) -> float:
    return load_component(problem, block, members)


@kernel
def sweep_exactly(
    block: Block, lasso: ExactLasso, n: int, relaxation: float, grows: bool
) -> tuple[float, float, int]:
    return sweep(block, lasso, n, 0.0, relaxation, grows)


@kernel
def _write(problem: Problem, block: Block, members: Ints, wi: Floats) -> None:
    write_precision(problem, block, members, wi)


def least_eigenvalue(matrix: Floats) -> float:
    return float(np.linalg.eigvalsh(matrix)[0])


def invert(part: Part) -> tuple[Floats, Floats, float]:
    """With no penalty off the diagonal: w and wi on the unit scale, and the violation."""
    w = shrunk(part)
    wi = inverse(w)
    if wi is None or wi.diagonal().max() * len(w) * _SINGULAR > 1e-2:
        raise NoSolutionError(part.members)
    return w, wi, precision_violation(part.s, part.penalties, wi, part.floor)


class CarefulSolver:
    """One component. `wi` is the whole precision matrix, which serves as scratch."""

    def __init__(self, problem: Problem, part: Part, wi: Floats, cancelled: Bools) -> None:
        self._problem, self._part, self._wi, members = problem, part, wi, part.members
        self._block = empty_block(problem, len(members), cancelled)
        self._lasso = empty_exact_lasso(self._block)
        self._w = self._block.w[: len(members), : len(members)]
        self._block.residuals[:] = 1
        self.sweeps = 0
        load_exactly(problem, self._block, members)

    def solve(self, tolerance: float) -> tuple[Floats, Floats, float]:
        """w and a positive definite wi on the unit scale, and the violation."""
        refused = self._sweep(1.0, grows=True)[2]
        if refused or least_eigenvalue(self._w) < _LEAST_EIGENVALUE:
            start_at(self._block, shrunk(self._part))
            if (least := least_eigenvalue(self._w)) < 100 * _LEAST_EIGENVALUE:
                self._find_interior(least)
        extra = _LEAST_EIGENVALUE
        # Where rounding spoils wi, the remedy is a better conditioned w.
        while (found := self._converge(tolerance)) is None or (found[2] > 1 and extra < 1e-8):
            extra *= 10
            np.fill_diagonal(self._w, self._w[0, 0] + extra)
        return found

    def _find_interior(self, least: float) -> None:
        """A ridge stays only if there is a solution that is too near singular to be computed."""
        part, n = self._part, len(self._w)
        is_penalised = (part.penalties > 0) | (part.s == 0)
        is_shrunk = is_penalised.sum(axis=1) - is_penalised.diagonal() == n - 1
        is_solvable = least > -n * n * _SINGULAR and (is_shrunk | is_penalised.diagonal()).all()
        ridge = 1e-3 - 2 * least
        least += ridge
        while ridge and least > _LEAST_EIGENVALUE:
            np.fill_diagonal(self._w, 1 + ridge)
            for count in range(_SWEEPS_PER_RIDGE):
                if self._sweep(1.0 if count < 4 else 1.8)[0] < 0.1 * least:
                    break
            if not is_solvable and self._is_unbounded():
                break
            room = least_eigenvalue(self._w)
            step = min(ridge, 0.8 * room)
            ridge, least = ridge - step, room - step
        if ridge and not is_solvable:
            raise NoSolutionError(part.members)
        np.fill_diagonal(self._w, 1 + ridge)

    def _is_unbounded(self) -> bool:
        """Whether the objective falls for ever along multiples of today's wi."""
        wi, part = self._precision(), self._part
        slope = np.vdot(part.s, wi) + part.penalties[wi != 0] @ np.abs(wi[wi != 0])
        return slope < 0 and unit_factor(wi) is not None

    def _converge(self, tolerance: float) -> tuple[Floats, Floats, float] | None:
        """The best positive definite answer on the way to the tolerance, or to rounding."""
        best: tuple[Floats, Floats, float] | None = None
        part = self._part
        relaxation, norm, least_norm, idle, check_at = 1.0, math.inf, math.inf, 0, 1e-6
        mixer = Mixer(part, self._w)
        for count in range(1, _MOST_SWEEPS + 1):
            if count > _MIXED_FROM:
                mixer.mix()
            last_norm, (change, norm, refused) = norm, self._sweep(relaxation)
            idle = 0 if norm < least_norm else idle + (norm >= last_norm)
            least_norm = min(norm, least_norm)
            is_noise = idle and change < _NOISE
            patience = _PATIENCE if is_noise else _PATIENCE + 2 * count // 3
            is_last = idle > patience or count == _MOST_SWEEPS or not norm
            if is_last or change < check_at or is_noise:
                wi = self._precision()
                kkt = precision_violation(part.s, part.penalties, wi, part.floor)
                if kkt < (best[2] if best else math.inf):
                    best = self._w.copy(), wi, kkt
                # The margin is for the rounding in any other inverse of wi.
                if is_last or kkt <= 0.5 * tolerance or (idle > 2 and kkt <= 0.5 * OPTIMAL):
                    break
                check_at = change * max(0.5 * tolerance / kkt, 1e-2)
            if refused or is_noise or count >= _MIXED_FROM:
                relaxation = 1.0
            elif count > 2 and change > _NOISE:
                relaxation = next_relaxation(relaxation, norm / last_norm)
        return best

    def _sweep(self, relaxation: float, grows: bool = False) -> tuple[float, float, int]:
        outcome = sweep_exactly(self._block, self._lasso, len(self._w), relaxation, grows)
        if self._block.cancelled[0]:
            raise CancelledError
        self.sweeps += 1
        return outcome

    def _precision(self) -> Floats:
        self._wi[self._part.entries] = 0
        _write(self._problem, self._block, self._part.members, self._wi)
        return self._wi[self._part.entries] / self._part.scale
