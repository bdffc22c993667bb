"""Find the first interactions among millions of pairs, and verify the path over all of them.

Usage: python -m validation.interactions [--rows N] [--variables P] [--levels L ...]. Linux only.
"""

import argparse
import resource
import time
from typing import Any

import numpy as np

import pyrglm
from pyrglm.arrays import Floats
from validation import simulation

_PAIRS = ((0, 1), (2, 4), (3, 5), (0, 2))


def simulate(
    rng: np.random.Generator, n: int, num_levels: Any, family: str = "gaussian"
) -> tuple[Floats, Floats]:
    """x, and a y with main effects and four interactions among the first six variables."""
    x = simulation.independent(rng, n, len(num_levels))
    for j in np.flatnonzero(np.asarray(num_levels) > 1):
        x[:, j] = rng.integers(0, num_levels[j], n)
    z = (x[:, :6] - x[:, :6].mean(axis=0)) / x[:, :6].std(axis=0)
    terms = np.column_stack([z[:, :4], *(z[:, a] * z[:, b] for a, b in _PAIRS)])
    if family == "cox":
        times = simulation.survival(rng, terms, tied=True)
        return x, np.column_stack([times.time, times.event])
    return x, simulation.response(rng, terms, family)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m validation.interactions", description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--variables", type=int, default=5000)
    parser.add_argument("--levels", type=int, nargs="+", default=[1], help="repeated as needed")
    parser.add_argument("--find", type=int, default=20)
    arguments = parser.parse_args()
    levels = np.resize(arguments.levels, arguments.variables)
    x, y = simulate(np.random.default_rng(1), arguments.rows, levels)
    start = time.process_time()
    fit = pyrglm.glinternet(x, y, levels, num_to_find=arguments.find, n_jobs=1)
    seconds = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    found = sum(map(len, fit.coef(-1).interactions))
    print(f"{found} interactions at {len(fit.lambda_)} lambdas, in {seconds:.1f} s on one thread")
    print(f"The process peaked at {megabytes:.0f} MB", flush=True)
    print(f"Largest violation over all pairs: {(kkt := fit.verify(x, y).kkt.max()):.1e}")
    return int(not (kkt <= 1e-6 and megabytes < 2000))


if __name__ == "__main__":
    raise SystemExit(main())
