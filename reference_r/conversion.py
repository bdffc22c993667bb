"""Values and names between Python and R. Values cross as data, never as text to be parsed."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reference_r.runtime import defined, exported, robjects

# R wants to see the arguments of a callback, so the Python function hides behind a closure.
_AS_CLOSURE = "function(callback) function(...) callback(list(...))"
# R does not keep a Python function alive, and a fit may call it again at any time.
_CALLBACKS: list[Any] = []


def r_name(name: str) -> str:
    """`lambda_min_ratio` is `lambda.min.ratio`, and `lambda_` is `lambda`."""
    return name.rstrip("_").replace("_", ".")


def to_r(value: Any) -> Any:
    """Convert a scalar, array, sparse matrix, Categorical, mapping or function."""
    r = robjects()
    if value is None:
        return r.NULL
    if isinstance(value, r.rinterface.Sexp):
        return value
    if isinstance(value, Mapping):
        return r.ListVector([(name, to_r(item)) for name, item in value.items()])
    if callable(value):
        return _function_to_r(value)
    if sparse.issparse(value):
        return _sparse_to_r(value)
    if isinstance(getattr(value, "dtype", None), pd.CategoricalDtype):
        labels = pd.Categorical(value)
        return exported("base", "factor")(to_r(np.asarray(labels)), levels=to_r(labels.categories))
    return _array_to_r(np.asarray(value))


def from_r(value: Any) -> Any:
    """Convert to NumPy, SciPy or pandas. A named list is a dict; a scalar is an array of one."""
    r = robjects()
    if value is r.NULL:
        return None
    value = r.default_converter.rpy2py(value)
    if "dgCMatrix" in value.rclass:
        entries = tuple(from_r(value.slots[name]) for name in ("x", "i", "p"))
        return sparse.csc_array(entries, shape=tuple(value.slots["Dim"]))
    if isinstance(value, r.methods.RS4):
        return from_r(exported("base", "as.matrix")(value))
    if isinstance(value, r.FactorVector):
        return pd.Categorical.from_codes(
            np.maximum(np.array(value), 0) - 1, pd.Index(list(value.levels))
        )
    if isinstance(value, r.ListVector):
        items = [from_r(item) for item in value]
        if value.names is r.NULL:
            return items
        named = dict(zip(value.names, items, strict=True))
        return pd.DataFrame(named) if isinstance(value, r.DataFrame) else named
    return _array_from_r(value)


def frame_to_r(frame: pd.DataFrame) -> Any:
    """A data frame in R, with missing values as NA. `to_r` would make it a matrix."""
    replace = exported("base", "is.na<-")
    columns = {
        name: replace(to_r(column), value=to_r(column.isna())) for name, column in frame.items()
    }
    return exported("base", "list2DF")(to_r(columns))


def labelled(matrix: Any) -> pd.DataFrame:
    """R's matrix or two-way table, dense or sparse, with its row and column names."""
    names = (from_r(exported("base", side)(matrix)) for side in ("rownames", "colnames"))
    values = from_r(matrix)
    return pd.DataFrame(
        values.toarray() if isinstance(values, sparse.csc_array) else values, *names
    )


def _array_to_r(array: np.ndarray) -> Any:
    r = robjects()
    flat = array.ravel(order="F")
    if array.dtype.kind in "fiu":
        numbers = np.ascontiguousarray(flat, dtype=np.float64).data
        vector = r.rinterface.FloatSexpVector.from_memoryview(numbers)
    elif array.dtype.kind == "b":
        vector = r.BoolVector(flat.tolist())
    else:
        vector = r.StrVector([str(item) for item in flat])
    if array.ndim > 1:
        vector.do_slot_assign("dim", r.IntVector(array.shape))
    return vector


def _array_from_r(vector: Any) -> np.ndarray:
    r = robjects()
    if isinstance(vector, r.StrVector) or not len(vector):
        flat = np.array(list(vector))
    else:
        flat = np.array(vector.memoryview()).ravel(order="F")
    if isinstance(vector, r.IntVector | r.BoolVector) and (flat == np.iinfo(np.int32).min).any():
        flat = np.where(flat == np.iinfo(np.int32).min, np.nan, flat)  # R's integer NA
    elif isinstance(vector, r.BoolVector):
        flat = flat.astype(bool)
    shape = exported("base", "dim")(vector)
    return flat if shape is r.NULL else flat.reshape(tuple(shape), order="F")


def _sparse_to_r(matrix: Any) -> Any:
    entries = sparse.coo_array(matrix, dtype=np.float64)
    return exported("Matrix", "sparseMatrix")(
        i=to_r(entries.row),
        j=to_r(entries.col),
        x=to_r(entries.data),
        dims=to_r(entries.shape),
        index1=False,
    )


def _function_to_r(function: Callable[..., Any]) -> Any:
    def callback(arguments: Any) -> Any:
        values = from_r(arguments)
        return to_r(function(**values) if isinstance(values, dict) else function(*values))

    _CALLBACKS.append(robjects().rinterface.rternalize(callback))
    return defined(_AS_CLOSURE)(_CALLBACKS[-1])
