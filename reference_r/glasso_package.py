"""R's glasso and huge packages. Their results are R's own, faults included."""

from types import MappingProxyType
from typing import Any

import numpy as np

from reference_r.results import RResult, model

GLASSO_CONVERGED = MappingProxyType({"thr": 1e-12})


def glasso(s: Any, rho: Any, zero: Any = None, **options: Any) -> RResult:
    """Return R's `glasso(s, rho, ...)`, with the positions in `zero` counted from 0.

    R never returns from some warm starts, nor from rho = 0 with a singular s.

    >>> glasso(s, 0.1, **GLASSO_CONVERGED).wi
    """
    pairs = None if zero is None else np.asarray(zero) + 1
    return model("glasso", "glasso", s, rho, zero=pairs, **options)


def glassopath(s: Any, rholist: Any = None, **options: Any) -> RResult:
    """Return R's `glassopath(s, rholist, trace = 0, ...)`. It may hang if rho takes a long step."""
    return model("glasso", "glassopath", s, rholist=rholist, trace=0, **options)


def huge_glasso(s: Any, rho: float) -> RResult:
    """Return R's `huge.glasso(s, lambda = rho)`, whose precision matrix is `.icov[0]`."""
    return model("huge", "huge.glasso", s, lambda_=rho, verbose=False)
