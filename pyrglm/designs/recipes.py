"""A design's columns as combinations of those of an x in blocks."""

from typing import Any, cast

import numpy as np
from scipy import sparse

from pyrglm.arrays import Floats, Ints
from pyrglm.designs.blocked import BlockDesign
from pyrglm.designs.design import Design


class Recipe:
    """Intercepts, one for each of the first responses, and then these columns of the design.

    `matrix` takes their coefficients to those of x's `sources` and a constant, by responses.
    """

    def __init__(self, design: Design, intercepts: int, columns: Ints) -> None:
        self.design, self.responses = cast(BlockDesign, design.base.blocked), design.responses
        count = self.responses
        variables, places = np.unique(columns // count, return_inverse=True)
        of_x, levels = design.base.mixing(variables)
        self.sources = np.unique(of_x.indices).astype(np.int64)
        parts: Any = [[None, of_x[self.sources]], [np.ones((1, 1)), levels[None]]]
        chosen = np.concatenate((np.arange(intercepts), (places + 1) * count + columns % count))
        self.matrix: Any = sparse.kron(sparse.block_array(parts), sparse.eye_array(count), "csc")[
            :, chosen
        ]

    def on_x(self, beta: Floats) -> Floats:
        """The sources and the constant, by responses."""
        return (self.matrix @ beta).reshape(len(self.sources) + 1, -1)

    def predict(self, beta: Floats) -> Floats:
        """Rows by responses; or, for one response, by the columns of beta."""
        on_x, design = self.on_x(beta), self.design
        used = np.flatnonzero(on_x[:-1].any(axis=1))
        return design.x.times(on_x[used], self.sources[used], design.origin) + on_x[-1]

    def scores(self, residuals: Floats) -> Floats:
        """The columns' products with several residuals: rows by responses by residuals."""
        design, flat = self.design, residuals.reshape(len(residuals), -1)
        products = design.x.transposed_times(flat, self.sources, design.origin)
        products = products.reshape(-1, residuals.shape[2])
        scores = self.matrix[: len(products)].T @ products
        del products  # which is as large as the next term
        scores += self.matrix[-self.responses :].T @ residuals.sum(axis=0)
        return scores
