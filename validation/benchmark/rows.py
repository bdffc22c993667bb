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
        rng = np.random.default_rng([self.n, self.p])
        x = _COLUMNS[self.columns](rng, self.n, self.p)
        if isinstance(x, np.ndarray):
            x = np.asarray(x, order=self.order)
        return x, simulation.response(rng, x, self.family, signals=20)


ROWS = (
    Row("tiny", "gaussian", 100, 20, "independent", order="C"),
    Row("tiny", "binomial", 100, 20, "AR 0.7"),
    Row("tiny", "poisson", 100, 20, "equi 0.5", alpha=0.5, order="C"),
    Row("tall", "gaussian", 100_000, 100, "independent", order="C"),
    Row("tall", "gaussian", 10_000, 1000, "AR 0.7", alpha=0.5),
    Row("tall", "binomial", 20_000, 100, "equi 0.5", order="C"),
    Row("tall", "binomial", 10_000, 200, "AR 0.7", alpha=0),
    Row("tall", "poisson", 20_000, 100, "AR 0.7"),
    Row("square", "gaussian", 1000, 1000, "independent"),
    Row("square", "gaussian", 1500, 2000, "AR 0.7", order="C"),
    Row("square", "binomial", 1000, 1200, "equi 0.5", alpha=0.5),
    Row("square", "poisson", 800, 1000, "independent", order="C"),
    Row("wide", "gaussian", 200, 20_000, "independent", order="C"),
    Row("wide", "gaussian", 200, 20_000, "equi 0.95"),
    Row("wide", "gaussian", 500, 10_000, "AR 0.7", alpha=0.5),
    Row("wide", "gaussian", 200, 10_000, "equi 0.5", alpha=0, order="C"),
    Row("wide", "binomial", 300, 20_000, "AR 0.7"),
    Row("wide", "binomial", 200, 10_000, "independent", alpha=0),
    Row("wide", "poisson", 300, 10_000, "equi 0.5", alpha=0.5, order="C"),
    Row("sparse", "gaussian", 50_000, 1000, "sparse 1%"),
    Row("sparse", "binomial", 20_000, 1000, "sparse 1%", alpha=0.5),
    Row("sparse", "poisson", 20_000, 500, "sparse 1%"),
    Row("sparse", "binomial", 5000, 30_000, "sparse 0.2%", exception=True),
    Row("tiny", "gaussian", 100, 20, "AR 0.7", order="C", folds=10),
    Row("tall", "gaussian", 10_000, 200, "equi 0.5", folds=10),
    Row("wide", "binomial", 200, 5000, "independent", alpha=0.5, order="C", folds=10),
)
