"""The tables that glmnet's results print."""

import math
from typing import TYPE_CHECKING, Any

from pyrglm.arrays import Floats
from pyrglm.models.glmnet.control import Control
from pyrglm.models.glmnet.settings import DATA_SETTINGS, Settings
from pyrglm.results.tables import NOT_CONVERGED_NOTE, Summary, format_column, round_as_r

if TYPE_CHECKING:
    from pyrglm.models.glmnet.result import GlmnetFit

_DEFAULTS = {
    "family": "gaussian",
    "alpha": 1,
    "nlambda": 100,
    "lambda_min_ratio": None,
    "standardize": True,
    "intercept": True,
    "standardize_response": False,
    "type_multinomial": "ungrouped",
    "cox_ties": "breslow",
    "relax": False,
    "maxp": None,
    **{name: value for name, value in Control._field_defaults.items() if name != "r_steps"},
    "solver": "exact",
}
_UNUSUAL_ENDS = {
    "dfmax": "The path ends at the first model with more than dfmax variables.",
    "pmax": "The path ends where the variables ever used would pass pmax.",
    "not converged": NOT_CONVERGED_NOTE,
}


def changed_options(settings: Settings) -> dict[str, Any]:
    """The arguments, other than vectors, that differ from their defaults."""
    values = vars(settings) | settings.control._asdict()
    values["solver"] = "exact" if settings.control.r_steps is None else "r"
    return {name: values[name] for name, usual in _DEFAULTS.items() if values[name] != usual}


def describe_call(function: str, settings: Settings) -> str:
    given = [f"{name}={value!r}" for name, value in changed_options(settings).items()]
    vectors = DATA_SETTINGS if function == "big_glm" else ("lambda_", *DATA_SETTINGS)
    given += [f"{name}=..." for name in vectors if getattr(settings, name) is not None]
    given += [f"{name}=..." for name in settings.unknown if f"{name}=..." not in given]
    return f"{function}({', '.join(['x', 'y', *given])})"


def path_summary(lines: list[str], fit: "GlmnetFit") -> Summary:
    lambdas = fit.lambda_
    # As in R, lambda has four figures, but no more decimals than give the largest about five.
    decimals = max(0, round(5 - math.log10(lambdas[0] or 1.0)))
    columns = {"Df": [str(count) for count in fit.df], "%Dev": _percentages(fit.dev_ratio)}
    if (refits := fit.relaxed) is not None:
        by_lambda = dict(zip(refits.lambda_, _percentages(refits.dev_ratio), strict=True))
        columns["%Dev R"] = [by_lambda.get(value, "") for value in lambdas]
        lines = [*lines, "Relaxed"]
    rounded = [round_as_r(float(f"{value:.3e}"), decimals) for value in lambdas]
    columns["Lambda"] = format_column(rounded, 4)
    notes = [_UNUSUAL_ENDS[fit.stop_reason]] if fit.stop_reason in _UNUSUAL_ENDS else []
    return Summary(lines, [str(k) for k in range(len(lambdas))], columns, notes)


def _percentages(ratios: Floats) -> list[str]:
    return format_column([round(100 * ratio, 2) for ratio in ratios.tolist()], 5)
