"""Regressors and classifiers, for any model that can be solved for a family and can predict."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import log_expit
from sklearn.base import ClassifierMixin, RegressorMixin

from pyrglm.arrays import Floats
from pyrglm.families import Family
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.options import choice
from pyrglm.models.family_rules import read_family, rules_for
from pyrglm.selection.measures import logistic, softmax
from pyrglm.sklearn.base import Estimator, parameters
from pyrglm.sklearn.data import against_rest, read_classes, read_y


class Task(NamedTuple):
    """One fit to make."""

    y: Any
    family: str | Family
    weights: Any

    @property
    def stratify(self) -> bool:
        return self.family in ("binomial", "multinomial", "cox")


class Solved(NamedTuple):
    result: Any  # what the function returned
    fit: Any  # the path in it
    position: int  # of the chosen solution in that path
    lambda_: float


@parameters
class Model(Estimator):
    """A model gives `_solve` and `_link`. One that cannot be multinomial fits each class apart."""

    nlambda: int = 100
    lambda_min_ratio: float | None = None
    n_jobs: int | None = None

    _families = ("gaussian", "poisson")  # type: tuple[str, ...]
    _takes_several_responses = False

    def _prepare(self, x: Any, weights: Any) -> Any:
        """What `_solve` takes as x: the work that needs no y."""
        return x

    def _solve(self, x: Any, task: Task) -> Solved:
        raise NotImplementedError

    def _keep(self, solved: list[Solved]) -> None:
        """Store what `_link` needs."""
        raise NotImplementedError

    def _link(self, x: Any) -> Floats:
        """A fresh array, with a column for each class or response that has a linear predictor."""
        raise NotImplementedError

    def _fit_tasks(self, x: Any, tasks: list[Task]) -> Self:
        x = self._prepare(x, tasks[0].weights)
        solved = [self._solve(x, task) for task in tasks]
        self._keep(solved)
        if len(solved) == 1:
            return self._finish(solved[0].result, solved[0].lambda_)
        results, _, _, lambdas = zip(*solved, strict=True)
        return self._finish(list(results), np.array(lambdas))

    def _predict_link(self, x: Any) -> Floats:
        eta = self._link(self._new_x(x))
        return eta[:, 0] if eta.shape[1] == 1 else eta


class Regressor(RegressorMixin, Model):
    family: Any = "gaussian"  # a parameter of the models that have a choice

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to X of shape (n, p) and y of n rows. A row of weight 2 counts as two rows."""
        x = self._start(X)
        if isinstance(self.family, str):
            choice(self.family, "family", self._families)
        family = read_family(self.family)
        y = read_y(y, self._takes_several_responses and family == "gaussian")
        self._family = "mgaussian" if len(y.shape) == 2 else family
        return self._fit_tasks(x, [Task(y, self._family, sample_weight)])

    def predict(self, X: Any) -> Floats:
        """The mean of y: shape (m,), or (m, K) for K responses."""
        eta = self._predict_link(X)
        return rules_for(self._family).mean(eta)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self._takes_several_responses and self.family == "gaussian"
        tags.target_tags.positive_only = self.family == "poisson"
        return tags


class Classifier(ClassifierMixin, Model):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to X of shape (n, p) and n labels. A row of weight 2 counts as two rows."""
        x = self._start(X)
        require_same_index(x=x, y=y, weights=sample_weight)
        y, self.classes_ = read_classes(read_y(y), x.shape[0])
        if len(self.classes_) <= 2:
            tasks = [Task(y, "binomial", sample_weight)]
        elif self._takes_several_responses:
            tasks = [Task(y, "multinomial", sample_weight)]
        else:
            tasks = [
                Task(each, "binomial", sample_weight) for each in against_rest(y, self.classes_)
            ]
        return self._fit_tasks(x, tasks)

    def decision_function(self, X: Any) -> Floats:
        """The log odds of `classes_[1]`, shape (m,); for K > 2 classes, a score each, (m, K)."""
        return self._predict_link(X)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class, shape (m,)."""
        eta = self._predict_link(X)
        return self.classes_.take(eta > 0 if eta.ndim == 1 else eta.argmax(axis=1))

    def predict_proba(self, X: Any) -> Floats:
        """Shape (m, K). Those of classes that were fitted apart are scaled to sum to 1."""
        eta = self._predict_link(X)
        if eta.ndim == 1:
            return logistic(np.array([-eta, eta])).T
        return softmax(self._class_scores(eta)[..., None])[..., 0]

    def predict_log_proba(self, X: Any) -> Floats:
        """The log of `predict_proba`, which stays finite where that rounds to 0."""
        eta = self._predict_link(X)
        if eta.ndim == 1:
            return log_expit(np.array([-eta, eta])).T
        scores = self._class_scores(eta)
        return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)

    def _class_scores(self, eta: Floats) -> Floats:
        return eta if self._takes_several_responses else log_expit(eta)
