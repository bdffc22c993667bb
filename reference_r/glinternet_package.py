"""R's glinternet package. Its results are R's own, faults included."""

from types import MappingProxyType
from typing import Any

import numpy as np

from reference_r.results import RResult
from reference_r.session import call, run, set_seed

GLINTERNET_CONVERGED = MappingProxyType({"tol": 1e-9, "max_iter": 10**5})

_SHAPES = {"cat": (-1,), "cont": (-1,)} | dict.fromkeys(("catcat", "contcont", "catcont"), (-1, 2))
_POSITIONS = ("interaction_candidates", "interaction_pairs")


def glinternet(x: Any, y: Any, num_levels: Any, **options: Any) -> RResult:
    """Return R's `glinternet(X, Y, numLevels, ...)`. Positions in arguments count from 0.

    >>> glinternet(x, y, [1, 3, 1], interaction_candidates=[0], **GLINTERNET_CONVERGED).obj_value
    """
    return RResult(*run("glinternet", "glinternet", (x, y, num_levels), _in_camel_case(options)))


def cv_glinternet(
    x: Any, y: Any, num_levels: Any, seed: int | None = None, **options: Any
) -> RResult:
    """Return R's `set.seed(seed); glinternet.cv(...)`, with the arguments of `glinternet`."""
    set_seed(seed)
    return RResult(*run("glinternet", "glinternet.cv", (x, y, num_levels), _in_camel_case(options)))


def predict_glinternet(fit: RResult, x: Any, **options: Any) -> Any:
    """Return R's `predict(fit, X, ...)`, for a path or a cross-validation."""
    return call("stats", "predict", fit.r_object, x, **_in_camel_case(options))


def active_sets(fit: RResult) -> list[list[np.ndarray]]:
    """For each lambda: the positions under cat, cont, catcat, contcont and catcont, from 0."""

    def positions(active: Any, kind: str, shape: tuple[int, ...]) -> np.ndarray:
        found = None if active is None else active.get(kind)
        return np.reshape([] if found is None else found - 1, shape).astype(np.int64)

    return [[positions(each, *kind) for kind in _SHAPES.items()] for each in fit.active_set]


def _in_camel_case(options: dict[str, Any]) -> dict[str, Any]:
    named = {}
    for name, value in options.items():
        first, *others = name.split("_")
        if value is not None:
            value = np.add(value, 1) if name in _POSITIONS else value
            named[first + "".join(map(str.capitalize, others))] = value
    return named
