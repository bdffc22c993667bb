"""What the results of `glinternet` and `cv_glinternet` hold, print and draw."""

import copy
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyrglm
from pyrglm.interop import glinternet_counterparts
from tests.interactions.problems import LEVELS, SHORT, as_frame, column_pairs, small


@pytest.fixture(scope="module")
def cv():
    x, y = small()
    return pyrglm.cv_glinternet(as_frame(x), y, n_folds=4, seed=1, **SHORT)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_coef_on_raw_x_gives_the_predictions(family):
    x, y = small(family)
    fit = pyrglm.glinternet(x, y, LEVELS, family=family, **SHORT)
    codes, numbers = x[:, LEVELS > 1].astype(int).T, x[:, LEVELS == 1].T
    assert all(map(len, fit.coef(-1).interactions))
    for k, coef in enumerate(fit.coef()):
        eta = np.full(len(x), fit.betahat[k][0])
        (cat, cont), (catcat, contcont, catcont) = (
            [zip(*each, strict=True) for each in zip(*part, strict=True)]
            for part in (
                (coef.main_effects, coef.main_effects_coef),
                (coef.interactions, coef.interactions_coef),
            )
        )
        eta += sum(value[codes[a]] for a, value in cat) + sum(v * numbers[a] for a, v in cont)
        eta += sum(table[codes[a], codes[b]] for (a, b), table in catcat)
        eta += sum(value * numbers[a] * numbers[b] for (a, b), value in contcont)
        eta += sum(slopes[codes[a]] * numbers[b] for (a, b), slopes in catcont)
        assert_allclose(eta, fit.predict(x, "link", fit.lambda_[k]), atol=1e-12)
        for table in coef.interactions_coef.catcat:
            assert_allclose([*table.sum(axis=0), *table.sum(axis=1)], 0, atol=1e-5)
    assert_allclose(fit.predict(x), fit.fitted, atol=1e-14)


def test_the_null_model_has_empty_arrays_of_the_right_shapes(cv):
    coef = cv.glinternet_fit.coef(0)
    assert [each.shape for each in coef.main_effects] == [(0,)] * 2
    assert [each.shape for each in coef.interactions] == [(0, 2)] * 3
    assert cv.glinternet_fit.effects(0).index.tolist() == ["(Intercept)"]


def test_effects_on_the_labelled_frame_give_the_predictions(cv):
    frame, table = as_frame(small()[0]), cv.glinternet_fit.effects()

    def column(variable, level):
        if variable is None:
            return np.ones(len(frame))
        return (frame[variable] if level is None else frame[variable] == level).to_numpy(float)

    rows = table.itertuples()
    eta = sum(r.coefficient * column(*r[2:4]) * column(*r[4:6]) for r in rows)
    assert_allclose(eta, cv.glinternet_fit.fitted[:, -1], atol=1e-12)
    assert {"arm[Drug]:age", "smokes[True]:stage[10]", "dose:mass"} <= set(table.index)
    assert cv.glinternet_fit.levels == {
        "arm": ("control", "Drug", "placebo"),
        "smokes": (False, True),
        "stage": (40, 30, 20, 10),
    }


def test_a_single_lambda_is_joined_by_the_largest(cv):
    (x, y), top = small(), cv.lambda_[0]
    assert_allclose(pyrglm.glinternet(x, y, LEVELS, top / 9).lambda_, [top, top / 9])
    assert_allclose(pyrglm.glinternet(x, y, LEVELS, top * 9).lambda_, [top * 9, top])


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_cv_is_the_mean_over_folds_that_are_fitted_alone(family):
    x, y = small(family, 83)
    options = {"family": family, "interaction_candidates": [0, 2]}
    cv = pyrglm.cv_glinternet(x, y, LEVELS, 3, seed=2, n_jobs=2, **options, **SHORT)
    assert_array_equal(cv.foldid, pyrglm.RRandom(2).sample(84, 83) % 3 + 1)
    losses = []
    for out in (cv.foldid == k for k in (1, 2, 3)):
        fit = pyrglm.glinternet(x[~out], y[~out], LEVELS, cv.lambda_, **options)
        eta, held = fit.predict(x[out], "link"), y[out, None]
        by_row = {
            "gaussian": (held - eta) ** 2 / 2,
            "binomial": np.logaddexp(0, eta) - held * eta,
            "poisson": np.exp(eta) - held * (eta + 1 - np.log(np.maximum(abs(held), 1))),
        }
        losses.append(by_row[family].mean(axis=0))
    assert_allclose(cv.cv_err, np.mean(losses, axis=0), rtol=1e-6)
    assert_allclose(cv.cv_err_std, np.std(losses, axis=0, ddof=1), rtol=1e-5)
    assert (cv.r_squared is None) == (family != "gaussian")


def test_the_chosen_lambdas(cv):
    best, fit = cv.cv_err.argmin(), cv.glinternet_fit
    assert cv.lambda_hat == cv.lambda_min == cv.lambda_[best]
    for chosen, spread in ((cv.lambda_hat1_std, 1), (cv.lambda_1se, 1 / 2)):
        assert chosen == cv.lambda_[cv.cv_err <= (cv.cv_err + spread * cv.cv_err_std)[best]][0]
    assert_array_equal(cv.fitted, fit.fitted[:, best])
    assert_array_equal(cv.betahat[0], fit.betahat[best])
    assert cv.effects().equals(fit.effects(best))
    flat = copy.copy(cv)
    flat.__dict__["cv_err_std"] = 1e3 * cv.cv_err_std
    assert flat.lambda_hat1_std == cv.lambda_hat < flat.lambda_1se == cv.lambda_[0]


def test_results_are_immutable_and_survive_pickling_and_saving(cv, tmp_path):
    frame = as_frame(small()[0])
    cv.save(tmp_path / "cv")
    for again in (pickle.loads(pickle.dumps(cv)), copy.deepcopy(cv), pyrglm.load(tmp_path / "cv")):
        assert_array_equal(again.predict(frame), cv.predict(frame))
        assert repr(again) == repr(cv)
        fit = again.glinternet_fit
        for array in (again.cv_err, fit.fitted, fit.betahat[3], fit.num_levels):
            assert not array.flags.writeable


def test_the_table_for_compare_with_r_keeps_the_solutions(cv):
    x, y = small()
    counterpart = glinternet_counterparts.cv_glinternet(cv, as_frame(x), y)
    judged = counterpart.judge(counterpart.ours.coefficients[:, :6])
    assert_allclose(judged, cv.verify(as_frame(x), y)[:6], atol=1e-10)


def test_plots_show_names_as_typed_and_a_line_for_each_pair():
    plt.switch_backend("agg")
    x, y = small()
    frame = as_frame(x).rename(columns={"age": "$a_{b$", "dose": "_x"})
    cv = pyrglm.cv_glinternet(frame, y, n_folds=3, seed=1, **SHORT)
    ax = cv.glinternet_fit.plot_interactions(main="$")
    assert {text.get_text() for text in ax.texts} == set(frame.columns)
    assert len(ax.collections[0].get_segments()) == len(column_pairs(cv.glinternet_fit, -1))
    curve = cv.plot()
    assert_array_equal(curve.lines[0].get_ydata(), cv.cv_err)
    empty, path = cv.glinternet_fit.plot_interactions(0), cv.glinternet_fit.plot(label=True)
    assert "arm:$a_{b$" in {text.get_text() for text in path.texts}
    for each in (ax, curve, empty, path, cv.plot_interactions()):
        each.figure.canvas.draw()
    plt.close("all")
