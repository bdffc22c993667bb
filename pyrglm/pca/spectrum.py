"""The Gram matrix in its eigenbasis, found from the shorter side of the data."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats

_ROUNDING = 1e-28  # an eigenvalue under this share of the largest is 0
_SQUARES_SUFFICE = 1e-6  # a weaker component would lose digits to the squaring of x


class Spectrum(NamedTuple):
    """G is the Gram matrix over `top`, its largest eigenvalue."""

    top: float
    trace: float  # of G
    values: Floats  # of G, descending
    start: Floats  # (p, k): the leading eigenvectors
    lines: Floats | None  # (p, r), with orthogonal columns, and lines @ lines.T = G
    times: Callable[[Floats], Floats]  # the product with G


def of_rows(x: Floats, k: int) -> Spectrum:
    """For a dense matrix of any shape. The shorter side is squared."""
    is_wide = x.shape[0] < x.shape[1]
    values, vectors = _descending(*np.linalg.eigh(x @ x.T if is_wide else x.T @ x))
    if values[k - 1] < _SQUARES_SUFFICE * values[0]:
        short = x if is_wide else np.linalg.qr(x, mode="r")
        _, roots, rows = np.linalg.svd(short, full_matrices=False)
        return of_eigenpairs(roots**2, rows.T, k)
    if not is_wide:
        return of_eigenpairs(values, vectors, k)
    top = values[0]
    lines, values = x.T @ (vectors / np.sqrt(top)), np.maximum(values / top, 0.0)
    return _with_lines(top, values, lines[:, :k] / np.sqrt(values[:k]), lines)


def of_gram(gram: Floats, k: int) -> Spectrum:
    return of_eigenpairs(*_descending(*np.linalg.eigh(gram)), k)


def of_eigenpairs(values: Floats, vectors: Floats, k: int) -> Spectrum:
    top = values[0]
    values = np.maximum(values / top, 0.0)
    return _with_lines(top, values, vectors[:, :k], np.multiply(vectors, values**0.5, order="C"))


def of_products(times: Callable[[Floats], Floats], trace: float, p: int, k: int) -> Spectrum:
    """The leading k eigenpairs alone, by Lanczos steps, for x too large to factor."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    gram = LinearOperator((p, p), lambda v: times(v.reshape(p, 1)), dtype=np.float64)
    first = np.random.default_rng(0).normal(size=p)
    values, vectors = _descending(*eigsh(gram, k, v0=first, which="LA"))
    top = values[0]
    values = np.maximum(values / top, 0.0)
    return Spectrum(top, trace / top, values, _signed(vectors), None, lambda b: times(b) / top)


def shrunken_start(spectrum: Spectrum, beta: float) -> Floats:
    """The best B for the leading eigenvectors under a ridge alone."""
    values = spectrum.values[: spectrum.start.shape[1]]
    return spectrum.start * (values / (values + beta) if beta else 1.0)


def spanned_start(spectrum: Spectrum) -> Floats:
    """The leading eigenvectors, with 0 for those beyond the rank, which rounding alone chose."""
    return spectrum.start * (spectrum.values[: spectrum.start.shape[1]] > _ROUNDING)


def line_lengths(lines: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", lines, lines))


def polar(matrix: Floats) -> tuple[Floats, Floats]:
    """The nearest matrix with orthonormal columns, and the singular values."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right, values


def _with_lines(top: float, values: Floats, start: Floats, lines: Floats) -> Spectrum:
    def times(b: Floats) -> Floats:
        return lines @ (b.T @ lines).T

    return Spectrum(float(top), float(values.sum()), values, _signed(start), lines, times)


def _descending(values: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    return values[::-1], vectors[:, ::-1]


def _signed(vectors: Floats) -> Floats:
    """With each column's largest entry positive. Of near ties, the first counts."""
    sizes = np.abs(vectors)
    leading = (sizes >= (1 - 1e-8) * sizes.max(axis=0)).argmax(axis=0)
    return np.multiply(vectors, np.sign(vectors[leading, np.arange(len(leading))]), order="C")
