"""`glinternet` as estimators."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import is_frame
from pyrglm.models.glinternet.fit import cv_glinternet, glinternet
from pyrglm.selection.folds import FoldRule
from pyrglm.sklearn.base import parameters
from pyrglm.sklearn.supervised import Classifier, Model, Regressor, Solved, Task

_FOLDS = FoldRule("n_folds", 2)


@parameters
class Glinternet(Model):
    nlambda: int = 50
    lambda_min_ratio: float = 0.01
    num_levels: Any = None
    interaction_candidates: Any = None
    interaction_pairs: Any = None
    screen_limit: int | None = None

    def _solve(self, x: Any, task: Task) -> Solved:
        options = task._asdict() | self._options(
            *("num_levels", "interaction_candidates", "interaction_pairs", "screen_limit"),
            *("kkt_tol", "n_jobs"),
        )
        if self.num_levels is None and not is_frame(x):
            options["num_levels"] = 1
        if (lambda_ := self._given_lambda()) is not None:
            fit = glinternet(x, lambda_=lambda_, **options)
            at = int(np.abs(fit.lambda_ - lambda_).argmin())  # the function adds one of its own
            return Solved(fit, fit, at, float(fit.lambda_[at]))
        options |= {"n_lambda": self.nlambda, "lambda_min_ratio": self.lambda_min_ratio}
        cv = cv_glinternet(x, **options, **self._folds(_FOLDS, task.stratify))
        lambda_ = cv.lambda_1se if self._rule() else cv.lambda_min
        return Solved(cv, cv.glinternet_fit, int((cv.lambda_ == lambda_).argmax()), lambda_)

    def _keep(self, solved: list[Solved]) -> None:
        self._chosen = [(each.fit, slice(each.position, each.position + 1)) for each in solved]

    def _link(self, x: Any) -> Floats:
        codes = self._chosen[0][0]._coding.encode(x, "X")
        parts = [fit._solutions.linear_predictor(codes, None, at) for fit, at in self._chosen]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def effects(self) -> Any:
        """The table of `GlinternetFit.effects`; a list of them if classes were fitted apart."""
        self._require_fit()
        tables = [fit.effects(at.start) for fit, at in self._chosen]
        return tables[0] if len(tables) == 1 else tables


@parameters
class GlinternetRegressor(Glinternet, Regressor):
    """Main effects and pairwise interactions, with the objective of `pyrglm.glinternet`.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    family : {"gaussian", "poisson"}
    num_levels : int, array of shape (p,), or dict by column, optional
        By default, a frame's categorical, text and boolean columns are factors, and every other
        column is continuous.
    interaction_candidates, interaction_pairs, screen_limit
        As in `glinternet`.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 4))
    >>> GlinternetRegressor(lambda_=0.02).fit(x, x[:, 0] * x[:, 3]).effects().index.tolist()
    ['(Intercept)', 'V1', 'V4', 'V1:V4']
    """

    family: str = "gaussian"


class GlinternetClassifier(Glinternet, Classifier):
    """Logistic regression with interactions, with the objective of `pyrglm.glinternet`.

    Of more than two classes, each is fitted against the rest.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    num_levels, interaction_candidates, interaction_pairs, screen_limit
        As in `GlinternetRegressor`.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 2))
    >>> GlinternetClassifier(lambda_=0.002).fit(x, x[:, 0] * x[:, 1] > 0).predict([[1, 1], [1, -1]])
    array([ True, False])
    """
