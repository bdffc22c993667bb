"""The analyses of glmnet's introductory vignette, on its data, in both languages."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats

import pyrglm
import reference_r
from validation.parity.gaps import Case, Gap, close, dense, same
from validation.parity.glmnet_helpers import assessments, compare_make_x, confusions, roc_curves
from validation.parity.glmnet_methods import compare_methods
from validation.parity.glmnet_paths import compare_path, expected_path
from validation.parity.glmnet_problems import Problem
from validation.parity.glmnet_relax import compare_big_glm
from validation.parity.side_by_side import (
    cross_validated,
    example,
    fitted,
    r_normal,
    r_sample,
    r_seed,
)
from validation.parity.tolerances import Tolerance

# R takes half a minute to converge on the folds of a whole multinomial path.
_SHORT_GRID = {"nlambda": 15, "lambda_min_ratio": 0.02}


def cases() -> Iterator[Case]:
    for analysis in (
        *(_first_fit, _weights_limits_and_factors, _cross_validation, _choice_of_alpha),
        *(_several_responses, _two_classes, _three_classes, _counts),
        *(_held_out_scores, _prevalidated_scores, _confusion_tables, _column_filters),
        *(_sparse_columns, _no_penalty, _data_frames, _control_values, _other_solvers),
    ):
        yield Case(f"vignette, introduction:{analysis.__name__.replace('_', ' ')}", analysis)


def _first_fit() -> Iterator[Gap]:
    x, y = example("QuickStartExample")
    fit = fitted(x, y)
    yield from fit.agree()
    yield from compare_methods(fit.problem)
    for view in ({}, {"xvar": "lambda", "label": True}, {"xvar": "dev", "label": True}):
        yield fit.plots_path(**view)
    yield fit.coef(s=0.1)
    yield fit.coef(s=0.5)
    yield fit.coef(s=0.5, exact=True, x=x, y=y)
    r_seed(29)
    yield fit.predict(r_normal(5, 20), s=[0.1, 0.05])
    yield fit.predict(x[:5], s=0.05, type="response")


def _weights_limits_and_factors() -> Iterator[Gap]:
    x, y = example("QuickStartExample")
    weighted = {"alpha": 0.2, "weights": np.repeat([1.0, 2.0], 50), "nlambda": 20}
    yield from compare_methods(Problem(x, y, weighted))
    factors = np.isin(np.arange(20), [0, 2, 4], invert=True).astype(float)
    for options in ({"lower_limits": -0.7, "upper_limits": 0.5}, {"penalty_factor": factors}):
        fit = fitted(x, y, **options)
        yield from compare_path(fit.problem)
        yield fit.plots_path(expected_path(fit.problem).beta, label=True)


def _cross_validation() -> Iterator[Gap]:
    x, y = example("QuickStartExample")
    for options in ({}, {"type_measure": "mse", "nfolds": 20}, {"parallel": True, "trace_it": 0}):
        cv = cross_validated(x, y, **options)
        yield from cv.agree()
        yield cv.plots_curve()
        yield cv.coef(s="lambda.min")
        yield cv.predict(x[:5], s="lambda.min")


def _choice_of_alpha() -> Iterator[Gap]:
    x, y = example("QuickStartExample")
    r_seed(1)
    folds = r_sample(10, len(y), replace=True) + 1
    for alpha in (1, 0.5):
        yield from cross_validated(x, y, foldid=folds, alpha=alpha).agree()
    # Each of R's ridge paths starts from a wrong solution, unless it is given the lambdas.
    grid = fitted(x, y, alpha=0).r.lambda_
    yield from cross_validated(x, y, foldid=folds, alpha=0, lambda_=grid).agree()


def _several_responses() -> Iterator[Gap]:
    x, y = example("MultiGaussianExample")
    fit = fitted(x, y, family="mgaussian")
    yield from compare_path(fit.problem)
    norms = np.linalg.norm(dense(fit.r.beta), axis=0)
    yield fit.plots_path(norms, xvar="lambda", label=True, type_coef="2norm")
    yield fit.predict(x[:5], s=[0.1, 0.01])


def _two_classes() -> Iterator[Gap]:
    x, y = example("BinomialExample")
    yield fitted(x, y, family="binomial").predict(x[:5], s=[0.05, 0.01], type="class")
    cv = cross_validated(x, y, family="binomial", type_measure="class")
    yield from cv.agree()
    yield cv.plots_curve()


def _three_classes() -> Iterator[Gap]:
    x, y = example("MultinomialExample")
    options = {"family": "multinomial", "type_multinomial": "grouped", **_SHORT_GRID}
    fit = fitted(x, y, **options)
    yield from fit.agree()
    norms = np.linalg.norm(dense(fit.r.beta), axis=0)
    yield fit.plots_path(norms, xvar="lambda", label=True, type_coef="2norm")
    cv = cross_validated(x, y, **options)
    yield from cv.agree()
    yield cv.plots_curve()
    yield cv.predict(x[:10], s="lambda.min", type="class")


def _counts() -> Iterator[Gap]:
    x, y = example("PoissonExample")
    fit = fitted(x, y, family="poisson")
    yield fit.plots_path()
    yield fit.coef(s=1)
    yield fit.predict(x[:5], s=[0.1, 1], type="response")
    yield from cross_validated(x, y, family="poisson").agree()


def _held_out_scores() -> Iterator[Gap]:
    x, y = example("BinomialExample")
    training, test = (x[:70], y[:70]), {"newx": x[70:], "newy": y[70:]}
    fit = fitted(*training, family="binomial", nlambda=5)
    cv = cross_validated(*training, family="binomial", nlambda=30)
    for model, at in ((fit, {}), (cv, {}), (cv, {"s": "lambda.min"})):
        expected = reference_r.assess_glmnet(model.r, **test, **at)
        yield from assessments(pyrglm.assess_glmnet(model.ours, **test, **at), expected)
    from_links = pyrglm.assess_glmnet(fit.ours.predict(x[70:]), newy=y[70:], family="binomial")
    yield from assessments(from_links, reference_r.assess_glmnet(fit.r, **test))


def _r_auc(link: np.ndarray, y: np.ndarray) -> np.ndarray:
    """R ranks probabilities, which tie at 1 for links over 37. Smaller links rank the same."""
    return reference_r.assess_glmnet(link / 16, newy=y, family="binomial")["auc"]


def _prevalidated_scores() -> Iterator[Gap]:
    x, y = example("BinomialExample")
    cv = cross_validated(x, y, family="binomial", keep=True, nlambda=30)
    truth = {"newy": y, "family": "binomial"}
    expected = reference_r.assess_glmnet(cv.r.fit_preval, **truth)
    expected["auc"] = _r_auc(cv.r.fit_preval, y)
    yield from assessments(pyrglm.assess_glmnet(cv.ours.fit_preval, **truth), expected)

    cv = cross_validated(x, y, family="binomial", keep=True, type_measure="auc")
    by_fold = [_r_auc(cv.r.fit_preval[cv.r.foldid == k], y[cv.r.foldid == k]) for k in range(1, 11)]
    yield close(Tolerance.CV_CURVE, "cvm", cv.ours.cvm, np.mean(by_fold, axis=0))
    yield same("index", cv.ours.index, cv.r.index - 1)
    best = cv.ours.index[0]
    expected = reference_r.roc_glmnet(cv.r.fit_preval, newy=y)
    yield from roc_curves(pyrglm.roc_glmnet(cv.ours.fit_preval, newy=y)[best], expected[best])


def _confusion_tables() -> Iterator[Gap]:
    x, y = example("MultinomialExample")
    y = y.astype(int)
    r_seed(101)
    rows = pyrglm.RRandom(101).sample(500, 400)
    yield same("training rows", rows, r_sample(500, 400))
    cv = cross_validated(x[rows], y[rows], family="multinomial", **_SHORT_GRID)
    test = {"newx": np.delete(x, rows, axis=0), "newy": np.delete(y, rows)}
    expected = reference_r.confusion_glmnet(cv.r, **test)
    yield from confusions(pyrglm.confusion_glmnet(cv.ours, **test), expected)

    cv = cross_validated(x, y, family="multinomial", type_measure="class", keep=True, **_SHORT_GRID)
    yield from cv.agree()
    truth, best = {"newy": y, "family": "multinomial"}, cv.ours.index[0]
    expected = reference_r.confusion_glmnet(cv.r.fit_preval, **truth)
    yield from confusions(
        pyrglm.confusion_glmnet(cv.ours.fit_preval, **truth)[best], expected[best]
    )


def _mostly_zero(x: Any, y: Any, weights: Any) -> np.ndarray:
    return np.flatnonzero((x == 0).mean(axis=0) > 0.8)


def _least_variable(x: Any, y: Any, weights: Any) -> np.ndarray:
    return np.flatnonzero(x.var(axis=0) < np.quantile(x.var(axis=0), 0.3))


def _least_separating(x: Any, y: Any, weights: Any) -> np.ndarray:
    strength = abs(stats.ttest_ind(x[np.ravel(y) == 0], x[np.ravel(y) == 1]).statistic)
    return np.flatnonzero(strength < np.quantile(strength, 0.4))


def _column_filters() -> Iterator[Gap]:
    r_seed(101)
    entries = r_normal(500 * 50)
    entries[r_sample(len(entries), 20_000)] = 0
    x = entries.reshape((500, 50), order="F")
    y = 1.0 * (r_normal(500) + x @ r_normal(50) / 5 > 0)
    for exclude in (_mostly_zero(x, y, None), _mostly_zero):
        yield from fitted(x, y, family="binomial", exclude=exclude).agree()
    folds = r_sample(500, 500) % 10 + 1
    for exclude in (_mostly_zero, _least_variable, _least_separating):
        yield from cross_validated(x, y, family="binomial", foldid=folds, exclude=exclude).agree()


def _sparse_columns() -> Iterator[Gap]:
    cv = cross_validated(*example("SparseExample"))
    yield from cv.agree()
    yield cv.plots_curve()
    places = (r_sample(5, 25, replace=True), r_sample(20, 25, replace=True))
    yield cv.predict(sparse.coo_array((r_normal(25), places), shape=(5, 20)), s="lambda.min")


def _no_penalty() -> Iterator[Gap]:
    options = {"family": "binomial", "lower_limits": -1}
    return compare_big_glm(Problem(*example("BinomialExample"), options))


def _data_frames() -> Iterator[Gap]:
    def drawn(seed: int) -> pd.DataFrame:
        r_seed(seed)
        numbers, small, capital = r_normal(5), r_sample(3, 5, True), r_sample(3, 5, True)
        letters = np.array(list("abc"))
        return pd.DataFrame(
            {"u": numbers, "v": letters[small], "w": np.char.upper(letters)[capital]}
        )

    complete = drawn(101)
    train = complete.mask(np.arange(5)[:, None] == [2, 0, 4])
    test = drawn(102).mask(np.arange(5)[:, None] == [4, 0, 1])
    yield from compare_make_x(complete)
    yield from compare_make_x(complete, sparse=True)
    yield from compare_make_x(train)
    yield from compare_make_x(train, na_impute=True, sparse=True)
    yield from compare_make_x(train, test, sparse=True)


def _control_values() -> Iterator[Gap]:
    data = example("QuickStartExample")
    coarse = fitted(*data, fdev=0.1)
    yield from coarse.agree()
    yield same("shorter", len(coarse.ours.lambda_) < len(pyrglm.glmnet(*data).lambda_), True)


def _other_solvers() -> Iterator[Gap]:
    x, y = example("QuickStartExample")
    bare, lambda_ = {"intercept": False, "standardize": False}, 4 / len(y)
    fit = fitted(x, y, thresh=1e-20, **bare)
    yield fit.coef(s=lambda_, exact=True, x=x, y=y)
    ours = pyrglm.glmnet(x, y, lambda_=lambda_, **bare).beta
    convex = pyrglm.reference.glmnet(x, y, lambda_=lambda_, **bare).beta
    yield close(Tolerance.COEFFICIENTS_CVXPY, "against cvxpy", ours, convex)
    lars = reference_r.model("lars", "lars", x, y, intercept=False, normalize=False)
    yield close(Tolerance.COEFFICIENTS_R, "against lars", ours, lars.coef(s=4, mode="lambda"))
