"""glmnet's side of cross-validation: each fold's problem, and its path at the common lambdas."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.models.coefficients import Blend, Coefficients, by_position, interpolate
from pyrglm.models.family_rules import training_weights
from pyrglm.models.glmnet.outcome import falls_short, require_solutions, solve_checked, solve_refits
from pyrglm.models.glmnet.path import solve_folds
from pyrglm.models.glmnet.problem import GlmnetPath, GlmnetProblem
from pyrglm.models.glmnet.request import Request
from pyrglm.models.glmnet.settings import penalised_columns, smallest_ratio
from pyrglm.models.glmnet.solutions import gamma_blend, refit_positions
from pyrglm.selection.cross_validation import Advance
from pyrglm.selection.folds import Fold
from pyrglm.selection.scoring import Predictor

Shortfalls = list[tuple[str, GlmnetPath]]  # the paths that fell short, each with its name


class FoldFits:
    """A fold is the full problem with the weights of its left-out rows at 0, on the same x.

    With `gammas`, the fits are relaxed, and a fold predicts all the lambdas for each gamma in turn.
    """

    _solve: Callable[[GlmnetProblem, Advance], GlmnetPath]
    _lambdas: Floats

    def __init__(
        self, request: Request, folds: Sequence[Fold], alignment: str, gammas: Floats | None
    ) -> None:
        self._request, self._folds, self._alignment = request, folds, alignment
        self._gammas = gammas
        for fold in folds:
            self._weights(fold)  # raises before any fit if this fold allows none
        # The user's function runs here, on one thread and one copy of the rows at a time.
        self._exclusions = [self._exclusion(fold) for fold in folds]

    def fit_all_rows(self, advance: Advance) -> GlmnetPath:
        """The full fit, which gives the lambdas. It comes before the folds."""
        problem = self._request.problem

        def solve() -> GlmnetPath:
            self._solve = solve_folds(problem, [fold.left_out for fold in self._folds])
            return self._solve(problem, advance)

        path = solve_checked(solve, problem, self._request.columns)
        self._lambdas = path.lambda_
        return path

    def fit_fold(self, k: int, advance: Advance) -> tuple[Predictor, Shortfalls]:
        fold, problem = self._folds[k], self._problem(k)
        subject = f"The path without fold {fold.label!r}"
        path = self._solve(problem, advance)
        require_solutions(subject, path, problem)
        if self._alignment == "lambda":
            blend = interpolate(path.lambda_, self._lambdas)
        else:
            blend = by_position(len(path.lambda_), len(self._lambdas))
        solutions = Coefficients.from_path(path.a0, path.beta)
        paths = [(subject, path)]
        if self._gammas is None:
            predictor = solutions.predictor(problem.x, problem.offset, blend)
        else:
            rows = len(problem.y) - len(fold.left_out)
            refits = solve_refits(problem, path, self._request.settings.maxp, rows, advance)
            paths.append((f"The relaxed path without fold {fold.label!r}", refits))
            both = Coefficients.joined([Coefficients.from_path(refits.a0, refits.beta), solutions])
            pairs = both.predictor(problem.x, problem.offset, _paired(blend, path, refits))
            predictor = gamma_blend(len(self._lambdas), self._gammas).after(pairs)
        return predictor, [named for named in paths if falls_short(named[1])]

    def _weights(self, fold: Fold) -> Floats:
        problem = self._request.problem
        return training_weights(problem.family, self._request.response, problem.weights, fold)

    def _problem(self, k: int) -> GlmnetProblem:
        full, settings, fold = self._request.problem, self._request.settings, self._folds[k]
        n, p = full.x.shape
        changes: dict[str, Any] = {
            "weights": self._weights(fold),
            "lambda_min_ratio": smallest_ratio(settings, n - len(fold.left_out), p),
        }
        if (exclude := self._exclusions[k]) is not None:
            factors, excluded = penalised_columns(settings.penalty_factor, exclude, p)
            changes |= {"penalty_factor": factors, "excluded": excluded}
        return replace(full, **changes)

    def _exclusion(self, fold: Fold) -> Ints | None:
        if self._request.column_filter is None:
            return None
        rows = np.arange(len(self._request.problem.y))
        return self._request.column_filter(np.delete(rows, fold.left_out))


def _paired(blend: Blend, path: GlmnetPath, refits: GlmnetPath) -> Blend:
    """`blend` of the refits and then of the path, whose solutions follow the refits."""
    refit, count = refit_positions(path.lambda_, refits.lambda_).left, len(refits.lambda_)
    left, right = (np.concatenate((refit[side], side + count)) for side in blend[:2])
    return Blend(left, right, np.tile(blend.share, 2))
