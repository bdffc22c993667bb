"""The progress bar, and stopping folds that run on threads."""

import sys
from concurrent.futures import CancelledError
from threading import Event

import numpy as np
import pytest

import pyrglm
from pyrglm import progress
from pyrglm.crew import crew_of
from pyrglm.selection.cross_validation import Scoring, Workers, cross_validate
from pyrglm.selection.folds import Fold
from tests.interface.examples import make_data

X, Y = make_data()


@pytest.mark.parametrize("function", [pyrglm.glmnet, pyrglm.cv_glmnet])
@pytest.mark.parametrize(
    "asked", [{"progress": True}, {"trace_it": 1}, {"control": {"trace.it": 1}}]
)
def test_bar_on_request(capsys, function, asked):
    function(X, Y, **asked)
    assert f"{function.__name__}: 100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("show", "delay", "terminal", "shown"),
    [
        (None, 0, True, True),
        (None, np.inf, True, False),
        (None, 0, False, False),
        (False, 0, True, False),
    ],
)
def test_bar_appears_by_itself_on_long_interactive_work(
    monkeypatch, capsys, show, delay, terminal, shown
):
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    pyrglm.glmnet(X, Y, progress=show)
    assert ("glmnet:" in capsys.readouterr().err) == shown


def test_an_interrupt_stops_the_other_folds():
    running, cancelled = Event(), Event()

    def fit_fold(k, advance):
        if k == 0:
            running.wait()
            raise KeyboardInterrupt
        running.set()
        try:
            while True:
                advance(0)
        except CancelledError:
            cancelled.set()
            raise

    rows = np.arange(3)
    scoring = Scoring(Y, Y, Y, [], 1, True, False)
    workers = Workers(crew_of(2), progress.Progress("", 1, False), 1)
    with pytest.raises(KeyboardInterrupt):
        cross_validate([Fold(k, rows, rows) for k in range(3)], fit_fold, scoring, workers)
    assert cancelled.is_set()
