"""Count how often `spca` ends where R's plain steps end, on problems with many local minima."""

import argparse
import math
from typing import NamedTuple

import numpy as np

import pyrglm
from validation.spca_problems import distance, factor_data

_SHAPES = ((100, 10), (60, 30), (25, 60), (200, 20))
_ALPHAS = (1e-4, 1e-3, 1e-2, 1e-4, 5e-2)
SAME = 1e-5


class Outcome(NamedTuple):
    distance: float  # NaN if the plain steps did not converge
    excess: float  # of our objective, relative
    steps: int
    plain_steps: int


def problem(seed: int) -> tuple[np.ndarray, int, float]:
    """x, k and alpha. Factors, pure noise and dense mixtures take turns."""
    rng = np.random.default_rng(seed)
    (n, p), k = _SHAPES[seed % 4], int(rng.integers(2, 7))
    x = rng.normal(size=(n, p))
    if seed % 3 == 0:
        x = factor_data(n, p, k, seed)
    elif seed % 3 == 1:
        x = x @ rng.normal(size=(p, p)) * rng.uniform(0.3, 3, p)
    return x, k, _ALPHAS[seed % 5]


def compare(seed: int, most_steps: int) -> Outcome:
    x, k, alpha = problem(seed)
    fit, steps = pyrglm.spca(x, k, alpha), 2000
    while True:
        plain = pyrglm.spca(x, k, alpha, max_iter=steps, tol=-math.inf, solver="r")
        check = plain.verify(x)
        if (converged := check.kkt[0] * alpha < 1e-11) or steps >= most_steps:
            break
        steps *= 3
    gap = distance(fit.loadings, plain.loadings) if converged else math.nan
    return Outcome(gap, fit.verify(x).objective[0] / check.objective[0] - 1, fit.n_iter, steps)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m validation.spca_basins", description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=120, help="the number of problems")
    seeds = range(2000, 2000 + parser.parse_args().count)
    outcomes = {seed: compare(seed, 400_000) for seed in seeds}
    for seed, outcome in outcomes.items():
        if outcome.distance > SAME:
            print(f"seed {seed}: {outcome.distance:.2g} apart, objective {outcome.excess:+.1e}")
    distances = np.array([outcome.distance for outcome in outcomes.values()])
    print(
        f"{(distances <= SAME).sum()} the same, {(distances > SAME).sum()} different, and "
        f"{np.isnan(distances).sum()} on which the plain steps did not converge"
    )


if __name__ == "__main__":
    main()
