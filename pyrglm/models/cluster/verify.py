"""The cluster lassos' optimality conditions, recomputed without any of the solver's code."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import block_diag, csr_array

from pyrglm.arrays import Bools, Floats, Ints
from pyrglm.inputs.groups import Grouping, grouping_of
from pyrglm.models.centred import CentredColumns
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.verify import GroupCheck, singular_pairs

Checked = tuple[Floats, Floats]  # `kkt` and the objective
# Given a cluster and a square root of its scaled columns' covariance: the maps from the scaled
# coefficients to the penalty's coordinates, and between their gradients.
Maps = Callable[[int, Floats], tuple[Floats, Floats]]

_NEGLIGIBLE = 1e-10  # of the largest
_CANCELLED = 1e-7  # of the deviation that a mean of uncorrelated columns would have


class ClusterCheck:
    """Each method takes solutions on the columns of x, with their lambdas."""

    def __init__(self, data: GroupData, grouping: Grouping, standardize: bool) -> None:
        data = data.loaded("A cluster lasso")
        self._data, self._grouping, self._standardize = data, grouping, standardize
        columns = CentredColumns(data.matrix, data.shares, True)
        self._varies = columns.varies
        self._scale = np.where(columns.varies & standardize, columns.sd, 1.0)
        self._sizes = np.maximum(np.bincount(grouping.codes, columns.varies), 1.0)

    def sparse_group(self, solutions: Coefficients, lambdas: Floats, alpha: float) -> Checked:
        terms = (1 - alpha) * np.sqrt(self._sizes), np.full(len(self._sizes), alpha)
        check = GroupCheck(self._data, self._grouping, self._scale)
        return check.convex(solutions, lambdas, *terms)

    def orthonormal_group(self, solutions: Coefficients, lambdas: Floats) -> Checked:
        check = GroupCheck(self._data, self._grouping)
        return check.convex(solutions, lambdas, np.sqrt(self._sizes), 0 * self._sizes)

    def ridged_group(self, solutions: Coefficients, lambdas: Floats, ridges: Floats) -> Checked:
        def maps(cluster: int, root: Floats) -> tuple[Floats, Floats]:
            ridged = np.vstack((root, np.sqrt(ridges[cluster]) * np.eye(root.shape[1])))
            _, lengths, directions = np.linalg.svd(ridged, full_matrices=False)
            kept = lengths > _NEGLIGIBLE * lengths[0]
            return directions[kept] * lengths[kept, None], directions[kept] / lengths[kept, None]

        check = _MappedCheck(self._data, self._grouping, self._scale, maps)
        return check.convex(solutions, lambdas, np.sqrt(self._sizes), 0 * self._sizes)

    def representatives(
        self, solutions: Coefficients, lambdas: Floats, signs: Floats | None
    ) -> Checked:
        def maps(_: int, root: Floats) -> tuple[Floats, Floats]:
            size, length = root.shape[1], float(np.linalg.norm(root.sum(axis=1)))
            ones = np.ones((int(length > _CANCELLED * np.linalg.norm(root)), size))
            scale = length / size if self._standardize and length else 1.0
            return ones * scale, ones / (size * scale)

        signed = self._scale if signs is None else self._scale * signs
        check = _MappedCheck(self._data, self._grouping, signed, maps)
        ones = np.ones(len(self._sizes))
        kkt, objective = check.convex(solutions, lambdas, ones, 0 * ones)
        return np.where(self._is_even(solutions, signed), kkt, np.inf), objective

    def lasso_within(self, solutions: Coefficients, lambdas: Floats, kept: Bools) -> Checked:
        """Each solution may use the clusters that its row of `kept` marks."""
        every, ones = np.arange(len(self._scale)), np.ones(len(self._scale))
        check = GroupCheck(self._data, grouping_of(every, every), self._scale)
        violations, objective = np.empty((2, len(lambdas)))
        for point in check.points(solutions):
            at, allowed = point.at, kept[point.at].T[self._grouping.codes[check.members]]
            within = point._replace(gradient=point.gradient * allowed)
            violations[at] = check.violations(within, np.outer(ones, lambdas[at]))
            violations[at][(point.b * ~allowed).any(axis=0)] = np.inf
            objective[at] = point.loss + lambdas[at] * point.norms.sum(axis=0)
        return violations / check.yardsticks(lambdas, ones, 0 * ones), objective

    def _is_even(self, solutions: Coefficients, scale: Floats) -> Bools:
        """Whether every cluster's scaled coefficients are equal."""
        codes, columns = self._grouping.codes[solutions.columns], solutions.columns
        scaled = solutions.values * scale[columns, None]
        sums = np.zeros((len(self._sizes), scaled.shape[1]))
        np.add.at(sums, codes, scaled)
        means = (sums / self._sizes[:, None])[codes] * self._varies[columns, None]
        return np.asarray((abs(scaled - means) <= _NEGLIGIBLE * abs(means)).all(axis=0))


class _MappedCheck(GroupCheck):
    """Each cluster's coordinates are a linear map of beta * scale, over its columns that vary."""

    def __init__(self, data: GroupData, grouping: Grouping, scale: Floats, maps: Maps) -> None:
        self._scale, self._maps = scale, maps
        self._deviations = [0.0]  # of the coordinates' columns
        super().__init__(data, grouping)
        self._intercept_scale = max(self._deviations) or 1.0

    def _orthonormal_maps(self) -> tuple[Any, Any, Ints]:
        design, grouping, roots = self._design, self._grouping, np.sqrt(self._data.shares)
        forth, back = [], []
        for cluster, columns in enumerate(np.split(grouping.order, grouping.bounds[1:-1])):
            varies, pair = design.varies[columns], np.zeros((2, 0, len(columns)))
            if len(used := columns[varies]):
                block, scale = self._data.x[:, used], self._scale[used]
                lengths, directions = singular_pairs(block, roots, design.centres[used], scale)
                to_b, to_gradient = self._maps(cluster, root := lengths[:, None] * directions)
                self._deviations.extend(np.linalg.norm(root @ to_gradient.T, axis=0))
                pair = np.zeros((2, len(to_b), len(columns)))
                pair[:, :, varies] = to_b * scale, to_gradient / scale
            forth.append(pair[0])
            back.append(pair[1])
        places = grouping.order.argsort()
        whole = [block_diag([csr_array((0, 0)), *part], "csr")[:, places] for part in (forth, back)]
        return whole[0], whole[1], np.arange(len(forth)).repeat([len(block) for block in forth])
