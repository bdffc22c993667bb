"""Copies, threads, processes, interruption and display."""

import copy
import dataclasses
import inspect
import multiprocessing
import pickle
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from sklearn.base import BaseEstimator, clone

from pyrglm.models.running import thread_count
from tests.pitfalls.entry import assert_same
from tests.pitfalls.rows import replace_everywhere, row
from tests.pitfalls.table import TABLE

AWKWARD = ["$a_b$", "_x", "<b>", r"$\no$", "e", "f"]


def assert_immutable(value):
    if isinstance(value, np.ndarray):
        assert not value.flags.writeable
    elif dataclasses.is_dataclass(value) and not isinstance(value, BaseEstimator):
        for field in dataclasses.fields(value):
            with pytest.raises(dataclasses.FrozenInstanceError):
                setattr(value, field.name, None)
            assert_immutable(getattr(value, field.name))


@row("copies")
def test_copies_give_the_same_numbers_and_stay_immutable(entry):
    x, y = entry.data()
    result = entry.fit(x, y)
    twins = [result, copy.deepcopy(result), pickle.loads(pickle.dumps(result, 4))]
    if isinstance(result, BaseEstimator):
        twins.append(clone(result).fit(x, y))
    for twin in twins:
        assert_same(entry.numbers(twin, x), entry.clean, atol=0)
        assert str(twin) == str(result)
        if dataclasses.is_dataclass(twin):
            assert_immutable(getattr(twin, "result_", twin))


@row("threads")
def test_threads_do_not_change_the_result(entry, monkeypatch):
    x, y = entry.data()
    expected = entry.clean
    replace_everywhere(monkeypatch, thread_count, lambda n_jobs, *_: n_jobs or 2)  # for small data
    with ThreadPoolExecutor(2) as callers:
        for result in callers.map(lambda n_jobs: entry.fit(x, y, n_jobs=n_jobs), [2, 3]):
            assert_same(entry.numbers(result, x), expected, atol=1e-10)


def numbers_of(position):
    x, y = (entry := TABLE[position]).data()
    return entry.numbers(entry.fit(x, y, n_jobs=2), x)


@pytest.mark.skipif(sys.platform != "linux", reason="Windows has no fork; on macOS it is unsafe")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_worker_fits_after_its_parent_has(monkeypatch):
    expected = [entry.clean for entry in TABLE]
    replace_everywhere(monkeypatch, thread_count, lambda n_jobs, *_: n_jobs or 2)
    numbers_of([entry.name for entry in TABLE].index("cv_glmnet"))  # so that threads have run
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.map_async(numbers_of, range(len(TABLE))).get(300)
    for pair in zip(found, expected, strict=True):
        assert_same(*pair, atol=1e-10)


@row("ctrl-c", "progress", once=True)
def test_ctrl_c_ends_a_fit_and_spoils_no_later_one(entry, monkeypatch):
    x, y = entry.data()
    expected = entry.clean
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    with monkeypatch.context() as patch:
        patch.setattr(
            "pyrglm.progress.Progress.advance", lambda *_: signal.raise_signal(signal.SIGINT)
        )
        try:
            with pytest.raises(KeyboardInterrupt):
                entry.fit(x, y, progress=True)
        finally:
            signal.signal(signal.SIGINT, before)
    assert_same(entry.numbers(entry.fit(x, y), x), expected, atol=0)


@row("names", "x", once=True)
def test_names_are_shown_as_typed(entry):
    x, y = entry.data()
    result = entry.fit(pd.DataFrame(x, columns=AWKWARD), y)
    assert "<b>" not in getattr(result, "_repr_html_", str)()
    plt.switch_backend("agg")
    for name in ("plot", "plot_interactions") if dataclasses.is_dataclass(result) else ():
        if plot := getattr(result, name, None):
            labels = {"label": True} if "label" in inspect.signature(plot).parameters else {}
            figure = np.ravel(plot(main="$a_b$", **labels))[0].figure
            texts = [it for it in figure.findobj(Text) if re.search(r"\$(a_b|\\no)", it.get_text())]
            plt.close(figure)
            assert texts
            assert not any(text.get_parse_math() for text in texts)


@row("labels", "y", "progress", families=["binomial", "multinomial", "probit"])
def test_class_labels_stay_text_in_a_notebook(entry):
    x, y = entry.data()
    page = entry.fit(x, np.where(y > 0, "<b>", "$a_b$"))._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "$a_b$" in page
