"""The analyses of glmnet's vignette on family objects, on its data, in both languages."""

from collections.abc import Iterator

import numpy as np

import pyrglm
import reference_r
from pyrglm import families
from validation.parity.gaps import Case, Gap, close
from validation.parity.glmnet_comparisons import Path, against_path
from validation.parity.side_by_side import fitted, r_draw, r_normal, r_seed
from validation.parity.tolerances import Tolerance


def cases() -> Iterator[Case]:
    for analysis in (_objects_and_names, _other_families, _large_counts):
        yield Case(f"vignette, families:{analysis.__name__.replace('_', ' ')}", analysis)


def _data() -> tuple[np.ndarray, dict[str, np.ndarray]]:
    r_seed(1)
    x = r_normal(100, 5)
    y = x[:, 0] + x[:, 1] + r_normal(100)
    return x, {"gaussian": y, "binomial": 1.0 * (y > 0), "poisson": np.ceil(np.exp(y))}


def _objects_and_names() -> Iterator[Gap]:
    x, responses = _data()
    for name, y in responses.items():
        fit = fitted(x, y, family=getattr(families, name)())
        yield from fit.agree()
        by_name = pyrglm.glmnet(x, y, family=name, thresh=1e-18)
        yield from against_path(fit.ours, Path.of(by_name), fit.problem)


def _other_families() -> Iterator[Gap]:
    x, responses = _data()
    yield from fitted(x, responses["binomial"], family=families.binomial(link="probit")).agree()
    for family in (families.quasipoisson(), families.negative_binomial(5)):
        yield from fitted(x, responses["poisson"], family=family).agree()


def _large_counts() -> Iterator[Gap]:
    """R's "poisson" gives up on these, so `glm` is the judge of both forms of the family."""
    r_seed(2020)
    x = r_draw("runif", 400, 5, 10).reshape((100, 4), order="F")
    y = r_draw("rpois", 100, np.exp(x.mean(axis=1)))
    expected = reference_r.model("stats", "glm.fit", x, y, family=reference_r.family("poisson"))
    bare = {"standardize": False, "intercept": False, "lambda_": 0}
    for family in ("poisson", families.poisson()):
        for control in ({}, {"mxitnr": 50, "thresh": 1e-15}):
            fit = pyrglm.glmnet(x, y, family=family, **bare, **control)
            yield close(Tolerance.COEFFICIENTS_R, f"{family}", fit.beta, expected.coefficients)
