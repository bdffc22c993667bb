"""A slice of `python -m validation.differential`, and proof that it sees each kind of fault."""

import os
import warnings
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import pyrglm
from tests.random_calls import assert_optimal
from validation.differential import report
from validation.differential.call import Call
from validation.differential.models import MODELS, compare_seed
from validation.differential.outcomes import Outcome, Verdict, attempt, compare
from validation.differential.worker import Worker

# glmnet, grpreg, glinternet and glasso have their slices beside their other tests.
SEEDS = {
    "gbridge": [60, 148, 287, 392, 427],  # once a start that overflowed, or no signal at all
    "grpreg": [1285],  # rounding that mixing magnifies
    "grpsurv": [205, 1515, 1928, 2091],  # rounding in a norm; nothing to fit; a runaway fit
    "sgl": range(40),
    "stand_gl": [*range(40), 76],  # once a damped step that went uphill
    "cluster": [*range(60), 244, 465, 1138, 1340, 1344, 1849],  # that; the intercept's scale
    "spca": range(20),
    "enet_spca": range(20),
}
X = np.random.default_rng(0).normal(size=(30, 3))
DATA = {"x": X, "y": X[:, 0] + np.cos(np.arange(30))}


@pytest.mark.parametrize("model", SEEDS)
def test_random_calls_are_optimal(model):
    for seed in SEEDS[model]:
        assert_optimal(MODELS[model](seed))


@pytest.mark.parametrize("model", [m for m in MODELS if m not in ("gbridge", "singular-glasso")])
def test_cvxpy_confirms_a_random_call(model):
    outcomes = (compare_seed(model, seed, ["cvxpy"]) for seed in range(7, 70, 7))
    decided = next(each for each in outcomes if each.confirmed_by or each.verdict == Verdict.WRONG)
    assert decided.confirmed_by == "cvxpy"


def shifted(x, y):
    return pyrglm.glmnet(x, y + 1e-4 * x[:, 1])


def warning(category):
    return lambda x, y: warnings.warn("beware", category, stacklevel=1) or shifted(x, y)


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        (pyrglm.glmnet, Verdict.OPTIMAL),
        (shifted, Verdict.WRONG),
        (warning(UserWarning), Verdict.WRONG),
        (warning(pyrglm.ConvergenceWarning), Verdict.WARNED),
        (warning(RuntimeWarning), Verdict.CRASH),
        (lambda x, y: pyrglm.glmnet(x, y[1:]), Verdict.REFUSED),
        (lambda x, y: x + y, Verdict.CRASH),
    ],
)
def test_each_outcome_is_classed(function, verdict):
    assert attempt(Call(function, DATA, {})).verdict == verdict


def test_a_rival_sees_a_fit_of_other_data():
    call = MODELS["gaussian"](7)
    other = replace(call, data=call.data | {"y": 1.05 * call.data["y"]})
    assert compare(other, ["cvxpy"], 0).verdict == Verdict.WRONG


def test_a_worker_outlives_a_hang_and_a_crash():
    with closing(Worker(seconds=0.2)) as worker:
        assert worker.run(sum, range(10**14)).verdict == Verdict.HANG
        assert worker.run(os._exit, 3) == Outcome(Verdict.CRASH, "the process ended with status 3")


def test_the_table_counts_by_model():
    outcomes = {("a", 0): Outcome(Verdict.OPTIMAL, "", "R"), ("b", 0): Outcome(Verdict.HANG)}
    assert report.table(outcomes, ["R"]).splitlines()[2:] == [
        "| `a` | 1 | 1 | 0 | 0 | 0 | 0 | 0 | 1 |",
        "| `b` | 1 | 0 | 0 | 0 | 0 | 0 | 1 | 0 |",
        "| all | 2 | 1 | 0 | 0 | 0 | 0 | 1 | 1 |",
    ]
