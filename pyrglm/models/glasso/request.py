"""The arguments of the graphical lasso, read into the solver's problem."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.graph.problem import Problem, symmetrise
from pyrglm.graph.starts import Matrices
from pyrglm.inputs.columns import as_positions, per_column
from pyrglm.inputs.frames import Names, column_names
from pyrglm.inputs.options import number
from pyrglm.inputs.squares import ASYMMETRY, as_square, require_symmetric
from pyrglm.inputs.values import as_dense_numbers, require_finite_matrix
from pyrglm.models.running import tightened

_EXTREME = 1e290  # of a variance or its reciprocal


class Penalty(NamedTuple):
    rho: float | Floats  # a number, a vector or a symmetric matrix
    zero: Ints | None  # pairs, in rows
    on_diagonal: bool

    def matrix(self, p: int) -> Floats:
        """Every entry's penalty. It is infinite where a zero is forced."""
        rho = np.asarray(self.rho)
        penalties = np.outer(np.sqrt(rho), np.sqrt(rho)) if rho.ndim == 1 else np.full((p, p), rho)
        if not self.on_diagonal:
            np.fill_diagonal(penalties, 0)
        if self.zero is not None:
            rows, columns = self.zero.T
            penalties[rows, columns] = penalties[columns, rows] = np.inf
        return penalties


def read_symmetric(
    value: Any, name: str, columns: Names | None = None, p: int | None = None
) -> Floats:
    """A fresh, exactly symmetric matrix. A labelled one is put in the order of `columns`."""
    advice = " For data, pass numpy.cov(x, rowvar=False), or call cv_glasso." * (name == "s")
    matrix = as_square(value, name, advice, columns, p)
    view = matrix.T if matrix.flags.f_contiguous else matrix[:]
    view = view if view.flags.c_contiguous and view.flags.aligned else view.copy()
    view.setflags(write=False)  # so that one compiled variant serves
    symmetric = np.empty(matrix.shape)
    if not symmetrise(view, symmetric, np.empty(len(matrix))) <= ASYMMETRY:
        require_symmetric(matrix, name, columns or column_names(value))
    return symmetric


def read_rho(rho: Any, columns: Names | None, p: int) -> float | Floats:
    if isinstance(rho, float | int):
        return number(rho, "rho", 0)
    if isinstance(rho, dict):
        values = per_column(rho, "rho", columns, p, np.nan)
    elif (values := as_dense_numbers(rho, "rho")).size == 1:
        return number(values.item(), "rho", 0)
    elif values.ndim == 2 and min(values.shape) > 1:
        values = read_symmetric(rho, "rho", columns, p)
    elif values.size == p:
        values = per_column(rho, "rho", columns, p, np.nan)
    else:
        raise ValueError(
            f"rho has {values.size} values, but s has {p} variables. It takes one number, one for "
            "each variable, or a matrix; glassopath fits several numbers in turn."
        )
    if len(wrong := np.argwhere((values < 0) | np.isinf(values))):
        place = ", ".join(map(str, wrong[0]))
        raise ValueError(
            f"rho must be finite and not negative, but rho[{place}] is {values[tuple(wrong[0])]}."
        )
    return values


def read_zero(zero: Any, columns: Names | None, p: int) -> Ints | None:
    """Pairs of positions, in rows."""
    if zero is None:
        return None
    zero = list(zero) if isinstance(zero, set | frozenset | zip) else zero
    pairs = np.array(zero, dtype=object)
    if not pairs.size:
        return None
    if pairs.shape[-1:] != (2,) or pairs.ndim > 2 or isinstance(pairs.flat[0], bool | list | tuple):
        raise ValueError(
            "zero must be a pair of variables, or have a pair in each row. For a mask, pass "
            "numpy.argwhere(mask)."
        )
    positions = as_positions(pairs, "zero", columns, p)
    if len(positions) != pairs.size:
        raise ValueError("zero has a name that several variables share; use positions.")
    positions = positions.reshape(-1, 2)
    if len(same := np.flatnonzero(positions[:, 0] == positions[:, 1])):
        raise ValueError(
            f"Row {same[0]} of zero pairs a variable with itself, but the diagonal of a precision "
            "matrix cannot be 0."
        )
    return positions


def read_tolerance(kkt_tol: Any, thr: Any) -> float:
    return tightened(number(kkt_tol, "kkt_tol", 0), number(thr, "thr", 0))


def read_start(w_init: Any, wi_init: Any, columns: Names | None, p: int) -> Matrices:
    """R's own wi is not quite symmetric, and serves all the same."""
    if w_init is None or wi_init is None:
        raise ValueError("A warm start needs both w_init and wi_init.")
    wi = as_dense_numbers(wi_init, "wi_init")
    if wi.shape != (p, p):
        raise ValueError(f"wi_init has the shape {wi.shape}, but there are {p} variables.")
    require_finite_matrix(wi, "wi_init")
    return Matrices(read_symmetric(w_init, "w_init", columns, p), wi)


def make_problem(s: Floats, penalty: Penalty, columns: Names | None, approx: bool) -> Problem:
    p, rho = len(s), penalty.rho
    if penalty.zero is not None or getattr(rho, "ndim", 0) == 2:
        limits, factors = penalty.matrix(p), np.ones(p)
        diagonal = limits.diagonal().copy()
    elif isinstance(rho, float):
        vectors = np.empty((2, p))
        vectors[0], vectors[1] = rho, 1.0
        limits, diagonal, factors = vectors[:1], vectors[0], vectors[1]
    else:
        factors, diagonal = np.sqrt(rho), rho.copy()
        limits = factors[None]
    if approx or not penalty.on_diagonal:
        diagonal = np.zeros(p)
    own = s.diagonal()
    variances = own + diagonal
    if approx:
        variances[own == 0] = 1.0  # a constant takes no part in any regression
    least, most = variances[variances.argmin()], variances[variances.argmax()]
    if own[own.argmin()] < 0 or not 1 / _EXTREME < least <= most < _EXTREME:
        _refuse_variances(own, variances, columns)
    return Problem(s, limits, factors, diagonal, variances, 1 / np.sqrt(variances))


def _refuse_variances(own: Floats, variances: Floats, columns: Names | None) -> None:
    j = int(np.argmax((own < 0) | (variances <= 1 / _EXTREME) | (variances >= _EXTREME)))
    variable = f"variable {j}" + ("" if columns is None else f" ({columns[j]!r})")
    if own[j] < 0:
        raise ValueError(f"s is not a covariance matrix: {variable} has the variance {own[j]:g}.")
    if variances[j] == 0:
        raise ValueError(
            f"There is no solution: {variable} has no variance and no penalty on the diagonal, so "
            "its precision would be infinite. Drop it, or penalise the diagonal."
        )
    raise ValueError(f"The variance of {variable} is too extreme ({variances[j]:g}); rescale it.")
