"""R's random stream. The expected draws are R 4.5's, with positions less 1."""

import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pyrglm import RRandom, cv_glmnet


def test_one_stream_gives_successive_draws():
    rng = RRandom(3)
    assert rng.sample(10, 4).tolist() == [4, 6, 3, 1]
    assert rng.sample(100_000, 3).tolist() == [84842, 41351, 98633]
    assert rng.sample(1, 1).tolist() == [0]
    assert pickle.loads(pickle.dumps(rng)).sample(5).tolist() == [4, 1, 0, 3, 2]


def test_long_shuffle_from_a_negative_seed():
    rng = RRandom(-5)
    shuffled = rng.sample(70_000)
    assert shuffled[[0, 1, -2, -1]].tolist() == [22262, 41736, 52378, 44489]
    assert (np.sort(shuffled) == np.arange(70_000)).all()
    assert rng.sample(5).tolist() == [1, 2, 4, 0, 3]


def test_huge_populations():
    assert RRandom(3).sample(2e7, 20_000)[-3:].tolist() == [17805068, 5081859, 16116407]
    assert RRandom(3).sample(5e9, 3).tolist() == [3468255883, 2586024633, 2393366063]


@pytest.mark.parametrize("size", [0, 1, 300, 1999])
def test_a_sample_is_the_start_of_the_shuffle(size):
    assert RRandom(1).sample(2000, size).tolist() == RRandom(1).sample(2000)[:size].tolist()


def test_global_state_is_untouched():
    before = random.getstate()
    assert RRandom().sample(1000).tolist() != RRandom().sample(1000).tolist()
    assert random.getstate() == before


def test_bad_arguments():
    with pytest.raises(ValueError, match="size is 4, but only 3"):
        RRandom(1).sample(3, 4)
    with pytest.raises(ValueError, match="seed must be a whole number"):
        RRandom(1.5)


@pytest.mark.parametrize(("n", "size"), [(10, 5), (1000, 2000), (70_000, 600)])
def test_draws_with_replacement_are_single_draws_in_turn(n, size):
    together, singly = RRandom(1), RRandom(1)
    expected = [singly.sample(n, 1)[0] for _ in range(size)]
    assert together.sample(n, size, replace=True).tolist() == expected
    assert together.sample(n, 3).tolist() == singly.sample(n, 3).tolist()


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("runif", (3, -1, [1, -1]), [-0.4689826737158, -1, -0.25575220072642]),
        ("rnorm", (3, 10, [1, 0]), [9.37354618925767, 10, 10.1836433242221]),
        ("rexp", (2, 4), [0.188795458282086, 0.295410694776777]),
        ("rbinom", (4, [5, 200], 0.7), [4, 138, 2, 146]),
        ("rpois", (4, [2, 50]), [1, 47, 1, 58]),
        ("sample", (6, 4, False, [1, 1, 2, 0, 2, 1]), [4, 2, 1, 0]),
        ("sample", (300, 4, True, range(1, 301)), [164, 238, 186, 257]),
    ],
)
def test_draws_are_those_of_r(name, arguments, expected):
    assert getattr(RRandom(1), name)(*arguments) == pytest.approx(expected, rel=1e-13)


def test_long_draws_leave_the_stream_where_r_does():
    rng, n = RRandom(2), 100_000
    draws = rng.rnorm(n), rng.rexp(n), rng.rbinom(n, 300, 0.8), rng.rpois(n, 12.5), rng.runif(1)
    expected = [307.855700192752, 99626.8190436027, 24001320, 1248560, 0.436390126356855]
    assert [each.sum() for each in draws] == pytest.approx(expected, rel=1e-12)


def test_rounding_gives_the_samples_and_folds_of_old_r():
    assert RRandom(1, "Rounding").sample(10).tolist() == [2, 3, 4, 6, 1, 7, 8, 5, 9, 0]
    weighted = RRandom(1, "Rounding").sample(300, 4, True, range(1, 301))
    assert weighted.tolist() == [260, 111, 166, 272]
    x = RRandom(1).rnorm(24).reshape(12, 2)
    cv = cv_glmnet(x, x[:, 0], nfolds=3, keep=True, seed=RRandom(1, sample_kind="Rounding"))
    assert cv.foldid.tolist() == [1, 2, 3, 3, 2, 1, 1, 3, 3, 1, 2, 2]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("runif", ()), ("rnorm", ()), ("rexp", ()), ("rbinom", (90, 0.4)), ("rpois", (11,))],
)
def test_a_draw_may_be_split_anywhere(name, parameters):
    rng = RRandom(8)
    parts = [getattr(rng, name)(size, *parameters) for size in (0, 1, 700, 9000)]
    assert (np.concatenate(parts) == getattr(RRandom(8), name)(9701, *parameters)).all()


def test_a_certain_outcome_draws_nothing():
    rng = RRandom(1)
    assert rng.rbinom(3, [0, 7, 7], [0.5, 0, 1]).tolist() == [0, 0, 7]
    assert [*rng.rpois(1, 0), *rng.rnorm(1, 2, 0), *rng.runif(1, 3, 3)] == [0, 2, 3]
    assert rng.runif(1) == RRandom(1).runif(1)


@pytest.mark.parametrize("hold", [list, tuple, np.array, pd.Series, pd.Index, pl.Series])
def test_values_are_sampled_at_the_positions(hold):
    values = [10, 20, 30, 40, 50]
    expected = [values[k] for k in RRandom(4).sample(5, 3)]
    assert list(RRandom(4).sample(hold(values), 3)) == expected
    assert list(RRandom(4).sample(hold([7]))) == [7]


def test_a_frame_gives_rows_and_a_fractional_size_is_cut():
    frame = pd.DataFrame({"a": range(9)}, index=list("abcdefghi"))
    assert RRandom(4).sample(frame, 9 / 2).equals(frame.iloc[RRandom(4).sample(9, 4)])


def test_a_matrix_of_parameters_is_read_by_column():
    assert RRandom(1).rnorm(4, [[1, 3], [2, 4]], 0).tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("replace", [False, True])
def test_probabilities_are_not_changed(replace):
    prob = np.array([0.1, 0.6, 0.3])
    RRandom(1).sample(3, 2, replace, prob)
    assert prob.tolist() == [0.1, 0.6, 0.3]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("sample", (3, 2, False, [1, 0, 0]), "prob has 1 values above 0, but the sample needs 2"),
        ("sample", (3, 2, True, [1, 1]), "prob has 2 values, but there are 3"),
        ("sample", (3, 2, True, [1, -1, 1]), r"prob\[1\] must be at least 0"),
        ("sample", (0, 1, True), "only 0"),
        ("sample", ("abc",), "a number or a sequence"),
        ("runif", (2, 1, 0), "min must not be above max"),
        ("rnorm", (2, [0, np.nan]), r"mean\[1\] must be finite"),
        ("rnorm", (2, 0, -1), "sd must be at least 0"),
        ("rnorm", (2, []), "mean is empty"),
        ("rexp", (2, 0), "rate must be above 0"),
        ("rbinom", (2, 1.5, 0.5), "whole numbers"),
        ("rbinom", (2, 1e9, 0.5), "size must be from 0 to 100000000"),
        ("rbinom", (2, 1, 1.5), "prob must be from 0 to 1"),
        ("rpois", (-1, 1), "n must be at least 0"),
    ],
)
def test_a_bad_call_is_named_and_draws_nothing(name, arguments, message):
    rng = RRandom(1)
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(rng, name)(*arguments)
    assert rng.runif(1) == RRandom(1).runif(1)
