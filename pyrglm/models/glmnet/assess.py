"""The public `assess_glmnet`, `roc_glmnet` and `confusion_glmnet`: judging a model on test data."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyrglm.arrays import Floats
from pyrglm.families import Family
from pyrglm.formulas.fitting import reads_frames
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.responses import Response, refuse_survival
from pyrglm.inputs.values import as_dense_numbers, require_finite_matrix
from pyrglm.inputs.vectors import as_weights
from pyrglm.models.family_rules import CLASSIFIERS, MULTIRESPONSE, read_family, rules_for
from pyrglm.models.glmnet.cv_result import CvGlmnetFit
from pyrglm.models.glmnet.result import GlmnetFit
from pyrglm.results.frozen import FrozenArrays, FrozenDict
from pyrglm.selection.measures import JointMeasure, RankMeasure, likeliest_class
from pyrglm.selection.scoring import score_rows, warn_of_omitted_rows


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(FrozenArrays):
    """A field for each of the family's measures: an array by lambda, or a number for one lambda.

    The field for "class" is `class_`, and that for "C" is `c`. `measures` is a dict of them all,
    by the names that `type_measure` takes.
    """

    measures: FrozenDict

    def __getattr__(self, name: str) -> Any:
        fields = {_field(key): value for key, value in vars(self).get("measures", {}).items()}
        if name not in fields:
            raise AttributeError(f"This assessment has {', '.join(fields)}, but not {name!r}.")
        return fields[name]

    def __dir__(self) -> list[str]:
        return ["measures", "save", *map(_field, self.measures)]

    def __repr__(self) -> str:
        with np.printoptions(precision=4, threshold=8):
            lines = [f"{_field(key)}: {np.atleast_1d(row)}" for key, row in self.measures.items()]
        return "\n".join(lines)


def _field(measure: str) -> str:
    return "class_" if measure == "class" else measure.lower()


class _TestSet(NamedTuple):
    family: str | Family
    eta: Floats  # with a last axis for the lambdas, even if there is one
    response: Response

    def by_lambda(self, results: Any) -> Any:
        return results[0] if len(results) == 1 else results

    def class_counts(self) -> Floats:
        y = self.response.values
        shares = np.column_stack((1 - y, y)) if y.ndim == 1 else y
        return shares * self.response.weighted(None)[:, None]


@reads_frames
def assess_glmnet(
    object: Any,
    newx: Any = None,
    newy: Any = None,
    weights: ArrayLike | None = None,
    family: str | Family = "gaussian",
    **options: Any,
) -> Assessment:
    """Score a model on test data, by every measure that `cv_glmnet` has for its family.

    A measure is sum_i w_i loss_i / sum_i w_i over the m rows, except that the AUC and the C-index
    compare pairs, and Cox's deviance is a total, with Breslow's ties and weights that sum to m.

    Parameters
    ----------
    object : GlmnetFit, CvGlmnetFit or array
        A fit, or linear predictors such as `fit_preval`: shape (m,) or (m, lambdas), and for K
        classes or responses, (m, K) or (m, K, lambdas).
    newx : array, sparse matrix or data frame, shape (m, p)
        Needed with a fit.
    newy
        The m true responses, in any form that `glmnet` takes. A formula finds them in newx.
    weights : array, shape (m,), optional
    family : str or Family
        For an array. A fit has its own.
    **options
        For the fit's `predict`, such as `s`, `gamma` and `newoffset`.

    Returns
    -------
    Assessment

    Examples
    --------
    >>> scores = pyrglm.assess_glmnet([-2, 1, -1, 3], newy=[0, 0, 1, 1], family="binomial")
    >>> float(scores.class_), float(scores.auc)
    (0.5, 0.75)
    """
    require_same_index(object=object, newx=newx, newy=newy, weights=weights)
    test = _read_test_set(object, newx, newy, family, options)
    y, m = test.response.values, len(test.eta)
    whole = test.response.weighted(None if weights is None else as_weights(weights, m))
    if not whole.any():
        raise ValueError("No row of newy has both a count and a weight above zero.")
    scores = {}
    for name, measure in rules_for(test.family).measures.items():
        if isinstance(measure, RankMeasure):
            values = measure.score(y, test.eta, whole)
        elif isinstance(measure, JointMeasure):
            values = measure.total(y, test.eta, whole * (m / whole.sum()))
        else:
            with np.errstate(all="ignore"):
                score = score_rows(measure, y, test.eta, whole)
            values = score.mean
            if score.counted is not None:
                values[score.counted == 0] = np.nan
                warn_of_omitted_rows(measure)
        scores[name] = test.by_lambda(values)
    return Assessment(FrozenDict(scores))


@reads_frames
def roc_glmnet(object: Any, newx: Any = None, newy: Any = None, **options: Any) -> Any:
    """The ROC curve of a binomial model: a table for one lambda, else a list of tables.

    A table has the columns FPR and TPR, and a row for each distinct score, highest first.

    Parameters
    ----------
    object, newx, newy, **options
        As in `assess_glmnet`.

    Examples
    --------
    >>> pyrglm.roc_glmnet([-2, 1, -1, 3], newy=[0, 0, 1, 1]).to_numpy().tolist()
    [[0.0, 0.5], [0.5, 0.5], [0.5, 1.0], [1.0, 1.0]]
    """
    from pyrglm.selection.classification import roc_table

    test = _read_test_set(object, newx, newy, options.pop("family", "binomial"), options, 1)
    counts = test.class_counts()
    if not counts.any(axis=0).all():
        raise ValueError("An ROC curve needs both classes, but newy has only one.")
    return test.by_lambda([roc_table(scores, counts) for scores in test.eta.T])


@reads_frames
def confusion_glmnet(
    object: Any, newx: Any = None, newy: Any = None, family: str = "binomial", **options: Any
) -> Any:
    """Predicted (rows) by true (columns) classes: a table for one lambda, else a list of tables.

    A table is a DataFrame that also has `percent_correct`. A class never predicted has no row.

    Parameters
    ----------
    object, newx, newy, **options
        As in `assess_glmnet`.
    family : {"binomial", "multinomial"}
        For an array. A fit has its own.

    Examples
    --------
    >>> table = pyrglm.confusion_glmnet([-2, 1, 2, 3], newy=["a", "a", "b", "b"])
    >>> table.to_numpy().tolist(), table.percent_correct
    ([[1, 0], [1, 2]], 0.75)
    """
    from pyrglm.selection.classification import confusion_table

    test = _read_test_set(object, newx, newy, family, options, 2)
    counts, labels = test.class_counts(), test.response.labels
    assert labels is not None
    predicted = likeliest_class(test.eta).T
    return test.by_lambda([confusion_table(classes, counts, labels) for classes in predicted])


def _read_test_set(
    model: Any, newx: Any, newy: Any, family: Any, options: dict[str, Any], classifiers: int = 0
) -> _TestSet:
    """If `classifiers` is not 0, the family must be among that many of `CLASSIFIERS`."""
    if newy is None:
        raise TypeError("newy is required.")
    require_same_index(object=model, newx=newx, newy=newy)
    fit = model.glmnet_fit if isinstance(model, CvGlmnetFit) else model
    is_fit = isinstance(fit, GlmnetFit)
    family = fit.family if is_fit else read_family(family)
    if classifiers and family not in CLASSIFIERS[:classifiers]:
        needed = " or ".join(CLASSIFIERS[:classifiers])
        raise ValueError(f"This needs a {needed} model, but the family is {family!r}.")
    if is_fit:
        eta = model.predict(newx, type="link", **options)
        if isinstance(eta, list):
            raise ValueError("gamma must be a single number here.")
    elif hasattr(model, "predict"):
        raise TypeError(
            f"object must be a result of glmnet or cv_glmnet, not a {type(model).__name__}. "
            "For another model, give its linear predictors."
        )
    elif options:
        raise TypeError(f"{next(iter(options))!r} is for a fit, but object holds predictions.")
    else:
        eta = as_dense_numbers(model, "object")
    axes = 3 if family in MULTIRESPONSE else 2
    if eta.ndim not in (axes - 1, axes) or not eta.size:
        raise ValueError(f"Predictions of shape {eta.shape} do not suit the family {family!r}.")
    eta = np.ascontiguousarray(eta if eta.ndim == axes else eta[..., None])
    require_finite_matrix(eta.reshape(len(eta), -1), "object")
    response = _read_newy(newy, len(eta), family, fit.labels if is_fit else None)
    if axes == 3 and (found := response.values.shape[1]) != eta.shape[1]:
        raise ValueError(
            f"The predictions are for {eta.shape[1]} classes or responses, but newy has {found}. "
            "If it lacks a class, give it as a column of counts for each class."
        )
    return _TestSet(family, eta, response)


def _read_newy(newy: Any, m: int, family: str | Family, labels: np.ndarray | None) -> Response:
    try:
        if family != "cox":
            refuse_survival(newy)
        return rules_for(family).read(newy, m, labels)
    except (TypeError, ValueError) as error:
        raise type(error)(f"newy, as the y of {m} predictions, is not usable: {error}") from None
