"""A dense design in 16 bits an entry, whose passes read a quarter of the memory."""

import math

import numpy as np
from numpy.typing import NDArray

from pyrglm.arrays import Floats, Ints, Singles
from pyrglm.compiled.jit import kernel
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import aligned_lines
from pyrglm.designs.dense import DenseDesign
from pyrglm.designs.design import StoredDesign
from pyrglm.designs.lines import add_lines, dot_lines
from pyrglm.designs.orthonormal import OrthonormalDesign
from pyrglm.threads import in_shares, pass_threads

Shorts = NDArray[np.int16]

_UNIT = 32000.0
_TILE = 4096
_WIDEST_MIX = 20.0  # beyond this, a sketch leaves too many scores in doubt


@kernel
def _quantize(
    values: Floats, by_row: bool, root: Floats, factor: Floats, shift: Floats, out: Shorts
) -> None:
    for line in range(len(values)):
        source, target = values[line], out[line]
        if by_row:
            weight = root[line]
            for j in range(len(source)):
                entry = (get(source, j) * get(factor, j) + get(shift, j)) * weight
                put(target, j, np.int32(entry))
        else:
            scale, offset = factor[line], shift[line]
            for i in range(len(source)):
                put(target, i, np.int32((get(source, i) * scale + offset) * get(root, i)))


@kernel
def _products(
    values: Shorts, by_row: bool, lines: Ints, vector: Singles, first: int, out: Singles
) -> None:
    if by_row:
        for start in range(0, len(out), _TILE):
            add_lines(values, lines, vector, first + start, out[start : start + _TILE])
    else:
        dot_lines(values, lines[first : first + len(out)], 0, vector, out)


class Sketch:
    """W^½ Z for a centred design. Its columns have length 1, so every entry is within [-1, 1]."""

    def __init__(self, design: DenseDesign) -> None:
        values, self.by_row = design.x if design.by_row else design.x.T, design.by_row
        # Threads start anywhere in a row of x, and the last strip may reach past its end.
        count, length = len(values), values.shape[1] + 2 * LANES * self.by_row
        self._values, self._lines = aligned_lines(count, length, np.int16), np.arange(count)
        root = np.sqrt(design.weights) * _UNIT

        def quantize(part: slice) -> None:
            rows, columns = (part, slice(None)) if self.by_row else (slice(None), part)
            scaling = design.factor[columns], design.shift[columns]
            _quantize(values[part], self.by_row, root[rows], *scaling, self._values[part])

        in_shares(quantize, len(values), pass_threads(values.nbytes))
        # Bounds on the error of a product with a unit vector: from the sketch, and from its sums.
        self.error = math.sqrt(design.n) / _UNIT
        self.rounding = 6e-8 * (design.n + 4)

    def products(self, vector: Floats, out: Singles) -> None:
        """out = (W^½ Z).T @ vector, for a vector of length about 1."""
        out.fill(0.0)
        given = self._values, self.by_row, self._lines, (vector / _UNIT).astype(np.float32)
        threads = pass_threads(self._values.nbytes)
        in_shares(lambda part: _products(*given, part.start, out[part]), len(out), threads)


class MixedSketch:
    """The sketch of an orthonormal design: that of x, with its products mixed."""

    def __init__(self, design: OrthonormalDesign, inner: Sketch, growth: float) -> None:
        self._design, self._inner, self.by_row = design, inner, inner.by_row
        self._products = np.empty(design.source.inner.p, np.float32)
        self.error, self.rounding = inner.error * growth, inner.rounding * growth + 6e-8

    def products(self, vector: Floats, out: Singles) -> None:
        self._inner.products(vector, self._products)
        out[:] = self._design.mixed(self._products[self._design.source.order].astype(np.float64))


def sketch_for(design: StoredDesign) -> Sketch | MixedSketch | None:
    """A sketch, if this design allows one and there is room for it."""
    if design.is_sparse or not design.centered:
        return None
    if isinstance(design, OrthonormalDesign) and (growth := design.widest_mix) <= _WIDEST_MIX:
        inner = sketch_for(design.source.inner)
        return MixedSketch(design, inner, growth) if isinstance(inner, Sketch) else None
    return Sketch(design) if isinstance(design, DenseDesign) and design.affords_sketch() else None
