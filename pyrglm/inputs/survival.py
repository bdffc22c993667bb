"""Survival responses: times, events and strata."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import Names, column_names, is_pandas, require_same_index, take_columns
from pyrglm.inputs.labels import as_labels
from pyrglm.inputs.options import suggests_arguments
from pyrglm.inputs.values import as_dense_numbers
from pyrglm.inputs.vectors import as_vector, one_per_row
from pyrglm.results.frozen import FrozenArrays

_SHOWN_ROWS = 10
# A frame's column names, sorted, and the order in which `surv` takes them.
_NAMED_COLUMNS = {
    tuple(sorted(names)): names
    for event in ("status", "event")
    for names in (("time", event), ("start", "stop", event))
}


@dataclass(frozen=True, eq=False, repr=False)
class Surv(FrozenArrays):
    """A survival response, as `surv` makes it. `y[rows]` selects rows by position or by a mask.

    Attributes
    ----------
    table : (n, 4) array
        Start (-inf if there is none), stop, event (0 or 1), and the stratum's place in `levels`.
    levels : array or None
        The labels of the strata. Each of them occurs.
    index : pandas.Index or None
        The rows' labels, if the data had any.
    """

    table: Floats
    levels: np.ndarray | None = None
    index: Any = None

    def __post_init__(self) -> None:
        if getattr(self.table, "shape", ())[1:] != (4,):
            raise TypeError("Surv is the class of survival responses. Make one with pyrglm.surv.")
        super().__post_init__()

    @property
    def start(self) -> Floats | None:
        """When each row came under observation, for start-stop data."""
        return self.table[:, 0] if np.isfinite(self.table[:1, 0]).any() else None

    @property
    def time(self) -> Floats:
        """When each row had its event or was censored."""
        return self.table[:, 1]

    @property
    def event(self) -> Floats:
        """1 for an event, 0 for a censored row."""
        return self.table[:, 2]

    @property
    def strata(self) -> np.ndarray | None:
        """Each row's stratum, as it was given."""
        return None if self.levels is None else self.levels[self.table[:, 3].astype(np.int64)]

    @property
    def shape(self) -> tuple[int, int]:
        """As an array, the columns are (time, event) or (start, stop, event)."""
        return len(self), 2 if self.start is None else 3

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.table[:, 3 - self.shape[1] : 3], dtype=dtype)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: Any) -> "Surv":
        if isinstance(rows, tuple):
            rows, *columns = rows
            if not all(_is_whole(part) for part in columns):
                raise IndexError("Index a survival response by rows alone; see .time and .event.")
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        table, levels = self.table[chosen], self.levels
        if levels is not None:
            present, table[:, 3] = np.unique(table[:, 3], return_inverse=True)
            levels = levels[present.astype(np.int64)]
        return Surv(table, levels, None if self.index is None else self.index[chosen])

    def __repr__(self) -> str:
        cells = []
        for start, stop, event, _ in self.table[:_SHOWN_ROWS]:
            end = f"{stop:g}{'' if event else '+'}"
            cells.append(end if start == -np.inf else f"({start:g},{end}]")
        more = " ..." if len(self) > _SHOWN_ROWS else ""
        strata = "" if self.levels is None else f", strata={len(self.levels)}"
        return (
            f"Surv(n={len(self)}, events={self.event.sum():.0f}{strata}): {' '.join(cells)}{more}"
        )


def _is_whole(key: Any) -> bool:
    return key is ... or (isinstance(key, slice) and key == slice(None))


@suggests_arguments
def surv(
    time: Any = None,
    time2: Any = None,
    event: Any = None,
    *,
    start: Any = None,
    stop: Any = None,
    strata: Any = None,
) -> Surv:
    """A survival response: `surv(time, event)` or `surv(start, stop, event)`.

    A row is at risk at time t if start < t <= stop, and is compared only with its own stratum.

    Parameters
    ----------
    time : (n,) array
        The time of the event or of censoring; with three arguments, the start.
    time2 : (n,) array, optional
        With three arguments, the stop.
    event : (n,) array, optional
        Censored and event, coded 0 and 1, 1 and 2, or False and True. By default, all events.
    start, stop : (n,) array, optional
        Other names for `time` and `time2`, given together.
    strata : (n,) labels, optional
        Each stratum has a baseline hazard of its own.

    Examples
    --------
    >>> y = pyrglm.surv([5, 8, 3], [1, 0, 1])
    >>> y
    Surv(n=3, events=2): 5 8+ 3
    >>> y[1:].time
    array([8., 3.])
    """
    if start is not None or stop is not None:
        if start is None or stop is None or time is not None or time2 is not None:
            raise TypeError("Give start and stop together, in place of time and time2.")
        time, time2 = start, stop
    elif event is None:
        time2, event = None, time2
    times = {"time": time} if time2 is None else {"start": time, "stop": time2}
    require_same_index(**times, event=event, strata=strata)
    first = next(iter(times))
    n = len(one_per_row(as_dense_numbers(time, first), first, None))
    if not n:
        raise ValueError(f"{first} is empty.")
    table = np.empty((n, 4))
    table[:] = -np.inf, 0.0, 1.0, 0.0
    for column, (name, values) in enumerate(times.items(), 2 - len(times)):
        table[:, column] = as_vector(values, name, n, first)
    if (empty := table[:, 0] >= table[:, 1]).any():
        row = empty.argmax()
        raise ValueError(
            f"stop must be later than start, but row {row} runs from {table[row, 0]:g} to "
            f"{table[row, 1]:g}."
        )
    if event is not None:
        table[:, 2] = _events(as_vector(event, "event", n, first))
    levels = None
    if strata is not None:
        codes, levels = as_labels(strata, "strata", None)
        table[:, 3] = one_per_row(codes, "strata", n, first)
    indexes = (part.index for part in (time, time2, event, strata) if is_pandas(part))
    return Surv(table, levels, next(indexes, None))


def _events(codes: Floats) -> Floats:
    events = codes - 1 if codes.min() > 0 and codes.max() == 2 else codes
    if (bad := (events != 0) & (events != 1)).any():
        row = bad.argmax()
        raise ValueError(
            "event must code censored rows and events as 0 and 1, 1 and 2, or False and True, "
            f"but row {row} has {codes[row]:g}."
        )
    return events


def as_survival(y: Any, n: int | None, matrix: str = "x") -> Surv:
    """A `Surv`, or the columns (time, status) or (start, stop, status), as n rows."""
    if not isinstance(y, Surv):
        y = surv(*_columns(y))
    if n is not None and len(y) != n:
        raise ValueError(f"y has {len(y)} rows, but {matrix} has {n}.")
    if not len(y):
        raise ValueError("y has no rows.")
    return y


def _columns(y: Any) -> list[Any]:
    if isinstance(y, np.ndarray) and y.dtype.names and len(y.dtype.names) in (2, 3):
        # Records, as in scikit-survival, whose boolean field is the event wherever it stands.
        fields = _by_name(y.dtype.names)
        return sorted((y[y.dtype.names[j]] for j in fields), key=lambda field: field.dtype == bool)
    names = column_names(y)
    if names is None:
        y = as_dense_numbers(y, "y")
    if len(y.shape) != 2 or y.shape[1] not in (2, 3):
        raise ValueError(
            "A survival response is pyrglm.surv(time, event), or has the columns (time, status) or "
            f"(start, stop, status), but the shape of y is {y.shape}."
        )
    if names is None:
        return list(y.T)
    return [take_columns(y, [j]) for j in _by_name(names)]


def _by_name(names: Names) -> list[int]:
    """The columns in the order that `surv` takes them if their names tell, and else as they are."""
    lowered = [str(name).lower() for name in names]
    order = _NAMED_COLUMNS.get(tuple(sorted(lowered)))
    return list(range(len(names)) if order is None else map(lowered.index, order))
