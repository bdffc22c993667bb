"""Each model's objective, stated in cvxpy from raw data: slow, short and independent.

Nothing here shares code with the native solver, so agreement between the two is evidence.
"""

from pyrglm.reference.elastic_net import glmnet, relaxed
from pyrglm.reference.judges import glmnet_kkt, glmnet_objective, relaxed_kkt
from pyrglm.reference.solving import ReferencePath

__all__ = ["ReferencePath", "glmnet", "glmnet_kkt", "glmnet_objective", "relaxed", "relaxed_kkt"]
