"""The loss on a tall x in blocks. Each evaluation and each Hessian is a sum over its rows."""

from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.blocks.matrix import Job, as_floats, origin_of
from pyrglm.compiled.hooks import REQUEST_SIZE, Hook
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES
from pyrglm.designs import Design
from pyrglm.designs.recipes import Recipe
from pyrglm.families.cox import Cox
from pyrglm.families.multiresponse import Multiresponse
from pyrglm.families.pointwise import CALLBACK
from pyrglm.families.response import Response, pointwise_terms
from pyrglm.penalties.shapes import FIXED, HAZARD
from pyrglm.solver.iterate import Iterate
from pyrglm.solver.losses import EVALUATE, FREEZE, GramLoss
from pyrglm.solver.matrices import stored_matrix

_NANOSECONDS_PER_PASS = 1e7  # beside the work
_BATCH_ENTRIES = 1 << 22


def _gradient(kind: int, origin: Floats | None, b: Floats, tile: Numbers, *rows: Floats) -> Floats:
    """By the columns and the constant; and then the loss."""
    values = as_floats(tile, origin)
    loss, slopes, _ = pointwise_terms(kind, values @ b[:-1] + b[-1], *rows)
    return np.concatenate((slopes @ values, (slopes.sum(), loss)))


def _hessian(kind: int, origin: Floats | None, b: Floats, tile: Numbers, *rows: Floats) -> Floats:
    values = as_floats(tile, origin)
    bends = pointwise_terms(kind, values @ b[:-1] + b[-1], *rows)[2]
    return _weighted_products(None, values, bends[:, None, None])


def _weighted_products(origin: Floats | None, tile: Numbers, bends: Floats) -> Floats:
    """For rows of matrices by responses, which are positive on the diagonal and negative off it."""
    (n, p), count = tile.shape, bends.shape[1]
    values, weighted = as_floats(tile, origin), np.empty_like(tile, np.float64, shape=(n, p + 1))
    products = np.empty((p + 1, count, p + 1, count))
    for k, other in combinations_with_replacement(range(count), 2):
        weighted[:, p] = roots = np.sqrt(np.abs(bends[:, k, other]))
        np.multiply(values, roots[:, None], out=weighted[:, :p])
        product = weighted.T @ weighted
        products[:, k, :, other] = products[:, other, :, k] = product if k == other else -product
    return products.reshape((p + 1) * count, -1)


@kernel
def _bend_each(family: Cox, curvature: Floats, lines: Floats) -> None:
    for t in range(len(lines)):
        family.bend(curvature, lines[t])


class StreamedLoss:
    """Answers the compiled loop, for slots of `first` intercepts and then these columns.

    Binomial, Poisson and gaussian rows are evaluated beside their blocks, in one pass. Otherwise
    the linear predictor comes here and its derivative goes back, which takes two.
    """

    def __init__(
        self, design: Design, response: Response, columns: Ints, iterate: Iterate, rescaling: int
    ) -> None:
        self._design, self._response, self._iterate = design, response, iterate
        self._first = len(response.intercepts)
        self._recipe = Recipe(design, self._first, columns)
        family, n, capacity = response.family, design.base.n, iterate.beta.shape[1]
        if isinstance(family, Cox) and not self._recipe.design.x.is_local:
            raise TypeError(
                "A Cox model couples the rows, so the workers cannot sum it over a tall x. Store "
                "x as a numpy.memmap or, if it fits in memory, pass x.compute()."
            )
        self._by_row = None
        if response.is_pointwise and family.kind != CALLBACK and rescaling == FIXED:
            self._by_row = [
                row[:n] for row in (family.y, family.weights, family.offset) if len(row)
            ]
        evaluation = _NANOSECONDS_PER_PASS + 1.5 * n * len(self._recipe.sources)
        costs = evaluation, evaluation + 0.03 * n * (self._first + len(columns)) ** 2
        exchange = np.array((*costs, *np.zeros(REQUEST_SIZE)))
        matrix = stored_matrix(np.zeros((capacity, capacity)))
        self.compiled = GramLoss(matrix, np.empty(capacity), 0.0, 0.0, exchange)

    def hook(self) -> Hook:
        """Kept here, it would make a cycle that holds a fold's vectors until a collection."""
        return Hook(
            self.compiled.exchange, self._answer, partial(self._iterate.cancelled.fill, 1.0)
        )

    def _answer(self, request: int, size: int, rescaling: int) -> None:
        iterate, loss = self._iterate, self.compiled
        if request == EVALUATE:
            iterate.value[0], iterate.gradient[0, :size] = self._evaluate(iterate.trial[0, :size])
        elif request == FREEZE:
            is_cox = isinstance(self._response.family, Cox)
            hessian = self._hessian_by_columns() if is_cox else self._hessian()
            loss.gram.values[: len(hessian), : len(hessian)] = hessian
        elif rescaling == HAZARD:
            loss.null_gradient[:size] = np.maximum(self._hessian().diagonal(), 1e-150)
        else:
            weights = self._response.family.weights
            loss.null_gradient[:size] = max((self._curvature / (weights + 1e-300)).max(), 1e-150)

    def _evaluate(self, beta: Floats) -> tuple[float, Floats]:
        recipe, self._beta = self._recipe, beta.copy()
        if self._by_row is not None and len(recipe.sources):
            sums = self._at_rows(_gradient, False)
            return sums[-1], recipe.matrix.T @ sums[:-1]
        value, slopes = self.differentiate(beta)
        return value, recipe.scores(slopes[..., None])[:, 0]

    def differentiate(self, beta: Floats) -> tuple[float, Floats]:
        """The loss, and its derivative as rows by responses."""
        response, design = self._response, self._design
        eta, self._curvature = np.zeros(response.rows), np.zeros(response.curvature_size)
        by_response = eta.reshape(design.responses, -1)[:, : design.base.n].T
        by_response += self._recipe.predict(beta)
        return response.differentiate(eta, self._curvature)[0], by_response

    def _at_rows(self, function: Callable[..., Floats], is_square: bool) -> Floats:
        recipe, design = self._recipe, self._recipe.design
        origin, b = origin_of(design.origin, recipe.sources), recipe.on_x(self._beta)[:, 0]
        job = Job(
            recipe.sources, partial(function, self._response.family.kind, origin, b), is_square
        )
        return design.x.reduce([job], self._by_row or ())[0]

    def _hessian(self) -> Floats:
        """At the last evaluation. For Cox it has only the diagonal part of the rows' curvature."""
        recipe, design, family = self._recipe, self._recipe.design, self._response.family
        if not len(recipe.sources):
            products = self._bends().sum(axis=0)
        elif self._by_row is not None:
            products = self._at_rows(_hessian, True)
        else:
            function = partial(_weighted_products, origin_of(design.origin, recipe.sources))
            products = design.x.reduce([Job(recipe.sources, function, True)], [self._bends()])[0]
        hessian: Floats = recipe.matrix.T @ (recipe.matrix.T @ products).T
        if isinstance(family, Multiresponse):
            hessian[: self._first, : self._first] += family.gauge
        return hessian

    def _hessian_by_columns(self) -> Floats:
        """For a loss that couples its rows. Each batch of columns comes here, and is bent."""
        recipe, n, size = self._recipe, self._design.n, len(self._beta)
        step, hessian = max(_BATCH_ENTRIES // n, LANES), np.empty((size, size))
        for first in range(0, size, step):
            units = np.eye(size, min(step, size - first), -first)
            lines = np.zeros((units.shape[1], self._response.rows))
            lines[:, :n] = recipe.predict(units).T
            _bend_each(self._response.family, self._curvature, lines)
            hessian[:, first : first + step] = recipe.scores(lines[:, :n].T[:, None])
        return hessian

    def _bends(self) -> Floats:
        """Rows by responses by responses."""
        count, n, rows = self._design.responses, self._design.base.n, self._response.rows
        bends, family = np.zeros((n, count, count)), self._response.family
        if isinstance(family, Multiresponse) and family.is_multinomial:
            shares = self._curvature[rows:].reshape(count, -1)[:, :n].T
            bends -= family.weights[:n, None, None] * shares[:, :, None] * shares[:, None]
        bends[:, range(count), range(count)] = self._curvature[:rows].reshape(count, -1)[:, :n].T
        return bends
