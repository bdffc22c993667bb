"""The table of simulated glmnet problems: shapes by families by options. It needs no R."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from validation import simulation
from validation.parity.gaps import dense
from validation.simulation import FAMILIES

_OBJECTIVE_OPTIONS = (
    *("family", "weights", "offset", "alpha", "standardize", "intercept", "exclude"),
    *("penalty_factor", "lower_limits", "upper_limits"),
    *("standardize_response", "type_multinomial", "cox_ties"),
)


@dataclass(frozen=True)
class Problem:
    """The arguments of one call, the same for pyrglm and for R."""

    x: Any
    y: Any
    options: dict[str, Any]
    unique: bool = True  # whether only one set of coefficients is optimal
    cvxpy_points: int = 3  # the number of lambdas at which cvxpy solves it too

    @property
    def family(self) -> Any:
        return self.options.get("family", "gaussian")

    @property
    def data(self) -> dict[str, Any]:
        """What a fit's methods take to see the data again."""
        given = {name: self.options[name] for name in ("weights", "offset") if name in self.options}
        return {"x": self.x, "y": self.y, **given}

    @property
    def objective_options(self) -> dict[str, Any]:
        """The options that define the objective, as opposed to the path."""
        return {name: self.options[name] for name in _OBJECTIVE_OPTIONS if name in self.options}


def noisiest_columns(x: Any, y: Any, weights: Any) -> np.ndarray:
    """An `exclude` function whose answer depends on the rows it is given."""
    return np.argsort(dense(x).var(axis=0))[-3:]


def _factors(rng: np.random.Generator, p: int, first: tuple[float, ...]) -> dict[str, Any]:
    return {"penalty_factor": np.concatenate([first, rng.uniform(0.3, 3, p - len(first))])}


SHAPES: dict[str, Callable[[np.random.Generator], Any]] = {
    "tall": partial(simulation.independent, n=150, p=12),
    "autoregressive": partial(simulation.autoregressive, n=120, p=25),
    "equicorrelated": partial(simulation.equicorrelated, n=120, p=15),
    "wide": partial(simulation.independent, n=50, p=120),
    "wide equicorrelated": partial(simulation.equicorrelated, n=40, p=70),
    "sparse": partial(simulation.scattered, n=200, p=20),
    "wide sparse": partial(simulation.scattered, n=60, p=130),
    "uneven scales": lambda rng: (rng.normal(size=(130, 10)) + 1) * np.geomspace(0.1, 10, 10),
}

# Sizes at which the solver's forms and batches differ from those of the small shapes.
LARGE_SHAPES: dict[str, Callable[[np.random.Generator], Any]] = {
    "very tall": partial(simulation.autoregressive, n=1500, p=30),
    "very wide": partial(simulation.independent, n=80, p=2000),
    "large sparse": partial(simulation.scattered, n=300, p=900, density=0.04),
}

OPTIONS: dict[str, Callable[[np.random.Generator, int, int], dict[str, Any]]] = {
    "defaults": lambda rng, n, p: {},
    "alpha 0.5": lambda rng, n, p: {"alpha": 0.5},
    "alpha 0.02": lambda rng, n, p: {"alpha": 0.02},
    "alpha 0": lambda rng, n, p: {"alpha": 0.0},
    "weights": lambda rng, n, p: {"weights": rng.uniform(0.2, 4, n)},
    "zero weights": lambda rng, n, p: {"weights": np.minimum(rng.integers(0, 9, n), 2.0)},
    "offset": lambda rng, n, p: {"offset": rng.normal(0.2, 0.4, n)},
    "factors": lambda rng, n, p: _factors(rng, p, ()),
    "factors 0 and inf": lambda rng, n, p: _factors(rng, p, (0, np.inf, 0)),
    "non-negative": lambda rng, n, p: {"lower_limits": 0.0},
    "limits": lambda rng, n, p: {"lower_limits": -rng.uniform(0.05, 1, p), "upper_limits": 0.3},
    "exclude list": lambda rng, n, p: {"exclude": [3, 4, p - 1]},
    "exclude function": lambda rng, n, p: {"exclude": noisiest_columns},
    "unstandardised": lambda rng, n, p: {"standardize": False},
    "no intercept": lambda rng, n, p: {"intercept": False},
    "user lambdas": lambda rng, n, p: {"lambda_": rng.permutation(np.geomspace(2, 0.01, 9))},
    "short grid": lambda rng, n, p: {"nlambda": 20, "lambda_min_ratio": 0.05},
    "dfmax": lambda rng, n, p: {"dfmax": 5},
    "pmax": lambda rng, n, p: {"pmax": 7},
    "fdev": lambda rng, n, p: {"fdev": 2e-3},
    "devmax": lambda rng, n, p: {"devmax": 0.15},
    "mnlam": lambda rng, n, p: {"devmax": 0.01, "mnlam": 12},
}

ALPHAS = ("defaults", "alpha 0.5", "alpha 0.02", "alpha 0")
_MIXTURES_PER_FAMILY = 20


def seeded(*names: str) -> np.random.Generator:
    """A stream that depends only on the names, so that adding a case changes no other."""
    return np.random.default_rng(zlib.crc32(", ".join(names).encode()))


def simulated(family: str, shape: str, *option_names: str, **options: Any) -> Problem:
    """Draw a problem. The families "counts" and "labels" are binomial, with y in that form."""
    rng = seeded(family, shape, *option_names)
    x = (SHAPES | LARGE_SHAPES)[shape](rng)
    n, p = x.shape
    options["family"] = family if family in FAMILIES else "binomial"
    y = simulation.response(rng, x, options["family"])
    if family == "counts":
        y = rng.poisson(1.5, (n, 2)) * np.column_stack([1 - y, y]) + rng.integers(0, 2, (n, 2))
        y[y.sum(axis=1) == 0] = 1
    elif family == "labels":
        y = np.where(y == 1, "yes", "no")
    for name in option_names:
        options |= OPTIONS[name](rng, n, p)
    return Problem(x, y, options)


def with_repeated_columns(family: str) -> Problem:
    base = simulated(family, "tall")
    return Problem(np.column_stack([base.x, base.x[:, :3]]), base.y, base.options, unique=False)


def with_constant_column(family: str, *option_names: str) -> Problem:
    problem = simulated(family, "tall", "factors", *option_names)
    problem.x[:, 2] = 3.0
    return problem


def table() -> Iterator[tuple[str, Callable[[], Problem]]]:
    """Every alpha on every shape, every option alone, and seeded mixtures of options."""
    for family in FAMILIES:
        rows = [(shape, alpha) for shape in SHAPES | LARGE_SHAPES for alpha in ALPHAS]
        others = [name for name in OPTIONS if name not in ALPHAS]
        rows += [(shape, name) for name in others for shape in ("tall", "wide sparse")]
        rows.append(("tall", "alpha 0", "factors 0 and inf"))
        for index in range(_MIXTURES_PER_FAMILY):
            rng = seeded(family, str(index))
            mixture = rng.choice(others, 4, replace=False)
            # Near ridge the first solution already exceeds pmax, and there is no path.
            alphas = ALPHAS[:2] if "pmax" in mixture else ALPHAS
            rows.append((rng.choice(list(SHAPES)), rng.choice(alphas), *mixture))
        for row in rows:
            yield ", ".join((family, *row)), partial(simulated, family, *row)
        yield f"{family}, repeated columns", partial(with_repeated_columns, family)
        for name in ("defaults", "no intercept"):
            yield f"{family}, constant column, {name}", partial(with_constant_column, family, name)
    for form in ("counts", "labels"):
        for row in (("tall", "defaults"), ("sparse", "weights"), ("wide", "alpha 0.5", "offset")):
            yield ", ".join((f"binomial {form}", *row)), partial(simulated, form, *row)
