"""One random call of a model, and how to judge its result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

# Given a fit: the objective of one of its solutions, and that of another solver's.
Rival = Callable[[Any], tuple[float, float]]

_COMPARED_EVERY = 7  # about a tenth in all, since some problems have no rival


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    data: dict[str, Any]  # the arguments that `verify` takes too
    options: dict[str, Any]
    rivals: Mapping[str, Rival] = field(default_factory=dict)

    def fit(self) -> Any:
        return self.function(**self.data, **self.options)

    def kkt(self, fit: Any) -> float:
        fits = [fit, fit.relaxed] if self.options.get("relax") else [fit]
        return float(np.max(np.concatenate([each.verify(**self.data)["kkt"] for each in fits])))

    def __str__(self) -> str:
        shown = (f"{name}={_shown(value)}" for name, value in (self.data | self.options).items())
        return f"{self.function.__name__}({', '.join(shown)})"


def is_compared(seed: int) -> bool:
    """Whether a rival solves this problem too. It is then drawn small."""
    return seed % _COMPARED_EVERY == 0


def compared_step(lambdas: Any) -> int:
    """Past the middle of a path, where the model is seldom empty or saturated."""
    return 2 * len(lambdas) // 3


def without(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}


def _shown(value: Any) -> str:
    if np.prod(getattr(value, "shape", ())) > 6 or hasattr(value, "strata"):
        return f"<{type(value).__name__}{getattr(value, 'shape', '')}>"
    return " ".join(str(value).split())
