"""R's penalised regression toolbox in Python: R's interface, the exact optimum, no compiler."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.4.0"

# Each name is imported on first use, so a program loads only the models that it fits.
if TYPE_CHECKING:
    from pyrglm import families as families
    from pyrglm import reference as reference
    from pyrglm import sklearn as sklearn
    from pyrglm.formulas.matrix import model_matrix as model_matrix
    from pyrglm.formulas.terms import Terms as Terms
    from pyrglm.inputs.survival import Surv as Surv
    from pyrglm.inputs.survival import surv as surv
    from pyrglm.interop.reading import r_data as r_data
    from pyrglm.interop.reading import read_r as read_r
    from pyrglm.models.cluster.cv_result import CvClusterLassoFit as CvClusterLassoFit
    from pyrglm.models.cluster.features import cluster_features as cluster_features
    from pyrglm.models.cluster.features_result import FeatureClusters as FeatureClusters
    from pyrglm.models.cluster.fit import cluster_lasso as cluster_lasso
    from pyrglm.models.cluster.fit import cv_cluster_lasso as cv_cluster_lasso
    from pyrglm.models.cluster.result import ClusterLassoFit as ClusterLassoFit
    from pyrglm.models.glasso.cv import cv_glasso as cv_glasso
    from pyrglm.models.glasso.cv_result import CvGlassoFit as CvGlassoFit
    from pyrglm.models.glasso.fit import glasso as glasso
    from pyrglm.models.glasso.fit import glassopath as glassopath
    from pyrglm.models.glasso.path_result import GlassoPath as GlassoPath
    from pyrglm.models.glasso.result import GlassoFit as GlassoFit
    from pyrglm.models.glinternet.cv_result import CvGlinternetFit as CvGlinternetFit
    from pyrglm.models.glinternet.fit import cv_glinternet as cv_glinternet
    from pyrglm.models.glinternet.fit import glinternet as glinternet
    from pyrglm.models.glinternet.result import GlinternetFit as GlinternetFit
    from pyrglm.models.glmnet.assess import assess_glmnet as assess_glmnet
    from pyrglm.models.glmnet.assess import confusion_glmnet as confusion_glmnet
    from pyrglm.models.glmnet.assess import roc_glmnet as roc_glmnet
    from pyrglm.models.glmnet.cv import cv_glmnet as cv_glmnet
    from pyrglm.models.glmnet.cv_result import CvGlmnetFit as CvGlmnetFit
    from pyrglm.models.glmnet.fit import glmnet as glmnet
    from pyrglm.models.glmnet.measure_names import glmnet_measures as glmnet_measures
    from pyrglm.models.glmnet.relax import big_glm as big_glm
    from pyrglm.models.glmnet.relax import relax_glmnet as relax_glmnet
    from pyrglm.models.glmnet.result import GlmnetFit as GlmnetFit
    from pyrglm.models.grpreg.cv import cv_grpreg as cv_grpreg
    from pyrglm.models.grpreg.cv import cv_grpsurv as cv_grpsurv
    from pyrglm.models.grpreg.cv_result import CvGrpregFit as CvGrpregFit
    from pyrglm.models.grpreg.fit import gbridge as gbridge
    from pyrglm.models.grpreg.fit import grpreg as grpreg
    from pyrglm.models.grpreg.fit import grpsurv as grpsurv
    from pyrglm.models.grpreg.result import GrpregFit as GrpregFit
    from pyrglm.models.grpreg.result import GrpsurvFit as GrpsurvFit
    from pyrglm.models.make_x import make_x as make_x
    from pyrglm.models.sgl.fit import cv_sgl as cv_sgl
    from pyrglm.models.sgl.fit import sgl as sgl
    from pyrglm.models.sgl.result import CvSglFit as CvSglFit
    from pyrglm.models.sgl.result import SglFit as SglFit
    from pyrglm.models.spca.enet import enet_spca as enet_spca
    from pyrglm.models.spca.enet_result import EnetSpcaFit as EnetSpcaFit
    from pyrglm.models.spca.fit import robspca as robspca
    from pyrglm.models.spca.fit import rspca as rspca
    from pyrglm.models.spca.fit import spca as spca
    from pyrglm.models.spca.path import spca_path as spca_path
    from pyrglm.models.spca.path_result import SpcaPath as SpcaPath
    from pyrglm.models.spca.result import SpcaFit as SpcaFit
    from pyrglm.models.stand_gl.fit import cv_stand_gl as cv_stand_gl
    from pyrglm.models.stand_gl.fit import stand_gl as stand_gl
    from pyrglm.models.stand_gl.result import CvStandGlFit as CvStandGlFit
    from pyrglm.models.stand_gl.result import StandGlFit as StandGlFit
    from pyrglm.saving.archive import load as load
    from pyrglm.selection.r_random import RRandom as RRandom
    from pyrglm.splines.expansion import SplineExpansion as SplineExpansion
    from pyrglm.splines.expansion import expand_spline as expand_spline
    from pyrglm.survival.curves import SurvivalCurves as SurvivalCurves
    from pyrglm.survival.scores import cindex as cindex
    from pyrglm.survival.scores import coxnet_deviance as coxnet_deviance
    from pyrglm.warn import ConvergenceWarning as ConvergenceWarning
else:
    _NAMES = {
        "formulas.matrix": "model_matrix",
        "formulas.terms": "Terms",
        "inputs.survival": "Surv surv",
        "interop.reading": "r_data read_r",
        "models.cluster.cv_result": "CvClusterLassoFit",
        "models.cluster.features": "cluster_features",
        "models.cluster.features_result": "FeatureClusters",
        "models.cluster.fit": "cluster_lasso cv_cluster_lasso",
        "models.cluster.result": "ClusterLassoFit",
        "models.glasso.cv": "cv_glasso",
        "models.glasso.cv_result": "CvGlassoFit",
        "models.glasso.fit": "glasso glassopath",
        "models.glasso.path_result": "GlassoPath",
        "models.glasso.result": "GlassoFit",
        "models.glinternet.cv_result": "CvGlinternetFit",
        "models.glinternet.fit": "cv_glinternet glinternet",
        "models.glinternet.result": "GlinternetFit",
        "models.glmnet.assess": "assess_glmnet confusion_glmnet roc_glmnet",
        "models.glmnet.cv": "cv_glmnet",
        "models.glmnet.cv_result": "CvGlmnetFit",
        "models.glmnet.fit": "glmnet",
        "models.glmnet.measure_names": "glmnet_measures",
        "models.glmnet.relax": "big_glm relax_glmnet",
        "models.glmnet.result": "GlmnetFit",
        "models.grpreg.cv": "cv_grpreg cv_grpsurv",
        "models.grpreg.cv_result": "CvGrpregFit",
        "models.grpreg.fit": "gbridge grpreg grpsurv",
        "models.grpreg.result": "GrpregFit GrpsurvFit",
        "models.make_x": "make_x",
        "models.sgl.fit": "cv_sgl sgl",
        "models.sgl.result": "CvSglFit SglFit",
        "models.spca.enet": "enet_spca",
        "models.spca.enet_result": "EnetSpcaFit",
        "models.spca.fit": "robspca rspca spca",
        "models.spca.path": "spca_path",
        "models.spca.path_result": "SpcaPath",
        "models.spca.result": "SpcaFit",
        "models.stand_gl.fit": "cv_stand_gl stand_gl",
        "models.stand_gl.result": "CvStandGlFit StandGlFit",
        "saving.archive": "load",
        "selection.r_random": "RRandom",
        "splines.expansion": "SplineExpansion expand_spline",
        "survival.curves": "SurvivalCurves",
        "survival.scores": "cindex coxnet_deviance",
        "warn": "ConvergenceWarning",
    }
    _HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}
    __all__ = sorted(["families", *_HOMES])  # `reference` and `sklearn` each need an extra

    def __getattr__(name: str) -> object:
        if name in ("families", "reference", "sklearn"):
            return import_module(f"pyrglm.{name}")
        if name not in _HOMES:
            from pyrglm.inputs.r_names import hint

            raise AttributeError(f"module 'pyrglm' has no attribute {name!r}.{hint(name, __all__)}")
        globals()[name] = getattr(import_module(f"pyrglm.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
