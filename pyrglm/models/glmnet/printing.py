"""The tables that glmnet's results print."""

import math

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.models.glmnet.control import Control
from pyrglm.models.glmnet.settings import DATA_SETTINGS, Settings
from pyrglm.models.tables import Summary, format_column

_DEFAULTS = {
    "family": "gaussian",
    "alpha": 1,
    "nlambda": 100,
    "lambda_min_ratio": None,
    "standardize": True,
    "intercept": True,
    **Control._field_defaults,
}
_UNUSUAL_ENDS = {
    "dfmax": "The path ends at the first model with more than dfmax variables.",
    "pmax": "The path ends where the variables ever used would pass pmax.",
    "not converged": "The path ends before a lambda that did not converge.",
}


def describe_call(function: str, settings: Settings) -> str:
    values = vars(settings) | settings.control._asdict()
    given = [
        f"{name}={values[name]!r}" for name, usual in _DEFAULTS.items() if values[name] != usual
    ]
    given += [f"{name}=..." for name in ("lambda_", *DATA_SETTINGS) if values[name] is not None]
    return f"{function}({', '.join(['x', 'y', *given])})"


def heading(call: str, classnames: np.ndarray | None) -> list[str]:
    lines = [f"Call:  {call}"]
    if classnames is not None:
        other, modelled = classnames.tolist()
        lines.append(f"Modelled class: {modelled} (against {other})")
    return lines


def path_summary(
    lines: list[str], df: Ints, dev_ratio: Floats, lambdas: Floats, stop_reason: str
) -> Summary:
    # As in R, lambda has four figures, but no more decimals than give the largest about five.
    decimals = max(0, round(5 - math.log10(lambdas[0] or 1.0)))
    columns = {
        "Df": [str(count) for count in df],
        "%Dev": format_column([round(100 * ratio, 2) for ratio in dev_ratio.tolist()], 5),
        "Lambda": format_column([_round(float(f"{value:.3e}"), decimals) for value in lambdas], 4),
    }
    notes = [_UNUSUAL_ENDS[stop_reason]] if stop_reason in _UNUSUAL_ENDS else []
    return Summary(lines, [str(k) for k in range(len(df))], columns, notes)


def cv_summary(
    lines: list[str], index: list[int], lambdas: Floats, cvm: Floats, cvsd: Floats, nzero: Ints
) -> Summary:
    def shown(values: Floats) -> list[str]:
        # As in R, no entry has more decimals than give its column's largest about four figures.
        decimals = max(0, round(4 - math.log10(abs(values[index]).max() or 1.0)))
        return format_column([_round(value, decimals) for value in values[index]], 4)

    columns = {
        "Lambda": shown(lambdas),
        "Index": [str(k) for k in index],
        "Measure": shown(cvm),
        "SE": shown(cvsd),
        "Nonzero": [str(count) for count in nzero[index]],
    }
    return Summary(lines, ["min", "1se"], columns, [])


def _round(value: float, decimals: int) -> float:
    """R's `round`: the nearer neighbour as measured in doubles, and the even one on a tie."""
    scale = 10.0**decimals
    steps = math.floor(value * scale)
    down, up = steps / scale, math.ceil(value * scale) / scale
    return down if (value - down, steps % 2) < (up - value, 1) else up
