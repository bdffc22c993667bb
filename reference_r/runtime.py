"""The embedded R process."""

from functools import cache
from typing import Any


@cache
def robjects() -> Any:
    """Return `rpy2.robjects`, which starts R."""
    try:
        import rpy2.robjects
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "Calling R needs R itself and the package rpy2, which is pyrglm's extra 'r': run "
            '`pip install rpy2`, or `pip install ".[r]"` in the pyrglm source folder.',
            name="rpy2",
        ) from error
    return rpy2.robjects


@cache
def exported(package: str, name: str) -> Any:
    """Return R's `package::name`."""
    return robjects().baseenv["getExportedValue"](package, name)


@cache
def defined(source: str) -> Any:
    """Return the R function that `source` defines. Only constants of this package come here."""
    return robjects().r(source)
