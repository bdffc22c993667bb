"""R's sparsepca and elasticnet packages. Their results are R's own, faults included."""

from types import MappingProxyType
from typing import Any

from reference_r.results import RResult
from reference_r.session import r_arguments, run, set_seed

# sparsepca stops at the first step that gains nothing, which rounding brings about too soon. With
# no tolerance it takes every step, so `max_iter` must suit the problem.
SPCA_UNSTOPPED = MappingProxyType({"tol": -float("inf")})
ENET_SPCA_CONVERGED = MappingProxyType({"eps_conv": 1e-10, "max_iter": 10**5})


def spca(x: Any, k: int | None = None, **options: Any) -> RResult:
    """Return R's `sparsepca::spca(x, k, ...)`, which prints nothing.

    >>> spca(x, 3, alpha=0.01, max_iter=5000, **SPCA_UNSTOPPED).loadings
    """
    return _sparsepca("spca", x, k, options)


def rspca(x: Any, k: int | None = None, seed: int | None = None, **options: Any) -> RResult:
    """Return R's `set.seed(seed); rspca(x, k, ...)`."""
    set_seed(seed)
    return _sparsepca("rspca", x, k, options)


def robspca(x: Any, k: int | None = None, **options: Any) -> RResult:
    """Return R's `robspca(x, k, ...)`."""
    return _sparsepca("robspca", x, k, options)


def enet_spca(x: Any, k: int, para: Any, **options: Any) -> RResult:
    """Return R's `elasticnet::spca(x, k, para, ...)`.

    >>> enet_spca(pitprops, 2, [7, 4], type="Gram", sparse="varnum").pev
    """
    return RResult(*run("elasticnet", "spca", (x, k, para), r_arguments(options)))


def _sparsepca(function: str, x: Any, k: int | None, options: dict[str, Any]) -> RResult:
    # This package spells its names with underscores.
    return RResult(*run("sparsepca", function, (x, k), {"verbose": False, **options}))
