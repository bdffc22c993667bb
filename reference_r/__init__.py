"""The real R packages, called through rpy2 with Python values and snake_case names.

Nothing here imports pyrglm, so these results are an independent check of it. R starts on
first use. The folder `environments` describes conda-forge environments that have every package.
"""

from reference_r.datasets import dataset
from reference_r.glmnet_package import CONVERGED, cv_glmnet, glmnet
from reference_r.results import RResult
from reference_r.session import call, package_version, r_version

__all__ = [
    "CONVERGED",
    "RResult",
    "call",
    "cv_glmnet",
    "dataset",
    "glmnet",
    "package_version",
    "r_version",
]
