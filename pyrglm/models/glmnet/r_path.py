"""glmnet's path by R's own steps."""

from collections.abc import Callable

from pyrglm.models.glmnet.problem import GlmnetPath, GlmnetProblem


def solve_as_r(problem: GlmnetProblem, advance: Callable[[int], None] | None) -> GlmnetPath:
    raise NotImplementedError("solver='r' is not supported; use solver='exact'.")
