"""From the scored folds to the result of `cv_glmnet`."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.models.glmnet.cv_options import ChosenMeasure
from pyrglm.models.glmnet.cv_result import CvGlmnetFit
from pyrglm.models.glmnet.cv_statistics import CvStatistics, Folding, RelaxedCv
from pyrglm.models.glmnet.relaxed_results import CvRelaxedFit
from pyrglm.models.glmnet.result import GlmnetFit
from pyrglm.selection.cross_validation import CrossValidated
from pyrglm.selection.curves import Curve
from pyrglm.selection.scoring import warn_of_omitted_rows
from pyrglm.warn import warn


def assemble(
    fit: GlmnetFit,
    total_weight: float,
    scored: CrossValidated[Any],
    chosen: ChosenMeasure,
    gammas: Floats | None,
    foldid: np.ndarray | None,
    folding: Folding | None,
) -> CvGlmnetFit:
    """The scores run over the lambdas for each gamma in turn, and end with those for gamma = 1."""
    curve, count, nzero = scored.curves[0], len(fit.lambda_), _model_sizes(fit)
    _report_gaps(curve, chosen)
    penalised = curve.part(slice(-count, None))
    index = penalised.choose()
    r_squared = None
    if fit.family == "gaussian":
        r_squared = 1 - scored.curves[-1].mean[-count:] * (total_weight / fit.nulldev)
    held_out: Any = scored.held_out
    if gammas is not None and held_out is not None:
        held_out = np.split(held_out, held_out.shape[-1] // count, axis=-1)
    return (CvGlmnetFit if gammas is None else CvRelaxedFit)(
        *_statistics(penalised, fit.lambda_, nzero),
        name=chosen.measure.name,
        type_measure=chosen.type_measure,
        glmnet_fit=fit,
        lambda_min=float(fit.lambda_[index[0]]),
        lambda_1se=float(fit.lambda_[index[1]]),
        index=index,
        r_squared=r_squared,
        fit_preval=held_out,
        foldid=foldid,
        relaxed=None if gammas is None else _over_gammas(curve, fit.lambda_, nzero, gammas),
        folding=folding,
    )


def _model_sizes(fit: GlmnetFit) -> Ints:
    if fit.grouped or (dfmat := fit.dfmat) is None:
        return fit.df
    return np.ceil(np.median(dfmat, axis=0)).astype(np.int64)


def _statistics(
    curve: Curve, lambdas: Floats, nzero: Ints
) -> tuple[Floats, Floats, Floats, Floats, Floats, Ints]:
    mean, error = curve.mean, curve.standard_error
    return lambdas, mean, error, mean + error, mean - error, nzero


def _over_gammas(curve: Curve, lambdas: Floats, nzero: Ints, gammas: Floats) -> RelaxedCv:
    grid = np.arange(len(gammas) * len(lambdas)).reshape(len(gammas), -1)
    preferred = grid[::-1].T.ravel()  # the largest lambda first, and then the largest gamma
    at_gamma, at_lambda = np.divmod(preferred[list(curve.part(preferred).choose())], len(lambdas))
    return RelaxedCv(
        [CvStatistics(*_statistics(curve.part(row), lambdas, nzero)) for row in grid],
        gammas,
        np.column_stack((at_lambda, at_gamma)),
    )


def _report_gaps(curve: Curve, chosen: ChosenMeasure) -> None:
    if (count := curve.unscored_folds) and chosen.type_measure in ("auc", "C"):
        lack = "one class" if chosen.type_measure == "auc" else "no pair to compare"
        warn(
            f"The {chosen.measure.name} leaves out {count} of the folds, which hold {lack}. "
            "Try stratify=True."
        )
    if curve.omits_rows:
        warn_of_omitted_rows(chosen.measure)
