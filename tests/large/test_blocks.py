"""A memory map or a Dask array gives the fit that the same x gives in memory."""

import gc
from functools import partial

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import ShuffleSplit

import pyrglm
from tests.engine.problems import FAMILIES, MORE_FAMILIES, family_options, problem, random_call
from tests.large.stores import assert_same, mapped, uneven
from tests.memory import peak_bytes

TALL, WIDE = (300, 12), (60, 1500)
TIGHT = {"kkt_tol": 1e-9}


def posed(family, shape):
    return *problem(family, *shape), family_options(np.random.default_rng(0), family)


@pytest.mark.parametrize("shape", [TALL, WIDE])
@pytest.mark.parametrize("family", FAMILIES + MORE_FAMILIES)
def test_every_family_on_a_map(family, shape, reads, tmp_path):
    x, y, options = posed(family, shape)
    fit = partial(pyrglm.glmnet, y=y, nlambda=20, **options, **TIGHT)
    found = fit(stored := mapped(x, tmp_path))
    assert (reads.gathered > 0) == (shape == WIDE)
    assert_same(found.predict(stored), fit(x).predict(x))
    assert found.verify(stored, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("seed", range(40))
def test_random_calls_on_a_map_are_optimal(seed, reads, tmp_path):
    x, y, options = random_call(seed, FAMILIES + MORE_FAMILIES)
    x = (x.toarray() if sparse.issparse(x) else x)[:, :350].astype(np.float32)
    options["nlambda"] = min(options.get("nlambda", 10), 10)
    if "penalty_factor" in options:
        options["penalty_factor"] = options["penalty_factor"][:350]
    fit = pyrglm.glmnet(mapped(x, tmp_path, "CF"[seed % 2]), y, n_jobs=1 + seed % 3, **options)
    assert reads.passes
    assert fit.verify(x, y)["kkt"].max() <= 1e-6


@pytest.mark.parametrize("shape", [TALL, WIDE])
@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("gaussian", {"relax": True, "keep": True, "type_measure": "mae"}),
        ("gaussian", {"alpha": 0, "grouped": False}),
        ("gaussian", {"foldid": ShuffleSplit(3, test_size=0.3, random_state=0)}),
        ("binomial", {"type_measure": "auc", "offset": True}),
        ("binomial", {"alpha": 0, "intercept": False}),
        ("mgaussian", {"offset": True, "standardize_response": True}),
        ("cox", {}),
    ],
)
def test_cross_validation_on_a_map(family, options, shape, reads, tmp_path):
    x, y, options = *posed(family, shape)[:2], options | {"family": family}
    if options.get("offset"):
        options["offset"] = np.random.default_rng(0).normal(size=y.shape) / 3
    cv = partial(pyrglm.cv_glmnet, y=y, nlambda=8, nfolds=3, seed=1, **options, **TIGHT)
    found, expected = cv(mapped(x, tmp_path)), cv(x)
    for field in ("cvm", "cvsd", "fit_preval")[: 2 + ("keep" in options)]:
        assert_same(getattr(found, field), getattr(expected, field))
    if "relax" in options:
        assert_same(found.relaxed.statlist[0].cvm, expected.relaxed.statlist[0].cvm)


SHORT = {"nlambda": 10, "warn": False}  # wide paths end saturated
GROUP_FITS = {
    "grLasso": ("gaussian", partial(pyrglm.grpreg, nlambda=10)),
    "grMCP": ("poisson", partial(pyrglm.grpreg, family="poisson", penalty="grMCP", **SHORT)),
    "gel": ("binomial", partial(pyrglm.grpreg, family="binomial", penalty="gel", **SHORT)),
    "cMCP": ("cox", partial(pyrglm.grpsurv, penalty="cMCP", **SHORT)),
    "gBridge": ("gaussian", partial(pyrglm.gbridge, nlambda=5)),
    "sgl": ("binomial", partial(pyrglm.sgl, type="logit", nlam=8)),
    "stand_gl": ("gaussian", lambda x, y, index: pyrglm.stand_gl(y, x, index, nlam=8)),
}


def grouped(family, shape):
    """Groups of three sizes, in no order. One has a duplicate, and one nearly has."""
    x, y = problem("gaussian" if family == "cox" else family, *shape)
    x[:, 9], x[:, 10] = x[:, 1], x[:, 2] + 1e-4 * x[:, 10]
    groups = np.append([0, 1, 2, 3] * 2 + [3, 1, 2, 3], 4 + np.arange(shape[1] - 12) // 4)
    return x + 2, np.c_[np.exp(-y), np.arange(len(y)) % 4 > 0] if family == "cox" else y, groups


@pytest.mark.parametrize("shape", [TALL, WIDE])
@pytest.mark.parametrize("name", GROUP_FITS)
def test_group_models_on_a_map(name, shape, reads, tmp_path):
    family, fit = GROUP_FITS[name]
    x, y, groups = grouped(family, shape)
    found = fit(stored := mapped(x, tmp_path, "F"), y, groups)
    assert found.verify(stored, y)["kkt"].max() <= 1e-6
    if name in ("grLasso", "sgl", "stand_gl", "gBridge"):  # the others have many solutions
        np.testing.assert_allclose(found.predict(stored), fit(x, y, groups).predict(x), atol=1e-4)


def test_a_tall_gaussian_path_takes_one_pass_and_its_folds_one_more(reads, tmp_path):
    x, y, _ = posed("gaussian", TALL)
    x[:, 1] += 1e8
    x[:, 2] = 7.0
    options = {"penalty_factor": np.arange(12), "weights": np.arange(300) % 3, "relax": True}
    for stored in (mapped(x, tmp_path), uneven(x)):
        reads.passes = 0
        fit = pyrglm.glmnet(stored, y + 1e6, **options)
        assert reads.passes == 1
        cv = pyrglm.cv_glmnet(stored, y, seed=1, **options)
        assert (reads.passes, reads.gathered) == (3, 0)
        assert fit.verify(x, y + 1e6)["kkt"].max() <= 1e-6
        assert_same(cv.cvm, pyrglm.cv_glmnet(x, y, seed=1, **options).cvm)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("kind", ["independent", "equicorrelated"])
def test_a_wide_path_takes_few_passes_and_few_columns(family, kind, reads, tmp_path):
    x, y = problem(family, 100, 20_000, kind)
    fit = pyrglm.glmnet(mapped(x, tmp_path), y, family=family, fdev=0, devmax=1)
    assert len(fit.lambda_) == 100
    assert reads.passes <= 25
    assert reads.gathered < 5000


@pytest.mark.parametrize("dtype", [np.int8, np.float32])
@pytest.mark.parametrize(("shape", "order"), [((60_000, 100), "C"), ((100, 100_000), "F")])
def test_a_map_is_not_converted(dtype, shape, order, tmp_path):
    rng = np.random.default_rng(0)
    x = mapped(rng.integers(0, 3, shape, np.int8).astype(dtype), tmp_path, order)
    y = x[:, :3].sum(axis=1) + rng.normal(size=len(x))
    peak, fit = peak_bytes(lambda: pyrglm.glmnet(x, y, nlambda=8, lambda_min_ratio=0.3, n_jobs=1))
    assert peak < 5 * x.size  # where a converted copy takes 8
    assert peak_bytes(lambda: fit.predict(x, s=fit.lambda_[-1]))[0] < x.size
    assert fit.df[-1] >= 3


@pytest.mark.parametrize(("free", "passes"), [(1e9, 0), (2e8, 1)])
def test_a_float64_map_is_an_array_if_there_is_room(free, passes, reads, tmp_path, monkeypatch):
    x, y, _ = posed("gaussian", TALL)
    monkeypatch.setattr("pyrglm.inputs.large._ROOM", 4e8 / x.nbytes)
    monkeypatch.setattr("pyrglm.memory.available_memory", lambda: free)
    assert_same(pyrglm.glmnet(mapped(x, tmp_path), y).coef(), pyrglm.glmnet(x, y).coef())
    assert reads.passes == passes


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_memory_does_not_grow_with_the_folds(family, reads, tmp_path, monkeypatch):
    monkeypatch.setattr("pyrglm.blocks.matrix.TILE", 20_000)
    x, y = problem(family, 50_000, 2)
    cv = partial(pyrglm.cv_glmnet, mapped(x, tmp_path), y, family=family, nlambda=3, n_jobs=1)
    gc.disable()
    try:
        few, many = (peak_bytes(partial(cv, nfolds=k, seed=1))[0] for k in (3, 12))
    finally:
        gc.enable()
    assert many < 1.5 * few


def test_a_dask_frame_keeps_its_names():
    x, y, _ = posed("gaussian", TALL)
    frame = pd.DataFrame(x, columns=list("abcdefghijkl")).assign(a=pd.array(np.arange(300) % 4))
    both = dd.from_pandas(frame.assign(y=y), npartitions=3)
    found = pyrglm.glmnet(both.drop(columns="y"), both["y"], exclude=["b"])
    expected = pyrglm.glmnet(frame, y, exclude=["b"])
    pd.testing.assert_frame_equal(found.coef(), expected.coef(), atol=1e-6)
    assert_same(found.predict(both[both.columns[::-1]]), expected.predict(frame))
    with pytest.raises(TypeError, match="not numbers: 'a'"):
        pyrglm.glmnet(both.assign(a="text"), y)


def test_chunks_of_unknown_size_are_measured_on_a_copy():
    x, y, _ = posed("gaussian", TALL)
    whole = uneven(x)
    some = whole[whole[:, 0] > 0]
    found = pyrglm.glmnet(some, da.from_array(y[x[:, 0] > 0]))
    assert np.isnan(some.shape[0])
    assert_same(found.dev_ratio, pyrglm.glmnet(x[x[:, 0] > 0], y[x[:, 0] > 0]).dev_ratio)


@pytest.mark.parametrize("shape", [TALL, WIDE])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_bad_value_is_named(shape, value, reads, tmp_path):
    x, y, _ = posed("gaussian", shape)
    fit = pyrglm.glmnet(x, y, nlambda=5)
    x[41, 0] = x[50, 3] = value
    for stored in (mapped(x, tmp_path), uneven(x)):
        with pytest.raises(ValueError, match="at row 41, column 0"):
            pyrglm.cv_glmnet(stored, y, weights=np.arange(len(y)) < 40, nfolds=3, seed=1)
        with pytest.raises(ValueError, match="at row 41, column 0"):
            fit.predict(stored)


def test_what_cannot_run_on_dask_is_refused(monkeypatch):
    x, y, _ = posed("binomial", WIDE)
    stored, groups = uneven(x), np.arange(1500) // 3
    for call in (
        lambda: pyrglm.glmnet(stored, y, solver="r"),
        lambda: pyrglm.gbridge(stored, y, groups),
        lambda: pyrglm.grpreg(stored, y, groups, return_x=True),
        lambda: pyrglm.grpreg(stored, np.c_[y, x[:, 0]], groups),
        lambda: pyrglm.stand_gl(y, stored, groups, family="ridge"),
        lambda: pyrglm.cluster_lasso(stored, y),
        lambda: pyrglm.glinternet(stored, y, np.ones(1500)),
        lambda: pyrglm.glmnet(stored[:, :9], np.c_[np.exp(x[:, 0]), y], family="cox"),
        lambda: pyrglm.spca(stored, 2),
        lambda: pyrglm.cv_glasso(stored),
        lambda: pyrglm.glmnet("0 ~ .", data=stored.to_dask_dataframe()),
    ):
        with pytest.raises(TypeError, match=r"(x|data)\.compute\(\)"):
            call()
    with pytest.raises(TypeError, match="chunks of x must be NumPy"):
        pyrglm.glmnet(stored.map_blocks(sparse.csr_array), y)
    monkeypatch.setattr("pyrglm.designs.blocked._SMALL_ENTRIES", 0)
    monkeypatch.setattr("pyrglm.designs.blocked._WIDEST_GRAM", 1000)
    with pytest.raises(ValueError, match="1,500 of the 1,500 columns"):
        pyrglm.glmnet(stored, y, family="binomial", alpha=0)


def test_models_that_need_x_in_memory_take_a_map(reads, tmp_path):
    x, y, _ = posed("gaussian", (100, 5))
    stored = mapped(x, tmp_path)
    for fit in (
        partial(pyrglm.glmnet, solver="r"),
        pyrglm.cluster_lasso,
        partial(pyrglm.glinternet, num_levels=np.ones(5), n_lambda=5),
    ):
        found, expected = fit(stored, y), fit(x, y)
        assert_same(found.predict(stored), expected.predict(x))
        assert_same(found.verify(stored, y)["objective"], expected.verify(x, y)["objective"])


@pytest.mark.parametrize("noise", [1, 0.1, 0.01])
def test_tall_cox_converges_where_the_signal_is_strong(noise, reads, tmp_path):
    x, y, _ = posed("gaussian", TALL)
    rows = np.arange(300)
    times = pyrglm.surv(np.exp(x[:, 0] + x[:, 1] + noise * y), rows % 4 > 0, strata=rows // 3)
    fit = pyrglm.glmnet(mapped(x, tmp_path), times, family="cox", nlambda=3)
    assert fit.verify(x, times)["kkt"].max() <= 1e-6


def test_an_error_in_a_pass_reaches_the_caller():
    x, y, _ = posed("binomial", TALL)
    calls = iter(range(5))

    def failing(block):
        if next(calls, None) is None:
            raise OSError("the disk is gone")
        return block

    stored = da.from_array(x).map_blocks(failing, meta=x[:0])
    with pytest.raises(OSError, match="disk is gone"):
        pyrglm.glmnet(stored, y, family="binomial")
