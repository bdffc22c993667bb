"""What differs by family, outside the solver: reading y, checking it, scoring."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.families import Family
from pyrglm.inputs import responses
from pyrglm.inputs.options import choice
from pyrglm.inputs.responses import Response
from pyrglm.models import signal
from pyrglm.selection import measures
from pyrglm.selection.folds import Fold


class FamilyRules(NamedTuple):
    read: Callable[[Any, int, np.ndarray | None], Response]
    # What the rows of positive weight lack for any fit to exist, in words; None if nothing.
    lacks: Callable[[Response, Floats], str | None]
    # Raises if the full data are not worth fitting. A fold like that gets the null model.
    require_signal: Callable[[Response, signal.Rows], None]
    mean: Callable[[Floats], Floats]
    measures: dict[str, measures.Measure]


NAMED = {
    "gaussian": FamilyRules(
        responses.read_numbers,
        lambda response, weights: None,
        signal.require_varying_numbers,
        lambda eta: eta,
        measures.GAUSSIAN_MEASURES,
    ),
    "binomial": FamilyRules(
        responses.read_two_classes,
        signal.lacks_class,
        signal.require_class_sizes,
        measures.logistic,
        measures.BINOMIAL_MEASURES,
    ),
    "poisson": FamilyRules(
        responses.read_counts,
        signal.lacks_counts,
        signal.require_varying_means,
        np.exp,
        measures.POISSON_MEASURES,
    ),
    "cox": FamilyRules(
        responses.read_survival,
        signal.lacks_events,
        signal.require_positive_times,
        np.exp,
        measures.COX_MEASURES,
    ),
    "multinomial": FamilyRules(
        responses.read_classes,
        signal.lacks_class,
        signal.require_class_sizes,
        measures.softmax,
        measures.MULTINOMIAL_MEASURES,
    ),
    "mgaussian": FamilyRules(
        responses.read_responses,
        lambda response, weights: None,
        signal.require_varying_numbers,
        lambda eta: eta,
        measures.MGAUSSIAN_MEASURES,
    ),
}
CLASSIFIERS = ("binomial", "multinomial")
MULTIRESPONSE = ("multinomial", "mgaussian")  # a variable has several coefficients
_OBJECTS_ONLY = (
    *("gamma", "inverse_gaussian", "negative_binomial", "tweedie"),
    *("quasi", "quasibinomial", "quasipoisson"),
)


def read_family(family: Any) -> str | Family:
    """A family's name or a family object. As in R, a function that makes one will do."""
    if isinstance(family, str):
        if (maker := family.lower().replace(".", "_")) in _OBJECTS_ONLY:
            raise ValueError(
                f"family={family!r} is a family object: pass pyrglm.families.{maker}(...)."
            )
        return choice(family, "family", NAMED)
    made = family() if callable(family) else family
    if not isinstance(made, Family):
        raise TypeError(
            "family must be a name, such as 'binomial', or an object from pyrglm.families, "
            f"not {family!r}."
        )
    return made


def rules_for(family: str | Family) -> FamilyRules:
    if isinstance(family, str):
        return NAMED[family]
    return FamilyRules(
        partial(_read_for, family),
        signal.lacks_class if family.takes_classes else partial(signal.lacks_mean, family),
        signal.require_varying_means,
        family.mean,
        measures.family_measures(family),
    )


def _read_for(family: Family, y: Any, n: int, labels: np.ndarray | None) -> Response:
    read = responses.read_successes if family.takes_classes else responses.read_numbers
    response = read(y, n, labels)
    family.check_response(response.values)
    return response


def training_weights(
    family: str | Family, response: Response, weights: Floats, fold: Fold
) -> Floats:
    """The weights without a fold. Raises if the rows that are left allow no fit."""
    weights = weights.copy()
    weights[fold.left_out] = 0.0
    if not np.count_nonzero(weights):
        raise ValueError(f"No row outside fold {fold.label!r} has a positive weight.")
    if missing := rules_for(family).lacks(response, weights):
        raise ValueError(
            f"No training row for fold {fold.label!r} has {missing}. Pass stratify=True to "
            "spread y over the folds, or choose other folds."
        )
    return weights


def outcomes(family: str | Family, response: Response) -> Floats | Ints:
    """What `stratify=True` spreads, and a splitter is given as y."""
    y = response.values
    if family == "cox":
        return y[:, 2].astype(np.int64)
    if y.ndim == 2:
        return y.argmax(axis=1) if family == "multinomial" else y[:, 0]
    return y if response.totals is None else y.round()
