"""The problems with groups of columns that are timed, table by table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from validation import simulation
from validation.benchmark.rows import SEED

_SIGNAL_GROUPS = 4
_SGL_TYPES = {"gaussian": "linear", "binomial": "logit", "cox": "cox"}


@dataclass(frozen=True)
class GroupRow:
    shape: str
    family: str
    n: int
    p: int
    sizes: tuple[int, ...]  # each takes an equal share of the columns
    within: float = 0.0  # the correlation of two columns in one group
    between: float = 0.0  # and in different groups
    penalty: str = "grLasso"  # or "SGL"
    responses: int = 1
    order: str = "F"
    folds: int = 0  # above 0, the call is cross-validation

    @property
    def name(self) -> str:
        parts = [f"{self.shape} {self.family} {self.penalty} {self.n} x {self.p}"]
        parts += [f"groups of {'/'.join(map(str, self.sizes))}"]
        parts += [f"within {self.within:g}"] * (self.within > 0)
        parts += [f"between {self.between:g}"] * (self.between > 0)
        parts += [f"{self.responses} responses"] * (self.responses > 1)
        parts += ["C order"] * (self.order == "C")
        parts += [f"{self.folds}-fold CV"] * (self.folds > 0)
        return ", ".join(parts)

    @property
    def function(self) -> str:
        """Its name in both pyrglm and reference_r. It takes `data()` and `options`."""
        name = "sgl" if self.penalty == "SGL" else "grpsurv" if self.family == "cox" else "grpreg"
        return f"cv_{name}" if self.folds else name

    @property
    def options(self) -> dict[str, Any]:
        if self.penalty == "SGL":
            options, folds = {"type": _SGL_TYPES[self.family]}, "nfold"
        else:
            family = {} if self.family == "cox" else {"family": self.family}
            options, folds = {"penalty": self.penalty, **family}, "nfolds"
        return options | ({folds: self.folds, "seed": 1} if self.folds else {})

    def data(self) -> tuple[Any, Any, Any]:
        """x, y and the groups. A Cox y has two columns: time and status."""
        rng = np.random.default_rng([self.n, self.p, SEED])
        sizes = np.repeat(self.sizes, [self.p // len(self.sizes) // size for size in self.sizes])
        group = np.arange(1, len(sizes) + 1).repeat(sizes)
        x = simulation.grouped(rng, self.n, group, self.within, self.between)
        chosen = rng.choice(len(sizes), min(_SIGNAL_GROUPS, len(sizes) // 2), replace=False)
        active = x[:, np.isin(group, chosen + 1)]
        if self.family == "cox":
            times = simulation.survival(rng, active, self.p)
            y = np.column_stack([times.time, times.event])
        else:
            family = "mgaussian" if self.responses > 1 else self.family
            y = simulation.response(rng, active, family, self.p, self.responses)
        return np.asarray(x, order=self.order), y, group


GRPREG = (
    GroupRow("tiny", "gaussian", 140, 27, (3,), 0.5, order="C"),
    GroupRow("tall", "gaussian", 7000, 180, (5,), 0.7, 0.3),
    GroupRow("tall", "gaussian", 5700, 800, (100,), 0.5, order="C"),
    GroupRow("square", "gaussian", 740, 900, (3, 10, 50), 0.6, 0.2),
    GroupRow("wide", "gaussian", 600, 6000, (10,), order="C"),
    GroupRow("wide", "gaussian", 250, 12_000, (3,), 0.8, 0.4),
    GroupRow("wide", "gaussian", 360, 6400, (100,), 0.5, 0.1),
    GroupRow("tall", "binomial", 3600, 100, (5,), 0.5, 0.2, order="C"),
    GroupRow("wide", "binomial", 210, 4900, (20,), 0.7),
    GroupRow("tall", "poisson", 3800, 70, (10,), 0.5, 0.1),
    GroupRow("wide", "cox", 270, 1800, (5,), 0.5),
    GroupRow("wide", "gaussian", 200, 700, (4,), 0.5, responses=3),
    GroupRow("wide", "gaussian", 460, 5000, (8,), 0.6, 0.2, "grMCP"),
    GroupRow("tall", "binomial", 3500, 90, (6,), 0.5, penalty="grMCP"),
    GroupRow("wide", "gaussian", 530, 2300, (10,), 0.5, penalty="gel", order="C"),
    GroupRow("tall", "gaussian", 2900, 140, (4,), 0.5, 0.2, folds=10),
    GroupRow("wide", "binomial", 120, 1210, (5,), 0.5, folds=10),
)

SGL = (
    GroupRow("wide", "gaussian", 200, 400, (10,), penalty="SGL"),
    GroupRow("tall", "gaussian", 300, 150, (25,), 0.5, 0.2, "SGL"),
    GroupRow("wide", "binomial", 150, 600, (20,), 0.5, penalty="SGL", order="C"),
    GroupRow("wide", "cox", 100, 200, (5,), 0.5, 0.2, "SGL"),
    GroupRow("square", "gaussian", 80, 90, (3,), 0.5, penalty="SGL", folds=10),
)
