"""What every estimator shares: one lambda, given or chosen on folds, and the state of a fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pyrglm.inputs.frames import Names, require_same_index
from pyrglm.inputs.options import number, whole_number
from pyrglm.selection.curves import read_rule
from pyrglm.selection.folds import FoldRule
from pyrglm.sklearn.data import read_new_x, read_training_x

Class = TypeVar("Class", bound=type)


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: Class) -> Class:
    """Write the `__init__` that scikit-learn wants, from the fields of a class and its bases."""
    dataclass(cls, kw_only=True, eq=False, repr=False)
    return cls


@parameters
class Estimator(BaseEstimator):
    lambda_: float | str = "lambda.min"
    cv: Any = 5
    random_state: Any = 0
    kkt_tol: float = 1e-8  # scikit-learn wants weights to equal repeated rows to 1e-7

    def __sklearn_is_fitted__(self) -> bool:
        return "result_" in vars(self)  # by default, the name `lambda_` would pass for a result

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _start(self, x: Any) -> Any:
        """The X of a new fit. If that fails, the estimator is left unfitted."""
        self.__dict__.pop("result_", None)
        self._names: Names | None
        x, self._names = read_training_x(self, x)
        if isinstance(self.lambda_, str):  # the functions have other names for these
            require_same_index(x=x, cv=self.cv)
            length, ratio = self._options("nlambda", "lambda_min_ratio").values()
            whole_number(length, "nlambda", 1)
            if ratio is not None:
                number(ratio, "lambda_min_ratio", 0, 1)
        return x

    def _finish(self, result: Any, lambda_: Any) -> Self:
        self.result_, self.best_lambda_ = result, lambda_
        return self

    def _require_fit(self) -> None:
        if "result_" not in vars(self):
            check_is_fitted(self)

    def _new_x(self, x: Any) -> Any:
        self._require_fit()
        return read_new_x(self, x, self._names)

    def _options(self, *names: str) -> dict[str, Any]:
        """Parameters that the function takes under the same names."""
        return {name: getattr(self, name) for name in names}

    def _given_lambda(self) -> float | None:
        """None if cross-validation is to choose it."""
        if not isinstance(self.lambda_, str):
            return number(self.lambda_, "lambda_", 0)
        self._rule()
        return None

    def _rule(self) -> int:
        """Which of the two choices of cross-validation is wanted."""
        if not isinstance(self.lambda_, str):
            return 0
        return read_rule(self.lambda_, "lambda_, if it is not a number,")

    def _folds(self, rule: FoldRule, stratify: bool = False) -> dict[str, Any]:
        """`cv` and `random_state` as the arguments of a CV function with this rule."""
        if isinstance(self.cv, Iterator):
            raise TypeError("cv is an iterator, which only one fit could read. Pass list(cv).")
        if not isinstance(self.cv, Real | str | None):
            return {rule.labels_argument: list(self.cv) if isinstance(self.cv, tuple) else self.cv}
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31 - 1)
        count = whole_number(self.cv, "cv", rule.fewest)
        return {rule.argument: count, "seed": seed, "stratify": stratify}
