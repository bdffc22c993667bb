"""Cross-validation of `sgl` and `stand_gl`, against folds fitted one at a time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import KFold, ShuffleSplit

import pyrglm
from tests.groups.sgl_problems import INDEX, KINDS, model, small

FOLDID = np.arange(80) % 4
WEIGHTS, OFFSET = 1 + np.arange(80) % 3, np.cos(np.arange(80)) / 3


def loss(kind, y, eta, weights):
    if kind == "cox":
        at_risk = (y[:, 0] >= y[:, :1]) @ (weights[:, None] * np.exp(eta))
        return (weights * y[:, 1]) @ (np.log(at_risk) - eta)
    if kind.endswith("logit"):
        return weights @ (np.log1p(np.exp(eta)) - y[:, None] * eta)
    return weights @ np.square(y[:, None] - eta) / 2


def fold_predictor(kind, full, x, y, train):
    """The linear predictor of all rows."""
    rows = {"weights": WEIGHTS[train], "offset": OFFSET[train]}
    if kind.startswith("stand"):
        fit = model(kind)(x[train], y[train], INDEX, lam_path=full.lambdas, **rows)
        return fit.predict(x, type="link", new_offset=OFFSET)
    z, level = (x - full.x_transform.x_means) / full.x_transform.x_scale, OFFSET[:, None]
    given = z[train], y[train]
    if kind == "linear":  # mirrored rows leave no intercept to fit
        net = (y - OFFSET - full.intercept)[train]
        given = np.r_[z[train], -z[train]], np.r_[net, -net]
        rows, level = {"weights": np.tile(WEIGHTS[train], 2)}, level + full.intercept
    fit = model(kind)(*given, INDEX, standardize=False, lambdas=full.lambdas, **rows)
    return level + z @ fit.beta + (fit.coef().to_numpy()[0] if kind == "logit" else 0)


@pytest.mark.parametrize("kind", KINDS)
def test_losses_are_sums_over_folds(kind):
    x, y = small(kind)
    x[FOLDID != 0, 4] = 0.0  # constant in one training set
    cv = model(kind, cv=True)(x, y, INDEX, foldid=FOLDID, weights=WEIGHTS, offset=OFFSET)
    sums, held_out = [], np.empty((80, 8))
    for fold in range(4):
        train = fold != FOLDID
        eta = fold_predictor(kind, cv.fit, x, y, train)
        sums.append(loss(kind, y, eta, WEIGHTS) - loss(kind, y[train], eta[train], WEIGHTS[train]))
        held_out[~train] = eta[~train]
    is_stand = kind.startswith("stand")
    total, error = (cv.cv_neg_ll, cv.cv_neg_ll_sd) if is_stand else (cv.lldiff, cv.ll_sd)
    assert_allclose(total, np.sum(sums, axis=0), rtol=1e-6)
    assert_allclose(error, 2 * np.std(sums, axis=0, ddof=1), rtol=1e-5)
    assert cv.lambda_min == cv.lambdas[total.argmin()]
    assert cv.lambda_1se == cv.lambdas[total <= (total + error)[total.argmin()]].max()
    if not is_stand:
        means = {"linear": held_out, "logit": 1 / (1 + np.exp(-held_out)), "cox": np.exp(held_out)}
        assert_allclose(cv.prevals, means[kind], atol=1e-5)
    if kind.endswith(("linear", "ridge")):
        spread = np.cov(y - OFFSET, aweights=WEIGHTS, ddof=0) * WEIGHTS.sum()
        assert_allclose(cv.r_squared, 1 - 2 * total / spread)


def test_seeds_give_rs_folds():
    x, y = small("linear", n=10)  # after set.seed(1), sample(10) is 9 4 7 1 2 5 3 10 6 8
    drawn = np.array([9, 4, 7, 1, 2, 5, 3, 10, 6, 8])
    folds = pyrglm.cv_sgl(x, y, INDEX, nfold=3, seed=1).foldid
    assert folds.tolist() == [3, 1, 2, 1, 1, 2, 1, 3, 2, 3]
    folds = pyrglm.cv_stand_gl(y, x, INDEX, nfold=4, seed=1).foldid
    assert folds[drawn - 1].tolist() == [1, 1, 2, 2, 3, 3, 3, 4, 4, 4]


@pytest.mark.parametrize("kind", ["linear", "stand linear"])
def test_splitters_labels_and_two_folds(kind):
    (x, y), fit = small(kind), model(kind, cv=True)
    labelled = fit(x, y, INDEX, foldid=np.repeat(["b", "a"], 40))
    assert_array_equal(labelled.foldid, np.repeat(["b", "a"], 40))
    assert_allclose(fit(x, y, INDEX, foldid=KFold(2)).r_squared, labelled.r_squared)
    overlapping = fit(x, y, INDEX, nfold=ShuffleSplit(5, test_size=0.4, random_state=0))
    assert overlapping.foldid is None
    assert np.isfinite(overlapping.r_squared).all()
    with pytest.raises(ValueError, match="nfold is 81, but x has only 80 rows"):
        fit(x, y, INDEX, nfold=81)


@pytest.mark.parametrize("kind", ["logit", "cox", "stand logit"])
def test_a_class_missing_from_a_training_fold(kind):
    x, y = small(kind)
    rare = 1.0 * (np.arange(80) < 10)
    y, missing = (np.c_[y[:, 0], rare], "an event") if kind == "cox" else (rare, "class 1.0")
    with pytest.raises(ValueError, match=f"fold 'a' has {missing}.*stratify=True"):
        model(kind, cv=True)(x, y, INDEX, foldid=np.repeat(list("abcd"), 20))
    folds = model(kind, cv=True)(x, y, INDEX, stratify=True).foldid
    assert sorted(np.bincount(folds[:10])[1:]) == [2, 2, 3, 3]


@pytest.mark.parametrize("family", ["linear", "ridge"])
def test_a_constant_response_in_a_fold_gives_the_intercept(family):
    x, y = small("linear")
    y, design = np.where(FOLDID == 0, y, 1.0), np.c_[x, np.ones(80)]
    options = {"foldid": [(FOLDID != 0, FOLDID == 0)] * 2, "is_pen": {0: 0}, "nlam": 8}
    cv = pyrglm.cv_stand_gl(y, design, [*INDEX, 0], family, **options)
    assert_allclose(cv.cv_neg_ll, np.square(y - 1).sum(), rtol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_threads_do_not_change_the_result(kind, monkeypatch):
    monkeypatch.setattr("pyrglm.models.groups.run._THREADED_FOLDS_FROM", 0)
    x, y = small(kind)
    one, three = (model(kind, cv=True)(x, y, INDEX, n_jobs=count) for count in (1, 3))
    assert repr(one) == repr(three)
    assert_allclose(one.predict(x), three.predict(x), atol=1e-12)


@pytest.mark.parametrize("kind", ["linear", "stand linear", "stand ridge"])
def test_folds_that_share_a_gram_matrix_agree_with_those_that_do_not(kind, monkeypatch):
    x, y = small(kind)
    alone = model(kind, cv=True)(x, y, INDEX, weights=WEIGHTS)
    monkeypatch.setattr("pyrglm.designs.shared_gram._SHARING_PAYS_FROM", 0)
    shared = model(kind, cv=True)(x, y, INDEX, weights=WEIGHTS)
    assert_allclose(shared.r_squared, alone.r_squared, atol=1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_a_fold_of_weight_0_is_no_fold(kind):
    (x, y), kept = small(kind), FOLDID > 0
    found = model(kind, cv=True)(x, y, INDEX, foldid=FOLDID, weights=1.0 * kept)
    expected = model(kind, cv=True)(x[kept], y[kept], INDEX, foldid=FOLDID[kept])
    error = "cv_neg_ll_sd" if kind.startswith("stand") else "ll_sd"
    assert_allclose(getattr(found, error), getattr(expected, error), rtol=1e-4)
    assert found.index == expected.index
