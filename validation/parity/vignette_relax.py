"""The analyses of glmnet's vignette on the relaxed lasso, on its data, in both languages."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from validation.parity.gaps import Case, Gap, same
from validation.parity.glmnet_methods import table_rows
from validation.parity.glmnet_relax import compare_relaxed, compare_relaxed_cv
from validation.parity.side_by_side import cross_validated, draws, example, fitted


def cases() -> Iterator[Case]:
    for analysis in (_blended_paths, _choice_of_gamma, _refits_alone):
        yield Case(f"vignette, relax:{analysis.__name__.replace('_', ' ')}", analysis)


def _blended_paths() -> Iterator[Gap]:
    fit = fitted(*example("QuickStartExample"), relax=True)
    yield from compare_relaxed(replace(fit.problem, options={}))
    for gamma in (1, 0.5, 0):
        yield fit.plots_path(fit.r.coef(gamma=gamma)[1:], gamma=gamma, main=f"gamma {gamma}")


def _choice_of_gamma() -> Iterator[Gap]:
    x, y = example("QuickStartExample")
    cv = cross_validated(x, y, relax=True)
    yield from compare_relaxed_cv(replace(cv.problem, options={}))
    expected = [curve["cvm"] for curve in cv.r.relaxed["statlist"].values()]
    for se_bands in (True, False):
        yield draws(cv.ours, expected, se_bands=se_bands)
    yield cv.predict(x[:5], s="lambda.min", gamma="gamma.min")

    ours, theirs = (np.array(table_rows(each, r"(min|1se) ")) for each in (cv.ours, cv.r))
    theirs[:, [2, 4]] = theirs[:, [2, 4]].astype(int) - 1
    yield same("printed table", ours, theirs)


def _refits_alone() -> Iterator[Gap]:
    cv = cross_validated(*example("QuickStartExample"), relax=True, gamma=0)
    yield from compare_relaxed_cv(replace(cv.problem, options={}), gamma=0)
    yield draws(cv.ours, [cv.r.relaxed["statlist"]["g:0"]["cvm"]])
