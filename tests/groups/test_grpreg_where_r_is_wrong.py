"""The right value for each fault of R's grpreg that the manual lists."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from tests.groups.grpreg_problems import FAMILIES, GROUP, cv, fit, make_data, orthonormal

MEMBERS = np.equal.outer([1, 2, 3, 4], GROUP)


def group_descent(x, y, kinks, ridges):
    """The fitted values of the gaussian group lasso with a ridge, by plain sweeps."""
    bases, parts = [orthonormal(x[:, at]) for at in MEMBERS], np.zeros((4, len(y)))
    for _ in range(200):
        for g, z in enumerate(bases):
            whole = z @ (z.T @ (y - parts.sum(axis=0) + parts[g])) / len(y)
            parts[g] = whole * max(1 - kinks[g] / whole.std(), 0) / (1 + ridges[g])
    return y.mean() + parts.sum(axis=0)


@pytest.mark.parametrize(
    ("alpha", "multipliers"), [(0.4, [3**0.5, 2**0.5, 1, 2**0.5]), (1, [0.1, 4, 0.2, 3])]
)
def test_no_group_is_screened_out_wrongly(alpha, multipliers):
    x, y = make_data()
    result = fit("gaussian", x, y, alpha=alpha, group_multiplier=multipliers, nlambda=6)
    for lam, fitted in zip(result.lambda_, result.linear_predictors.T, strict=True):
        strengths = lam * np.array(multipliers)
        assert_allclose(
            fitted, group_descent(x, y, alpha * strengths, (1 - alpha) * strengths), atol=1e-5
        )


def test_binomial_gel_meets_its_equations_at_zero_coefficients_too():
    x, y = make_data("binomial")
    result = fit("binomial", x, y, penalty="gel", nlambda=30, lambda_min=0.02)
    b, lam = result.beta[1:] * x.std(axis=0)[:, None], result.lambda_
    scores = stats.zscore(x).T @ (y[:, None] - result.predict(x, "response")) / 90
    thresholds = lam * np.exp(-(4 * MEMBERS @ np.abs(b))[GROUP - 1] / (3 * lam))
    assert_allclose(scores[b != 0], (thresholds * np.sign(b))[b != 0], atol=1e-6)
    assert (np.abs(scores) <= thresholds + 1e-6).all()


def test_cox_gel_has_no_more_degrees_of_freedom_than_coefficients():
    result = fit("cox", *make_data("cox"), penalty="gel")
    assert (result.df <= result.predict(type="nvars")).all()
    assert_allclose(result.df[[0, -1]], [0, 8], atol=1e-3)


def test_the_order_of_tied_rows_does_not_matter():
    x, y = make_data("cox")
    assert_allclose(fit("cox", x[::-1], y[::-1]).beta, fit("cox", x, y).beta, atol=1e-5)


def test_survival_does_not_depend_on_the_means_of_x():
    x, y = make_data("cox")
    plain, shifted = fit("cox", x, y), fit("cox", x + 10, y)
    for kind in ("survival", "hazard"):
        ours, theirs = plain.predict(x[0], kind, which=5), shifted.predict(x[0] + 10, kind, which=5)
        assert_allclose(ours[0].values, theirs[0].values, atol=1e-5)
    assert_array_equal(plain.predict(x, "median"), shifted.predict(x + 10, "median"))
    kaplan_meier = stats.ecdf(stats.CensoredData.right_censored(y[:, 0], y[:, 1] == 0)).sf
    assert_allclose(
        plain.predict(x[0], "survival", which=0)[0].values, kaplan_meier.probabilities, atol=1e-6
    )


def test_cox_folds_are_in_the_order_of_the_rows():
    x, y = make_data("cox")
    fold, order = np.arange(90) // 30, np.argsort(y[:, 0])
    result = cv("cox", x, y, fold=fold)
    assert_array_equal(result.fold, fold)
    assert_allclose(result.cve, cv("cox", x[order], y[order], fold=fold[order]).cve, rtol=1e-6)


def test_the_first_fit_is_the_unpenalised_part():
    x, y = make_data("binomial")
    result = fit("binomial", x, y)
    assert_allclose(result.df[0], 1)
    assert_allclose(result.linear_predictors[:, 0], np.log(y.mean() / (1 - y.mean())))
    x, y = make_data("cox")
    alone = fit("cox", x[:, :3], y, [1, 1, 1], lambda_=0).beta[:, 0]
    assert_allclose(fit("cox", x, y, GROUP - 1).beta[:, 0], np.r_[alone, np.zeros(5)], atol=1e-6)


def test_the_bridge_has_the_usual_deviance_and_held_out_means():
    x, y = make_data()
    result = cv("gaussian", x, y, penalty="gBridge", return_y=True)
    assert_allclose(result.fit.deviance(), ((y[:, None] - result.fit.predict(x)) ** 2).sum(axis=0))
    assert_allclose(result.y.mean(axis=0), y.mean(), atol=0.1)


@pytest.mark.parametrize("family", FAMILIES)
def test_mfdr_sums_over_every_penalised_group(family):
    x, y = make_data(family)
    result = fit(family, x, y, GROUP % 4)
    lam, mean, expected = result.lambda_, result.predict(x, "response"), 0
    if family == "cox":
        risks = (y[:, 0] >= y[:, :1])[y[:, 1] == 1, :, None] * mean
        shares = risks / risks.sum(axis=1, keepdims=True)
        curvature = (shares * (1 - shares)).sum(axis=0)
    else:
        curvature = mean * (1 - mean) if family == "binomial" else mean
    for at in MEMBERS[:3]:
        variance = (orthonormal(x[:, at]) ** 2).mean(axis=1) @ curvature / 90
        variance = result.deviance() / (90 - result.df) if family == "gaussian" else variance
        expected = expected + stats.chi2.sf(90 * lam**2 * at.sum() / variance, at.sum())
    table, selected = result.mfdr(x), result.predict(type="ngroups") - 1
    assert_array_equal(table["s"], selected)
    assert_allclose(table["ef"], np.minimum(expected, selected))
    assert_allclose(table["mfdr"], table["ef"] / np.maximum(selected, 1))


def test_every_method_works_for_a_matrix_y():
    x, y = make_data()
    result = fit("gaussian", x, np.c_[y, 2 * y[::-1]])
    assert_allclose(result.predict(x), np.einsum("ij,kjl->ikl", np.c_[np.ones(90), x], result.beta))
    assert_array_equal(result.group, GROUP)
    assert_allclose(result.predict(type="norm"), np.linalg.norm(result.beta[:, 1:], axis=0))
    assert_array_equal(result.predict(type="ngroups"), result.predict(type="nvars") / 2)
    chosen = result.select()
    assert_array_equal(list(chosen.beta.values()), result.beta[..., chosen.ic.argmin()])


def test_cox_selects_and_has_residuals_of_its_own_at_each_lambda():
    x, y = make_data("cox")
    result = fit("cox", x, y)
    assert_allclose(result.select().ic, result.deviance() + result.df * np.log(90))
    shorter = fit("cox", x, y, lambda_=result.lambda_[:3])
    assert_allclose(result.residuals(which=1), shorter.residuals(which=1), atol=1e-5)


def test_counts_are_by_lambda_even_if_equal():
    result = fit("gaussian", *make_data(), lambda_=[2e-4, 1e-4])
    assert result.predict(type="nvars").tolist() == [8, 8]
    assert result.predict(type="ngroups").tolist() == [4, 4]


def test_labels_and_multipliers():
    x, y = make_data()
    assert fit("gaussian", x, y, GROUP - 2).predict(type="groups", which=0).tolist() == [0]
    plain = fit("gaussian", x, y, group_multiplier=[1, 2, 1, 4])
    for group, given in [
        (10 * GROUP, [1, 2, 1, 4]),
        (np.array(list("_abcd"))[GROUP], {"d": 4, "a": 1, "b": 2}),
    ]:
        assert_array_equal(fit("gaussian", x, y, group, group_multiplier=given).beta, plain.beta)
    free = fit("gaussian", x, y, group_multiplier={1: 0})
    assert_allclose(free.beta, fit("gaussian", x, y, GROUP - 1).beta, atol=1e-5)
    with pytest.raises(ValueError, match="y is constant"):
        fit("gaussian", x, np.ones(90))


@pytest.mark.parametrize("penalty", ["grLasso", "gel"])
def test_a_column_in_small_units_is_kept(penalty):
    x, y = make_data()
    small = fit("gaussian", x * np.r_[1e-9, np.ones(7)], y, penalty=penalty)
    assert_allclose(1e-9 * small.beta[1], fit("gaussian", x, y, penalty=penalty).beta[1], atol=1e-5)
