"""The columns that a group penalty acts on, and the way back to the columns of x."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.designs import StoredDesign, design_for
from pyrglm.designs.dense import DenseDesign
from pyrglm.designs.orthonormal import OrthonormalDesign, orthonormal_design
from pyrglm.designs.rescaled import RescaledDesign
from pyrglm.inputs.groups import Grouping
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.data import GroupData
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.penalties.groups import Groups


class Basis(NamedTuple):
    """Group g of the grouping is the design's columns from bounds[g] up to bounds[g + 1]."""

    design: StoredDesign
    bounds: Ints
    ranks: Ints  # of each group: its rank if orthonormal, and otherwise its columns that vary

    def penalty(
        self, weights: Floats, l1: Floats | float = 0.0, l2: Floats | float = 0.0
    ) -> tuple[ElasticNet, Groups]:
        """lambda sum_g (weights_g ||b_g|| + l1_g ||b_g||_1 + l2_g ||b_g||^2 / 2).

        A group with none of the three is unpenalised.
        """
        by_group = np.empty((4, len(weights)))
        by_group[0], by_group[1], by_group[2], by_group[3] = l1, l2, -np.inf, np.inf
        rows = by_group.repeat(self.bounds[1:] - self.bounds[:-1], axis=1)
        if np.count_nonzero(self.design.factor) < self.design.p:
            rows[:, self.design.factor == 0] = 0.0
        return ElasticNet(*rows), Groups(self.bounds, weights)

    def on_scale_of_x(self, columns: Ints, beta: Floats, intercepts: Floats) -> Coefficients:
        """From solutions by these columns of the design."""
        design, used = self.design, np.logical_or.reduce(beta, axis=0).nonzero()[0]
        columns, beta = columns[used], beta.take(used, axis=1)
        if isinstance(design, OrthonormalDesign):
            (columns, beta), design = design.restore(columns, beta), design.source
        beta *= design.factor[columns]
        a0 = intercepts - beta @ design.center[columns]
        if isinstance(design, RescaledDesign):
            columns = design.order[columns]
        in_order = columns.argsort()
        return Coefficients(a0, columns[in_order], beta.T[in_order])


def centred_design(data: GroupData) -> StoredDesign:
    """Its `center` and `scale` are the weighted means and standard deviations of x."""
    design = design_for(data.x, data.shares, True)
    if isinstance(design, DenseDesign):
        design.shared_gram = data.shared_gram
    return design


def orthonormal_basis(data: GroupData, grouping: Grouping) -> Basis:
    """||b_g||^2 is the weighted mean square of x_g beta_g, centred if there is an intercept."""
    inner = centred_design(data)
    design = orthonormal_design(inner, grouping.order, grouping.bounds, data.intercept)
    return Basis(design, design.bounds, design.ranks)


def column_basis(
    centred: StoredDesign,
    grouping: Grouping,
    factor: Floats | None = None,
    centres: Floats | None = None,
) -> Basis:
    """The columns (x - centres) * factor, by default standardised. None may be much over 1."""
    order, design = grouping.order, centred
    if factor is not None or centres is not None or np.count_nonzero(order[1:] < order[:-1]):
        design = RescaledDesign(
            centred, order, centred.factor if factor is None else factor, centres
        )
    ranks = np.add.reduceat(design.factor > 0, grouping.bounds[:-1], dtype=np.int64)
    return Basis(design, grouping.bounds, ranks)
