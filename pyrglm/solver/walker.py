"""The state of a fit on its working set, and the call of the compiled walk."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.designs import Design
from pyrglm.families.response import Response
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import Groups
from pyrglm.solver import forms
from pyrglm.solver.cholesky import LARGEST_MATRIX
from pyrglm.solver.newton import Accuracy, Track, walk
from pyrglm.solver.stopping import StopRule
from pyrglm.solver.working_set import WorkingSet
from pyrglm.solver.workspace import Form
from pyrglm.threads import wait_for

# The forms that take over, in turn, when a lambda fails. With the last, a path goes on past
# violations of up to _USABLE yardsticks, and reports them.
_FALLBACKS: tuple[Form, ...] = ("careful gram", "fine gram", "careful gram")
_GROUP_FALLBACKS: tuple[Form, ...] = ("careful stored", "fine stored", "careful stored")
_USABLE = 0.1
_MOST_STEPS = 500


class Walker:
    """Starts at the response's own intercepts. A column whose limits are both 0 takes no part."""

    def __init__(
        self,
        design: Design,
        response: Response,
        penalty: ElasticNet,
        groups: Groups | None,
        path_length: int,
    ) -> None:
        self.design, self.response, self.penalty, self.groups = design, response, penalty, groups
        derivative = response.null_predictor()
        self.start_value, _, size = response.differentiate(derivative)
        self.start_scores = design.scores(derivative[: design.n])
        self.gradient_noise = 1e-15 * (size + (response.magnitude or size)) + 1e-300
        self._value_noise = 1e-11 * (abs(self.start_value) + abs(response.saturated))
        self._value_noise += 1e-13 * response.magnitude  # from the rounding of eta
        self.held = WorkingSet(
            design, response, penalty, groups, self.start_value, self.start_scores, path_length
        )
        self.fallbacks = _FALLBACKS if groups is None else _GROUP_FALLBACKS
        self._sweeps, self._setbacks = 0, 0

    def form(self) -> Form:
        if self._setbacks and self.held.size < LARGEST_MATRIX:
            return self.fallbacks[self._setbacks - 1]
        return forms.choose_form(self.held, self._sweeps)

    def fall_back(self) -> bool:
        """Take a more careful form from now on, if there is one left."""
        self._setbacks += (is_left := self._setbacks < len(self.fallbacks))
        return is_left

    def accuracy(self, tolerance: float, least_gradient: float) -> Accuracy:
        acceptable = max(tolerance, _USABLE if self._setbacks == len(self.fallbacks) else 1e-6)
        square_noise, longest = (1e-14, math.inf) if self.response.is_quadratic else (0.0, 2.0)
        most_idle = 200 if self.held.is_concave else 12
        noise = self.gradient_noise, self._value_noise, square_noise
        return Accuracy(tolerance, acceptable, least_gradient, *noise, longest, most_idle)

    def track(self, lambdas: Floats, yardsticks: Floats, start_value: float) -> Track:
        rows = np.zeros((6, len(lambdas) + 1))
        rows[0, 1:], rows[2, 1:], rows[3, 0] = lambdas, yardsticks, start_value
        is_smooth = not self.held.has_lasso and lambdas[-1] > 0
        rows[1, 1:] = np.log(lambdas) if is_smooth else lambdas
        is_linear = (self.response.is_quadratic and self.groups is None) or self.design.is_sparse
        return Track(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], 1 if is_linear else 2)

    def walk(
        self, track: Track, accuracy: Accuracy, rule: StopRule, first: int, end: int
    ) -> tuple[int, int]:
        """Solve these entries of the track. Returns the first left unsolved, and a verdict."""
        held, space = self.held, self.held.space
        state = space.loss, space.form, space.penalty, space.iterate, held.solutions, held.gradients
        most_steps = max(forms.patience(held), _MOST_STEPS if self._setbacks else 0)
        entries = held.size, held.settled, held.attempted, first, end
        arguments = (*state, track, accuracy, rule, most_steps, *entries)
        space.allow(forms.most_products(held))
        if forms.is_long(held):
            # Compiled code does not see Ctrl-C, but a thread that waits for it does.
            with ThreadPoolExecutor(1) as thread:
                try:
                    wait_for([future := thread.submit(walk, *arguments)])
                except BaseException:
                    space.iterate.cancelled[0] = 1
                    raise
            outcome = future.result()
        else:
            outcome = walk(*arguments)
        space.raise_failure()
        if (work := space.take_work(outcome[0] - first)) is not None:
            self._sweeps = work
        return outcome
