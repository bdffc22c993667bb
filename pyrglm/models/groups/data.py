"""The rows of a model with groups, read and checked."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Matrix
from pyrglm.blocks import Blocks, Source
from pyrglm.designs.blocked import share_cross_products
from pyrglm.designs.shared_gram import SharedGram, shared_gram_for
from pyrglm.inputs.frames import Names, column_names, require_same_index
from pyrglm.inputs.matrices import as_source, in_memory
from pyrglm.inputs.options import choice
from pyrglm.inputs.responses import Response, refuse_survival
from pyrglm.inputs.vectors import as_vector, as_weights
from pyrglm.models.family_rules import NAMED, outcomes, training_weights
from pyrglm.models.signal import require_varying_means, require_varying_numbers
from pyrglm.selection.folds import Fold


class GroupData(NamedTuple):
    """Rows of weight 0 take no part, which is how a fold is fitted."""

    x: Source
    columns: Names | None
    family: str  # "gaussian", "binomial", "poisson" or "cox"
    response: Response
    weights: Floats  # raw; for counts of classes, times each row's total
    offset: Floats | None
    intercept: bool = True  # Cox fits none, but its columns are centred
    cox_ties: str = "breslow"
    shared_gram: SharedGram | None = None  # between training sets

    @property
    def y(self) -> Floats:
        return self.response.values

    @property
    def shares(self) -> Floats:
        return self.weights / np.add.reduce(self.weights)

    def outcomes(self) -> Floats | Ints:
        return outcomes(self.family, self.response)

    @property
    def matrix(self) -> Matrix:
        return in_memory(self.x, "This model")

    def loaded(self, need: str) -> "GroupData":
        """For what cannot read x in blocks."""
        return self._replace(x=in_memory(self.x, need))

    def sharing(self, left_out: list[Ints] | None = None) -> "GroupData":
        """With one Gram product for a gaussian fit and these training sets, where that pays."""
        is_gaussian = self.family == "gaussian"
        if isinstance(self.x, Blocks):
            y = self.y if is_gaussian else None
            share_cross_products(self.x, self.weights, y, self.offset, left_out)
        if not (is_gaussian and left_out):
            return self
        return self._replace(shared_gram=shared_gram_for(self.x, self.weights, True, left_out))

    def without(self, fold: Fold) -> "GroupData":
        """The training rows. Raises if they allow no fit."""
        weights = training_weights(self.family, self.response, self.weights, fold)
        return self._replace(weights=weights)


def read_data(
    x: Any,
    y: Any,
    family: str,
    weights: Any,
    offset: Any,
    intercept: bool = True,
    cox_ties: Any = "breslow",
) -> GroupData:
    """Raises if y leaves nothing to fit. The values of x are not read yet."""
    if y is None:
        raise TypeError("y is required.")
    if family != "cox":
        refuse_survival(y)
    require_same_index(x=x, y=y, weights=weights, offset=offset)
    matrix = as_source(x)
    n = matrix.shape[0]
    response = NAMED[family].read(y, n, None)
    data = GroupData(
        matrix,
        column_names(x),
        family,
        response,
        response.weighted(None if weights is None else as_weights(weights, n)),
        None if offset is None else as_vector(offset, "offset", n),
        intercept,
        choice(cox_ties, "cox_ties", ("breslow", "efron")),
    )
    if missing := NAMED[family].lacks(response, data.weights):
        raise ValueError(f"y cannot be fitted: no row of positive weight has {missing}.")
    if family == "gaussian":
        require_varying_numbers(response, data)
    elif family == "poisson":
        require_varying_means(response, data)
    return data.sharing()


def remembered_data(
    fit: Any, x: Source, y: Any, weights: Any, offset: Any, family: str, *options: Any
) -> GroupData:
    """The data to verify a fit on, by default with its own weights and offset."""
    if x.shape[0] != fit.nobs:
        raise ValueError(f"x has {x.shape[0]} rows, but the fit has {fit.nobs}.")
    data = read_data(x, y, family, weights, fit.offset if offset is None else offset, *options)
    if weights is None and fit.weights is not None:
        data = data._replace(weights=fit.weights.copy())
    return data
