"""A user's function that picks columns from the data, as R's `exclude` can."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.blocks import Blocks, Source
from pyrglm.inputs.columns import as_positions
from pyrglm.inputs.frames import column_names, is_frame, is_labelled, take_rows
from pyrglm.inputs.survival import Surv


@dataclass(frozen=True)
class ColumnFilter:
    """Calls `function(x, y, weights)`, or as many of those as it takes, on copies of some rows."""

    name: str
    function: Callable[..., Any]
    given_x: Any
    matrix: Source
    given_y: Any
    weights: Floats | None

    def __call__(self, rows: Ints | None = None) -> Ints:
        (n, p), y = self.matrix.shape, self.given_y
        matrix = self.matrix.array if isinstance(self.matrix, Blocks) else self.matrix
        data = {
            "x": self.given_x if is_frame(self.given_x) else matrix,
            "y": y if is_labelled(y) or isinstance(y, Surv) else np.array(y),
            "weights": np.ones(n) if self.weights is None else self.weights.copy(),
        }
        if rows is not None:
            data = {name: take_rows(value, rows) for name, value in data.items()}
        elif isinstance(data["x"], np.ndarray):
            data["x"] = np.broadcast_to(data["x"], (n, p))  # a read-only view
        picked = _call_with(self.function, data)
        return as_positions(picked, self.name, column_names(self.given_x), p)


def _call_with(function: Callable[..., Any], data: dict[str, Any]) -> Any:
    """Pass the data by name if the function uses those names, and otherwise in order."""
    parameters = inspect.signature(function).parameters
    kinds = {parameter.kind for parameter in parameters.values()}
    if inspect.Parameter.VAR_POSITIONAL in kinds:
        return function(*data.values())
    required = [
        name
        for name, parameter in parameters.items()
        if parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
    ]
    if inspect.Parameter.POSITIONAL_ONLY in kinds or not set(required) <= set(data):
        return function(*list(data.values())[: len(required)])
    takes_all = inspect.Parameter.VAR_KEYWORD in kinds
    return function(**{name: data[name] for name in data if takes_all or name in parameters})
