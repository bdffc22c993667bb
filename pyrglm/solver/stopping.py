"""When a path may end before its last lambda."""

from typing import NamedTuple

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import with_methods

GOES_ON, SATURATED, FLAT, TOO_MANY, TOO_MANY_EVER, NOT_CONVERGED = range(6)


@with_methods
class StopRule(NamedTuple):
    """Ends a path with the first solution, from number `earliest` on, that meets a test.

    With D the share of the null deviance explained, the path is flat when D has gained less than
    `absolute_gain + relative_gain * D` over the last `lag` lambdas.
    """

    earliest: int
    most_nonzero: int
    largest_ratio: float
    lag: int
    absolute_gain: float
    relative_gain: float
    null_value: float  # of the loss
    null_excess: float  # of the null model's loss over the saturated model's

    def verdict(self, values: Floats, k: int, nonzero: int, at_limit: bool) -> int:
        """Judge solution k, counted from 1, given the values of the loss so far."""
        if k < self.earliest:
            return GOES_ON
        ratio = (self.null_value - values[k]) / self.null_excess
        if ratio > self.largest_ratio:
            return SATURATED
        if nonzero > self.most_nonzero:
            return TOO_MANY
        wanted = self.absolute_gain + self.relative_gain * ratio
        # A coefficient at its limit can hold the fit still until the next column enters.
        if k > self.lag and wanted > 0 and not at_limit:
            gain = (values[k - self.lag] - values[k]) / self.null_excess
            if gain < wanted:
                return FLAT
        return GOES_ON


NEVER = StopRule(2**62, 2**62, 0.0, 0, 0.0, 0.0, 0.0, 1.0)
