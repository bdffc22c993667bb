"""Seeded random problems for the engine's tests."""

import numpy as np

from validation.differential.draws import columns, response
from validation.differential.elastic_nets import (
    FAMILIES,
    FAMILY_OBJECTS,
    family_options,
    random_call,
)

__all__ = ["FAMILIES", "MORE_FAMILIES", "family_options", "problem", "random_call", "response"]

MORE_FAMILIES = ("multinomial", "grouped", "mgaussian", "cox", "probit", "gamma")


def problem(family, n, p, kind="independent", seed=0):
    rng = np.random.default_rng([seed, n, p])
    x = columns(rng, n, p, kind)
    return x, response(rng, x, FAMILY_OBJECTS[family][1] if family in FAMILY_OBJECTS else family)
