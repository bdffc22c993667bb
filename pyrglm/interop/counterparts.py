"""For each kind of result, the function that describes its counterpart in R.

It takes the fit and the arguments of `compare_with_r`. An entry serves subclasses too.
"""

from collections.abc import Callable

import pyrglm
from pyrglm.interop import (
    glasso_counterparts,
    glinternet_counterparts,
    glmnet_counterparts,
    grpreg_counterparts,
    sgl_counterparts,
    spca_counterparts,
)
from pyrglm.interop.counterpart import Counterpart

COUNTERPARTS: dict[type, Callable[..., Counterpart]] = {
    pyrglm.GlmnetFit: glmnet_counterparts.glmnet,
    pyrglm.CvGlmnetFit: glmnet_counterparts.cv_glmnet,
    pyrglm.GrpregFit: grpreg_counterparts.grpreg,
    pyrglm.CvGrpregFit: grpreg_counterparts.cv_grpreg,
    pyrglm.SglFit: sgl_counterparts.sgl,
    pyrglm.CvSglFit: sgl_counterparts.cv_sgl,
    pyrglm.StandGlFit: sgl_counterparts.stand_gl,
    pyrglm.CvStandGlFit: sgl_counterparts.cv_stand_gl,
    pyrglm.SpcaFit: spca_counterparts.spca,
    pyrglm.EnetSpcaFit: spca_counterparts.enet_spca,
    pyrglm.GlassoFit: glasso_counterparts.glasso,
    pyrglm.GlassoPath: glasso_counterparts.glassopath,
    pyrglm.CvGlassoFit: glasso_counterparts.cv_glasso,
    pyrglm.GlinternetFit: glinternet_counterparts.glinternet,
    pyrglm.CvGlinternetFit: glinternet_counterparts.cv_glinternet,
}
