"""R's vectors, matrices, data frames and lists as NumPy, SciPy and pandas objects."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pyrglm.inputs.survival import Surv, surv
from pyrglm.interop.glmnet_from_r import read_cv_glmnet, read_glmnet
from pyrglm.interop.r_matrices import is_matrix_class, read_matrix
from pyrglm.interop.rds_parsing import RValue

_VECTORS = ("LGL", "INT", "REAL", "CPLX", "STR")
# Classes that only change how R prints or indexes their values.
_TRANSPARENT = {
    *("AsIs", "array", "basis", "bs", "ftable", "list", "matrix", "mts", "noquote", "ns"),
    *("numeric", "integer", "poly", "table", "ts", "xtabs", "labelled", "haven_labelled"),
}
_IN_WORDS = {
    **dict.fromkeys(("CLO", "BUILTIN", "SPECIAL"), "a function"),
    **dict.fromkeys(("ENV", "GLOBALENV", "BASEENV", "EMPTYENV", "NAMESPACE"), "an environment"),
    **dict.fromkeys(("LANG", "SYM", "EXPR"), "a piece of R code"),
    "CHAR": "a raw vector",
}
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


class UnreadableError(ValueError):
    """It names the object."""


def converted(value: RValue, name: str) -> Any:
    """`name` is what R would call the value, for errors."""
    try:
        return _converted(value, name)
    except UnreadableError:
        raise
    except KeyError as error:
        raise UnreadableError(f"Cannot read {name}: it lacks the field {error}.") from None
    except (ValueError, TypeError, LookupError) as error:
        raise UnreadableError(f"Cannot read {name}: {str(error).rstrip('.')}.") from error


def _converted(value: RValue, name: str) -> Any:
    if value.kind == "NILVALUE":
        return None
    for kind, read in _MODELS.items():
        if kind in value.classes:
            return read(value)
    if "data.frame" in value.classes:
        return _frame(value, name)
    if value.kind == "S4" and is_matrix_class(value.classes[0]):
        matrix, rows, columns = read_matrix(value)
        if isinstance(matrix, np.ndarray):
            return _labelled(matrix, rows, columns)
        if columns is not None:
            matrix.columns = tuple(columns)  # as `make_x` names a sparse matrix
        return matrix
    if value.kind == "VEC" and _is_plain(value):
        return _list(value, name)
    values = _column(value)
    if "dim" in value.attributes and isinstance(values, np.ndarray):
        return _array(value, values)
    if (names := value.texts("names")) is not None:
        return pd.Series(values, _index(names))
    return values.item() if isinstance(values, np.ndarray) and len(values) == 1 else values


def _is_plain(value: RValue) -> bool:
    return not value.classes or value.classes[0] in _TRANSPARENT


def _list(value: RValue, name: str) -> Any:
    names = value.texts("names") or []
    if names and all(names) and len(set(names)) == len(names):
        pairs = zip(names, value.data, strict=True)
        return {key: converted(item, f"{name}${key}") for key, item in pairs}
    return [converted(item, f"{name}[[{k}]]") for k, item in enumerate(value.data, 1)]


def _column(value: RValue) -> Any:
    """A flat array, of NumPy or of pandas. Missing numbers and booleans are NaN."""
    classes = value.classes
    if value.kind in _VECTORS:
        values = value.data
        if "factor" in classes:
            codes, levels = np.ma.filled(values, 0) - 1, pd.Index(value.texts("levels") or [])
            if levels.hasnans:  # R's addNA
                levels = levels.fillna("<NA>")
            return pd.Categorical.from_codes(codes, levels, "ordered" in classes)
        if np.ma.is_masked(values):
            values = values.astype(np.float64).filled(np.nan)
        elif value.kind == "INT":
            values = values.astype(np.int64)
        elif value.kind == "REAL":
            values = np.where(np.isnan(values), np.nan, values)  # R's NA is a signalling NaN
        if "Date" in classes:
            return pd.to_datetime(np.floor(values), unit="D").array
        if "POSIXct" in classes:
            zone = (value.texts("tzone") or [""])[0] or "UTC"
            return pd.to_datetime(values, unit="s", utc=True).round("us").tz_convert(zone).array
        if "difftime" in classes:
            return pd.to_timedelta(values * _SECONDS[value.attributes["units"].item()], "s").array
        if _is_plain(value):
            return values
    what = f"of the class {classes[0]!r}" if classes else _IN_WORDS.get(value.kind, value.kind)
    raise ValueError(
        f"it is {what}. pyrglm reads vectors, matrices, data frames, lists, Surv objects, and "
        "the fits of glmnet and cv.glmnet"
    )


def _array(value: RValue, flat: np.ndarray) -> Any:
    array, names = flat.reshape(value.texts("dim") or -1, order="F"), _dimnames(value)
    if array.ndim == 1 and names[0] is not None:
        return pd.Series(array, _index(names[0]))
    return _labelled(array, *names) if array.ndim == 2 else array


def _dimnames(value: RValue) -> list[Any]:
    if (names := value.attributes.get("dimnames")) is None:
        return [None] * len(value.texts("dim") or ())
    return [None if side.kind == "NILVALUE" else side.data.tolist() for side in names.data]


def _labelled(matrix: np.ndarray, rows: list[Any] | None, columns: list[Any] | None) -> Any:
    if columns is None:
        return matrix
    return pd.DataFrame(matrix, None if rows is None else _index(rows), columns, copy=False)


def _index(labels: list[Any]) -> pd.Index:
    """R's automatic row names, 1 to n, become pandas' own."""
    if all(str(label) == str(k) for k, label in enumerate(labels, 1)):
        return pd.RangeIndex(len(labels))
    return pd.Index(labels)


def _frame(value: RValue, name: str) -> pd.DataFrame:
    """A column that is itself a table gives several, named as R prints them."""
    rows = value.texts("row.names") or []
    is_counted = len(rows) == 2 and rows[0] is None
    index = pd.RangeIndex(abs(rows[1])) if is_counted else _index(rows)
    titles, columns = [], []
    for title, column in zip(value.texts("names") or [], value.data, strict=True):
        for suffix, values in _parts(column, f"{name}${title}"):
            titles.append(f"{title}{suffix}")
            columns.append(values)
    return pd.DataFrame(dict(enumerate(columns)), index).set_axis(titles, axis=1)


def _parts(column: RValue, name: str) -> list[tuple[str, Any]]:
    values = converted(column, name)
    if isinstance(values, Surv):
        values = pd.DataFrame(np.asarray(values), columns=_dimnames(column)[1])
    elif isinstance(values, np.ndarray) and values.ndim == 2:
        values = pd.DataFrame(values, columns=range(1, values.shape[1] + 1))
    if isinstance(values, pd.DataFrame):
        is_one = values.shape[1] == 1  # as from R's scale
        return [("" if is_one else f".{key}", part.array) for key, part in values.items()]
    if isinstance(values, dict | list):
        items = values.values() if isinstance(values, dict) else values
        return [("", np.fromiter(items, object, len(values)))]
    return [("", _column(column))]


def _surv(value: RValue) -> Surv:
    if (kind := value.attributes["type"].item()) not in ("right", "counting"):
        raise ValueError(f"it is a Surv of the type {kind!r}, and not 'right' or 'counting'")
    strata = value.attributes.get("strata")
    return surv(*value.shaped().T, strata=None if strata is None else _column(strata))


_MODELS: dict[str, Callable[[RValue], Any]] = {
    "cv.glmnet": read_cv_glmnet,
    "glmnet": read_glmnet,
    "Surv": _surv,
}
