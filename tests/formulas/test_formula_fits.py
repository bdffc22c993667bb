"""A fit to a formula is the fit to its model matrix, and its methods take raw frames."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyrglm
from pyrglm import cv_glmnet, glmnet, grpreg, model_matrix, surv

RIGHT = "a + factor(b) + ns(c, 3)"
GROUPS = [1, 2, 2, 3, 3, 3]


@pytest.fixture
def data():
    rng, n = np.random.default_rng(0), 90
    d = pd.DataFrame({"a": rng.normal(size=n), "b": rng.integers(1, 4, n), "c": rng.random(n)})
    eta = d.a + (d.b == 2) + np.sin(5 * d.c)
    d["y"], d["years"] = eta + rng.normal(size=n), rng.uniform(1, 3, n)
    d["ill"] = np.where(d.y > 0.5, "Yes", "no")
    d["count"] = rng.poisson(d.years * np.exp(eta / 2))
    d["time"], d["status"] = rng.exponential(np.exp(-eta)), rng.choice([1, 2, 2], n)
    d["site"], d["w"] = rng.choice(["p", "q"], n), rng.integers(1, 4, n)
    return d.set_axis(np.arange(n)[::-1])


def columns(data, right=RIGHT):
    return model_matrix(f"~ {right}", data).iloc[:, 1:]


def same(found, expected):
    assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "groups"),
    [("glmnet", ()), ("cv_glmnet", ()), ("big_glm", ())]
    + [("cluster_lasso", ()), ("cv_cluster_lasso", ())]
    + [(name, (GROUPS,)) for name in ("grpreg", "cv_grpreg", "gbridge", "sgl", "cv_sgl")],
)
def test_each_function_fits_the_model_matrix(data, name, groups, tmp_path):
    function = partial(getattr(pyrglm, name), **({"seed": 1} if "cv" in name else {}))
    x, before = columns(data), data.copy()
    fit, expected = function(f"y ~ {RIGHT}", data=data), function(x, data.y, *groups)
    pd.testing.assert_frame_equal(pd.DataFrame(fit.coef()), pd.DataFrame(expected.coef()))
    new = data.iloc[[5, 2]][["c", "b", "a"]]
    fit.save(tmp_path / "fit")
    for copy in (pickle.loads(pickle.dumps(fit)), pyrglm.load(tmp_path / "fit")):
        same(copy.predict(new), expected.predict(x.iloc[[5, 2]]))
    same(fit.verify(data).kkt, expected.verify(x, data.y).kkt)
    assert f"Formula: y ~ {RIGHT}" in repr(fit)
    assert expected.terms is None
    assert data.equals(before)


@pytest.mark.parametrize("name", ["stand_gl", "cv_stand_gl"])
def test_stand_gl_gets_a_free_intercept(data, name):
    function = partial(getattr(pyrglm, name), nlam=5, **({"seed": 1} if "cv" in name else {}))
    x = model_matrix(f"~ {RIGHT}", data)
    expected = function(data.y, x, [0, *GROUPS], is_pen=[0, 1, 2, 1])
    for is_pen in ([1, 2, 1], {"factor(b)": 2}):
        fit = function(f"y ~ {RIGHT}", data, is_pen=is_pen)
        same(fit.predict(data[:3]), expected.predict(x[:3]))
    assert list(function("y ~ a + c - 1", data).coef().index) == ["a", "c"]


@pytest.mark.parametrize("name", ["grpsurv", "cv_grpsurv"])
def test_group_cox_models(data, name):
    function = partial(getattr(pyrglm, name), nlambda=5, **({"seed": 1} if "cv" in name else {}))
    fit = function(f"Surv(time, status) ~ {RIGHT}", data)
    expected = function(columns(data), surv(data.time, data.status), GROUPS)
    same(fit.predict(data[:3], type="median"), expected.predict(columns(data)[:3], type="median"))


def test_each_term_is_a_group_in_order(data):
    fit = grpreg("y ~ site + factor(b) + a", data, group_multiplier=[1, 2, 3])
    assert fit.group.tolist() == ["site", "factor(b)", "factor(b)", "a"]
    assert fit.group_labels.tolist() == ["site", "factor(b)", "a"]
    assert fit.group_multiplier.tolist() == [1, 2, 3]
    assert len(fit.mfdr(data)) == len(fit.lambda_)
    fit = grpreg("y ~ site + c + a + years", data, {"site": 0, "c": "both", "a": "both"})
    assert fit.group.tolist() == [0, "both", "both", "years"]
    assert fit.coef(which=0)["siteq"] != 0


def test_the_frame_may_come_in_any_form_or_place(data):
    expected = glmnet(columns(data), data.ill, "binomial")
    polars = pl.DataFrame(data.to_dict("list"))
    for fit in (
        glmnet(f"ill ~ {RIGHT}", data, "binomial"),
        glmnet(formula=f"factor(ill) ~ {RIGHT}", data=polars, family="binomial"),
        glmnet(x=f"ill == 'Yes' ~ {RIGHT}", data=data.to_dict("list"), family="binomial"),
    ):
        row = data.iloc[0]
        for new in (polars[:1], row, row.to_dict(), model_matrix(fit.terms, data[:1])):
            same(fit.predict(new, s=0.05), expected.predict(columns(data)[:1], s=0.05))
    assert glmnet("ill ~ a", polars, "binomial").classnames.tolist() == ["no", "Yes"]
    fit = glmnet("y ~ log(c)", data)
    same(fit.predict(data.c), fit.predict(data))


def test_offsets_follow_the_rows(data):
    x, offset = columns(data), np.log(data.years)
    cv = cv_glmnet(f"count ~ {RIGHT} + offset(log(years))", data, family="poisson", seed=1)
    expected = cv_glmnet(x, data["count"], offset=offset, family="poisson", seed=1)
    same(cv.predict(data[:9]), expected.predict(x[:9], newoffset=offset[:9]))
    same(
        cv.predict(data[:2][["a", "b", "c"]], newoffset=[0, 1]),
        expected.predict(x[:2], newoffset=[0, 1]),
    )
    scores = pyrglm.assess_glmnet(expected, x[:30], data["count"][:30], newoffset=offset[:30])
    same(pyrglm.assess_glmnet(cv, data[:30]).deviance, scores.deviance)
    assert cv.verify(data[::-1]).kkt.max() < 1e-6


@pytest.mark.parametrize(("function", "groups"), [(grpreg, [1, 2]), (pyrglm.sgl, [1, 2])])
def test_offsets_of_group_models(data, function, groups):
    fit = function("y ~ a + offset(years) + c + offset(w / 2)", data)
    expected = function(data[["a", "c"]], data.y, groups, offset=data.years + data.w / 2)
    shift = (data.years + data.w / 2)[:4]
    new_offset = {"newoffset" if function is grpreg else "new_offset": shift}
    same(fit.predict(data[:4]), expected.predict(data[:4], **new_offset))


def test_weights_and_folds_may_name_columns_which_a_dot_leaves_out(data):
    frame = data[["y", "a", "c", "w", "b"]]
    cv = cv_glmnet("y ~ .", frame, weights="w", foldid="b")
    same(cv.cvm, cv_glmnet(data[["a", "c"]], data.y, data.w, foldid=data.b).cvm)


def test_a_validation_set_is_a_frame(data):
    x, y, offset, clusters = columns(data, "a + factor(b)"), data.y, data.c, [1, 2, 2]
    tune = partial(pyrglm.cv_cluster_lasso, method="cgl", clusters=clusters)
    cv = tune("y ~ a + factor(b) + offset(c)", data[:60], validation=data[60:])
    expected = tune(x[:60], y[:60], offset=offset[:60], validation=(x[60:], y[60:], offset[60:]))
    same(cv.cvm, expected.cvm)


def test_the_formula_decides_the_intercept(data):
    fit = glmnet("y ~ site + a - 1", data)
    assert fit.feature_names == ("sitep", "siteq", "a")
    assert not fit.a0.any()
    assert glmnet("y ~ site + a - 1", data, intercept=True).a0.all()


@pytest.mark.parametrize("family", ["binomial", pyrglm.families.binomial()])
def test_cbind_models_its_first_column_as_glm_does(data, family):
    data["hits"] = data["count"].clip(upper=5)
    fit = glmnet("cbind(hits, 5 - hits) ~ a", data, family, lambda_=0)
    assert fit.classnames.tolist() == ["5 - hits", "hits"]
    assert fit.predict(data, type="response").mean() == pytest.approx(data.hits.mean() / 5)
    assert fit.verify(data).kkt.max() < 1e-6


def test_several_responses(data):
    fit = glmnet("cbind(y, t = log(time)) ~ a + c", data, "mgaussian")
    expected = glmnet(data[["a", "c"]], np.column_stack([data.y, np.log(data.time)]), "mgaussian")
    assert list(fit.beta) == ["y", "t"]
    same(fit.predict(data), expected.predict(data))


def test_cox_with_strata(data):
    x, y = columns(data), surv(data.time, data.status, strata=data.site)
    cv = cv_glmnet(f"Surv(time, status == 2) ~ {RIGHT} + strata(site)", data, family="cox", seed=1)
    expected = cv_glmnet(x, y, family="cox", seed=1)
    same(cv.cvm, expected.cvm)
    for new, strata in ((data[:1], data.site[:1]), (data[:1][["a", "b", "c"]], None)):
        curves = expected.survfit(x=x, y=y, newx=x[:1], newstrata=strata)
        same(cv.survfit(data=data, newx=new).surv, curves.surv)
    same(pyrglm.assess_glmnet(cv, data).c, pyrglm.assess_glmnet(expected, x, y).c)


def test_start_stop_times_and_crossed_strata(data):
    formula = "Surv(time / 2, time, event = status) ~ a + c + strata(site) + strata(b)"
    y = surv(data.time / 2, data.time, data.status, strata=data.site + data.b.astype(str))
    same(glmnet(formula, data, "cox").coef(), glmnet(data[["a", "c"]], y, "cox").coef())


def test_refits_take_the_frame(data):
    x, fit = columns(data), glmnet(f"y ~ {RIGHT}", data)
    expected = glmnet(x, data.y, relax=True)
    exact = expected.coef(0.123, exact=True, x=x, y=data.y)
    same(fit.coef(0.123, exact=True, data=data), exact)
    same(fit.predict(data[:2], 0.123, exact=True, x=data), exact.iloc[0] + x[:2] @ exact[1:])
    for relaxed in (pyrglm.relax_glmnet(fit, data), glmnet(f"y ~ {RIGHT}", data, relax=True)):
        same(relaxed.predict(data[:2], 0.1, 0.5), expected.predict(x[:2], 0.1, 0.5))
        same(relaxed.relaxed.predict(data[:2]), expected.relaxed.predict(x[:2]))


def test_classifiers_are_judged_on_a_frame(data):
    fit, x = glmnet(f"ill ~ {RIGHT}", data, "binomial"), columns(data)
    expected = glmnet(x, data.ill, "binomial")
    for judge in (pyrglm.confusion_glmnet, pyrglm.roc_glmnet):
        assert_array_equal(
            judge(fit, data[:40], s=0.05), judge(expected, x[:40], data.ill[:40], s=0.05)
        )


def test_a_factor_of_many_levels_is_never_dense():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": np.arange(4000) % 400, "y": rng.normal(size=4000)})
    seen = []
    fit = glmnet("y ~ factor(id)", frame, lambda_=0, exclude=lambda x, y, weights: seen.append(x))
    assert seen[0].nnz < 4000
    assert_allclose(fit.predict(frame[:400]), frame.groupby("id").y.mean(), atol=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: glmnet("y ~ a"), "from one frame"),
        (lambda d: glmnet("y ~ a", d.y, data=d), "from one frame"),
        (lambda d: glmnet(d[["a"]], d.y, data=d), "data needs a formula"),
        (lambda d: glmnet(d[["a"]]), "y is required"),
        (lambda d: glmnet("~ a", d), "needs a response and a predictor"),
        (lambda d: glmnet("y ~ 1", d), "needs a response and a predictor"),
        (lambda d: glmnet("y ~ a", d, alpah=1), "Did you mean 'alpha'"),
        (lambda d: glmnet("y ~ a", d, weights="ww"), "weights is 'ww', which is not a column"),
        (lambda d: glmnet("y ~ a + offset(c)", d, offset=d.c), "offset cannot be given"),
        (lambda d: glmnet("y ~ a", d, offset="c"), r"add offset\(c\) to the formula"),
        (lambda d: glmnet("Surv(time, type='left') ~ a", d), "'type' of Surv.* is not supported"),
        (lambda d: glmnet("y ~ a + strata(b)", d), "needs a survival response"),
        (lambda d: glmnet("Surv(time, status) ~ a", d), "needs a Cox model"),
        (
            lambda d: glmnet("y ~ ns(a, 2)", d.assign(a=d.a.shift())),
            "missing value .* row 0 of data",
        ),
        (lambda d: glmnet("ill ~ a", d.assign(ill=d.ill.shift(-1))), "ill has a missing .* row 89"),
        (lambda d: glmnet("y ~ log(b - 1)", d), r"log\(b - 1\) has an infinite value \(-inf\)"),
        (lambda d: grpreg("y ~ a - 1", d), "always has an intercept"),
        (lambda d: grpreg("y ~ a + c", d, [1, 2]), "each term is a group"),
        (lambda d: grpreg("y ~ site", d, {"sites": 0}), "not a term. Did you mean 'site'"),
    ],
)
def test_bad_calls_are_explained(data, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(data)


@pytest.mark.parametrize("function", [glmnet, grpreg, pyrglm.sgl])
def test_bad_new_rows_are_explained(data, function):
    fit = function(f"y ~ {RIGHT}", data)
    for new, message in [
        (data.assign(b=9), r"factor\(b\) from .*x: row 0 has the new level 9"),
        (data.assign(c=data.c.shift()), r"ns\(c, 3\) has a missing value \(NaN\) at row 0"),
        (data.drop(columns="c"), "lacks columns that the formula has: 'c'"),
        (columns(data).to_numpy(), "must be a data frame of its variables"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            fit.predict(new)
