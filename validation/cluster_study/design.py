"""The eight scenarios. docs/cluster-study.md says which details are reconstructed."""

from itertools import count
from typing import NamedTuple

import numpy as np

import pyrglm
from pyrglm.arrays import Floats

ROWS, COLUMNS, CORRELATION, NOISE = 100, 1000, 0.9, 3.0
SCENARIOS = tuple(f"{model}({case})" for model in "AB" for case in "abcd")
_PUBLISHED_CLUSTER_OF_B = 34
_TOGETHER, _SPREAD = np.arange(20), np.add.outer(10 * np.arange(10), [0, 1]).ravel()


class Population(NamedTuple):
    """Normal columns of variance 1. The first ones lie in blocks, and the rest are independent."""

    blocks: int
    size: int
    columns: int = COLUMNS

    def draw(self, rng: np.random.Generator) -> Floats:
        x = rng.normal(size=(ROWS, self.columns))
        shared = rng.normal(size=(ROWS, self.blocks)).repeat(self.size, axis=1)
        grouped = x[:, : shared.shape[1]]
        grouped[:] = np.sqrt(CORRELATION) * shared + np.sqrt(1 - CORRELATION) * grouped
        return x

    def variance_of(self, beta: Floats) -> float:
        """That of x @ beta for a new row."""
        grouped = beta[: self.blocks * self.size].reshape(self.blocks, self.size)
        across = np.square(grouped.sum(axis=1)).sum() - np.square(grouped).sum()
        return float(beta @ beta + CORRELATION * across)


POPULATIONS = {"A": Population(100, 10), "B": Population(1, 30)}


class Design(NamedTuple):
    """The training x of a model, which all of its replicates share."""

    population: Population
    x: Floats
    clusters: pyrglm.FeatureClusters


class Replicate(NamedTuple):
    design: Design
    beta: Floats
    y: Floats
    validation: tuple[Floats, Floats]

    def errors(self, coefficients: Floats) -> tuple[float, float]:
        """The expected squared error at a new row and at a training row. The intercept is first."""
        a0, miss = coefficients[0], coefficients[1:] - self.beta
        at_new = a0**2 + self.design.population.variance_of(miss)
        return NOISE**2 + at_new, NOISE**2 + np.square(a0 + self.design.x @ miss).mean()


def draw_design(model: str, first: int = 0) -> Design:
    """A takes the first draw. B takes the first with the published partition's sizes."""
    population = POPULATIONS[model]
    for draw in count(first):
        x = population.draw(np.random.default_rng([ord(model), draw]))
        clusters = pyrglm.cluster_features(x)
        merged = clusters.sizes[clusters.sizes > 1].tolist()
        if model == "A" or merged == [_PUBLISHED_CLUSTER_OF_B]:
            break
    return Design(population, x, clusters)


def draw_replicate(design: Design, scenario: str, number: int) -> Replicate:
    rng, case = np.random.default_rng([SCENARIOS.index(scenario), number]), scenario[2]
    sizes = rng.permutation(np.arange(1, 21) / 10)
    signs = rng.choice([-1, 1], 20) if case in "cd" else 1
    beta = np.zeros(COLUMNS)
    beta[_TOGETHER if case in "ac" else _SPREAD] = sizes * signs
    new_x = design.population.draw(rng)
    y, new_y = (x @ beta + NOISE * rng.normal(size=ROWS) for x in (design.x, new_x))
    return Replicate(design, beta, y, (new_x, new_y))
