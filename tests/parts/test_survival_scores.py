"""The partial likelihood, concordance and survival curves, against their definitions."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.special import logsumexp

from pyrglm import cindex, coxnet_deviance, surv
from pyrglm.survival.curves import survival_curves
from pyrglm.survival.likelihood import cox_terms

seeds = pytest.mark.parametrize("seed", range(12))


def problem(seed):
    """Ties, some weights of 0, and by turns late entry and strata."""
    rng = np.random.default_rng(seed)
    n, span = rng.integers(20, 80), [4, 15, 1000][seed % 3]
    start = rng.integers(0, span, n)
    times = [start, start + rng.integers(1, span, n)][seed % 2 :]
    strata = rng.choice(list("abc"), n) if seed % 4 > 1 else None
    y = surv(*times, rng.random(n) < 0.7, strata=strata)
    return y, rng.uniform(0.1, 3, n) * (rng.random(n) < 0.9), rng.normal(size=(n, 3))


def denominators(y, weights, efron):
    """For each event: its stratum and time, its mass, and each row's weight in its denominator."""
    start, stop, event, stratum = y.table.T
    failed = (event > 0) & (weights > 0)
    for code, time in sorted(set(zip(stratum[failed], stop[failed], strict=True))):
        at_risk = (start < time) & (time <= stop) & (stratum == code)
        tied = at_risk & failed & (stop == time)
        for k in range(tied.sum()):
            yield (
                code,
                time,
                weights[tied].mean(),
                weights * (at_risk - efron * tied * k / tied.sum()),
            )


@seeds
@pytest.mark.parametrize("efron", [False, True])
@pytest.mark.parametrize("spread", [1, 60, 5000])
def test_likelihood(seed, efron, spread):
    y, weights, eta = problem(seed)
    eta *= spread
    loss = -(weights * y.event) @ eta
    gradient = np.zeros_like(eta) - (weights * y.event)[:, None]
    for _, _, mass, shares in denominators(y, weights, efron):
        logs = eta[shares > 0] + np.log(shares[shares > 0, None])
        loss += mass * logsumexp(logs, axis=0)
        gradient[shares > 0] += mass * np.exp(logs - logsumexp(logs, axis=0))
    eta[weights == 0] = 1e300
    ours = cox_terms(y.table, weights, efron, eta)
    assert_allclose(ours[0], loss, rtol=1e-12)
    assert_allclose(ours[1], gradient, rtol=0, atol=1e-13 * spread)


def test_likelihood_with_no_events_one_row_and_many_columns():
    for y in (surv([1, 2], [0, 0]), surv([1]), surv([0, 1], [1, 2], [1, 1])):
        for part in cox_terms(y.table, np.ones(len(y)), True, np.ones((len(y), 2))):
            assert_allclose(part, 0, atol=1e-15)
    y, weights, eta = problem(0)
    few, many = (cox_terms(y.table, weights, True, e) for e in (eta, np.tile(eta, 1000)))
    assert_allclose(many[0], np.tile(few[0], 1000), rtol=1e-13)
    assert_allclose(many[1], np.tile(few[1], 1000), atol=1e-13)


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_deviance(ties):
    y, weights, x = problem(3)
    beta, offset = np.array([[1, 0.5], [0, -1], [2, 0]]), x[::-1, 0]
    perfect = coxnet_deviance(
        np.where(y.event, -50 * y.time, -1e4), y, weights=weights, cox_ties=ties
    )
    assert abs(perfect) < 1e-9
    options = {"weights": weights, "cox_ties": ties}
    eta = x @ beta + offset[:, None]
    raw = coxnet_deviance(eta, y, std_weights=False, **options)
    loss = cox_terms(y.table, weights, ties == "efron", eta)[0]
    assert_allclose(np.diff(raw), 2 * np.diff(loss))
    frame = pd.DataFrame(x, columns=list("abc"))[["c", "a", "b"]]
    for x_form, beta_form in ((csr_array(x), beta), (frame, pd.DataFrame(beta, list("abc")))):
        scaled = coxnet_deviance(y=y, x=x_form, beta=beta_form, offset=offset, **options)
        assert_allclose(scaled, raw / weights.mean())


@seeds
def test_concordance(seed):
    y, weights, eta = problem(seed)
    eta = eta.round(seed % 3)
    start, stop, event, _ = y.table.T
    later = (stop[:, None] < stop) | ((stop[:, None] == stop) & (event == 0))
    pairs = np.outer(weights * event, weights) * (later & (start < stop[:, None]))
    expected = [np.sum(pairs * (1 + np.sign(e[:, None] - e))) / (2 * pairs.sum()) for e in eta.T]
    assert_allclose(cindex(eta, y, weights), expected, rtol=1e-13)
    rounded = eta * (1 + 2e-16 * (np.arange(len(y)) % 3))[:, None]
    for scores in (rounded, np.exp(40 * eta), -np.exp(-40 * eta)):
        assert_allclose(cindex(scores, y, weights), expected, rtol=1e-13)


def test_concordance_without_a_pair():
    for y in (surv([1, 2], [0, 1]), surv([1, 1]), surv([0, 1], [1, 2], [1, 1])):
        assert np.isnan(cindex([1, 2], y))
    assert np.isnan(cindex([1, 2], surv([1, 2]), [1, 0]))


@seeds
def test_curves(seed):
    y, weights, eta = problem(seed)
    eta, new = eta[:, 0], np.array([0.3, -1.0])
    start, stop, event, stratum = y.table.T
    grid = sorted(set(zip(stratum[weights > 0], stop[weights > 0], strict=True)))
    steps = [(c, t, mass / (w @ np.exp(eta))) for c, t, mass, w in denominators(y, weights, True)]
    baseline = [sum(h for c, t, h in steps if c == code and t <= time) for code, time in grid]
    curves = survival_curves(y, weights, eta + 2000, new + 2000)
    assert_array_equal(curves.time, [time for _, time in grid])
    assert_allclose(curves.cumhaz, np.outer(baseline, np.exp(new)), rtol=1e-11)
    assert_allclose(curves.surv, np.exp(-curves.cumhaz))
    at_risk = np.array([(stratum == c) & (start < t) & (t <= stop) for c, t in grid])
    ending = at_risk & (curves.time[:, None] == stop)
    assert_allclose(curves.n_risk, at_risk @ weights)
    assert_allclose(curves.n_event, ending @ (weights * event))
    assert_allclose(curves.n_censor, ending @ (weights * (1 - event)))
    if y.levels is not None:
        a, b = curves.strata["a"], curves.strata["b"]
        own = survival_curves(y, weights, eta, new, ["b", "a"])
        assert own.strata == {0: b, 1: a}
        with pytest.raises(TypeError, match="read-only"):
            own.strata.clear()
        assert_allclose(own.surv, np.append(curves.surv[a : a + b, 0], curves.surv[:a, 1]))


def test_the_default_curve_is_at_the_mean_row_of_r():
    weights, eta, offset = np.array([1, 3.0]), np.array([0, 4.0]), np.array([0, 2.0])
    for y, centre in ((surv([1, 2]), 3.0), (surv([0, 0], [1, 2], [1, 1]), 2.5)):
        expected = survival_curves(y, weights, eta, np.array([centre])).surv
        assert_allclose(survival_curves(y, weights, eta, offset=offset).surv, expected)


def test_curves_print_plot_and_pickle():
    y = surv([1, 2, 3, 1, 2, 3], [1, 1, 1, 1, 0, 0], strata=["_<b>"] * 3 + ["$a_$"] * 3)
    curves = pickle.loads(pickle.dumps(survival_curves(y, np.ones(6), np.zeros(6))))
    assert " ".join(repr(curves).split()[2:]) == "n events median _<b> 3 3 2 $a_$ 3 1 NA"
    assert "&lt;b&gt;" in curves._repr_html_()
    assert not curves.surv.flags.writeable
    plt.switch_backend("agg")
    ax = curves.plot(mark_time=True, lw=3)
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_<b>", "$a_$"]
    assert_allclose(ax.lines[0].get_ydata(), np.exp(-np.cumsum([0, 1 / 3, 1 / 2, 1])))
    assert ax.lines[1].get_markevery() == [2, 3]
    assert_allclose(curves.plot(cumhaz=True).lines[1].get_ydata(), [0, 1 / 3, 1 / 3, 1 / 3])
    plt.close("all")


Y, ONES = surv(pd.Series([1, 2]), strata=["a", "b"]), np.ones(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cindex([1, np.nan], Y), "pred has a missing value"),
        (lambda: cindex([1, 2, 3], Y), "y has 2 rows, but pred has 3"),
        (lambda: cindex(pd.Series([1, 2], [1, 0]), Y), "different indexes"),
        (lambda: cindex(ONES, Y, [1, -1]), "weights must not be negative"),
        (lambda: coxnet_deviance(ONES), "y is required"),
        (lambda: coxnet_deviance(y=Y, x=np.eye(2)), "both x and beta"),
        (lambda: coxnet_deviance(y=Y, cox_ties="exact"), "cox_ties must be"),
        (lambda: survival_curves(Y, ONES, ONES, ONES, ["a", "z"]), "y does not: 'z'"),
        (lambda: survival_curves(Y, ONES, ONES, ONES, ["a"]), "newx has 2 rows"),
        (lambda: survival_curves(Y, ONES, ONES, None, ["a"]), "needs newx"),
        (lambda: survival_curves(surv(ONES), ONES, ONES, ONES, ONES), "y has no strata"),
    ],
)
def test_errors(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
