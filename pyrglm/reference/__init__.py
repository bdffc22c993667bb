"""Each model's objective, stated in cvxpy from raw data: slow, short and independent.

Nothing here shares code with the native solver, so agreement between the two is evidence.
"""

from pyrglm.reference.cluster import cluster_lasso
from pyrglm.reference.elastic_net import glmnet, relaxed
from pyrglm.reference.graphical_lasso import glasso, glasso_kkt
from pyrglm.reference.group_lasso import grpreg, grpreg_kkt, grpsurv
from pyrglm.reference.interactions import glinternet
from pyrglm.reference.judges import glmnet_kkt, glmnet_objective, relaxed_kkt
from pyrglm.reference.solving import ReferencePath
from pyrglm.reference.sparse_group import sgl, stand_gl
from pyrglm.reference.sparse_pca import enet_spca_step, spca_step

__all__ = [
    "ReferencePath",
    "cluster_lasso",
    "enet_spca_step",
    "glasso",
    "glasso_kkt",
    "glinternet",
    "glmnet",
    "glmnet_kkt",
    "glmnet_objective",
    "grpreg",
    "grpreg_kkt",
    "grpsurv",
    "relaxed",
    "relaxed_kkt",
    "sgl",
    "spca_step",
    "stand_gl",
]
