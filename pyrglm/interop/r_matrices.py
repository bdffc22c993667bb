"""The matrices of R's Matrix package."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from pyrglm.interop.rds_parsing import RValue

# Numbers, booleans or a pattern; general, symmetric or triangular; by column, row or triplet.
_CLASSES = re.compile(r"[dln]([gst][CRT]|di|ge)Matrix")


def is_matrix_class(name: str) -> bool:
    return _CLASSES.fullmatch(name) is not None


def read_matrix(value: RValue) -> tuple[Any, list[str] | None, list[str] | None]:
    """A sparse array of floats, or a dense one for R's dense class; its row and column names."""
    slots, (content, form, layout) = value.attributes, list(value.classes[0][:3])
    n, p = shape = tuple(slots["Dim"].data.tolist())
    rows, columns = (
        None if side.kind == "NILVALUE" else side.data.tolist() for side in slots["Dimnames"].data
    )
    stored = {name: slots[name].data for name in "ijpx" if name in slots}
    if "x" in stored:
        entries = np.ma.filled(stored["x"].astype(np.float64), np.nan)
    else:
        entries = np.ones(len(stored["j" if layout == "R" else "i"]))
    if layout == "e":
        return entries.reshape(shape, order="F"), rows, columns

    matrix: Any
    if layout == "i":
        matrix = sparse.coo_array((entries, (np.arange(len(entries)),) * 2), (n, p))
    elif layout == "T":
        matrix = sparse.coo_array((entries, (stored["i"], stored["j"])), (n, p))
    else:
        kind, index = (sparse.csc_array, "i") if layout == "C" else (sparse.csr_array, "j")
        matrix = kind((entries, stored[index], stored["p"]), (n, p))
        matrix.check_format()
    if form == "s":
        matrix = matrix + (sparse.triu(matrix, 1) + sparse.tril(matrix, -1)).T
        rows, columns = rows or columns, columns or rows
    if value.texts("diag") == ["U"]:
        matrix = matrix + sparse.eye_array(n)
    matrix = sparse.csc_array(matrix)
    matrix.eliminate_zeros()
    if content != "d":  # repeated triplets were summed
        matrix.data = np.sign(matrix.data)
    return matrix, rows, columns
