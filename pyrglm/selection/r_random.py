"""R's random stream as an object: the arguments of R's functions that draw from it."""

import math
from collections.abc import Callable, Mapping, Set
from numbers import Real
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.frames import is_labelled, take_rows
from pyrglm.inputs.options import choice, flag, number, suggests_arguments, whole_number
from pyrglm.inputs.values import as_dense_numbers
from pyrglm.selection.r_random_binomial import fill_binomial
from pyrglm.selection.r_random_exponential import exponentials
from pyrglm.selection.r_random_normal import normals
from pyrglm.selection.r_random_poisson import fill_poisson
from pyrglm.selection.r_random_samples import distinct_positions, weighted_positions
from pyrglm.selection.r_random_stream import BLOCK, RoundingStream, Stream

_STREAMS = {"Rejection": Stream, "Rounding": RoundingStream}
_LARGEST_COUNT = 4.5e15  # doubles hold every whole number up to here
_MOST_TRIALS = 10**8  # with more, R's draws depart from the published algorithm


class RRandom:
    """R's random stream after `set.seed(seed)`, as an object. No global state is touched.

    Each method gives the numbers of R's function of that name, and moves the stream as far.
    The parameters of a distribution may be vectors, which are recycled as in R. Pass the object as
    `seed=` to draw folds from the stream, as a script that seeds only once does.

    Parameters
    ----------
    seed : int, optional
        Any of R's integers, negative ones included. None seeds from the operating system.
    sample_kind : "Rejection" or "Rounding"
        The second gives the samples and folds of R before version 3.6.

    Examples
    --------
    R's `set.seed(3); sample(10, 4)` gives 5 7 4 2, counting from 1:

    >>> rng = pyrglm.RRandom(3)
    >>> rng.sample(10, 4)
    array([4, 6, 3, 1])
    >>> rng.rnorm(2).round(4)
    array([-1.1521,  0.1958])
    """

    def __init__(self, seed: int | None = None, sample_kind: str = "Rejection") -> None:
        if seed is not None:
            seed = whole_number(seed, "seed", 1 - 2**31, 2**31 - 1)
        self._stream = _STREAMS[choice(sample_kind, "sample_kind", _STREAMS)](seed)

    @suggests_arguments
    def sample(
        self, n: Any, size: float | None = None, replace: bool = False, prob: Any = None
    ) -> Any:
        """R's `sample(x, size, replace, prob)`, of positions or of values.

        Parameters
        ----------
        n : int, or a sequence
            A number gives positions from 0 to n - 1. A list or array gives an array of its values,
            even if it holds one; a Series or frame gives its rows.
        size : number, optional
            How many to draw, by default all. As in R, a fraction is dropped.
        replace : bool
            Whether an item can be drawn again.
        prob : (n,) array, optional
            Weights in proportion to the items' probabilities.

        Examples
        --------
        >>> pyrglm.RRandom(1).sample(["a", "b", "c"], 5, replace=True, prob=[0.2, 0.3, 0.5])
        array(['c', 'c', 'b', 'a', 'c'], dtype='<U1')
        """
        if not isinstance(n, Real):
            values = _population(n)
            return take_rows(values, self.sample(len(values), size, replace, prob))
        count, replace = whole_number(n, "n", 0, _LARGEST_COUNT), flag(replace, "replace")
        size = count if size is None else int(number(size, "size", 0))
        if size > count and not (replace and count):
            raise ValueError(f"size is {size}, but only {count} distinct positions can be drawn.")
        if prob is not None:
            weights = _weights(prob, count, 1 if replace else max(size, 1))
            return weighted_positions(self._stream, weights, size, replace)
        if replace:
            return self._stream.indices_below(count, size)
        return distinct_positions(self._stream, count, size)

    @suggests_arguments
    def runif(self, n: int, min: Any = 0, max: Any = 1) -> Floats:
        """n uniform numbers from `min` to `max`.

        >>> pyrglm.RRandom(1).runif(2).round(4)
        array([0.2655, 0.3721])
        """
        n = whole_number(n, "n")
        low = _parameter(min, "min", n)
        width = _parameter(max, "max", n) - low
        if (width < 0).any():
            raise ValueError("min must not be above max.")
        return _shifted(self._stream.uniforms, n, low, width)

    @suggests_arguments
    def rnorm(self, n: int, mean: Any = 0, sd: Any = 1) -> Floats:
        """n normal numbers. R's `matrix(rnorm(6), 2, 3)` is filled by column:

        >>> pyrglm.RRandom(1).rnorm(6).reshape((2, 3), order="F").round(3)
        array([[-0.626, -0.836,  0.33 ],
               [ 0.184,  1.595, -0.82 ]])
        """
        n = whole_number(n, "n")
        mean, sd = _parameter(mean, "mean", n), _parameter(sd, "sd", n, 0)
        return _shifted(lambda count: normals(self._stream, count), n, mean, sd)

    @suggests_arguments
    def rexp(self, n: int, rate: Any = 1) -> Floats:
        """n exponential numbers with the mean 1 / `rate`.

        >>> pyrglm.RRandom(1).rexp(2).round(4)
        array([0.7552, 1.1816])
        """
        n = whole_number(n, "n")
        rate = _parameter(rate, "rate", n, 0)
        if not rate.all():
            raise ValueError("rate must be above 0.")
        return 1 / rate * exponentials(self._stream, n)

    @suggests_arguments
    def rbinom(self, n: int, size: Any, prob: Any) -> Ints:
        """n counts of successes in `size` trials, each with the chance `prob`.

        >>> pyrglm.RRandom(1).rbinom(5, 10, 0.5)
        array([4, 4, 5, 7, 4])
        """
        n = whole_number(n, "n")
        size = _parameter(size, "size", n, 0, _MOST_TRIALS)
        if (size % 1).any():
            raise ValueError(f"size must hold whole numbers, not {size[np.argmax(size % 1)]}.")
        return self._counts(fill_binomial, n, size, _parameter(prob, "prob", n, 0, 1))

    @suggests_arguments
    def rpois(self, n: int, lambda_: Any) -> Ints:
        """n Poisson counts with the mean `lambda_`.

        >>> pyrglm.RRandom(1).rpois(5, 3)
        array([2, 2, 3, 5, 2])
        """
        n = whole_number(n, "n")
        return self._counts(fill_poisson, n, _parameter(lambda_, "lambda_", n, 0, _LARGEST_COUNT))

    def _counts(self, fill: Callable[..., None], n: int, *parameters: Floats) -> Ints:
        counts = np.empty(n, dtype=np.int64)
        self._stream.lend(fill, *(np.full(n, each) for each in parameters), counts)
        return counts


def as_stream(seed: "int | RRandom | None") -> RRandom:
    return seed if isinstance(seed, RRandom) else RRandom(seed)


def _population(values: Any) -> Any:
    if isinstance(values, str | Mapping | Set) or not hasattr(values, "__len__"):
        raise TypeError(f"n must be a number or a sequence of values, not {values!r}.")
    return values if is_labelled(values) or hasattr(values, "dtype") else np.asarray(values)


def _weights(prob: Any, n: int, needed: int) -> Floats:
    weights = as_dense_numbers(prob, "prob").ravel(order="F")
    if len(weights) != n:
        raise ValueError(f"prob has {len(weights)} values, but there are {n} items to draw from.")
    _require_within(weights, "prob", 0, math.inf)
    if (positive := np.count_nonzero(weights)) < needed:
        raise ValueError(f"prob has {positive} values above 0, but the sample needs {needed}.")
    return weights


def _parameter(
    value: Any, name: str, n: int, low: float = -math.inf, high: float = math.inf
) -> Floats:
    """One value, or n of them. A matrix is read by column, as in R."""
    values = as_dense_numbers(value, name).ravel(order="F")
    if n and not len(values):
        raise ValueError(f"{name} is empty; it needs at least one value.")
    _require_within(values, name, low, high)
    return values if len(values) in (1, n) else np.resize(values, n)


def _require_within(values: Floats, name: str, low: float, high: float) -> None:
    if len(values):
        for extreme in (values.argmin(), values.argmax()):  # both land on a NaN if there is one
            number(values[extreme], f"{name}[{extreme}]" if len(values) > 1 else name, low, high)


def _shifted(draw: Callable[[int], Floats], n: int, origin: Floats, scale: Floats) -> Floats:
    """origin + scale * draws. Where the scale is 0, R draws nothing."""
    drawn = None if scale.all() else np.full(n, scale > 0)
    draws = np.empty(n if drawn is None else np.count_nonzero(drawn))
    for start in range(0, len(draws), BLOCK):
        draws[start : start + BLOCK] = draw(min(BLOCK, len(draws) - start))
    if drawn is not None:
        draws, some = np.zeros(n), draws
        draws[drawn] = some
    draws *= scale
    draws += origin
    return draws
