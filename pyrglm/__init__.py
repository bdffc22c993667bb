"""R's penalised regression toolbox in Python: R's interface, the exact optimum, no compiler."""

from importlib import import_module
from types import ModuleType

from pyrglm import families
from pyrglm.clustering.features import cluster_features
from pyrglm.clustering.result import FeatureClusters
from pyrglm.formulas.matrix import model_matrix
from pyrglm.formulas.terms import Terms
from pyrglm.inputs.r_names import hint
from pyrglm.inputs.survival import Surv, surv
from pyrglm.interop.reading import r_data, read_r
from pyrglm.models.cluster.cv_result import CvClusterLassoFit
from pyrglm.models.cluster.fit import cluster_lasso, cv_cluster_lasso
from pyrglm.models.cluster.result import ClusterLassoFit
from pyrglm.models.glasso.cv import cv_glasso
from pyrglm.models.glasso.cv_result import CvGlassoFit
from pyrglm.models.glasso.fit import glasso, glassopath
from pyrglm.models.glasso.path_result import GlassoPath
from pyrglm.models.glasso.result import GlassoFit
from pyrglm.models.glinternet.cv_result import CvGlinternetFit
from pyrglm.models.glinternet.fit import cv_glinternet, glinternet
from pyrglm.models.glinternet.result import GlinternetFit
from pyrglm.models.glmnet.assess import assess_glmnet, confusion_glmnet, roc_glmnet
from pyrglm.models.glmnet.cv import cv_glmnet
from pyrglm.models.glmnet.cv_result import CvGlmnetFit
from pyrglm.models.glmnet.fit import glmnet
from pyrglm.models.glmnet.measure_names import glmnet_measures
from pyrglm.models.glmnet.relax import big_glm, relax_glmnet
from pyrglm.models.glmnet.result import GlmnetFit
from pyrglm.models.grpreg.cv import cv_grpreg, cv_grpsurv
from pyrglm.models.grpreg.cv_result import CvGrpregFit
from pyrglm.models.grpreg.fit import gbridge, grpreg, grpsurv
from pyrglm.models.grpreg.result import GrpregFit, GrpsurvFit
from pyrglm.models.make_x import make_x
from pyrglm.models.sgl.fit import cv_sgl, sgl
from pyrglm.models.sgl.result import CvSglFit, SglFit
from pyrglm.models.spca.enet import enet_spca
from pyrglm.models.spca.enet_result import EnetSpcaFit
from pyrglm.models.spca.fit import robspca, rspca, spca
from pyrglm.models.spca.path import SpcaPath, spca_path
from pyrglm.models.spca.result import SpcaFit
from pyrglm.models.stand_gl.fit import cv_stand_gl, stand_gl
from pyrglm.models.stand_gl.result import CvStandGlFit, StandGlFit
from pyrglm.saving.archive import load
from pyrglm.selection.r_random import RRandom
from pyrglm.splines.expansion import SplineExpansion, expand_spline
from pyrglm.survival.curves import SurvivalCurves
from pyrglm.survival.scores import cindex, coxnet_deviance
from pyrglm.warn import ConvergenceWarning

__version__ = "0.3.0"
__all__ = [
    "ClusterLassoFit",
    "ConvergenceWarning",
    "CvClusterLassoFit",
    "CvGlassoFit",
    "CvGlinternetFit",
    "CvGlmnetFit",
    "CvGrpregFit",
    "CvSglFit",
    "CvStandGlFit",
    "EnetSpcaFit",
    "FeatureClusters",
    "GlassoFit",
    "GlassoPath",
    "GlinternetFit",
    "GlmnetFit",
    "GrpregFit",
    "GrpsurvFit",
    "RRandom",
    "SglFit",
    "SpcaFit",
    "SpcaPath",
    "SplineExpansion",
    "StandGlFit",
    "Surv",
    "SurvivalCurves",
    "Terms",
    "assess_glmnet",
    "big_glm",
    "cindex",
    "cluster_features",
    "cluster_lasso",
    "confusion_glmnet",
    "coxnet_deviance",
    "cv_cluster_lasso",
    "cv_glasso",
    "cv_glinternet",
    "cv_glmnet",
    "cv_grpreg",
    "cv_grpsurv",
    "cv_sgl",
    "cv_stand_gl",
    "enet_spca",
    "expand_spline",
    "families",
    "gbridge",
    "glasso",
    "glassopath",
    "glinternet",
    "glmnet",
    "glmnet_measures",
    "grpreg",
    "grpsurv",
    "load",
    "make_x",
    "model_matrix",
    "r_data",
    "read_r",
    "relax_glmnet",
    "robspca",
    "roc_glmnet",
    "rspca",
    "sgl",
    "spca",
    "spca_path",
    "stand_gl",
    "surv",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("reference", "sklearn"):  # each needs an extra, so it is imported on first use
        return import_module(f"pyrglm.{name}")
    raise AttributeError(f"module 'pyrglm' has no attribute {name!r}.{hint(name, __all__)}")
