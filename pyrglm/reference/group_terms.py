"""The form that every group model shares: a loss, and a penalty on blocks of coordinates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import brentq, root

from pyrglm.arrays import Floats, Ints
from pyrglm.reference.responses import Response
from pyrglm.reference.solving import ReferencePath, import_cvxpy, minimise


class Block(NamedTuple):
    """One group's coordinates b: b = forth @ beta[columns], and beta[columns] = back @ b."""

    columns: Ints
    forth: Floats
    back: Floats


def scaled(columns: Ints, scale: Floats) -> Block:
    """b = scale * beta. A column whose scale is 0 gets no coordinate."""
    columns = columns[scale[columns] > 0]
    return Block(columns, np.diag(scale[columns]), np.diag(1 / scale[columns]))


def orthonormal(columns: Ints, x: Floats, weights: Floats, scale: Floats) -> Block:
    """|b| is the weighted root mean square of x beta, and scale * beta is as short as it can be."""
    columns, forth, back = scaled(columns, scale)
    weighted = np.sqrt(weights)[:, None] * x[:, columns] @ back
    _, lengths, directions = np.linalg.svd(weighted, full_matrices=False)
    lengths, directions = lengths[lengths > 1e-10], directions[lengths > 1e-10]
    return Block(columns, lengths[:, None] * directions @ forth, back @ directions.T / lengths)


def moments(x: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted means and standard deviations. That of a constant column is exactly 0."""
    mean = weights @ x
    return mean, np.sqrt(weights @ (x - mean) ** 2) * (np.ptp(x[weights > 0], axis=0) > 0)


@dataclass(frozen=True)
class GroupTerms:
    """mean loss(a + z b + offset) + unit lambda sum_g (on_norm_g |b_g|_2 + on_sizes_g |b_g|_1).

    For k solutions a is (k,), and b is (coordinates, k), group by group.
    """

    response: Response
    x: Floats  # less `centre`
    centre: Floats
    intercept: bool
    blocks: Sequence[Block]
    on_norm: Floats
    on_sizes: Floats
    unit: float = 1.0

    @cached_property
    def members(self) -> Ints:
        """Each coordinate's group."""
        return np.arange(len(self.blocks)).repeat([len(block.forth) for block in self.blocks])

    @cached_property
    def z(self) -> Floats:
        return np.hstack([self.x[:, block.columns] @ block.back for block in self.blocks])

    def group_sums(self, values: Floats) -> Floats:
        count = len(self.members)
        entries = np.ones(count), (self.members, np.arange(count))
        return np.asarray(sparse.csr_array(entries, (len(self.blocks), count)) @ values)

    def norms(self, values: Floats) -> Floats:
        return np.sqrt(self.group_sums(values**2))

    def coordinates(self, path: ReferencePath) -> tuple[Floats, Floats]:
        b = np.vstack([block.forth @ path.beta[block.columns] for block in self.blocks])
        return self.intercept * (path.a0 + self.centre @ path.beta), b

    def on_scale_of_x(self, lambdas: Floats, a: Floats, b: Floats) -> ReferencePath:
        beta = np.zeros((len(self.centre), len(lambdas)))
        for g, block in enumerate(self.blocks):
            beta[block.columns] = block.back @ b[self.members == g]
        return ReferencePath(lambdas, self.intercept * (a - self.centre @ beta), beta)

    def eta(self, a: Floats, b: Floats) -> Floats:
        return a + self.z @ b + self.response.offset

    def row_slopes(self, eta: Floats) -> Floats:
        return self.response.loss.slopes(eta[:, None])[:, 0]

    def minimiser(self, lambda_: float, ridge: Floats | float = 0.0) -> tuple[float, Floats]:
        """a and b by cvxpy. `ridge` adds lambda sum_g ridge_g |b_g|^2 / 2."""
        cp, n = import_cvxpy(), len(self.x)
        a = cp.Variable() if self.intercept else cp.Constant(0.0)
        b, eta = cp.Variable(len(self.members)), cp.Variable(n)
        penalty = sum(
            self.on_norm[g] * cp.norm(b[self.members == g], 2)
            for g in np.unique(self.members)
            if self.on_norm[g]
        )
        if self.on_sizes.any():
            penalty += self.on_sizes[self.members] @ cp.abs(b)
        if np.any(ridge):
            penalty += cp.sum_squares(cp.multiply(np.sqrt(ridge / 2)[self.members], b))
        loss = self.response.loss.statement(cp.reshape(eta, (n, 1), order="F"))
        linear = eta == a + self.z @ b + self.response.offset[:, 0]
        minimise(n * (loss + self.unit * lambda_ * penalty), [linear])
        return float(a.value), b.value

    def solve(self, lambdas: Any, minimiser: Callable[[float], Any] | None = None) -> ReferencePath:
        lambdas = np.asarray(lambdas, float).ravel()
        a, b = zip(*map(minimiser or self.minimiser, lambdas), strict=True)
        return self.on_scale_of_x(lambdas, np.array(a), np.column_stack(b))

    def objective(self, path: ReferencePath) -> Floats:
        a, b = self.coordinates(path)
        penalty = self.on_norm @ self.norms(b) + self.on_sizes @ self.group_sums(abs(b))
        loss = self.response.loss.values(self.eta(a, b)[:, None])
        return loss + self.unit * path.lambda_ * penalty

    def kkt(self, path: ReferencePath) -> Floats:
        strength = self.unit * path.lambda_
        on_sizes = np.outer(self.on_sizes[self.members], strength)
        return self.violations(path, np.outer(self.on_norm, strength), on_sizes)

    def violations(self, path: ReferencePath, on_norm: Floats, on_sizes: Any) -> Floats:
        """The largest 2-norm of a group's violations, over max(lambda, 1e-4 lambda_max).

        At these solutions the penalty has the slope `on_norm` in each group's norm, and `on_sizes`
        in each coordinate's size.
        """
        a, b = self.coordinates(path)
        by_row, norms = self.row_slopes(self.eta(a, b)), self.norms(b)
        slope = self.z.T @ by_row + on_sizes * np.sign(b)
        slope += b * (on_norm / np.where(norms > 0, norms, 1))[self.members]
        excess = np.maximum(abs(slope) - on_sizes * (b == 0), 0)
        worst = (self.norms(excess) - on_norm * (norms == 0)).max(axis=0, initial=0)
        largest_column = np.sqrt(self.response.weights @ self.z**2).max()
        worst = np.maximum(worst, self.intercept * largest_column * abs(by_row.sum(axis=0)))
        return worst / (self.unit * np.maximum(path.lambda_, 1e-4 * self.lambda_max()))

    def lambda_max(self) -> float:
        """The least lambda at which the fit of the unpenalised terms alone is stationary."""
        is_free = self.on_norm + self.on_sizes == 0
        constant = np.ones((len(self.x), int(self.intercept)))
        free = np.hstack([self.z[:, is_free[self.members]], constant])

        def by_row(c: Any) -> Any:
            return self.row_slopes((free @ c)[:, None] + self.response.offset)[:, 0]

        def slopes(c: Any) -> Any:
            return free.T @ by_row(c)

        null_fit: Any = np.zeros(free.shape[1])
        if null_fit.size:
            null_fit = root(slopes, null_fit, method="lm").x
        pulls = abs(self.z.T @ by_row(null_fit)) * ~is_free[self.members]

        def excess(strength: float) -> float:
            beyond = pulls - strength * self.on_sizes[self.members]
            by_group = self.norms(np.maximum(beyond, 0)) - strength * self.on_norm
            return by_group[~is_free].max() if self.on_norm.any() else beyond[pulls > 0].max()

        ample = 2 * (self.norms(pulls) / (self.on_norm + self.on_sizes + is_free)).max()
        return brentq(excess, 0, ample, xtol=1e-15 * ample) / self.unit
