"""glinternet's group lasso in cvxpy, on the expanded matrix of every main effect and pair."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.reference.glmnet_terms import as_dense
from pyrglm.reference.group_terms import GroupTerms, moments, scaled
from pyrglm.reference.partial_likelihood import PartialLikelihood
from pyrglm.reference.responses import read_response
from pyrglm.reference.solving import ReferencePath

# The columns of x in a group: one or two. In a mixed pair, the categorical one is first.
Group = tuple[int, ...]

_KINDS = ("cat", "cont", "catcat", "contcont", "catcont")


class InteractionPath(NamedTuple):
    """For the k of `lambda_`. Zeros are tiny rather than exact."""

    lambda_: Floats
    obj_value: Floats
    link: Floats  # (n, k)
    norms: dict[Group, Floats]


def glinternet(x: Any, y: Any, num_levels: Any, *, lambda_: Any, **options: Any) -> InteractionPath:
    """Solve glinternet's problem with cvxpy, for x of shape (n, p), at each lambda.

    With the blocks X_g that `pyrglm.glinternet` describes, minimise

        mean loss(mu + sum_g X_g b_g) + lambda sum_g |b_g|_2

    x holds level codes. `options` are `family`, `interaction_candidates` and `interaction_pairs`
    (by position), `weights`, `offset` and `cox_ties`.

    >>> x = np.random.default_rng(0).normal(size=(40, 3))
    >>> y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2]
    >>> fit = pyrglm.glinternet(x, y, [1, 1, 1], n_lambda=3)
    >>> exact = pyrglm.reference.glinternet(x, y, [1, 1, 1], lambda_=fit.lambda_)
    >>> np.allclose(exact.link, fit.fitted, atol=1e-5)
    True
    """
    problem = InteractionProblem(x, y, num_levels, **options)
    terms = problem.terms
    path = terms.solve(lambda_)
    a, b = terms.coordinates(path)
    norms = dict(zip(problem.blocks, terms.unit * terms.norms(b), strict=True))
    objective, loss = terms.objective(path), terms.response.loss
    if isinstance(loss, PartialLikelihood):  # whose weights sum to 1
        objective += (loss.weights @ loss.event) * np.log(problem.weights.sum())
    return InteractionPath(path.lambda_, objective, terms.eta(a, b), norms)


@dataclass
class InteractionProblem:
    """Its columns are R's times the root of the total weight, and so have unit variance."""

    x: Any
    y: Any
    num_levels: Any
    family: str = "gaussian"
    interaction_candidates: Any = None
    interaction_pairs: Any = None
    weights: Any = None
    offset: Any = None
    cox_ties: str = "breslow"

    def __post_init__(self) -> None:
        self.x = as_dense(self.x)
        n, p = self.x.shape
        self.num_levels = np.broadcast_to(self.num_levels, p).astype(int)
        self.weights = np.ones(n) if self.weights is None else np.asarray(self.weights, float)

    @cached_property
    def blocks(self) -> dict[Group, Floats]:
        columns = range(len(self.num_levels))
        pairs: Any = combinations(columns, 2)
        if self.interaction_candidates is not None:
            pairs = [pair for pair in pairs if set(pair) & set(self.interaction_candidates)]
        if self.interaction_pairs is not None:
            pairs = map(sorted, self.interaction_pairs)
        ordered = [tuple(sorted(pair, key=lambda j: self.num_levels[j] == 1)) for pair in pairs]
        return {group: self._block(group) for group in [*zip(columns), *ordered]}

    @cached_property
    def terms(self) -> GroupTerms:
        z, count = np.hstack(list(self.blocks.values())), len(self.blocks)
        ends = np.cumsum([block.shape[1] for block in self.blocks.values()])
        ones = np.ones(ends[-1])
        groups = [scaled(each, ones) for each in np.split(np.arange(ends[-1]), ends[:-1])]
        response = read_response(
            self.y, self.family, self.weights, self.offset, False, self.cox_ties
        )
        penalty = np.ones(count), np.zeros(count), np.sqrt(self.weights.sum())
        return GroupTerms(response, z, 0 * ones, self.family != "cox", groups, *penalty)

    def path_of(self, fit: Any) -> ReferencePath:
        """From the `lambda_`, `active_set` and `betahat` of a fit, for `terms` to judge."""
        by_type = {"cat": np.flatnonzero(self.num_levels > 1)}
        by_type["cont"] = np.flatnonzero(self.num_levels == 1)
        levels, solutions = [], []
        for active, beta in zip(fit.active_set, fit.betahat, strict=True):
            b = {group: np.zeros(block.shape[1]) for group, block in self.blocks.items()}
            level, rest = beta[0], beta[1:]
            for kind, rows in zip(_KINDS, active, strict=True):
                types = kind.replace("t", "t ").split()
                for row in np.reshape(rows, (-1, len(types))):
                    group = tuple(int(by_type[t][j]) for t, j in zip(types, row, strict=True))
                    raw, rest = np.split(rest, [len(b[group])])
                    b[group], constant = self._standardized(kind, group, raw)
                    level += constant
            levels.append(level)
            solutions.append(np.concatenate(list(b.values())))
        return ReferencePath(fit.lambda_, np.array(levels), np.column_stack(solutions))

    def _unit(self, column: Floats, least: float = 0.0) -> tuple[Floats, float, float]:
        """The column standardised, its mean and its standard deviation."""
        (mean,), (sd,) = moments(column[:, None], self.weights / self.weights.sum())
        return (column - mean) / (sd if sd > least else np.inf), mean, sd

    def _main(self, j: int) -> Floats:
        if self.num_levels[j] == 1:
            return self._unit(self.x[:, j])[0][:, None]
        return 1.0 * (self.x[:, [j]] == np.arange(self.num_levels[j]))

    def _block(self, group: Group) -> Floats:
        one, other = self._main(group[0]), self._main(group[-1])
        if len(group) == 1:
            return one
        product = (other[:, :, None] * one[:, None, :]).reshape(len(one), -1)
        if other.shape[1] > 1:
            return product
        if one.shape[1] > 1:
            return np.hstack([one, product]) / np.sqrt(2)
        return np.column_stack([one, other, self._unit(product[:, 0], 1e-7)[0]]) / np.sqrt(3)

    def _standardized(self, kind: str, group: Group, raw: Floats) -> tuple[Floats, float]:
        """The coordinates, and the constant, that give the same function as raw coefficients."""
        if kind in ("cat", "catcat"):
            return raw, 0.0
        z2, m2, s2 = self._unit(self.x[:, group[-1]])
        if kind == "cont":
            return raw * s2, raw[0] * m2
        if kind == "catcont":
            by_level, slopes = np.split(raw, 2)
            return np.append(by_level + slopes * m2, slopes * s2) * np.sqrt(2), 0.0
        z1, m1, s1 = self._unit(self.x[:, group[0]])
        (b1, b2, b3), (_, mean, sd) = raw, self._unit(z1 * z2)
        b = np.array([(b1 + b3 * m2) * s1, (b2 + b3 * m1) * s2, b3 * s1 * s2 * sd]) * np.sqrt(3)
        return b, b1 * m1 + b2 * m2 + b3 * (m1 * m2 + s1 * s2 * mean)
