"""Hard graphical lassos: far fewer rows than columns, tiny penalties, scales from 1e-6 to 1e6.

Usage: python -m validation.hard_graphs [COUNT]. It needs neither R nor cvxpy.
"""

import sys
import time
import warnings
from typing import Any, NamedTuple

import numpy as np

import pyrglm


class Outcome(NamedTuple):
    is_symmetric: bool
    is_positive_definite: bool
    kkt: float
    warned: bool
    condition: float  # of wi, scaled to a unit diagonal
    seconds: float

    @property
    def is_right(self) -> bool:
        """Optimal but for the rounding in any inverse of wi, against a yardstick down to 1e-4.
        Once that takes half the digits, a warning will do."""
        is_optimal = self.kkt <= 1e-6 + np.finfo(float).eps * self.condition / 1e-4
        is_excused = self.warned and self.condition > 1e8
        return self.is_symmetric and self.is_positive_definite and (is_optimal or is_excused)


def hard_problem(seed: int) -> dict[str, Any]:
    """The arguments of `glasso`. Every problem has a solution."""
    rng = np.random.default_rng(seed)
    p = int(rng.integers(5, 41))
    n = int(rng.integers(2, max(3, p // 2)))
    x = rng.normal(size=(n, p))
    shape, scaling = seed % 4, seed // 4 % 3
    if shape == 1:
        x += 5 * rng.normal(size=(n, 1))
    elif shape == 2:
        x = x.cumsum(axis=1)
    elif shape == 3:
        x[:, 1], x[:, 2] = x[:, 0], x[:, 3] + 1e-7 * x[:, 2]
    # One scale for all; a scale each, with a penalty to match; a scale each and one penalty.
    s = np.cov(x * 10 ** rng.uniform(-6, 6, p if scaling else 1), rowvar=False)
    variances = s.diagonal() if scaling == 1 else np.median(s.diagonal())
    rho = 10 ** rng.uniform(-6, -1) * variances
    return {"s": s, "rho": rho, "penalize_diagonal": bool(rng.random() < 0.5)}


def attempt(seed: int) -> Outcome:
    arguments, started = hard_problem(seed), time.process_time()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("error")
        warnings.simplefilter("always", pyrglm.ConvergenceWarning)
        fit = pyrglm.glasso(**arguments)
    seconds, roots = time.process_time() - started, np.sqrt(fit.wi.diagonal())
    least, *_, most = np.linalg.eigvalsh(fit.wi / np.outer(roots, roots))
    is_symmetric = np.array_equal(fit.wi, fit.wi.T) and np.array_equal(fit.w, fit.w.T)
    kkt = fit.verify(arguments["s"])["kkt"].item()
    return Outcome(is_symmetric, least > 0, kkt, bool(caught), most / least, seconds)


def main(count: int) -> int:
    attempt(0)  # compiles
    outcomes = [attempt(seed) for seed in range(count)]
    wrong = [seed for seed, outcome in enumerate(outcomes) if not outcome.is_right]
    sound = sum(each.is_symmetric and each.is_positive_definite for each in outcomes)
    print(f"{sound} of {count} are exactly symmetric and positive definite")
    print(f"{sum(each.kkt <= 1e-6 for each in outcomes)} are optimal to 1e-6")
    if warned := [each.condition for each in outcomes if each.warned]:
        print(f"{len(warned)} warned, all with a condition number of at least {min(warned):.1e}")
    print(f"The slowest took {max(each.seconds for each in outcomes):.2f} s")
    print(f"Wrong: {wrong or 'none'}")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000))
