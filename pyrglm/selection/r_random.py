"""R's default random stream: the Mersenne Twister, with rejection sampling for positions."""

import random
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.options import flag, whole_number
from pyrglm.inputs.values import as_dense_numbers
from pyrglm.selection.r_random_normal import fine_uniform, normal_quantiles

# set.seed steps u -> 69069 u + 1 (mod 2^32), drops 51 values and keeps the next 624 as the key.
# Step k is multiplier[k] * seed + increment[k].
_POWERS = np.cumprod([1] + [69069] * 675, dtype=np.uint32)
_KEY_MULTIPLIERS = _POWERS[52:]
_KEY_INCREMENTS = np.cumsum(_POWERS, dtype=np.uint32)[51:-1]

_BULK_FROM = 256  # fewer draws than this are quicker one at a time
_REDRAW_ABOVE = 10**7  # from a larger population R draws again after a repeat, and keeps no pool


class RRandom:
    """R's random stream after `set.seed(seed)`, as an object. No global state is touched.

    Pass it as `seed=` to draw folds from the stream, as a script that seeds only once does.

    Parameters
    ----------
    seed : int, optional
        Any of R's integers, negative ones included. None seeds from the operating system.

    Examples
    --------
    R's `set.seed(3); sample(10, 4)` gives 5 7 4 2, counting from 1:

    >>> pyrglm.RRandom(3).sample(10, 4)
    array([4, 6, 3, 1])
    """

    def __init__(self, seed: int | None = None) -> None:
        if seed is None:
            self._twister = random.Random()
            return
        start = np.uint32(whole_number(seed, "seed", 1 - 2**31, 2**31 - 1) % 2**32)
        key = _KEY_MULTIPLIERS * start + _KEY_INCREMENTS
        self._twister = random.Random(0)
        self._twister.setstate((3, (*key.tolist(), 624), None))

    def sample(self, n: int, size: int | None = None, replace: bool = False) -> Ints:
        """R's `sample(n, size, replace)`: `size` positions from 0 to n - 1, by default n."""
        n = whole_number(n, "n", 0, 4.5e15)
        size = n if size is None else whole_number(size, "size")
        if flag(replace, "replace") and n:
            return self._indices_below(n, size)
        if size > n:
            raise ValueError(f"size is {size}, but only {n} distinct positions can be drawn.")
        if n > _REDRAW_ABOVE and size <= n / 2:
            distinct: dict[int, None] = {}
            while len(distinct) < size:
                distinct[self._index_below(n)] = None
            return np.array(list(distinct), dtype=np.int64)
        return _take_from_pool(n, self._shrinking_indices(n, size))

    def runif(self, n: int, min: Any = 0, max: Any = 1) -> Floats:
        """R's `runif(n, min, max)`. The limits may be vectors, which are recycled."""
        n = whole_number(n, "n")
        low, high = _recycled(min, "min", n), _recycled(max, "max", n)
        if (high < low).any():
            raise ValueError("min must not be above max.")
        drawn, values = high > low, np.zeros(n)
        values[drawn] = self._uniforms(np.count_nonzero(drawn))
        return low + (high - low) * values

    def rnorm(self, n: int, mean: Any = 0, sd: Any = 1) -> Floats:
        """R's `rnorm(n, mean, sd)`. The parameters may be vectors, which are recycled."""
        n = whole_number(n, "n")
        mean, sd = _recycled(mean, "mean", n), _recycled(sd, "sd", n)
        if (sd < 0).any():
            raise ValueError("sd must not be negative.")
        drawn, values = sd > 0, np.zeros(n)
        pairs = self._uniforms(2 * np.count_nonzero(drawn))
        values[drawn] = normal_quantiles(fine_uniform(pairs[::2], pairs[1::2]))
        return mean + sd * values

    def _uniforms(self, count: int) -> Floats:
        words = np.frombuffer(self._twister.randbytes(4 * int(count)), dtype="<u4")
        return np.maximum(words * 2.0**-32, 0.5 / (2**32 - 1))

    def _index_below(self, bound: int) -> int:
        bits = (bound - 1).bit_length()
        draw, mask = self._twister.getrandbits, (1 << bits) - 1
        while True:
            value = draw(16)  # the top half of one 32-bit output
            if bits >= 16:
                for _ in range(bits // 16):
                    value = value << 16 | draw(16)
            if value & mask < bound:
                return value & mask

    def _indices_below(self, bound: int, size: int) -> Ints:
        bits, indices = (bound - 1).bit_length(), np.empty(0, np.int64)
        while (missing := size - len(indices)) >= _BULK_FROM:
            candidates = self._candidates(bits, missing)
            indices = np.append(indices, candidates[candidates < bound])
        rest = np.array([self._index_below(bound) for _ in range(missing)], dtype=np.int64)
        return np.append(indices, rest)

    def _shrinking_indices(self, n: int, size: int) -> Ints:
        """An index below n, then one below n - 1, and so on."""
        indices = np.empty(size, dtype=np.int64)
        done = 0
        while done < size:
            bound = n - done
            bits = (bound - 1).bit_length()
            same_bits = min(size - done, bound - (1 << bits) // 2)
            if same_bits < _BULK_FROM:
                drawn = [self._index_below(bound - i) for i in range(same_bits)]
                indices[done : done + same_bits] = drawn
                done += same_bits
            else:
                accepted = self._try_candidates(bound, bits, min(same_bits, 1 << 14))
                indices[done : done + len(accepted)] = accepted
                done += len(accepted)
        return indices

    def _candidates(self, bits: int, count: int) -> Ints:
        outputs = bits // 16 + 1
        raw = np.frombuffer(self._twister.randbytes(4 * outputs * count), dtype="<u4")
        candidates = np.zeros(count, dtype=np.int64)
        for k in range(outputs):
            candidates = candidates << 16 | raw[k::outputs] >> 16
        return candidates & (1 << bits) - 1

    def _try_candidates(self, bound: int, bits: int, count: int) -> Ints:
        """Those of the next `count` candidates that pass a bound which drops by 1 at each pass."""
        candidates = self._candidates(bits, count)
        passed = candidates < bound
        while True:  # each round settles a longer prefix, and a few rounds settle all
            revised = candidates < bound - (np.cumsum(passed) - passed)
            if np.array_equal(revised, passed):
                return candidates[passed]
            passed = revised


def _recycled(value: Any, name: str, n: int) -> Floats:
    values = as_dense_numbers(value, name).ravel(order="F")
    if not len(values) or not np.isfinite(values).all():
        raise ValueError(f"{name} must hold finite numbers.")
    return np.broadcast_to(values, n) if len(values) == 1 else np.resize(values, n)


def _take_from_pool(n: int, indices: Ints) -> Ints:
    """What `out[t] = pool[indices[t]]; pool[indices[t]] = pool[n - 1 - t]` takes from 0..n-1."""
    size = len(indices)
    steps = np.arange(size)
    slots, order = np.divmod(np.sort(indices * size + steps), max(size, 1))
    repeated = slots[1:] == slots[:-1]
    # The value that step t moves came from the last step to write slot n - 1 - t, if any did.
    is_last = np.append(~repeated, True)[:size] & (slots >= n - size)
    source = steps.copy()
    source[n - 1 - slots[is_last]] = order[is_last]
    while not np.array_equal(earlier := source[source], source):
        source = earlier
    # A slot that was drawn before holds what that draw moved into it.
    taken = indices.copy()
    taken[order[1:][repeated]] = n - 1 - source[order[:-1][repeated]]
    return taken


def as_stream(seed: "int | RRandom | None") -> RRandom:
    return seed if isinstance(seed, RRandom) else RRandom(seed)
