"""Marginal false discovery rates of the selected groups."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from pyrglm.arrays import Floats
from pyrglm.models.groups.basis import orthonormal_basis
from pyrglm.models.grpreg.cox import Hazards
from pyrglm.models.grpreg.responses import stack_groups
from pyrglm.models.grpreg.standardized import column_blocks
from pyrglm.models.grpreg.verify import read_again
from pyrglm.selection.measures import logistic

if TYPE_CHECKING:
    from pyrglm.models.grpreg.result import GrpregFit


def marginal_fdr(fit: "GrpregFit", x: Any) -> pd.DataFrame:
    """A group that is independent of y enters when a chi-squared score passes its threshold."""
    if fit.settings.penalty.is_bilevel:
        raise ValueError(f"mfdr is for 'grLasso', 'grMCP' and 'grSCAD', not {fit.penalty!r}.")
    is_penalised, weights = (fit.multipliers > 0) & (fit.ranks > 0), fit.rows.weights
    squares = np.square(fit.multipliers[is_penalised])[:, None]
    thresholds = weights.sum() * fit.alpha * np.square(fit.lambda_) * squares
    if fit.family == "gaussian":
        spare = np.maximum(np.count_nonzero(weights) - fit.df, 0.0)
        thresholds *= spare / np.maximum(fit.deviances, 1e-300)
    else:
        thresholds *= squares / _score_variances(fit, x)[is_penalised]
    codes, is_used = fit.settings.groups.codes[fit.solutions.columns], fit.solutions.is_used()
    is_selected = np.zeros((len(fit.ranks), len(fit.lambda_)), bool)
    np.logical_or.at(is_selected, codes, is_used)
    selected = is_selected[is_penalised].sum(axis=0)
    expected = np.minimum(selected, chdtrc(fit.ranks[is_penalised, None], thresholds).sum(axis=0))
    table = {"ef": expected, "s": selected, "mfdr": expected / np.maximum(selected, 1)}
    return pd.DataFrame(table, index=pd.Index(fit.lambda_, name="lambda_"))


def _score_variances(fit: "GrpregFit", x: Any) -> Floats:
    """Groups by lambdas: the mean curvature of the loss, summed over the orthonormal columns."""
    if fit.xg is not None:
        blocks: Any = [(fit.xg.g, fit.xg.x)]
    elif x is None:
        raise TypeError(f"mfdr for family={fit.family!r} needs x, or a fit with return_x=True.")
    else:
        data = read_again(fit, x)
        groups = stack_groups(fit.settings.groups, fit.settings.response_count)
        blocks = column_blocks(orthonormal_basis(data, groups), data.x)
    eta, weights = fit.fitted_link, fit.rows.weights
    if fit.family == "cox":
        curvatures = Hazards(fit.rows).curvatures(eta)
    else:
        variances = np.exp(eta) if fit.family == "poisson" else logistic(eta) * logistic(-eta)
        curvatures = weights[:, None] * variances
    totals = np.zeros((len(fit.ranks), eta.shape[1]))
    for members, columns in blocks:
        np.add.at(totals, members, np.square(columns).T @ curvatures)
    return totals / weights.sum()
