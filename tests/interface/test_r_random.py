"""R's random stream. The expected draws are R 4.5's, less 1."""

import pickle
import random

import numpy as np
import pytest

from pyrglm import RRandom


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
