"""How well the fits of a path rebuild rows that they have not seen."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Matrix
from pyrglm.models.centred import CentredColumns
from pyrglm.models.spca.path import SpcaPath, spca_path
from pyrglm.models.spca.result import SpcaFit
from pyrglm.selection.curves import Curve, Score, make_curve
from pyrglm.selection.folds import Fold
from pyrglm.selection.weighted_folds import weighted_folds


def held_out_curve(
    x: Matrix, path: SpcaPath, folds: list[Fold], options: Mapping[str, Any]
) -> Curve:
    """A held-out row's mean |X - X B A'|^2, by alpha. `options` are the path's other arguments."""
    weights, scores = path.fits[0].weights, []
    for fold in weighted_folds(folds, weights):
        train = np.delete(np.arange(x.shape[0]), fold.left_out)
        kept = None if weights is None else weights[train]
        held = np.ones(len(fold.test)) if weights is None else weights[fold.test]
        fits = spca_path(x[train], alpha=path.alpha, weights=kept, **options).fits
        errors = _errors(fits, x[fold.test], held / held.sum())
        scores.append(Score(held.sum(), len(held), errors, None))
    return make_curve(scores, False)


def _errors(fits: list[SpcaFit], x: Matrix, shares: Floats) -> Floats:
    """As A'A = I, the error is |X|^2 - 2 <X A, X B> + |X B|^2, for which sparse x stays sparse."""
    columns, center, scale = CentredColumns(x, shares, True), fits[0].center, fits[0].scale
    squares = columns.sd**2 + np.square(columns.means - center)
    errors = np.full(len(fits), (squares if scale is False else squares / scale**2).sum())
    for k, fit in enumerate(fits):
        scores, aimed = fit.predict(x), replace(fit, loadings=fit.transform).predict(x)
        errors[k] += shares @ (scores * (scores - 2 * aimed)).sum(axis=1)
    return errors
