"""One call made in both languages, for analyses that go on to use its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import pyrglm
import reference_r
from pyrglm.interop.counterpart import for_r
from validation.parity.gaps import Gap, close, dense, same
from validation.parity.glmnet_comparisons import Path, against_path
from validation.parity.glmnet_cv import curves
from validation.parity.glmnet_problems import Problem
from validation.parity.in_r import r_call
from validation.parity.tolerances import Tolerance


@dataclass(frozen=True)
class Pair:
    """pyrglm's result and converged R's."""

    ours: Any
    r: Any
    problem: Problem

    def agree(self) -> Iterator[Gap]:
        if hasattr(self.ours, "cvm"):
            return curves(self.ours, self.r)
        return against_path(self.ours, Path.of(self.r), self.problem)

    def coef(self, **arguments: Any) -> Gap:
        expected = self.r.coef(**for_r(**arguments))
        return close(Tolerance.PREDICTION, "coef", self.ours.coef(**arguments), expected)

    def predict(self, newx: Any, **arguments: Any) -> Gap:
        ours, theirs = (each.predict(newx, **arguments) for each in (self.ours, self.r))
        if arguments.get("type") == "class":
            return same("classes", ours, theirs.astype(ours.dtype))
        return close(Tolerance.PREDICTION, "predict", ours, theirs)

    def plots_path(self, expected: Any = None, **arguments: Any) -> Gap:
        """The plot has a line for each of R's coefficients, or each row of `expected`."""
        rows = dense(self.r.beta if expected is None else expected)
        return draws(self.ours, rows[abs(rows).max(axis=1) > 1e-12], **arguments)

    def plots_curve(self) -> Gap:
        return draws(self.ours, [self.r.cvm])


def fitted(x: Any, y: Any, **options: Any) -> Pair:
    problem = Problem(x, y, options)
    return Pair(pyrglm.glmnet(x, y, **options), reference_r.glmnet(**r_call(problem)), problem)


def cross_validated(x: Any, y: Any, seed: int = 1, **options: Any) -> Pair:
    problem = Problem(x, y, options)
    r_cv = reference_r.cv_glmnet(**r_call(problem, seed=seed))
    return Pair(pyrglm.cv_glmnet(x, y, seed=seed, **options), r_cv, problem)


def example(name: str) -> tuple[Any, Any]:
    """The x and y of one of glmnet's data sets."""
    data = reference_r.dataset(name, "glmnet")
    return data["x"], data["y"].squeeze()


def draws(result: Any, expected: Any, **arguments: Any) -> Gap:
    """How far the worst of the expected curves is from the end of the nearest drawn line."""
    axes = result.plot(ax=Figure().subplots(), **arguments)
    expected = np.asarray(expected)
    heights = [line.get_ydata() for line in axes.lines]
    for collection in axes.collections:
        heights += [collection.get_offsets()[:, 1]]
        heights += [path.vertices[:, 1] for path in collection.get_paths()]
    length = expected.shape[1]
    lines = np.array([each[-length:] for each in heights if len(each) >= length], dtype=float)
    distances = abs(expected[:, None] - lines).max(axis=2).min(axis=1)
    return Gap(Tolerance.PREDICTION, f"plot {arguments}", distances.max() / abs(expected).max())


def r_normal(*shape: int) -> np.ndarray:
    """The next draws of R's `rnorm`, filled in by column as in R."""
    return r_draw("rnorm", np.prod(shape)).reshape(shape, order="F")


def r_draw(function: str, *arguments: Any) -> np.ndarray:
    return reference_r.call("stats", function, *arguments).astype(float)


def r_sample(n: int, size: int, replace: bool = False) -> np.ndarray:
    """R's next sample of positions, counted from 0."""
    return reference_r.call("base", "sample.int", n, size, replace=replace) - 1


def r_seed(seed: int) -> None:
    reference_r.call("base", "set.seed", seed)
