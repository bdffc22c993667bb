"""The forms in which users hold data."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse


def read_only(array):
    return np.broadcast_to(array, array.shape)


def repeated_unsorted(x):
    """CSC with 64-bit indices, each entry split in two and each column's rows reversed."""
    tidy = sparse.csc_array(x[::-1])
    untidy = sparse.csc_array(x.shape)
    untidy.data = tidy.data.repeat(2) / 2
    untidy.indices = (len(x) - 1 - tidy.indices).repeat(2).astype(np.int64)
    untidy.indptr = 2 * tidy.indptr.astype(np.int64)
    return untidy


DENSE_FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda x: x.repeat(2, axis=1)[:, ::2],
    "read-only": read_only,
    "float32": lambda x: x.astype(np.float32),
    "big-endian": lambda x: x.astype(">f8"),
    "masked": np.ma.masked_array,
    "int8": lambda x: x.astype(np.int8),
    "object": lambda x: x.astype(object),
    "list": np.ndarray.tolist,
    "pandas": pd.DataFrame,
    "nullable": lambda x: pd.DataFrame(x).astype({0: "Int64", 1: "Float32", 2: object}),
    "arrow": lambda x: pd.DataFrame(x).astype("double[pyarrow]"),
    "pandas sparse": lambda x: pd.DataFrame(x).astype(pd.SparseDtype(float, 0)),
    "pandas sparse, other fill": lambda x: pd.DataFrame(x).astype(pd.SparseDtype(float, 1)),
    "pandas, partly sparse": lambda x: pd.DataFrame(x).astype(
        {1: "Sparse[int]", **dict.fromkeys(range(2, 6), pd.SparseDtype(float, 0))}
    ),
    "polars": lambda x: pl.DataFrame(x).cast({"column_0": pl.Int16}),
}
SPARSE_FORMS = {
    "csr_matrix": sparse.csr_matrix,
    **{
        name: lambda x, name=name: sparse.coo_array(x).asformat(name)
        for name in ("bsr", "coo", "csc", "dok", "lil")
    },
    "sparse integers": lambda x: sparse.csc_array(x.astype(np.int8)),
    "untidy csc": repeated_unsorted,
}
X_FORMS = DENSE_FORMS | SPARSE_FORMS
Y_FORMS = {
    "column": lambda y: y[:, None],
    "list": np.ndarray.tolist,
    "read-only": read_only,
    "frame": pd.DataFrame,
    "nullable": lambda y: pd.Series(y, dtype="Float64"),
    "arrow": lambda y: pd.Series(y, dtype="double[pyarrow]"),
    "sparse series": lambda y: pd.Series(y, dtype=pd.SparseDtype(float, 0)),
    "polars": pl.Series,
}
TABLE_FORMS = Y_FORMS | {
    "column": np.asfortranarray,
    "nullable": lambda y: pd.DataFrame(y, dtype="Float64"),
    "arrow": X_FORMS["arrow"],
    "sparse series": sparse.csr_array,
    "polars": pl.DataFrame,
}


def contents(value):
    if isinstance(value, sparse.csc_array):
        return pickle.dumps((value.data, value.indices, value.indptr))
    return pickle.dumps(value.toarray() if sparse.issparse(value) else np.asarray(value))


def with_entry(values, value):
    """With this value in row 5."""
    return np.where(np.arange(len(values)) == 5, value, values.T).T
