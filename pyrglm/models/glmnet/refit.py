"""The data of a fit, given again for `verify` or for exact coefficients."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.blocks import Source
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.matrices import as_new_source
from pyrglm.inputs.responses import Response
from pyrglm.models.family_rules import rules_for
from pyrglm.models.glmnet.outcome import fit_path, fit_refits
from pyrglm.models.glmnet.problem import GlmnetPath
from pyrglm.models.glmnet.request import require_fit_exists
from pyrglm.models.glmnet.settings import DATA_SETTINGS, Settings, pose, read_data_settings

if TYPE_CHECKING:
    from pyrglm.models.glmnet.result import GlmnetFit

DATA_ARGUMENTS = ("x", "y", *DATA_SETTINGS)


class FittedData(NamedTuple):
    x: Source
    response: Response
    settings: Settings


def read_again(
    data: Mapping[str, Any], fit: "GlmnetFit", needed: Collection[str] | None = None
) -> FittedData:
    """x and y from `data`; any other setting that it holds replaces the fit's own.

    `needed` names the settings that the caller uses, if it does not use them all.
    """
    unknown = tuple(name for name in fit.settings.unknown if data.get(name) is None)
    _require_known([name for name in unknown if needed is None or name in needed])
    require_same_index(**{name: data.get(name) for name in ("x", "y", "weights", "offset")})
    columns, p = fit.feature_names, fit.dim[0]
    x = as_new_source(data["x"], "x", columns, p)
    n = x.shape[0]
    response = rules_for(fit.family).read(data["y"], n, fit.labels)
    settings = replace(
        fit.settings, unknown=unknown, **read_data_settings(data, columns, p, response)
    )
    for name, kept in (("weights", settings.weights), ("offset", settings.offset)):
        if kept is not None and len(kept) != n:
            raise ValueError(f"x has {n} rows, but the fit has {name} for {len(kept)}.")
    return FittedData(x, response, settings)


def _require_known(unknown: list[str]) -> None:
    if fixed := [name for name in unknown if name not in DATA_SETTINGS]:
        raise ValueError(
            f"This fit was read from R, where its call gave {' and '.join(fixed)} by a variable, "
            "whose value R does not save. Fit it again with pyrglm.glmnet."
        )
    if unknown:
        raise ValueError(
            f"This fit was read from R, which does not save its {' and '.join(unknown)}: "
            f"pass {', '.join(f'{name}=' for name in unknown)} as well."
        )


def solve_at(s: Floats, fitted: Floats, data: FittedData, relax: bool) -> list[GlmnetPath]:
    """A path that reaches each s by way of the fitted lambdas; and if asked, its refits."""
    lambdas = np.union1d(s, fitted[fitted > s.min()])[::-1].copy()
    uncapped = data.settings.control._replace(dfmax=None, pmax=None)
    problem = pose(data.x, data.response, replace(data.settings, lambda_=lambdas, control=uncapped))
    require_fit_exists(problem, data.response)
    path = fit_path(problem, None, None, None)
    return [path, fit_refits(problem, path, data.settings.maxp, None, None)] if relax else [path]
