"""The relaxed lasso, and big_glm."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from pyrglm import big_glm, cv_glmnet, glmnet, relax_glmnet
from tests.interface.examples import (
    FAMILIES,
    VARIANTS,
    arguments_for,
    as_array,
    make_data,
    offset_for,
)

X, Y = make_data()
FOLDID = np.arange(80) % 4
PATH = {"nlambda": 6, "lambda_min_ratio": 0.05}


def least_squares(x, y, columns):
    beta = np.zeros(x.shape[1] + 1)
    beta[np.r_[0, columns + 1]] = np.linalg.lstsq(np.c_[np.ones(len(x)), x[:, columns]], y, None)[0]
    return beta


def test_gamma_blends_the_fit_with_least_squares_on_its_variables():
    fit = glmnet(X, Y, relax=True, **PATH)
    refits = np.transpose([least_squares(X, Y, used) for used in fit.predict(type="nonzero")])
    penalised = glmnet(X, Y, **PATH).coef().to_numpy()
    assert_array_equal(fit.coef(), penalised)
    assert_allclose(fit.relaxed.coef(), refits, atol=1e-8)
    for share, found in zip([1e-5, 0.3], fit.coef(gamma=[0, 0.3]), strict=True):
        assert_allclose(found, share * penalised + (1 - share) * refits, atol=1e-8)
    between = fit.predict(X, s=fit.lambda_[1:3].mean(), gamma=0.3)
    assert_allclose(between, fit.predict(X, gamma=0.3)[:, 1:3].mean(axis=1))


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("family", [*FAMILIES, *VARIANTS])
def test_refits_are_optimal_and_can_be_added_later(family, store):
    x, y = make_data(family)
    x, offset = store(x), offset_for(family, np.linspace(0, 1, 80))
    settings = arguments_for(family) | PATH | {"weights": 1 + FOLDID, "offset": offset}
    fit = glmnet(x, y, relax=True, **settings)
    assert fit.relaxed.verify(x, y)["kkt"].max() <= 1e-6
    unrelaxed = replace(fit.relaxed, a0=fit.a0, beta=fit.beta)
    assert unrelaxed.verify(x, y)["kkt"].iloc[1:].min() > 1
    later = relax_glmnet(glmnet(x, y, **settings), x, y, **arguments_for(family))
    assert_allclose(as_array(later.coef(gamma=0)), as_array(fit.coef(gamma=0)), atol=1e-9)
    assert later.call == fit.call


def test_solutions_above_maxp_take_the_last_refit():
    fit = glmnet(X, Y, relax=True, maxp=2, **PATH)
    count = np.count_nonzero(fit.df <= 2)
    assert_array_equal(fit.relaxed.lambda_, fit.lambda_[:count])
    assert_allclose(fit.coef(gamma=0).iloc[:, -1], fit.relaxed.coef().iloc[:, -1], atol=1e-5)
    table = str(fit).splitlines()[-7:]
    assert table[0].split() == ["Df", "%Dev", "%Dev", "R", "Lambda"]
    assert [len(line.split()) for line in table[1:]] == [5] * count + [4] * (6 - count)
    x, y = make_data(n=12, p=30)
    assert glmnet(x, y, relax=True).relaxed.df.max() == 9


def test_exact_relaxes_the_variables_at_s():
    fit = glmnet(X, Y, relax=True, nlambda=2)
    (used,) = glmnet(X, Y, lambda_=0.2).predict(type="nonzero")
    data = {"s": 0.2, "exact": True, "x": X, "y": Y}
    assert_allclose(fit.coef(gamma=0, **data), least_squares(X, Y, used), atol=1e-5)
    assert_allclose(fit.relaxed.coef(**data), least_squares(X, Y, used), atol=1e-8)


@pytest.mark.parametrize("family", ["gaussian", "grouped", "cox"])
def test_a_fold_is_a_relaxed_fit_of_its_own_rows(family):
    x, y = make_data(family)
    settings = arguments_for(family) | PATH | {"relax": True, "maxp": 3}
    cv = cv_glmnet(x, y, foldid=FOLDID, keep=True, gamma=[0.5, 0], **settings)
    fold = glmnet(x[FOLDID > 0], y[FOLDID > 0], **settings)
    s = np.clip(cv.lambda_, fold.lambda_[-1], fold.lambda_[0])
    expected = fold.predict(x[FOLDID == 0], s=s, gamma=[0, 0.5, 1])
    assert_allclose(np.array(cv.fit_preval)[:, FOLDID == 0], expected, atol=1e-5)
    assert (cv.relaxed.gamma.tolist(), len(cv.relaxed.statlist)) == ([0, 0.5], 2)
    assert_allclose(cv.cvm, cv_glmnet(x, y, foldid=FOLDID, **settings | {"relax": False}).cvm)


def test_cv_methods_use_the_chosen_pairs():
    x, y = make_data(p=20, seed=2)
    cv = cv_glmnet(x, y, relax=True, seed=1)
    fit, chosen = cv.glmnet_fit, cv.relaxed
    assert chosen.gamma_min != chosen.gamma_1se
    best = chosen.statlist[chosen.index[0, 1]].cvm[chosen.index[0, 0]]
    assert best == pytest.approx(min(curve.cvm.min() for curve in chosen.statlist))
    for arguments, s, gamma in [
        ({}, chosen.lambda_1se, chosen.gamma_1se),
        ({"s": "lambda.min"}, chosen.lambda_min, chosen.gamma_min),
        ({"s": 0.1}, 0.1, chosen.gamma_1se),
        ({"gamma": "gamma_min"}, chosen.lambda_1se, chosen.gamma_min),
        ({"s": "lambda.min", "gamma": 0.1}, chosen.lambda_min, 0.1),
    ]:
        assert_array_equal(cv.coef(**arguments), fit.coef(s, gamma=gamma))
        assert_array_equal(cv.predict(x, **arguments), fit.predict(x, s, gamma=gamma))


def test_refusals():
    plain, fit = glmnet(X, Y, **PATH), glmnet(X, Y, relax=True, **PATH)
    with pytest.raises(ValueError, match="gamma needs a relaxed fit"):
        plain.coef(gamma=0)
    with pytest.raises(ValueError, match="gamma must be from 0 to 1"):
        fit.coef(gamma=2)
    with pytest.warns(UserWarning, match="-1 is left out"):
        assert_array_equal(fit.coef(gamma=[-1, 0.5]), fit.coef(gamma=0.5))
    with pytest.raises(ValueError, match=r"nothing to relax.*maxp=1"):
        glmnet(X, Y, relax=True, maxp=1, lambda_=0.01)
    with pytest.raises(ValueError, match="x has 9 rows, but the fit was made from 80"):
        relax_glmnet(plain, X[:9], Y[:9])
    with pytest.raises(TypeError, match="Did you mean 'weights'"):
        relax_glmnet(plain, X, Y, wieghts=Y)


def test_big_glm_is_least_squares_and_honours_exclude():
    fit = big_glm(sparse.csr_array(X), Y, exclude=[1], path=True)
    assert_allclose(fit.coef(), least_squares(X, Y, np.array([0, 2, 3, 4, 5])), atol=1e-8)
    assert (fit.call, fit.lambda_.tolist()) == ("big_glm(x, y, exclude=...)", [0])
    with pytest.warns(UserWarning, match="lambda_ is ignored"):
        assert big_glm(X, Y, lambda_=1).df == 6


@pytest.mark.parametrize("family", [*FAMILIES, *VARIANTS])
def test_big_glm_is_optimal_within_limits(family):
    x, y = make_data(family)
    fit = big_glm(x, y, upper_limits=np.linspace(0.1, 1, 6), **arguments_for(family))
    assert fit.verify(x, y)["kkt"].max() <= 1e-6


def test_gamma_and_se_bands_have_their_places_in_r():
    cv = pickle.loads(pickle.dumps(cv_glmnet(X, Y, foldid=FOLDID, relax=True, **PATH)))
    s = cv.lambda_[2]
    refit = cv.glmnet_fit.relaxed.coef(s).to_numpy()
    for fit in (cv, cv.glmnet_fit, relax_glmnet(glmnet(X, Y, **PATH), X, Y)):
        assert_allclose(fit.coef(s, 0), refit, atol=1e-4)
        assert_allclose(fit.predict(X, s, 0, "response"), refit[0] + X @ refit[1:], atol=1e-3)
    assert_array_equal(cv.coef("lambda.1se", "gamma.min"), cv.coef(gamma=cv.relaxed.gamma_min))
    assert not cv.plot(False, ax=Figure().subplots()).collections
    assert cv.plot(True, ax=Figure().subplots()).collections
    ax = cv.glmnet_fit.plot("lambda", False, -1, 0, ax=Figure().subplots())
    assert max(line.get_ydata()[2] for line in ax.lines) == pytest.approx(refit[1:].max(), 1e-4)
