"""The table of models. Each turns a seed into a call."""

from collections.abc import Callable, Collection
from functools import partial

from validation.differential import group_models, unsupervised
from validation.differential.call import Call
from validation.differential.elastic_nets import FAMILY_OBJECTS, glmnet_call
from validation.differential.group_models import PENALTIES, grpreg_call
from validation.differential.outcomes import Outcome, attempt, compare

_GROUP_FAMILIES = ("gaussian", "binomial", "poisson", "mgaussian")

ELASTIC_NETS: dict[str, Callable[[int], Call]] = {
    "gaussian": partial(glmnet_call, ["gaussian"]),
    "binomial": partial(glmnet_call, ["binomial"]),
    "poisson": partial(glmnet_call, ["poisson"]),
    "multinomial": partial(glmnet_call, ["multinomial", "grouped"]),
    "mgaussian": partial(glmnet_call, ["mgaussian"]),
    "cox": partial(glmnet_call, ["cox"]),
    "families": partial(glmnet_call, list(FAMILY_OBJECTS)),
}
MODELS = ELASTIC_NETS | {
    "grpreg": partial(grpreg_call, _GROUP_FAMILIES, PENALTIES),
    "grpsurv": partial(grpreg_call, ["cox"], PENALTIES),
    "gbridge": partial(grpreg_call, _GROUP_FAMILIES[:3], ["gBridge"]),
    "sgl": group_models.sgl_call,
    "stand_gl": group_models.stand_gl_call,
    "glinternet": group_models.glinternet_call,
    "cluster": group_models.cluster_call,
    "glasso": unsupervised.glasso_call,
    "singular-glasso": unsupervised.singular_glasso_call,
    "spca": unsupervised.spca_call,
    "enet_spca": unsupervised.enet_spca_call,
}


def attempt_seed(model: str, seed: int) -> Outcome:
    return attempt(MODELS[model](seed))


def compare_seed(model: str, seed: int, rivals: Collection[str]) -> Outcome:
    return compare(MODELS[model](seed), rivals, turn=seed)
