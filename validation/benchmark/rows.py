"""The problems that are timed. A new model adds rows here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from validation import simulation

_COLUMNS: dict[str, Callable[..., Any]] = {
    "independent": simulation.independent,
    "AR 0.7": partial(simulation.autoregressive, rho=0.7),
    "equi 0.5": partial(simulation.equicorrelated, rho=0.5),
    "equi 0.95": partial(simulation.equicorrelated, rho=0.95),
    "sparse 1%": partial(simulation.scattered, density=0.01),
    "sparse 0.2%": partial(simulation.scattered, density=0.002),
}


@dataclass(frozen=True)
class Row:
    shape: str
    family: str
    n: int
    p: int
    columns: str
    alpha: float = 1.0
    order: str = "F"  # of a dense x
    folds: int = 0  # above 0, the call is cross-validation
    exception: bool = False  # ends with nearly as many active columns as rows

    @property
    def name(self) -> str:
        parts = [f"{self.shape} {self.family} {self.n} x {self.p}", self.columns]
        parts += [f"alpha {self.alpha:g}"] * (self.alpha != 1)
        parts += ["C order"] * (self.order == "C")
        parts += [f"{self.folds}-fold CV"] * (self.folds > 0)
        parts += ["the exception"] * self.exception
        return ", ".join(parts)

    def data(self) -> tuple[Any, np.ndarray]:
        rng = np.random.default_rng([self.n, self.p, 1])
        x = _COLUMNS[self.columns](rng, self.n, self.p)
        if isinstance(x, np.ndarray):
            x = np.asarray(x, order=self.order)
        return x, simulation.response(rng, x, self.family, signals=20)


ROWS = (
    Row("tiny", "gaussian", 100, 20, "independent", order="C"),
    Row("tiny", "binomial", 100, 20, "AR 0.7"),
    Row("tiny", "poisson", 100, 20, "equi 0.5", alpha=0.5, order="C"),
    Row("tall", "gaussian", 120_000, 80, "independent", order="C"),
    Row("tall", "gaussian", 12_000, 800, "AR 0.7", alpha=0.5),
    Row("tall", "binomial", 25_000, 80, "equi 0.5", order="C"),
    Row("tall", "binomial", 8000, 250, "AR 0.7", alpha=0),
    Row("tall", "poisson", 15_000, 120, "AR 0.7"),
    Row("square", "gaussian", 900, 900, "independent"),
    Row("square", "gaussian", 1400, 1900, "AR 0.7", order="C"),
    Row("square", "binomial", 1100, 1300, "equi 0.5", alpha=0.5),
    Row("square", "poisson", 750, 950, "independent", order="C"),
    Row("wide", "gaussian", 180, 24_000, "independent", order="C"),
    Row("wide", "gaussian", 220, 18_000, "equi 0.95"),
    Row("wide", "gaussian", 450, 12_000, "AR 0.7", alpha=0.5),
    Row("wide", "gaussian", 250, 8000, "equi 0.5", alpha=0, order="C"),
    Row("wide", "binomial", 350, 16_000, "AR 0.7"),
    Row("wide", "binomial", 240, 9000, "independent", alpha=0),
    Row("wide", "poisson", 280, 12_000, "equi 0.5", alpha=0.5, order="C"),
    Row("sparse", "gaussian", 60_000, 900, "sparse 1%"),
    Row("sparse", "binomial", 24_000, 900, "sparse 1%", alpha=0.5),
    Row("sparse", "poisson", 18_000, 600, "sparse 1%"),
    Row("sparse", "binomial", 4500, 28_000, "sparse 0.2%", exception=True),
    Row("tiny", "gaussian", 100, 20, "AR 0.7", order="C", folds=10),
    Row("tall", "gaussian", 12_000, 180, "equi 0.5", folds=10),
    Row("wide", "binomial", 180, 6000, "independent", alpha=0.5, order="C", folds=10),
)
