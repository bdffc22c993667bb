"""The real R packages, called through rpy2 with Python values and snake_case names.

Nothing here imports pyrglm, so these results are an independent check of it. R starts on
first use. The folder `environments` describes conda-forge environments that have every package.
"""

from reference_r.datasets import dataset
from reference_r.glmnet_helpers import (
    assess_glmnet,
    cindex,
    confusion_glmnet,
    coxnet_deviance,
    glmnet_measures,
    make_x,
    roc_glmnet,
    survfit,
)
from reference_r.glmnet_package import CONVERGED, big_glm, cv_glmnet, glmnet, relax_glmnet
from reference_r.responses import family, formula, surv
from reference_r.results import RResult, model
from reference_r.session import call, fails, package_version, r_version, signatures

__all__ = [
    "CONVERGED",
    "RResult",
    "assess_glmnet",
    "big_glm",
    "call",
    "cindex",
    "confusion_glmnet",
    "coxnet_deviance",
    "cv_glmnet",
    "dataset",
    "fails",
    "family",
    "formula",
    "glmnet",
    "glmnet_measures",
    "make_x",
    "model",
    "package_version",
    "r_version",
    "relax_glmnet",
    "roc_glmnet",
    "signatures",
    "surv",
    "survfit",
]
