"""Products with centred columns in plain NumPy, for checks that must not rest on the solver."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Bools, Floats, Matrix
from pyrglm.blocks import Blocks, Source
from pyrglm.blocks.moments import column_moments

_TILE = 1 << 18
_TILE_COLUMNS = 256


class CentredColumns:
    """x less its weighted column means (or x itself), used one bounded tile at a time.

    Tiles are centred before any product, so large means cost no digits. A sparse column that is
    mostly zero has a mean under its standard deviation, and is centred after the product.
    """

    def __init__(self, x: Matrix, shares: Floats, centre: bool) -> None:
        self._x = x
        p = x.shape[1]
        self._tiled = np.ones(p, dtype=bool)
        squares = np.zeros(p)
        mean = x.T @ shares
        if not isinstance(x, np.ndarray):
            self._tiled = _with_data(x, np.ones(x.nnz)).T @ shares > 0.5
            squares = np.where(self._tiled, 0.0, _with_data(x, x.data**2).T @ shares - mean**2)
        self.centres = mean
        drift = np.zeros(p)
        low, high = np.full(p, np.inf), np.full(p, -np.inf)
        for rows, columns, tile in self._tiles(self._tiled):
            drift[columns] += shares[rows] @ tile
            squares[columns] += shares[rows] @ tile**2
            counted = tile[shares[rows] > 0]
            low[columns] = np.minimum(low[columns], counted.min(axis=0, initial=np.inf))
            high[columns] = np.maximum(high[columns], counted.max(axis=0, initial=-np.inf))
        self.sd = np.sqrt(np.maximum(squares - drift**2, 0.0))
        self.varies: Bools = np.where(self._tiled, high > low, squares > 0)
        self.means = mean + drift
        self.centres = self.means * centre

    def times(self, beta: Floats) -> Floats:
        """(n, ...), for coefficients of shape (p, ...)."""
        shape, beta = beta.shape[1:], beta.reshape(len(beta), -1)
        product = np.zeros((self._x.shape[0], beta.shape[1]))
        for rows, columns, tile in self._tiles(self._tiled & beta.any(axis=1)):
            product[rows] += tile @ beta[columns]
        if not self._tiled.all():
            rest = np.where(self._tiled[:, None], 0.0, beta)
            product += self._x @ rest - self.centres @ rest
        return product.reshape(-1, *shape)

    def transposed_times(self, residuals: Floats, wanted: Bools) -> Floats:
        """(p, ...), for residuals of shape (n, ...); columns that are not wanted get 0."""
        shape, residuals = residuals.shape[1:], residuals.reshape(len(residuals), -1)
        product = np.zeros((self._x.shape[1], residuals.shape[1]))
        if (rest := wanted & ~self._tiled).any():
            product[rest] = (self._x.T @ residuals)[rest]
            product[rest] -= np.outer(self.centres[rest], residuals.sum(axis=0))
        for rows, columns, tile in self._tiles(self._tiled & wanted):
            product[columns] += tile.T @ residuals[rows]
        return product.reshape(-1, *shape)

    def _tiles(self, wanted: Bools) -> Iterator[tuple[slice, np.ndarray, Floats]]:
        x, positions = self._x, np.flatnonzero(wanted)
        n = x.shape[0]
        width = max(_TILE // n, _TILE_COLUMNS if isinstance(x, np.ndarray) else 1)
        for first in range(0, len(positions), width):
            columns = positions[first : first + width]
            if not isinstance(x, np.ndarray):
                yield slice(None), columns, x[:, columns].toarray() - self.centres[columns]
                continue
            height = _TILE // len(columns)
            for start in range(0, n, height):
                rows = slice(start, start + height)
                yield rows, columns, x[rows, columns] - self.centres[columns]


class CentredBlocks(CentredColumns):
    """The same for x in blocks, with a pass for each product."""

    def __init__(self, x: Blocks, shares: Floats, centre: bool) -> None:
        self._blocks, moments = x, column_moments(x, shares)
        self.sd = np.sqrt(moments.variances)
        self.varies, self.means = self.sd > 0, moments.pivot + moments.lift
        self.centres = self.means * centre

    def times(self, beta: Floats) -> Floats:
        flat = beta.reshape(len(beta), -1)
        used = np.flatnonzero(flat.any(axis=1))
        return self._blocks.times(flat[used], used, self.centres).reshape(-1, *beta.shape[1:])

    def transposed_times(self, residuals: Floats, wanted: Bools) -> Floats:
        flat = residuals.reshape(len(residuals), -1)
        product = np.zeros((len(wanted), flat.shape[1]))
        product[wanted] = self._blocks.transposed_times(flat, wanted.nonzero()[0], self.centres)
        return product.reshape(-1, *residuals.shape[1:])


def centred_columns(x: Source, shares: Floats, centre: bool) -> CentredColumns:
    if isinstance(x, Blocks):
        return CentredBlocks(x, shares, centre)
    return CentredColumns(x, shares, centre)


def _with_data(x: csc_array, data: Floats) -> csc_array:
    return csc_array((data, x.indices, x.indptr), shape=x.shape)
