"""grpreg's conventions: from its raw arguments to the terms of its penalties."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.reference.glmnet_terms import as_dense
from pyrglm.reference.group_terms import GroupTerms, moments, orthonormal, scaled
from pyrglm.reference.responses import read_response, sorted_labels
from pyrglm.reference.solving import ReferencePath

_BILEVEL = ("gel", "cMCP", "gBridge")
_GAMMA = {"grSCAD": 4.0, "gBridge": 0.5}


@dataclass(frozen=True)
class GrpregTerms:
    """`groups` holds the penalty's slopes at 0. With r responses, it is the stacked regression."""

    groups: GroupTerms
    responses: int
    family: str
    penalty: str
    multiplier: Floats
    alpha: float
    gamma: float
    tau: float

    def stacked(self, path: ReferencePath) -> ReferencePath:
        if self.responses == 1:
            return path
        slopes = path.beta.swapaxes(0, 1).reshape(-1, len(path.lambda_))
        return ReferencePath(
            path.lambda_, path.a0[0], np.vstack([path.a0[1:] - path.a0[0], slopes])
        )

    def by_response(self, path: ReferencePath) -> ReferencePath:
        if self.responses == 1:
            return path
        table = np.vstack([0 * path.a0, path.beta]).reshape(-1, self.responses, len(path.lambda_))
        return ReferencePath(path.lambda_, path.a0 + table[0], table[1:].swapaxes(0, 1))

    def stretch(self, eta: Floats) -> Any:
        """The v of R's rescaled equations: by solution, and for bi-level Cox by coordinate too."""
        groups, weights = self.groups, self.groups.response.weights
        if self.family == "poisson":
            return np.exp(eta[weights > 0].max(axis=0))
        if self.family == "cox" and self.penalty in _BILEVEL:
            loss: Any = groups.response.loss
            return groups.z.T**2 @ (groups.row_slopes(eta) + (weights * loss.event)[:, None])
        return 0.25 if self.family == "binomial" else 1.0

    def kkt(self, path: ReferencePath) -> Floats:
        groups, path = self.groups, self.stacked(path)
        intercepts, b = groups.coordinates(path)
        v = self.stretch(groups.eta(intercepts, b))
        strength = np.outer(self.multiplier, path.lambda_)
        a, ridge = self.alpha * strength, (1 - self.alpha) * strength
        if self.penalty in _BILEVEL:
            on_sizes = self._thresholds(a, abs(b), v) + ridge[groups.members] * v * abs(b)
            return groups.violations(path, 0 * a, on_sizes)
        t = v * groups.norms(b)
        if self.penalty == "grMCP":
            a = _mcp_slope(t, a, self.gamma)
        elif self.penalty == "grSCAD":
            a = np.where(t <= a, a, np.maximum(self.gamma * a - t, 0) / (self.gamma - 1))
        return groups.violations(path, a + ridge * t, 0.0)

    def _thresholds(self, a: Floats, sizes: Floats, v: Any) -> Floats:
        """A bi-level penalty's slope in each coefficient's size."""
        members, gamma = self.groups.members, self.gamma

        def over_group(values: Floats) -> Floats:
            return self.groups.group_sums(values)[members]

        is_penalised, a = (a > 0)[members], np.where(a > 0, a, 1)[members]
        if self.penalty == "gel":
            slopes = a * np.exp(-self.tau * over_group(sizes / v) / a)
        elif self.penalty == "gBridge":
            slopes = a * gamma * np.maximum(over_group(sizes / v), 1e-100) ** (gamma - 1)
        else:
            q = np.sqrt(a)
            inner = np.minimum(sizes / v, gamma * q)
            total = over_group(q * inner - inner**2 / (2 * gamma))
            outer_gamma = over_group(np.ones_like(sizes)) * gamma * q / 2
            slopes = _mcp_slope(total, q, outer_gamma) * _mcp_slope(sizes, q, gamma)
        return is_penalised * slopes


def _mcp_slope(t: Floats, a: Floats, gamma: Any) -> Floats:
    return np.maximum(a - t / gamma, 0)


def grpreg_terms(
    x: Any,
    y: Any,
    group: Any = None,
    penalty: str = "grLasso",
    family: str = "gaussian",
    alpha: float = 1.0,
    gamma: float | None = None,
    tau: float = 1 / 3,
    group_multiplier: Any = None,
    weights: Any = None,
    offset: Any = None,
) -> GrpregTerms:
    if penalty not in ("grLasso", "grMCP", "grSCAD", *_BILEVEL):
        raise ValueError(f"{penalty!r} is not one of grpreg's penalties.")
    x = as_dense(x)
    n, p = x.shape
    weights = np.ones(n) if weights is None else np.asarray(weights, float)
    group = np.arange(1, p + 1) if group is None else group
    labels = [label for label in sorted_labels(group) if label not in (0, "0")]
    numbers = {label: number for number, label in enumerate(labels, 1)}
    codes = np.array([numbers.get(label, 0) for label in group])

    r = 1 if family == "cox" else np.size(y) // n
    if r > 1:  # a row's responses are adjacent, and each later response has an indicator
        x = x * (moments(x, weights / weights.sum())[1] > 0)
        x = np.hstack([np.tile(np.eye(r)[:, 1:], (n, 1)), np.kron(x, np.eye(r))])
        y, weights = np.ravel(y), weights.repeat(r)
        codes = np.append(np.zeros(r - 1, int), codes.repeat(r))
    response = read_response(y, family, weights, offset, False, "breslow")
    centre, sd = moments(x, response.weights)
    x, columns = x - centre, [np.flatnonzero(codes == g) for g in range(len(labels) + 1)]

    if penalty in _BILEVEL:
        blocks, multiplier = [scaled(each, sd) for each in columns], np.ones(len(columns))
    else:
        blocks = [orthonormal(each, x, response.weights, sd) for each in columns]
        multiplier = np.sqrt([len(block.forth) for block in blocks])
    multiplier[0] = 0
    if group_multiplier is not None:
        multiplier[1:] = group_multiplier
    on_norm, on_sizes = (alpha * multiplier * ((penalty in _BILEVEL) == on) for on in (False, True))
    groups = GroupTerms(response, x, centre, family != "cox", blocks, on_norm, on_sizes)
    gamma = _GAMMA.get(penalty, 3.0) if gamma is None else gamma
    return GrpregTerms(groups, r, family, penalty, multiplier, alpha, gamma, tau)
