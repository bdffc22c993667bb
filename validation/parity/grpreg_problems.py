"""The table of simulated grpreg problems: shapes by families by penalties by options. No R."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

import pyrglm
from pyrglm.reference.grpreg_terms import GrpregTerms, grpreg_terms
from validation import simulation
from validation.parity.glmnet_problems import seeded

FAMILIES = ("gaussian", "binomial", "poisson", "cox")
PENALTIES = ("grLasso", "grMCP", "grSCAD", "gel", "cMCP", "gBridge")
_OBJECTIVE_OPTIONS = ("alpha", "gamma", "tau", "group_multiplier", "weights", "offset")
_MIXTURES = 16


@dataclass(frozen=True)
class GroupProblem:
    x: Any
    y: Any
    group: Any
    family: str
    penalty: str
    options: dict[str, Any]

    def call(self, package: Any, cv: bool = False, **changes: Any) -> Any:
        """Fit it with pyrglm or reference_r. Options that are None are left out."""
        model = {"family": self.family, "penalty": self.penalty}
        name = "grpsurv" if self.family == "cox" else "grpreg"
        if self.family == "cox":
            del model["family"]
        elif self.penalty == "gBridge" and not cv:
            name, model = "gbridge", {"family": self.family}
        options = {k: v for k, v in (model | self.options | changes).items() if v is not None}
        return getattr(package, "cv_" * cv + name)(self.x, self.y, self.group, **options)

    def with_options(self, **options: Any) -> "GroupProblem":
        return replace(self, options=self.options | options)

    @property
    def objective_options(self) -> dict[str, Any]:
        given = {name: self.options[name] for name in _OBJECTIVE_OPTIONS if name in self.options}
        return {"family": self.family, "penalty": self.penalty, **given}

    @cached_property
    def terms(self) -> GrpregTerms:
        return grpreg_terms(self.x, self.y, self.group, **self.objective_options)


def _correlated(n: int, sizes: Any, within: float, between: float) -> Callable[..., Any]:
    group = np.arange(1, len(sizes) + 1).repeat(sizes)
    return lambda rng: (simulation.grouped(rng, n, group, within, between), group)


def _changed(change: Callable[..., Any]) -> Callable[..., Any]:
    return lambda rng: change(rng, *SHAPES["tall"](rng))


def _deficient(rng: np.random.Generator, x: Any, group: Any) -> tuple[Any, Any]:
    """A sum of two columns, a constant, and a factor with an indicator for every level."""
    indicators = np.eye(3)[rng.integers(0, 3, len(x))]
    more = np.column_stack([x[:, 0] + 2 * x[:, 1], np.ones(len(x)), indicators])
    return np.hstack([x, more]), np.append(group, [1, 2, 6, 6, 6])


SHAPES: dict[str, Callable[[np.random.Generator], tuple[Any, Any]]] = {
    "tall": _correlated(120, (3, 2, 4, 1, 3), 0.3, 0.05),
    "correlated": _correlated(120, (4, 4, 3, 3), 0.9, 0.6),
    "wide": _correlated(60, (3, 5) * 10, 0.4, 0.1),
    "large groups": _correlated(150, (20, 3, 12), 0.5, 0.0),
    "uneven scales": _changed(lambda rng, x, g: ((x + 1) * np.geomspace(0.1, 10, len(g)), g)),
    "group 0": _changed(lambda rng, x, g: (x, np.where(g == 2, 0, g))),
    "shuffled labels": _changed(lambda rng, x, g: (x, rng.permutation(np.array([*"-dBace"])[g]))),
    "rank-deficient": _changed(_deficient),
    "few rows": _correlated(30, (3, 2, 1), 0.3, 0.05),
    "sparse": lambda rng: (simulation.scattered(rng, 150, 12), np.arange(1, 5).repeat(3)),
}

# Each takes a generator, the number of rows and the number of penalised groups.
OPTIONS: dict[str, Callable[[np.random.Generator, int, int], dict[str, Any]]] = {
    "alpha": lambda rng, n, groups: {"alpha": 0.6},
    "multipliers": lambda rng, n, groups: {"group_multiplier": rng.uniform(0.5, 2, groups)},
    "weights": lambda rng, n, groups: {"weights": rng.integers(0, 4, n)},
    "offset": lambda rng, n, groups: {"offset": rng.normal(0.2, 0.3, n)},
    "user lambdas": lambda rng, n, groups: {"lambda_": np.geomspace(0.5, 0.02, 12)},
    "down to 0": lambda rng, n, groups: {"lambda_min": 0},
    "even grid": lambda rng, n, groups: {"log_lambda": False},
    "dfmax": lambda rng, n, groups: {"dfmax": 6},
    "gmax": lambda rng, n, groups: {"gmax": 2},
}
_MIXED = ("alpha", "multipliers", "weights", "offset")

# Mild enough for much of a path to be locally convex, in every family.
MILD = {
    "grMCP": {"gamma": 8.0},
    "grSCAD": {"gamma": 9.0},
    "gel": {"tau": 0.01},
    "cMCP": {"gamma": 30.0},
}


def simulated(
    family: str, penalty: str, shape: str, *option_names: str, **options: Any
) -> GroupProblem:
    """Draw a problem. A family such as "3 gaussian" has that many responses."""
    rng = seeded(family, penalty, shape, *option_names)
    x, group = SHAPES[shape](rng)
    *count, family = family.split()
    if family == "cox":
        y = simulation.survival(rng, x, 4, tied="ties" in option_names)
    elif count:
        y = np.column_stack([simulation.response(rng, x, family, 4) for _ in range(int(*count))])
    else:
        y = simulation.response(rng, x, family, 4)
    options = {"nlambda": 20} | options
    for name in option_names:
        if name in OPTIONS:
            options |= OPTIONS[name](rng, x.shape[0], len(set(group) - {0}))
    if shape == "wide" and penalty != "grLasso":
        options["lambda_min"] = 0.3  # further down, a concave penalty's likelihood has no maximum
    return GroupProblem(x, y, group, family, penalty, options)


def grid() -> Iterator[tuple[str, Callable[[], GroupProblem]]]:
    """Each problem's name, and the function that draws it."""

    def entry(*names: str, **options: Any) -> tuple[str, Callable[[], GroupProblem]]:
        described = [f"{name} {value}" for name, value in options.items()]
        return ", ".join([*names, *described]), partial(simulated, *names, **options)

    models = [model for model in product(FAMILIES, PENALTIES) if model != ("cox", "gBridge")]
    for family, penalty in models:
        yield entry(family, penalty, "tall", nlambda=100)
        yield entry(family, penalty, "wide")
        yield entry(family, penalty, "group 0", "alpha", **MILD.get(penalty, {}))
        if penalty in MILD:
            yield entry(family, penalty, "tall", **MILD[penalty])
    for family in FAMILIES:
        plain = "few rows" if family == "cox" else "tall"
        yield from (entry(family, "grLasso", shape) for shape in SHAPES if shape != "wide")
        for name in OPTIONS:
            if (family, name) != ("cox", "even grid"):
                yield entry(family, "grLasso", plain, name)
    yield from (
        entry("cox", penalty, "few rows", "ties") for penalty in ("grLasso", "grMCP", "gel")
    )
    for family, penalty in product(("3 gaussian", "2 binomial", "2 poisson"), PENALTIES[:2]):
        yield entry(family, penalty, "uneven scales")
    yield entry("2 gaussian", "grLasso", "group 0", "alpha", "weights")
    yield entry("2 gaussian", "cMCP", "tall")

    rng = seeded("grpreg mixtures")
    for number in rng.choice(len(models), _MIXTURES, replace=False):
        family, penalty = models[number]
        shape = rng.choice(["uneven scales", "group 0", "sparse"])
        yield entry(family, penalty, shape, *rng.choice(_MIXED, 2, replace=False))


def untied(y: pyrglm.Surv) -> pyrglm.Surv:
    """The times as R reads them: of two rows that tie, the later one lasts longer."""
    return pyrglm.surv(1.0 + np.argsort(np.argsort(y.time, kind="stable")), y.event)
