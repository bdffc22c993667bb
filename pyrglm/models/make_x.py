"""A data frame as a matrix of predictors, with one indicator column for every level of a factor."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.frames import list_some
from pyrglm.inputs.labels import as_labels, spelt
from pyrglm.inputs.options import flag, suggests_arguments
from pyrglm.inputs.tables import NUMBERS, as_frame, content
from pyrglm.warn import warn


class TrainAndTest(NamedTuple):
    """Two matrices with the same columns."""

    x: Any
    xtest: Any


class _Block(NamedTuple):
    """The entries that one column of the data becomes, over the rows of both frames."""

    names: list[Hashable]
    rows: Ints | slice
    columns: Ints | int
    values: Floats

    def listed(self) -> tuple[Ints, Ints, Floats]:
        """The rows, columns and values of a sparse matrix."""
        if isinstance(self.rows, np.ndarray):
            return self.rows, np.asarray(self.columns), self.values
        rows = np.flatnonzero(self.values)
        return rows, np.zeros_like(rows), self.values[rows]


@suggests_arguments
def make_x(train: Any, test: Any = None, na_impute: bool = False, sparse: bool = False) -> Any:
    """Turn a data frame into predictors: numbers stay, and each level of a factor gets a column.

    Text, categorical and boolean columns are factors. A level's column is 0 or 1 and is named
    column + level. No level is dropped, since the penalty makes the fit unique.

    Parameters
    ----------
    train : pandas or Polars frame, dict of columns, or array
        The training data.
    test : the same, optional
        More rows, matched by column name. Levels are taken from both.
    na_impute : bool
        Fill missing values with the training means: for a factor, the shares of its levels.
        Otherwise they are NaN, in every column of a factor.
    sparse : bool
        Give a SciPy CSC array, with the names in its attribute `columns`, not a pandas frame.

    Returns
    -------
    The matrix, or with `test` a pair with the fields `x` and `xtest`.

    Examples
    --------
    >>> pyrglm.make_x({"dose": [1, None, 3], "arm": ["B", "A", "B"]}, na_impute=True)
       dose  armA  armB
    0   1.0   0.0   1.0
    1   2.0   1.0   0.0
    2   3.0   0.0   1.0
    """
    na_impute, sparse = flag(na_impute, "na_impute"), flag(sparse, "sparse")
    frames = [as_frame(train, "train")]
    if test is not None:
        frames.append(as_frame(test, "test"))
        if missing := [name for name in frames[0] if name not in frames[1]]:
            raise ValueError(f"test lacks columns that train has: {list_some(missing)}.")
    blocks = [_encode(name, [frame[name] for frame in frames], na_impute) for name in frames[0]]
    names = [name for block in blocks for name in block.names]
    stacked = _assemble(blocks, (sum(map(len, frames)), len(names)), sparse)
    n = len(frames[0])
    x = _labelled(stacked[:n], names, frames[0].index)
    return x if test is None else TrainAndTest(x, _labelled(stacked[n:], names, frames[1].index))


def _encode(name: Hashable, parts: list[Any], impute: bool) -> _Block:
    kinds = [kind for part in parts if (kind := content(part, name))]
    if impute and not parts[0].count():
        raise ValueError(f"Column {name!r} of train is all missing, so it has no mean to impute.")
    if NUMBERS.issuperset(kinds):
        return _numbers(name, parts, impute)
    if NUMBERS.intersection(kinds) and "categorical" not in kinds:
        raise TypeError(f"Column {name!r} holds numbers in only one of train and test.")
    return _indicators(name, parts, _levels(name, parts, kinds[0] == "boolean"), impute)


def _numbers(name: Hashable, parts: list[Any], impute: bool) -> _Block:
    values = np.concatenate([part.to_numpy(dtype=np.float64, na_value=np.nan) for part in parts])
    if impute:
        values[np.isnan(values)] = np.nanmean(values[: len(parts[0])])
    return _Block([name], slice(None), 0, values)


def _levels(name: Hashable, parts: list[Any], boolean: bool) -> list[Any]:
    """Declared levels in their own order, used or not; then the others, sorted as in R."""
    declared: list[Any] = [False, True] if boolean else []
    found = []
    for part in parts:
        if _is_declared(part):
            declared += part.dtype.categories.tolist()
        else:
            found += part.dropna().unique().tolist()
    if found:
        found = as_labels(found, f"Column {name!r}", None).levels.tolist()
    levels = list(dict.fromkeys(declared + found))
    if not levels:
        raise ValueError(f"Column {name!r} is all missing, and has no levels.")
    if len(levels) == 1:
        warn(f"Column {name!r} has a single level, so its indicator is constant.")
    return levels


def _indicators(name: Hashable, parts: list[Any], levels: list[Any], impute: bool) -> _Block:
    position = {level: k for k, level in enumerate(levels)}
    coded = [
        np.array([*(position[label] for label in labels.tolist()), -1])[codes]
        for codes, labels in map(_coded, parts)
    ]
    fill = np.full(len(levels), np.nan)
    if impute:
        counts = np.bincount(coded[0] + 1, minlength=len(levels) + 1)[1:]
        fill = counts / counts.sum()
    codes = np.concatenate(coded)
    known, missing = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
    return _Block(
        [f"{name}{spelt(level)}" for level in levels],
        np.append(known, missing.repeat(len(levels))),
        np.append(codes[known], np.tile(np.arange(len(levels)), len(missing))),
        np.append(np.ones(len(known)), np.tile(fill, len(missing))),
    )


def _coded(part: Any) -> tuple[Ints, Any]:
    return (part.array.codes, part.dtype.categories) if _is_declared(part) else part.factorize()


def _is_declared(part: Any) -> bool:
    return bool(part.dtype.name == "category")


def _assemble(blocks: list[_Block], shape: tuple[int, int], sparse: bool) -> Any:
    starts = np.cumsum([0, *(len(block.names) for block in blocks[:-1])])
    if sparse:
        rows, columns, values = zip(*(block.listed() for block in blocks), strict=True)
        shifted = [each + start for each, start in zip(columns, starts, strict=True)]
        places = np.concatenate(rows), np.concatenate(shifted)
        matrix = csc_array((np.concatenate(values), places), shape=shape)
        matrix.eliminate_zeros()
        return matrix
    dense = np.zeros(shape, order="F")
    for block, start in zip(blocks, starts, strict=True):
        dense[block.rows, start + block.columns] = block.values
    return dense


def _labelled(matrix: Any, names: list[Hashable], index: Any) -> Any:
    import pandas as pd

    if isinstance(matrix, np.ndarray):
        return pd.DataFrame(matrix, index=index, columns=names, copy=False)
    matrix.columns = tuple(names)
    return matrix
