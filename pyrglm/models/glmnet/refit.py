"""The data of a fit, given again for `verify` or for exact coefficients."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Matrix
from pyrglm.inputs.frames import Names, require_same_index
from pyrglm.inputs.matrices import as_new_matrix
from pyrglm.models.glmnet.outcome import fit_path
from pyrglm.models.glmnet.problem import GlmnetPath
from pyrglm.models.glmnet.request import require_fit_exists
from pyrglm.models.glmnet.responses import FAMILIES, Response
from pyrglm.models.glmnet.settings import DATA_SETTINGS, Settings, pose, read_data_settings

DATA_ARGUMENTS = ("x", "y", *DATA_SETTINGS)


class FittedData(NamedTuple):
    x: Matrix
    response: Response
    settings: Settings


def read_again(
    data: Mapping[str, Any], settings: Settings, columns: Names | None, p: int
) -> FittedData:
    """x and y from `data`; any other setting that it holds replaces the fit's own."""
    require_same_index(**{name: data.get(name) for name in ("x", "y", "weights", "offset")})
    x = as_new_matrix(data["x"], "x", columns, p)
    n = x.shape[0]
    settings = replace(settings, **read_data_settings(data, columns, n, p))
    for name, kept in (("weights", settings.weights), ("offset", settings.offset)):
        if kept is not None and len(kept) != n:
            raise ValueError(f"x has {n} rows, but the fit has {name} for {len(kept)}.")
    return FittedData(x, FAMILIES[settings.family].read(data["y"], n), settings)


def solve_at(s: Floats, fitted: Floats, data: FittedData) -> GlmnetPath:
    """A path that holds every value of s, and reaches them by way of the fitted lambdas."""
    lambdas = np.union1d(s, fitted[fitted > s.min()])[::-1].copy()
    uncapped = data.settings.control._replace(dfmax=None, pmax=None)
    problem = pose(data.x, data.response, replace(data.settings, lambda_=lambdas, control=uncapped))
    require_fit_exists(problem, data.response)
    return fit_path(problem, None, None, None)
