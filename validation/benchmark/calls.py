"""One call of each model, for the tables that cover them all."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import pyrglm
from pyrglm import families
from validation import simulation


class Call(NamedTuple):
    fit: Callable[[Any, Any], Any]  # of x and y
    response: str = "gaussian"  # what y is drawn from
    by_pairs: bool = False  # the job grows with the pairs of columns

    def data(self, n: int, p: int) -> tuple[np.ndarray, Any]:
        rng = np.random.default_rng([n, p])
        x = np.asfortranarray(simulation.autoregressive(rng, n, p, 0.5))
        if self.response == "cox":
            return x, simulation.survival(rng, x)
        return x, simulation.response(rng, x, self.response)


def _groups(x: Any) -> np.ndarray:
    return 1 + np.arange(x.shape[1]) // 4


def _glmnet(response: str, **options: Any) -> Call:
    return Call(lambda x, y: pyrglm.glmnet(x, y, **({"family": response} | options)), response)


def _grouped(function: str, response: str = "gaussian", **options: Any) -> Call:
    return Call(lambda x, y: getattr(pyrglm, function)(x, y, _groups(x), **options), response)


CALLS = {
    "`glmnet`, gaussian": _glmnet("gaussian"),
    "`glmnet`, binomial": _glmnet("binomial"),
    "`glmnet`, multinomial": _glmnet("multinomial"),
    "`glmnet`, mgaussian": _glmnet("mgaussian"),
    "`glmnet`, Cox": _glmnet("cox"),
    "`glmnet`, probit": _glmnet("binomial", family=families.binomial(link="probit")),
    "`glmnet`, relaxed": _glmnet("gaussian", relax=True),
    '`glmnet`, `solver="r"`': _glmnet("gaussian", solver="r"),
    "`cv_glmnet`": Call(lambda x, y: pyrglm.cv_glmnet(x, y, nfolds=5, seed=1)),
    "`grpreg`": _grouped("grpreg"),
    "`grpreg`, binomial": _grouped("grpreg", "binomial", family="binomial"),
    "`grpreg`, grMCP": _grouped("grpreg", penalty="grMCP"),
    "`grpsurv`": _grouped("grpsurv", "cox"),
    "`cv_grpreg`": _grouped("cv_grpreg", nfolds=5, seed=1),
    "`sgl`": _grouped("sgl"),
    "`stand_gl`": Call(lambda x, y: pyrglm.stand_gl(y, x, _groups(x))),
    "`spca`": Call(lambda x, _: pyrglm.spca(x, 3, 0.01)),
    "`glinternet`": Call(lambda x, y: pyrglm.glinternet(x, y, 1, num_to_find=10), by_pairs=True),
    "`cluster_lasso`": Call(lambda x, y: pyrglm.cluster_lasso(x, y), by_pairs=True),
    "`glasso`": Call(lambda x, _: pyrglm.glasso(np.corrcoef(x.T), 0.3), by_pairs=True),
    "`enet_spca`": Call(
        lambda x, _: pyrglm.enet_spca(x, 2, [5, 5], sparse="varnum"), by_pairs=True
    ),
}
