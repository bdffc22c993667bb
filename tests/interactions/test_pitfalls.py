"""What tests/pitfalls leaves to `glinternet`: factors, pairs and its own arguments."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import pyrglm
from tests.interactions.problems import LEVELS, SHORT, as_frame, reference_kkt, small

X, Y = small()
X = X.round()
FRAME = as_frame(X)


def fitted(x=X, y=Y, num_levels=LEVELS, **options):
    return pyrglm.glinternet(x, y, num_levels, **SHORT | options)


def in_polars(frame):
    stage = pl.Series(frame.stage.astype(str).tolist(), dtype=pl.Enum(["40", "30", "20", "10"]))
    return pl.DataFrame(frame.drop(columns="stage").to_dict("list")).with_columns(stage=stage)


@pytest.mark.parametrize(
    ("x", "num_levels"),
    [
        (np.asfortranarray(X), LEVELS.tolist()),
        (X.repeat(2, axis=1)[:, ::2], LEVELS * 1.0),
        (X.tolist(), tuple(LEVELS)),
        (sparse.coo_array(X), LEVELS),
        (pd.DataFrame(X, columns=list("abcdef")), {"b": 3, "d": 2, "f": 4}),
        (FRAME, None),
        (FRAME, LEVELS),
        (FRAME.convert_dtypes(), None),
        (FRAME.convert_dtypes(dtype_backend="pyarrow"), None),
        (FRAME.astype({"age": object, "arm": object, "smokes": object}), None),
        (in_polars(FRAME), None),
        (in_polars(FRAME).cast({"arm": pl.Categorical}), None),
    ],
)
def test_every_form_of_x_gives_the_same_fit(x, num_levels):
    fit = fitted(x, Y[:, None], num_levels)
    assert_array_equal(fit.num_levels, LEVELS)
    assert_allclose(fit.betahat[-1], fitted().betahat[-1], atol=1e-9)
    assert_allclose(fit.predict(x), fit.fitted, atol=1e-12)


def test_inputs_are_not_changed():
    x, frame = np.asfortranarray(X), FRAME.copy()
    x.setflags(write=False)
    assert_allclose(fitted(x).predict(x), fitted(frame).predict(frame))
    pd.testing.assert_frame_equal(frame, FRAME)


def test_new_rows_are_matched_by_name_and_by_label():
    fit = fitted(FRAME)
    rows = np.flatnonzero((FRAME.arm == "placebo") & FRAME.smokes)
    new = FRAME.iloc[rows, ::-1].astype({"stage": int, "arm": "category"}).assign(note="text")
    assert_allclose(fit.predict(new), fit.fitted[rows])
    assert_allclose(fit.predict(FRAME.iloc[3]), fit.fitted[[3]])
    assert_allclose(fit.predict(FRAME.to_numpy()), fit.fitted)
    assert fit.predict(FRAME[:0]).shape == (0, 8)
    with pytest.raises(ValueError, match="lacks columns that the model has: 'arm'"):
        fit.predict(FRAME.drop(columns="arm"))
    with pytest.raises(ValueError, match=r"'arm' of x has levels that .* not seen: 'sham'"):
        fit.predict(FRAME.assign(arm="sham"))
    with pytest.raises(ValueError, match=r"lambda_=0\.01 is not on the path"):
        fit.predict(FRAME, lambda_=0.01)


def test_a_formula_names_the_variables():
    data = FRAME.assign(y=Y, base=X[:, 2] / 3)
    cv = pyrglm.cv_glinternet("y ~ . - base - mass + exp(mass / 9) + offset(base)", data, **SHORT)
    plain = fitted(FRAME.assign(mass=np.exp(FRAME.mass / 9)), offset=data.base)
    assert_allclose(cv.glinternet_fit.predict(data), plain.fitted, atol=1e-5)
    assert_allclose(cv.predict(data[3:4]), cv.fitted[3:4])
    assert cv.verify(data, None).kkt.max() <= 1e-6
    assert "arm[Drug]:age" in cv.glinternet_fit.effects().index
    with pytest.raises(ValueError, match="cannot have age:dose"):
        pyrglm.glinternet("y ~ age * dose", data)


def test_pairs_may_be_given_by_name():
    by_name = fitted(FRAME, interaction_pairs=[("arm", "age"), ("dose", "mass")])
    assert_allclose(by_name.fitted, fitted(interaction_pairs=np.array([[0, 1], [4, 2]])).fitted)
    by_name = fitted(FRAME, interaction_candidates="dose")
    assert_allclose(by_name.fitted, fitted(interaction_candidates=2).fitted)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_levels": None}, "num_levels is required unless x is a data frame"),
        ({"num_levels": [1, 3]}, "num_levels has 2 values, but x has 6 columns"),
        ({"num_levels": [1, 3, 0, 2, 1, 4]}, "has 0 for column 2"),
        ({"x": FRAME, "num_levels": 1}, "'arm', which is a factor with 3 levels"),
        ({"x": FRAME.assign(arm=FRAME.arm.where(FRAME.index != 7))}, "'arm' .* missing .* row 7"),
        ({"x": FRAME.assign(age=pd.Timestamp(0))}, "not numbers: 'age'"),
        ({"x": FRAME, "y": pd.Series(Y)[::-1]}, "different indexes"),
        ({"nLambda": 3}, "Did you mean 'n_lambda'"),
        ({"lambda_": [0.1, 0.2]}, "must not increase, but position 1"),
        ({"lambda_": [0.1, 0]}, "must be positive"),
        ({"lambda_min_ratio": 0}, "lambda_min_ratio must be above 0"),
        ({"num_to_find": 0}, "num_to_find must be at least 1"),
        ({"interaction_candidates": [6]}, "has position 6"),
        ({"interaction_pairs": [[0, 1, 2]]}, "two columns of x in each row"),
        ({"interaction_pairs": [[0, 1]], "interaction_candidates": [0]}, "not both"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fitted(**arguments)


def test_constant_columns_and_unused_levels_change_nothing():
    wider = np.column_stack([X, np.full(80, 0.1), np.ones(80)])
    fit = fitted(wider, num_levels=[1, 5, 1, 2, 1, 4, 1, 3])
    assert_allclose(fit.fitted, fitted().fitted, atol=1e-5)
    assert not {"V7", "V8"} & set(fit.effects().variable)
    assert_allclose(fitted(FRAME.assign(site="one"), num_levels=None).fitted, fit.fitted, atol=1e-5)


@pytest.mark.parametrize("columns", [[0], [1], [0, 0, 1, 1], [3, 3]])
def test_one_column_and_duplicates(columns):
    x = X[:, columns]
    assert reference_kkt(fitted(x, num_levels=LEVELS[columns]), x, Y) <= 1e-6


def test_a_constant_product_and_a_y_that_no_group_explains():
    x = np.tile([[0.1, 0.1, 0], [0.7, 0.7, 0], [0.1, 0.1, 1], [0.7, 0.7, 1]], (20, 1))
    assert fitted(x, Y + x[:, 0], 1).verify(x, Y + x[:, 0]).kkt.max() <= 1e-6
    y = np.repeat([1.0, 2.0], 40)
    fit = fitted(x, y, 1)
    assert (fit.lambda_.tolist(), fit.betahat[0].tolist()) == ([0], [pytest.approx(1.5)])
    assert fit.verify(x, y).kkt.max() <= 1e-6


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_the_scales_of_x_and_y_do_not_matter(scale):
    x, y = np.where(LEVELS == 1, X * scale, X), (Y + 1e6) * scale
    fit = fitted(x, y)
    assert_allclose(fit.fitted / scale - 1e6, fitted().fitted, atol=1e-5)
    assert fit.verify(x, y).kkt.max() <= 1e-6


def test_separated_classes_give_a_whole_path_with_their_labels():
    y = np.where((X[:, 0] - 0.5) * (X[:, 2] - 0.5) > 0, "Tumor", "control")
    fit = fitted(y=y, family="binomial", lambda_min_ratio=1e-5)
    assert_array_equal(fit.predict(X, "class")[:, -1], y)
    assert "Modelled class: Tumor" in repr(fit)
    assert fit.verify(X, y).kkt.max() <= 1e-6


def test_folds_that_lack_a_level_a_class_or_any_variation():
    foldid = np.where(X[:, 5] == 3, 0, 1 + np.arange(80) % 2)
    assert np.isfinite(pyrglm.cv_glinternet(X, Y, LEVELS, foldid=foldid, **SHORT).cv_err).all()
    y = Y * (foldid == 0)
    assert np.isfinite(pyrglm.cv_glinternet(X, y, LEVELS, foldid=foldid, **SHORT).cv_err).all()
    x = 1.0 * (foldid == 0)
    assert np.isfinite(pyrglm.cv_glinternet(x, Y, 2, foldid=foldid, **SHORT).cv_err).all()
    with pytest.raises(ValueError, match=r"fold 0 has class True.*stratify=True"):
        pyrglm.cv_glinternet(X, foldid == 0, LEVELS, foldid=foldid, family="binomial")
