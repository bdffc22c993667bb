"""What every `predict` does before and after the linear predictor."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.families import Family
from pyrglm.inputs.vectors import as_offset
from pyrglm.models.family_rules import rules_for
from pyrglm.warn import warn


def read_new_offset(
    fitted: Floats | None,
    value: Any,
    names: tuple[str, str],
    n: int,
    labels: np.ndarray | None = None,
) -> Floats | None:
    """The offset of n new rows, for a model that was fitted with the offset `fitted`.

    `names` are those of this argument and of the rows. `labels` are those of several responses.
    """
    name, matrix = names
    if fitted is None:
        if value is not None:
            warn(f"{name} is ignored, because the model was fitted without an offset.")
        return None
    if value is None:
        raise ValueError(f"The model has an offset, so predictions need {name}.")
    return as_offset(value, name, n, labels, matrix)


def on_scale(eta: Floats, kind: str, family: str | Family, labels: np.ndarray | None) -> np.ndarray:
    """Predictions of the kind "link", "response" or "class"."""
    if kind == "response":
        return dropped(rules_for(family).mean(eta))
    if kind == "class" and labels is not None:
        return dropped(labels.take(eta.argmax(axis=1) if family == "multinomial" else eta > 0))
    return dropped(eta)


def dropped(values: np.ndarray) -> np.ndarray:
    """Without the axis of lambdas, if there is only one."""
    return values[..., 0] if values.shape[-1] == 1 else values
