"""Each value that JSON lacks, as a list of simpler values and back."""

import datetime as dt
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from scipy.sparse import csc_array

from pyrglm.families import Family
from pyrglm.interop.family_recipes import family_from, recipe_of
from pyrglm.results.frozen import FrozenDict


class Codec(NamedTuple):
    """`join(*split(value))` is the value again."""

    type: type
    split: Callable[[Any], Sequence[Any]]
    join: Callable[..., Any]


def _attributes(*names: str) -> Callable[[Any], list[Any]]:
    return lambda value: [getattr(value, name) for name in names]


def _as_text(kind: type) -> Codec:
    return Codec(kind, lambda value: [str(value)], kind)


def _collection(kind: type) -> Codec:
    return Codec(kind, list, lambda *items: kind(items))


def _mapping(kind: type) -> Codec:
    return Codec(kind, lambda value: list(map(list, value.items())), lambda *pairs: kind(pairs))


def _clock(kind: Any) -> Codec:
    return Codec(
        kind,
        lambda value: [value.replace(tzinfo=None).isoformat(), value.tzinfo, value.fold],
        lambda text, zone, fold: kind.fromisoformat(text).replace(tzinfo=zone, fold=fold),
    )


def _objects(shape: list[int], items: list[Any]) -> np.ndarray:
    return np.fromiter(items, object, len(items)).reshape(shape)


def _split_sparse(matrix: csc_array) -> list[Any]:
    return [list(matrix.shape), matrix.data, matrix.indices, matrix.indptr]


def _sparse(shape: list[int], *stored: Any) -> csc_array:
    matrix = csc_array(stored, shape=(shape[0], shape[1]))
    matrix.check_format()
    return matrix


def _values(column: pd.Series | pd.Index) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _index(values: Any, name: Any) -> pd.Index:
    return pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)


def _series(values: Any, index: pd.Index | None = None, name: Any = None) -> pd.Series:
    return pd.Series(values, index, values.dtype, name)


def _split_frame(frame: pd.DataFrame) -> list[Any]:
    return [frame.index, frame.columns, *(_values(column) for _, column in frame.items())]


def _frame(index: pd.Index, columns: pd.Index, *values: Any) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(map(_series, values))), pd.RangeIndex(len(index)))
    return frame.set_axis(index).set_axis(columns, axis=1)


def _in_zone(times: Any, zone: dt.tzinfo | None) -> Any:
    """From times in UTC."""
    return times if zone is None else times.tz_localize("UTC").tz_convert(zone)


# A value takes the first codec of whose type it is an instance, so subclasses come first.
CODECS = {
    "numpy scalar": Codec(np.generic, lambda value: [np.asarray(value)], lambda array: array[()]),
    "objects": Codec(np.ndarray, lambda a: [list(a.shape), a.ravel().tolist()], _objects),
    "sparse": Codec(csc_array, _split_sparse, _sparse),
    "family": Codec(Family, recipe_of, family_from),
    "tuple": _collection(tuple),
    "frozenset": _collection(frozenset),
    "frozen dict": _mapping(FrozenDict),
    "dict": _mapping(dict),
    "float": _as_text(float),
    "complex": _as_text(complex),
    "decimal": _as_text(Decimal),
    "fraction": _as_text(Fraction),
    "uuid": _as_text(UUID),
    "bytes": Codec(bytes, lambda value: [value.hex()], bytes.fromhex),
    "NA": Codec(type(pd.NA), lambda _: [], lambda: pd.NA),
    "NaT": Codec(type(pd.NaT), lambda _: [], lambda: pd.NaT),
    "pandas timestamp": Codec(
        pd.Timestamp, _attributes("asm8", "tz"), lambda at, zone: _in_zone(pd.Timestamp(at), zone)
    ),
    "pandas timedelta": Codec(pd.Timedelta, _attributes("asm8"), pd.Timedelta),
    "period": Codec(
        pd.Period, _attributes("ordinal", "freqstr"), lambda k, f: pd.Period(ordinal=k, freq=f)
    ),
    "interval": Codec(pd.Interval, _attributes("left", "right", "closed"), pd.Interval),
    "datetime": _clock(dt.datetime),
    "time": _clock(dt.time),
    "date": Codec(dt.date, lambda value: [value.isoformat()], dt.date.fromisoformat),
    "timedelta": Codec(dt.timedelta, _attributes("days", "seconds", "microseconds"), dt.timedelta),
    "zone": Codec(ZoneInfo, _attributes("key"), ZoneInfo),
    "utc offset": Codec(dt.timezone, lambda zone: [zone.utcoffset(None)], dt.timezone),
    "frame": Codec(pd.DataFrame, _split_frame, _frame),
    "series": Codec(pd.Series, lambda s: [_values(s), s.index, s.name], _series),
    "range index": Codec(
        pd.RangeIndex,
        _attributes("start", "stop", "step", "name"),
        lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    ),
    "multi-index": Codec(
        pd.MultiIndex,
        lambda index: [list(index.levels), list(map(np.asarray, index.codes)), list(index.names)],
        lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    ),
    "index": Codec(pd.Index, lambda index: [_values(index), index.name], _index),
    "categorical": Codec(
        pd.Categorical, _attributes("codes", "categories", "ordered"), pd.Categorical.from_codes
    ),
    "zoned times": Codec(
        pd.arrays.DatetimeArray,
        lambda times: [np.asarray(times.tz_convert(None)), times.tz],
        lambda times, zone: _in_zone(pd.array(times), zone),
    ),
    "pandas array": Codec(ExtensionArray, lambda a: [a.tolist(), str(a.dtype)], pd.array),
}
