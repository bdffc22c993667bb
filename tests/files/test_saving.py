import dataclasses
import datetime as dt
import enum
import io
import json
import os
import uuid
import zipfile
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import issparse

import pyrglm
from pyrglm import families
from pyrglm.results.frozen import FrozenArrays
from pyrglm.saving import document, kinds
from tests.files.saved_results import EXAMPLES, FOLDER, GLMNET, X, Y, answer

KEPT = sorted(FOLDER.glob("format_*/*.pyrglm"))
PARIS = ZoneInfo("Europe/Paris")


def assert_same(ours, expected):
    assert type(ours) is type(expected)
    if isinstance(expected, FrozenArrays):
        for field in dataclasses.fields(expected):
            assert_same(getattr(ours, field.name), getattr(expected, field.name))
    elif isinstance(expected, dict):
        assert_same(list(ours.items()), list(expected.items()))
    elif isinstance(expected, list | tuple):
        for pair in zip(ours, expected, strict=True):
            assert_same(*pair)
    elif issparse(expected):
        assert_same(ours.toarray(), expected.toarray())
    elif isinstance(expected, np.ndarray) and expected.dtype == object:
        assert_same(ours.tolist(), expected.tolist())
    elif isinstance(expected, np.ndarray):
        assert_array_equal(ours, expected, strict=True)
    elif isinstance(expected, pd.Index):
        pd.testing.assert_index_equal(ours, expected, exact=True)
    elif isinstance(expected, pd.Series | pd.DataFrame):
        pd.testing.assert_frame_equal(pd.DataFrame(ours), pd.DataFrame(expected), check_exact=True)
    else:
        assert repr(ours) == repr(expected)
        assert ours is expected or ours == expected or ours != ours


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fit.pyrglm"


@pytest.fixture(scope="module")
def fit():
    return pyrglm.glmnet(X, Y["gaussian"], **GLMNET)


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, change(data) if name == member else data)


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_field_survives(name, path):
    (result := EXAMPLES[name]()).save(path)
    again = pyrglm.load(path)
    assert_same(again, result)
    assert repr(again) == repr(result)
    assert answer(again) == answer(result)


@pytest.mark.parametrize("kept", KEPT, ids=lambda kept: f"{kept.parent.name}/{kept.stem}")
def test_a_file_of_each_format_still_loads(kept):
    result = pyrglm.load(kept)
    assert_allclose(answer(result), json.loads(kept.with_suffix(".json").read_text()), rtol=1e-12)
    assert repr(result)


def test_every_result_has_a_kind_and_a_kept_file():
    def descendants(kind):
        return {kind}.union(*map(descendants, kind.__subclasses__()))

    results = {kind for kind in descendants(FrozenArrays) if not kind.__subclasses__()}
    ours = {kind for kind in results if kind.__module__.startswith("pyrglm.")}
    assert ours <= set(kinds.KINDS.values())
    manifests = b""
    for kept in FOLDER.glob(f"format_{kinds.current_format()}/*.pyrglm"):
        with zipfile.ZipFile(kept) as archive:
            manifests += archive.read("pyrglm.json")
    assert [kind for kind in kinds.KINDS if f'"kind": "{kind}"'.encode() not in manifests] == []


def test_a_loaded_fit_is_frozen_and_can_refit(fit, path):
    fit.save(str(path))
    again, data = pyrglm.load(str(path)), {"x": X, "y": Y["gaussian"]}
    assert not again.lambda_.flags.writeable
    assert not again.beta.data.flags.writeable
    assert again.coef(0.01, True, **data).equals(fit.coef(0.01, True, **data))


@pytest.mark.parametrize(
    "labels",
    [
        ["é\udcff", ""],
        [False, True],
        [-(2**70), 2**70],
        [0.1, "0.1"],
        [b"\x00", b"\xff"],
        [("a", 1), ("a", 2)],
        [np.float32(0.1), np.int8(3)],
        [Decimal("0.10"), Fraction(1, 3)],
        [dt.date(2020, 1, 1), dt.date(2021, 1, 1)],
        [
            dt.datetime(2020, 10, 25, 2, 30, tzinfo=PARIS, fold=1),
            dt.datetime(2021, 1, 1, tzinfo=dt.UTC),
        ],
        [dt.time(1), dt.time(2, 3, 4, 5)],
        [dt.timedelta(-1, 2, 3), pd.Timedelta(1)],
        [pd.Timestamp(1, tz=PARIS), pd.Timestamp("2020", tz="UTC")],
        [pd.Period("2020Q1"), pd.Period("2020Q2")],
        [pd.Interval(-np.inf, 0.5), pd.Interval(0.5, np.inf)],
        [uuid.UUID(int=1), uuid.UUID(int=2)],
    ],
    ids=lambda labels: type(labels[0]).__name__,
)
def test_labels_of_any_type(labels, path):
    labels = np.fromiter(labels, object)
    x = X[["a", "b"]].set_axis(pd.Index(labels, object, tupleize_cols=False), axis=1)
    fit = pyrglm.glmnet(x, labels[np.arange(30) % 2], "binomial", **GLMNET)
    fit.save(path)
    assert_same(pyrglm.load(path), fit)
    assert_same(pyrglm.load(path).predict(x, type="class"), fit.predict(x, type="class"))


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(5, 1, -2, name=("a", 1)),
        pd.Index(["a", None]),
        pd.Index(["a", 1]),
        pd.Index([1, None], "Int64"),
        pd.MultiIndex.from_tuples([("a", 1), ("b", None)], names=["one", None]),
        pd.CategoricalIndex(["b", "a"], ["b", "a", "c"], True),
        pd.DatetimeIndex(["2020-01-01", None]),
        pd.DatetimeIndex(["2020-01-01", None], tz=PARIS),
        pd.TimedeltaIndex(["1D", "2h"]),
        pd.period_range("2020", periods=2, freq="M"),
        pd.interval_range(0, 2),
    ],
    ids=lambda index: str(index.dtype),
)
def test_frames_and_their_indexes(index):
    frame = pd.DataFrame({0: [0.5, np.nan], 1: index.get_level_values(-1)}).set_axis(index)
    values = [frame.set_axis(["twice", "twice"], axis=1), frame[1], frame.iloc[:, :0], index]
    encoded, arrays = document.encode(values)
    text = json.dumps(encoded, allow_nan=False)
    assert_same(document.decode(json.loads(text), arrays.__getitem__, 1), values)


@pytest.mark.parametrize(
    "family",
    [
        *(getattr(families, name)() for name in ("gaussian", "poisson", "quasipoisson", "gamma")),
        families.binomial("cloglog"),
        families.quasibinomial(),
        families.inverse_gaussian(),
        families.negative_binomial(np.pi),
        families.tweedie(1.5),
        families.quasi(families.power(1 / 3), "mu(1-mu)"),
        families.quasi("log", "mu^3"),
    ],
    ids=repr,
)
def test_family_objects(family):
    assert_same(document.decode(document.encode(family)[0], [].__getitem__, 1), family)


def test_what_cannot_be_saved_is_refused_and_the_old_file_stays(fit, path):
    fit.save(path)
    before = path.read_bytes()
    own = families.Family("own", "identity", np.ones_like, lambda y, mu, wt: wt * (y - mu) ** 2)
    own_link = families.gaussian(families.Link("same", np.positive, np.positive, np.ones_like))
    for family in (own, own_link):
        unsaveable = pyrglm.glmnet(X, Y["gaussian"], family, **GLMNET)
        for write in (unsaveable.save, unsaveable.to_rds):
            with pytest.raises(TypeError, match="your own Python functions"):
                write(path)
    names = tuple(enum.StrEnum("Column", "a b c d"))
    with pytest.raises(
        TypeError, match=r"GlmnetFit\.feature_names cannot be saved: it holds a Col"
    ):
        dataclasses.replace(fit, feature_names=names).save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("method", ["save", "to_rds"])
def test_a_failed_write_leaves_the_old_file(fit, path, method, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        getattr(fit, method)(path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="links and modes are POSIX's")
def test_a_replaced_file_keeps_its_mode_and_its_links(fit, path):
    path.touch(0o600)
    (link := path.with_name("latest")).symlink_to(path)
    fit.save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert_same(pyrglm.load(path), fit)


def test_a_bad_path_is_named(fit, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing[/\\]+fit\.pyrglm"):
        fit.save(tmp_path / "missing" / "fit.pyrglm")
    with pytest.raises(OSError, match="not an ordinary file"):
        fit.save(tmp_path)


def test_a_truncated_file(fit, path):
    fit.save(path)
    data = path.read_bytes()
    for length in (*range(0, len(data), 97), len(data) - 1):
        path.write_bytes(data[:length])
        with pytest.raises(ValueError, match=r"fit\.pyrglm is damaged or cut short"):
            pyrglm.load(path)


def test_a_changed_bit_never_changes_the_result(fit, path):
    fit.save(path)
    data, refused = path.read_bytes(), 0
    for place in np.random.default_rng(0).choice(len(data), 150):
        path.write_bytes(data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :])
        try:
            assert_same(pyrglm.load(path), fit)
        except ValueError as error:
            refused += str(path) in str(error)
    assert refused > 75


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'{"format": ', b'{"format": 9', "format 9"),
        (b'"kind": "glmnet"', b'"kind": "os.system"', "a result of the kind 'os.system'"),
        (b'"type": "tuple"', b'"type": "eval"', "a value of the type 'eval'"),
        (b'"nobs"', b'"rows"', "the field 'rows' of 'glmnet'"),
    ],
)
def test_a_newer_file(fit, path, old, new, words):
    fit.save(path)
    rewrite(path, "pyrglm.json", lambda data: data.replace(old, new))
    with pytest.raises(ValueError, match=f"has {words}.* Upgrade pyrglm"):
        pyrglm.load(path)


def test_files_of_other_kinds(fit, path):
    fit.save(path)
    np.save(pickled := io.BytesIO(), np.array([{}]))
    rewrite(path, "0.npy", lambda _: pickled.getvalue())
    with pytest.raises(ValueError, match="damaged"):
        pyrglm.load(path)
    fit.to_rds(path)
    np.savez(other := path.with_suffix(".npz"), [1])
    for foreign in (path, other):
        with pytest.raises(ValueError, match="was not written by `save`"):
            pyrglm.load(foreign)


def test_a_migration_renames_only_in_older_files(fit, path, monkeypatch):
    def rename(kind, fields):
        if kind == "old":
            return "glmnet", {"nobs": fields.pop("rows"), **fields}
        assert kind != "glmnet"
        return kind, fields

    fit.save(path)
    rewrite(path, "pyrglm.json", lambda data: data.replace(b'"glmnet", "f', b'"old", "f'))
    rewrite(path, "pyrglm.json", lambda data: data.replace(b'"nobs"', b'"rows"'))
    monkeypatch.setattr(kinds, "MIGRATIONS", [*kinds.MIGRATIONS, rename])
    pyrglm.load(path).save(path)
    assert_same(pyrglm.load(path), fit)
