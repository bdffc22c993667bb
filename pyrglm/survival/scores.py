"""How well predictions fit a survival response."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.families.cox import cox_deviance
from pyrglm.inputs.frames import is_pandas, require_same_index
from pyrglm.inputs.matrices import as_new_matrix
from pyrglm.inputs.options import choice, flag, suggests_arguments
from pyrglm.inputs.survival import Surv, as_survival
from pyrglm.inputs.values import as_dense_numbers, require_finite_matrix
from pyrglm.inputs.vectors import as_vector, as_weights
from pyrglm.selection.concordance import concordance


@suggests_arguments
def cindex(pred: Any, y: Any, weights: Any = None) -> float | Floats:
    """Harrell's C: the share of comparable pairs in which the higher prediction fails first.

    A pair is an event and a row that is at risk then and does not fail at the same time. It weighs
    the product of its rows' weights, and counts half if the predictions tie. Strata are ignored.

    Parameters
    ----------
    pred : (n,) or (n, k) array
        Predictions that rise with the risk.
    y : Surv, or two or three columns
        The survival response.
    weights : (n,) array, optional
        Weights of the rows.

    Returns
    -------
    A number, or one for each column of `pred`; NaN if no pair is comparable.

    Examples
    --------
    >>> pyrglm.cindex([0.9, 0.1, 0.5, 0.2], pyrglm.surv([1, 2, 3, 4], [1, 1, 0, 1]))
    0.6
    """
    require_same_index(pred=pred, y=y, weights=weights)
    eta = _finite(pred, "pred")
    y = as_survival(y, len(eta), "pred")
    scores = concordance(y.table, eta.reshape(len(y), -1), _weights(weights, y))
    return float(scores[0]) if eta.ndim == 1 else scores


@suggests_arguments
def coxnet_deviance(
    pred: Any = None,
    y: Any = None,
    x: Any = None,
    offset: Any = None,
    weights: Any = None,
    std_weights: bool = True,
    beta: Any = None,
    cox_ties: str = "breslow",
) -> float | Floats:
    """Twice the log partial likelihood of the saturated model, less twice that of the predictions.

    Parameters
    ----------
    pred : (n,) or (n, k) array, optional
        Linear predictors. By default `x @ beta`, or 0 without those.
    y : Surv, or two or three columns
        The survival response.
    x, beta : (n, p) matrix, and (p,) or (p, k) array, optional
        Used if there is no `pred`. Labelled coefficients are matched to a frame's columns by name.
    offset : (n,) array, optional
        Added to the predictions.
    weights : (n,) array, optional
        Weights of the rows.
    std_weights : bool
        Whether to scale the weights to sum to n.
    cox_ties : "breslow" or "efron"
        How to treat events at the same time.

    Returns
    -------
    A number, or one for each column of `pred` or `beta`.

    Examples
    --------
    >>> round(pyrglm.coxnet_deviance(y=pyrglm.surv([1, 2, 3], [1, 1, 0])), 4)  # 2 log(3 * 2)
    3.5835
    """
    efron = choice(cox_ties, "cox_ties", ("breslow", "efron")) == "efron"
    require_same_index(pred=pred, y=y, x=x, offset=offset, weights=weights)
    if pred is None and x is None and beta is None:
        y = as_survival(y, None)
        eta = np.zeros(len(y))
    else:
        eta = _product(x, beta) if pred is None else _finite(pred, "pred")
        y = as_survival(y, len(eta), "x" if pred is None else "pred")
    columns = eta.reshape(len(y), -1)
    if offset is not None:
        columns = columns + as_vector(offset, "offset", len(y), "y")[:, None]
    weights = _weights(weights, y)
    if flag(std_weights, "std_weights"):
        weights /= weights.mean()
    deviance = cox_deviance(y.table, weights, efron, columns)
    return float(deviance[0]) if eta.ndim == 1 else deviance


def _finite(value: Any, name: str) -> Floats:
    array = as_dense_numbers(value, name)
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(f"{name} must be a vector or a matrix, but its shape is {array.shape}.")
    require_finite_matrix(array.reshape(len(array), -1), name)
    return array


def _weights(weights: Any, y: Surv) -> Floats:
    if weights is None:
        return np.ones(len(y))
    return as_weights(as_vector(weights, "weights", len(y), "y"), len(y))


def _product(x: Any, beta: Any) -> Floats:
    if x is None or beta is None:
        raise TypeError("Without pred, give both x and beta, or neither.")
    labelled = is_pandas(beta) and beta.index.inferred_type != "integer"
    names = tuple(beta.index) if labelled else None
    beta = _finite(beta, "beta")
    return as_new_matrix(x, "x", names, len(beta)) @ beta
