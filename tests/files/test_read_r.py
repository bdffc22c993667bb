"""Files that R made, by from_r/make.R, and fits on their way to R and back."""

import gzip
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyrglm
from pyrglm import families
from pyrglm.interop.glmnet_terms import label_text, labels_from
from tests.interface.examples import FAMILIES, MORE_FAMILIES, arguments_for, as_array, make_data

FROM_R = Path(__file__).parent / "from_r"


@pytest.fixture(scope="module")
def saved():
    return pyrglm.read_r(FROM_R / "fits.RData")


@pytest.fixture(scope="module")
def values():
    return pyrglm.read_r(FROM_R / "values.rds")


@pytest.mark.parametrize("family", [*FAMILIES, "multinomial", "mgaussian", "cox"])
def test_a_fit_from_r_predicts_as_in_r(saved, family):
    cv, y, predicted = saved["fits"][family].values()
    x = saved["x"]
    assert cv.glmnet_fit.family == family
    assert_allclose(cv.predict(x.iloc[:3, ::-1], s=0.2, type="response"), predicted, rtol=1e-12)
    assert cv.verify(x, y)["kkt"].max() < 0.01
    assert cv.cvm[cv.index[0]] == cv.cvm.min()
    assert "Measure: " in repr(cv)
    plt.switch_backend("agg")
    assert cv.plot().lines
    assert np.ravel(cv.glmnet_fit.plot())[0].get_xlabel()
    plt.close("all")


def test_classes_are_what_y_held(saved):
    assert saved["fits"]["binomial"]["cv"].glmnet_fit.classnames.tolist() == [0, 1]
    assert list(saved["fits"]["multinomial"]["cv"].coef()) == ["low", "mid", "high"]


def test_a_relaxed_fit_from_r(saved):
    cv, predicted = saved["relaxed"].values()
    assert cv.relaxed.gamma.tolist() == [0, 0.5]
    assert_allclose(cv.predict(saved["x"][:3], "lambda.min"), predicted, rtol=1e-12)


def test_constants_in_the_call_are_known(saved):
    fit, y = saved["calls"]["constants"], saved["fits"]["gaussian"]["y"]
    assert "alpha=0.5, nlambda=4, standardize=False" in fit.call
    assert fit.verify(saved["x"], y)["kkt"].max() < 1e-6
    assert saved["calls"]["big"].call == "big_glm(x, y)"


def test_vectors_in_the_call_are_asked_for(saved):
    fit, x, y = saved["calls"]["vectors"], saved["x"], saved["fits"]["gaussian"]["y"]
    with pytest.raises(ValueError, match="pass offset=, weights= as well"):
        fit.verify(x, y)
    with pytest.raises(ValueError, match="need newoffset"):
        fit.predict(x)
    assert fit.verify(x, y, weights=saved["w"], offset=saved["off"])["kkt"].max() < 1e-6


def test_an_unknown_alpha_is_not_guessed(saved):
    fit, x, y = saved["calls"]["variable"], saved["x"], saved["fits"]["gaussian"]["y"]
    assert fit.call == "glmnet(x, y, nlambda=4, alpha=...)"
    assert fit.predict(x).shape == (40, 4)
    for refit in (
        lambda: fit.coef(s=0.1, exact=True, x=x, y=y),
        lambda: pyrglm.relax_glmnet(fit, x, y),
        lambda: fit.compare_with_r(x, y),
    ):
        with pytest.raises(ValueError, match="gave alpha by a variable"):
            refit()


@pytest.mark.parametrize("path", sorted(FROM_R.glob("frame*.rds")), ids=lambda path: path.stem)
def test_a_frame_in_each_format(path):
    frame = pyrglm.read_r(path)
    assert frame.index.equals(pd.RangeIndex(3))
    assert_array_equal(frame[["number", "count"]], [[1.5, np.nan], [np.nan, 2], [3, 3]])
    assert frame["flag"].dtype == bool
    assert frame["falling"].tolist() == [3, 2, 1]
    assert frame["text"].fillna("missing").tolist() == ["é", "missing", "NA"]
    assert frame["size"].dtype == pd.CategoricalDtype(["small", "large"], ordered=True)
    assert frame["size"].cat.codes.tolist() == [0, 1, -1]
    assert frame["day"][1] == pd.Timestamp("2020-03-01")
    assert frame["at"][2].isoformat() == "2020-06-01T12:00:02+02:00"


def test_vectors_and_lists(values):
    assert values["matrix"].tolist() == [[1, 0], [0, 0], [2, 3]]
    assert values["cube"][1, 2, 0] == 6
    assert values["named"].to_dict() == {"a": 1, "b": 2}
    assert (values["one"], values["none"], values["unnamed"]) == (7, None, [1, "a"])
    assert values["empty"].shape == (0,)
    assert values["falling"].tolist() == list(range(10, 0, -1))
    assert values["texts"].tolist() == ["1e+05", "0.25", None]
    assert values["sorted"].tolist() == [1, 2, 3]
    assert values["latin1"] == "façade"


def test_tables(values):
    assert values["design"].to_dict() == {"(Intercept)": {0: 1, 1: 1}, "v": {0: 4, 1: 5}}
    assert values["rows"].index.tolist() == [3, 1]
    nested = values["nested"]
    assert list(nested) == ["id", "scaled", "block.p", "block.q", "y.time", "y.status"]
    assert_allclose(nested.loc["second"], [2, 0.5**0.5, 2, 4, 5, 0])


def test_sparse_matrices(values):
    full, matrices = np.array([[1, 0, 2], [0, 0, 3], [2, 3, 0]]), dict(values["sparse"])
    assert_array_equal(matrices.pop("dense"), full[:, :2] + 1)
    expected = {"symmetric": full, "identity": np.eye(3)}
    expected |= {"pattern": full[:, :2] > 0, "logical": full[:, :2] > 1}
    for name, matrix in matrices.items():
        assert_array_equal(matrix.toarray(), expected.get(name, full[:, :2]), name)
    assert pyrglm.glmnet(matrices["general"], [1.0, 2.0, 4.0]).feature_names == ("p", "q")


def test_a_survival_response(values):
    assert np.asarray(values["surv"]).tolist() == [[0, 2, 1], [1, 5, 0], [0, 3, 1]]
    assert values["surv"].strata.tolist() == ["u", "v", "u"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (None, "Cannot read helper: it is a function.* pass name=. It has 'numbers', 'helper'"),
        ("bytes", "bytes: it is a raw vector"),
        ("model", "model: it is of the class 'lm'"),
        ("holder", r"holder\$inner\[\[2\]\]: it is a function"),
        ("left", "left: it is a Surv of the type 'left'"),
        ("broken", "broken: it lacks the field 'beta'"),
        ("number", "no object 'number'. Did you mean 'numbers'"),
    ],
)
def test_an_unsupported_object_is_named(name, words):
    with pytest.raises(ValueError, match=words):
        pyrglm.read_r(FROM_R / "workspace.RData", name)


def test_one_object_of_a_workspace():
    assert pyrglm.read_r(FROM_R / "workspace.RData", "numbers").tolist() == [1, 2]
    with pytest.raises(ValueError, match="holds one object"):
        pyrglm.read_r(FROM_R / "frame.rds", "frame")


@pytest.mark.parametrize("path", sorted(FROM_R.glob("[fv]*[e-]*.rds")), ids=lambda path: path.stem)
def test_a_file_that_is_cut_short(path, tmp_path):
    data, cut = path.read_bytes(), tmp_path / "cut.rds"
    for length in {*range(0, len(data), len(data) // 12), *range(len(data) - 9, len(data))}:
        cut.write_bytes(data[:length])
        with pytest.raises(ValueError, match=r"cut\.rds is (damaged or cut short|not a file of R)"):
            pyrglm.read_r(cut)


def test_files_of_other_kinds(tmp_path):
    path, whole = tmp_path / "other.rds", (FROM_R / "frame.rds").read_bytes()
    for data, words in (
        (b"a,b\n1,2\n", "not a file of R's"),
        (gzip.compress(b"a,b\n1,2\n"), "not a file of R's"),
        (whole[:100] + bytes([whole[100] ^ 1]) + whole[101:], "damaged"),
        (gzip.decompress(whole) + b"more", "damaged"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
    ):
        path.write_bytes(data)
        with pytest.raises(ValueError, match=words):
            pyrglm.read_r(path)


@pytest.mark.parametrize("family", FAMILIES + MORE_FAMILIES)
def test_to_rds_and_back(family, tmp_path):
    x, y = make_data(family)
    x = pd.DataFrame(x, columns=list('aé d"`'))
    options = arguments_for(family) | {"alpha": 0.5, "nlambda": 5, "keep": True, "nfolds": 3}
    cv = pyrglm.cv_glmnet(x, y, seed=1, **options)
    cv.to_rds(tmp_path / "cv.rds")
    again = pyrglm.read_r(tmp_path / "cv.rds")
    assert_array_equal(again.predict(x, type="response"), cv.predict(x, type="response"))
    assert_array_equal(as_array(again.coef()), as_array(cv.coef()))
    assert_array_equal(again.fit_preval, cv.fit_preval)
    assert (again.call, again.name, again.index) == (cv.call, cv.name, cv.index)
    assert again.verify(x, y)["kkt"].max() < 1e-6


@pytest.mark.parametrize(
    "family",
    [
        families.negative_binomial(np.pi, "sqrt"),
        families.tweedie(1.5),
        families.tweedie(1.2, 0),
        families.quasi(families.power(1 / 3), "mu"),
    ],
    ids=repr,
)
def test_a_family_keeps_its_parameters(family, tmp_path):
    x, y = make_data("poisson")
    pyrglm.glmnet(x, y + 1, family, nlambda=2, lambda_min_ratio=0.9).to_rds(tmp_path / "fit.rds")
    assert pyrglm.read_r(tmp_path / "fit.rds").family == family


def test_labels_that_r_cannot_hold(tmp_path):
    x, y = make_data("binomial")
    for labels, words in (([1, "1"], "as text these repeat"), (["a\0b", "c"], "null character")):
        fit = pyrglm.glmnet(x, np.array(labels, object)[y.astype(int)], "binomial", nlambda=3)
        with pytest.raises(ValueError, match=words):
            fit.to_rds(tmp_path / "fit.rds")
    assert not list(tmp_path.iterdir())


def test_large_numbers_as_classes_have_rs_spelling():
    assert labels_from(["0", "1e+05"]).tolist() == [0, 100_000]
    assert label_text(np.float64(100_000)) == "1e+05"
