"""Canonical clustering against a plain NumPy version, and its growth with the columns."""

from functools import partial

import numpy as np

import pyrglm
from validation.benchmark.tables import markdown_line, markdown_table
from validation.benchmark.timing import fastest, timed
from validation.cluster_study.design import ROWS, Population
from validation.plain_clustering import plain_history

_WIDTHS = (1000, 2000, 5000, 10000)
_POPULATIONS = {
    "blocks of 10": lambda p: Population(p // 10, 10, p),
    "one block of 30": lambda p: Population(1, 30, p),
}


def clustering_table() -> str:
    """The plain version runs at the first width only, and must find the same clusters."""
    rng, lines = np.random.default_rng(1), []
    pyrglm.cluster_features(Population(2, 10, 20).draw(rng))  # loads the compiled code
    for name, population in _POPULATIONS.items():
        draws = [population(p).draw(rng) for p in _WIDTHS]
        runs = [fastest(partial(pyrglm.cluster_features, x)) for x in draws]
        seconds = [each for each, _ in runs]
        plain, (partitions, rho) = timed(partial(plain_history, draws[0]))
        if not np.array_equal(partitions[rho.argmin()], runs[0][1].labels):
            raise RuntimeError(f"The plain version finds other clusters for {name}.")
        power = np.polyfit(np.log(_WIDTHS), np.log(seconds), 1)[0]
        figures = *(f"{each:.3g}" for each in seconds), f"{power:.1f}"
        lines.append(markdown_line(name, *figures, f"{plain:.3g}", f"{plain / seconds[0]:.0f}x"))
    titles = f"seconds for {ROWS} rows", *(f"p = {p}" for p in _WIDTHS), "power of p"
    return markdown_table((*titles, f"plain NumPy, p = {_WIDTHS[0]}", "against plain NumPy"), lines)
