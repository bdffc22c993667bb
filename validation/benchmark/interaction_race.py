"""The problems with interactions that are timed, and their race against R's glinternet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import pyrglm
import reference_r
from pyrglm.interop.glinternet_counterparts import glinternet as counterpart_of
from validation.benchmark.race import Race, Timing
from validation.benchmark.rows import SEED
from validation.benchmark.timing import fastest
from validation.interactions import simulate

_KINDS = {"continuous": (1,), "categorical": (2, 3, 4), "mixed": (1, 2, 1, 3, 1, 4)}


@dataclass(frozen=True)
class InteractionRow:
    kind: str
    family: str
    n: int
    p: int

    @property
    def name(self) -> str:
        return f"{self.kind} {self.family} {self.n} x {self.p}"

    def data(self) -> tuple[Any, Any, Any]:
        """x, y and `num_levels`."""
        rng = np.random.default_rng([self.n, self.p, SEED])
        levels = np.resize(_KINDS[self.kind], self.p)
        return *simulate(rng, self.n, levels, self.family), levels


ROWS = (
    *(InteractionRow(kind, "gaussian", 560, 130) for kind in _KINDS),
    *(InteractionRow(kind, "binomial", 340, 60) for kind in _KINDS),
    InteractionRow("mixed", "gaussian", 2600, 28),
)


def race(row: InteractionRow, peers: Sequence[str]) -> Race:
    """R takes seconds, so it runs once. `verify` judges both paths."""
    x, y, levels = row.data()
    ours = partial(pyrglm.glinternet, x, y, levels, family=row.family, n_jobs=1, progress=False)
    ours()  # compiles, or loads the compiled code
    seconds, fit = fastest(ours)
    r_fit, judges = (
        reference_r.glinternet(x, y, levels, family=row.family),
        counterpart_of(fit, x, y),
    )
    r_kkt = judges.judge(judges.read(r_fit).coefficients).kkt.max()
    return Race(row, Timing(seconds, fit.verify(x, y).kkt.max()), Timing(r_fit.seconds, r_kkt), {})
