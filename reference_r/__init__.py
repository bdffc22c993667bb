"""The real R packages, called through rpy2 with Python values and snake_case names.

Nothing here imports pyrglm, so these results are an independent check of it. R starts on
first use. The folder `environments` describes conda-forge environments that have every package.
"""

from reference_r.datasets import dataset
from reference_r.glasso_package import GLASSO_CONVERGED, glasso, glassopath, huge_glasso
from reference_r.glinternet_package import (
    GLINTERNET_CONVERGED,
    cv_glinternet,
    glinternet,
    predict_glinternet,
)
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
from reference_r.grpreg_package import (
    GRPREG_CONVERGED,
    cv_grpreg,
    cv_grpsurv,
    expand_spline,
    gbridge,
    grpreg,
    grpsurv,
)
from reference_r.responses import family, formula, surv
from reference_r.results import RResult, model
from reference_r.session import call, fails, is_installed, package_version, r_version, signatures
from reference_r.sgl_packages import (
    SGL_CONVERGED,
    STAND_GL_CONVERGED,
    cv_sgl,
    cv_stand_gl,
    predict_sgl,
    sgl,
    stand_gl,
)
from reference_r.spca_packages import (
    ENET_SPCA_CONVERGED,
    SPCA_UNSTOPPED,
    enet_spca,
    robspca,
    rspca,
    spca,
)

__all__ = [
    "CONVERGED",
    "ENET_SPCA_CONVERGED",
    "GLASSO_CONVERGED",
    "GLINTERNET_CONVERGED",
    "GRPREG_CONVERGED",
    "SGL_CONVERGED",
    "SPCA_UNSTOPPED",
    "STAND_GL_CONVERGED",
    "RResult",
    "assess_glmnet",
    "big_glm",
    "call",
    "cindex",
    "confusion_glmnet",
    "coxnet_deviance",
    "cv_glinternet",
    "cv_glmnet",
    "cv_grpreg",
    "cv_grpsurv",
    "cv_sgl",
    "cv_stand_gl",
    "dataset",
    "enet_spca",
    "expand_spline",
    "fails",
    "family",
    "formula",
    "gbridge",
    "glasso",
    "glassopath",
    "glinternet",
    "glmnet",
    "glmnet_measures",
    "grpreg",
    "grpsurv",
    "huge_glasso",
    "is_installed",
    "make_x",
    "model",
    "package_version",
    "predict_glinternet",
    "predict_sgl",
    "r_version",
    "relax_glmnet",
    "robspca",
    "roc_glmnet",
    "rspca",
    "sgl",
    "signatures",
    "spca",
    "stand_gl",
    "surv",
    "survfit",
]
