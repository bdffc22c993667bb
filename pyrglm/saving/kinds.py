"""The records that a file may hold, by the names that files know them by.

A name never changes its meaning, so a class can be renamed or moved freely. A new field needs only
a default. Any other change to a record needs a migration, which makes a new format.
"""

from collections.abc import Callable
from typing import Any

import pyrglm
from pyrglm.designs.pair_variables import Layout
from pyrglm.formulas import terms
from pyrglm.inputs.groups import Grouping
from pyrglm.interop.comparison import Comparison
from pyrglm.models import coefficients
from pyrglm.models.glinternet import coding, solutions
from pyrglm.models.glinternet import coefficients as glinternet_coef
from pyrglm.models.glmnet import assess, control, cv_statistics, relaxed_results
from pyrglm.models.glmnet import settings as glmnet_settings
from pyrglm.models.grpreg import cox, criteria, cv_result, penalty, standardized
from pyrglm.models.grpreg import settings as grpreg_settings
from pyrglm.models.sgl import model as sgl_model
from pyrglm.solver.pair_candidates import Candidates
from pyrglm.splines import bases

# Dataclasses and named tuples.
KINDS: dict[str, type] = {
    "glmnet": pyrglm.GlmnetFit,
    "glmnet.relaxed": relaxed_results.RelaxedFit,
    "glmnet.settings": glmnet_settings.Settings,
    "glmnet.control": control.Control,
    "glmnet.r_steps": control.RSteps,
    "glmnet.assessment": assess.Assessment,
    "cv_glmnet": pyrglm.CvGlmnetFit,
    "cv_glmnet.relaxed": relaxed_results.CvRelaxedFit,
    "cv_glmnet.curve": cv_statistics.CvStatistics,
    "cv_glmnet.gammas": cv_statistics.RelaxedCv,
    "cv_glmnet.folding": cv_statistics.Folding,
    "grpreg": pyrglm.GrpregFit,
    "grpreg.settings": grpreg_settings.Settings,
    "grpreg.grid": grpreg_settings.Grid,
    "grpreg.rows": grpreg_settings.Rows,
    "grpreg.penalty": penalty.Penalty,
    "grpreg.standardized_x": standardized.StandardizedX,
    "grpreg.selection": criteria.Selection,
    "grpsurv": pyrglm.GrpsurvFit,
    "grpsurv.step_function": cox.StepFunction,
    "cv_grpreg": pyrglm.CvGrpregFit,
    "cv_grpreg.summary": cv_result.CvGrpregSummary,
    "sgl": pyrglm.SglFit,
    "sgl.x_transform": sgl_model.XTransform,
    "cv_sgl": pyrglm.CvSglFit,
    "stand_gl": pyrglm.StandGlFit,
    "cv_stand_gl": pyrglm.CvStandGlFit,
    "cluster_features": pyrglm.FeatureClusters,
    "cluster_lasso": pyrglm.ClusterLassoFit,
    "cv_cluster_lasso": pyrglm.CvClusterLassoFit,
    "spca": pyrglm.SpcaFit,
    "spca_path": pyrglm.SpcaPath,
    "enet_spca": pyrglm.EnetSpcaFit,
    "glasso": pyrglm.GlassoFit,
    "glassopath": pyrglm.GlassoPath,
    "cv_glasso": pyrglm.CvGlassoFit,
    "glinternet": pyrglm.GlinternetFit,
    "glinternet.coding": coding.Coding,
    "glinternet.layout": Layout,
    "glinternet.candidates": Candidates,
    "glinternet.scaling": solutions.Scaling,
    "glinternet.solutions": solutions.Solutions,
    "glinternet.coef": glinternet_coef.GlinternetCoef,
    "glinternet.main_effects": glinternet_coef.MainEffects,
    "glinternet.interactions": glinternet_coef.Interactions,
    "cv_glinternet": pyrglm.CvGlinternetFit,
    "splines": pyrglm.SplineExpansion,
    "splines.bs": bases.BSplineBasis,
    "splines.ns": bases.NaturalBasis,
    "splines.tp": bases.TruncatedPowerBasis,
    "formula.terms": terms.Terms,
    "formula.variable": terms.Variable,
    "surv": pyrglm.Surv,
    "survival_curves": pyrglm.SurvivalCurves,
    "coefficients": coefficients.Coefficients,
    "grouping": Grouping,
    "comparison": Comparison,
}

Fields = dict[str, Any]
# The k-th takes a record's kind and fields in format k, and gives them in format k + 1.
MIGRATIONS: list[Callable[[str, Fields], tuple[str, Fields]]] = []


def current_format() -> int:
    return len(MIGRATIONS) + 1
