"""Which group each column belongs to."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.columns import in_column_order, names_or_default
from pyrglm.inputs.frames import Names, is_pandas
from pyrglm.inputs.labels import as_labels
from pyrglm.inputs.options import did_you_mean
from pyrglm.inputs.vectors import as_penalties


class Grouping(NamedTuple):
    """Group g has the label levels[g] and the columns order[bounds[g]:bounds[g + 1]].

    Groups are numbered as R sorts their labels, and `levels[codes]` is the input.
    """

    codes: Ints
    levels: np.ndarray
    order: Ints
    bounds: Ints

    @property
    def sizes(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def by_appearance(self) -> Ints:
        """The groups in the order of their first columns."""
        return self.order[self.bounds[:-1]].argsort()


def grouping_of(codes: Ints, levels: np.ndarray) -> Grouping:
    """Every level must occur."""
    bounds = np.zeros(len(levels) + 1, np.int64)
    np.bincount(codes).cumsum(out=bounds[1:])
    return Grouping(codes, levels, codes.argsort(kind="stable"), bounds)


def read_groups(value: Any, name: str, columns: Names | None, p: int) -> Grouping:
    """From a label per column: a vector, or a dict or a Series by column name."""
    if value is None or isinstance(value, str) or not np.iterable(value):
        raise TypeError(f"{name} must give a group label for each column of x, not {value!r}.")
    if isinstance(value, Mapping):
        by_position = columns is None and 0 in value
        keys = tuple(range(p)) if by_position else names_or_default(columns, p)
        value = in_column_order(np.fromiter(value.values(), object), list(value), name, keys)
    if len(value) != p:
        raise ValueError(f"{name} has {len(value)} labels, but x has {p} columns.")
    try:
        codes, levels = as_labels(value, name, None)
    except ValueError as error:
        raise ValueError(str(error).replace(" row", " column")) from None
    if columns is not None and is_pandas(value):
        codes = in_column_order(codes, value.index.tolist(), name, columns)
    return grouping_of(codes, levels)


def by_label_if_labelled(value: Any) -> Any:
    """A Series with labels of its own counts as a dict."""
    has_labels = is_pandas(value) and value.index.tolist() != list(range(len(value)))
    return value.to_dict() if has_labels else value


def per_group(value: Any, name: str, labels: np.ndarray, default: float, noun: str) -> Floats:
    """A penalty for each label: from a vector in their order, or for some of them by label.

    Errors call each of these groups a `noun`.
    """
    values = np.full(len(labels), default)
    if isinstance(value := by_label_if_labelled(value), Mapping):
        position = {label: g for g, label in enumerate(labels.tolist())}
        for label in value:
            if label not in position:
                hint = did_you_mean(label, position)
                raise ValueError(f"{name} has {label!r}, which is not a {noun}.{hint}")
        if value:
            values[[position[label] for label in value]] = as_penalties(list(value.values()), name)
    elif value is not None and len(values := as_penalties(value, name)) != len(labels):
        raise ValueError(f"{name} has {len(values)} values, but there are {len(labels)} {noun}s.")
    return values
