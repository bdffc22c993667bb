"""How a formula meets a model's own conventions. Each returns the terms, and may set arguments."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pyrglm.formulas.syntax import Call, parse
from pyrglm.formulas.terms import INTERCEPT, Terms
from pyrglm.inputs.groups import by_label_if_labelled
from pyrglm.inputs.options import did_you_mean

Convention = Callable[[Terms, dict[str, Any]], Terms]


def optional_intercept(terms: Terms, arguments: dict[str, Any]) -> Terms:
    """The formula decides the argument `intercept`, unless the caller does."""
    if not terms.intercept:
        arguments.setdefault("intercept", False)
    return replace(terms, intercept=False)


def fixed_intercept(terms: Terms, arguments: dict[str, Any]) -> Terms:
    if not terms.intercept:
        raise ValueError(
            "This model always has an intercept, or for Cox a baseline hazard, so its formula "
            "cannot have - 1 or + 0."
        )
    return replace(terms, intercept=False)


def variables_only(terms: Terms, arguments: dict[str, Any]) -> Terms:
    """For a model that makes its own indicators and interactions."""
    for label, product in zip(terms.term_labels, terms.products, strict=True):
        if len(product) > 1:
            raise ValueError(
                f"This model chooses its own interactions, so its formula cannot have {label}. To "
                "restrict them, pass interaction_pairs or interaction_candidates."
            )
    return replace(terms, keeps_factors=True)


def intercept_column(terms: Terms, arguments: dict[str, Any]) -> Terms:
    """For a model with no intercept of its own: the ones are a group that `is_pen` frees."""
    if terms.intercept:
        given = by_label_if_labelled(arguments.get("is_pen"))
        if given is None or isinstance(given, Mapping):
            arguments["is_pen"] = {INTERCEPT: 0, **(given or {})}
        else:
            arguments["is_pen"] = np.append(0, given)
    return terms


def successes_first(terms: Terms, arguments: dict[str, Any]) -> Terms:
    """In R's formulas, counts are cbind(successes, failures). These families model the second."""
    family, node = arguments.get("family", arguments.get("type")), parse(terms.response or "")
    match node:
        case Call("cbind", (successes, failures), names) if family in ("binomial", "logit"):
            return replace(terms, response=str(Call("cbind", (failures, successes), names[::-1])))
    return terms


def terms_as(argument: str) -> Convention:
    """Each term is a group, in the terms' order. A dict by term gives some of them other labels."""

    def group(terms: Terms, arguments: dict[str, Any]) -> Terms:
        import pandas as pd

        given, labels = arguments.get(argument), terms.term_labels
        if not isinstance(given, Mapping | None):
            raise TypeError(
                f"With a formula each term is a group. To join or relabel some, give {argument} as "
                f"a dict by term, such as {{{labels[0]!r}: 'first'}}."
            )
        for label in (given := given or {}):
            if label not in labels:
                hint = did_you_mean(label, labels)
                raise ValueError(f"{argument} has {label!r}, which is not a term.{hint}")
        by_term = np.array([INTERCEPT, *(given.get(label, label) for label in labels)], object)
        codes, levels = pd.factorize(by_term[terms.assign])
        arguments[argument] = pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object))
        return terms

    return group
