"""The work of a fit's `coef`, `predict` and `survfit`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.blocks import Source
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.matrices import as_new_source
from pyrglm.inputs.options import choice, flag
from pyrglm.inputs.survival import as_survival
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.coefficient_tables import coefficient_tables
from pyrglm.models.coefficients import Coefficients, interpolate
from pyrglm.models.family_rules import CLASSIFIERS
from pyrglm.models.glmnet.refit import read_again, solve_at
from pyrglm.models.glmnet.solutions import (
    gamma_blend,
    read_gammas,
    refit_positions,
    solutions_of,
    warn_if_outside,
)
from pyrglm.models.predictions import on_scale, read_new_offset
from pyrglm.survival.curves import survival_curves
from pyrglm.survival.likelihood import RiskSets

if TYPE_CHECKING:
    from pyrglm.models.glmnet.result import GlmnetFit

_TYPES = ("link", "response", "coefficients", "nonzero", "class")
_PENALISED = np.ones(1)


class Query(NamedTuple):
    """Which solutions are wanted, as the user gave it."""

    s: Any
    gamma: Any
    exact: bool = False
    data: Mapping[str, Any] = {}


def solve(fit: "GlmnetFit", query: Query) -> list[Coefficients]:
    """For each gamma, the solutions at s."""
    s = None if query.s is None else as_penalties(query.s, "s")
    gammas = (
        _PENALISED if type(query.gamma) is int and query.gamma == 1 else read_gammas(query.gamma)
    )
    relax = gammas is not _PENALISED and bool((gammas < 1).any())
    if relax and fit.relaxed is None:
        raise ValueError("gamma needs a relaxed fit: pass relax=True, or use relax_glmnet.")
    if flag(query.exact, "exact") and s is not None and not np.isin(s, fit.lambda_).all():
        if query.data.get("x") is None or query.data.get("y") is None:
            raise ValueError("exact=True fits again, so it needs the data: pass x= and y=.")
        is_refit = fit.refit_of is not None
        paths = solve_at(s, fit.lambda_, read_again(query.data, fit), relax or is_refit)
        parts = [(path.lambda_, Coefficients.from_path(path.a0, path.beta)) for path in paths]
        parts = parts[is_refit:]
    else:
        if s is not None:
            warn_if_outside(s, fit.lambda_)
        fits = [fit, fit.relaxed] if relax and fit.relaxed else [fit]
        parts = [(part.lambda_, solutions_of(part.a0, part.beta)) for part in fits]

    (lambdas, penalised), *rest = parts
    found = [refits.blended(refit_positions(lambdas, at)) for at, refits in rest] + [penalised]
    if s is not None:
        found = [solutions.blended(interpolate(lambdas, s)) for solutions in found]
    if not relax:
        return found * len(gammas)
    both, count = Coefficients.joined(found), found[0].a0.shape[-1]
    return [both.blended(gamma_blend(count, gamma)) for gamma in gammas[:, None]]


def predict(
    fit: "GlmnetFit", query: Query, kind: str, newx: Any = None, newoffset: Any = None
) -> Any:
    kind = choice(kind, "type", _TYPES)
    if kind == "class" and fit.family not in CLASSIFIERS:
        raise ValueError(
            f"type='class' is for family='binomial' and 'multinomial', not {fit.family!r}."
        )
    by_gamma = solve(fit, query)
    if kind == "coefficients":
        return _one_or_list([_coefficients(fit, found, query.s) for found in by_gamma])
    if kind == "nonzero":
        return _one_or_list([_nonzero(fit, found) for found in by_gamma])
    x, offset = _new_rows(fit, newx, newoffset)
    etas = (found.linear_predictor(x, offset) for found in by_gamma)
    return _one_or_list([on_scale(eta, kind, fit.family, fit.labels) for eta in etas])


def predict_survival(
    fit: "GlmnetFit", query: Query, newx: Any, newstrata: Any, newoffset: Any
) -> Any:
    if fit.family != "cox":
        raise ValueError(f"survfit is for family='cox', not {fit.family!r}.")
    if query.data["x"] is None or query.data["y"] is None:
        raise ValueError("survfit needs the data of the fit for its baseline: pass x= and y=.")
    x, response, settings = read_again(query.data, fit, ("weights", "offset"))
    y, weights = as_survival(query.data["y"], x.shape[0]), response.weighted(settings.weights)
    require_same_index(newx=newx, newstrata=newstrata)
    new_rows = None if newx is None else _new_rows(fit, newx, newoffset)
    sets = RiskSets(y.table, weights, efron=True)

    def curves(solutions: Coefficients) -> Any:
        eta = solutions.linear_predictor(x, settings.offset).T
        new = [None] * len(eta) if new_rows is None else solutions.linear_predictor(*new_rows).T
        pairs = zip(eta, new, strict=True)
        return _one_or_list(
            [survival_curves(y, weights, *pair, newstrata, settings.offset, sets) for pair in pairs]
        )

    return _one_or_list([curves(solutions) for solutions in solve(fit, query)])


def _one_or_list(results: list[Any]) -> Any:
    return results[0] if len(results) == 1 else results


def _coefficients(fit: "GlmnetFit", solutions: Coefficients, s: Any) -> Any:
    if s is None:
        labels = [f"s{k}" for k in range(len(fit.lambda_))]
    else:
        labels = [f"s={value:.7g}" for value in as_penalties(s, "s")]
    has_a0 = fit.a0 is not None
    tables = coefficient_tables(solutions, fit.feature_names, fit.dim[0], has_a0, labels)
    return tables[0] if solutions.a0.ndim == 1 else dict(zip(fit.beta, tables, strict=True))


def _nonzero(fit: "GlmnetFit", solutions: Coefficients) -> Any:
    columns = solutions.columns
    if solutions.a0.ndim == 1 or fit.grouped:
        return [columns[used] for used in solutions.is_used().T]
    return {
        label: [columns[values != 0] for values in solutions.values[:, k].T]
        for k, label in enumerate(fit.beta)
    }


def _new_rows(fit: "GlmnetFit", newx: Any, newoffset: Any) -> tuple[Source, Floats | None]:
    require_same_index(newx=newx, newoffset=newoffset)
    x = as_new_source(newx, "newx", fit.feature_names, fit.dim[0])
    offset = fit.settings.offset
    labels = fit.labels if offset is not None and offset.ndim == 2 else None
    return x, read_new_offset(offset, newoffset, ("newoffset", "newx"), x.shape[0], labels)
