"""How well the fits of a path rebuild rows that they have not seen."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Matrix
from pyrglm.crew import crew_of
from pyrglm.models.centred import CentredColumns
from pyrglm.models.spca.path import spca_path
from pyrglm.models.spca.path_result import SpcaPath
from pyrglm.models.spca.result import SpcaFit
from pyrglm.progress import Progress
from pyrglm.selection.cross_validation import Advance, Workers, run_folds
from pyrglm.selection.curves import Curve
from pyrglm.selection.folds import Fold
from pyrglm.selection.no_response import Split, curve_of, splits_of


def held_out_curve(
    x: Matrix, path: SpcaPath, folds: list[Fold], options: Mapping[str, Any]
) -> Curve:
    """A held-out row's mean |X - X B A'|^2, by alpha. `options` are the path's other arguments."""
    weights = path.fits[0].weights

    def errors(split: Split, advance: Advance) -> Floats:
        kept = None if weights is None else weights[split.train]
        held = np.ones(len(split.test)) if weights is None else weights[split.test]
        fits = spca_path(x[split.train], alpha=path.alpha, weights=kept, **options).fits
        return _errors(fits, x[split.test], held / split.weight)

    splits = splits_of(folds, weights, x.shape[0])
    workers = Workers(crew_of(1), Progress("", 0, False), 0)  # each path has its own bar
    return curve_of(splits, run_folds([partial(errors, split) for split in splits], workers))


def _errors(fits: list[SpcaFit], x: Matrix, shares: Floats) -> Floats:
    """As A'A = I, the error is |X|^2 - 2 <X A, X B> + |X B|^2, for which sparse x stays sparse."""
    columns, center, scale = CentredColumns(x, shares, True), fits[0].center, fits[0].scale
    squares = columns.sd**2 + np.square(columns.means - center)
    errors = np.full(len(fits), (squares if scale is False else squares / scale**2).sum())
    for k, fit in enumerate(fits):
        scores, aimed = fit.predict(x), replace(fit, loadings=fit.transform).predict(x)
        errors[k] += shares @ (scores * (scores - 2 * aimed)).sum(axis=1)
    return errors
