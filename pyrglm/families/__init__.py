"""Losses as functions of the linear predictor. A family never sees x.

The names here are R's family objects, for the `family` argument of `glmnet`.
"""

from pyrglm.families.builtin import (
    binomial,
    gamma,
    gaussian,
    inverse_gaussian,
    negative_binomial,
    poisson,
    quasi,
    quasibinomial,
    quasipoisson,
    tweedie,
)
from pyrglm.families.glm import Family
from pyrglm.families.links import Link, make_link, power

__all__ = [
    "Family",
    "Link",
    "binomial",
    "gamma",
    "gaussian",
    "inverse_gaussian",
    "make_link",
    "negative_binomial",
    "poisson",
    "power",
    "quasi",
    "quasibinomial",
    "quasipoisson",
    "tweedie",
]
