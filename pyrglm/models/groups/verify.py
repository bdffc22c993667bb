"""The optimality conditions of group penalties, recomputed without any of the solver's code.

Arrays are coordinates or groups, by solutions. Coordinates run group by group.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import block_diag, csr_array

from pyrglm.arrays import Bools, Floats, Ints, Matrix
from pyrglm.blocks import Blocks, Source
from pyrglm.blocks.matrix import Job
from pyrglm.inputs.groups import Grouping
from pyrglm.models.centred import centred_columns
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.data import GroupData
from pyrglm.models.verify_losses import Loss
from pyrglm.models.verify_smooth import (
    at_solutions,
    gradient_scale,
    in_blocks,
    negligible_share,
    null_slopes,
)

_TILE = 1 << 18
_SMALLEST_SINGULAR_VALUE = 1e-10
_ROUNDING = 2 * np.finfo(float).eps
_HALVINGS = 60


class Point(NamedTuple):
    """Some solutions, in the coordinates that the penalty acts on. The loss is a weighted mean."""

    at: slice  # which of the solutions these are
    b: Floats
    norms: Floats  # of the groups
    gradient: Floats
    loss: Floats
    slopes: Floats  # of the loss, by row
    unmet: Floats  # the violation of the intercept's condition


class GroupCheck:
    """With `scale`, the coordinates are beta * scale. With none, each group is orthonormalised.

    `members` gives each coordinate's group, and `ranks` each group's count of coordinates.
    """

    def __init__(self, data: GroupData, grouping: Grouping, scale: Floats | None = None) -> None:
        self._data, self._grouping = data, grouping
        self._loss = Loss(
            data.y, data.weights, data.offset, data.family, data.intercept, data.cox_ties
        )
        self._design = design = centred_columns(data.x, self._loss.shares, data.intercept)
        if not data.intercept:
            design.sd = np.hypot(design.sd, design.means)
            design.varies = design.sd > 0
        self._intercept_scale = 1.0
        if scale is None:
            self._to_b, self._to_gradient, self.members = self._orthonormal_maps()
        else:
            kept = grouping.order[design.varies[grouping.order]]
            places, shape = (np.arange(len(kept)), kept), (len(kept), len(scale))
            self._to_b = csr_array((scale[kept], places), shape)
            self._to_gradient = csr_array((1 / scale[kept], places), shape)
            self.members = grouping.codes[kept]
            self._intercept_scale = (design.sd[kept] / scale[kept]).max(initial=0.0)
        count = len(self.members)
        self.ranks = np.bincount(self.members, minlength=len(grouping.levels))
        self._sums = csr_array(
            (np.ones(count), (self.members, np.arange(count))), (len(self.ranks), count)
        )

    def group_sums(self, by_coordinate: Floats) -> Floats:
        return np.asarray(self._sums @ by_coordinate)

    def points(self, solutions: Coefficients) -> Iterator[Point]:
        """A bounded number of solutions at a time."""
        design, x = self._design, self._data.x
        for at in in_blocks(len(solutions.a0), x, 1):
            a0 = solutions.a0[None, at] * (self._data.family != "cox")
            beta = np.zeros((x.shape[1], *a0.shape))
            beta[solutions.columns, 0] = solutions.values[:, at]
            loss, slopes, unmet = at_solutions(self._loss, design, a0, beta)
            b, unmet = self._to_b @ beta[:, 0], unmet[0] * self._intercept_scale
            unmet[~np.isfinite(loss) | beta[~design.varies, 0].any(axis=0)] = np.inf
            norms = np.sqrt(self.group_sums(b * b))
            yield Point(at, b, norms, self._gradient(slopes), loss, slopes[:, 0], unmet)

    def violations(
        self, point: Point, weights: Floats, l1: Floats | float = 0.0, l2: Floats | float = 0.0
    ) -> Floats:
        """The largest 2-norm of a group's violations, for each solution.

        At this point the penalty has the slope `weights` in each group's norm, the slope `l1` in
        each coordinate's size, and the ridge `l2`.
        """
        b, norms = point.b, point.norms
        pull = point.gradient + l2 * b + l1 * np.sign(b)
        pull += b * (weights / np.where(norms > 0, norms, 1.0))[self.members]
        excess = np.maximum(np.abs(pull) - l1 * (b == 0), 0.0)
        by_group = np.sqrt(self.group_sums(excess * excess)) - weights * (norms == 0)
        return np.maximum(by_group.max(axis=0, initial=0.0), point.unmet)

    def yardsticks(self, lambdas: Floats, weights: Floats, l1: Floats) -> Floats:
        """max(lambda, 1e-4 lambda_max), given each group's slopes at 0 when lambda is 1."""
        is_free = weights + l1 == 0
        pulls = np.abs(self._null_gradient(is_free)) * ~is_free[self.members]
        spread = gradient_scale(self._loss, self._design, self._data.x)
        spread *= self._intercept_scale or 1.0
        if pulls.max(initial=0.0) <= negligible_share(self._loss) * spread:
            return np.where(lambdas > 0, lambdas, spread)
        low, high = 0.0, (np.sqrt(self.group_sums(pulls**2)) / (weights + l1 + is_free)).max()
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            excess = np.maximum(pulls - middle * l1[self.members], 0.0)
            enters = (self.group_sums(excess**2) > (middle * weights) ** 2).any()
            low, high = (middle, high) if enters else (low, middle)
        return np.maximum(lambdas, 1e-4 * high)

    def convex(
        self, solutions: Coefficients, lambdas: Floats, weights: Floats, l1: Floats
    ) -> tuple[Floats, Floats]:
        """`kkt` and the objective, for lambda sum_g (weights_g ||b_g|| + l1_g ||b_g||_1)."""
        violations, objective = np.empty((2, len(lambdas)))
        for point in self.points(solutions):
            on_norms, on_sizes = (
                np.outer(w, lambdas[point.at]) for w in (weights, l1[self.members])
            )
            violations[point.at] = self.violations(point, on_norms, on_sizes)
            penalty = (on_norms * point.norms).sum(axis=0) + (on_sizes * abs(point.b)).sum(axis=0)
            objective[point.at] = point.loss + penalty
        return violations / self.yardsticks(lambdas, weights, l1), objective

    def _gradient(self, slopes: Floats) -> Floats:
        return self._to_gradient @ self._design.transposed_times(slopes[:, 0], self._design.varies)

    def _null_gradient(self, is_free: Bools) -> Floats:
        free = is_free[self._grouping.codes] & self._design.varies
        return self._gradient(null_slopes(self._loss, self._design, self._data.x, free))[:, 0]

    def _orthonormal_maps(self) -> tuple[Any, Any, Ints]:
        """Sparse maps from beta to the coordinates, and between their gradients; and `members`."""
        design, grouping, roots = self._design, self._grouping, np.sqrt(self._loss.shares)
        sd, forth, back = np.where(design.varies, design.sd, np.inf), [], []
        members = np.split(grouping.order, grouping.bounds[1:-1])
        pairs = _all_pairs(self._data.x, members, roots, design.centres, sd)
        for columns, (lengths, directions) in zip(members, pairs, strict=True):
            centres = design.centres[columns]
            noise = _ROUNDING * np.abs(centres / sd[columns]).sum()
            rank = np.count_nonzero(lengths > max(noise, _SMALLEST_SINGULAR_VALUE))
            lengths, directions = lengths[:rank, None], directions[:rank]
            forth.append(directions * lengths * design.sd[columns])
            back.append(directions / lengths / sd[columns])
        places = grouping.order.argsort()
        to_b, to_gradient = (
            block_diag([csr_array((0, 0)), *part], "csr")[:, places] for part in (forth, back)
        )
        return to_b, to_gradient, np.arange(len(forth)).repeat([len(block) for block in forth])


def _all_pairs(
    x: Source, members: list[Ints], roots: Floats, centres: Floats, scale: Floats
) -> Iterator[tuple[Floats, Floats]]:
    """`singular_pairs` of each group; for x in blocks, from one pass."""
    if not isinstance(x, Blocks):
        return (singular_pairs(x[:, at], roots, centres[at], scale[at]) for at in members)
    jobs = [Job(at, partial(_triangle, centres[at], scale[at])) for at in members]
    triangles = x.reduce(jobs, [roots], lambda *parts: np.linalg.qr(np.vstack(parts), "r"))
    return (np.linalg.svd(triangle, full_matrices=False)[1:] for triangle in triangles)


def _triangle(centres: Floats, scale: Floats, tile: Floats, roots: Floats) -> Any:
    return np.linalg.qr((tile - centres) / scale * roots[:, None], "r")


def singular_pairs(
    group: Matrix, roots: Floats, centres: Floats | float, scale: Floats | float
) -> tuple[Floats, Floats]:
    """The singular values and right vectors of roots * (group - centres) / scale."""
    rows, width = group if isinstance(group, np.ndarray) else group.tocsr(), group.shape[1]
    triangle: Any = np.empty((0, width))
    step = max(_TILE // width, width)
    for start in range(0, len(roots), step):
        tile = (rows[start : start + step] - (np.zeros(width) + centres)) / scale
        triangle = np.linalg.qr(
            np.vstack((triangle, tile * roots[start : start + step, None])), "r"
        )
    return np.linalg.svd(triangle, full_matrices=False)[1:]
