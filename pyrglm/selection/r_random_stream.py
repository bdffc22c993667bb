"""The Mersenne Twister as R seeds it, and the uniform numbers and positions that it gives."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inlined, inner

# set.seed steps u -> 69069 u + 1 (mod 2^32), drops 51 values and keeps the next 624 as the key.
# Step k is multiplier[k] * seed + increment[k].
_POWERS = np.cumprod([1] + [69069] * 675, dtype=np.uint32)
_KEY_MULTIPLIERS = _POWERS[52:]
_KEY_INCREMENTS = np.cumsum(_POWERS, dtype=np.uint32)[51:-1]
_WORDS = 624  # in the key; the state is the key and then the number of words used

_LEAST_UNIFORM = 0.5 / (2**32 - 1)  # in place of 0
_BULK_FROM = 256  # fewer draws than this are quicker one at a time
BLOCK = 1 << 13  # this many draws stay in the processor's cache


class Stream:
    """Positions are drawn by rejecting candidates that are too large, as from R 3.6 on."""

    def __init__(self, seed: int | None) -> None:
        self._twister = random.Random(None if seed is None else 0)
        if seed is not None:
            key = _KEY_MULTIPLIERS * np.uint32(seed % 2**32) + _KEY_INCREMENTS
            self._twister.setstate((3, (*key.tolist(), _WORDS), None))

    def lend(self, kernel: Callable[..., None], *arguments: Any) -> None:
        """Run `kernel(state, *arguments)`, which draws by `next_uniform(state)`."""
        state = np.array(self._twister.getstate()[1], dtype=np.int64)
        kernel(state, *arguments)
        self._twister.setstate((3, tuple(state.tolist()), None))

    def uniforms(self, count: int) -> Floats:
        return np.maximum(self._words(count) * 2.0**-32, _LEAST_UNIFORM)

    def indices_below(self, bound: int, size: int) -> Ints:
        bits, indices, done = (bound - 1).bit_length(), np.empty(size, np.int64), 0
        while size - done >= _BULK_FROM:
            candidates = self._candidates(bits, min(size - done, BLOCK))
            accepted = candidates[candidates < bound]
            indices[done : done + len(accepted)] = accepted
            done += len(accepted)
        indices[done:] = [self._index_below(bound) for _ in range(size - done)]
        return indices

    def shrinking_indices(self, n: int, size: int) -> Ints:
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
                accepted = self._try_candidates(bound, bits, min(same_bits, BLOCK))
                indices[done : done + len(accepted)] = accepted
                done += len(accepted)
        return indices

    def _words(self, count: int) -> np.ndarray:
        return np.frombuffer(self._twister.randbytes(4 * count), dtype="<u4")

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

    def _candidates(self, bits: int, count: int) -> Ints:
        outputs = bits // 16 + 1
        raw = self._words(outputs * count)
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


class RoundingStream(Stream):
    """A position is a uniform number times the bound, rounded down, as before R 3.6."""

    def indices_below(self, bound: int, size: int) -> Ints:
        return self._rounded(np.full(size, bound))

    def shrinking_indices(self, n: int, size: int) -> Ints:
        return self._rounded(n - np.arange(size))

    def _rounded(self, bounds: Ints) -> Ints:
        indices = np.empty_like(bounds)
        for start in range(0, len(bounds), BLOCK):
            some = bounds[start : start + BLOCK]
            if some[0] < 2**31:
                shares = self.uniforms(len(some))
            else:
                pairs = self.uniforms(2 * len(some))
                shares = joined(pairs[::2], pairs[1::2], 2.0**25)
            indices[start : start + BLOCK] = some * shares
        return indices


@inner
def joined(first: Any, second: Any, grid: float) -> Any:
    """One fine uniform number from two: the first picks a cell of the grid, the second a point."""
    return (np.floor(grid * first) + second) / grid


@inlined
def next_uniform(state: Ints) -> float:
    """One step of the generator of Matsumoto and Nishimura (1998), for compiled code."""
    if state[_WORDS] >= _WORDS:
        _twist(state)
    word = state[state[_WORDS]]
    state[_WORDS] += 1
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    word ^= word >> 18
    return max(word * 2.0**-32, _LEAST_UNIFORM)


@inner
def next_index(state: Ints, bound: int) -> int:
    """`Stream.indices_below(bound, 1)`, for compiled code."""
    bits = 0
    while 1 << bits < bound:
        bits += 1
    index = bound
    while index >= bound:
        for _ in range(bits // 16 + 1):
            index = index << 16 | int(next_uniform(state) * 2**16)
        index &= (1 << bits) - 1
    return index


@inner
def _twist(state: Ints) -> None:
    for k in range(_WORDS):
        mixed = state[k] & 0x80000000 | state[(k + 1) % _WORDS] & 0x7FFFFFFF
        state[k] = state[(k + 397) % _WORDS] ^ mixed >> 1 ^ (mixed & 1) * 0x9908B0DF
    state[_WORDS] = 0
