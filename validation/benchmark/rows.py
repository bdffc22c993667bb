"""The problems that are timed, table by table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pyrglm import families
from validation import simulation

SEED = 4  # change it, and the sizes, after any tuning on these rows


class Model(NamedTuple):
    group: str  # its line in the summary
    draw: Callable[..., Any]  # y, given a generator, x and the number of signals
    options: dict[str, Any]


_COLUMNS: dict[str, Callable[..., Any]] = {
    "independent": simulation.independent,
    "AR 0.7": partial(simulation.autoregressive, rho=0.7),
    "equi 0.5": partial(simulation.equicorrelated, rho=0.5),
    "equi 0.95": partial(simulation.equicorrelated, rho=0.95),
    "sparse 1%": partial(simulation.scattered, density=0.01),
    "sparse 0.2%": partial(simulation.scattered, density=0.002),
}


def _named(family: str, responses: int = 3, **options: Any) -> Model:
    draw = partial(simulation.response, family=family, responses=responses)
    return Model(family, draw, {"family": family, **options})


def _cox(ties: str, **form: Any) -> Model:
    return Model("Cox", partial(simulation.survival, **form), {"family": "cox", "cox_ties": ties})


def _family_object(distribution: str, family: families.Family) -> Model:
    draw = partial(simulation.response, family=distribution)
    return Model("family objects", draw, {"family": family})


def _relaxed(family: str) -> Model:
    return _named(family, relax=True)._replace(group="relaxed lasso")


_MODELS = {
    **{family: _named(family) for family in simulation.FAMILIES},
    "multinomial": _named("multinomial", responses=5),
    "grouped multinomial": _named("multinomial", 4, type_multinomial="grouped")._replace(
        group="grouped multinomial"
    ),
    "mgaussian": _named("mgaussian", responses=5),
    "Cox": _cox("breslow"),
    "Cox (start-stop, strata, Efron)": _cox("efron", tied=True, late_entry=True, strata=5),
    "probit": _family_object("binomial", families.binomial(link="probit")),
    "gamma (log link)": _family_object("gamma", families.gamma(link="log")),
    "negative binomial": _family_object("negative binomial", families.negative_binomial(3)),
    "relaxed gaussian": _relaxed("gaussian"),
    "relaxed binomial": _relaxed("binomial"),
}


@dataclass(frozen=True)
class Row:
    shape: str
    family: str  # a key of _MODELS
    n: int
    p: int
    columns: str
    alpha: float = 1.0
    order: str = "F"  # of a dense x
    folds: int = 0  # above 0, the call is cross-validation
    exception: bool = False  # ends with nearly as many active columns as rows
    solver: str = "exact"

    @property
    def model(self) -> Model:
        return _MODELS[self.family]

    @property
    def name(self) -> str:
        parts = [f"{self.shape} {self.family} {self.n} x {self.p}", self.columns]
        parts += [f"alpha {self.alpha:g}"] * (self.alpha != 1)
        parts += ["C order"] * (self.order == "C")
        parts += [f"{self.folds}-fold CV"] * (self.folds > 0)
        parts += ["the exception"] * self.exception
        return ", ".join(parts)

    def data(self) -> tuple[Any, Any]:
        rng = np.random.default_rng([self.n, self.p, SEED])
        x = _COLUMNS[self.columns](rng, self.n, self.p)
        if isinstance(x, np.ndarray):
            x = np.asarray(x, order=self.order)
        return x, self.model.draw(rng, x, signals=20)


ELASTIC_NET = (
    Row("tiny", "gaussian", 100, 20, "independent", order="C"),
    Row("tiny", "binomial", 100, 20, "AR 0.7"),
    Row("tiny", "poisson", 100, 20, "equi 0.5", alpha=0.5, order="C"),
    Row("tall", "gaussian", 130_000, 95, "independent", order="C"),
    Row("tall", "gaussian", 15_000, 1000, "AR 0.7", alpha=0.5),
    Row("tall", "binomial", 28_000, 91, "equi 0.5", order="C"),
    Row("tall", "binomial", 6100, 290, "AR 0.7", alpha=0),
    Row("tall", "poisson", 12_000, 100, "AR 0.7"),
    Row("square", "gaussian", 670, 670, "independent"),
    Row("square", "gaussian", 1200, 1630, "AR 0.7", order="C"),
    Row("square", "binomial", 1000, 1180, "equi 0.5", alpha=0.5),
    Row("square", "poisson", 660, 840, "independent", order="C"),
    Row("wide", "gaussian", 140, 27_000, "independent", order="C"),
    Row("wide", "gaussian", 160, 23_000, "equi 0.95"),
    Row("wide", "gaussian", 390, 15_000, "AR 0.7", alpha=0.5),
    Row("wide", "gaussian", 220, 10_100, "equi 0.5", alpha=0, order="C"),
    Row("wide", "binomial", 410, 19_000, "AR 0.7"),
    Row("wide", "binomial", 190, 10_600, "independent", alpha=0),
    Row("wide", "poisson", 340, 13_000, "equi 0.5", alpha=0.5, order="C"),
    Row("wide", "gaussian", 300, 5500, "AR 0.7", alpha=0.05),
    Row("small wide", "binomial", 56, 430, "independent"),
    Row("sparse", "gaussian", 22_000, 2700, "sparse 0.2%"),
    Row("sparse", "gaussian", 75_000, 750, "sparse 1%"),
    Row("sparse", "binomial", 17_000, 1020, "sparse 1%", alpha=0.5),
    Row("sparse", "poisson", 32_000, 580, "sparse 1%"),
    Row("sparse", "binomial", 3800, 35_000, "sparse 0.2%", exception=True),
    Row("tiny", "gaussian", 100, 20, "AR 0.7", order="C", folds=10),
    Row("tall", "gaussian", 9000, 210, "equi 0.5", folds=10),
    Row("wide", "binomial", 130, 7600, "independent", alpha=0.5, order="C", folds=10),
)

FAMILIES = (
    Row("tiny", "multinomial", 100, 20, "AR 0.7", order="C"),
    Row("tall", "multinomial", 5900, 65, "independent"),
    Row("wide", "multinomial", 150, 6000, "equi 0.5", alpha=0.5),
    Row("square", "grouped multinomial", 330, 410, "AR 0.7", order="C"),
    Row("sparse", "grouped multinomial", 4500, 250, "sparse 1%", alpha=0.5),
    Row("wide", "grouped multinomial", 150, 1800, "independent", folds=5),
    Row("tiny", "mgaussian", 100, 20, "independent"),
    Row("tall", "mgaussian", 19_000, 120, "equi 0.5", order="C"),
    Row("wide", "mgaussian", 160, 6400, "AR 0.7", alpha=0.5),
    Row("sparse", "mgaussian", 18_000, 370, "sparse 1%"),
    Row("tiny", "Cox", 100, 20, "equi 0.5", order="C", folds=10),
    Row("tall", "Cox", 5800, 103, "AR 0.7"),
    Row("wide", "Cox", 110, 1800, "independent"),
    Row("tall", "Cox (start-stop, strata, Efron)", 2200, 74, "equi 0.5", alpha=0.5),
    Row("sparse", "Cox (start-stop, strata, Efron)", 6500, 370, "sparse 1%"),
    Row("tiny", "probit", 100, 20, "independent", order="C"),
    Row("tall", "gamma (log link)", 6200, 69, "AR 0.7", alpha=0),
    Row("wide", "negative binomial", 150, 5100, "equi 0.5", alpha=0.5),
    Row("tiny", "relaxed gaussian", 100, 20, "AR 0.7", folds=10),
    Row("wide", "relaxed gaussian", 220, 4000, "independent", order="C"),
    Row("tall", "relaxed binomial", 4600, 44, "equi 0.5"),
)

R_SOLVER = tuple(
    replace(row, solver="r")
    for row in (
        Row("tiny", "gaussian", 100, 20, "independent", order="C"),
        Row("tall", "gaussian", 30_000, 100, "AR 0.7"),
        Row("wide", "gaussian", 200, 10_000, "equi 0.5", alpha=0.5, order="C"),
        Row("square", "binomial", 700, 800, "AR 0.7"),
        Row("sparse", "poisson", 15_000, 500, "sparse 1%"),
        Row("tall", "multinomial", 3000, 40, "independent"),
        Row("wide", "mgaussian", 150, 4000, "AR 0.7"),
        Row("wide", "binomial", 150, 3000, "independent", folds=10),
    )
)
