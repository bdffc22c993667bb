"""What grpreg's results compute, against the formulas written out."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.special import binom
from sklearn.model_selection import KFold, RepeatedKFold, TimeSeriesSplit

import pyrglm
from tests.groups.grpreg_problems import FAMILIES, GROUP, cv, fit, make_data, orthonormal


def at_risk(y):
    return y[:, 0] >= y[:, :1]


def test_coef_and_predict_take_positions_or_interpolate():
    x, y = make_data()
    result = fit("gaussian", pd.DataFrame(x, columns=list("abcdefgh")), y)
    assert result.coef().index.tolist() == ["(Intercept)", *"abcdefgh"]
    assert_array_equal(result.coef(which=[3, 1]), result.beta[:, [3, 1]])
    assert result.coef(which=3, drop=False).shape == (9, 1)
    between, beta = result.lambda_[2:4] @ [0.25, 0.75], result.beta[:, 2:4] @ [0.25, 0.75]
    assert_allclose(result.coef(between, which=0), beta)
    assert_allclose(result.predict(x, lambda_=between), beta[0] + x @ beta[1:])
    assert_allclose(result.predict(x), result.linear_predictors)
    with pytest.raises(ValueError, match="outside the path"):
        result.coef(2 * result.lambda_[0])
    with pytest.raises(ValueError, match="positions from 0 to 11"):
        result.coef(which=12)
    with pytest.raises(ValueError, match="for family='gaussian', must be one of"):
        result.predict(x, "class")


def test_descriptions_of_the_model():
    x, y = make_data()
    group = np.array(["z", "z", "b", "0", "b", "c", "a", "a"])
    result = fit("gaussian", x, y, group, "gel")
    beta = result.beta[1:]
    norms = np.array([np.linalg.norm(beta[group == label], axis=0) for label in "0abcz"])
    assert_allclose(result.predict(type="norm"), norms)
    assert_array_equal(result.predict(type="ngroups"), (norms > 0).sum(axis=0))
    assert_array_equal(result.predict(type="nvars"), (beta != 0).sum(axis=0))
    assert_array_equal(result.predict(type="vars", which=1), np.flatnonzero(beta[:, 1]))
    assert result.predict(type="groups")[-1].tolist() == ["z", "b", "0", "c", "a"]
    empty = fit("gaussian", x, y, lambda_=[9, 8])
    assert not empty.predict(type="norm").any()
    assert empty.predict(type="ngroups").tolist() == [0, 0]


def test_classes_come_back_as_given():
    x, y = make_data("binomial")
    result = fit("binomial", x, np.where(y, "Tumor", "control"))
    chances = result.predict(x, "response")
    assert_allclose(chances, fit("binomial", x, y).predict(x, "response"))
    assert_array_equal(result.predict(x, "class"), np.where(chances > 0.5, "Tumor", "control"))
    assert "Modelled class: Tumor" in repr(result)


@pytest.mark.parametrize("family", FAMILIES[:3])
def test_likelihood_residuals_and_degrees_of_freedom(family):
    x, y = make_data(family)
    offset = np.cos(np.arange(90)) / 4
    result = fit(family, x, y, penalty="grSCAD", alpha=0.7, offset=offset)
    mean, column = result.predict(x, "response", newoffset=offset), y[:, None]
    density, stretch = {
        "gaussian": lambda: (stats.norm(mean, (column - mean).std(axis=0)).logpdf(column), 1),
        "binomial": lambda: (stats.bernoulli(mean).logpmf(column), 0.25),
        "poisson": lambda: (stats.poisson(mean).logpmf(column), mean.max(axis=0)),
    }[family]()
    assert_allclose(result.log_lik(), density.sum(axis=0))
    assert_allclose((result.residuals() ** 2).sum(axis=0), result.deviance())
    assert_array_equal(np.sign(result.residuals()), np.sign(column - mean))
    df = 1.0
    for at in np.equal.outer([1, 2, 3, 4], GROUP):
        z = orthonormal(x[:, at])
        theta = z.T @ x[:, at] @ result.beta[1:][at] / 90
        update = theta + z.T @ (column - mean) / 90 / stretch
        df = df + at.sum() * np.linalg.norm(theta, axis=0) / np.linalg.norm(update, axis=0)
    assert_allclose(result.df, df, atol=1e-4)


def test_information_criteria():
    x, y = make_data()
    result = fit("gaussian", x, y, nlambda=30, lambda_min=0.01)
    misfit, k, rss = -2 * result.log_lik(), result.df + 1, result.deviance()
    bic = misfit + k * np.log(90)
    for name, values in {
        "AIC": misfit + 2 * k,
        "BIC": bic,
        "AICc": misfit + 2 * k + 2 * k * (k + 1) / (89 - k),
        "GCV": misfit / 90 / (1 - k / 90) ** 2,
        "EBIC": bic + 2 * np.log(binom(8, result.df - 1)),
    }.items():
        chosen, best = result.select(name), values.argmin()
        assert_allclose(chosen.ic, values)
        assert (chosen.lambda_, chosen.df) == (result.lambda_[best], k[best])
        assert_array_equal(chosen.beta, result.beta[:, best])
    active = np.count_nonzero(result.beta, axis=0)
    assert_allclose(result.select("AIC", "active").ic, misfit + 2 * (active + 1))
    assert 0.7 < result.select(smooth=True).lambda_ / result.select().lambda_ < 1.4
    spare = 90 - result.df
    assert_allclose(result.log_lik(reml=True), -45 * np.log(2 * np.pi * rss / spare) - spare / 2)
    with pytest.warns(UserWarning, match="lowest at the smallest lambda"):
        fit("gaussian", x, y, lambda_min=0.7).select()


def test_the_first_of_equal_fits_is_selected():
    result = fit("gaussian", *make_data(n=300), penalty="grMCP", nlambda=100)
    chosen = result.select("BIC", "active")
    equal = np.flatnonzero(np.isclose(chosen.ic, chosen.ic.min(), rtol=1e-8))
    assert len(equal) > 1
    assert chosen.lambda_ == result.lambda_[equal[0]]


def test_cox_fields_are_by_time():
    x, y = make_data("cox")
    result = fit("cox", x, y)
    eta, order = (x - x.mean(axis=0)) @ result.beta, np.argsort(y[:, 0], kind="stable")
    assert_array_equal(np.c_[result.time, result.fail], y[order])
    assert_allclose(result.w, np.exp(eta[order]))
    assert_allclose(result.predict(x, "response"), np.exp(x @ result.beta))
    assert_allclose(result.log_lik(), y[:, 1] @ (eta - np.log(at_risk(y) @ np.exp(eta))))


def test_survival_hazard_median_and_residuals_without_ties():
    x, y = make_data("cox")
    y[:, 0] += np.linspace(0, 0.5, 90)
    result = fit("cox", x, y, lambda_=0.05)
    risk, event = np.exp((x - x.mean(axis=0)) @ result.beta[:, 0]), y[:, 1]
    chances = np.maximum(1 - event * risk / (at_risk(y) @ risk), 0) ** (1 / risk)
    survival = np.prod(chances ** at_risk(y).T, axis=1) ** risk[:, None]
    hazard = np.outer(risk, at_risk(y).T @ (1 - chances))
    curves = result.predict(x, "survival")
    assert_allclose([curve(y[:, 0]) for curve in curves], survival, atol=1e-9)
    assert_allclose([curve(y[:, 0]) for curve in result.predict(x, "hazard")], hazard)
    assert curves[0](0) == 1
    assert np.isnan(curves[0](y[:, 0].max() + 1))
    medians = np.where(survival < 0.5, y[:, 0], np.inf).min(axis=1)
    assert_array_equal(np.nan_to_num(result.predict(x, "median"), nan=np.inf), medians)
    rest = event - np.diag(hazard)
    squares = -2 * (rest + np.log(np.where(event, np.diag(hazard), 1)))
    assert_allclose(result.residuals(), np.sign(rest) * np.sqrt(squares))


def test_tied_survival_curves_maximise_the_likelihood():
    x, y = make_data("cox")
    weights = 1.0 + np.arange(90) % 3
    result = fit("cox", x, y, lambda_=0.05, weights=weights)
    curves, risk = result.predict(x, "survival"), result.predict(x, "response")
    for time in (1, 2, 3):
        dying = np.flatnonzero((y[:, 0] == time) & (y[:, 1] == 1))
        chances = np.array([curves[i](time) / curves[i](time - 1) for i in dying])
        assert len(dying) > 1
        assert_allclose(
            (weights * risk)[dying] @ (1 / (1 - chances)), weights * risk @ (y[:, 0] >= time)
        )


def test_return_x_keeps_orthonormal_columns():
    x, y = make_data("binomial")
    result = fit("binomial", sparse.csc_array(x), y, return_x=True)
    assert_array_equal(result.xg.g, GROUP - 1)
    assert_allclose(result.xg.x[:, :3].T @ result.xg.x[:, :3] / 90, np.eye(3), atol=1e-12)
    assert_allclose(result.mfdr(), fit("binomial", x, y).mfdr(x), atol=1e-5)
    with pytest.raises(TypeError, match="needs x"):
        fit("binomial", x, y).mfdr()


def test_an_additive_model_predicts_from_the_raw_columns():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(-2, 2, (150, 4)), columns=list("wxyz"))
    y = frame["x"] ** 2 + rng.normal(size=150) / 3
    basis = pyrglm.expand_spline(frame, df=4)
    result = cv("gaussian", basis, y, None, "grMCP", nlambda=20)
    assert result.predict(type="groups", lambda_="lambda.1se").tolist() == ["x"]
    assert result.coef().index[5] == "x_1"
    assert_allclose(result.fit.predict(frame.iloc[:, ::-1]), result.fit.linear_predictors)
    assert_allclose(
        result.fit.beta, fit("gaussian", basis.x, y, basis.group, "grMCP", nlambda=20).beta
    )
    assert result.verify(basis, y)["kkt"].max() <= 1e-6
    with pytest.raises(TypeError, match="group cannot be given"):
        pyrglm.grpreg(basis, y, basis.group)


def held_out(family, x, y, result, **data):
    """Each fold fitted afresh on its own rows."""
    eta = np.empty((len(x), len(result.lambda_)))
    for label in np.unique(result.fold):
        train = result.fold != label
        part = fit(
            family,
            x[train],
            y[train],
            penalty=result.fit.penalty,
            lambda_=result.lambda_,
            group_multiplier=result.fit.group_multiplier,
            **{name: values[train] for name, values in data.items()},
        )
        centre = x.mean(axis=0) * (family == "cox")
        eta[~train] = part.predict(x[~train] - centre, "link" if family == "cox" else "response")
    return eta


@pytest.mark.parametrize("family", FAMILIES[:3])
@pytest.mark.parametrize("penalty", ["grLasso", "gBridge"])
def test_cv_is_the_mean_held_out_deviance(family, penalty):
    x, y = make_data(family)
    weights = 1.0 + np.arange(90) % 2
    result = cv(family, x, y, penalty=penalty, return_y=True, weights=weights)
    mean, column, shares = (
        held_out(family, x, y, result, weights=weights),
        y[:, None],
        weights / 135,
    )

    def loss(mean):
        if family == "gaussian":
            return (column - mean) ** 2
        law = stats.bernoulli if family == "binomial" else stats.poisson
        return 2 * (law(column).logpmf(column) - law(mean).logpmf(column))

    assert_allclose(result.y, mean, atol=1e-4)
    assert_allclose(result.cve, shares @ loss(mean), rtol=1e-5)
    assert_allclose(result.cvse**2, shares @ (loss(mean) - result.cve) ** 2 / 89, rtol=1e-4)
    assert_allclose(result.null_dev, shares @ loss(shares @ y))
    best = result.cve.argmin()
    assert (result.min, result.lambda_min) == (best, result.lambda_[best])
    assert result.lambda_1se == result.lambda_[result.cve <= (result.cve + result.cvse)[best]].max()
    assert_array_equal(result.coef(), result.fit.beta[:, best])
    assert_array_equal(
        result.predict(x, "lambda.1se"), result.fit.predict(x, lambda_=result.lambda_1se)
    )
    if family == "binomial":
        assert_allclose(result.pe, shares @ ((mean > 0.5) != column))
    gain = max(result.null_dev - result.cve[best], 0)
    explained = gain / result.null_dev if family == "gaussian" else 1 - np.exp(-gain)
    assert f"Maximum R-squared: {explained:.2f}" in repr(result.summary())
    assert_allclose(result.summary().snr[best], gain / result.cve[best])


def test_cox_cv_pools_the_folds():
    x, y = make_data("cox")
    result = cv("cox", x, y)
    eta = held_out("cox", x, y, result)
    losses = -2 * (eta - np.log(at_risk(y) @ np.exp(eta)))[y[:, 1] == 1]
    assert_allclose(result.y, eta[result.fit.order], atol=1e-4)
    assert_allclose(result.cve, losses.mean(axis=0), rtol=1e-5)
    assert_allclose(result.cvse, stats.sem(losses), rtol=1e-4)
    assert_allclose(result.auc()[3], pyrglm.cindex(eta[:, 3], y))


# The first folds and the bootstrap's errors from grpreg 3.5.0, after set.seed(1).
R_FOLDS = {
    "gaussian": "14312332231112223134",
    "binomial": "41243311342233341424",
    "cox": "44331323221131123134",
}
R_BOOTSTRAP = [0.53764531, 0.54964915, 0.55589765]


def formula_data():
    i = np.arange(1, 61)
    x = np.sin(i[:, None] ** 2 * np.arange(1, 9) * 0.37)
    s = x[:, 0] + np.cos(i * i * 1.3)
    return x, {"gaussian": s, "binomial": s > 0, "cox": np.c_[np.exp(-s), i % 4 > 0]}


@pytest.mark.parametrize("family", R_FOLDS)
def test_a_seed_gives_the_folds_of_r(family):
    x, ys = formula_data()
    result = cv(family, x, ys[family])
    folds = result.fold[result.fit.order] if family == "cox" else result.fold
    assert "".join(map(str, folds[:20])) == R_FOLDS[family]


def test_the_bootstrap_is_that_of_r():
    x, ys = formula_data()
    assert_allclose(cv("cox", x, ys["cox"], se="bootstrap", nlambda=3).cvse, R_BOOTSTRAP, rtol=1e-5)


def test_cv_keeps_the_lambdas_that_every_fold_reached():
    x, y = make_data()
    result = cv("gaussian", x, y, gmax=2, nlambda=60)
    lengths = [
        len(fit("gaussian", x[rows], y[rows], lambda_=result.fit.lambda_, gmax=2).lambda_)
        for rows in np.not_equal.outer([1, 2, 3, 4], result.fold)
    ]
    assert len(result.cve) == min(lengths) < len(result.fit.lambda_)


def test_cv_keeps_the_users_order_of_lambdas():
    x, y = make_data()
    mixed, ordered = (cv("gaussian", x, y, lambda_=s) for s in ([0.1, 0.01, 0.6], [0.6, 0.1, 0.01]))
    assert_array_equal(mixed.cve, ordered.cve[[1, 2, 0]])
    assert (mixed.lambda_min, mixed.lambda_1se) == (ordered.lambda_min, ordered.lambda_1se)
    assert_array_equal(mixed.coef(), ordered.coef())


def test_splitters_and_strata():
    x, y = make_data()
    by_labels = cv("gaussian", x, y, fold=np.repeat(list("abc"), 30))
    assert_allclose(cv("gaussian", x, y, fold=KFold(3)).cve, by_labels.cve)
    assert (
        cv("gaussian", x, y, fold=RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)).fold
        is None
    )
    strata = np.arange(90) < 8
    assert np.bincount(cv("gaussian", x, y, stratify=strata).fold[strata]).tolist() == [
        0,
        2,
        2,
        2,
        2,
    ]
    forward = cv("cox", *make_data("cox"), fold=TimeSeriesSplit(3, test_size=15))
    assert np.isfinite(np.r_[forward.cve, forward.auc()]).all()


def test_cv_holds_out_all_the_responses_of_a_row():
    x, y = make_data()
    y = np.c_[y, y[::-1]]
    result = cv("gaussian", x, y, return_y=True)
    assert_array_equal(result.fold, cv("gaussian", x, y[:, 0]).fold.repeat(2))
    train = result.fold[::2] != 1
    part = fit("gaussian", x[train], y[train], lambda_=result.lambda_[1:2] - 1e-5)
    assert_allclose(result.y[result.fold == 1, 1], part.predict(x[~train]).ravel(), atol=1e-5)


def test_a_type_may_stand_in_the_place_of_x():
    result = cv("gaussian", *make_data())
    assert_array_equal(result.fit.predict("ngroups"), result.fit.predict(type="ngroups"))
    assert_array_equal(result.predict("vars"), result.predict(type="vars"))
    assert result.summary().d == (9, 8)


def test_without_x_survival_is_that_of_the_mean_row():
    x, y = make_data("cox")
    result, mean = fit("cox", x, y), x.mean(axis=0)
    with pytest.warns(UserWarning, match="is for the baseline"):
        (curve,), medians = result.predict(type="survival", which=5), result.predict(type="median")
    assert_allclose(curve.values, result.predict(mean, "survival", which=5)[0].values)
    assert_array_equal(medians, result.predict(mean, "median"))


@pytest.mark.parametrize("responses", [1, 2])
def test_verify_takes_weights_and_an_offset(responses):
    x, y = make_data()
    y = np.c_[y, x[:, 3]][:, :responses]
    given = {"weights": 1 + np.arange(90) % 3, "offset": np.sin(y)}
    result = cv("gaussian", x, y, **given)
    assert_array_equal(result.verify(x, y, **given), result.verify(x, y))
    assert result.verify(x, y)["kkt"].max() < 1e-6
    assert result.verify(x, y, weights=np.ones(90))["kkt"].max() > 0.01
    assert result.verify(x, y, offset=0 * y)["kkt"].max() > 0.01


@pytest.mark.parametrize("kind", [bool, object])
def test_the_label_false_is_not_group_zero(kind):
    x, y = make_data()
    flags = GROUP > 1
    expected = fit("gaussian", x, y, flags + 1).beta
    assert_array_equal(fit("gaussian", x, y, flags.astype(kind)).beta, expected)


@pytest.mark.parametrize("stratify", [None, 0, np.False_])
def test_every_way_not_to_stratify_draws_rs_folds(stratify):
    x, y = make_data("binomial")
    found = cv("binomial", x, y, seed=1, nlambda=2, lambda_min=0.5, stratify=stratify).fold
    assert_array_equal(found, cv("binomial", x, y, seed=1, nlambda=2, lambda_min=0.5).fold)


def test_the_largest_lambda_of_a_plateau_is_chosen():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 6))
    y = x[:, 0] - x[:, 1] + x[:, 2] / 2 + rng.normal(size=200)
    cv = pyrglm.cv_grpreg(x, y, [1, 1, 2, 2, 3, 3], penalty="grMCP", seed=1)
    plateau = cv.lambda_[cv.cve < cv.cve.min() * (1 + 1e-9)]
    assert len(plateau) > 5
    assert cv.lambda_min == plateau.max()
