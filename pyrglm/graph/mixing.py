"""Anderson acceleration of the sweeps over w.

Columns that are nearly copies must move together, and a sweep moves each only as far as the other
allows. A few sweeps show that direction.
"""

import math
from collections import deque

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.graph.optimality import unit_factor
from pyrglm.graph.starts import Part

_MEMORY = 6  # sweeps
_SHARES = (1.0, 0.25, 0.06)  # of the move to the mixture, tried in turn
_ROUNDING = 1e-11  # in the log of a determinant


class Mixer:
    """Call `mix` before each sweep over w, which it changes in place."""

    def __init__(self, part: Part, w: Floats) -> None:
        self._w, self._upper = w, ~np.tri(len(w), dtype=np.bool_)
        s, penalties = part.s[self._upper], part.penalties[self._upper]
        self._box = s - penalties, s + penalties
        self._start: Floats | None = None
        self._ends: deque[Floats] = deque(maxlen=_MEMORY)
        self._changes: deque[Floats] = deque(maxlen=_MEMORY)

    def mix(self) -> None:
        end = self._w[self._upper]
        if self._start is not None:
            self._ends.append(end)
            self._changes.append(end - self._start)
        if len(self._ends) > 1 and not self._advance(end):
            self._set(end)
            self._ends.clear()
            self._changes.clear()
        self._start = self._w[self._upper]

    def _advance(self, end: Floats) -> bool:
        """Toward the mixture with the least change, if w's determinant does not fall on the way."""
        differences = np.diff(self._changes, axis=0)
        normal, aim = differences @ differences.T, differences @ self._changes[-1]
        move = np.linalg.lstsq(normal, -aim, rcond=1e-12)[0] @ np.diff(self._ends, axis=0)
        least = self._log_determinant() - _ROUNDING
        for share in _SHARES:
            self._set((end + share * move).clip(*self._box))
            if self._log_determinant() > least:
                return True
        return False

    def _set(self, entries: Floats) -> None:
        self._w[self._upper] = self._w.T[self._upper] = entries

    def _log_determinant(self) -> float:
        """But for the diagonal's part, which stays."""
        factored = unit_factor(self._w)
        return -math.inf if factored is None else 2 * np.log(factored[0].diagonal()).sum()
