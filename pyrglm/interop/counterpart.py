"""What a model tells `compare_with_r` about its counterpart in R, and the means to tell it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import reference_r
from pyrglm.arrays import Floats
from pyrglm.families import Family
from pyrglm.inputs.survival import Surv
from pyrglm.interop.family_recipes import recipe_of
from reference_r import RResult

if TYPE_CHECKING:
    import pandas as pd


class Path(NamedTuple):
    """One side's numbers. The last axis of each runs over the lambdas."""

    lambdas: Floats
    coefficients: Floats  # all of them, in any layout that is the same for both sides
    cv_curve: Floats | None = None
    lambda_min: float | None = None


class Counterpart(NamedTuple):
    package: str
    ours: Path
    # Makes the fit in R: by the same call, or if given True, to convergence at our lambdas.
    # For `cross_validated`, it also takes the arguments that make it R's CV function.
    run: Callable[..., RResult]
    read: Callable[[RResult], Path]
    # From the coefficients at our first lambdas: `kkt`, and `objective` if there is one.
    judge: Callable[[Floats], "pd.DataFrame"]
    notes: Sequence[str] = ()


class PlainRows(NamedTuple):
    x: Floats
    y: Any
    rows: np.ndarray  # where each row came from
    notes: list[str]


def cross_validated(
    full: Counterpart,
    folds: dict[str, Any] | None,
    curve: tuple[Floats, float],
    fields: tuple[str, Callable[[RResult], tuple[Floats, float]]],
) -> Counterpart:
    """A CV result's counterpart, from that of its full fit.

    `folds` are R's arguments for the same folds, or None if it has none. `curve` is the measure
    and `lambda_min`. `fields` names the full fit in R's result, and reads R's `curve` from that.
    """
    if folds is None:
        return without_folds(full)
    name, read_curve = fields
    return full._replace(
        ours=Path(*full.ours[:2], *curve),
        run=lambda converged: full.run(converged, **folds),
        read=lambda cv: Path(*full.read(getattr(cv, name))[:2], *read_curve(cv)),
    )


def without_folds(full: Counterpart) -> Counterpart:
    note = "R cannot be given the same folds, so only the fit to all rows is compared."
    return full._replace(notes=[*full.notes, note])


def for_r(**arguments: Any) -> dict[str, Any]:
    """Put R's own objects in place of survival responses and family objects."""
    return {name: _r_value(value) for name, value in arguments.items()}


def _r_value(value: Any) -> Any:
    if isinstance(value, Surv):
        times = (value.time,) if value.start is None else (value.start, value.time)
        return reference_r.surv(*times, value.event, strata=value.strata)
    if isinstance(value, Family):
        function, arguments = recipe_of(value)
        return reference_r.family(function, **arguments)
    return value


def plain_rows(package: str, family: str, x: Any, y: Any, weights: Any, offset: Any) -> PlainRows:
    """The same problem for a package that takes no weights, offset or sparse x."""
    x, rows, notes = x if isinstance(x, np.ndarray) else x.toarray(), np.arange(x.shape[0]), []
    if offset is not None:
        if family != "gaussian":
            raise ValueError(f"R's {package} takes no offset, so it cannot make this fit.")
        y = y - offset
        notes.append(f"{package} takes no offset, so it was subtracted from y.")
    if weights is not None and np.count_nonzero(np.asarray(weights) != 1):
        if np.count_nonzero(np.mod(weights, 1)):
            raise ValueError(
                f"R's {package} takes no weights, and only whole ones can be given to it as "
                "repeated rows."
            )
        rows = rows.repeat(np.asarray(weights, np.int64))
        x, y = x[rows], y[rows]
        notes.append(f"{package} takes no weights, so rows were repeated.")
    return PlainRows(x, y, rows, notes)
