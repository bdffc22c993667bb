"""Warnings that point at the user's line, however deep they are raised."""

import sys
import warnings


class ConvergenceWarning(UserWarning):
    """A fit stopped before it reached the accuracy that was asked for."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("pyrglm."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
